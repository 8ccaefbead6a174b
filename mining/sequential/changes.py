"""What changed between two periods: the kinds and degrees of Tsai and Shieh (2009).

The literal method is the paper's. The tested one first keeps the patterns whose support changed
significantly, by their true counts in both periods, and pairs each with its nearest partner only.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ontomine.base.errors import LimitError
from ontomine.cases.bits import Bits, Mask
from ontomine.mining import fisher
from ontomine.mining.fisher import Floats
from ontomine.mining.sequential.data import Int64s, Patterns
from ontomine.mining.sequential.distance import dissimilarities
from ontomine.mining.sequential.settings import KINDS, ChangeSettings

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


@dataclass
class _Nearest:
    """For each pattern of a side: its least dissimilarity to one of the other, and to which."""

    least: Floats  # side × pattern
    partner: Int64s

    @classmethod
    def unknown(cls, patterns: int) -> "_Nearest":
        return cls(np.ones((2, patterns)), np.full((2, patterns), NONE))

    def note(self, old: Int64s, new: Int64s, block: Floats) -> None:
        """Of partners equally near, the first stays."""
        for side, (own, others, matrix) in enumerate(((old, new, block), (new, old, block.T))):
            least = matrix.min(axis=1, initial=1)
            if (nearer := least < self.least[side, own]).any():
                self.least[side, own[nearer]] = least[nearer]
                self.partner[side, own[nearer]] = others[matrix[nearer].argmin(axis=1)]


_Part = tuple[int, Int64s | int, Int64s | int, Floats | float]  # the first columns of Changes


class Comparison:
    """`traits` tell how alike items are; see `distance`."""

    def __init__(self, periods: Periods, traits: Bits, settings: ChangeSettings) -> None:
        self.periods, self.traits, self.settings = periods, traits, settings
        by_support = np.argsort(-periods.counts, axis=1, kind="stable")
        self._old, self._new = (rows[periods.holds[n, rows]] for n, rows in enumerate(by_support))
        self._changed = periods.significant(settings.alpha)
        # Gone, and come. What only slips under the threshold, or just clears it, is neither.
        halved = 2 * periods.strength[::-1] <= periods.strength
        self._alone = self._changed & periods.holds & ~periods.holds[::-1] & halved

    @cached_property
    def changes(self) -> Changes:
        """By kind, then the greatest degree first."""
        found = self._literal() if self.settings.method == "literal" else self._tested()
        parts = zip(*(np.broadcast_arrays(*part) for part in found), strict=True)
        kind, before, after, distance = map(np.concatenate, parts)
        degree = self._degrees(kind, before, after, distance)
        changes = Changes(kind, before, after, distance, degree)
        return changes.take(np.lexsort((after, before, -degree, kind)))

    def reported(self) -> Changes:
        least = {str(kind): degree for kind, degree in self.settings.min_degree.items()}
        floors = np.take([least.get(kind, 0) for kind in KINDS], self.changes.kind)
        return self.changes.take(self.changes.degree >= floors)

    def suggested_dissimilarity(self) -> float | None:
        """The paper's β: the largest on its grid that leaves 100 patterns with no near partner."""
        least = self._nearest[0].least[self.periods.holds]
        return next((b for b in (0.5, 0.4, 0.3, 0.2, 0.1) if (least >= b).sum() >= 100), None)

    def suggested_degrees(self) -> dict[str, float]:
        """The paper's least degrees: the largest that leave 10 changes of a kind."""
        degrees = {k: self.changes.degree[self.changes.kind == n] for n, k in enumerate(KINDS)}
        return {k: math.floor(d[9] * 1e4) / 1e4 for k, d in degrees.items() if len(d) >= 10}

    def _degrees(
        self, kind: Int64s | int, before: Int64s, after: Int64s, distance: Floats
    ) -> Floats:
        old, new = self.periods.support[0, before], self.periods.support[1, after]
        with np.errstate(divide="ignore", invalid="ignore"):
            growth, shift = abs(new - old) / old, (1 - distance) * new / old
        return np.asarray(
            np.choose(kind, (growth, shift, distance * new, distance * old)).round(12)
        )

    def _blocks(self) -> Iterator[tuple[Int64s, Floats]]:
        old, new = (self.periods.patterns.take(rows) for rows in (self._old, self._new))
        for start, block in dissimilarities(old, new, self.traits):
            yield self._old[start : start + len(block)], block

    @cached_property
    def _nearest(self) -> tuple[_Nearest, _Nearest]:
        """Among all patterns, and among those that have gone and come."""
        among_all, among_alone = (_Nearest.unknown(len(self.periods.patterns)) for _ in range(2))
        come = self._alone[1, self._new]
        for old, block in self._blocks():
            gone = self._alone[0, old]
            among_all.note(old, self._new, block)
            among_alone.note(old[gone], self._new[come], block[gone].compress(come, axis=1))
        return among_all, among_alone

    def _unpaired(self, chosen: Mask) -> Iterator[_Part]:
        (perished, added), least = map(np.flatnonzero, chosen), self._nearest[0].least
        yield PERISHED, perished, NONE, least[0, perished]
        yield ADDED, NONE, added, least[1, added]

    def _literal(self) -> Iterator[_Part]:
        periods, total = self.periods, 0
        differs = periods.counts[0] * periods.sizes[1] != periods.counts[1] * periods.sizes[0]
        emerging = np.flatnonzero(periods.holds.all(axis=0) & differs)
        yield EMERGING, emerging, emerging, 0.0
        near = self._nearest[0].least < self.settings.max_dissimilarity
        yield from self._unpaired(periods.holds & ~near)
        for old, block in self._blocks():
            x, y = np.nonzero((block > 0) & (near[0, old, None] | near[1, self._new]))
            pairs = old[x], self._new[y], block[x, y]
            kept = self._degrees(UNEXPECTED, *pairs) >= self.settings.min_degree.get(
                "unexpected", 0
            )
            if (total := total + int(kept.sum())) > MOST_CHANGES:
                raise LimitError(
                    f"The literal method gives over {MOST_CHANGES:,} unexpected pairs. "
                    "Raise --min-support or --min-degree."
                )
            yield UNEXPECTED, pairs[0][kept], pairs[1][kept], pairs[2][kept]

    def _tested(self) -> Iterator[_Part]:
        emerging = np.flatnonzero(self._changed & ~self._alone.any(axis=0))
        yield EMERGING, emerging, emerging, 0.0
        if not self._alone.any():
            return
        nearest = self._nearest[1]
        paired = nearest.least < self.settings.max_dissimilarity
        yield from self._unpaired(self._alone & ~paired)
        old, new = map(np.flatnonzero, paired)
        new = new[
            nearest.partner[0, nearest.partner[1, new]] != new
        ]  # else listed from the old side
        yield UNEXPECTED, old, nearest.partner[0, old], nearest.least[0, old]
        yield UNEXPECTED, nearest.partner[1, new], new, nearest.least[1, new]
