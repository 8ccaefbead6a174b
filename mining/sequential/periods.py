"""Mine two periods, and count what either one has in both."""

from collections.abc import Callable, Sequence

import numpy as np

from ontomine.base.errors import InputError, LimitError
from ontomine.cases.context import Context
from ontomine.mining import counting
from ontomine.mining.ruleset import Rules
from ontomine.mining.search import least_counts
from ontomine.mining.sequential.changes import Periods, two_sided
from ontomine.mining.sequential.data import Patterns
from ontomine.mining.sequential.patterns import Miner
from ontomine.mining.sequential.settings import ChangeSettings
from ontomine.mining.settings import MiningSettings


def sequence_periods(before: Miner, after: Miner, settings: ChangeSettings) -> Periods:
    old, new = before.mine(settings), after.mine(settings)
    patterns = Patterns.joined([old, new.take(np.flatnonzero(new.positions_in(old) < 0))])
    counts, holds = np.zeros((2, len(patterns)), np.int64), np.zeros((2, len(patterns)), np.bool_)
    for period, (miner, frequent) in enumerate(((before, old), (after, new))):
        found = patterns.positions_in(frequent)
        holds[period] = known = found >= 0
        counts[period, known] = frequent.counts[found[known]]
        counts[period, ~known] = miner.count(patterns.take(np.flatnonzero(~known)))
    sizes = (before.sequences.size, after.sequences.size)
    totals = np.array(sizes)[:, None]
    log_p = two_sided(counts, totals)
    return Periods(patterns, counts, sizes, holds, counts / totals, log_p, len(patterns))


def rule_periods(
    contexts: Sequence[Context],
    settings: MiningSettings,
    mine: Callable[[Context], Rules],
    most: int,
) -> tuple[Periods, counting.Counts]:
    """Two snapshots with the same attributes, and the counts of the premises.

    A rule is a pattern of two elements, its premise and its conclusion. It holds in a snapshot
    if it is over the thresholds there, whichever snapshot's filters kept it.
    """
    if not all(context.size for context in contexts):
        raise InputError("A snapshot has no subscribers. Check its file.")
    rules: dict[tuple[tuple[int, ...], int], None] = {}
    for context in contexts:
        found = mine(context)
        if len(found) > most:
            remedy = "Raise --min-support or --max-patterns."
            raise LimitError(f"A snapshot has over {most:,} rules. {remedy}")
        rules |= {
            (tuple(found.premise(r)), c): None for r, c in enumerate(found.conclusions.tolist())
        }
    itemsets = counting.itemsets_of([*(p for p, _ in rules), *((*p, c) for p, c in rules)])
    premises, counts = np.hsplit(np.array([counting.count(c, itemsets) for c in contexts]), 2)

    before, after = contexts
    totals = np.array([[before.size], [after.size]])
    least = np.array([[max(1, settings.least_count(context.size))] for context in contexts])
    confident = counts >= least_counts(premises, settings.min_confidence)
    support, confidence = counts / totals, counts / np.maximum(premises, 1)
    by_support, by_confidence = two_sided(counts, totals), two_sided(counts, premises)
    strength = np.where(by_confidence <= by_support, confidence, support)
    patterns = Patterns.of((premise, [conclusion]) for premise, conclusion in rules)
    periods = Periods(
        patterns, counts, (before.size, after.size), (counts >= least) & confident,
        strength, np.minimum(by_support, by_confidence), 2 * len(rules),
    )  # fmt: skip
    return periods, premises
