import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from ontomine import Project
from ontomine.base import xsd
from ontomine.base.terms import Literal, local_name
from ontomine.cases import bits
from ontomine.cases.cells import Numbers
from tests.ontology.helpers import E
from tests.reasoning import w3c
from tests.reasoning.helpers import at_least, cases, local, operator, verdicts

HEAVY = f"FunctionalDataProperty(:gb) EquivalentClasses(:Heavy {at_least('gb', 10)})"


def test_the_workload_equals_its_generator(workload):
    work = Project.open(workload).workspace()
    reasoner, given = work.reasoner, work.source.cases.loaders[0]()
    names = np.array([local_name(attribute.iri) for attribute in reasoner.attributes])
    compared = [attribute.role not in (None, "Group") for attribute in reasoner.attributes]
    true = bits.unpack(reasoner.entail(given).true, len(given)).T & compared
    baskets = (workload / "subscribers.basket").read_text().splitlines()
    assert [set(names[row]) for row in true] == [set(line.split(",")) for line in baskets]


def test_the_w3c_consistency_cases_are_answered_rightly_or_declined(shared):
    suite = w3c.cases(shared / "data" / "w3c-owl2" / "all.rdf")
    # The others are large benchmarks; `python -m tests.reasoning.w3c` runs all.
    found = [w3c.verdict(texts, expected) for _, texts, expected in suite if len(texts[0]) < 4000]
    assert "wrong" not in found
    assert found.count("right") > 200


def test_date_facets_work_and_an_unused_date_does_no_harm():
    reasoner = operator(
        f"EquivalentClasses(:New {at_least('since', '2020-01-01', 'date')})"
        "DataPropertyRange(:since xsd:date) DataPropertyRange(:born xsd:date)"
    )
    days = [Literal(day, xsd.DATE) for day in ("2019-12-31", "2020-01-01")]
    assert verdicts(reasoner, "New", cases(*({"since": d, "born": d} for d in days))) == [
        False,
        True,
    ]


def test_a_float_on_a_decimal_boundary_is_in_the_band_of_the_written_number():
    reasoner = operator(f"EquivalentClasses(:Dear {at_least('fee', '0.3', 'decimal')})")
    fees = Numbers(np.array([0.3, 0.29999999999999993, 0.1 + 0.2, 1.0, 0.0]), None, xsd.DECIMAL)
    given = cases(*[{}] * 5)
    given = replace(given, cells={**given.cells, E + "fee": (fees,)})
    assert verdicts(reasoner, "Dear", given) == [True, False, True, True, False]


def test_two_plans_set_that_subscriber_aside_with_the_axiom_and_change_nobody_else():
    reasoner = operator()
    given = cases({"hasPlan": "basic"}, {"hasPlan": ["basic", "cinema"]}, {"hasPlan": "cinema"})
    assert verdicts(reasoner, "HasVideo", given) == [False, "aside", True]
    (finding,) = reasoner.entail(given).findings
    assert "Functional: :hasPlan" in finding.cause.message
    assert finding.cause.properties == (E + "hasPlan",)


def test_rows_that_break_the_same_axioms_share_one_finding():
    reasoner = operator("DisjointClasses(:HasVideo ObjectHasValue(:hasService :radio))")
    given = cases(
        {"hasPlan": "cinema", "hasService": "radio"},
        {"hasPlan": ["basic", "cinema"]},
        {"hasPlan": ["basic", "misspelt"]},
        {"hasPlan": "cinema", "hasService": ["radio", "cloud"]},
    )
    assert [f.rows.tolist() for f in reasoner.entail(given).findings] == [[0, 3], [1, 2]]


def test_each_wider_class_holds_too():
    reasoner = operator(
        f"SubClassOf({at_least('fee', 90)} :Spend90)"
        "SubClassOf(:Spend90 :Spend70) SubClassOf(:Spend70 :Spend30)"
    )
    assert verdicts(reasoner, "Spend30", cases({"fee": 95}, {"fee": 5})) == [True, False]


def test_min_counts_what_is_held_without_all_different():
    reasoner = operator(
        "EquivalentClasses(:Many ObjectMinCardinality(3 :hasService)) SameIndividual(:tv :telly)"
    )
    held = ["tv radio cloud", "tv radio", "tv telly radio", "tv x y", "x y", "w x y z"]
    given = cases(*({"hasService": each.split()} for each in held))
    assert verdicts(reasoner, "Many", given) == [True, False, False, True, False, True]
    assert "telly" not in local(reasoner.signature.offers)


def test_one_value_written_twice_counts_once():
    reasoner = operator("FunctionalDataProperty(:gb) SubClassOf(:Heavy :Subscriber)")
    given = cases({"gb": [7, Literal("07", xsd.INTEGER)]}, {"gb": [7, 8]})
    assert verdicts(reasoner, "Heavy", given) == [False, "aside"]


def test_an_unlisted_value_is_one_thing_across_properties():
    given = cases({"hasPlan": "x", "hasService": "x"}, {"hasPlan": "x", "hasService": "y"})
    assert verdicts(operator(), "HasVideo", given) == ["aside", False]


def test_a_link_to_oneself_is_seen():
    reasoner = operator("IrreflexiveObjectProperty(:referred)")
    given = cases({"referred": "s0"}, {"referred": "s0"})
    assert verdicts(reasoner, "HasVideo", given) == ["aside", False]


def test_what_the_ontology_says_of_a_subscriber_counts_for_that_one_alone():
    reasoner = operator(
        "ObjectPropertyAssertion(:hasPlan :s1 :cinema) ClassAssertion(:Subscriber :s1)"
        "ObjectPropertyAssertion(:hasPlan :s2 :cinema)"
    )
    assert verdicts(reasoner, "HasVideo", cases({}, {}, {"hasPlan": "basic"})) == [
        False,
        True,
        "aside",
    ]


def test_an_unmet_covering_axiom_has_its_consequences_and_a_warning():
    reasoner = operator(
        "SubClassOf(:Subscriber ObjectUnionOf(:Prepaid :Postpaid))"
        "SubClassOf(:Prepaid :Billed) SubClassOf(:Postpaid :Billed)"
    )
    given = cases({}, {"a": "Prepaid"})
    assert verdicts(reasoner, "Billed", given) == [True, True]
    assert verdicts(reasoner, "Prepaid", given) == [False, True]
    (finding,) = reasoner.entail(given).findings
    assert (finding.cause.severity, finding.rows.tolist()) == ("Warning", [0])


@pytest.mark.parametrize("property", ["hasPlan", "hasService"])
def test_an_unmet_some_has_its_consequences_and_a_warning(property):
    reasoner = operator(
        "SubClassOf(:Subscriber "
        f"ObjectSomeValuesFrom(:{property} ObjectHasValue(:provides :video)))"
    )
    given = cases({}, {"hasPlan": "cinema", "hasService": "tv"})
    assert verdicts(reasoner, "HasVideo", given) == [True, True]
    assert [f.rows.tolist() for f in reasoner.entail(given).findings] == [[0]]


def test_not_and_only_are_read_on_the_closed_case():
    reasoner = operator(
        "EquivalentClasses(:NoVideo ObjectComplementOf(:HasVideo))"
        "EquivalentClasses(:Viewer ObjectAllValuesFrom(:holds ObjectHasValue(:provides :video)))"
    )
    given = cases({"hasPlan": "basic"}, {"hasPlan": "cinema"}, {"hasService": ["tv", "radio"]}, {})
    assert verdicts(reasoner, "NoVideo", given) == [True, False, False, True]
    assert verdicts(reasoner, "Viewer", given) == [False, True, False, True]


def test_an_only_under_a_not_is_no_circle():
    reasoner = operator(
        "EquivalentClasses(:Viewer ObjectAllValuesFrom(:holds ObjectHasValue(:provides :video)))"
        "EquivalentClasses(:Mixed ObjectComplementOf(:Viewer))"
    )
    given = cases({"hasService": "tv"}, {"hasService": ["tv", "radio"]})
    assert verdicts(reasoner, "Mixed", given) == [False, True]


def test_what_rests_on_a_blank_value_is_unknown():
    reasoner = operator(
        HEAVY + "EquivalentClasses(:Light ObjectComplementOf(:Heavy))"
        "EquivalentClasses(:Keen ObjectUnionOf(:Heavy :HasVideo))"
        "EquivalentClasses(:Binger ObjectIntersectionOf(:Heavy :HasVideo))"
    )
    given = cases({"gb": 3}, {}, {"hasService": "tv"})
    assert verdicts(reasoner, "Light", given) == [True, "unknown", "unknown"]
    assert verdicts(reasoner, "Keen", given) == [False, "unknown", True]
    assert verdicts(reasoner, "Binger", given) == [False, False, "unknown"]


def test_a_circular_closure_is_unknown():
    reasoner = operator(
        "SubClassOf(ObjectComplementOf(:A) :B) SubClassOf(ObjectComplementOf(:B) :A)"
    )
    assert verdicts(reasoner, "A", cases({}, {"a": "A"}, {"a": "B"})) == ["unknown", True, False]


def test_closure_never_creates_a_contradiction():
    reasoner = operator(
        "EquivalentClasses(:NoVideo ObjectComplementOf(:HasVideo)) DisjointClasses(:NoVideo :Fan)"
        "SubClassOf(:Vip ObjectUnionOf(:A :B))"
        "EquivalentClasses(:Neither "
        "ObjectIntersectionOf(ObjectComplementOf(:A) ObjectComplementOf(:B)))"
    )
    assert verdicts(reasoner, "NoVideo", cases({"a": "Fan"}, {})) == [False, True]
    assert verdicts(reasoner, "Neither", cases({"a": "Vip"}, {})) == [False, True]


def test_links_are_asserted_and_entailed_alike():
    reasoner = operator(
        "SubObjectPropertyOf(ObjectPropertyChain(:holds :provides) :enjoys)", "hasPlan hasService"
    )
    given = cases({"hasPlan": "basic"}, {"hasPlan": "cinema", "hasService": ["tv", "x"]})
    found = replace(given, cells=reasoner.links(given))
    assert [{(local_name(p), local_name(v)) for p, v in found.record(row)} for row in (0, 1)] == [
        {("holds", "basic")},
        {("holds", "cinema"), ("holds", "tv"), ("holds", "x"), ("enjoys", "video")},
    ]


def test_a_copy_and_many_threads_give_the_same_answers():
    reasoner = pickle.loads(pickle.dumps(operator(HEAVY)))
    runs = [
        cases({"a": "Heavy"}, {"gb": n, "hasService": f"x{n}"}, {"holds": "tv"}) for n in range(16)
    ]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda given: verdicts(reasoner, "Heavy", given), runs))
    assert found == [[True, n >= 10, "unknown"] for n in range(16)]


def test_no_subscribers():
    reasoner = operator(HEAVY + "EquivalentClasses(:Light ObjectComplementOf(:HasVideo))")
    assert reasoner.entail(cases()).true.shape == (len(reasoner.attributes), 0)
    assert reasoner.outcomes(cases()).blocked.shape == (5, 0)
