import numpy as np
import pytest

from ontomine.base.errors import InputError
from ontomine.reasoning import hermit
from ontomine.reasoning.eligibility import checks_late, forbidden
from ontomine.shapes.validator import Validator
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


def barred(reasoner, given, *offers):
    """For the first row, whether the late check forbids each offer."""
    numbers = np.array([list(reasoner.signature.offers).index(E + name) for name in offers])
    validator = Validator([], [], reasoner.ontology.names, E + "Subscriber")
    assert checks_late(given, reasoner, validator)
    return forbidden(given, np.zeros_like(numbers), numbers, reasoner, validator).tolist()


@needs_java
def test_hermit_forbids_the_offers_that_only_it_can_judge():
    reasoner = operator(OVERLAP + "DisjointClasses(:PaysTwice :Thrifty)")
    given = cases({"hasPlan": "basic", "hasService": "tv", "a": "Thrifty"})
    assert barred(reasoner, given, "cinema", "radio") == [True, False]


def test_what_the_ontology_says_of_one_subscriber_forbids_offers(no_java):
    reasoner = operator("NegativeObjectPropertyAssertion(:holds :s0 :tv)")
    given = cases({"hasPlan": "basic"})
    assert barred(reasoner, given, "cinema", "tv", "radio") == [False, True, False]
