"""Why subscribers are inconsistent: the axioms and the cells, with none to spare."""

import copy
from collections.abc import Iterator

from ontomine.base.terms import TYPE, Names
from ontomine.cases.bits import Bits
from ontomine.cases.findings import Cause, Finding
from ontomine.ontology.manchester import render
from ontomine.reasoning.concepts import MEANING
from ontomine.reasoning.inputs import Encoded
from ontomine.reasoning.program import Columns
from ontomine.reasoning.sat import Sat, minimal
from ontomine.reasoning.solver import Solver, first_row, in_row, only_row, rows_of
from ontomine.reasoning.theory import OpenClauses, Theory


def conflicts(theory: Theory, encoded: Encoded, rows: Bits, names: Names) -> Iterator[Finding]:
    """One finding for each set of axioms. Facts of the catalogue go without saying."""
    if not rows.any():
        return
    size, certain = theory.size, theory.ground.certain
    given = Columns([theory.inputs[key] for key in encoded.keys], encoded.bits)
    # Atom size + n switches axiom n on.
    clauses = [
        (body if axiom == MEANING else (*body, size + axiom), heads, axiom)
        for body, heads, axiom in theory.clauses
    ]
    switched = copy.copy(theory)
    switched.size, switched.open = size + len(theory.rules.axioms), OpenClauses(clauses, certain)
    solver = Solver(switched, [])
    sat, switches = solver.sat(), sorted({size + axiom for *_, axiom in clauses} - {size + MEANING})
    rows, unexplained = rows.copy(), rows & ~rows
    while rows.any():
        row = first_row(rows)
        cells = {given.atoms[n]: encoded.keys[n][0] for n in in_row(given.bits, row)}
        if (core := _core(sat, [*cells, *switches])) is None:
            unexplained |= only_row(row, len(rows))
            rows &= ~unexplained
            continue
        on = sorted(atom for atom in core if atom >= size)
        alike = solver.solve(given.plus(on, rows), rows).conflict | only_row(row, len(rows))
        rows &= ~alike
        axioms = "; ".join(render(theory.rules.axioms[atom - size], names.short) for atom in on)
        properties = sorted({cells[atom] for atom in core if atom < size}, key=lambda p: (p == TYPE, p))
        message = f"The record contradicts {axioms or 'the facts of the catalogue'}."
        yield Finding(Cause(message, "Violation", "axiom", tuple(properties)), rows_of(alike))
    if unexplained.any():
        message = "HermiT finds that the record contradicts the axioms."
        yield Finding(Cause(message, "Violation", "axiom"), rows_of(unexplained))


def _core(sat: Sat, assumed: list[int]) -> list[int] | None:
    if sat.allows(assumed) is not False:
        return None
    core = sat.core()
    return minimal([atom for atom in assumed if atom in core], lambda some: sat.allows(some) is False)
