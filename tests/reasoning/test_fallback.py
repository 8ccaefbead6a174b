import pytest

from ontomine.base.errors import InputError
from ontomine.reasoning import hermit
from tests.ontology.helpers import E
from tests.reasoning.helpers import cases, operator, verdicts

needs_java = pytest.mark.skipif(not hermit.available(), reason="HermiT needs Java")
X, Y, Z = (f"Variable(:{name})" for name in "xyz")
OVERLAP = f"""DLSafeRule(
    Body(ObjectPropertyAtom(:hasPlan {X} :cinema) ObjectPropertyAtom(:hasService {X} {Y})
        ObjectPropertyAtom(:provides {Y} {Z}) ObjectPropertyAtom(:provides :cinema {Z}))
    Head(ClassAtom(:PaysTwice {X})))"""
LOYAL = f"""DLSafeRule(
    Body(ClassAtom(:Subscriber {X}) DataPropertyAtom(:tenure {X} {Y})
        BuiltInAtom(<http://www.w3.org/2003/11/swrlb#greaterThan> {Y} "60"^^xsd:integer))
    Head(ClassAtom(:Loyal {X}))) SubClassOf(:Loyal :Subscriber)"""


@pytest.fixture
def no_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("axioms", [OVERLAP, LOYAL, "HasKey(:Subscriber () (:phone))"])
def test_axioms_that_cannot_affect_the_signature_are_named_and_passed_over(no_java, axioms):
    reasoner = operator(axioms)
    assert len(reasoner.beyond) == 1
    assert "cannot affect the signature" in reasoner.notes[0]
    assert verdicts(reasoner, "HasVideo", cases({"hasPlan": "cinema"})) == [True]


@pytest.mark.parametrize(
    "use",
    [
        "SubClassOf(:PaysTwice :ByFeature)",
        "DisjointClasses(:PaysTwice :Thrifty)",
        "SubClassOf(:PaysTwice ObjectHasValue(:hasService :cloud))",
    ],
)
def test_without_java_axioms_that_matter_stop_the_run_and_are_named(no_java, use):
    with pytest.raises(InputError, match=r"(?s)needs Java.*Rule:.*PaysTwice"):
        operator(OVERLAP + use)


def test_an_axiom_that_hermit_cannot_take_either_is_named():
    with pytest.raises(InputError, match=r"(?s)HermiT cannot take.*greaterThan"):
        operator(LOYAL + "SubClassOf(:Loyal :ByFeature)")


@needs_java
def test_hermit_supplies_positive_facts_and_closure_runs_afterwards():
    reasoner = operator(
        OVERLAP + "SubClassOf(:PaysTwice :ByFeature) DisjointClasses(:PaysTwice :Thrifty)"
        "EquivalentClasses(:PaysOnce ObjectComplementOf(:PaysTwice))"
    )
    twice = {"hasPlan": "cinema", "hasService": "tv"}
    given = cases(twice, {**twice, "hasService": "radio"}, {**twice, "a": "Thrifty"}, twice)
    assert "HermiT" in reasoner.notes[0]
    assert verdicts(reasoner, "PaysTwice", given) == [True, False, "aside", True]
    assert verdicts(reasoner, "PaysOnce", given) == [False, True, "aside", False]


@needs_java
def test_projections_take_in_what_hermit_finds():
    rule = (
        f"""DLSafeRule(Body(ClassAtom(:Plan {X})) Head(ObjectPropertyAtom(:provides {X} :video)))"""
    )
    assert E + "HasVideo" in operator(rule).signature.projections[E + "basic"]
