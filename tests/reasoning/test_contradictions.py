from dataclasses import replace

import pytest

from ontomine.ontology import axioms as owl
from ontomine.reasoning import hermit
from ontomine.reasoning.contradictions import ANYTHING, impossible, inconsistent_ontology
from ontomine.reasoning.justification import justify
from ontomine.reasoning.satisfiability import satisfiability
from tests.ontology.helpers import E, from_source, from_text

NOISE = "SubClassOf(:X :Y) SubClassOf(:A :Y) ClassAssertion(:X :a) FunctionalObjectProperty(:q)"
# Each is contradictory, and no longer so without any one of its axioms.
CONTRADICTIONS = {
    "disjoint": "DisjointClasses(:A :B :C) SubClassOf(:A :B) ClassAssertion(:A :a)",
    "case split": """ClassAssertion(ObjectUnionOf(:A :B) :a) SubClassOf(:A :C) SubClassOf(:B :C)
        ClassAssertion(ObjectComplementOf(:C) :a)""",
    "two names": """FunctionalObjectProperty(:p)
        ObjectPropertyAssertion(:p :a :b) ObjectPropertyAssertion(:p :a :c)""",
    "same as": """SameIndividual(:a :b) DisjointClasses(:A :B)
        ClassAssertion(:A :a) ClassAssertion(:B :b)""",
    "one value for two demands": """FunctionalObjectProperty(:p) SubObjectPropertyOf(:r :p)
        ClassAssertion(ObjectSomeValuesFrom(:p :A) :a) DisjointClasses(:A :B)
        ClassAssertion(ObjectSomeValuesFrom(:r :B) :a)""",
    "datatype": """DatatypeDefinition(:low
        DatatypeRestriction(xsd:integer xsd:maxInclusive "3"^^xsd:integer))
        SubDataPropertyOf(:e :d) DataPropertyRange(:d :low)
        DataPropertyAssertion(:e :a "4"^^xsd:integer)""",
}


def functional(body):
    return from_text(f"Prefix(:=<{E}>) Ontology({body})")


@pytest.mark.parametrize("name", CONTRADICTIONS)
def test_an_inconsistent_ontology_gives_exactly_the_axioms_at_fault(name):
    ontology = functional(f"{NOISE} {CONTRADICTIONS[name]}")
    assert satisfiability(ontology).consistent is False
    expected = set(functional(CONTRADICTIONS[name]).axioms)
    assert set(justify(ontology, [], ANYTHING, None)) == expected
    assert len(str(inconsistent_ontology(ontology)).splitlines()) == 1 + len(expected)


def test_a_class_that_only_a_named_individual_can_be_in_is_not_empty():
    ontology = functional("EquivalentClasses(:A ObjectOneOf(:a)) SubClassOf(:B owl:Nothing)")
    found = satisfiability(ontology)
    assert (found.consistent, found.empty) == (True, [E + "B"])
    assert impossible(ontology, [E + "B"]) == [[owl.SubClassOf(E + "B", owl.NOTHING)]]


@pytest.mark.skipif(not hermit.available(), reason="HermiT needs Java")
def test_hermit_finds_the_axioms_of_a_contradiction_beyond_the_fragment():
    rule = "DLSafeRule(Body(ClassAtom(:X Variable(:x))) Head(ClassAtom(owl:Nothing Variable(:x))))"
    lines = str(
        inconsistent_ontology(functional(f"{rule} ClassAssertion(:X :a) SubClassOf(:A :B)"))
    )
    assert sorted(lines.splitlines()[1:]) == ["  Rule: X(?x) -> owl:Nothing(?x)", "  a Type X"]


@pytest.mark.parametrize(
    ("file", "sizes"),
    [
        ("koala/koala.owl", {"Koala": 4, "KoalaWithPhD": 5, "Quokka": 4}),
        ("pizza/pizza.owl", {"CheeseyVegetableTopping": 3, "IceCream": 3}),
        ("wine/wine.owl", {}),
    ],
)
def test_the_known_empty_classes_of_public_ontologies(shared, file, sizes):
    ontology = from_source(shared / "data" / "ontologies" / file)
    empty = satisfiability(ontology).empty
    reasons = dict(zip(empty, impossible(ontology, empty), strict=True))
    assert {iri.partition("#")[2]: len(axioms) for iri, axioms in reasons.items()} == sizes
    for iri, axioms in reasons.items():
        assert iri in satisfiability(replace(ontology, axioms=tuple(axioms))).empty
