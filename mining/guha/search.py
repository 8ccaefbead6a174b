"""The GUHA procedure: every rule that a task describes and that is true in the data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ontomine.base.errors import InputError, LimitError
from ontomine.base.settings import exact
from ontomine.mining import counting
from ontomine.mining.counting import PAD, Counts
from ontomine.mining.guha import completion
from ontomine.mining.guha.formulas import Basic, Cedent, Column, Rule
from ontomine.mining.guha.matrix import Matrix
from ontomine.mining.guha.quantifiers import Table
from ontomine.mining.guha.settings import CedentSettings, TaskSettings
from ontomine.mining.guha.tables import Counter, Side

SIDES = ("condition", "antecedent", "succedent")
_CHUNK = 1 << 17  # tables in one pass over the data


@dataclass(frozen=True)
class Found:
    """Rules as columns. Each of `numbers` refers to the cedents of one of `sides`."""

    sides: Sequence[Side]  # in the order of SIDES
    numbers: Sequence[Counts]
    table: Table
    tested: int  # tables

    def __len__(self) -> int:
        return len(self.table.a)

    def take(self, chosen: Any) -> "Found":
        return replace(
            self, numbers=[n[chosen] for n in self.numbers], table=self.table.take(chosen)
        )

    def rule(self, number: int) -> Rule:
        condition, antecedent, succedent = (
            x.cedent(n[number]) for x, n in zip(self.sides, self.numbers, strict=True)
        )
        return Rule(antecedent, succedent, condition)

    @cached_property
    def cedents(self) -> list[tuple[list[Cedent], Counts]]:
        """For each side, the cedents in use and the place among them of each rule's."""
        unique = (np.unique(numbers, return_inverse=True) for numbers in self.numbers)
        return [
            ([side.cedent(n) for n in used.tolist()], places)
            for side, (used, places) in zip(self.sides, unique, strict=True)
        ]


def search(
    matrix: Matrix, literals: Mapping[str, Sequence[Basic]], task: TaskSettings, place: str
) -> tuple[Found, Counter]:
    """The true rules, and the means to count more tables of the same literals."""
    size, settings = matrix.context.size, [getattr(task, name) for name in SIDES]
    tests = completion.tests(task.quantifiers, size)
    least = int(tests.get("base", 0))
    if task.condition is None and (task.blanks != "deleting" or not matrix.blanks):
        least = max(least, math.ceil(exact(tests.get("support", 0)) * size))
    empty = counting.itemsets_of([[]])
    sides = [
        Side(literals.get(name, ()), bool(each and each.connective == "disjunction"), empty)
        for name, each in zip(SIDES, settings, strict=True)
    ]
    counter = Counter(matrix, sides)
    sides = [
        _cedents(side, each, counter, least, task, f"{place} {name}") if each else side
        for name, side, each in zip(SIDES, sides, settings, strict=True)
    ]
    _check(math.prod(map(len, sides)), "tables", task, place)
    lots, tested, total = [np.empty((7, 0), np.int64)], 0, 0
    for numbers in _candidates(sides):
        counts = counter.tables(sides, numbers)
        true, table = completion.judged(counts, tests, task.quantifiers.alpha, task.blanks)
        lots.append(np.array([*(each[true] for each in numbers), *table]))
        tested, total = tested + len(numbers[0]), total + len(true)
        if total > task.max_rules:
            raise LimitError(
                f"Stopped at the cap of {task.max_rules:,} rules: {total:,} of the first "
                f"{tested:,} tables are true. Tighten the quantifiers, or raise max_rules.",
                place,
            )
    if not tested and all(map(len, sides)):
        problem = "No rule can be formed, since the parts of a rule share no attribute."
        raise InputError(f"{problem} Give them different attributes.", place)
    found = np.concatenate(lots, axis=1)
    return Found(sides, list(found[:3]), Table(*found[3:]), tested), counter


def _check(count: int, what: str, task: TaskSettings, place: str) -> None:
    if count > task.max_candidates:
        raise LimitError(
            f"Stopped at the cap of {task.max_candidates:,} candidates: there are {count:,} {what} "
            "to count. Lower max_length or coefficient_length, or raise base or max_candidates.",
            place,
        )


def _cedents(
    side: Side,
    settings: CedentSettings,
    counter: Counter,
    least: int,
    task: TaskSettings,
    place: str,
) -> Side:
    """By length. Only a conjunction that is too rare is not extended: a disjunction grows."""

    def frequent(members: counting.Itemsets) -> counting.Itemsets:
        if not least or not len(members):
            return members
        sizes = counter.sizes(replace(side, members=members), task.blanks == "optimistic")
        return members[sizes >= least]

    level = np.arange(len(side.literals), dtype=np.int32)[:, None]
    level = level if side.disjunction else frequent(level)
    usable, column = level[:, 0], _column_numbers(side, {})
    levels = [side.members[: settings.min_length == 0]]
    for length in range(1, min(settings.max_length, len(set(column.tolist())) - 1) + 1):
        if length > 1:  # each is extended by the literals of later columns
            first = column[usable].searchsorted(column[level[:, -1]], "right")
            more = len(usable) - first
            _check(int(more.sum()) + sum(map(len, levels)), "cedents", task, place)
            added = usable[np.arange(more.sum()) + np.repeat(len(usable) - more.cumsum(), more)]
            level = np.column_stack([np.repeat(level, more, axis=0), added])
            level = level if side.disjunction else frequent(level)
        if length >= settings.min_length:
            levels.append(frequent(level) if side.disjunction else level)
    width = max(each.shape[1] for each in levels)
    return replace(side, members=np.concatenate([counting.padded(x, width) for x in levels]))


def _column_numbers(side: Side, numbers: dict[Column, int]) -> Counts:
    """Of each literal, and then of the padding."""
    return np.array([*(numbers.setdefault(x.column, len(numbers)) for x in side.literals), PAD])


def _candidates(sides: Sequence[Side]) -> Iterator[list[Counts]]:
    """The numbers of conditions, antecedents and succedents that share no column."""
    numbers: dict[Column, int] = {}
    columns = [_column_numbers(side, numbers)[side.members] for side in sides]
    used = [{literal.column for literal in side.literals} for side in sides]
    overlapping = [(i, j) for i, j in ((0, 1), (0, 2), (1, 2)) if used[i] & used[j]]
    shape = [len(side) for side in sides]
    for start in range(0, total := math.prod(shape), _CHUNK):
        chosen = list(np.unravel_index(np.arange(start, min(start + _CHUNK, total)), shape))
        for i, j in overlapping:
            one, other = columns[i][chosen[i]][:, :, None], columns[j][chosen[j]][:, None, :]
            apart = ~((one == other) & (one != PAD)).any(axis=(1, 2))
            chosen = [each[apart] for each in chosen]
        if len(chosen[0]):
            yield chosen
