"""An RDF graph as columns: each term has a code, and each property two arrays of codes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np

from ontomine.base.terms import RDFS, Term, Triple
from ontomine.cases.bits import Rows
from ontomine.cases.cells import Cells, Terms
from ontomine.cases.records import Cases
from ontomine.shapes.nodes import NOTHING, Index, compact, join, keys, sorted_pairs

ANY = "*"  # stands for every property, where properties are listed
Links = tuple[Index, Index]  # subjects and objects


class Graph:
    def __init__(self, triples: Iterable[Triple] = ()) -> None:
        self.codes: dict[Term, int] = {}
        self.terms: list[Term] = []
        self.asked: set[str] = set()  # the properties that anybody has read
        self._links: dict[tuple[str, bool], tuple[Rows, Rows]] = {}
        self._properties: list[str] = []
        self._edited = -1
        self._edits: Mapping[str, Index] = {}
        nodes: dict[str, list[Term]] = defaultdict(list)
        for subject, property, value in triples:
            nodes[property] += subject, value
        coded = {property: self.intern(pairs) for property, pairs in nodes.items()}
        self.add({property: [(both[::2], both[1::2])] for property, both in coded.items()})

    def __len__(self) -> int:
        return sum(len(ends) for (_, inverse), (_, ends) in self._links.items() if not inverse)

    def intern(self, terms: Sequence[Term]) -> Rows:
        codes = self.codes
        for term in dict.fromkeys(terms):
            if term not in codes:
                codes[term] = len(codes)
                self.terms.append(term)
        return np.fromiter(map(codes.__getitem__, terms), np.int32, len(terms))

    def add(self, links: dict[str, list[Links]]) -> None:
        """Take over the links, which empties the dict."""
        for property in list(links):
            pieces = [self._links.get((property, False), (NOTHING, NOTHING)), *links.pop(property)]
            pairs = np.concatenate([keys(*piece) for piece in pieces])
            self._links[property, False] = sorted_pairs(pairs)
            self._links.pop((property, True), None)
        self._properties = sorted({property for property, _ in self._links})

    def add_cases(self, partitions: Iterable[Cases], wanted: Collection[str]) -> Rows:
        """Add what the records say with the wanted properties. Returns the subscribers' codes."""
        links: dict[str, list[Links]] = defaultdict(list)
        everyone = [NOTHING]
        for cases in partitions:
            everyone.append(self.intern([cases.naming.iri(id) for id in cases.ids.to_pylist()]))
            for property, parts in cases.cells.items():
                for part in map(compact, parts if ANY in wanted or property in wanted else ()):
                    subjects = everyone[-1] if part.rows is None else everyone[-1][part.rows]
                    links[property].append((subjects, self.intern(part.terms)[part.values]))
        self.add(links)
        return np.concatenate(everyone)

    def edited(self, subject: int, values: Mapping[str, Index]) -> Self:
        """A view in which one subject has other values for some properties."""
        view = copy(self)
        view._edited, view._edits = subject, values
        view._properties = sorted({*self._properties, *values})
        return view

    def properties(self) -> list[str]:
        self.asked.add(ANY)
        return self._properties

    def encode(self, part: Cells) -> Index:
        """The code of each node; -1 for one that the graph does not mention."""
        if isinstance(part, Terms) and part.terms is self.terms:
            return part.values
        part = compact(part)
        codes = np.array([self.codes.get(term, -1) for term in part.terms], np.int32)
        return np.asarray(codes[part.values])

    def nodes(self, codes: Index) -> Terms:
        return Terms(codes, None, self.terms)

    def starts(self, property: str, inverse: bool = False) -> Index:
        """The subjects of a property, or its objects, each once."""
        sources = self._sorted(property, inverse)[0]
        if property not in self._edits:
            return np.asarray(sources[np.diff(sources, prepend=-1) != 0])
        candidates = np.union1d(sources, self._edits[property] if inverse else [self._edited])
        return candidates[np.unique(self.step(candidates, property, inverse).row_numbers())]

    def step(self, codes: Index, property: str, inverse: bool = False) -> Terms:
        """The values that each of the nodes has, or the nodes that have it as a value."""
        sources, ends = self._sorted(property, inverse)
        rows, positions = join(codes, sources)
        found = ends.take(positions)
        if property in self._edits:
            values = self._edits[property]
            kept = (found if inverse else codes[rows]) != self._edited
            subject = np.full(len(values), self._edited)
            sources, ends = sorted_pairs(keys(*(subject, values)[:: -1 if inverse else 1]))
            more, positions = join(codes, sources)
            pairs = [keys(rows[kept], found[kept]), keys(more, ends[positions])]
            rows, found = sorted_pairs(np.concatenate(pairs))
        return Terms(found, rows.astype(np.int32, copy=False), self.terms)

    def closure(self, term: Term, property: str, inverse: bool = False) -> frozenset[Term]:
        """The term and all that any number of steps lead to."""
        found, new = {term}, [term]
        while new:
            codes = np.array([self.codes.get(each, -1) for each in new], np.int32)
            reached = compact(self.step(codes, property, inverse)).terms
            new = [each for each in reached if each not in found]
            found.update(new)
        return frozenset(found)

    def subclasses(self, term: Term) -> frozenset[Term]:
        return self.closure(term, RDFS + "subClassOf", inverse=True)

    def _sorted(self, property: str, inverse: bool) -> tuple[Rows, Rows]:
        self.asked.add(property)
        if (property, False) not in self._links:
            return NOTHING, NOTHING
        if (property, inverse) not in self._links:
            self._links[property, True] = sorted_pairs(keys(*self._links[property, False][::-1]))
        return self._links[property, inverse]
