"""`--keep significant`: the filters, in their order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ontomine.cases.bits import Mask
from ontomine.cases.context import Context
from ontomine.mining import echoes, leakage, prerequisites, significance
from ontomine.mining.counting import Counts, Itemsets
from ontomine.mining.fisher import Floats
from ontomine.mining.logic import Logic
from ontomine.mining.ruleset import Rules
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import Role

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner
    from ontomine.shapes.validator import Validator

ROLES = {
    "behaviour": Role.BEHAVIOUR, "offers": Role.OFFER, "groups": Role.GROUP,
    "features": Role.FEATURE, "interests": Role.INTEREST,
}  # fmt: skip
MANY_TO_TEST = 5000  # rules, from which thinning them out is worth a pass over the subscribers


@dataclass
class Task:
    """What is searched. With one role and no axioms, as in baskets, any item may be anywhere."""

    context: Context
    settings: MiningSettings
    reasoner: "Reasoner | None" = None
    validator: "Validator | None" = None
    omitted: int = 0  # items too rare to be given a column, which still widen the search

    @cached_property
    def premises(self) -> list[int]:
        return self._attributes(self.settings.premise)

    @cached_property
    def conclusions(self) -> list[int]:
        return self._attributes(self.settings.conclusion)

    @cached_property
    def logic(self) -> Logic:
        return Logic(self.context, self.reasoner)

    def levels(self, rules: Rules) -> Floats:
        sides = (self.premises, self.conclusions, {*self.premises} & {*self.conclusions})
        parts, conclusions, both = (len(side) + self.omitted for side in sides)
        return significance.log_levels(rules, parts, conclusions, both, self.settings)

    def futile(self, pairs: Itemsets, counts: Counts) -> Mask:
        """The pairs with which every rule is entailed or has a redundant premise."""
        entails = self.logic.entails(pairs, pairs[:, ::-1])
        entails &= self.context.counts[pairs] == counts[:, None]  # a query may break an axiom
        converse = np.isin(pairs, self.conclusions) & np.isin(pairs[:, ::-1], self.premises)
        return np.asarray((entails & ~converse).any(axis=1) | entails.all(axis=1))

    def _attributes(self, parts: tuple[str, ...]) -> list[int]:
        if self._plain:
            return list(range(len(self.context.attributes)))
        return self.context.with_role(*(ROLES[part] for part in parts))

    @cached_property
    def _plain(self) -> bool:
        return self.reasoner is None and len({a.role for a in self.context.attributes}) <= 1


def significant(rules: Rules, task: Task) -> Rules:
    """The rules that pass every filter, with an account of the rest."""
    if task.reasoner and task.settings.leakage == "drop":
        rules = rules.noting(leaks=leakage.leaks(task.context, task.reasoner))
    steps: list[tuple[str, Callable[[Rules], Rules]]] = [
        ("entailed", lambda rules: rules.take(~task.logic.entailed_by_a_part(rules))),
        ("enforced", lambda rules: _without_prerequisites(rules, task)),
        ("leakage", lambda rules: rules.take(~leaking(rules, task.context))),
        ("redundant", lambda rules: rules.take(~task.logic.redundant(rules))),
        ("insignificant", lambda rules: _improving(rules, task)),
        # Whole premises are too many to put to the reasoner any sooner.
        ("entailed", lambda rules: rules.take(~task.logic.entailed(rules))),
        ("echo", lambda rules: _without_echoes(rules, task)),
    ]
    removed: dict[str, int] = {}
    for name, step in steps:
        before, rules = len(rules), step(rules)
        removed[name] = removed.get(name, 0) + before - len(rules)
    return rules.noting(removed=removed)


def leaking(rules: Rules, context: Context) -> Mask:
    leaks = np.zeros(len(context.attributes) + 1, np.bool_)
    leaks[[context.index[iri] for iri in rules.account.leaks]] = True
    return np.asarray(leaks[rules.premises].any(axis=1) | leaks[rules.conclusions])


def _without_prerequisites(rules: Rules, task: Task) -> Rules:
    if task.reasoner is None or task.validator is None:
        return rules
    signature = task.reasoner.signature
    found = prerequisites.prerequisites(rules, task.context, signature, task.validator)
    rules = rules.noting(prerequisites=found)
    return rules.take(~prerequisites.enforced(rules, task.context)) if found else rules


def _improving(rules: Rules, task: Task) -> Rules:
    levels = task.levels(rules)  # the test against everyone needs no counting, so it goes first
    rules = rules.take(
        significance.against(rules, rules.conclusion_count, rules.size, levels) <= levels
    )
    # Deep hierarchies give a rule a hundred generalisations, but most rules yield to the closest.
    for nearest in (0, 1):
        if len(rules) > MANY_TO_TEST:
            rules = _beating_rivals(rules, task, nearest)
    return _beating_rivals(rules, task, None)


def _beating_rivals(rules: Rules, task: Task, nearest: int | None) -> Rules:
    levels = task.levels(rules)
    rivals = significance.rivals(rules, task.context, task.logic, task.premises, levels, nearest)
    tested = rules.adding(
        p_value=np.exp(rivals.log_p), rival_count=rivals.count, rival_size=rivals.premise_count
    )
    enough = rivals.improvement >= task.settings.min_improvement
    return tested.take((rivals.log_p <= levels) & enough)


def _without_echoes(rules: Rules, task: Task) -> Rules:
    rules = rules.take(echoes.order(rules, task.logic))
    extra = dict(rules.extra)
    rival = extra.pop("rival_count"), extra.pop("rival_size")
    holds = echoes.remainder_test(rules, rival, task.settings)
    echoing = echoes.echoes(rules, task.context, task.logic, holds)
    return replace(rules, extra=extra).take(~echoing)
