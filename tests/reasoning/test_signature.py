import pytest

from ontomine import Project
from ontomine.base.errors import InputError
from ontomine.base.terms import local_name
from ontomine.ontology.signature import Role, SignatureSettings
from ontomine.reasoning.reasoner import Reasoner
from tests.ontology.helpers import E, from_text
from tests.reasoning.helpers import HEAD, at_least, local, operator

BANDS = f"""
    FunctionalDataProperty(:gb) SubClassOf(:ByBehaviour :Subscriber)
    EquivalentClasses(:Heavy {at_least("gb", 10)}) SubClassOf(:Heavy :ByBehaviour)
    EquivalentClasses(:Extreme {at_least("gb", 90)})
"""


def having(reasoner, role):
    return local(attribute.iri for attribute in reasoner.attributes if attribute.role == role)


def test_subclasses_count_if_stated_or_entailed_and_satisfiable():
    reasoner = operator(
        BANDS + "SubClassOf(:Never ObjectIntersectionOf(:Heavy ObjectComplementOf(:Heavy)))",
        behaviour=[":ByBehaviour"],
    )
    assert having(reasoner, Role.BEHAVIOUR) == {"Heavy", "Extreme"}
    assert local(reasoner.impossible) == {"Never"}
    assert "No subscriber can have :Never, by these axioms" in reasoner.notes[0]


def test_the_stated_role_wins():
    reasoner = operator(
        "SubClassOf(:ByInterest :Subscriber) SubClassOf(:Fun :ByInterest)"
        "EquivalentClasses(:Fun ObjectUnionOf(:HasVideo ObjectHasValue(:holds :radio)))",
        interests=[":ByInterest"],
    )
    assert having(reasoner, Role.FEATURE) == {"HasVideo"}
    assert having(reasoner, Role.INTEREST) == {"Fun"}
    assert local(reasoner.signature.projections[E + "tv"]) == {"Service", "HasVideo", "Fun"}


def test_a_covering_axiom_does_not_make_every_class_behaviour():
    reasoner = operator(
        BANDS + "SubClassOf(:Light :ByBehaviour) SubClassOf(:Lost :Subscriber)"
        "SubClassOf(:Subscriber ObjectUnionOf(:Light :Heavy))",
        behaviour=[":ByBehaviour"],
    )
    assert having(reasoner, Role.BEHAVIOUR) == {"Light", "Heavy", "Extreme"}


def test_groups_are_the_classes_between_the_root_and_its_offers():
    reasoner = operator(
        "EquivalentClasses(:Media ObjectOneOf(:tv :radio)) SubClassOf(:Unused :Service)"
        "EquivalentClasses(:Visual ObjectIntersectionOf(:Offer ObjectHasValue(:provides :video)))"
    )
    assert having(reasoner, Role.GROUP) == {"Plan", "Service", "Media", "Visual"}
    assert local(reasoner.signature.rewritings[E + "Visual"][0]) == {"cinema", "tv"}


def test_offers_are_held_by_the_property_that_axioms_use():
    reasoner = operator("ObjectPropertyRange(:hadPlan :Plan)", "hadPlan hasPlan hasService")
    found = {(local_name(o.property), o.exclusive) for o in reasoner.signature.offers.values()}
    assert found == {("hasPlan", E + "hasPlan"), ("hasService", None)}


def test_max_count_one_in_a_shape_makes_offers_exclusive(example):
    file = example / "ontology.ttl"
    before, after = file.read_text().split(":hasPlan a ")
    file.write_text(f"{before}:hasPlan a {after.replace(', owl:FunctionalProperty', '', 1)}")
    offers = Project.open(example).workspace().signature.offers.values()
    assert all(bool(o.exclusive) == o.property.endswith("hasPlan") for o in offers)


def test_a_feature_that_needs_two_offers_has_one_part_each():
    signature = operator(
        "EquivalentClasses(:Both ObjectIntersectionOf(:HasVideo ObjectHasValue(:holds :cloud)))"
        "EquivalentClasses(:Two ObjectIntersectionOf("
        "ObjectHasValue(:holds :basic) ObjectHasValue(:holds :cinema))) SubClassOf(:Two :ByFeature)"
    ).signature
    assert sorted(map(local, signature.rewritings[E + "Both"]), key=len) == [
        {"cloud"},
        {"cinema", "tv"},
    ]
    assert not any(E + "Both" in projection for projection in signature.projections.values())
    assert signature.rewritings[E + "Two"] == ()


def test_an_existential_on_the_right_projects():
    signature = operator(
        "ClassAssertion(ObjectSomeValuesFrom(:provides :Unlimited) :basic)"
        "SubClassOf(:Unlimited :Data)"
        "EquivalentClasses(:HasData "
        "ObjectSomeValuesFrom(:holds ObjectSomeValuesFrom(:provides :Data)))"
        "SubClassOf(:HasData :ByFeature)"
    ).signature
    assert signature.rewritings[E + "HasData"] == ((E + "basic",),)


def test_consequences_and_possibility():
    reasoner = operator(
        BANDS + "SubClassOf(:Subscriber ObjectSomeValuesFrom(:hasPlan :Plan))"
        "DisjointClasses(:Heavy ObjectHasValue(:hasPlan :basic))",
        behaviour=[":ByBehaviour"],
    )
    assert "Plan" in local(reasoner.consequences([]))
    assert "Heavy" in local(reasoner.consequences([E + "Extreme"]))
    assert "Extreme" not in local(reasoner.consequences([E + "Heavy"]))
    assert "cinema" in local(reasoner.consequences([E + "Heavy", E + "Plan"]))
    assert not reasoner.possible([E + "Extreme", E + "basic"])
    assert not reasoner.possible([E + "cinema", E + "basic"])
    assert reasoner.possible([E + "Extreme", E + "cinema"])
    assert local(reasoner.inputs(E + "Extreme")) == {"gb"}


@pytest.mark.parametrize(
    ("axioms", "options", "message"),
    [
        ("", {"features": [":ByFeatur"]}, r"features: .* Did you mean :ByFeature\?"),
        ("", {"features": [":holds"]}, "is not a class"),
        ("", {"features": [":HasVideo"]}, ":HasVideo has no subclasses"),
        ("", {"exclusive": [":HasVideo"]}, ":HasVideo has no offers"),
        ("", {"supplied": "hasPlan"}, "depends on :hasService"),
        (
            BANDS,
            {"behaviour": [":ByBehaviour"], "supplied": "hasPlan hasService"},
            "depends on :gb",
        ),
        ("ClassAssertion(:Service :basic)", {}, "(?s)is inconsistent.*Plan DisjointWith Service"),
        ("SubClassOf(:Subscriber :Plan) SubClassOf(:Subscriber :Service)", {}, "any :Subscriber"),
    ],
)
def test_a_signature_that_cannot_work_is_refused(axioms, options, message):
    with pytest.raises(InputError, match=message):
        operator(axioms, **options)


@pytest.mark.parametrize("roots", [[":Offer"], [":Plan", ":Extra"]])
@pytest.mark.parametrize(
    "need", ["SubClassOf(:Subscriber :Plan)", "SubClassOf(:Tv ObjectUnionOf(:Gold :Silver))"]
)
def test_a_class_that_needs_a_plan_is_not_itself_a_plan(need, roots):
    ontology = from_text(f"""{HEAD}{need}
        SubClassOf(:Offer :Subscriber) SubClassOf(:Plan :Offer) SubClassOf(:Extra :Offer)
        SubClassOf(:Gold :Plan) SubClassOf(:Silver :Plan) SubClassOf(:Tv :Extra)
        SubClassOf(:Staff :Subscriber))""")
    settings = SignatureSettings(offers=roots, exclusive=[":Plan"])
    offers = Reasoner(ontology, settings, E + "Subscriber").signature.offers
    kinds = {local_name(iri): offer.exclusive for iri, offer in offers.items()}
    assert kinds == {"Gold": E + "Plan", "Silver": E + "Plan", "Tv": None}


@pytest.mark.parametrize(("guard", "warned"), [("owl:Thing", True), (":Subscriber", False)])
def test_a_negation_that_splits_a_large_catalogue_is_named(guard, warned, monkeypatch, caplog):
    monkeypatch.setattr("ontomine.reasoning.catalogue._MANY_CLAUSES", -1)
    operator(f"EquivalentClasses(:No ObjectIntersectionOf({guard} ObjectComplementOf(:HasVideo)))")
    assert ("`not :HasVideo` is asked of every individual" in caplog.text) == warned
