"""Which classes the ontology's individuals are in, and situations that are described to it.

This follows stated subclasses, and definitions made of and, or, one of, some and value, with any
data range. All of these are sound in an open world. Any other definition matches nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from ontomine.base.terms import Literal, Term
from ontomine.cases.schema import Schema
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.ontology.walk import parts
from ontomine.reasoning.datatypes import BeyondFragment, DataRange, value

Nodes = NDArray[np.int64]  # ascending: the ontology's individuals, then the situations
_NONE: Nodes = np.empty(0, np.int64)
_UNFOLLOWED = (owl.Not, owl.Only, owl.Cardinality, owl.HasSelf, owl.Inverse)


@dataclass(frozen=True)
class Links:
    """Node `subjects[n]` has the value `values[codes[n]]`."""

    property: str
    subjects: Nodes
    codes: NDArray[np.integer]
    values: Sequence[Term]

    @classmethod
    def of(cls, property: str, pairs: Sequence[tuple[int, Term]]) -> "Links":
        number: dict[Term, int] = {}
        codes = [number.setdefault(term, len(number)) for _, term in pairs]
        return cls(property, np.array([node for node, _ in pairs]), np.array(codes), list(number))


class Membership:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.schema = ontology, Schema(ontology)
        self.node = {iri: n for n, iri in enumerate(sorted(ontology.individuals))}
        self.definitions: list[tuple[owl.Expression, str]] = []
        self.facts: dict[str, list[tuple[str, Term]]] = defaultdict(list)  # by individual
        self._datatypes: dict[str, owl.Expression] = {}
        for axiom in ontology.axioms:
            self._note(axiom)
        stated: dict[str, list[tuple[int, Term]]] = defaultdict(list)
        for subject in self.facts.keys() & self.node.keys():
            for property, term in self.facts[subject]:
                stated[property].append((self.node[subject], term))
        self._links = [Links.of(property, pairs) for property, pairs in stated.items()]
        self._extents = {
            name: self._nodes(members)
            for name in ontology.classes
            if (members := self.schema.members(name))
        }
        self._close(self._extents, self._links)
        self.classes: dict[int, list[str]] = defaultdict(list)  # by node
        for name, nodes in self._extents.items():
            for node in nodes.tolist():
                self.classes[node].append(name)

    def _note(self, axiom: owl.Axiom) -> None:
        pairs: Iterable[tuple[owl.Expression, owl.Expression]] = ()
        match axiom:
            case owl.PropertyAssertion(subject, property, term, negative=False):
                self.facts[subject].append((property, term))
            case owl.DatatypeDefinition(datatype, definition):
                self._datatypes[datatype] = definition
            case owl.SubClassOf(narrow, wide):
                pairs = [(narrow, wide)]
            case owl.EquivalentClasses(operands):
                pairs = permutations(operands, 2)
        self.definitions += [
            (narrow, wide)
            for narrow, wide in pairs
            if isinstance(wide, str) and not isinstance(narrow, str)
        ]

    def unfollowed(self) -> set[str]:
        """The classes with a definition that may match less here than it means."""
        return {
            name
            for definition, name in self.definitions
            if any(isinstance(part, _UNFOLLOWED) for part in parts(definition))
        }

    def types(self, iri: str) -> Sequence[str]:
        """The classes of an individual, or a class with those above it."""
        if iri in self.node:
            return self.classes.get(self.node[iri], ())
        return sorted(self.schema.above(iri))

    def classify(self, types: Mapping[str, Nodes], links: Sequence[Links]) -> dict[str, Nodes]:
        """The situations in each class, given some of their classes and their values."""
        first, extents = len(self.node), dict(self._extents)
        for name, situations in types.items():
            self._add(extents, name, situations + first)
        moved = [Links(x.property, x.subjects + first, x.codes, x.values) for x in links]
        self._close(extents, [*self._links, *moved])
        return {
            c: nodes[nodes >= first] - first for c, nodes in extents.items() if nodes[-1] >= first
        }

    def _close(self, extents: dict[str, Nodes], links: Sequence[Links]) -> None:
        grown = True
        while grown:
            grown = False
            for definition, name in self.definitions:
                grown |= self._add(extents, name, self._extent(definition, extents, links))

    def _add(self, extents: dict[str, Nodes], name: str, nodes: Nodes) -> bool:
        if np.isin(nodes, extents.get(name, _NONE)).all():
            return False
        for wide in self.schema.above(name):
            extents[wide] = _union([extents.get(wide, _NONE), nodes])
        return True

    def _extent(
        self, expression: owl.Expression, extents: Mapping[str, Nodes], links: Sequence[Links]
    ) -> Nodes:
        match expression:
            case str():
                return extents.get(expression, _NONE)
            case owl.And(operands):
                return reduce(np.intersect1d, (self._extent(o, extents, links) for o in operands))
            case owl.Or(operands):
                return _union([self._extent(o, extents, links) for o in operands])
            case owl.OneOf(members):
                return self._nodes(members)
            case owl.HasValue(property, term):
                return self._extent(owl.Some(property, owl.OneOf((term,))), extents, links)
            case owl.Some(str(property), filler):
                found = []
                for link in (x for x in links if property in self.schema.above(x.property)):
                    fits = self._fit(link, filler, extents, links)
                    found.append(link.subjects[np.array(fits, np.bool_)[link.codes]])
                return _union(found)
        return _NONE

    def _fit(
        self,
        link: Links,
        filler: owl.Expression,
        extents: Mapping[str, Nodes],
        links: Sequence[Links],
    ) -> list[bool]:
        if link.property not in self.ontology.data_properties:
            members = set(self._extent(filler, extents, links).tolist())
            return [filler == owl.THING or self.node.get(str(v)) in members for v in link.values]
        try:
            holds = DataRange(filler, self._datatypes).holds
        except BeyondFragment:
            return [False] * len(link.values)
        return [isinstance(term, Literal) and holds(value(term)) for term in link.values]

    def _nodes(self, terms: Iterable[Term]) -> Nodes:
        return np.array(sorted(self.node[t] for t in terms if t in self.node), np.int64)


def _union(some: Sequence[Nodes]) -> Nodes:
    return np.flatnonzero(np.bincount(np.concatenate([_NONE, *some])))
