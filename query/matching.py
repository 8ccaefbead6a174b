"""One triple pattern, matched against the store and the subscribers' columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyoxigraph as ox

from ontomine.base.errors import LimitError
from ontomine.base.terms import TYPE
from ontomine.cases import bits
from ontomine.cases.cells import Cells, Terms
from ontomine.query.algebra import Pattern, is_variable
from ontomine.query.dictionary import Dictionary, node
from ontomine.query.subscribers import GRAPH, SubscriberGraph, attributes_of, ones
from ontomine.query.tables import Codes, Index, Table, coalesce, concatenate, expand, factorise

SUBSCRIBERS = f"<{GRAPH}>"
# The most rows that a join with all subscribers may make: this many, or this many for each.
MAX_JOINED, MAX_JOINED_EACH = 200_000_000, 200


@dataclass(frozen=True)
class View:
    """Where patterns look."""

    graphs: tuple[str, ...] | None = None  # None is all
    variable: str | None = None  # of GRAPH ?variable
    stops_early: bool = False  # the query wants only its first rows

    @property
    def has_subscribers(self) -> bool:
        return self.graphs is None or SUBSCRIBERS in self.graphs


class Matcher:
    def __init__(self, store: ox.Store, graph: SubscriberGraph) -> None:
        self.store, self.graph = store, graph
        self.dictionary = Dictionary(graph)
        self.stored = lru_cache(256)(self._stored)
        self._indexed = lru_cache(256)(self._index)

    def touches(self, pattern: Pattern) -> bool:
        """Whether a triple of the subscriber graph could match."""
        subject, predicate, value = pattern.subject, str(pattern.predicate), pattern.object
        if not is_variable(predicate) and predicate[1:-1] not in self.graph.predicates:
            return False
        if predicate == f"<{TYPE}>" and not is_variable(value):
            classes = (self.graph.reasoned_classes, self.graph.other_classes)
            if not any(value.strip("<>") in known for known in classes):
                return False
        return is_variable(subject) or self.dictionary.code(subject) < self.dictionary.subscribers

    def match(self, table: Table, pattern: Pattern, view: View) -> Iterator[Table]:
        """The table's rows, each extended by every triple that agrees with it."""
        slots = (pattern.subject, str(pattern.predicate), pattern.object, view.variable)
        yield from self._indexed(slots, view.graphs).join(table)
        if not view.has_subscribers or not self.touches(pattern):
            return
        if view.variable:
            table = table.unify([(view.variable, self._constant(SUBSCRIBERS, table))])
        if not table.size:
            return
        if is_variable(pattern.subject) and pattern.subject not in table.columns:
            yield from coalesce(self._scan(table, pattern, view))
        else:
            yield from coalesce(self._look_up(table, pattern))

    @cached_property
    def states_once(self) -> bool:
        """False if the store speaks of subscribers too, and so might repeat one of their facts."""
        return not self.dictionary.are_subscribers(self.stored(None, None, None)["s"]).any()

    def _stored(self, subject: str | None, predicate: str | None, value: str | None) -> Table:
        if subject and subject[0] == '"':
            return Table({}, 0)
        nodes: list[Any] = [slot and node(slot) for slot in (subject, predicate, value)]
        texts = [str(term) for quad in self.store.quads_for_pattern(*nodes) for term in quad]
        columns = self.dictionary.codes(texts).reshape(-1, 4).T.copy()
        return Table(dict(zip("spog", columns, strict=True)), len(texts) // 4)

    def _index(self, slots: tuple[str | None, ...], graphs: tuple[str, ...] | None) -> Index:
        quads = self.stored(*(None if is_variable(slot) else slot for slot in slots[:3]))
        if graphs is not None:
            quads = quads.take(np.isin(quads["g"], self.dictionary.codes(graphs)))
        named = [(str(s), quads[c]) for s, c in zip(slots, "spog", strict=True) if is_variable(s)]
        return Index(Table({}, quads.size).unify(named))

    def _constant(self, text: str, table: Table) -> Codes:
        return np.full(table.size, self.dictionary.code(text))

    def _column(self, slot: str, table: Table) -> Codes | None:
        return table.columns.get(slot) if is_variable(slot) else self._constant(slot, table)

    def _predicates(self, pattern: Pattern, table: Table) -> dict[str, int]:
        slot = str(pattern.predicate)
        if not is_variable(slot):
            return {slot[1:-1]: self._predicate_codes[slot[1:-1]]}
        wanted = set(factorise(table[slot])[0].tolist()) if slot in table.columns else None
        return {p: c for p, c in self._predicate_codes.items() if wanted is None or c in wanted}

    @cached_property
    def _predicate_codes(self) -> dict[str, int]:
        codes = self.dictionary.of_terms(self.graph.predicates).tolist()
        return dict(zip(self.graph.predicates, codes, strict=True))

    @cached_property
    def attribute_codes(self) -> Codes:
        return self.dictionary.of_terms([each.iri for each in self.graph.population.attributes])

    @cached_property
    def _bit_columns(self) -> dict[str, dict[int, int]]:
        """For rdf:type and mine:has, the attribute that each value's code stands for."""
        codes = self.attribute_codes.tolist()
        return {p: {codes[a]: a for a in found} for p, found in self.graph.bit_columns.items()}

    def _attributes(self, predicate: str, values: Codes | None) -> Codes:
        """The bit column of each value, or -1; with no values, all of the predicate's."""
        known = self._bit_columns[predicate]
        found = known.values() if values is None else [known.get(v, -1) for v in values.tolist()]
        return np.array(list(found), np.int64)

    def _scan(self, table: Table, pattern: Pattern, view: View) -> Iterator[Table]:
        """The subject is free, so every block is read."""
        values = self._column(pattern.object, table)
        wanted = None if values is None else factorise(values)[0]
        index, blocks = Index(table), len(self.graph.blocks)
        for number in range(blocks):
            pieces = coalesce(self._pieces(number, pattern, table, wanted))
            if number == 0 and table.size > 1 and not view.stops_early:
                first = list(pieces)
                self.check_join(table, sum(map(index.join_size, first)) * blocks)
                pieces = iter(first)
            for piece in pieces:
                yield from index.join(piece)

    def check_join(self, table: Table, rows: int) -> None:
        """A table with subscribers in it is taken to be one of as many as there are blocks."""
        if any(self.dictionary.are_subscribers(codes[0]) for codes in table.columns.values()):
            rows *= len(self.graph.blocks)
        most = max(MAX_JOINED, MAX_JOINED_EACH * self.dictionary.subscribers)
        if rows > most:
            raise LimitError(
                f"A join would make about {rows:,} rows, and the limit is "
                f"{most:,}. Narrow one side to fewer subscribers or rules, count each side in a "
                "subquery, or add a LIMIT."
            )

    def _pieces(
        self, number: int, pattern: Pattern, table: Table, wanted: Codes | None
    ) -> Iterator[Table]:
        for predicate, code in self._predicates(pattern, table).items():
            for rows, values in self._everyones(number, predicate, wanted):
                columns = (rows + self.graph.starts[number], np.full(len(rows), code), values)
                slots = (pattern.subject, str(pattern.predicate), pattern.object)
                named = ((s, c) for s, c in zip(slots, columns, strict=True) if is_variable(s))
                yield Table({}, len(rows)).unify(named)

    def _everyones(
        self, number: int, predicate: str, wanted: Codes | None
    ) -> Iterator[tuple[Codes, Codes]]:
        if predicate in self._bit_columns:
            attributes = self._attributes(predicate, wanted)
            for rows, found in ones(self.graph.blocks[number].true, attributes[attributes >= 0]):
                yield rows, self.attribute_codes.take(found)
            if wanted is not None and (attributes >= 0).all():
                return
        for rows, values in self._cells(number, predicate, None):
            keep = slice(None) if wanted is None else np.isin(values, wanted)
            yield rows[keep], values[keep]

    def _look_up(self, table: Table, pattern: Pattern) -> Iterator[Table]:
        """The subject is known, so only its row is read."""
        slot, predicates = str(pattern.predicate), self._predicates(pattern, table)
        subjects = self._column(pattern.subject, table)
        assert subjects is not None
        for number, part, rows in self.graph.by_block(table, subjects):
            values = self._column(pattern.object, part)
            found: Iterable[Table] = (
                Table({"at": at, "p": np.full(len(at), code), "o": objects}, len(at))
                for predicate, code in predicates.items()
                for at, objects in self._theirs(number, predicate, rows, values)
            )
            if part.size == 1 and values is None:
                found = [self._one_row(number, predicates, int(rows[0]))]
            for facts in coalesce(found):
                named = [(slot, facts["p"]), (pattern.object, facts["o"])]
                yield part.take(facts["at"]).unify(pair for pair in named if is_variable(pair[0]))

    def _one_row(self, number: int, predicates: dict[str, int], row: int) -> Table:
        """Value by value: for one subscriber, that costs less than an array a predicate."""
        own = self.attribute_codes.take(attributes_of(self.graph.blocks[number], row)).tolist()
        facts, links, terms = [], [], []
        for predicate, code in predicates.items():
            if known := self._bit_columns.get(predicate):
                facts += [(code, value) for value in own if value in known]
            for term in self.graph.values_of(number, row, predicate):
                links.append(code)
                terms.append(term)
        facts += zip(links, self.dictionary.of_terms(terms).tolist(), strict=True)
        p, o = np.array(list(dict.fromkeys(facts)), np.int64).reshape(-1, 2).T
        return Table({"at": np.zeros(len(p), np.int64), "p": p, "o": o}, len(p))

    def _theirs(
        self, number: int, predicate: str, rows: Codes, values: Codes | None
    ) -> Iterator[tuple[Codes, Codes]]:
        """The values of these rows, each with its place in `rows`; only `values`, if given."""
        block = self.graph.blocks[number]
        if predicate in self._bit_columns and values is None:
            places = Index(Table({"row": rows, "at": np.arange(len(rows))}, len(rows)))
            for hits, found in ones(block.true, self._attributes(predicate, None), rows):
                for part in places.join(Table({"row": hits, "attribute": found}, len(hits))):
                    yield part["at"], self.attribute_codes.take(part["attribute"])
        elif predicate in self._bit_columns and values is not None:
            distinct, which = factorise(values)
            attributes = self._attributes(predicate, distinct)
            if (attributes >= 0).any():
                at = np.flatnonzero(_are_set(block.true, attributes, which, rows))
                yield at, values.take(at)
            if (attributes >= 0).all():
                return
        for at, objects in self._cells(number, predicate, rows):
            keep = slice(None) if values is None else objects == values.take(at)
            yield at[keep], objects[keep]

    def _cells(
        self, number: int, predicate: str, rows: Codes | None
    ) -> Iterator[tuple[Codes, Codes]]:
        parts = self.graph.cells(number, predicate)
        found = [self._gather(part, rows) for part in parts]
        if len(parts) == 1 and (len(found[0][0]) < 2 or not _may_repeat(parts[0])):
            yield found[0]
        elif parts:
            tables = [Table({"at": at, "value": values}, len(at)) for at, values in found]
            merged = concatenate(tables).distinct()
            yield merged["at"], merged["value"]

    def _gather(self, part: Cells, rows: Codes | None) -> tuple[Codes, Codes]:
        if rows is None:
            return part.row_numbers().astype(np.int64), self.dictionary.of_cells(part)
        if part.rows is None:
            return np.arange(len(rows)), self.dictionary.of_cells(part, rows)
        narrow = rows.astype(part.rows.dtype)
        starts = part.rows.searchsorted(narrow)
        at, positions = expand(starts, part.rows.searchsorted(narrow, "right") - starts)
        return at, self.dictionary.of_cells(part, positions)


def _may_repeat(part: Cells) -> bool:
    """Whether one row could have a value in two spellings, such as 7 and 007."""
    if not isinstance(part, Terms) or part.rows is None:
        return False
    return not all(isinstance(term, str) for term in part.terms)


def _are_set(true: bits.Bits, attributes: Codes, which: Codes, rows: Codes) -> bits.Mask:
    """Whether each row has `attributes[which]`, where -1 is an attribute that nobody has."""
    if len(attributes) == 1 and len(rows) > true.shape[1]:
        return bits.unpack(true[attributes[0]], 64 * true.shape[1]).take(rows)
    chosen = attributes.take(which)
    found = true[chosen, rows >> 6].view(np.int64) >> (rows & 63) & 1
    return np.asarray((found == 1) & (chosen >= 0))
