"""Records as bit columns, one for each thing that axioms can tell apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ontomine.base.terms import TYPE, Literal
from ontomine.cases import bits
from ontomine.cases.bits import ONE, Bits, Mask, Rows, kernel
from ontomine.cases.cells import Cells, Numbers, Terms
from ontomine.cases.records import Cases
from ontomine.reasoning.catalogue import SUBJECT, Catalogue
from ontomine.reasoning.datatypes import MINUS, REAL, Value, space_of, value
from ontomine.reasoning.regions import Regions
from ontomine.reasoning.theory import Input

STRANGER = "urn:ontomine:unlisted:"  # stands for a value that the ontology does not name


class Encoded(NamedTuple):
    keys: list[Input]
    bits: Bits
    valued: dict[str, Bits]  # the rows that have a value of each data property


def encode(cases: Cases, catalogue: Catalogue) -> Encoded:
    rules, size = catalogue.rules, len(cases)
    columns: list[tuple[Input, Bits]] = []
    valued: dict[str, Bits] = {}
    numbers: dict[Input, int] = {}
    listed: list[tuple[Terms, Rows]] = []
    strangers: list[tuple[str, Terms]] = []
    for property, parts in cases.cells.items():
        if property in rules.regions:
            found = list(_by_region(parts, rules.regions[property], size))
            columns += [((property, key), column) for key, column in found]
            if found:
                valued[property] = np.bitwise_or.reduce([column for _, column in found])
        elif property == TYPE or property in rules.roles:
            known = rules.demanded if property == TYPE else catalogue.ground.named
            for part in (part for part in parts if isinstance(part, Terms)):
                codes = np.full(len(part.terms), -1, np.int32)
                for code in np.flatnonzero(np.bincount(part.values)).tolist():
                    if isinstance(term := part.terms[code], str):
                        key = (property, term)
                        codes[code] = numbers.setdefault(key, len(numbers)) if term in known else -2
                listed.append((part, codes))
                if property != TYPE and (codes == -2).any():
                    strangers.append((property, part.where(codes[part.values] == -2)))
    columns += _strangers(strangers, cases, catalogue.most_counted) if strangers else ()
    matrix = np.zeros((len(numbers) + len(columns), bits.words(size)), np.uint64)
    for part, codes in listed:
        _scatter(
            codes.take(part.values), np.require(part.row_numbers(), np.int32, ["C", "W"]), matrix
        )
    for number, (_, column) in enumerate(columns, len(numbers)):
        matrix[number] = column
    return Encoded([*numbers, *(key for key, _ in columns)], matrix, valued)


@kernel
def _scatter(columns: Rows, rows: Rows, matrix: Bits) -> None:
    for at in range(len(rows)):
        if columns[at] >= 0:
            matrix[columns[at], rows[at] >> 6] |= ONE << np.uint64(rows[at] & 63)


def _by_region(
    parts: Sequence[Cells], regions: Regions, size: int
) -> Iterator[tuple[tuple[int, int], Bits]]:
    """For each region and rank, the rows with more than that many values in the region."""
    parts = [part for part in parts if len(part)]
    rows = [part.rows for part in parts]
    if len(parts) > 1:
        rows = [np.sort(np.concatenate([part.row_numbers() for part in parts]))]
    if regions.most > 1 and any(r is not None and (r[1:] == r[:-1]).any() for r in rows):
        yield from _counted(parts, regions, size)
        return
    for part in parts:
        masks = _cut(part, regions) if isinstance(part, Numbers) else _looked_up(part, regions)
        yield from (((r, 0), bits.pack(part.any(mask, size))) for r, mask in masks if mask.any())


def _looked_up(part: Terms, regions: Regions) -> Iterator[tuple[int, Mask]]:
    found = regions.of_literals(
        [t if isinstance(t, Literal) else Literal(t, "") for t in part.terms]
    )
    number = {region: n for n, region in enumerate(dict.fromkeys(found))}
    codes = np.array([number[region] for region in found], np.int32).take(part.values)
    return ((region, codes == n) for region, n in number.items())


def _cut(part: Numbers, regions: Regions) -> Iterator[tuple[int, Mask]]:
    space, values = space_of(part.datatype), part.values
    kinds: list[tuple[bool, Mask | None]] = [(True, None)]
    if values.dtype.kind == "f":
        finite, whole = np.isfinite(values), values == np.floor(values)
        if space != REAL and (minus := (values == 0) & np.signbit(values)).any():
            yield regions.of(Value(space, 0, MINUS)), minus
            finite &= ~minus
        kinds = [(True, finite & whole), (False, finite & ~whole)]
        if space != REAL and not finite.all():
            yield regions.of(Value(space, None)), np.isnan(values)
            yield from ((regions.of(Value(space, end)), values == end) for end in (-np.inf, np.inf))
    for is_whole, among in kinds:
        below: Mask | None = None
        for sign, bound, region in regions.pieces(space, is_whole):
            within = (
                np.ones(len(part), np.bool_)
                if bound is None
                else part.compare(sign, _number(bound))
            )
            mask = within if below is None else within > below
            yield region, mask if among is None else mask & among
            below = within


def _number(bound: Any) -> Any:
    return Decimal(bound.numerator) / bound.denominator if isinstance(bound, Fraction) else bound


def _counted(
    parts: Sequence[Cells], regions: Regions, size: int
) -> Iterator[tuple[tuple[int, int], Bits]]:
    """Values that are written differently may be one value, and then they count once."""
    codes: dict[Value, int] = {}
    pairs = []
    for part in parts:
        _, first, inverse = np.unique(part.values, return_index=True, return_inverse=True)
        terms = (part.term(position) for position in first.tolist())
        found = (value(t if isinstance(t, Literal) else Literal(t, "")) for t in terms)
        code = np.array([codes.setdefault(each, len(codes)) for each in found], np.int64)
        pairs.append(code[inverse] << 32 | part.row_numbers())
    distinct = np.unique(np.concatenate(pairs))
    members = defaultdict(list)
    for each, number in codes.items():
        members[regions.of(each)].append(number)
    for region, numbers in members.items():
        rows = distinct[np.isin(distinct >> 32, numbers)] & 0xFFFFFFFF
        yield from (((region, rank), column) for rank, column in _ranks(rows, size, regions.most))


def _ranks(rows: NDArray[np.integer], size: int, most: int) -> Iterator[tuple[int, Bits]]:
    counts = np.bincount(rows, minlength=size)
    return ((rank, bits.pack(counts > rank)) for rank in range(min(most, counts.max())))


def _strangers(
    parts: Sequence[tuple[str, Terms]], cases: Cases, most: int
) -> Iterator[tuple[Input, Bits]]:
    """Unlisted values differ only in the properties that link to them, and in how many they are."""
    codes: dict[Any, int] = {}
    pairs: dict[str, list[NDArray[np.int64]]] = defaultdict(list)
    for property, part in parts:
        code = np.array([codes.setdefault(term, len(codes)) for term in part.terms], np.int64)
        pairs[property].append(code[part.values] << 32 | part.row_numbers())
    distinct = np.unique(np.concatenate([some for each in pairs.values() for some in each]))
    rows = distinct & 0xFFFFFFFF
    ids = pa.array([cases.naming.id(t) if isinstance(t, str) else None for t in codes], pa.string())
    own = pc.equal(ids.take(distinct >> 32), cases.ids.take(rows).cast(pa.string()))
    traits = [np.isin(distinct, np.concatenate(each)) for each in pairs.values()]
    traits.append(own.fill_null(False).to_numpy(zero_copy_only=False))
    kinds, kind = np.unique(np.stack(traits, axis=1), axis=0, return_inverse=True)
    for number, (*linking, itself) in enumerate(kinds.tolist()):
        properties = sorted(p for p, links in zip(pairs, linking, strict=True) if links)
        for rank, column in _ranks(rows[kind.ravel() == number], len(cases), most):
            name = SUBJECT if itself else f"{STRANGER}{rank} {' '.join(properties)}"
            yield from (((property, name), column) for property in properties)
