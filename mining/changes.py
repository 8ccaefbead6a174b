"""What changed between two periods: the kinds and degrees of Tsai and Shieh (2009).

The literal method is the paper's. The tested one first keeps the patterns whose support changed
significantly, by their true counts in both periods, and pairs each with its nearest partner only.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ontomine.base.errors import LimitError
from ontomine.cases.bits import Bits, Mask
from ontomine.mining import fisher
from ontomine.mining.change_distance import Floats, dissimilarities
from ontomine.mining.sequence_data import Int64s, Patterns
from ontomine.mining.sequence_settings import KINDS, ChangeSettings

EMERGING, UNEXPECTED, ADDED, PERISHED = range(4)
NONE = -1
MOST_CHANGES = 5_000_000


@dataclass(frozen=True)
class Periods:
    """The patterns of either period. Each array has a row for before and a row for after."""

    patterns: Patterns
    counts: Int64s
    sizes: tuple[int, int]  # subscribers
    holds: Mask  # over the thresholds
    # The share that changed: the support, or a rule's confidence. And ln p of that change.
    strength: Floats
    log_p: Floats
    tests: int

    @property
    def support(self) -> Floats:
        return np.asarray(self.counts / np.array(self.sizes)[:, None])

    def significant(self, alpha: float) -> Mask:
        """With Bonferroni's correction."""
        return self.log_p <= math.log(alpha / max(1, self.tests))


@dataclass(frozen=True)
class Changes:
    kind: Int64s  # a position in KINDS
    before: Int64s  # a pattern, or NONE
    after: Int64s
    dissimilarity: Floats  # of the pair, or to the nearest pattern of the other period
    degree: Floats

    def __len__(self) -> int:
        return len(self.kind)

    def take(self, rows: NDArray[np.generic]) -> "Changes":
        return Changes(*(getattr(self, field.name)[rows] for field in fields(self)))


def two_sided(counts: Int64s, totals: Int64s) -> Floats:
    """ln p of Fisher's test that two shares are equal: twice the smaller tail."""
    (a, c), (b, d) = counts, totals - counts
    tail = np.minimum(fisher.log_p(a, b, c, d), fisher.log_p(c, d, a, b))
    return np.asarray(np.minimum(tail + math.log(2), 0))


def compare(periods: Periods, traits: Bits, settings: ChangeSettings) -> Changes:
    """Every change, whatever its degree: by kind, then the greatest first."""
    method = _literal if settings.method == "literal" else _tested
    parts = [np.broadcast_arrays(*part) for part in method(periods, traits, settings)]
    kind, before, after, distance = (np.concatenate(column) for column in zip(*parts, strict=True))
    old, new = periods.support[0, before], periods.support[1, after]
    with np.errstate(divide="ignore", invalid="ignore"):
        degrees = (abs(new - old) / old, (1 - distance) * new / old, distance * new, distance * old)
    changes = Changes(kind, before, after, distance, np.choose(kind, degrees).round(12))
    return changes.take(np.lexsort((after, before, -changes.degree, kind)))


def over_least_degree(changes: Changes, settings: ChangeSettings) -> Changes:
    least = {str(kind): degree for kind, degree in settings.min_degree.items()}
    return changes.take(changes.degree >= np.take([least.get(k, 0) for k in KINDS], changes.kind))


_Part = tuple[int, Int64s | int, Int64s | int, Floats | float]  # the first columns of Changes


def _literal(periods: Periods, traits: Bits, settings: ChangeSettings) -> Iterator[_Part]:
    beta, (old, new) = settings.max_dissimilarity, map(np.flatnonzero, periods.holds)
    differs = periods.counts[0] * periods.sizes[1] != periods.counts[1] * periods.sizes[0]
    emerging = np.flatnonzero(periods.holds.all(axis=0) & differs)
    yield EMERGING, emerging, emerging, 0.0
    (old_least, _), (new_least, _) = _nearest(periods.patterns, old, new, traits)
    yield PERISHED, old[old_least >= beta], NONE, old_least[old_least >= beta]
    yield ADDED, NONE, new[new_least >= beta], new_least[new_least >= beta]
    total = 0
    for start, block in dissimilarities(
        periods.patterns.take(old), periods.patterns.take(new), traits
    ):
        span = slice(start, start + len(block))
        x, y = np.nonzero((block > 0) & ((old_least[span, None] < beta) | (new_least < beta)))
        degree = (1 - block[x, y]) * periods.support[1, new[y]] / periods.support[0, old[span][x]]
        kept = degree.round(12) >= settings.min_degree.get("unexpected", 0)
        if (total := total + int(kept.sum())) > MOST_CHANGES:
            raise LimitError(
                f"The literal method gives over {MOST_CHANGES:,} unexpected pairs. "
                "Raise --min-support or --min-degree."
            )
        yield UNEXPECTED, old[span][x[kept]], new[y[kept]], block[x, y][kept]


def _tested(periods: Periods, traits: Bits, settings: ChangeSettings) -> Iterator[_Part]:
    changed, (was, now) = periods.significant(settings.alpha), periods.strength
    # What only slips under the threshold, or just clears it, has neither gone nor come.
    gone = changed & periods.holds[0] & ~periods.holds[1] & (2 * now <= was)
    come = changed & periods.holds[1] & ~periods.holds[0] & (2 * was <= now)
    emerging = np.flatnonzero(changed & ~gone & ~come)
    yield EMERGING, emerging, emerging, 0.0

    # Of partners equally near, the first is taken: the one with most support.
    old, new = (
        rows[np.argsort(-counts[rows], kind="stable")]
        for rows, counts in zip(map(np.flatnonzero, (gone, come)), periods.counts, strict=True)
    )
    (old_least, successor), (new_least, predecessor) = _nearest(periods.patterns, old, new, traits)
    replaced, replacing = (
        old_least < settings.max_dissimilarity,
        new_least < settings.max_dissimilarity,
    )
    before = np.append(old[replaced], predecessor[replacing])
    after = np.append(successor[replaced], new[replacing])
    once = np.unique(before * len(periods.patterns) + after, return_index=True)[1]
    yield (
        UNEXPECTED,
        before[once],
        after[once],
        np.append(old_least[replaced], new_least[replacing])[once],
    )

    all_old, all_new = map(np.flatnonzero, periods.holds)
    perished, added = old[~replaced], new[~replacing]
    yield PERISHED, perished, NONE, _nearest(periods.patterns, perished, all_new, traits)[0][0]
    yield ADDED, NONE, added, _nearest(periods.patterns, all_old, added, traits)[1][0]


def _nearest(
    patterns: Patterns, old: Int64s, new: Int64s, traits: Bits
) -> tuple[tuple[Floats, Int64s], tuple[Floats, Int64s]]:
    """For each old pattern and for each new one: its least dissimilarity, and to which."""
    old_least, new_least = np.ones(len(old)), np.ones(len(new))
    successor, predecessor = np.full(len(old), NONE), np.full(len(new), NONE)
    for start, block in dissimilarities(patterns.take(old), patterns.take(new), traits):
        span = slice(start, start + len(block))
        old_least[span], successor[span] = block.min(axis=1), new[block.argmin(axis=1)]
        nearer = np.flatnonzero(block.min(axis=0) < new_least)
        rows = block[:, nearer].argmin(axis=0)
        new_least[nearer], predecessor[nearer] = block[rows, nearer], old[start + rows]
    return (old_least, successor), (new_least, predecessor)


@dataclass(frozen=True)
class Suggestions:
    """The largest thresholds that meet the paper's targets; None where none does."""

    max_dissimilarity: float | None  # for 100 added or perished patterns
    min_degree: dict[str, float | None]  # for 10 changes of each kind


def suggest_thresholds(periods: Periods, changes: Changes, traits: Bits) -> Suggestions:
    old, new = map(np.flatnonzero, periods.holds)
    least = np.concatenate([side[0] for side in _nearest(periods.patterns, old, new, traits)])
    beta = next((b for b in (0.5, 0.4, 0.3, 0.2, 0.1) if (least >= b).sum() >= 100), None)
    degrees = {kind: changes.degree[changes.kind == n] for n, kind in enumerate(KINDS)}
    tenth = {k: math.floor(d[9] * 1e4) / 1e4 if len(d) >= 10 else None for k, d in degrees.items()}
    return Suggestions(beta, tenth)
