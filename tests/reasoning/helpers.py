import numpy as np

from ontomine.base import xsd
from ontomine.base.terms import TYPE, Literal, local_name
from ontomine.cases import bits
from ontomine.cases.records import Cases, Naming
from ontomine.ontology.signature import SignatureSettings
from ontomine.reasoning.reasoner import Reasoner
from tests.ontology.helpers import E, from_text

HEAD = f"Prefix(:=<{E}>) Prefix(xsd:=<http://www.w3.org/2001/XMLSchema#>) Ontology("
OPERATOR = """
    SubClassOf(:Plan :Offer) SubClassOf(:Service :Offer) DisjointClasses(:Plan :Service)
    SubClassOf(:ByFeature :Subscriber) SubClassOf(:HasVideo :ByFeature)
    SubObjectPropertyOf(:hasPlan :holds) SubObjectPropertyOf(:hasService :holds)
    FunctionalObjectProperty(:hasPlan)
    ObjectPropertyRange(:hasPlan :Plan) ObjectPropertyRange(:hasService :Service)
    ClassAssertion(:Plan :basic) ClassAssertion(:Plan :cinema)
    ClassAssertion(:Service :tv) ClassAssertion(:Service :radio) ClassAssertion(:Service :cloud)
    ObjectPropertyAssertion(:provides :cinema :video) ObjectPropertyAssertion(:provides :tv :video)
    EquivalentClasses(:HasVideo ObjectSomeValuesFrom(:holds ObjectHasValue(:provides :video)))
"""


def operator(axioms="", supplied=None, **signature):
    """A reasoner for a small operator, with more axioms in functional syntax."""
    settings = SignatureSettings(**{"offers": [":Offer"], "features": [":ByFeature"]} | signature)
    supplied = supplied and {TYPE, *(E + name for name in supplied.split())}
    return Reasoner(from_text(f"{HEAD}{OPERATOR}{axioms})"), settings, E + "Subscriber", supplied)


def at_least(property, bound, datatype="integer"):
    facet = f'xsd:{datatype} xsd:minInclusive "{bound}"^^xsd:{datatype}'
    return f"DataSomeValuesFrom(:{property} DatatypeRestriction({facet}))"


def cases(*records):
    """From dicts. Text is a local name, and a list is several values."""

    def cells(record):
        yield TYPE, E + "Subscriber"
        for key, given in record.items():
            for value in given if isinstance(given, list) else [given]:
                term = E + value if isinstance(value, str) else value
                term = term if isinstance(term, str | Literal) else xsd.literal(term)
                yield TYPE if key == "a" else E + key, term

    return Cases.of({f"s{row}": cells(record) for row, record in enumerate(records)}, Naming(E))


def set_aside(entailment, size):
    aside = np.zeros(size, bool)
    for finding in entailment.findings:
        aside[finding.rows] |= finding.cause.severity == "Violation"
    return aside


def verdicts(reasoner, name, given):
    """For each row: True, False, "unknown" or "aside"."""
    entailment, size = reasoner.entail(given), len(given)
    number = [attribute.iri for attribute in reasoner.attributes].index(E + name)
    true = bits.unpack(entailment.true[number], size)
    unknown = bits.unpack(entailment.unknown.get(number, np.zeros_like(entailment.true[0])), size)
    return [
        "aside" if aside else "unknown" if doubt else bool(holds)
        for aside, doubt, holds in zip(set_aside(entailment, size), unknown, true, strict=True)
    ]


def local(iris):
    return {local_name(iri) for iri in iris}
