"""The subscriber graph: what the columns say, as triples.

A subscriber has its asserted facts, the links and classes that follow from them, `mine:has` for
each attribute of the signature that is true of it, and the links that results add.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.base.terms import MINE, TYPE, Term, Triple
from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.cases.cells import Cells, Numbers, Terms
from ontomine.cases.context import Block, Context
from ontomine.cases.records import Cases
from ontomine.ontology.signature import Role, Signature
from ontomine.query.ids import IdIndex
from ontomine.query.shelf import Shelved, mapped, shelve
from ontomine.query.tables import Codes, Table, factorise
from ontomine.store.embedded import graph_name

if TYPE_CHECKING:
    from ontomine.cases.sources import Source
    from ontomine.reasoning.reasoner import Reasoner

GRAPH = graph_name("subscribers")
HAS = MINE + "has"
KEPT_CELLS = 256  # columns of one block each


class Loaded(NamedTuple):
    """A block with the values of all predicates, apart from those in bit columns."""

    block: Block
    cells: dict[str, tuple[Cells, ...]]


class SubscriberGraph:
    """A project with no subscribers has an empty population, and neither reasoner nor source."""

    def __init__(
        self, population: Context, reasoner: "Reasoner | None", source: "Source | None"
    ) -> None:
        self.population, self.reasoner = population, reasoner
        self._classes = source.classes if source else frozenset()
        self._supplied = source.properties if source else frozenset()
        self._records = lru_cache(1)(lambda number: self.blocks[number].cases())
        self._cells = lru_cache(KEPT_CELLS)(lambda n, link: self._values(self._records(n), link))
        self._loaded: list[Loaded] = []
        self.index: IdIndex | None = None  # once it pays to sort the ids

    @cached_property
    def blocks(self) -> list[Block]:
        return list(self.population.blocks)

    @cached_property
    def starts(self) -> Codes:
        """The number of each block's first subscriber, and then the number of subscribers."""
        return np.cumsum([0, *map(len, self.blocks)])

    @cached_property
    def ids(self) -> pa.Array:
        parts = [block.ids.cast(pa.string()) for block in self.blocks]
        return pa.chunked_array(parts, pa.string()).combine_chunks()

    @cached_property
    def bit_columns(self) -> dict[str, list[int]]:
        """The attributes that are values of rdf:type and of mine:has."""
        signature = self.reasoner.signature if self.reasoner else Signature(())
        typed = {iri for iri, offer in signature.offers.items() if offer.property == TYPE}
        typed = typed.union(*(signature.projections.get(iri, ()) for iri in typed))
        linked = (
            Role.OFFER,
            Role.GROUP,
        )  # "holds it", which no class says unless offers are classes
        attributes = list(enumerate(self.population.attributes))
        return {
            TYPE: [n for n, each in attributes if each.role not in linked or each.iri in typed],
            HAS: [n for n, each in attributes if each.role],
        }

    @cached_property
    def reasoned_classes(self) -> frozenset[str]:
        return frozenset(self.population.attributes[n].iri for n in self.bit_columns[TYPE])

    @cached_property
    def other_classes(self) -> frozenset[str]:
        """Classes that the source can assert and that have no bit column."""
        return self._classes - self.reasoned_classes

    @cached_property
    def _recorded(self) -> frozenset[str]:
        return self._supplied.union(self.reasoner.linked if self.reasoner else ())

    @cached_property
    def predicates(self) -> list[str]:
        derived = {link for block in self.blocks for link in block.derived}
        return sorted({TYPE, HAS, *self._recorded, *derived})

    def numbers(self, ids: Collection[str]) -> dict[str, int]:
        """The number of each id that is a subscriber's."""
        if self.index and len(ids) < 100:
            return {id: number for id in ids if (number := self.index.number(id)) >= 0}
        if len(ids) < 2:
            return {id: number for id in ids if (number := pc.index(self.ids, id).as_py()) >= 0}
        found = pc.indices_nonzero(pc.is_in(self.ids, pa.array(list(ids), pa.string())))
        return dict(zip(self.ids.take(found).to_pylist(), found.to_pylist(), strict=True))

    def by_block(self, table: Table, subjects: Codes) -> Iterator[tuple[int, Table, Codes]]:
        """Each block that has some of the subjects, with their part of the table and their rows."""
        if not table.size:
            return
        starts = self.starts
        first, last = np.searchsorted(starts, [subjects.min(), subjects.max()], "right") - 1
        for number in range(first, min(last + 1, len(self.blocks))):
            if first == last:
                yield number, table, subjects - starts[number]
            elif (inside := (subjects >= starts[number]) & (subjects < starts[number + 1])).any():
                yield number, table.take(inside), subjects[inside] - starts[number]

    def cells(self, number: int, predicate: str) -> tuple[Cells, ...]:
        """A block's values of a predicate, apart from those in bit columns."""
        if self._loaded:
            return self._loaded[number].cells.get(predicate, ())
        if predicate in self.blocks[number].derived:
            return (self.blocks[number].derived[predicate],)
        if not (self.other_classes if predicate == TYPE else predicate in self._recorded):
            return ()
        return self._cells(number, predicate)

    def values_of(self, number: int, row: int, predicate: str) -> list[Term]:
        return [part.term(at) for part in self.cells(number, predicate) for at in part.span(row)]

    def move_to(self, file: int) -> tuple[Shelved[IdIndex], list[Shelved[Loaded]]]:
        """Read every record now, so that answers are quick and outlast a change to the inputs."""
        recorded = sorted(self._recorded - {TYPE} | ({TYPE} if self.other_classes else set()))
        blocks = []
        for block in self.population.blocks:
            cases = block.cases()
            cells = {p: tuple(map(_narrowed, self._values(cases, p))) for p in recorded}
            cells |= {link: (part,) for link, part in block.derived.items()}
            blocks.append(shelve(Loaded(replace(block, read_cases=None), cells), file))
        memory = mapped(file) if blocks else memoryview(b"")
        self._loaded = [block.open(memory) for block in blocks]
        self.blocks = [each.block for each in self._loaded]
        index = shelve(IdIndex.of(self.ids, self.starts), file)
        self.index = index.open(mapped(file))
        self.ids = self.index.ids
        return index, blocks

    def columns(self, only: Collection[str] = ()) -> Iterator[tuple[Block, str, Terms]]:
        """The whole graph, a block and a predicate at a time."""
        iris = [attribute.iri for attribute in self.population.attributes]
        for number, block in enumerate(self.blocks):
            for predicate in only or self.predicates:
                attributes = np.array(self.bit_columns.get(predicate, []), np.int64)
                for rows, found in ones(block.true, attributes):
                    yield block, predicate, Terms(found, rows.astype(np.int32), iris)
                for part in self.cells(number, predicate):
                    yield block, predicate, as_terms(part)

    def entailed(self) -> Iterator[Triple]:
        """Classes, attributes and the links that reasoning adds to, without the other cells."""
        return self.triples(sorted({TYPE, HAS, *(self.reasoner.linked if self.reasoner else ())}))

    def triples(self, only: Collection[str] = ()) -> Iterator[Triple]:
        current, iris = None, []
        for block, predicate, part in self.columns(only):
            if block is not current:
                current, iris = block, list(map(self.population.naming.iri, block.ids.to_pylist()))
            for row, value in zip(part.row_numbers().tolist(), part.values.tolist(), strict=True):
                yield iris[row], predicate, part.terms[value]

    def _values(self, cases: Cases, predicate: str) -> tuple[Cells, ...]:
        parts = cases.cells.get(predicate, ())
        if predicate == TYPE:
            types = map(as_terms, parts)
            return tuple(t.where(t.test(lambda c: c not in self.reasoned_classes)) for t in types)
        if self.reasoner and predicate in self.reasoner.linked:
            return self.reasoner.links(cases, [predicate]).get(predicate, parts)
        return parts


def attributes_of(block: Block, row: int) -> list[int]:
    """Those that are true of one row."""
    found: list[int] = (block.true[:, row >> 6] & (1 << (row & 63))).nonzero()[0].tolist()
    return found


def _narrowed(part: Cells) -> Cells:
    values = part.values
    if isinstance(part, Numbers) and values.dtype.kind == "i":
        fits = values.min(initial=0) >= -(1 << 15) and values.max(initial=0) < 1 << 15
        return replace(part, values=values.astype(np.int16)) if fits else part
    return part


def as_terms(part: Cells) -> Terms:
    if isinstance(part, Terms):
        return part
    # By their bytes, so that -0.0 stays apart from 0.0.
    same = part.values.view(np.int64) if part.values.itemsize == 8 else part.values.astype(np.int64)
    distinct, places = factorise(same)
    values = np.empty(len(distinct), part.values.dtype)
    values[places] = part.values
    each = replace(part, values=values, rows=None)
    terms: list[Term] = [each.term(position) for position in range(len(values))]
    return Terms(places, part.rows, terms)


def ones(true: Bits, attributes: Codes, rows: Codes | None = None) -> Iterator[tuple[Codes, Codes]]:
    """The (row, attribute) pairs that are set, among these, in pieces of a bounded size."""
    words, mask = np.arange(true.shape[1]), ~np.uint64(0)
    if rows is not None:
        words, places = factorise(rows >> 6)
        wanted = np.zeros(64 * len(words), np.bool_)
        wanted[64 * places + (rows & 63)] = True
        mask = bits.pack(wanted)  # type: ignore[assignment]  # one mask for each word
    step = max(1, (1 << 16) // max(1, len(words)))
    for start in range(0, len(attributes), step):
        chosen = attributes[start : start + step]
        part = (true[chosen] if rows is None else true[np.ix_(chosen, words)]) & mask
        columns, places = np.nonzero(part)
        found = np.flatnonzero(bits.unpack(part[columns, places], 64 * len(places)))
        if len(found):
            word = found >> 6
            yield (words[places] << 6).take(word) + (found & 63), chosen[columns].take(word)
