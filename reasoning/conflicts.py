"""Why subscribers are inconsistent: the axioms and the cells, with none to spare."""

import copy
from collections.abc import Callable, Iterator
from functools import cache, cached_property

import numpy as np

from ontomine.base.terms import TYPE, Names
from ontomine.cases.bits import Bits, Rows
from ontomine.cases.findings import Cause, Finding
from ontomine.ontology.manchester import render
from ontomine.reasoning.concepts import MEANING
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.grounding import CONFLICT, TRUE, Atoms
from ontomine.reasoning.inputs import Encoded
from ontomine.reasoning.program import Columns
from ontomine.reasoning.sat import Sat, minimal
from ontomine.reasoning.solver import Solver, first_row, in_row, only_row, rows_of
from ontomine.reasoning.theory import OpenClauses, Theory


class Conflicts:
    def __init__(self, theory: Theory) -> None:
        self._theory = theory

    @cached_property
    def _switched(self) -> tuple[Solver, list[int]]:
        """The clauses, where atom size + n switches axiom n on; and those atoms."""
        theory, size = copy.copy(self._theory), self._theory.size
        clauses = [
            (body if axiom == MEANING else (*body, size + axiom), heads, axiom)
            for body, heads, axiom in theory.clauses
        ]
        theory.size += len(theory.rules.axioms)
        theory.open = OpenClauses(clauses, theory.ground.certain)
        return Solver(theory, []), sorted({size + n for *_, n in clauses if n != MEANING})

    def findings(self, encoded: Encoded, conflict: Bits, names: Names) -> Iterator[Finding]:
        """One for each set of axioms. Facts of the catalogue go without saying."""
        if not conflict.any():
            return
        theory, (solver, switches), words = self._theory, self._switched, np.flatnonzero(conflict)
        given = Columns([theory.inputs[key] for key in encoded.keys], encoded.bits[:, words])
        rows, unexplained, sat = conflict[words], np.zeros(len(words), np.uint64), cache(solver.sat)

        def numbers(some: Bits) -> Rows:
            found = rows_of(some)
            return np.asarray(words[found >> 6] * 64 + (found & 63), np.int32)

        while rows.any():
            here = only_row(row := first_row(rows), len(rows))
            cells = {given.atoms[n]: encoded.keys[n][0] for n in in_row(given.bits, row)}
            if (core := _core(solver.open, sat, [*sorted(cells), *switches])) is None:
                unexplained |= here
                rows &= ~here
                continue
            on = sorted(atom for atom in core if atom >= theory.size)
            alike = solver.solve(given.plus(on, rows), rows).conflict | here
            rows &= ~alike
            axioms = "; ".join(
                render(theory.rules.axioms[a - theory.size], names.short) for a in on
            )
            message = f"The record contradicts {axioms or 'the facts of the catalogue'}."
            properties = sorted(
                {cells[a] for a in core if a in cells}, key=lambda p: (p == TYPE, p)
            )
            yield Finding(Cause(message, "Violation", "axiom", tuple(properties)), numbers(alike))
        if unexplained.any():
            message = "HermiT finds that the record contradicts the axioms; `explain` says which."
            yield Finding(Cause(message, "Violation", "axiom"), numbers(unexplained))


def _core(open: OpenClauses, sat: Callable[[], Sat], assumed: list[int]) -> list[int] | None:
    """A minimal part of the atoms that is contradictory. Most need no case split, so no SAT."""
    reasons: dict[int, Atoms] = dict.fromkeys([TRUE, *assumed], ())
    pending = list(reasons)
    for atom in pending:
        for body, head in open.using.get(atom, ()):
            if head not in reasons and all(map(reasons.__contains__, body)):
                reasons[head] = body
                pending.append(head)
    if CONFLICT in reasons:
        used = set(reach([CONFLICT], reasons.get))
        return minimal(
            [a for a in assumed if a in used], lambda some: CONFLICT in open.follow(some)
        )
    if sat().allows(assumed) is not False:
        return None
    used = sat().core()
    return minimal([a for a in assumed if a in used], lambda some: sat().allows(some) is False)
