"""One question put to a few axioms, with the trail of clauses that answers it.

A case takes part as assertions about one more individual. Only clauses that follow from the axioms
are used, so a yes is always right; a no may only mean that an axiom is beyond the fragment.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ontomine.base.terms import is_blank
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Axiom, Expression
from ontomine.reasoning.concepts import MEANING
from ontomine.reasoning.grounding import CONFLICT, NEVER, TRUE, Clause, Ground, OvergrownError
from ontomine.reasoning.rules import Rules
from ontomine.reasoning.sat import Sat
from ontomine.reasoning.theory import Theory

Fact = owl.ClassAssertion | owl.PropertyAssertion
_DEPTHS = (4, 1, 0)  # of witnesses: the deepest that stays within the budget is taken


class Trail(NamedTuple):
    derived: list[tuple[int, int]]  # each atom with its axiom, after the atoms that it rests on
    split: list[int] | None  # the axioms of a last step that goes through every possible case

    @property
    def axioms(self) -> list[int]:
        used = [*(axiom for _, axiom in self.derived), *(self.split or ())]
        return [axiom for axiom in dict.fromkeys(used) if axiom != MEANING]


class Trial:
    def __init__(
        self,
        axioms: Sequence[Axiom],
        data_properties: frozenset[str],
        individual: str,
        questions: Iterable[Expression] = (),
    ) -> None:
        """The questions are about the individual."""
        self.rules = Rules(axioms, data_properties, questions=questions)
        for depth in _DEPTHS:
            self.ground = Ground(self.rules, depth)
            try:
                self.ground.assert_catalogue([individual])
                self.ground.saturate()
                self.theory = Theory(self.ground, self.ground.individual(individual), {})
                break
            except OvergrownError:
                continue
        else:
            self.ground = Ground(self.rules, 0)  # nothing follows from no clauses
            self.theory = Theory(self.ground, self.ground.individual(individual), {})
        self._why = _first_reasons([*self.ground.reasons, *self.theory.clauses])

    def trail(self, question: Expression | None) -> Trail | None:
        """How the question follows, or with None a contradiction. None if it does not."""
        goal = NEVER if question is None else self.theory.atom(self.rules.recognise(question))
        for end in (goal, CONFLICT):
            if end in self._why:
                return Trail(self._behind([end]), None)
        if all(len(heads) == 1 for _, heads, _ in self._rest):
            return None
        size = self.theory.size
        known = {atom for body, _, _ in self._rest for atom in body if atom in self._why}
        chosen = {size + axiom for _, _, axiom in self._rest if axiom != MEANING}
        if self._sat.allows([*sorted(known), *sorted(chosen), -goal]) is not False:
            return None
        core = sorted(self._sat.core())
        split = [atom - size for atom in core if atom >= size]
        return Trail(self._behind([atom for atom in core if atom < size]), split)

    def known(self) -> list[Fact]:
        """The facts that follow with no case split."""
        return [fact for atom, fact in self.facts.items() if atom in self._why]

    @cached_property
    def _rest(self) -> list[Clause]:
        """The clauses that definite steps have not met."""
        return [clause for clause in self.theory.clauses if self._why.keys().isdisjoint(clause[1])]

    @cached_property
    def _sat(self) -> Sat:
        """Each axiom has an atom that switches its clauses on."""
        size = self.theory.size
        return Sat(
            (body if axiom == MEANING else (*body, size + axiom), heads)
            for body, heads, axiom in self._rest
        )

    def _behind(self, ends: Sequence[int]) -> list[tuple[int, int]]:
        order: dict[int, int] = {TRUE: MEANING}
        pending = list(reversed(ends))
        while pending:
            body, _, axiom = self._why[pending[-1]]
            if waiting := [atom for atom in body if atom not in order]:
                pending += sorted(waiting, reverse=True)
            else:
                order.setdefault(pending.pop(), axiom)
        return list(order.items())

    @cached_property
    def facts(self) -> dict[int, Fact]:
        """What each atom says, if it is about named individuals."""
        meanings = {concept: written for written, concept in self.rules.demanded.items()}
        meanings |= {concept: written for written, concept in self.rules.recognised.items()}
        for written, concept in (*self.rules.demanded.items(), *self.rules.recognised.items()):
            if isinstance(written, str):
                meanings[concept] = written
        roles = {role: name for name, role in self.rules.roles.items() if not is_blank(name)}
        names = {x: node.name for x, node in enumerate(self.ground.nodes) if node.name}
        facts: dict[int, Fact] = {}
        for x, name in names.items():
            for concept, atom in self.ground.labels[x].items():
                if concept in meanings:
                    facts[atom] = owl.ClassAssertion(name, meanings[concept])
            for role, ends in self.ground.edges[x].items():
                for y, atom in ends.items():
                    if role in roles and y in names:
                        facts[atom] = owl.PropertyAssertion(name, roles[role], names[y])
        return facts


def _first_reasons(clauses: Sequence[Clause]) -> dict[int, Clause]:
    """The atoms that definite clauses derive, each by the clause that gets there soonest."""
    why: dict[int, Clause] = {TRUE: ((), (TRUE,), MEANING)}
    using: dict[int, list[Clause]] = defaultdict(list)
    for clause in clauses:
        if len(clause[1]) == 1:
            for atom in clause[0] or (TRUE,):
                using[atom].append(clause)
    found = [TRUE]
    for atom in found:
        for clause in using.get(atom, ()):
            body, (head,), _ = clause
            if head not in why and all(other in why for other in body):
                why[head] = clause
                found.append(head)
    return why
