"""Context rules as shrunken group means, a Gibbs step at a time.

A family, such as "time of day × genre", has one rule for each combination that was seen. A rule's
adjustment is δ = Σ residuals / (n + λ). The family's λ is drawn from the evidence, and may be
infinite: a family that explains nothing adjusts nothing.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.cases.bits import Rows, kernel
from ontomine.recommending.ratings.factorisation import FRESH, OVERSHOOT, WIDTH, Floats, Singles

Keys = NDArray[np.int64]

# The variances 1/λ to choose among, for ratings of variance 1.
VARIANCES = np.append(0, np.geomspace(3e-4, 1, 30))
_BUCKETS = 256


def adjustment(total: NDArray[Any], count: NDArray[Any], shrinkage: float) -> Floats:
    return np.asarray(total / (count + shrinkage))


class Groups:
    """The rows of one family, by rule. A key of -1 is in none. `odds` are for any effect."""

    def __init__(self, keys: Keys, odds: float = 1) -> None:
        self.rows = np.flatnonzero(keys >= 0).astype(np.int32)
        coded = pa.array(keys[self.rows]).dictionary_encode()
        self.keys: Keys = coded.dictionary.to_numpy()
        self.cells: Rows = coded.indices.to_numpy()
        self.prior = np.log(np.append(1, np.full(len(VARIANCES) - 1, odds / (len(VARIANCES) - 1))))
        self.drawn = self.mean = np.zeros(len(self.keys))
        self.variance = 0.0

    def examples(self) -> Rows:
        """A row of each rule."""
        examples = np.empty(len(self.keys), np.int32)
        examples[self.cells] = self.rows
        return examples

    def totals(self, residual: Singles, weight: Singles) -> tuple[Floats, Floats]:
        """Each rule's weighted sum of residuals without the rule itself, and its sum of weights."""
        total, count = np.zeros(len(self.keys)), np.zeros(len(self.keys))
        _add_up(self.rows, self.cells, residual, weight, total, count)
        return total + count * self.drawn, count

    def evidence(self, total: Floats, count: Floats) -> Floats:
        """The log posterior of each variance, with the adjustments integrated out."""
        rules, counts, squares = _by_size(total, count)
        used = rules > 0
        widened = 1 + np.outer(VARIANCES, counts[used] / rules[used])
        fit = (1 - 1 / widened) @ squares[used] - np.log(widened) @ rules[used]
        return np.asarray(self.prior + fit / 2)

    def log_odds(self, residual: Singles, weight: Singles) -> float:
        """Of any effect against none."""
        return _log_odds(self.evidence(*self.totals(residual, weight)))

    def draw(self, residual: Singles, weight: Singles, rng: np.random.Generator) -> None:
        drawn = self._draw(*self.totals(residual, weight), rng)
        _subtract(self.rows, self.cells, drawn - self.drawn, residual)
        self.drawn = drawn

    def _draw(self, total: Floats, count: Floats, rng: np.random.Generator) -> Floats:
        return self._draw_own(total, count, self.drawn, rng)

    def _draw_own(
        self, total: Floats, count: Floats, last: Floats, rng: np.random.Generator
    ) -> Floats:
        before, self.variance = self.variance, _choose(self.evidence(total, count), rng)
        if not self.variance:
            self.mean = np.zeros(len(count))
            return self.mean
        noise = rng.standard_normal(len(count))
        if before:
            departure = (last - adjustment(total, count, 1 / before)) * np.sqrt(count + 1 / before)
            noise = FRESH * noise - OVERSHOOT * departure
        self.mean = adjustment(total, count, 1 / self.variance)
        return self.mean + noise / np.sqrt(count + 1 / self.variance)


class TasteGroups(Groups):
    """Context value × user, or × item, where those with like tastes react alike.

    A rule is drawn around slopes(value) · vector(user), so it reaches users never seen there.
    """

    def __init__(
        self, keys: Keys, odds: float, values: Rows, size: int, owners: Rows, vectors: Singles
    ) -> None:
        super().__init__(keys, odds)
        examples = self.examples()
        self.values, self.owners = values, owners[examples]
        self.of_value = [np.flatnonzero(values[examples] == value) for value in range(size)]
        self.vectors = vectors  # which the sampler changes in place
        self.slopes = np.zeros((size, WIDTH), np.float32)
        self.own = self.drawn  # the part of each adjustment that tastes do not give

    def log_odds(self, residual: Singles, weight: Singles) -> float:
        totals = self.totals(residual, weight)
        return max(_log_odds(self.evidence(*totals)), _log_odds(self._of_slopes(*totals)[0]))

    def draw(self, residual: Singles, weight: Singles, rng: np.random.Generator) -> None:
        self.drawn = self.own + self._centres()  # the vectors have moved, and the residuals too
        super().draw(residual, weight, rng)

    def _draw(self, total: Floats, count: Floats, rng: np.random.Generator) -> Floats:
        evidence, values, axes, pulls = self._of_slopes(total, count)
        variance = _choose(evidence, rng)
        spread = variance / (1 + variance * values)
        turned = pulls * spread + rng.standard_normal(pulls.shape) * np.sqrt(spread)
        self.slopes = np.einsum("vab,vb->va", axes, turned).astype(np.float32)
        centres = self._centres()
        # New slopes move each rule's mean, and its last value goes along, at the same distance.
        shift = (
            (self.drawn - self.own - centres) * count * self.variance / (1 + count * self.variance)
        )
        self.own = self._draw_own(total - count * centres, count, self.own + shift, rng)
        return self.own + centres

    def _of_slopes(self, total: Floats, count: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The evidence for the slopes' variance, and their normal equations in diagonal form."""
        damping = 1 / (1 + self.variance * count)
        total, count = total * damping, count * damping
        parts = [(self.vectors.take(self.owners[at], 0), at) for at in self.of_value]
        values, axes = np.linalg.eigh([(part.T * count[at]) @ part for part, at in parts])
        pulls = np.einsum("vab,va->vb", axes, [total[at] @ part for part, at in parts])
        values = values.clip(0)
        widened = 1 + np.outer(VARIANCES, values)
        fit = VARIANCES * (pulls.ravel() ** 2 / widened).sum(1) - np.log(widened).sum(1)
        return self.prior + fit / 2, values, axes, pulls

    def _centres(self) -> Floats:
        centres = np.zeros(len(self.keys))
        for at, slopes in zip(self.of_value, self.slopes, strict=True):
            centres[at] = self.vectors.take(self.owners[at], 0) @ slopes
        return centres


def _log_odds(evidence: Floats) -> float:
    return float(np.logaddexp.reduce(evidence[1:]) - evidence[0])


def _choose(evidence: Floats, rng: np.random.Generator) -> float:
    return float(VARIANCES[np.argmax(evidence + rng.gumbel(size=len(evidence)))])


@kernel
def _add_up(
    rows: Rows, cells: Rows, residual: Singles, weight: Singles, total: Floats, count: Floats
) -> None:
    for n in range(len(rows)):
        total[cells[n]] += weight[rows[n]] * residual[rows[n]]
        count[cells[n]] += weight[rows[n]]


@kernel
def _subtract(rows: Rows, cells: Rows, change: Floats, residual: Singles) -> None:
    for n in range(len(rows)):
        residual[rows[n]] -= change[cells[n]]


@kernel
def _by_size(total: Floats, count: Floats) -> Floats:
    """Rules of nearly one size count together: four sizes an octave, from the float's bits."""
    sums, bits = np.zeros((3, _BUCKETS)), count.view(np.int64)
    for rule in range(len(count)):
        bucket = (bits[rule] >> 50) & (_BUCKETS - 1)
        sums[0, bucket] += 1
        sums[1, bucket] += count[rule]
        sums[2, bucket] += total[rule] ** 2 / count[rule]
    return sums
