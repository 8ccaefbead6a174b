"""Association rules: from a formal context to the rules worth reading."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from ontomine.base.errors import InputError
from ontomine.cases import bits
from ontomine.cases.context import Block, Context
from ontomine.mining.filters import Task, significant
from ontomine.mining.ruleset import Rules
from ontomine.mining.search import all_rules
from ontomine.mining.settings import MiningSettings

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner
    from ontomine.shapes.validator import Validator

__all__ = ["Rules", "mine"]


def mine(
    context: Context,
    settings: MiningSettings,
    reasoner: "Reasoner | None" = None,
    validator: "Validator | None" = None,
    omitted: int = 0,
) -> Rules:
    """The rules to keep, in a fixed order. `measures.select` sorts and chooses among them."""
    task = Task(context, settings, reasoner, validator, omitted)
    for side, attributes in (("premise", task.premises), ("conclusion", task.conclusions)):
        if not attributes and not omitted:
            lack = f"the context has no {' or '.join(getattr(settings, side))}"
            remedy = f"Change --{side}, the [signature] section or the context query."
            raise InputError(f"No attribute can be a {side}: {lack}. {remedy}")
    futile = task.futile if reasoner and settings.keep == "significant" else None
    rules = all_rules(context, task.premises, task.conclusions, settings, futile)
    if settings.keep == "significant":
        rules = _capped(significant(rules, task), settings.max_rules)
    if reasoner is None:
        return rules
    unknown = sum(context.blocks.map(_unknown, frozenset(task.conclusions)), Counter[int]())
    return rules.noting(unknown={context.attributes[a].iri: unknown[a] for a in sorted(unknown)})


def _capped(rules: Rules, most: int) -> Rules:
    if len(rules) <= most:
        return rules
    cap = (
        f"The cap of {most:,} rules took effect: of {len(rules):,} significant rules, those with "
        "most support are kept. Raise --max-rules, --min-support or --min-confidence."
    )
    kept = np.sort(np.argsort(-rules.count, kind="stable")[:most])
    return rules.take(kept).noting(caps=[*rules.account.caps, cap])


def _unknown(block: Block, conclusions: frozenset[int]) -> Counter[int]:
    counts = {a: int(bits.count(column)) for a, column in block.unknown.items() if a in conclusions}
    return Counter(counts)
