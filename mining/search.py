"""Every rule over the thresholds."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ontomine.base.settings import exact
from ontomine.cases.bits import Rows
from ontomine.cases.context import Context
from ontomine.mining.counting import PAD, Counts, Itemsets, pooled
from ontomine.mining.itemsets import Futile, Level, Search, TooManyCandidatesError
from ontomine.mining.ruleset import Account, Rules
from ontomine.mining.settings import MiningSettings

# The premises of one length, and each rule's premise, conclusion, count and premise count.
_Part = tuple[Itemsets, Rows, Rows, Counts, Counts]
_NO_ROWS, _NO_COUNTS = np.empty(0, np.int32), np.empty(0, np.int64)
_NONE: _Part = (_NO_ROWS.reshape(0, 1), _NO_ROWS, _NO_ROWS, _NO_COUNTS, _NO_COUNTS)


def all_rules(
    context: Context,
    premises: Sequence[int],
    conclusions: Sequence[int],
    settings: MiningSettings,
    futile: Futile | None = None,
) -> Rules:
    """The rules from and to these attributes, shortest premises first, with no filter.

    Longer rules with a `futile` pair may be left out, and the account says if they were.
    """
    least = settings.least_count(context.size)
    search = Search(context, premises, conclusions, least, settings.max_candidates, futile)
    cap = "max_rules" if settings.keep == "all" else "max_candidates"
    room, caps = getattr(settings, cap), []
    parts: list[_Part] = []
    levels = search.levels(settings.max_length + 1, settings.min_confidence)
    try:
        for length, (before, level) in enumerate(pairwise(levels), 1):
            premise, item, count = _confident(search, before, level, settings.min_confidence)
            if len(count) > room:
                kept = np.sort(np.argsort(-count, kind="stable")[:room])
                caps.append(
                    f"The cap of {getattr(settings, cap):,} rules took effect: of the "
                    f"{len(count):,} with premises of length {length}, the {room:,} with most "
                    f"support are kept, and none longer. Raise --{cap.replace('_', '-')}, "
                    "--min-support or --min-confidence."
                )
                premise, item, count = premise[kept], item[kept], count[kept]
            used = np.zeros(len(before.items), np.bool_)
            used[premise] = True
            sets = search.attributes.take(before.items.compress(used, axis=0))
            sets.sort(axis=1)
            numbers = np.cumsum(used, dtype=np.int32) + (sum(len(p[0]) for p in parts) - 1)
            concluded, covered = search.attributes.take(item), before.counts.take(premise)
            parts.append((sets, numbers.take(premise), concluded, count, covered))
            room -= len(count)
            if caps:
                break
    except TooManyCandidatesError as error:
        if not parts:
            raise
        caps.append(f"The search stopped after premises of length {len(parts)}. {error}")
    return _assembled(context, parts, caps).noting(skipped=search.skipped)


def least_counts(premise_counts: Counts, confidence: float) -> Counts:
    """The fewest rows that reach the confidence, in exact arithmetic."""
    share = exact(confidence)
    overflows = share.denominator * (int(premise_counts.max(initial=0)) + 1) >= 2**63
    counts = premise_counts.astype(object) if overflows else premise_counts
    return np.asarray(-(-counts * share.numerator // share.denominator), np.int64)


def _confident(
    search: Search, before: Level, level: Level, confidence: float
) -> tuple[Rows, Rows, Counts]:
    """Each rule's premise in the level before, its conclusion's item, and its count."""
    needed = least_counts(before.counts, confidence)
    needed[before.items[:, -1] >= search.premise_items] = search.context.size + 1  # no premise
    passing = level.counts[:, None] >= needed.take(level.subsets)
    if not search.concludes.all():
        passing &= search.concludes.take(level.items)
    cells = np.flatnonzero(passing)
    counts = level.counts.take(cells // level.items.shape[1])
    return level.subsets.take(cells), level.items.take(cells), counts


def _assembled(context: Context, parts: Sequence[_Part], caps: list[str]) -> Rules:
    parts = [part for part in parts if len(part[0])] or [_NONE]
    ends, width = np.cumsum([len(part[0]) for part in parts]), parts[-1][0].shape[1]
    sets = pooled(ends[-1] * width, np.int32).reshape(-1, width)
    sets.fill(PAD)
    for (premises, *_), end in zip(parts, ends, strict=True):
        sets[end - len(premises) : end, : premises.shape[1]] = premises
    numbers, conclusions, count, covered = (
        np.concatenate(column, out=pooled(sum(map(len, column)), column[0].dtype))
        for column in list(zip(*parts, strict=True))[1:]
    )
    totals = pooled(len(count), context.counts.dtype)
    context.counts.take(conclusions, out=totals, mode="clip")  # "raise" would buffer
    return Rules(
        context.attributes, context.size, context.identity, sets, numbers, conclusions,
        count, covered, totals, account=Account(len(count), caps=caps),
    )  # fmt: skip
