"""Columns of RDF nodes. In a column of values, `rows` says whose value each is."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base.terms import Term
from ontomine.cases.bits import Mask, Rows
from ontomine.cases.cells import Cells, Numbers, Terms
from ontomine.cases.records import Naming

Index = NDArray[np.integer[Any]]
Values = Sequence[Cells]  # no row has the same node twice, in one part or in two
C = TypeVar("C", bound=Cells)

NOTHING = np.zeros(0, np.int32)


@dataclass(frozen=True, eq=False)
class Subscribers(Sequence[Term]):
    """The IRIs of a partition's rows, made only if somebody reads them."""

    ids: pa.Array
    naming: Naming

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, row: Any) -> Any:
        return self.naming.iri(self.ids[row].as_py())


def are_subscribers(part: Cells) -> bool:
    return isinstance(part, Terms) and isinstance(part.terms, Subscribers)


def column(terms: Iterable[Term]) -> Terms:
    code: dict[Term, int] = {}
    values = np.array([code.setdefault(term, len(code)) for term in terms], np.int32)
    return Terms(values, None, list(code))


def take(part: C, positions: Index) -> C:
    """The nodes at these positions, as a column of their own."""
    return replace(part, values=part.values.take(positions), rows=None)


def owners(part: Cells, positions: Index) -> Rows:
    """The rows of the values at these positions."""
    return positions.astype(np.int32) if part.rows is None else part.rows.take(positions)


def join(wanted: Index, ascending: Index) -> tuple[Index, Index]:
    """Every i and j with wanted[i] == ascending[j], in the order of i."""
    wanted = wanted.astype(ascending.dtype, copy=False)  # else NumPy converts the longer one
    first = ascending.searchsorted(wanted)
    counts = ascending.searchsorted(wanted, "right") - first
    left = np.repeat(np.arange(len(wanted), dtype=np.int32), counts)
    return left, np.arange(len(left)) + (first + counts - counts.cumsum()).take(left)


def pair_up(left: Cells, right: Cells) -> tuple[Index, Index]:
    """The positions of every two values that are in the same row."""
    if right.rows is None:
        return np.arange(len(left)), left.row_numbers()
    if left.rows is None:
        return right.rows, np.arange(len(right))
    return join(left.rows, right.rows)


def distinct(part: Terms) -> tuple[Index, Index]:
    """The codes in use, and where each value is among them."""
    if len(part.terms) > 16 * len(part):
        return np.unique(part.values, return_inverse=True)
    present = np.zeros(len(part.terms), np.bool_)
    present[part.values] = True
    return np.flatnonzero(present), (present.cumsum(dtype=np.int32) - 1).take(part.values)


def per_node(part: Cells, judge: Callable[[Cells], Mask]) -> Mask:
    """The verdict on each value, where `judge` sees each node once."""
    if isinstance(part, Numbers) or are_subscribers(part):
        return judge(replace(part, rows=None))
    used, places = distinct(part)
    return judge(Terms(used, None, part.terms)).take(places)


def compact(part: Cells) -> Terms:
    """The same values, over a plain list of only the terms in use."""
    if isinstance(part, Numbers):
        # By their bits, as 0.0 and -0.0 are different terms.
        bits, codes = np.unique(part.values.view(f"u{part.values.itemsize}"), return_inverse=True)
        numbers = replace(part, values=bits.view(part.values.dtype))
        return Terms(codes, part.rows, [numbers.term(n) for n in range(len(numbers))])
    used, places = distinct(part)
    return Terms(places, part.rows, [part.terms[code] for code in used.tolist()])


def align(parts: Sequence[Cells]) -> list[Terms]:
    """The same parts over one list of terms, so that equal codes are equal nodes."""
    coded = [part for part in parts if isinstance(part, Terms)]
    if len(coded) == len(parts) and all(part.terms is coded[0].terms for part in coded):
        return coded
    coded = [compact(part) for part in parts]
    shared = column(term for part in coded for term in part.terms)
    starts = np.cumsum([0, *(len(part.terms) for part in coded)])
    return [
        Terms(shared.values[start:].take(part.values), part.rows, shared.terms)
        for part, start in zip(coded, starts, strict=False)
    ]


def keys(major: Index, minor: Index) -> NDArray[np.int64]:
    """One number for each pair, which sorts as the pair does."""
    return np.asarray(major.astype(np.int64) << 32 | minor.astype(np.int64))


def sorted_pairs(pairs: NDArray[np.int64]) -> tuple[Rows, Rows]:
    """The distinct pairs that the keys stand for."""
    pairs = np.sort(pairs)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return (pairs >> 32).astype(np.int32), pairs.astype(np.int32)


def union(parts: Iterable[Cells]) -> list[Cells]:
    """Each row's values once. The rows of a partition stay in a part of their own."""
    present = [part for part in parts if len(part)]
    merged: list[Cells] = []
    for own in (True, False):
        if group := align([part for part in present if are_subscribers(part) == own]):
            pairs = np.concatenate([keys(part.row_numbers(), part.values) for part in group])
            rows, values = sorted_pairs(pairs)
            merged.append(Terms(values, rows, group[0].terms))
    return merged


def among(part: Cells, others: Values) -> Mask:
    """Which values their row also has in `others`."""
    found = np.zeros(len(part), np.bool_)
    for other in others:
        if are_subscribers(part) != are_subscribers(other):
            continue
        if isinstance(part, Terms) and isinstance(other, Terms):
            ours, theirs = (keys(c.row_numbers(), c.values) for c in align([part, other]))
            found |= np.isin(ours, theirs)
        else:
            left, right = pair_up(part, other)
            found[left[same(take(part, left), take(other, right))]] = True
    return found


def same(left: Cells, right: Cells) -> Mask:
    """Where two columns of equal length have the same term."""
    if isinstance(left, Numbers) and isinstance(right, Numbers):
        if left.datatype != right.datatype:
            return np.zeros(len(left), np.bool_)
        if left.values.dtype.kind == right.values.dtype.kind:
            return np.asarray(left.values == right.values)
    left, right = align([left, right])
    return np.asarray(left.values == right.values)


def tally(values: Values, size: int) -> Index | int:
    """How many values each row has; a plain number where all rows have as many."""
    total: Index | int = 0
    for part in values:
        total = total + (1 if part.rows is None else np.bincount(part.rows, minlength=size))
    return total
