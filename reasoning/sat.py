"""A SAT solver that speaks of atoms. A negative number denies its atom."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ontomine.reasoning.grounding import CONFLICT, NEVER, TRUE, Atoms

T = TypeVar("T")

_MOST_CONFLICTS, _MOST_PROPAGATIONS = 50_000, 10_000_000


class Sat:
    def __init__(self, clauses: Iterable[tuple[Atoms, Atoms]]) -> None:
        from pysat.solvers import Minisat22

        self._solver = Minisat22()
        self._atoms = [CONFLICT]
        self._variables: dict[int, int] = {}
        for body, heads in (((), (TRUE,)), ((NEVER,), ()), *clauses):
            self.add(body, heads)

    def _literal(self, atom: int) -> int:
        if atom < 0:
            return -self._literal(-atom)
        if atom not in self._variables:
            self._variables[atom] = len(self._atoms)
            self._atoms.append(atom)
        return self._variables[atom]

    def add(self, body: Iterable[int], heads: Iterable[int]) -> None:
        literals = [self._literal(head) for head in heads if head != CONFLICT]
        self._solver.add_clause(literals + [-self._literal(atom) for atom in body])

    def allows(self, assumed: Iterable[int]) -> bool | None:
        """Whether a model has all that is assumed; None if that is too hard to tell."""
        self._solver.conf_budget(_MOST_CONFLICTS)
        self._solver.prop_budget(_MOST_PROPAGATIONS)
        answer: bool | None = self._solver.solve_limited([self._literal(atom) for atom in assumed])
        return answer

    def model(self) -> set[int]:
        return {self._atoms[literal] for literal in self._solver.get_model() if literal > 0}

    def core(self) -> set[int]:
        """The assumed atoms that the last refusal rests on."""
        return {self._atoms[literal] for literal in self._solver.get_core() or () if literal > 0}


def minimal(items: Sequence[T], enough: Callable[[list[T]], bool]) -> list[T]:
    """A part of the items that is enough, with none to spare (QuickXplain). Early ones win."""

    def needed(kept: list[T], rest: list[T], grown: bool) -> list[T]:
        if grown and enough(kept):
            return []
        if len(rest) < 2:
            return rest
        first, second = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        late = needed(kept + first, second, True)
        return needed(kept + late, first, bool(late)) + late

    return needed([], list(items), True)
