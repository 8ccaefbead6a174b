"""An invented market, and subscribers drawn from it whose usage drives the offers they hold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Usage = Mapping[str, NDArray[Any]]

BATCH = 131_072
DEAD_END = 0.02  # the appeal of a plan on which a wanted feature cannot be had at all


@dataclass(frozen=True)
class Measure:
    """A monthly figure: log-normal among those who use the thing at all, else 0."""

    name: str
    users: Sequence[float]  # their share of each segment
    median: Sequence[float]  # in each segment
    spread: float = 0.7
    decimals: int = 0
    most: float = np.inf
    includes: tuple[tuple[str, float], ...] = ()  # earlier measures, and how much of each

    def draw(self, segment: NDArray[Any], usage: Usage, rng: np.random.Generator) -> NDArray[Any]:
        rows = np.flatnonzero(rng.random(len(segment), np.float32) < np.take(self.users, segment))
        values = np.zeros(len(segment))
        values[rows] = rng.lognormal(np.log(self.median)[segment[rows]], self.spread)
        for part, factor in self.includes:
            values += factor * usage[part]
        values = np.minimum(values, self.most).round(self.decimals)
        return values if self.decimals else values.astype(np.int32)


@dataclass(frozen=True)
class Band:
    """The subscribers with `least <= measure < below`."""

    name: str
    measure: str
    least: float = -np.inf
    below: float = np.inf

    def holds(self, usage: Usage) -> Mask:
        return (usage[self.measure] >= self.least) & (usage[self.measure] < self.below)


@dataclass(frozen=True)
class Habit:
    """A planted rule: this share of those in all the bands go looking for the feature."""

    premise: tuple[Band, ...]
    feature: str
    share: float

    def applies(self, usage: Usage) -> Mask:
        return np.asarray(np.all([band.holds(usage) for band in self.premise], axis=0))


@dataclass(frozen=True)
class Batch:
    start: int
    usage: Usage
    plan: NDArray[Any]
    services: Mask  # service × subscriber


@dataclass(frozen=True)
class Market:
    segments: Sequence[float]  # shares
    measures: Sequence[Measure]
    plans: Mapping[str, float]  # popularity
    services: Mapping[str, float]  # the share who take one for no reason that usage shows
    providers: Mapping[str, frozenset[str]]  # feature → offers
    barred: Mapping[str, frozenset[str]]  # plan → services
    habits: Sequence[Habit]  # at most 63
    pull: float  # how much likelier a plan is chosen for each wanted feature that it includes
    regions: Sequence[str] = ()  # drawn evenly; bands see the measure "region" as a position here

    def batches(self, subscribers: int, seed: int) -> Iterator[Batch]:
        for start in range(0, subscribers, BATCH):
            rng = np.random.default_rng([seed, start])
            size = min(BATCH, subscribers - start)
            usage = self._usage(size, rng)
            wants = np.array([h.applies(usage) & (rng.random(size) < h.share) for h in self.habits])
            plan = self._choose_plans(wants, rng)
            yield Batch(start, usage, plan, self._choose_services(wants, plan, rng))

    def has(self, feature: str, batch: Batch) -> Mask:
        """Who has the feature, by the market's own tables and so with no reasoner."""
        plans, services = self._provides[feature]
        return np.asarray(plans[batch.plan] | batch.services[services].any(axis=0))

    def table(self, batch: Batch) -> pa.Table:
        subscriber, service = np.nonzero(batch.services.T)
        offsets = subscriber.searchsorted(np.arange(len(batch.plan) + 1)).astype(np.int32)
        services = pa.array(list(self.services)).take(service)
        columns = {
            "id": subscriber_ids(batch.start + np.arange(len(batch.plan))),
            "hasPlan": pa.array(list(self.plans)).take(batch.plan),
            "hasService": pa.ListArray.from_arrays(offsets, services),
            **batch.usage,
        }
        if self.regions:
            columns["region"] = pa.array(self.regions).take(batch.usage["region"])
        return pa.table(columns)

    def _usage(self, size: int, rng: np.random.Generator) -> Usage:
        segment = rng.choice(len(self.segments), size, p=self.segments)
        usage: dict[str, NDArray[Any]] = {}
        if self.regions:
            usage["region"] = rng.integers(len(self.regions), size=size)
        for measure in self.measures:
            usage[measure.name] = measure.draw(segment, usage, rng)
        return usage

    def _choose_plans(self, wants: Mask, rng: np.random.Generator) -> NDArray[Any]:
        """People with the same wants share one distribution over plans."""
        codes = (1 << np.arange(len(wants))) @ wants
        _, first, kind = np.unique(codes, return_index=True, return_inverse=True)
        weights = np.exp(wants[:, first].T @ np.log(self._appeal)) * list(self.plans.values())
        return _draw(weights, kind, rng)

    def _choose_services(self, wants: Mask, plan: NDArray[Any], rng: np.random.Generator) -> Mask:
        rates = np.array(list(self.services.values()))
        held = np.array([rng.random(len(plan), np.float32) < rate for rate in rates])
        held &= self._allowed.T[:, plan]
        for habit, wanted in zip(self.habits, wants, strict=True):
            plans, services = self._provides[habit.feature]
            weights = self._allowed * services * rates
            lacks = wanted & ~plans[plan] & ~held[services].any(axis=0)
            rows = np.flatnonzero(lacks & weights.any(axis=1)[plan])
            held[_draw(weights, plan[rows], rng), rows] = True
        return held

    @cached_property
    def _allowed(self) -> Mask:
        """Plan × service."""
        barred = (self.barred.get(plan, ()) for plan in self.plans)
        return np.array([[service not in bar for service in self.services] for bar in barred])

    @cached_property
    def _provides(self) -> dict[str, tuple[Mask, Mask]]:
        """The plans and the services that give each feature."""
        return {
            feature: (
                np.array([plan in offers for plan in self.plans]),
                np.array([service in offers for service in self.services]),
            )
            for feature, offers in self.providers.items()
        }

    @cached_property
    def _appeal(self) -> NDArray[np.float64]:
        """Habit × plan."""
        rows = []
        for plans, services in (self._provides[habit.feature] for habit in self.habits):
            can_add = self._allowed[:, services].any(axis=1)
            rows.append(np.select([plans, can_add], [self.pull, 1], DEAD_END))
        return np.array(rows)


def subscriber_ids(numbers: NDArray[Any]) -> pa.Array:
    return pc.binary_join_element_wise("s", pa.array(numbers + 1).cast(pa.string()), "")


def _draw(weights: NDArray[Any], rows: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    """A column for each of `rows`, as likely as its weight there. One search serves all rows."""
    totals = weights.sum(axis=1, keepdims=True)
    tickets = (weights / np.where(totals, totals, 1) * 2**32).astype(np.int64)
    ends = tickets.cumsum().reshape(tickets.shape)
    drawn = ends[rows, -1] - 1 - rng.integers(tickets.sum(axis=1)[rows])
    return np.asarray(ends.ravel().searchsorted(drawn, side="right") % weights.shape[1])
