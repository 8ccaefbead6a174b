"""Every rule over the thresholds."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ontomine.base.settings import exact
from ontomine.cases.bits import Rows
from ontomine.cases.context import Context
from ontomine.mining.counting import PAD, Counts, Itemsets
from ontomine.mining.itemsets import Level, Search, TooManyCandidatesError
from ontomine.mining.ruleset import Account, Rules
from ontomine.mining.settings import MiningSettings

_Part = tuple[Itemsets, Rows, Counts, Counts]  # premises, conclusions, counts, premise counts


def all_rules(
    context: Context, premises: Sequence[int], conclusions: Sequence[int], settings: MiningSettings
) -> Rules:
    """The rules from and to these attributes, shortest premises first, with no filter."""
    least = settings.least_count(context.size)
    search = Search(context, premises, conclusions, least, settings.max_candidates)
    cap = "max_rules" if settings.keep == "all" else "max_candidates"
    room, caps, parts = getattr(settings, cap), [], []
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
            ascending = np.sort(search.attributes[before.items], axis=1).take(premise, axis=0)
            parts.append((ascending, search.attributes[item], count, before.counts[premise]))
            room -= len(count)
            if caps:
                break
    except TooManyCandidatesError as error:
        if not parts:
            raise
        caps.append(f"The search stopped after premises of length {len(parts)}. {error}")
    return _assembled(context, parts, caps)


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
    passing = (level.counts[:, None] >= needed[level.subsets]) & search.concludes[level.items]
    cells = np.flatnonzero(passing)
    counts = level.counts[cells // level.items.shape[1]]
    return level.subsets.take(cells), level.items.take(cells), counts


def _assembled(context: Context, parts: Sequence[_Part], caps: list[str]) -> Rules:
    parts = [part for part in parts if len(part[0])]
    total, width = sum(len(part[0]) for part in parts), parts[-1][0].shape[1] if parts else 1
    premises, conclusions = np.full((total, width), PAD, np.int32), np.empty(total, np.int32)
    count, premise_count, start = np.empty(total, np.int64), np.empty(total, np.int64), 0
    for items, concluded, together, covered in parts:
        span = slice(start, start + len(items))
        premises[span, : items.shape[1]] = items
        conclusions[span], count[span], premise_count[span] = concluded, together, covered
        start = span.stop
    return Rules(
        context.attributes, context.size, context.identity, premises, conclusions,
        count, premise_count, context.counts[conclusions], account=Account(total, caps=caps),
    )  # fmt: skip
