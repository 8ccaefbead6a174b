"""Counting the tables of rules, as itemsets of literals.

A conjunction has two itemsets: the rows where it is true, and those where it may be. A disjunction
is counted through its negation, which is a conjunction. Every cell is a difference of such counts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ontomine.cases.bits import Mask
from ontomine.mining import counting
from ontomine.mining.counting import PAD, Counts, Itemsets
from ontomine.mining.guha.completion import Ninefold
from ontomine.mining.guha.formulas import Basic, Cedent
from ontomine.mining.guha.matrix import Matrix
from ontomine.mining.guha.quantifiers import Table


@dataclass(frozen=True)
class Side:
    """The antecedents, succedents or conditions of a task."""

    literals: Sequence[Basic]
    disjunction: bool
    members: Itemsets  # for each cedent, the numbers of its literals

    def __len__(self) -> int:
        return len(self.members)

    def cedent(self, number: int) -> Cedent:
        chosen = tuple(self.literals[n] for n in self.members[number].tolist() if n != PAD)
        return Cedent(chosen, self.disjunction and len(chosen) > 1)

    def conjuncts(self) -> list[Basic]:
        return [x.negated() if self.disjunction else x for x in self.literals]

    def negated(self) -> Mask:
        return np.asarray(self.disjunction & (self.members != PAD).any(axis=1))


class Counter:
    def __init__(self, matrix: Matrix, sides: Iterable[Side]) -> None:
        self._blank = matrix.blanks
        keys = (self._key(x, p) for side in sides for x in side.conjuncts() for p in (False, True))
        self._numbers = {key: n for n, key in enumerate(dict.fromkeys(keys))}
        self._context = matrix.literals(list(self._numbers))

    def _key(self, literal: Basic, possibly: bool) -> tuple[Basic, bool]:
        return literal, possibly and literal.column in self._blank

    def _itemsets(self, side: Side, possibly: bool) -> Itemsets:
        numbers = [self._numbers[self._key(x, possibly)] for x in side.conjuncts()]
        return np.array([*numbers, PAD], np.int32)[side.members]

    def sizes(self, side: Side, possibly: bool) -> Counts:
        """The rows in which each cedent is true, or in which it may be."""
        itemsets = self._itemsets(side, possibly != side.disjunction)
        counts = counting.count(self._context, itemsets)
        return np.where(side.negated(), self._context.size - counts, counts)

    def tables(self, sides: Sequence[Side], numbers: Sequence[Counts]) -> Table | Ninefold:
        """For the rules with these numbers of condition, antecedent and succedent."""
        nested = [self._nested(side) for side in sides]
        if not sides[0].disjunction:  # those who fail the condition need no counting
            nested[0] = nested[0][:-1]
        asked, places, start = [], [], 0
        width = sum(side.members.shape[1] for side in sides)
        for choice in product(*nested):
            used = [(sets, n) for sets, n in zip(choice, numbers, strict=True) if sets is not None]
            itemsets, place = _joined(used, len(numbers[0]))
            asked.append(counting.padded(itemsets, width))
            places.append(place + start)
            start += len(itemsets)
        counts = counting.count(self._context, np.concatenate(asked), "Counting tables")
        cube = counts[np.array(places)].reshape(*map(len, nested), -1)
        for axis, (side, chosen) in enumerate(zip(sides, numbers, strict=True)):
            cube = np.moveaxis(cube, axis, 0)
            for level in range(len(cube) - 1, 0, -1):
                cube[level] -= cube[level - 1]
            cube = np.where(side.negated()[chosen], cube[::-1], cube) if side.disjunction else cube
            cube = np.moveaxis(cube, 0, axis)
        cube = cube[:-1] if sides[0].disjunction else cube
        if cube.shape[:3] == (1, 2, 2):
            return Table(cube[0, 0, 0], cube[0, 0, 1], cube[0, 1, 0], cube[0, 1, 1])
        cube = np.insert(cube, 1, 0, axis=0) if len(cube) == 1 else cube
        cube = np.insert(cube, 1, 0, axis=1) if cube.shape[1] == 2 else cube
        return np.insert(cube, 1, 0, axis=2) if cube.shape[2] == 2 else cube

    def _nested(self, side: Side) -> list[Itemsets | None]:
        """Ever wider: the rows where each conjunction is true, where it may be, and all."""
        doubtful = any(literal.column in self._blank for literal in side.literals)
        return [*(self._itemsets(side, p) for p in (False, True)[: 1 + doubtful]), None]


def _joined(used: Sequence[tuple[Itemsets, Counts]], rules: int) -> tuple[Itemsets, Counts]:
    """The itemsets of all sides together, and the number of each rule's among them."""
    if not used:
        return counting.itemsets_of([[]]), np.zeros(rules, np.int64)
    shape = [len(sets) for sets, _ in used]
    if np.prod(shape, dtype=np.float64) < rules:  # margins, which many rules share
        chosen = list(np.indices(shape).reshape(len(shape), -1))
        place = np.ravel_multi_index([numbers for _, numbers in used], shape)
    else:
        chosen, place = [numbers for _, numbers in used], np.arange(rules)
    parts = [sets.take(n, axis=0) for (sets, _), n in zip(used, chosen, strict=True)]
    return np.concatenate(parts, axis=1), np.asarray(place)
