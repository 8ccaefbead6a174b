"""Subscribers that the ontology itself speaks of."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from ontomine.base.terms import TYPE, Term
from ontomine.cases.records import Cases
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.ontology.walk import entities


def named_rows(cases: Cases, ontology: Ontology) -> dict[int, str]:
    """The rows of which the ontology says more than their records do, with their IRIs."""
    iris = {id: iri for iri in ontology.individuals if (id := cases.naming.id(iri)) is not None}
    if not iris:
        return {}
    listed = pa.array(list(iris), pa.string())
    found = pc.indices_nonzero(pc.is_in(cases.ids.cast(pa.string()), listed)).to_pylist()
    rows = {row: iris[str(cases.ids[row])] for row in found}
    said: dict[str, set[tuple[str, Term] | None]] = defaultdict(set)  # None is not a cell
    for axiom in ontology.axioms if rows else ():
        match axiom:
            case owl.ClassAssertion(individual, str(type)):
                said[individual].add((TYPE, type))
            case owl.PropertyAssertion(subject, property, value, False):
                said[subject].add((property, value))
                said[str(value)].add(None)
            case _:
                for name in entities(axiom):
                    said[name].add(None)
    return {row: iri for row, iri in rows.items() if not said[iri].issubset(cases.record(row))}
