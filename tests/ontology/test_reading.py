import pytest

from ontomine.base.errors import InputError, LimitError
from ontomine.base.terms import LABEL, MINE, OWL, TYPE, Literal
from ontomine.ontology import axioms as owl
from ontomine.ontology.reading import read_ontology
from ontomine.ontology.vocabulary import as_owl, vocabulary
from ontomine.ontology.walk import entities
from tests.ontology.helpers import HEADER, E, from_source, from_turtle

A, B, C, P = (E + name for name in ("A", "B", "C", "p"))
LINK = ":p a owl:ObjectProperty . :d a owl:DatatypeProperty . "


def test_all_disjoint_classes_is_honoured():
    ontology = from_turtle("[] a owl:AllDisjointClasses ; owl:members (:C :A :B) .")
    assert ontology.axioms == (owl.DisjointClasses((A, B, C)),)


def test_a_restriction_with_no_property_is_reported_with_its_file_and_axiom(tmp_path):
    path = tmp_path / "broken.ttl"
    path.write_text(HEADER + ":A rdfs:subClassOf [ a owl:Restriction ; owl:someValuesFrom :B ] .")
    with pytest.raises(
        InputError, match=r"broken\.ttl: In `:A rdfs:subClassOf .* no owl:onProperty"
    ):
        from_source(path)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (":A rdfs:subclassOf :B .", "Did you mean rdfs:subClassOf"),
        (":A owl:subClassOf :B .", "Did you mean rdfs:subClassOf"),
        (":p a owl:TransitivProperty .", "Did you mean owl:TransitiveProperty"),
        (':A rdfs:subClassOf "B" .', "is not a class"),
        (":A rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :p ] .", "is incomplete"),
        ("[] a owl:Restriction ; owl:someValuesFrom :B .", "no owl:onProperty"),
        (
            ":A rdfs:subClassOf [ owl:onProperty :p ; owl:minCardinality 1 ; owl:onClass :B ] .",
            "qualified",
        ),
        (":A rdfs:subClassOf [ owl:onProperty :p ; owl:minCardinality -1 ] .", "whole number"),
        (":A rdfs:subClassOf [ owl:onProperty :p ; owl:hasValue :a, :b ] .", "2 values"),
        (
            ":A rdfs:subClassOf [ owl:onProperty :p ; owl:hasValue :a ; owl:hasSelf true ] .",
            "has both",
        ),
        (":A rdfs:subClassOf [ owl:unionOf :B ] .", "should be a list"),
        (":A owl:unionOf _:l . _:l rdf:first :B ; rdf:rest _:l .", "never ends"),
        ("[] owl:members (:A :B) .", "part of no axiom"),
        (":d rdfs:range xsd:interger .", "Did you mean xsd:integer"),
        (":p rdfs:range xsd:integer .", "is not a class"),
        (':a :p "text" .', "needs an individual"),
        (":a :d :b .", "needs a literal"),
        (':a :d "ten"^^xsd:integer .', "not a value of its datatype"),
        (":d rdfs:subPropertyOf :p .", "do not mix"),
        (":d a owl:TransitiveProperty .", "is a data property"),
        (":d a owl:ObjectProperty .", "Remove one declaration"),
        (":q rdfs:domain :A .", "Declare it"),
        (
            ":d rdfs:range [ owl:onDatatype xsd:int ; owl:withRestrictions ([ :least 1 ]) ] .",
            "one facet",
        ),
    ],
)
def test_a_triple_that_is_not_understood_is_reported(body, message):
    with pytest.raises(InputError, match=message):
        from_turtle(LINK + body)


def test_undeclared_entities_take_the_kind_of_their_use():
    ontology = from_turtle("""
        :A rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :B ] ; :remark "on a class" .
        :q rdfs:subPropertyOf :p . :fee rdfs:range xsd:decimal .
        :a a :A ; :r :b ; :size 3 ; skos:notation "12" .""")
    assert ontology.classes == {A, B}
    assert ontology.object_properties == {P, E + "q", E + "r"}
    assert ontology.data_properties == {E + "fee", E + "size"}
    assert ontology.individuals == {E + "a", E + "b"}
    assert ontology.annotation(A, E + "remark") == [Literal("on a class")]


def test_a_name_may_be_a_class_and_an_individual():
    ontology = from_turtle(LINK + ":A a owl:Class, :B ; rdfs:subClassOf :C ; :p :C .")
    assert ontology.individuals == {A, C}
    assert set(ontology.axioms) == {
        owl.ClassAssertion(A, B), owl.SubClassOf(A, C), owl.PropertyAssertion(A, P, C),
    }  # fmt: skip


@pytest.mark.parametrize("kind", ["ObjectProperty", "AnnotationProperty"])
def test_same_as_keeps_its_meaning_where_an_editor_has_declared_it(kind):
    ontology = from_turtle(f"owl:sameAs a owl:{kind} . :A owl:sameAs :B .")
    assert ontology.axioms == (owl.SameIndividuals((A, B)),)


def test_an_owl_1_class_definition_is_an_equivalence():
    ontology = from_turtle(":A a owl:Class ; owl:unionOf (:C :B) .")
    assert ontology.axioms == (owl.EquivalentClasses((A, owl.Or((B, C)))),)


def test_shapes_in_the_ontology_file_add_no_axiom():
    ontology = from_turtle("""
        :p a owl:ObjectProperty .
        :A a owl:Class, sh:NodeShape ; rdfs:subClassOf :B ; sh:or ([ sh:class :B ] :Shape) .
        :Shape sh:targetClass :A ; :owner "sales" ;
            sh:property [ sh:path (:p [ sh:inversePath :p ]) ; sh:in (1 2) ; rdfs:label "x" ] .""")
    assert ontology.axioms == (owl.SubClassOf(A, B),)
    assert not ontology.individuals


def test_a_deep_cyclic_or_doubling_expression_is_refused_quickly():
    doubling = "".join(f"_:n{n} owl:unionOf (_:n{n + 1} _:n{n + 1}) . " for n in range(45))
    deep = f"_:n0 owl:complementOf {'[ owl:complementOf ' * 20_000} :B {']' * 20_000} ."
    for body in (deep, "_:n0 owl:complementOf _:n0 .", doubling + "_:n45 owl:complementOf :B ."):
        with pytest.raises(LimitError):
            from_turtle(":A rdfs:subClassOf _:n0 . " + body)


def test_a_long_list_is_not_nesting():
    members = " ".join(f":i{number}" for number in range(5_000))
    (axiom,) = from_turtle(f":A owl:equivalentClass [ owl:oneOf ({members}) ] .").axioms
    assert len(list(entities(axiom))) == 5_001


def test_results_as_owl_declare_what_they_use_and_add_only_assertions():
    source = from_turtle(LINK + ":A a owl:Class .")
    results = [
        ("urn:rule:1", TYPE, MINE + "Rule"),
        ("urn:rule:1", MINE + "premise", A),
        ("urn:rule:1", LABEL, Literal("A rule")),
        (E + "s1", P, E + "s2"),
    ]
    triples = list(as_owl(results, "urn:results", source))
    assert len(triples) == len(set(triples))
    assert (MINE + "premise", TYPE, OWL + "AnnotationProperty") in triples
    assert {(A, TYPE, OWL + "Class"), (P, TYPE, OWL + "ObjectProperty")} < set(triples)
    ontology = read_ontology(triples, {})
    assert ontology.iri == "urn:results"
    assert set(ontology.axioms) == {
        owl.ClassAssertion("urn:rule:1", MINE + "Rule"),
        owl.PropertyAssertion(E + "s1", P, E + "s2"),
    }


def test_the_vocabulary_is_an_ontology_of_annotation_properties():
    ontology = read_ontology(vocabulary(), {})
    assert MINE + "Rule" in ontology.classes
    assert MINE + "premise" in ontology.annotation_properties
    assert not ontology.object_properties | ontology.data_properties
