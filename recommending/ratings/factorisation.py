"""The base predictor: Bayesian matrix factorisation, a Gibbs step at a time.

A rating is about bias(user) + bias(item) + tastes(user) · tastes(item). A user's or an item's
vector is drawn around a linear function of its traits and of whom or what it was rated with, so
one with no ratings still has a vector. Every variance is sampled too: nothing needs tuning.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ontomine.cases.bits import Rows, kernel

Singles = NDArray[np.float32]
Floats = NDArray[np.float64]

WIDTH = 16  # a bias and 15 tastes
IMPLICIT = 32  # directions kept of who rated what
KEPT_RANK = 48
# A draw lands across the mean from the last one (Adler's over-relaxation). The distribution is the
# same, and the errors of successive samples largely cancel.
OVERSHOOT = 0.8
FRESH = (1 - OVERSHOOT**2) ** 0.5


class Side:
    """The users or the items, each with a rating or more. Column 0 of `vectors` is the bias."""

    def __init__(
        self,
        own: Rows,
        other: Rows,
        traits: sparse.csr_array,
        implicit: Floats,
        rng: np.random.Generator,
    ) -> None:
        self.rng = rng
        self.order = np.argsort(own, kind="stable")
        self.places = np.argsort(self.order)
        self.other = other[self.order]
        counts = np.bincount(own)
        self.starts = np.append(0, counts.cumsum())
        activity = np.log1p(counts) - np.log1p(counts).mean()
        self.dense = np.column_stack([np.ones(len(counts)), activity, implicit]).astype(np.float32)
        self.traits = traits.astype(np.float32).tocsc()
        self._gram = self.dense.T.astype(np.float64) @ self.dense
        self._least_active = activity.min()
        self.slopes = np.zeros((self.dense.shape[1], WIDTH), np.float32)
        self.trait_slopes = np.zeros((traits.shape[1], WIDTH), np.float32)
        self.shrinkage, self.trait_shrinkage = np.ones(self.dense.shape[1]), np.full(WIDTH, 10.0)
        self.precision = np.full(WIDTH, 10.0)
        self.vectors = np.zeros((len(counts), WIDTH), np.float32)
        self.means = self.vectors.copy()  # given all else; they average with less noise

    def stranger(self) -> Singles:
        """The vector of one with no ratings, to which its traits' slopes are added."""
        return np.asarray(self.slopes[0] + self._least_active * self.slopes[1], np.float32)

    def draw(
        self, other: "Side", shifts: Singles, shifted: Rows, residual: Singles, weight: Singles
    ) -> None:
        """In row `order[n]`, the context adds `shifts[shifted[n]]` to the other side's vector."""
        prior = self.dense @ self.slopes + self.traits @ self.trait_slopes
        noise = self.rng.standard_normal(self.vectors.shape, np.float32)
        # Gathering first spares the kernel a cache miss a row.
        roots, ordered = np.sqrt(weight.take(self.order)), residual.take(self.order)
        _draw_vectors(
            self.starts, self.other, other.vectors, shifts, shifted, prior,
            self.precision, noise, roots, ordered, self.vectors, self.means,
        )  # fmt: skip
        ordered.take(self.places, out=residual, mode="wrap")
        self._draw_prior(self.vectors - prior)

    def _draw_prior(self, gap: Singles) -> None:
        """A slope's precision is its dimension's, times a shrinkage. All have vague priors."""
        rng, spread = self.rng, self.precision**-0.5
        gap += self.dense @ self.slopes
        covariance = np.linalg.inv(self._gram + np.diag(self.shrinkage))
        noise = np.linalg.cholesky(covariance) @ rng.standard_normal(self.slopes.shape)
        step = covariance @ (self.dense.T @ gap) - self.slopes
        self.slopes += (1 + OVERSHOOT) * step + FRESH * noise * spread
        gap -= self.dense @ self.slopes
        traits, slopes = self.traits, self.trait_slopes
        noise = rng.standard_normal(slopes.shape) * spread
        _draw_slopes(traits.indptr, traits.indices, self.trait_shrinkage, noise, gap, slopes)
        squares, trait_squares = self.slopes**2, (slopes**2).sum(0)
        total = (gap**2).sum(0) + self.shrinkage @ squares + self.trait_shrinkage * trait_squares
        count = len(gap) + len(squares) + len(slopes)
        self.precision = rng.gamma(1 + count / 2, size=WIDTH) / (0.1 + total / 2)
        self.shrinkage = rng.gamma(1 + WIDTH / 2, size=len(squares)) / (
            0.01 + squares @ self.precision / 2
        )
        self.trait_shrinkage = rng.gamma(1 + len(slopes) / 2, size=WIDTH) / (
            0.05 + trait_squares * self.precision / 2
        )


def implicit_features(user: Rows, item: Rows, shape: tuple[int, int]) -> tuple[Floats, Floats]:
    """The main directions of who rated what, whatever the rating, by subspace iteration."""
    rated = sparse.csr_array((np.ones(len(user), np.float32), (user, item)), shape)
    rated.data[:] = 1
    left, right = (sparse.diags_array(np.maximum(rated.sum(a), 1) ** -0.5) for a in (1, 0))
    scaled = left.power(0.5) @ rated @ right.power(0.5)
    basis = np.random.default_rng(0).standard_normal((shape[1], IMPLICIT + 8))
    for _ in range(4):
        basis = np.linalg.qr(scaled.T @ (scaled @ basis))[0]
    of_users, _, turn = np.linalg.svd(scaled @ basis, full_matrices=False)
    features = (
        left @ (rated @ (basis @ turn[:IMPLICIT].T)),
        right @ (rated.T @ of_users[:, :IMPLICIT]),
    )
    return features[0] / max(features[0].std(), 1e-9), features[1] / max(features[1].std(), 1e-9)


@dataclass
class Product:
    """A sum of products left @ right.T, kept at a low rank so that no sample need be stored."""

    left: Singles
    right: Singles

    def add(self, left: Singles, right: Singles) -> None:
        self.left, self.right = np.hstack([self.left, left]), np.hstack([self.right, right])
        if self.left.shape[1] > 2 * KEPT_RANK:
            self.compress()

    def compress(self) -> None:
        values, axes = np.linalg.eigh(_gram(self.right))
        keep = values > 1e-6 * values[-1]
        axes, lengths = axes[:, keep], np.sqrt(values[keep])
        spanned = axes * lengths
        main = np.linalg.eigh(spanned.T @ _gram(self.left) @ spanned)[1][:, -KEPT_RANK:]
        self.left = self.left @ (spanned @ main).astype(np.float32)
        self.right = self.right @ (axes / lengths @ main).astype(np.float32)


def _gram(vectors: Singles) -> Floats:
    return (vectors.T @ vectors).astype(np.float64)


@kernel
def _draw_vectors(
    starts: NDArray[np.int64],
    others: Rows,
    other_vectors: Singles,
    shifts: Singles,
    shifted: Rows,
    prior: Singles,
    precision: Floats,
    noise: Singles,
    roots: Singles,
    residual: Singles,
    vectors: Singles,
    means: Singles,
) -> None:
    """Each vector from its normal distribution given the other side. Residuals follow.

    The rows are in order of their owner, and `roots` are the square roots of their weights.
    """
    most = np.diff(starts).max()
    block, scaled = np.empty((most, WIDTH), np.float32), np.empty(most, np.float32)
    gram, system = np.empty((WIDTH, WIDTH), np.float32), np.empty((WIDTH, WIDTH))
    pull, step = np.empty(WIDTH), np.empty(WIDTH, np.float32)
    for one in range(len(vectors)):
        start, size = starts[one], starts[one + 1] - starts[one]
        for n in range(size):
            root, other = roots[start + n], others[start + n]
            scaled[n] = root * residual[start + n]
            for a in range(WIDTH):
                block[n, a] = root * other_vectors[other, a]
            block[n, 0] = root
            for factor in range(shifted.shape[1]):
                shift = shifted[start + n, factor]
                for a in range(WIDTH):
                    block[n, a] += root * shifts[shift, a]
        np.dot(block[:size].T, block[:size], gram)
        np.dot(block[:size].T, scaled[:size], step)
        for a in range(WIDTH):
            for b in range(WIDTH):
                system[a, b] = gram[a, b]
            system[a, a] += precision[a]
            pull[a] = step[a] + precision[a] * (prior[one, a] - vectors[one, a])
        for a in range(WIDTH):  # Cholesky, with the forward substitution
            for b in range(a + 1):
                rest = system[a, b]
                for c in range(b):
                    rest -= system[a, c] * system[b, c]
                system[a, b] = rest * system[b, b] if b < a else 1 / np.sqrt(max(rest, 1e-6))
            for b in range(a):
                pull[a] -= system[a, b] * pull[b]
            pull[a] *= system[a, a]
        for a in range(WIDTH - 1, -1, -1):
            mean, drawn = pull[a], (1 + OVERSHOOT) * pull[a] + FRESH * noise[one, a]
            for b in range(a + 1, WIDTH):
                mean -= system[b, a] * pull[b]
                drawn -= system[b, a] * step[b]
            pull[a], step[a] = mean * system[a, a], drawn * system[a, a]
            means[one, a] = vectors[one, a] + pull[a]
            vectors[one, a] += step[a]
        np.dot(block[:size], step, scaled[:size])
        for n in range(size):
            residual[start + n] -= scaled[n] / roots[start + n]


@kernel
def _draw_slopes(
    starts: Rows, members: Rows, shrinkage: Floats, noise: Floats, gap: Singles, slopes: Singles
) -> None:
    """One trait after another, since traits overlap."""
    step = np.empty(WIDTH)
    for trait in range(len(slopes)):
        size = starts[trait + 1] - starts[trait]
        for a in range(WIDTH):
            step[a] = -shrinkage[a] * slopes[trait, a]
        for n in range(starts[trait], starts[trait + 1]):
            for a in range(WIDTH):
                step[a] += gap[members[n], a]
        for a in range(WIDTH):
            step[a] = step[a] / (size + shrinkage[a]) + noise[trait, a] / np.sqrt(
                size + shrinkage[a]
            )
            slopes[trait, a] += step[a]
        for n in range(starts[trait], starts[trait + 1]):
            for a in range(WIDTH):
                gap[members[n], a] -= step[a]
