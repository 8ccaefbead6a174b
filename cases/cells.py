"""The values that a run of subscribers has for one property."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ontomine.base import xsd
from ontomine.base.terms import Literal, Term
from ontomine.cases.bits import Mask, Rows

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip


@dataclass(frozen=True)
class _Cells:
    values: NDArray[Any]
    # The row of each value, ascending; None if every row has exactly one. No row repeats a value.
    rows: Rows | None

    def __len__(self) -> int:
        return len(self.values)

    def row_numbers(self) -> Rows:
        return np.arange(len(self), dtype=np.int32) if self.rows is None else self.rows

    def any(self, passing: Mask, size: int) -> Mask:
        """The rows, out of `size`, that have a passing value."""
        if self.rows is None:
            return passing
        found = np.zeros(size, np.bool_)
        found[self.rows[passing]] = True
        return found

    def where(self, passing: Mask) -> Self:
        """Only the passing values, in the rows where they were."""
        return replace(self, values=self.values[passing], rows=self.row_numbers()[passing])

    def select(self, keep: Mask, renumbered: Rows) -> Self:
        """The values of the kept rows, under their new numbers."""
        if self.rows is None:
            return replace(self, values=self.values[keep])
        kept = keep[self.rows]
        return replace(self, values=self.values[kept], rows=renumbered[self.rows[kept]])

    def span(self, row: int) -> range:
        """The positions of one row's values."""
        if self.rows is None:
            return range(row, row + 1)
        return range(*self.rows.searchsorted(np.array([row, row + 1], self.rows.dtype)))


@dataclass(frozen=True)
class Numbers(_Cells):
    """Well-formed numbers of one datatype, as integers of any width or as float64.

    A float stands for its shortest decimal spelling. A number that this would change is in Terms.
    """

    datatype: str

    def term(self, position: int) -> Literal:
        return xsd.literal(self.values[position].item(), self.datatype)

    def compare(self, sign: str, bound: xsd.Number) -> Mask:
        """Which values are `sign` the bound, exactly as both were written."""
        test = COMPARISONS[sign]
        if not isinstance(bound, int) and not math.isfinite(bound):
            return np.asarray(test(self.values, float(bound)))
        # Compare with the nearest value that the column can hold, then settle the tie exactly.
        nearest = round(bound) if self.values.dtype.kind in "iu" else float(bound)
        written = nearest if isinstance(bound, float) else Decimal(repr(nearest))
        if sign == "=":
            return np.asarray((self.values == nearest) & (written == bound))
        strict = sign[0]
        tie_passes = test(written, bound)
        return np.asarray(COMPARISONS[strict + "=" if tie_passes else strict](self.values, nearest))


@dataclass(frozen=True)
class Terms(_Cells):
    """Links, classes, text, dates and ill-formed literals. `values` index `terms`."""

    terms: Sequence[Term]  # distinct; some may be unused

    def term(self, position: int) -> Term:
        return self.terms[int(self.values[position])]

    def test(self, passes: Callable[[Term], bool]) -> Mask:
        """Which values pass, asking once for each distinct term."""
        return np.fromiter(map(passes, self.terms), np.bool_, len(self.terms)).take(self.values)


Cells = Numbers | Terms
