"""A fitted model: a base for each user and item, and rules that adjust it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from ontomine.cases.bits import Rows
from ontomine.recommending.ratings.design import USER, Encoded, Family, Owners
from ontomine.recommending.ratings.effects import Keys
from ontomine.recommending.ratings.factorisation import Floats, Singles

_CHUNK = 1 << 16
_ARRAYS = ("keys", "adjustments", "counts", "examples", "usual_keys", "usual")


@dataclass(frozen=True)
class Effect:
    """The rules of one family."""

    family: Family
    keys: Keys
    adjustments: Floats  # in the units of ratings
    counts: NDArray[np.int64]
    examples: Rows  # a training row of each rule
    # The mean adjustment over the contexts, for each combination of the other facets.
    usual_keys: Keys = field(default_factory=lambda: np.empty(0, np.int64))
    usual: Floats = field(default_factory=lambda: np.empty(0))
    slopes: int = -1  # where the context's values begin among the other side's vectors
    share: float = 1  # its weight in an average

    def centred(self, training: Encoded) -> "Effect":
        """With its usual level, if its rules are about classes and so have many ratings each."""
        rest = apart_from_context(self.family)
        if any(kind not in ("group", "profile") for kind, _ in rest):
            return self
        if any((training.codes(facet) < 0).any() for facet in set(self.family) - set(rest)):
            return self  # the rows under none of its concepts set the level
        keys, cells = np.unique(training.keys(rest)[self.examples], return_inverse=True)
        usual = np.bincount(cells, self.adjustments * self.counts) / np.bincount(cells, self.counts)
        return replace(self, usual_keys=keys, usual=usual)


@dataclass(frozen=True)
class Fitted:
    mean: float
    low: float
    high: float
    # A vector for each rated user, a stranger, each trait, and each context value with slopes.
    users: Singles
    items: Singles
    rated: tuple[int, int]  # users and items
    effects: Sequence[Effect]
    averaged: bool = False

    def predict(self, rows: Encoded) -> Floats:
        base, terms = self.parts(rows)
        return np.asarray(sum(terms, base).clip(self.low, self.high))

    def parts(self, rows: Encoded) -> tuple[Floats, Iterator[Floats]]:
        """The base, and what each effect adds to it."""
        users = _vectors(self.users, self.rated[0], rows.users)
        items = _vectors(self.items, self.rated[1], rows.items)
        base = self.mean + _dots(users, rows.users.codes, items, rows.items.codes)
        for effect in self.effects:
            base += self._usual(effect, rows)
        return base, self._terms(rows, users, items)

    def _usual(self, effect: Effect, rows: Encoded) -> Floats:
        """What a class of items or users gets in the average context. It is part of the base."""
        if not len(effect.usual):
            return np.zeros(len(rows))
        found = _positions(rows.keys(apart_from_context(effect.family)), effect.usual_keys)
        return np.asarray(np.append(effect.usual, 0)[found])

    def _terms(self, rows: Encoded, users: Singles, items: Singles) -> Iterator[Floats]:
        shares = np.zeros(len(rows))
        for effect in self.effects if self.averaged else ():
            shares += effect.share * (matches(effect, rows) >= 0) * (effect.family[0] != USER)
        for effect in self.effects:
            keys = rows.keys(effect.family)
            term = np.append(effect.adjustments, 0)[_positions(keys, effect.keys)]
            term -= self._usual(effect, rows) * (keys >= 0)
            if self.averaged and effect.family[0] != USER:
                term *= effect.share / np.where(shares, shares, 1)
            if effect.slopes >= 0:
                term += self._by_taste(effect, rows, users, items, slice(None))
            yield term

    def adjustments(self, effect: Effect, training: Encoded) -> Floats:
        """Of each rule, with the part that comes from tastes."""
        if effect.slopes < 0:
            return effect.adjustments - self._usual(effect, training)[effect.examples]
        taste = self._by_taste(effect, training, self.users, self.items, effect.examples)
        return effect.adjustments + taste

    def _by_taste(
        self, effect: Effect, rows: Encoded, users: Singles, items: Singles, at: Rows | slice
    ) -> Floats:
        values = rows.context[effect.family[0][1]][at]
        if USER in effect.family:
            dots = _dots(users, rows.users.codes[at], self.items, effect.slopes + values)
        else:
            dots = _dots(items, rows.items.codes[at], self.users, effect.slopes + values)
        return dots * (values >= 0)

    def save(self, path: Path) -> None:
        about = [self.mean, self.low, self.high, self.rated, self.averaged]
        about.append([(e.family, e.slopes, e.share) for e in self.effects])
        columns = (getattr(effect, name) for effect in self.effects for name in _ARRAYS)
        np.savez(path, np.array(json.dumps(about)), self.users, self.items, *columns)

    @classmethod
    def load(cls, path: Path) -> "Fitted":
        with np.load(path) as saved:
            about, users, items, *columns = saved.values()
        mean, low, high, rated, averaged, families = json.loads(str(about))
        effects = []
        for n, (family, slopes, share) in enumerate(families):
            arrays = dict(zip(_ARRAYS, columns[len(_ARRAYS) * n :], strict=False))
            facets = tuple((kind, number) for kind, number in family)
            effects.append(Effect(facets, **arrays, slopes=slopes, share=share))
        return cls(mean, low, high, users, items, tuple(rated), effects, averaged)


def matches(effect: Effect, rows: Encoded) -> Rows:
    """For each row, the number of its rule, or -1."""
    return _positions(rows.keys(effect.family), effect.keys)


def apart_from_context(family: Family) -> Family:
    return tuple(facet for facet in family if facet[0] != "context")


def _positions(keys: Keys, among: Keys) -> Rows:
    return np.asarray(pc.index_in(keys, pa.array(among)).fill_null(-1).to_numpy())


def _vectors(saved: Singles, rated: int, owners: Owners) -> Singles:
    traits: sparse.csr_array = owners.traits[rated:]
    strangers = saved[rated] + traits @ saved[rated + 1 :][: traits.shape[1]]
    return np.vstack([saved[:rated], strangers])


def _dots(left: Singles, of_left: Rows, right: Singles, of_right: Rows) -> Floats:
    dots = np.empty(len(of_left))
    for start in range(0, len(dots), _CHUNK):
        span = slice(start, start + _CHUNK)
        dots[span] = np.einsum("ij,ij->i", left[of_left[span]], right[of_right[span]])
    return dots
