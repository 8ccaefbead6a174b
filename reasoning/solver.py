"""What the clauses entail in each row.

Definite clauses settle a row unless they leave a disjunction unmet. In the other rows, probes build
models, all rows at once; an atom is entailed only if every model has it. A SAT solver gets one row
of those that are still in doubt, and what it proves or finds is then tried on all of them.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ontomine.cases.bits import Bits, Rows, unpack
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.grounding import CONFLICT, GUESS, TRUE, Atoms
from ontomine.reasoning.program import Columns, Guarded, Program
from ontomine.reasoning.sat import Sat
from ontomine.reasoning.theory import Theory

_SHORT = 8  # longer clauses are not also run backwards


class Solved(NamedTuple):
    true: Bits  # watched atom × word; meaningless in rows with a conflict
    conflict: Bits
    undecided: Bits  # rows where more may be entailed than was found
    derived: Bits  # the `derived` atoms, by definite clauses alone


def union(columns: Bits) -> Bits:
    return np.asarray(np.bitwise_or.reduce(columns, axis=0))


def first_row(rows: Bits) -> int:
    word = int(np.flatnonzero(rows)[0])
    return word * 64 + (int(rows[word]) & -int(rows[word])).bit_length() - 1


def in_row(columns: Bits, row: int) -> list[int]:
    """The numbers of the columns that have the row."""
    return list(np.flatnonzero(columns[:, row >> 6] >> np.uint64(row & 63) & np.uint64(1)).tolist())


def cells_of(columns: Bits) -> tuple[Rows, Rows]:
    """The row and the column of each set bit, by row."""
    column, word = np.nonzero(columns)
    at, bit = np.nonzero(unpack(columns[column, word][:, None], 64))
    rows = (word[at] * 64 + bit).astype(np.int32)
    order = np.argsort(rows, kind="stable")
    return rows[order], column[at][order].astype(np.int32)


def rows_of(column: Bits) -> Rows:
    return np.flatnonzero(unpack(column, 64 * len(column))).astype(np.int32)


def by_row(columns: Bits, size: int) -> list[list[int]]:
    """`in_row` for each row."""
    rows, numbers = cells_of(columns)
    listed = numbers.tolist()
    return [listed[a:b] for a, b in pairwise(rows.searchsorted(np.arange(size + 1)).tolist())]


def only_row(row: int, words: int) -> Bits:
    rows = np.zeros(words, np.uint64)
    rows[row >> 6] = 1 << (row & 63)
    return rows


def having(given: Columns, numbers: Sequence[int], rows: Bits) -> Bits:
    """Those of the rows that have all these columns."""
    return np.asarray(rows & np.bitwise_and.reduce(given.bits[list(numbers)], axis=0))


class Solver:
    def __init__(self, theory: Theory, watched: Sequence[int], derived: Sequence[int] = ()) -> None:
        self.open, self.size = theory.open, theory.size
        self.watched = [self.open.settled(atom) for atom in watched]
        self._unmet = 3 * self.size
        self._checks: list[Guarded] = [
            (body, self._unmet, heads) for body, heads in self.open.splits
        ]
        outputs = [*self.watched, CONFLICT, self._unmet, *map(self.open.settled, derived)]
        self._forward = Program(self.open.definite, self._checks, outputs)

    def solve(self, given: Columns, rows: Bits) -> Solved:
        sure = self._solve(given, rows)
        if not self.open.guesses:
            return sure
        rest = rows & ~sure.conflict
        guessed = self._solve(given.plus([GUESS], rest), rest)
        differing = guessed.conflict | guessed.undecided | union(guessed.true & ~sure.true)
        return sure._replace(undecided=rest & differing)

    def _solve(self, given: Columns, rows: Bits) -> Solved:
        found, count = self._forward.run(rows, given), len(self.watched)
        solved = Solved(found[:count], found[count], np.zeros_like(rows), found[count + 2 :])
        if (unmet := found[count + 1] & ~solved.conflict).any():
            _Search(self, given, unmet, solved).run()
        return solved

    def sat(self) -> Sat:
        return Sat([*((body, (head,)) for body, head in self.open.definite), *self.open.splits])

    @cached_property
    def options(self) -> list[int]:
        return list(dict.fromkeys(head for _, heads in self.open.splits for head in heads))

    @cached_property
    def first_options(self) -> Program:
        """Meets each disjunction by its first head, which often gives a model at little cost."""
        choices: list[Guarded] = [(body, heads[0], heads) for body, heads in self.open.splits]
        return Program(
            self.open.definite, choices + self._checks, [*self.watched, CONFLICT, self._unmet]
        )

    @cached_property
    def probe(self) -> Program:
        """Meets each disjunction by its first head that is not denied, and if it can not avoided.

        Atom a is denied by a + size and avoided by a + 2 size. Both only steer the choice.
        """
        definite, size = list(self.open.definite), self.size
        chosen = set(
            reach(self.options, lambda a: [head for _, head in self.open.using.get(a, ())])
        )
        clauses = [*((body, (head,)) for body, head in self.open.definite), *self.open.splits]
        for body, heads in clauses:
            if len(body) + len(heads) <= _SHORT:
                definite += self._backwards(body, heads, chosen)
        choices: list[Guarded] = []
        for met, (body, heads) in enumerate(self.open.splits, self._unmet + 1):
            definite += [((head,), met) for head in heads]
            choices += [(body, head, (met, head + size, head + 2 * size)) for head in heads]
            choices += [(body, head, (met, head + size)) for head in heads]
        return Program(definite, choices + self._checks, [*self.watched, CONFLICT, self._unmet])

    def _backwards(
        self, body: Atoms, heads: Atoms, chosen: set[int]
    ) -> Iterator[tuple[Atoms, int]]:
        denied = tuple([head + self.size for head in heads if head != CONFLICT])
        for atom in body:
            if atom in chosen:
                rest = tuple([other for other in body if other != atom])
                yield (*rest, *denied) or (TRUE,), atom + self.size
        for head in heads if len(heads) > 1 else ():
            yield (*body, *(other for other in denied if other != head + self.size)), head


class _Search:
    """Completes `solved` in the rows that need a case split."""

    def __init__(self, solver: Solver, given: Columns, rows: Bits, solved: Solved) -> None:
        self.solver, self.given, self.solved = solver, given, solved
        self.unproven = rows.copy()  # no model is known
        self.watched = np.array(solver.watched, np.int64)
        self.numbers = np.arange(len(self.watched))
        self.doubts = rows & ~solved.true  # for each of `numbers`: in every model so far

    def run(self) -> None:
        self._take(self.unproven.copy(), self.solver.first_options.run(self.unproven, self.given))
        self._probe(deny=False)
        self._probe(deny=True)
        sat, wait, pause = None, 0, 1
        while (pending := self._pending()).any():
            sat = sat or self.solver.sat()
            model = self._settle(sat, first_row(pending))
            wait -= 1
            if model is not None and wait < 0:
                before = np.bitwise_count(self._pending()).sum()
                avoided = [option for option in self.solver.options if option not in model]
                self._probe(deny=False, avoided=avoided)
                self._probe(deny=True, avoided=avoided)
                # Probes cost a pass over all rows, so ever fewer are made while they settle few.
                pause = 1 if before - np.bitwise_count(self._pending()).sum() > 16 else 2 * pause
                wait = pause - 1

    def _pending(self) -> Bits:
        if not (live := self.doubts.any(axis=1)).all():
            self.numbers, self.doubts = self.numbers[live], self.doubts[live]
        return self.unproven | union(self.doubts)

    def _probe(self, deny: bool, avoided: Sequence[int] = ()) -> None:
        rows, size = self._pending(), self.solver.size
        if deny:
            rows &= ~self.unproven
        if not rows.any():
            return
        steering = [Columns([a + 2 * size for a in avoided], np.tile(rows, (len(avoided), 1)))]
        if deny:
            steering.append(Columns((self.watched[self.numbers] + size).tolist(), self.doubts))
        self._take(rows, self.solver.probe.run(rows, self.given, *steering))

    def _take(self, rows: Bits, found: Bits) -> None:
        models = rows & ~found[-2] & ~found[-1]
        self.unproven &= ~models
        self.doubts &= found[self.numbers] | ~models

    def _settle(self, sat: Sat, row: int) -> set[int] | None:
        """Decide one row, and all that share its reasons. Returns a model, if one told anything."""
        here = only_row(row, len(self.unproven))
        numbers = in_row(self.given.bits, row)
        assumed = [self.given.atoms[number] for number in numbers]
        model, denied = None, 1  # neighbours often fail together, so ever more are denied at once
        while (self.unproven & here).any() or in_row(self.doubts, row):
            doubted = in_row(self.doubts, row)
            atoms = self.watched[self.numbers[doubted]].tolist()
            asked = None if (self.unproven & here).any() else doubted[0]
            denials = [-atom for atom in atoms[:denied]]
            answer = sat.allows(assumed if asked is None else [*assumed, *denials])
            if answer:
                model, denied = sat.model(), denied if asked is None else 4 * denied
                self.unproven &= ~here
                self.doubts[
                    [d for d, atom in zip(doubted, atoms, strict=True) if atom not in model]
                ] &= ~here
            elif asked is not None and len(denials) > 1:
                denied = 1
            elif answer is None:
                self._close(here, self.solved.undecided)
            else:
                core = sat.core()
                reasons = [n for n, atom in zip(numbers, assumed, strict=True) if atom in core]
                if asked is None:
                    self._close(having(self.given, reasons, self.unproven), self.solved.conflict)
                else:
                    alike = having(self.given, reasons, self.doubts[asked])
                    self.solved.true[self.numbers[asked]] |= alike
                    self.doubts[asked] &= ~alike
        return model

    def _close(self, rows: Bits, verdict: Bits) -> None:
        verdict |= rows
        self.unproven &= ~rows
        self.doubts &= ~rows
