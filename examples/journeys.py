"""A year of purchases, in two halves with known differences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.examples.market import BATCH, subscriber_ids

HALVES = (np.datetime64("2025-01-01", "s"), np.datetime64("2025-07-01", "s"))
DAYS = 180  # with purchases, in each half


@dataclass(frozen=True)
class Journey:
    """Offers that a share of subscribers buy on different days, in this order."""

    steps: tuple[str, ...]  # each names the offers bought together
    shares: tuple[float, float]  # in each half


@dataclass(frozen=True)
class Mood:
    """Offers that buyers rate higher, or lower, on these days (Monday is 1) and in these hours."""

    offers: frozenset[str]
    stars: float
    days: range = range(1, 8)
    hours: range = range(24)


@dataclass(frozen=True)
class Shop:
    popularity: Mapping[str, float]
    impulses: float  # purchases outside journeys, for a subscriber in a half
    journeys: Sequence[Journey]
    stackable: frozenset[str] = frozenset()  # may be bought several at a time
    moods: Sequence[Mood] = ()  # with any, buyers rate their purchases

    def tables(self, subscribers: int, seed: int) -> Iterator[pa.Table]:
        offers = pa.array(list(self.popularity))
        stackable = np.array([offer in self.stackable for offer in self.popularity])
        for half, first_day in enumerate(HALVES):
            for start in range(0, subscribers, BATCH):
                rng = np.random.default_rng([seed, start, 1 + half])
                draws = self._purchases(half, min(BATCH, subscribers - start), rng)
                buyer, day, offer = map(np.concatenate, zip(*draws, strict=True))
                minutes = day * 1440 + rng.integers(7 * 60, 23 * 60, len(day))
                columns = {
                    "subscriber": subscriber_ids(start + buyer),
                    "item": offers.take(offer),
                    "time": first_day + 60 * minutes,
                    "quantity": 1 + rng.poisson(0.6 * stackable[offer]),
                }
                if self.moods:
                    columns["rating"] = self._stars(
                        buyer, offer, columns["time"], [seed, start], rng
                    )
                yield pa.table(columns).take(np.argsort(minutes, kind="stable"))

    def _stars(
        self,
        buyer: NDArray[Any],
        offer: NDArray[Any],
        time: NDArray[Any],
        batch: list[int],
        rng: np.random.Generator,
    ) -> NDArray[np.int8]:
        """Offers and buyers keep their leanings in both halves."""
        quality = np.random.default_rng([batch[0], 0, 3]).normal(3.4, 0.35, len(self.popularity))
        leniency = np.random.default_rng([*batch, 4]).normal(0, 0.4, BATCH)
        stars = rng.normal(quality[offer] + leniency[buyer], 0.6)
        days, hours = np.divmod(time.astype("datetime64[h]").astype(np.int64), 24)
        for mood in self.moods:
            chosen = np.array([name in mood.offers for name in self.popularity])[offer]
            now = np.isin((days + 3) % 7 + 1, mood.days) & np.isin(hours, mood.hours)
            stars += mood.stars * (chosen & now)
        return np.asarray(stars.round().clip(1, 5), np.int8)

    def _purchases(
        self, half: int, size: int, rng: np.random.Generator
    ) -> Iterator[tuple[NDArray[Any], ...]]:
        """Columns of buyers, days and offers."""
        offers, weights = list(self.popularity), np.array(list(self.popularity.values()))
        buyer = np.repeat(np.arange(size), rng.poisson(self.impulses, size))
        day = rng.integers(DAYS, size=len(buyer))
        yield buyer, day, rng.choice(len(offers), len(buyer), p=weights / weights.sum())
        for journey in self.journeys:
            buyer = np.flatnonzero(rng.random(size) < journey.shares[half])
            waits = rng.integers(1, DAYS // len(journey.steps), (len(journey.steps), len(buyer)))
            for step, day in zip(journey.steps, waits.cumsum(axis=0), strict=True):
                for offer in step.split():
                    yield buyer, day, np.full(len(buyer), offers.index(offer))
