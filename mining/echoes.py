"""Rules that only echo a kept one.

Rules are taken from narrow conclusions to wide, and from strong to weak. A kept rule *explains*
the subscribers who have its premise and its conclusion. A later rule whose conclusion that one
entails is an echo, if it no longer holds once they are taken out.
"""

import math
from collections.abc import Callable

import numpy as np

from ontomine.cases.bits import Bits, Mask, Rows, kernel, popcount
from ontomine.cases.context import Block, Context
from ontomine.mining import fisher, measures
from ontomine.mining.counting import PAD, Counts, Itemsets
from ontomine.mining.layouts import read_only
from ontomine.mining.logic import Logic
from ontomine.mining.ruleset import Rules
from ontomine.mining.search import least_counts
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import Role

# Whether each of some rules holds without this many of its subscribers.
Holds = Callable[[Counts, Counts], Mask]


def explains(narrow: Rows, wide: Rows, logic: Logic) -> Mask:
    """Whether one conclusion can explain another, pair by pair and with broadcasting.

    A group explains no feature: it only files the offers, and the feature is what people want.
    """
    groups, features = map(logic.context.with_role, (Role.GROUP, Role.FEATURE))
    return logic.entails(narrow, wide) & ~(np.isin(narrow, groups) & np.isin(wide, features))


def order(rules: Rules, logic: Logic) -> Counts:
    """Narrow conclusions first, then by the lower end of the confidence interval."""
    conclusions, inverse = np.unique(rules.conclusions, return_inverse=True)
    reach = np.array([len(logic.follows([c])) for c in conclusions.tolist()], np.int64)
    strength = measures.confidence_interval(rules)[0]
    keys = (rules.conclusion_count, -reach[inverse], -strength, rules.lengths(), rules.conclusions)
    return np.lexsort((*rules.premises.T[::-1], *keys[::-1]))


def remainder_test(rules: Rules, rival: tuple[Counts, Counts], settings: MiningSettings) -> Holds:
    """What remains must reach the least confidence, and still beat the rule's nearest rival."""
    others = rival[0] - rules.count
    failing, level = rival[1] - rules.premise_count - others, math.log(settings.alpha)

    def holds(chosen: Counts, explained: Counts) -> Mask:
        count, covered = rules.count[chosen] - explained, rules.premise_count[chosen] - explained
        log_p = fisher.log_p(count, covered - count, others[chosen], failing[chosen], level)
        return (count >= least_counts(covered, settings.min_confidence)) & (log_p <= level)

    return holds


def echoes(rules: Rules, context: Context, logic: Logic, holds: Holds) -> Mask:
    """Which of the rules, given in `order`, are echoes.

    Each verdict rests on those before it, yet only counts may leave a block. So each round bounds
    what is explained, by the kept rules and by all that may yet be kept, and settles what it can.
    """
    used = np.setdiff1d(np.append(rules.premises, rules.conclusions), [PAD]).tolist()
    columns = context.project(used).blocks.persist() if len(rules) else context.blocks
    itemsets = np.searchsorted(used, _itemsets(rules)).astype(np.int32)
    targets, target = np.unique(rules.conclusions, return_inverse=True)
    reaches = explains(targets[:, None], targets[None, :], logic)
    kept, undecided = np.zeros(len(rules), np.bool_), np.ones(len(rules), np.bool_)
    while undecided.any():
        waiting = np.isin(np.arange(len(targets)), target[undecided])
        live = np.flatnonzero(undecided | (kept & reaches[:, waiting][target].any(axis=1)))
        task = (itemsets[live], target[live].astype(np.int32), kept[live], reaches & waiting)
        bounds = sum(columns.map(_explained, *task), np.zeros((len(live), 2), np.int64))
        least, most = bounds[undecided[live]].T
        chosen = np.flatnonzero(undecided)
        kept[chosen] = holds(chosen, most)
        undecided[chosen] = ~kept[chosen] & holds(chosen, least)
    return ~kept


def explained_by(kept: Rules, rule: Rules, context: Context) -> int:
    """How many subscribers of one rule these rules explain. Their conclusions entail its own."""
    itemsets = _itemsets(kept.followed_by(rule))
    flags = np.arange(len(itemsets)) < len(kept)
    task = (itemsets, np.zeros(len(itemsets), np.int32), flags, np.ones((1, 1), np.bool_))
    return sum(int(bounds[-1, 0]) for bounds in context.blocks.map(_explained, *task))


def _itemsets(rules: Rules) -> Itemsets:
    both = np.column_stack([rules.premises, rules.conclusions])
    return np.where(both == PAD, both[:, -1:], both)


def _explained(block: Block, itemsets: Itemsets, target: Rows, kept: Mask, reaches: Mask) -> Counts:
    surely, maybe = np.zeros((2, len(reaches), block.true.shape[1]), np.uint64)
    bounds, cover = np.zeros((len(itemsets), 2), np.int64), np.empty(surely.shape[1], np.uint64)
    _bound(read_only(block.true), itemsets, target, kept, reaches, surely, maybe, cover, bounds)
    return bounds


@kernel
def _bound(
    columns: Bits,
    itemsets: Itemsets,
    target: Rows,
    kept: Mask,
    reaches: Mask,
    surely: Bits,
    maybe: Bits,
    cover: Bits,
    bounds: Counts,
) -> None:
    for rule in range(len(itemsets)):
        own, least, most = np.uint64(target[rule]), 0, 0
        for w in range(len(cover)):
            cover[w] = ~np.uint64(0)
        for d in range(itemsets.shape[1]):
            item = np.uint64(itemsets[rule, d])
            for w in range(len(cover)):
                cover[w] &= columns[item, w]
        for w in range(len(cover)):
            least += popcount(cover[w] & surely[own, w])
            most += popcount(cover[w] & maybe[own, w])
        bounds[rule, 0], bounds[rule, 1] = least, most
        sure = ~np.uint64(0) if kept[rule] else np.uint64(0)
        for wide in range(len(reaches)):
            if reaches[own, wide]:
                for w in range(len(cover)):
                    maybe[wide, w] |= cover[w]
                    surely[wide, w] |= cover[w] & sure
