"""A minimal set of axioms, put in order as the steps of a proof."""

import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ontomine.base.terms import TYPE, Names
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Axiom, Expression
from ontomine.ontology.model import Ontology
from ontomine.reasoning.concepts import MEANING
from ontomine.reasoning.contradictions import spell
from ontomine.reasoning.trial import Fact, Trial

Source = typing.Literal["cell", "axiom", "closure", "cases", "hermit"]
_BECAUSE = {
    "axiom": "by",
    "cases": "in every case that is left open by",
    "hermit": "by HermiT, from",
}


@dataclass(frozen=True)
class Case:
    """One subscriber, as assertions beside the ontology."""

    ontology: Ontology
    individual: str
    cells: Sequence[Fact]
    closure: Sequence[owl.ClassAssertion]  # each `not`, `only` and `max` that is taken to hold
    columns: Mapping[str, str]  # by property


@dataclass(frozen=True)
class Step:
    """The fact, or with None a contradiction, follows from the axioms and the steps before."""

    fact: Fact | None
    source: Source
    axioms: tuple[Axiom, ...] = ()
    column: str = ""

    def statement(self, names: Names) -> str:
        return "A contradiction" if self.fact is None else spell(self.fact, names)

    def lines(self, names: Names) -> list[str]:
        fact = self.statement(names)
        if self.source == "cell":
            return [f"{fact}  (column {self.column})" if self.column else f"{fact}  (its record)"]
        if self.source == "closure":
            return [f"{fact}  (by closure: nothing that is known says otherwise)"]
        if self.axioms == (self.fact,):
            return [f"{fact}  (in the ontology)"]
        axioms = [spell(axiom, names) for axiom in self.axioms]
        if not axioms:
            return [f"{fact}  (from the above)"]
        if self.source != "axiom":
            return [fact, _BECAUSE[self.source], *("  " + axiom for axiom in axioms)]
        return [fact, f"by {axioms[0]}", *("and " + axiom for axiom in axioms[1:])]


def arrange(case: Case, axioms: Sequence[Axiom], goal: Expression | None) -> tuple[Step, ...]:
    """Steps that use all the axioms and end in the goal, or with None in a contradiction."""
    ways = [goal] if not isinstance(goal, owl.Or) else [*goal.operands, goal]
    trial = Trial(axioms, case.ontology.data_properties, case.individual, filter(None, ways))
    way, trail = next(((w, t) for w in ways if (t := trial.trail(w))), (goal, None))
    steps: list[Step] = []
    unsaid: list[Axiom] = []  # used for unnamed things, and so shown with the next named one
    for atom, number in trail.derived if trail else ():
        if number != MEANING:
            if isinstance(axiom := axioms[number], Fact):
                steps.append(_given(case, axiom))
            elif fact := trial.facts.get(atom):
                if isinstance(fact, owl.ClassAssertion):
                    fact = _fact(fact.individual, fact.type)
                steps.append(Step(fact, "axiom", tuple(dict.fromkeys([*unsaid, axiom]))))
                unsaid = []
            else:
                unsaid.append(axiom)
    shown = {axiom for step in steps for axiom in (step.fact, *step.axioms)}
    steps += [_given(case, a) for a in axioms if isinstance(a, Fact) and _is_unshown(a, steps)]
    again = [axioms[number] for number in trail.split or ()] if trail else []
    rest = [*unsaid, *again, *(axiom for axiom in axioms if axiom not in shown)]
    source: Source = "hermit" if trail is None else "axiom" if trail.split is None else "cases"
    used = tuple(dict.fromkeys(axiom for axiom in rest if not isinstance(axiom, Fact)))
    steps.sort(key=lambda step: step.source != "cell")
    return _ended(list(dict.fromkeys(steps)), Step(_fact(case.individual, way), source, used))


def _given(case: Case, fact: Fact) -> Step:
    if fact in case.cells:
        property = fact.property if isinstance(fact, owl.PropertyAssertion) else TYPE
        column = case.columns.get(property, "")
        single = property != TYPE and ", " not in column  # several columns may fill one property
        return Step(fact, "cell", column=column if single else "")
    return Step(fact, "closure") if fact in case.closure else Step(fact, "axiom", (fact,))


def _is_unshown(fact: Fact, steps: Sequence[Step]) -> bool:
    return all(step.fact != fact for step in steps)


def _fact(individual: str, goal: Expression | None) -> Fact | None:
    if isinstance(goal, owl.HasValue) and isinstance(goal.property, str):
        return owl.PropertyAssertion(individual, goal.property, goal.value)
    return None if goal is None else owl.ClassAssertion(individual, goal)


def _ended(steps: list[Step], last: Step) -> tuple[Step, ...]:
    """The conclusion comes last and once, with whatever no earlier step has shown."""
    same = next((step for step in steps if step.fact == last.fact), None)
    if same is None:
        return (*steps, last)
    whole = replace(same, axioms=tuple(dict.fromkeys([*same.axioms, *last.axioms])))
    return (*(step for step in steps if step is not same), whole)
