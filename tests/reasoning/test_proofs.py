from collections import Counter
from dataclasses import replace

import pytest

from ontomine.base.errors import InputError
from ontomine.base.terms import TYPE, Literal
from ontomine.base.xsd import literal
from ontomine.cases.records import Cases, Naming
from ontomine.ontology.signature import SignatureSettings
from ontomine.reasoning import hermit
from ontomine.reasoning.proofs import explain_attribute, explain_conflict, link_axioms, spell
from ontomine.reasoning.reasoner import Reasoner
from tests.ontology.helpers import E, from_text
from tests.reasoning import proof_oracle
from tests.reasoning.random_ontologies import problem

needs_java = pytest.mark.skipif(not hermit.available(), reason="HermiT needs Java")
ONTOLOGY = f"""Prefix: : <{E}> Ontology:
ObjectProperty: holds Range: Offer Domain: Subscriber
ObjectProperty: provides
DataProperty: gb Range: xsd:integer Characteristics: Functional
Class: Subscriber  Class: Offer  Class: Stream  Class: Use  Class: Feature
Class: Plan SubClassOf: Offer
Class: Media SubClassOf: Offer, provides some Stream
Class: Heavy Annotations: rdfs:label "Heavy data" SubClassOf: Use
    EquivalentTo: gb some xsd:integer[>= 30]
Class: Small SubClassOf: Use EquivalentTo: Subscriber and not Heavy
Class: HasStream SubClassOf: Feature EquivalentTo: holds some (provides some Stream)
Class: Prospect SubClassOf: Use EquivalentTo: Heavy and not HasStream
Class: Family SubClassOf: Home or Away
Class: Home SubClassOf: Known  Class: Away SubClassOf: Known  Class: Known SubClassOf: Use
Class: Voice EquivalentTo: holds value Basic DisjointWith: HasStream
Class: Unprovided SubClassOf: Feature
Individual: Basic Types: Plan  Individual: Smart Types: Plan  Individual: Films Types: Media
"""
SETTINGS = SignatureSettings(behaviour=(":Use",), offers=(":Offer",), features=(":Feature",))


def reasoner_of(text):
    return Reasoner(from_text(text), SETTINGS, E + "Subscriber")


@pytest.fixture(scope="module")
def reasoner():
    return reasoner_of(ONTOLOGY)


def one(*offers, gb=None, type=None):
    record = [(TYPE, E + "Subscriber"), *((E + "holds", E + offer) for offer in offers)]
    record += [] if gb is None else [(E + "gb", literal(gb))]
    return Cases.of({"s1": record + ([(TYPE, E + type)] if type else [])}, Naming(E))


def lines(reasoner, attribute, *offers, **cells):
    proof = explain_attribute(reasoner, one(*offers, **cells), E + attribute)
    return proof.lines(reasoner.ontology.names)


def test_a_proof_goes_from_a_cell_through_an_axiom_with_labels(reasoner):
    assert lines(reasoner, "Heavy", "Smart", gb=30) == [
        "Heavy data is true for s1.",
        "  1. s1 gb 30  (its record)",
        "  2. s1 Type 'Heavy data'",
        "       by 'Heavy data' EquivalentTo gb some xsd:integer[>= 30]",
    ]


def test_a_proof_passes_through_a_value_that_has_no_name(reasoner):
    proof = explain_attribute(reasoner, one("Smart", "Films"), E + "HasStream")
    assert [spell(cell, reasoner.ontology.names) for cell in proof.cells] == ["s1 holds Films"]
    assert {spell(axiom, reasoner.ontology.names) for axiom in proof.axioms} == {
        "Films Type Media",
        "Media SubClassOf provides some Stream",
        "HasStream EquivalentTo holds some (provides some Stream)",
    }


def test_a_case_split_is_one_step_that_says_so(reasoner):
    last = explain_attribute(reasoner, one(type="Family"), E + "Known").steps[-1]
    assert last.source == "cases"
    assert len(last.axioms) >= 2


def test_a_step_by_closure_says_so(reasoner):
    text = "\n".join(lines(reasoner, "Prospect", "Smart", gb=40))
    assert "s1 Type not HasStream  (by closure" in text


def test_a_false_attribute_names_the_value_that_falls_short(reasoner):
    text = lines(reasoner, "Heavy", gb=29)
    assert text[0] == "Heavy data is false for s1."
    assert text[-1].strip() == "Missing: gb some xsd:integer[>= 30]. It has 29."


def test_a_false_feature_names_the_offers_that_would_give_it(reasoner):
    assert (
        lines(reasoner, "HasStream", "Smart")[-1] == "  Any of these offers would give it: Films."
    )
    assert "Neither a cell nor an axiom" in lines(reasoner, "Unprovided", "Smart")[-1]


def test_what_rules_an_attribute_out_is_proved(reasoner):
    text = "\n".join(lines(reasoner, "Prospect", "Films", gb=40))
    assert "Ruled out: not HasStream" in text
    assert "s1 holds Films" in text
    assert "Missing" not in text


@pytest.mark.parametrize("attribute", ["Heavy", "Small", "Prospect"])
def test_an_unknown_attribute_names_the_blank(reasoner, attribute):
    text = lines(reasoner, attribute, "Smart")
    assert text[0].endswith("is unknown for s1.")
    assert text[-1].endswith("Its gb is blank.")


def test_offers_and_groups_are_attributes_too(reasoner):
    assert lines(reasoner, "Films", "Films")[1:] == ["  1. s1 holds Films  (its record)"]
    assert "Films Type Media" in "\n".join(lines(reasoner, "Media", "Films"))
    assert lines(reasoner, "Films", "Smart") == ["Films is false for s1.", "  It holds Smart."]
    with pytest.raises(InputError, match="not an attribute"):
        lines(reasoner, "holds")


def test_an_inconsistent_subscriber_gets_its_cells_and_axioms(reasoner):
    assert explain_conflict(reasoner, one("Basic")) is None
    proof = explain_attribute(reasoner, one("Basic", "Films", "Smart", gb=3), E + "Heavy")
    assert proof.verdict == "inconsistent"
    assert {cell.value for cell in proof.cells} == {E + "Basic", E + "Films"}
    assert len(proof.axioms) == 5
    assert proof.rows(reasoner.ontology.names)[-1]["fact"] == "A contradiction"


def test_the_link_from_an_offer_to_a_feature_is_its_axioms_alone(reasoner):
    assert len(link_axioms(reasoner, [E + "Films"], E + "HasStream")) == 3
    assert link_axioms(reasoner, [E + "Smart"], E + "HasStream") is None


def test_a_label_stays_one_quoted_name(reasoner):
    names = replace(reasoner.ontology.names, labels={E + "A": "Ann's\nplan {0}"})
    assert spell(E + "A", names) == "'Ann\\'s plan {0}'"
    assert spell(Literal("a"), names) == '"a"'


@needs_java
def test_hermit_finds_the_rule_behind_a_fact_beyond_the_fragment():
    reasoner = reasoner_of(f"""Prefix(:=<{E}>) Ontology(
        SubClassOf(:Known :Use) SubClassOf(:Other :Feature) ClassAssertion(:Offer :Smart)
        ObjectPropertyRange(:holds :Offer) ObjectPropertyDomain(:holds :Subscriber)
        DLSafeRule(Body(ObjectPropertyAtom(:holds Variable(:x) :Smart))
                   Head(ClassAtom(:Known Variable(:x)))))""")
    proof = explain_attribute(reasoner, one("Smart"), E + "Known")
    assert [step.source for step in proof.steps] == ["cell", "hermit"]
    assert [type(axiom).__name__ for axiom in proof.axioms] == ["SwrlRule"]


@needs_java
def test_hermit_confirms_each_proof_about_random_ontologies():
    checked, faults = proof_oracle.check([problem(seed) for seed in range(24)], cases=1)
    assert not faults
    least = Counter(true=40, false=15, inconsistent=1, closure=2, cases=2)
    assert checked >= least
