"""The values that the axioms add to a subscriber's properties."""

from collections.abc import Iterable, Iterator

import numpy as np

from ontomine.base.terms import Term, is_blank
from ontomine.cases import bits
from ontomine.cases.cells import Cells, Terms
from ontomine.cases.records import Cases
from ontomine.reasoning.program import Columns
from ontomine.reasoning.solver import Solver, cells_of
from ontomine.reasoning.theory import Theory


def linked(theory: Theory, supplied: Iterable[str]) -> frozenset[str]:
    """The properties that may have more values than a record gives them."""
    rules, open = theory.rules, theory.open
    found = {wide for p in supplied for wide in rules.properties_above(p) if wide != p}
    aliased = len(set(theory.ground.named.values())) < len(theory.ground.named)
    for property in rules.roles:
        atoms = (atom for _, atom in _edges(theory, property))
        if any(aliased or atom in open.certain or atom in open.giving for atom in atoms):
            found.add(property)
    return frozenset(property for property in found if not is_blank(property))


def _edges(
    theory: Theory, property: str, names: Iterable[str] | None = None
) -> Iterator[tuple[str, int]]:
    ground = theory.ground
    ends = ground.edges[theory.subject].get(theory.rules.roles.get(property, -1), {})
    for name in (ground.named if names is None else names) if ends else ():
        if ground.named[name] in ends and not is_blank(name):
            yield name, ends[ground.named[name]]


def values(
    theory: Theory, given: Columns, cases: Cases, property: str, individuals: Iterable[str]
) -> tuple[Cells, ...]:
    """Those of the record, under this property or a narrower one, and those that are entailed."""
    above = theory.rules.properties_above
    parts = [part for p, each in cases.cells.items() if property in above(p) for part in each]
    if edges := list(_edges(theory, property, individuals)):
        solved = Solver(theory, [atom for _, atom in edges]).solve(given, bits.everyone(len(cases)))
        rows, codes = cells_of(solved.true & ~solved.conflict)
        parts.append(Terms(codes, rows, [name for name, _ in edges]))
    return tuple(parts) if len(parts) < 2 else (_merged(parts),)


def _merged(parts: Iterable[Cells]) -> Terms:
    codes: dict[Term, int] = {}
    pairs = []
    for part in parts:
        _, first, inverse = np.unique(part.values, return_index=True, return_inverse=True)
        code = [codes.setdefault(part.term(position), len(codes)) for position in first.tolist()]
        pairs.append(part.row_numbers().astype(np.int64) << 32 | np.array(code, np.int64)[inverse])
    distinct = np.unique(np.concatenate(pairs))
    return Terms(distinct.astype(np.int32), (distinct >> 32).astype(np.int32), list(codes))
