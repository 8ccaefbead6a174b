"""`some`, `min` and covering axioms that a record does not meet. They hold all the same."""

from collections.abc import Iterator, Mapping

from ontomine.base.terms import Names
from ontomine.cases.bits import Bits
from ontomine.cases.findings import Cause, Finding
from ontomine.ontology import axioms as owl
from ontomine.ontology.manchester import render
from ontomine.ontology.walk import entities
from ontomine.reasoning.grounding import NEVER
from ontomine.reasoning.solver import rows_of
from ontomine.reasoning.theory import Theory


class Unmet:
    def __init__(self, theory: Theory) -> None:
        ground, rules, x = theory.ground, theory.rules, theory.subject
        self._rules = rules
        self._demands: list[tuple[owl.Expression, str | None]] = []
        self.atoms: list[int] = []  # by pairs: it is demanded, and it is met
        stated = {
            head
            for each in rules.local.values()
            for _, heads, axiom in each
            if axiom >= 0 and isinstance(rules.axioms[axiom], owl.SubClassOf | owl.DisjointUnion)
            for head in heads
        }
        for concept, atom in ground.labels[x].items():
            if concept not in stated:
                continue
            if (x, concept) in ground.picks:
                demand = rules.demands[concept]
                picks = [p for y, p in ground.picks[x, concept].items() if ground.nodes[y].name]
                self._add(demand.expression, None, atom, self._enough(theory, concept, picks))
            elif concept in rules.data_demands:
                wanted = rules.data_demands[concept]
                self._add(wanted.expression, wanted.property, atom, NEVER)
            elif concept in rules.coverings:
                covering, options = rules.coverings[concept]
                self._add(covering, None, atom, theory.any_of([theory.atom(o) for o in options]))

    def _enough(self, theory: Theory, concept: int, picks: list[int]) -> int:
        ground, demand = theory.ground, theory.rules.demands[concept]
        ends = ground.edges[theory.subject].get(demand.role, {})
        named = [
            (edge, theory.atom(demand.recognised, y))
            for y, edge in ends.items()
            if ground.nodes[y].name
        ]
        if len(picks) < len(named):  # nothing counts the role, so its values were never candidates
            picks = [theory.all_of(pair) for pair in named if NEVER not in pair]
        return theory.at_least(demand.count, picks)

    def _add(self, expression: owl.Expression, property: str | None, *atoms: int) -> None:
        self._demands.append((expression, property))
        self.atoms += atoms

    def findings(
        self, derived: Bits, conflict: Bits, valued: Mapping[str, Bits], names: Names
    ) -> Iterator[Finding]:
        properties = {*self._rules.roles, *self._rules.data_properties}
        for number, (expression, property) in enumerate(self._demands):
            met = valued.get(property or "", derived[2 * number + 1])
            if (rows := derived[2 * number] & ~met & ~conflict).any():
                message = (
                    f"The axioms demand {render(expression, names.short)}, which the record does "
                    "not show. It is taken to hold."
                )
                at_fault = tuple(dict.fromkeys(e for e in entities(expression) if e in properties))
                yield Finding(Cause(message, "Warning", "axiom", at_fault[:1]), rows_of(rows))
