"""Does a rule improve on its generalisations by more than chance allows? (Webb 2007, 2008)

A generalisation has no premise, or one part fewer, or a wider attribute in place of one part.
Among the rows of each, a one-sided Fisher test compares those that meet the rule's premise with
the rest. The rule's p is the greatest. Its weakness: on little data, true rules fail.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ontomine.cases.context import Context
from ontomine.mining import counting, fisher
from ontomine.mining.counting import PAD, Counts, Itemsets
from ontomine.mining.fisher import Floats
from ontomine.mining.logic import Logic
from ontomine.mining.ruleset import Rules
from ontomine.mining.settings import MiningSettings


@dataclass(frozen=True)
class Rivals:
    """For each rule, the generalisation that it beats least surely."""

    premises: Itemsets
    count: Counts
    premise_count: Counts
    log_p: Floats
    improvement: Floats  # its confidence over the greatest of any generalisation, less 1


def log_levels(
    rules: Rules, parts: int, conclusions: int, both: int, settings: MiningSettings
) -> Floats:
    """ln of each rule's critical value, alpha / (lengths × all possible rules of its length).

    The numbers are of the attributes that may be a part of a premise, a conclusion, or both.
    By Bonferroni's inequality, the chance of any false discovery is then at most alpha.
    """
    lengths = max(1, min(settings.max_length, parts))
    possible = [
        both * math.comb(max(0, parts - 1), n) + (conclusions - both) * math.comb(parts, n)
        for n in range(rules.premises.shape[1] + 1)
    ]
    levels = [math.log(settings.alpha) - math.log(max(1, lengths * n)) for n in possible]
    return np.array(levels)[rules.lengths()]


def against(rules: Rules, count: ArrayLike, premise_count: ArrayLike, level: ArrayLike) -> Floats:
    """ln p of each rule, among the rows of a generalisation with these counts."""
    others = np.subtract(count, rules.count)
    failing = np.subtract(premise_count, rules.premise_count) - others
    return fisher.log_p(rules.count, rules.premise_count - rules.count, others, failing, level)


def rivals(
    rules: Rules,
    context: Context,
    logic: Logic,
    allowed: Sequence[int],
    levels: Floats,
    nearest: int | None = None,
) -> Rivals:
    """Wider attributes are taken from `allowed`, so no rule yields to one that is never reported.

    With `nearest`, only so many are tried for each part, the rarest first.
    A p above its level may be understated, though never down to the level.
    """
    owner, premises = _generalisations(rules.premises, logic, set(allowed), nearest)
    alone = counting.padded(premises, premises.shape[1] + 1)
    together = np.column_stack([premises, rules.conclusions[owner]])
    counts = counting.count(context, np.concatenate([together, alone]), "Testing rules")
    count, premise_count = np.split(counts, 2)
    log_p = against(rules.take(owner), count, premise_count, levels[owner])
    order = np.lexsort((-log_p, owner))
    worst = order[np.searchsorted(owner[order], np.arange(len(rules)))]
    greatest = np.zeros(len(rules))
    np.maximum.at(greatest, owner, count / premise_count)
    improvement = rules.count / rules.premise_count / greatest - 1
    return Rivals(premises[worst], count[worst], premise_count[worst], log_p[worst], improvement)


def _generalisations(
    premises: Itemsets, logic: Logic, allowed: set[int], nearest: int | None
) -> tuple[Counts, Itemsets]:
    """The number of a rule, and a generalisation of its premise, for all such pairs."""
    parts = np.unique(premises[premises != PAD])
    wider = ([a for a in logic.wider(part) if a in allowed] for part in parts.tolist())
    rarity = logic.context.counts.item
    choices = [[PAD, *sorted(sorted(each, key=rarity)[:nearest])] for each in wider]
    sizes = np.array([len(choice) for choice in choices], np.int64)
    flat = np.array([a for choice in choices for a in choice], np.int32)
    rule, position = np.nonzero(premises != PAD)
    part = np.searchsorted(parts, premises[rule, position])
    ends = sizes[part].cumsum()
    cell = np.repeat(np.arange(len(part)), sizes[part])
    choice = sizes.cumsum()[part][cell] - (ends[cell] - np.arange(len(cell)))
    changed = premises[rule[cell]]
    changed[np.arange(len(cell)), position[cell]] = flat[choice]
    owner = np.concatenate([rule[cell], np.arange(len(premises))])
    return owner, np.concatenate([changed, np.full_like(premises, PAD)])
