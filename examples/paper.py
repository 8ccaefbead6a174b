"""A random operator of the size that Palchunov et al. (2016) report.

It has 1,200 plans, 90 services and 90 usage measures, and 20 planted rules.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from ontomine.examples.market import Band, Habit, Market, Measure

ACTIVITIES = (
    "calls", "browsing", "texts", "video", "music", "games", "chat", "social", "maps", "mail",
    "uploads", "tethering", "videoCalls", "foreignCalls", "payments",
)  # fmt: skip
OCCASIONS = ("Morning", "Afternoon", "Evening", "Night", "Weekend", "Abroad")
EVERYDAY = 12  # the first measures, which most subscribers have
SEGMENTS, FAMILIES, PLANS, SERVICES, PERKS, PLANTED = 20, 50, 1200, 90, 30, 20
ALLOWANCES = {"Gb": (5, 20, 60), "Minutes": (200, 600, 1500), "Texts": (50, 200, 1000)}


@dataclass(frozen=True)
class Entry:
    """A line of the catalogue: a family of plans, or an offer."""

    name: str
    parent: str
    perks: frozenset[str]
    allowances: dict[str, int] = field(default_factory=dict)
    profit: float = 0
    loss: float = 0


class PaperOperator:
    def __init__(self, seed: int) -> None:
        self._rng = rng = np.random.default_rng(seed)
        names = (activity + occasion for activity, occasion in product(ACTIVITIES, OCCASIONS))
        self.measures = [self._measure(name, n < EVERYDAY) for n, name in enumerate(names)]
        self.bands = {band.name: band for band in self._bands()}
        self.perks = [f"Perk{n:02}" for n in range(PERKS)]
        self.families = {
            name: Entry(name, "Plan", self._some_perks())
            for name in (f"Family{n:02}" for n in range(FAMILIES))
        }
        self.plans = [self._plan(f"Plan{n:04}") for n in range(PLANS)]
        self.services = [self._service(n) for n in range(SERVICES)]
        self.barred = {
            family: frozenset(s.name for s in self.services if rng.random() < 0.012)
            for family in self.families
        }
        # Features that need two perks, and interests that any of five perks shows.
        self.pairs = {f"HasPair{n}": self.perks[n::15] for n in range(3)}
        self.interests = {f"Interest{n}": self.perks[n::6] for n in range(6)}
        self.market = Market(
            rng.dirichlet(np.full(SEGMENTS, 4)).tolist(),
            self.measures,
            self._long_tail(self.plans, first=1, offset=8),
            self._long_tail(self.services, first=0.09, offset=5),
            dict(self._providers()),
            {plan.name: self.barred[plan.parent] for plan in self.plans},
            [self._habit(perk) for perk in rng.permutation(self.perks)[:PLANTED].tolist()],
            pull=10,
        )

    def _measure(self, name: str, everyday: bool) -> Measure:
        rng = self._rng
        share = rng.uniform(0.35, 0.85) if everyday else rng.uniform(0.01, 0.08)
        users = np.minimum(share * rng.lognormal(-0.25, 0.8, SEGMENTS), 0.97)
        median = rng.choice([30, 60, 150, 400]) * rng.lognormal(0, 0.65, SEGMENTS)
        return Measure(name, users.tolist(), median.tolist(), spread=1)

    def _bands(self) -> Iterator[Band]:
        for number, measure in enumerate(self.measures):
            typical = float(np.median(measure.median))
            low, high, name = round(typical / 4), round(typical * 2), measure.name
            yield Band(_band_name("Some", measure), name, least=low)
            yield Band(_band_name("Heavy", measure), name, least=high)
            if number < EVERYDAY:
                yield Band(_band_name("Light", measure), name, below=low)

    def _some_perks(self) -> frozenset[str]:
        return frozenset(perk for perk in self.perks if self._rng.random() < 0.03)

    def _value(self, typical: float) -> tuple[float, float]:
        profit = typical * self._rng.lognormal(0, 0.4)
        return round(profit, 2), round(profit * self._rng.beta(1.5, 6), 2)

    def _plan(self, name: str) -> Entry:
        allowances = {
            unit: int(self._rng.choice([0, *steps], p=[0.6, 0.2, 0.12, 0.08]))
            for unit, steps in ALLOWANCES.items()
        }
        family = str(self._rng.choice(list(self.families)))
        return Entry(name, family, self._some_perks(), allowances, *self._value(9))

    def _service(self, number: int) -> Entry:
        perk = self.perks[number % PERKS]
        return Entry(f"Service{number:02}", "Service", frozenset({perk}), {}, *self._value(4))

    def _long_tail(self, offers: list[Entry], first: float, offset: int) -> dict[str, float]:
        ranks = self._rng.permutation(len(offers)).tolist()
        return {o.name: first * offset / (offset + r) for o, r in zip(offers, ranks, strict=True)}

    def _providers(self) -> Iterator[tuple[str, frozenset[str]]]:
        perks = {plan.name: plan.perks | self.families[plan.parent].perks for plan in self.plans}
        perks |= {service.name: service.perks for service in self.services}
        for perk in self.perks:
            yield f"Has{perk}", frozenset(offer for offer in perks if perk in perks[offer])
        for unit, steps in ALLOWANCES.items():
            for step in steps:
                enough = (plan.name for plan in self.plans if plan.allowances[unit] >= step)
                yield f"Has{step}{unit}", frozenset(enough)

    def _habit(self, perk: str) -> Habit:
        """Heavy use of two things, and for half of the habits some use of a third."""
        levels = ("Heavy", "Heavy", "Some")[: self._rng.integers(2, 4)]
        chosen = self._rng.permutation(EVERYDAY).tolist()
        names = (_band_name(level, self.measures[chosen[n]]) for n, level in enumerate(levels))
        return Habit(tuple(self.bands[name] for name in sorted(names)), f"Has{perk}", 0.85)


def _band_name(level: str, measure: Measure) -> str:
    return level + measure.name[0].upper() + measure.name[1:]
