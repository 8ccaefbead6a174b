"""Boolean attributes: literals A(α) over columns, and their conjunctions and disjunctions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from ontomine.base.terms import Names, Term


class Cut(NamedTuple):
    """A place on the number line, just before or just after a value."""

    value: Any  # exact; for a date, seconds since 1970
    after: bool
    text: str


@dataclass(frozen=True, eq=False)
class Column:
    """A property with its categories. A class is a column with one, which a row may lack.

    A set of categories is a bit mask.
    """

    iri: str
    label: str
    categories: tuple[str, ...] = ("",)  # their labels
    values: tuple[Term, ...] = ()  # of each category, unless they are intervals
    ends: tuple[Cut | None, ...] = ()  # category n lies between ends n and n + 1
    whole: bool = False  # the intervals hold whole numbers only
    ordered: bool = False
    single: bool = False  # no row has two categories
    optional: bool = True  # a row may be known to have none
    classes: Mapping[str, int] = field(default_factory=dict)  # that mean "has one of these"

    @property
    def is_class(self) -> bool:
        return self.iri in self.classes

    @property
    def everything(self) -> int:
        return (1 << len(self.categories)) - 1

    def text(self, mask: int) -> str:
        """Adjacent intervals are written as one."""
        if not self.ends:
            return ", ".join(self.categories[n] for n in members(mask))
        runs = (list(run) for _, run in groupby(enumerate(members(mask)), lambda p: p[1] - p[0]))
        spans = ((self.ends[run[0][1]], self.ends[run[-1][1] + 1]) for run in runs)
        return ", ".join(interval_text(low, high, self.whole) for low, high in spans)


def interval_text(low: Cut | None, high: Cut | None, whole: bool) -> str:
    if whole and high:  # every cut is before a whole number
        high = Cut(high.value - 1, True, str(high.value - 1))
    if low and high and low.value == high.value:
        return low.text
    if whole and low and high:
        return f"{low.text} to {high.text}"
    above = [f"{'>' if low.after else '≥'} {low.text}"] if low else []
    below = [f"{'≤' if high.after else '<'} {high.text}"] if high else []
    return " and ".join(above + below) or "any"


def members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


class Basic(NamedTuple):
    """A(α), which is true of a row with a category in α, or its negation."""

    column: Column
    mask: int = 1
    positive: bool = True

    def negated(self) -> "Basic":
        return Basic(self.column, self.mask, not self.positive)

    def text(self, names: Names | None = None) -> str:
        """With labels, or else with the prefixed name of the column."""
        name = names.short(self.column.iri) if names else self.column.label
        coefficient = "" if self.column.is_class else f"({self.column.text(self.mask)})"
        return f"{'' if self.positive else '¬'}{name}{coefficient}"


class Cedent(NamedTuple):
    """The empty conjunction is true of everyone."""

    literals: tuple[Basic, ...] = ()
    disjunction: bool = False

    def negated(self) -> "Cedent":
        flipped = tuple(literal.negated() for literal in self.literals)
        return Cedent(flipped, len(flipped) != 1 and not self.disjunction)

    def text(self) -> str:
        return (" ∨ " if self.disjunction else " ∧ ").join(x.text() for x in self.literals)


class Rule(NamedTuple):
    antecedent: Cedent
    succedent: Cedent
    condition: Cedent = Cedent()
