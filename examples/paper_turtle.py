"""The generated part of the paper-size ontology and shapes, as lines of Turtle."""

import math
from collections.abc import Iterable, Iterator

from ontomine.examples.paper import ALLOWANCES, PaperOperator

_NUMBER = "a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range xsd:integer"


def shapes(operator: PaperOperator) -> Iterator[str]:
    for measure in operator.measures:
        checks = "sh:datatype xsd:integer ; sh:minInclusive 0 ; sh:maxCount 1"
        yield f":SubscriberShape sh:property [ sh:path :{measure.name} ; {checks} ] ."


def axioms(operator: PaperOperator) -> Iterator[str]:
    yield from _behaviour(operator)
    yield from _features(operator)
    yield from _catalogue(operator)


def _behaviour(operator: PaperOperator) -> Iterator[str]:
    for measure in operator.measures:
        yield f":{measure.name} {_NUMBER} ; rdfs:domain :Subscriber ."
    for band in operator.bands.values():
        facet = (
            f"maxExclusive {band.below}" if math.isinf(band.least) else f"minInclusive {band.least}"
        )
        yield _definition(band.name, "ByBehaviour", _bounded(band.measure, facet))


def _features(operator: PaperOperator) -> Iterator[str]:
    for unit, steps in ALLOWANCES.items():
        yield f":included{unit} {_NUMBER} ; rdfs:domain :Offer ."
        for step in steps:
            offer = _bounded(f"included{unit}", f"minInclusive {step}")
            yield _definition(f"Has{step}{unit}", "ByFeature", _some("holds", offer))
    for perk in operator.perks:
        yield f":{perk} a owl:NamedIndividual, :Perk ."
        yield _definition(f"Has{perk}", "ByFeature", _some("holds", _value("provides", perk)))
    for name, perks in operator.pairs.items():
        yield _definition(name, "ByFeature", _having("intersectionOf", perks))
    for name, perks in operator.interests.items():
        yield _definition(name, "ByInterest", _having("unionOf", perks))


def _catalogue(operator: PaperOperator) -> Iterator[str]:
    for name, family in operator.families.items():
        parents = [":Plan", *(_value("provides", perk) for perk in sorted(family.perks))]
        yield f":{name} a owl:Class ; rdfs:subClassOf {', '.join(parents)} ."
        for service in sorted(operator.barred[name]):
            on_family = _some("hasPlan", f":{name}")
            yield f"{on_family} owl:disjointWith {_value('hasService', service)} ."
    for offer in (*operator.plans, *operator.services):
        facts = [
            f"a owl:NamedIndividual, :{offer.parent}",
            *(f":provides :{perk}" for perk in sorted(offer.perks)),
            *(f":included{unit} {amount}" for unit, amount in offer.allowances.items()),
            f"mine:profit {offer.profit:.2f} ; mine:loss {offer.loss:.2f}",
        ]
        yield f":{offer.name} {' ; '.join(facts)} ."


def _definition(name: str, parent: str, expression: str) -> str:
    return f":{name} a owl:Class ; rdfs:subClassOf :{parent} ; owl:equivalentClass {expression} ."


def _some(property: str, filler: str) -> str:
    return f"[ a owl:Restriction ; owl:onProperty :{property} ; owl:someValuesFrom {filler} ]"


def _value(property: str, individual: str) -> str:
    return f"[ a owl:Restriction ; owl:onProperty :{property} ; owl:hasValue :{individual} ]"


def _bounded(property: str, facet: str) -> str:
    restriction = f"owl:onDatatype xsd:integer ; owl:withRestrictions ( [ xsd:{facet} ] )"
    return _some(property, f"[ a rdfs:Datatype ; {restriction} ]")


def _having(connective: str, perks: Iterable[str]) -> str:
    return f"[ a owl:Class ; owl:{connective} ( {' '.join(f':Has{perk}' for perk in perks)} ) ]"
