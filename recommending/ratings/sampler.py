"""Fits the base predictor and the context rules together, by Gibbs sampling from a fixed seed.

Fitting them together matters: a base fitted first would have absorbed part of each rating, and
the rules would learn from what was left.
"""

from collections.abc import Mapping

import numpy as np
from threadpoolctl import threadpool_limits

from ontomine.base.progress import track
from ontomine.cases.bits import Rows
from ontomine.recommending.ratings.design import ITEM, USER, Design, Family
from ontomine.recommending.ratings.effects import Groups, TasteGroups
from ontomine.recommending.ratings.factorisation import (
    WIDTH,
    Floats,
    Product,
    Side,
    Singles,
    implicit_features,
)
from ontomine.recommending.ratings.fitted import Effect, Fitted

BURN_IN = 20
SCREENINGS = (4, BURN_IN - 1)  # the sweeps at which families may join
LEAST_REPEATS = 0.02  # of a family's rows; with fewer, its rules cannot be told from noise
MOST_SLOPES = 32  # values of a factor
STEADINESS = 20  # how many ratings' worth of belief that a user is as noisy as the others


def fit(design: Design, families: Mapping[Family, float], samples: int, seed: int) -> Fitted:
    """`families` gives the prior odds of each, in the order in which they are tried."""
    import scipy.linalg  # noqa: F401 (the kernels use its BLAS, which must be loaded to be limited)

    with threadpool_limits(1):  # threads slow small matrices down, and reorder their sums
        return _fit(design, families, samples, seed)


def _fit(design: Design, families: Mapping[Family, float], samples: int, seed: int) -> Fitted:
    chain = _Chain(design, np.random.default_rng(seed))
    product, sums = None, dict[Family, Floats]()
    for sweep in track(range(BURN_IN + samples), "Fitting ratings"):
        chain.sweep()
        if sweep in SCREENINGS:
            chain.screen(families)
        if sweep >= BURN_IN:
            if product is None:
                product = Product(*chain.vectors())
            else:
                product.add(*chain.vectors())
            for family, groups in chain.joined.items():
                sums[family] = sums.get(family, 0) + groups.mean
    assert product is not None
    product.compress()
    rating, unit = design.rating, chain.scale / samples
    slopes = chain.slope_rows()
    effects = []
    for family, groups in chain.joined.items():
        rules = groups.keys, sums[family] * unit, np.bincount(groups.cells), groups.examples()
        effects.append(Effect(family, *rules, slopes=slopes.get(family, -1)).centred(chain.rows))
    span = float(rating.mean()), float(rating.min()), float(rating.max())
    rated = len(design.users), len(design.items)
    return Fitted(*span, product.left * np.float32(unit), product.right, rated, effects)


class _Chain:
    def __init__(self, design: Design, rng: np.random.Generator) -> None:
        self.design, self.rows, self.rng = design, design.training, rng
        self.scale = float(design.rating.std())
        self.residual = ((design.rating - design.rating.mean()) / (self.scale or 1)).astype("f4")
        self.weight = np.full(len(self.rows), 1.5, np.float32)  # the precision of each rating
        self.precision = 1.5
        users, items = self.rows.users, self.rows.items
        implicit = implicit_features(users.codes, items.codes, (len(users.terms), len(items.terms)))
        self.sides = {
            USER: Side(users.codes, items.codes, users.traits, implicit[0], rng),
            ITEM: Side(items.codes, users.codes, items.traits, implicit[1], rng),
        }
        self.joined: dict[Family, Groups] = {}
        self._shifted = {side: self._shifts_of_rows(side) for side in self.sides}

    def sweep(self) -> None:
        for own, other in ((USER, ITEM), (ITEM, USER)):
            shifts, shifted = self._slopes(own), self._shifted[own]
            self.sides[own].draw(self.sides[other], shifts, shifted, self.residual, self.weight)
        for groups in self.joined.values():
            groups.draw(self.residual, self.weight, self.rng)
        user, counts = self.rows.users.codes, np.diff(self.sides[USER].starts)
        squares = np.bincount(user, self.residual**2)
        own = (
            self.rng.gamma((STEADINESS + counts) / 2) / (STEADINESS + self.precision * squares) * 2
        )
        # The floor on the noise keeps single precision sound when ratings are exactly predictable.
        total = 0.1 + 1e-3 * len(user) + own @ squares / 2
        self.precision = self.rng.gamma(1 + len(user) / 2) / total
        self.weight = (self.precision * own).astype(np.float32)[user]

    def screen(self, families: Mapping[Family, float]) -> None:
        """Only families with evidence are kept in memory and sampled.

        Few ratings prove little about any one family and cost little, so more are let in.
        """
        least = np.clip(np.log(len(self.rows) / 10_000), -1.5, 2)
        for family in (family for family in families if family not in self.joined):
            groups = self._groups(family, families[family])
            repeats = len(groups.rows) - len(groups.keys)
            if repeats <= LEAST_REPEATS * len(groups.rows):
                continue
            if groups.log_odds(self.residual, self.weight) > least:
                self.joined[family] = groups
                groups.draw(self.residual, self.weight, self.rng)
        self._shifted = {side: self._shifts_of_rows(side) for side in self.sides}

    def _groups(self, family: Family, odds: float) -> Groups:
        keys, (kind, number), side = self.rows.keys(family), family[0], family[-1]
        if kind == "context" and len(family) == 2 and side in self.sides:
            size, values = len(self.design.factors[number].concepts), self.rows.context[number]
            if size <= MOST_SLOPES:
                owners = (self.rows.users if side == USER else self.rows.items).codes
                return TasteGroups(keys, odds, values, size, owners, self.sides[side].vectors)
        return Groups(keys, odds)

    def _with_slopes(self, side: tuple[str, int]) -> dict[Family, TasteGroups]:
        return {f: g for f, g in self.joined.items() if isinstance(g, TasteGroups) and side in f}

    def _slopes(self, side: tuple[str, int]) -> Singles:
        """Of each context value on this side's vectors, then a row of zeros for no value."""
        slopes = (groups.slopes for groups in self._with_slopes(side).values())
        return np.vstack([*slopes, np.zeros((1, WIDTH), np.float32)])

    def _shifts_of_rows(self, side: tuple[str, int]) -> Rows:
        some, first = self._with_slopes(side).values(), 0
        shifted = np.empty((len(self.rows), len(some)), np.int32)
        for column, groups in enumerate(some):
            shifted[:, column] = np.where(groups.values >= 0, first + groups.values, -1)
            first += len(groups.slopes)
        return shifted[self.sides[side].order]

    def slope_rows(self) -> dict[Family, int]:
        """Where `vectors` puts each family's slopes, among those of the other side."""
        rows = {}
        for own, other in ((USER, ITEM), (ITEM, USER)):
            first = len(self.sides[other].vectors) + 1 + len(self.sides[other].trait_slopes)
            for family, groups in self._with_slopes(own).items():
                rows[family], first = first, first + len(groups.slopes)
        return rows

    def vectors(self) -> tuple[Singles, Singles]:
        """Users as (bias, 1, tastes) and items as (1, bias, tastes): a product is a rating."""
        users, items = self.sides[USER], self.sides[ITEM]

        def stacked(side: Side, own: Singles, slopes: Singles, one: int) -> Singles:
            whole = np.insert(np.vstack([own, side.stranger()]), one, 1, 1)
            traits, slopes = (
                np.insert(side.trait_slopes, one, 0, 1),
                np.insert(slopes, 1 - one, 0, 1),
            )
            return np.vstack([whole, traits, slopes])

        return (
            stacked(users, users.vectors, self._slopes(ITEM), 1),
            stacked(items, items.means, self._slopes(USER), 0),
        )
