"""Why a rule was kept or dropped. Each filter is asked again, about this one rule."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ontomine.base.settings import exact
from ontomine.base.text import listed
from ontomine.cases.context import Context
from ontomine.mining import counting, echoes, filters, prerequisites, significance
from ontomine.mining.counting import PAD
from ontomine.mining.filters import Task
from ontomine.mining.rdf import rule_iris
from ontomine.mining.ruleset import Rules
from ontomine.mining.search import all_rules
from ontomine.mining.settings import MiningSettings

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner


@dataclass(frozen=True)
class Verdict:
    rule: Rules  # the one rule, with its counts
    dropped_by: str | None  # "search", "support", "confidence", a filter's name or "cap"
    text: str


def why(
    premise: Sequence[str],
    conclusion: str,
    kept: Rules,
    context: Context,
    settings: MiningSettings,
    reasoner: "Reasoner | None" = None,
) -> Verdict:
    """`kept` is what `mine` gave for this context and these settings. Terms are its IRIs."""
    task = Task(context, settings, reasoner)
    rule = _counted(sorted({context.index[a] for a in premise}), context.index[conclusion], context)
    rule = replace(rule, account=kept.account)
    if objection := _outside(rule, task) or (settings.keep != "all" and _filtered(rule, task)):
        return Verdict(rule, objection[0], f"Dropped: {objection[1]}")
    same = np.flatnonzero(kept.conclusions == rule.conclusions[0]).tolist()
    found = [number for number in same if kept.premise(number) == rule.premise(0)]
    tested = None if settings.keep == "all" else _tested(rule, kept, task)
    if tested and tested[0]:
        return Verdict(rule, tested[0], f"Dropped: {tested[1]}")
    if not found:
        return Verdict(rule, "cap", " ".join(["Dropped by a cap.", *kept.account.caps]))
    text = tested[1] if tested else "it reaches the thresholds, and --keep all filters nothing."
    return Verdict(kept.take(np.array(found)), None, f"Kept: {text}")


def find(
    iri: str,
    kept: Rules,
    context: Context,
    settings: MiningSettings,
    reasoner: "Reasoner | None" = None,
) -> tuple[list[str], str] | None:
    """The premise and conclusion of the rule over the thresholds that has this IRI, if any."""

    def among(rules: Rules) -> tuple[list[str], str] | None:
        if iri not in (iris := rule_iris(rules)):
            return None
        number, attributes = iris.index(iri), rules.attributes
        conclusion = attributes[rules.conclusions[number]].iri
        return [attributes[a].iri for a in rules.premise(number)], conclusion

    task = Task(context, settings, reasoner)
    return among(kept) or among(all_rules(context, task.premises, task.conclusions, settings))


def _counted(premise: list[int], conclusion: int, context: Context) -> Rules:
    itemsets = counting.itemsets_of([[*premise, conclusion], premise, [conclusion]])
    counts = counting.count(context, itemsets)[:, None]
    sides = counting.itemsets_of([premise]), np.zeros(1, np.int32), np.array([conclusion], np.int32)
    return Rules(context.attributes, context.size, context.identity, *sides, *counts)


def _outside(rule: Rules, task: Task) -> tuple[str, str] | None:
    premise, conclusion, settings = rule.premise(0), int(rule.conclusions[0]), task.settings
    count, covered = int(rule.count[0]), int(rule.premise_count[0])
    if strangers := [rule.attributes[a].label for a in premise if a not in task.premises]:
        return "search", f"{listed(strangers)} is not in --premise {','.join(settings.premise)}."
    if conclusion not in task.conclusions:
        return "search", f"its conclusion is not in --conclusion {','.join(settings.conclusion)}."
    if conclusion in premise:
        return "search", "its premise contains its conclusion."
    if not 0 < len(premise) <= settings.max_length:
        return "search", f"only premises of 1 to {settings.max_length} attributes were searched."
    if count < (least := max(1, settings.least_count(rule.size))):
        return "support", f"its count is {count:,}, and the least support needs {least:,}."
    if count < exact(settings.min_confidence) * covered:
        return "confidence", f"it holds for {_rate(count, covered)}, under --min-confidence."
    return None


def _filtered(rule: Rules, task: Task) -> tuple[str, str] | None:
    """The filters that need no counts."""
    labels = [attribute.label for attribute in rule.attributes]
    if task.logic.entailed(rule)[0]:
        return "entailed", "the axioms entail it, so the data add nothing."
    if prerequisites.enforced(rule, task.context)[0]:
        return "enforced", "the shapes let nobody take that offer without the conclusion."
    if filters.leaking(rule, task.context)[0]:
        sides = [rule.attributes[a] for a in (*rule.premise(0), rule.conclusions[0])]
        leak = next(attribute for attribute in sides if attribute.iri in rule.account.leaks)
        return "leakage", f"{leak.label} is leakage, since {rule.account.leaks[leak.iri]}."
    for narrow in rule.premise(0):
        for wide in sorted(task.logic.follows([narrow]) & {*rule.premise(0)} - {narrow}):
            return "redundant", f"{labels[narrow]} entails {labels[wide]}, which adds nothing."
    return None


def _tested(rule: Rules, kept: Rules, task: Task) -> tuple[str | None, str]:
    rival = significance.rivals(rule, task.context, task.logic, task.premises, np.zeros(1))
    level, count, covered = task.levels(rule)[0], int(rule.count[0]), int(rule.premise_count[0])
    general = " ∧ ".join(rule.attributes[a].label for a in rival.premises[0] if a != PAD)
    rest = _rate(int(rival.count[0]) - count, int(rival.premise_count[0]) - covered)
    test = (
        f"It holds for {_rate(count, covered)}, against {rest} among the others"
        f"{' with ' + general if general else ''}: p = {_p(rival.log_p[0])}, where a search of "
        f"this size needs at most {_p(level)}."
    )
    if rival.log_p[0] > level:
        return "insignificant", f"it does not significantly improve on a more general rule. {test}"
    if rival.improvement[0] < task.settings.min_improvement:
        gain = f"its confidence is only {rival.improvement[0]:.2%} above a more general rule's"
        return "insignificant", f"{gain}, which is under --min-improvement. {test}"
    earlier = _earlier(rule, kept, task)
    explained = echoes.explained_by(earlier, rule, task.context)
    holds = echoes.remainder_test(rule, (rival.count, rival.premise_count), task.settings)
    if holds(np.array([0]), np.array([explained]))[0]:
        return None, f"it improves on every more general rule, and echoes no other. {test}"
    sides = (np.tile(rule.premises, (len(earlier), 1)), earlier.premises, earlier.conclusions)
    overlap = counting.count(task.context, np.column_stack(sides))
    closest = earlier.take(np.argsort(-overlap, kind="stable")[:1]).labels()[0]
    return "echo", (
        f"it echoes {closest}. Kept rules explain {explained:,} of its {count:,} subscribers, and "
        f"without them it holds for only {_rate(count - explained, covered - explained)}."
    )


def _earlier(rule: Rules, kept: Rules, task: Task) -> Rules:
    """The kept rules that come before this one, and whose conclusions can explain its own."""
    kept = kept.take(echoes.explains(kept.conclusions, rule.conclusions, task.logic))
    both = rule.followed_by(kept)
    order = echoes.order(both, task.logic)
    return both.take(order[: order.tolist().index(0)])


def _rate(count: int, total: int) -> str:
    return f"{count:,} of {total:,}" + (f" ({count / total:.1%})" if total else "")


def _p(log_p: float) -> str:
    return f"{math.exp(log_p):.3g}" if log_p > -700 else f"1e{round(log_p / math.log(10))}"
