import pytest

from ontomine.base import xsd
from ontomine.base.errors import InputError
from ontomine.base.terms import TYPE, Literal
from ontomine.cases.records import Cases, Naming
from ontomine.reasoning import hermit
from tests.ontology.helpers import E, from_turtle

needs_java = pytest.mark.skipif(not hermit.available(), reason="HermiT needs Java")

PLAN, SERVICE, SINCE, A, B, ALIAS = (
    E + name for name in ("plan", "service", "since", "a", "b", "alias")
)
ONTOLOGY = """
    :plan a owl:ObjectProperty, owl:FunctionalProperty . :service a owl:ObjectProperty .
    :since a owl:DatatypeProperty ; rdfs:range xsd:date .
    :a a :Offer . :b a :Offer . :alias owl:sameAs :a .
    :Two owl:equivalentClass [ owl:onProperty :service ; owl:minCardinality 2 ] .
    :Новый owl:equivalentClass [ owl:onProperty :since ; owl:someValuesFrom [
        owl:onDatatype xsd:date ;
        owl:withRestrictions ([ xsd:minInclusive "2020-01-01"^^xsd:date ]) ] ] .
    :Critic rdfs:subClassOf [ owl:onProperty :service ; owl:allValuesFrom :Bad ] .
    :Unlucky owl:equivalentClass [ owl:onProperty :service ; owl:someValuesFrom :Bad ] .
    :x a swrl:Variable . :y a swrl:Variable .
    [] a swrl:Imp ;
        swrl:body (
            [ a swrl:IndividualPropertyAtom ; swrl:propertyPredicate :plan ;
              swrl:argument1 :x ; swrl:argument2 :y ]
            [ a swrl:IndividualPropertyAtom ; swrl:propertyPredicate :service ;
              swrl:argument1 :x ; swrl:argument2 :y ]) ;
        swrl:head ([ a swrl:ClassAtom ; swrl:classPredicate :Both ; swrl:argument1 :x ]) .
"""
EXPECTED = [
    ([(PLAN, A), (PLAN, B)], None),
    ([(SERVICE, A), (SERVICE, B)], {"Two"}),
    ([(SERVICE, A), (SERVICE, ALIAS)], set()),
    ([(PLAN, ALIAS), (SERVICE, A)], {"Both"}),
    ([(SINCE, Literal("2020-01-01", xsd.DATE))], {"Новый"}),
    ([(SINCE, Literal("2019-12-31", xsd.DATE))], set()),
    ([(TYPE, E + "Critic"), (SERVICE, B)], {"Critic", "Unlucky"}),
    ([(SERVICE, B)], set()),  # the critic's view of the service does not reach this one
    ([(SERVICE, B), (SERVICE, A)], {"Two"}),
]
CASES = Cases.of({f"s{row}": record for row, (record, _) in enumerate(EXPECTED)}, Naming(E))


@needs_java
def test_each_case_gets_the_answer_that_it_would_get_alone():
    sound, broken = (
        from_turtle(ONTOLOGY),
        from_turtle(ONTOLOGY + ":a owl:sameAs :b . :a owl:differentFrom :b ."),
    )
    first, second = hermit.entailed_each([(o, CASES, o.classes) for o in (broken, sound)])
    assert first == [None] * len(CASES)
    assert second == [names and {E + name for name in names} for _, names in EXPECTED]


@needs_java
def test_different_names_are_different_things():
    assert hermit.consistent(from_turtle(ONTOLOGY))
    assert not hermit.consistent(from_turtle(ONTOLOGY + ":c :plan :a, :b ."))


@pytest.mark.parametrize(
    ("addition", "named"),
    [
        (":term rdfs:range xsd:duration .", ":term Range xsd:duration"),
        (
            "[] a swrl:Imp ; swrl:head () ;"
            " swrl:body ([ swrl:builtin swrlb:equal ; swrl:arguments (:x 1) ]) .",
            r"Rule: swrlb:equal\(\?x, 1\)",
        ),
        pytest.param(
            ":service a owl:TransitiveProperty .", "Transitive: :service", marks=needs_java
        ),
    ],
)
def test_an_axiom_that_hermit_cannot_take_is_named(addition, named):
    with pytest.raises(InputError, match=named):
        hermit.entailed(from_turtle(ONTOLOGY + addition), CASES, ())


def test_without_java_the_error_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs Java"):
        hermit.entailed(from_turtle(ONTOLOGY), CASES, ())


@needs_java
def test_a_java_that_does_not_start_is_not_blamed_on_the_ontology(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption")
    with pytest.raises(InputError, match=r"could not start HermiT.*NoSuchOption"):
        hermit.consistent(from_turtle(ONTOLOGY))
