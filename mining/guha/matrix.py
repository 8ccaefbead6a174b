"""The data matrix: a bit column for each category, and from those one for each literal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ontomine.base import xsd
from ontomine.base.errors import LimitError
from ontomine.base.partitions import Partitions
from ontomine.base.terms import Term
from ontomine.cases import bits
from ontomine.cases.bits import Bits, Rows
from ontomine.cases.cells import Cells, Numbers, Terms
from ontomine.cases.context import Block, Context
from ontomine.mining.guha.coefficients import MAX_LITERALS
from ontomine.mining.guha.columns import Columns, Seen, category_of, identity
from ontomine.mining.guha.formulas import Basic, Column, members
from ontomine.ontology.signature import Attribute
from ontomine.reasoning.datatypes import value

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner

MAX_NUMBERS = 100  # distinct values, past which a number needs bands
_HELD_BYTES = 1 << 28  # literals that take more are made anew for each pass


@dataclass(frozen=True)
class _Slice:
    """What a task needs of a block."""

    block: Block
    index: Mapping[str, int]  # of the block's attributes
    cells: Mapping[str, tuple[Cells, ...]]


class Matrix:
    """Reading it teaches `columns` the values that only the data have."""

    def __init__(
        self, context: Context, iris: Sequence[str], columns: Columns, reasoner: "Reasoner"
    ) -> None:
        self.context = context
        raw = [iri for iri in iris if not _told_by_classes(columns.get(iri), columns, context)]
        classes = list({c: 0 for iri in iris if iri not in raw for c in columns.get(iri).classes})
        linking = reasoner if any(iri in reasoner.linked for iri in raw) else None
        numbers = {iri: context.index[iri] for iri in classes}
        self._slices = context.blocks.derive(_slice, numbers, raw, linking).persist()
        valued = {iri for iri in raw if not columns.get(iri).ends}
        surveys = list(self._slices.map(_survey, valued, doing="Reading categories")) if raw else []
        for iri in raw:
            values = frozenset[Term]().union(*(survey[iri].values for survey in surveys))
            _check_size(columns.ontology.names.short(iri), values)
            columns.learn(iri, Seen(values, any(survey[iri].several for survey in surveys)))
        chosen = [columns.get(iri) for iri in iris]
        counts = np.sum(list(self._slices.map(_blanks, chosen)), axis=0).tolist()
        self.blanks = {column: n for column, n in zip(chosen, counts, strict=True) if n}

    def literals(self, wanted: Sequence[tuple[Basic, bool]]) -> Context:
        """An attribute for each (literal, whether unknown counts as true)."""
        blocks: Partitions[Block] = self._slices.derive(_literals, wanted)
        if len(wanted) * self.context.size <= 8 * _HELD_BYTES:
            blocks = blocks.persist()
        attributes = (Attribute("", None, ""),) * len(wanted)
        return replace(self.context, attributes=attributes, blocks=blocks)


def _told_by_classes(column: Column, columns: Columns, context: Context) -> bool:
    """Bands that tell all intervals apart spare reading the source again."""
    if column.is_class:
        return True
    masks = list(column.classes.values())
    patterns = {tuple(mask >> n & 1 for mask in masks) for n in range(len(column.categories))}
    banded = bool(column.ends and masks) and len(patterns) == len(column.categories)
    return (
        banded and columns.is_functional(column.iri) and context.index.keys() >= {*column.classes}
    )


def _check_size(name: str, values: frozenset[Term]) -> None:
    measures = xsd.NUMBERS | xsd.INSTANTS
    numeric = any(not isinstance(term, str) and term.datatype in measures for term in values)
    if len(values) > (most := MAX_NUMBERS if numeric else MAX_LITERALS):
        remedy = "Define classes that cut it into bands, or list it under behaviour in [signature]."
        raise LimitError(
            f"{name} has over {most:,} values, which is the limit for categories. "
            + (remedy if numeric else "Define classes that group them, and use those.")
        )


def _slice(
    block: Block, classes: Mapping[str, int], raw: Sequence[str], reasoner: "Reasoner | None"
) -> _Slice:
    cells: dict[str, tuple[Cells, ...]] = {}
    if raw:
        cases = block.cases()
        linked = [iri for iri in raw if reasoner and iri in reasoner.linked]
        every = {**cases.cells, **(reasoner.links(cases, linked) if reasoner else {})}
        cells = {iri: tuple(every.get(iri, ())) for iri in raw}
    chosen = block.project(list(classes.values()))
    slim = Block(block.ids, chosen.true.copy(), chosen.unknown)  # a view would hold the whole
    return _Slice(slim, {iri: n for n, iri in enumerate(classes)}, cells)


def _survey(part: _Slice, valued: set[str]) -> dict[str, Seen]:
    found = {}
    for iri, cells in part.cells.items():
        values = {t for each in cells if iri in valued for t in _distinct(each, MAX_LITERALS + 1)}
        rows = np.concatenate([np.empty(0, np.int32), *(each.row_numbers() for each in cells)])
        found[iri] = Seen(frozenset(values), bool(np.bincount(rows).max(initial=0) > 1))
    return found


def _distinct(cells: Cells, most: int) -> list[Term]:
    return [cells.term(at) for at in np.unique(cells.values, return_index=True)[1][:most].tolist()]


def _codes(cells: Cells, column: Column) -> Rows:
    """The category of each value, or -1."""
    if column.ends and isinstance(cells, Numbers):
        codes = np.full(len(cells), -1, np.int32)
        for number, (low, high) in enumerate(pairwise(column.ends)):
            inside = cells.compare(">" if low.after else ">=", low.value) if low else True
            below = cells.compare("<=" if high.after else "<", high.value) if high else True
            codes[inside & below] = number
        return codes
    if isinstance(cells, Terms):
        terms, at = cells.terms, cells.values
    else:
        terms, at = _distinct(cells, len(cells)), np.unique(cells.values, return_inverse=True)[1]
    if column.ends:
        found = [-1 if isinstance(t, str) else category_of(column, value(t)) for t in terms]
    else:
        numbers = {identity(term): n for n, term in enumerate(column.values)}
        found = [numbers.get(identity(term), -1) for term in terms]
    return np.array(found, np.int32).take(at)


def _categories(part: _Slice, column: Column) -> tuple[Bits, Bits]:
    """The rows in each category, and those of which that is unknown."""
    block, size = part.block, len(column.categories)
    everyone = bits.everyone(len(block))
    if column.is_class:
        number = part.index[column.iri]
        return block.true[number : number + 1], block.unknown.get(number, everyone & ~everyone)
    found = np.zeros((size, len(everyone)), np.uint64)
    if column.iri in part.cells:
        for cells in part.cells[column.iri]:
            codes = _codes(cells, column)
            rows = cells.row_numbers()[codes >= 0].astype(np.uint64)
            np.bitwise_or.at(found, (codes[codes >= 0], rows >> 6), bits.ONE << (rows & 63))
    else:
        found |= everyone
        for iri, mask in column.classes.items():
            true = block.true[part.index[iri]]
            false = ~(true | block.unknown.get(part.index[iri], true))
            for number in range(size):
                found[number] &= true if mask >> number & 1 else false
    return found, everyone & ~(everyone if column.optional else np.bitwise_or.reduce(found))


def _blanks(part: _Slice, columns: Sequence[Column]) -> list[int]:
    return [int(bits.count(_categories(part, column)[1])) for column in columns]


def _literals(part: _Slice, wanted: Sequence[tuple[Basic, bool]]) -> Block:
    everyone = bits.everyone(len(part.block))
    read = {column: _categories(part, column) for column in {x.column for x, _ in wanted}}
    found = np.empty((len(wanted), len(everyone)), np.uint64)
    for row, (literal, possibly) in zip(found, wanted, strict=True):
        categories, unknown = read[literal.column]
        row[:] = unknown if possibly == literal.positive else 0
        for number in members(literal.mask):
            row |= categories[number]
        if not literal.positive:
            row ^= everyone
    return Block(part.block.ids, found)
