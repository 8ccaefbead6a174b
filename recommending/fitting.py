"""Choose scoring rules and fit one weight to each, in rounds.

A round grows rules from the residuals and then refits every weight. The penalty is a prior, so it
decides much where examples are few and little where they are many. It is quadratic near zero
and linear beyond one, which leaves a strong rule its full weight. Among the many finer bands, few
matter and those much, so there it flattens like the logarithm of Cauchy's density.
"""

from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.base.partitions import in_parallel
from ontomine.base.progress import track
from ontomine.cases import bits
from ontomine.recommending import growing, likelihood
from ontomine.recommending.descent import Vector, minimise
from ontomine.recommending.growing import Residuals
from ontomine.recommending.likelihood import WHOLE, Examples, Pass
from ontomine.recommending.rules import (
    LONGEST,
    NONE,
    UNIT,
    Ints,
    ScoringRules,
    merged,
    single,
    whole,
)

PENALTIES = np.array([0.5, 5.0, 15.0, 15.0])  # by the length of the premise
BANDS, HOLDINGS = 25, 6  # true of a subscriber, beyond which the penalties on them rise
MOST_CROWDED = 4
STRICTNESS = (0.5, 1.5, 4.5)  # multiples of the penalties, among which a small job chooses
FEWEST = 3  # examples, for an attribute to be in a rule with a premise
FAINTEST = 0.1  # a weight of less than this many standard errors is dropped
TASK = 128  # words


class Effort(NamedTuple):
    """A small job needs many weak rules, fitted closely. A large one shows its strong ones soon."""

    rounds: int
    steps: int  # of the optimiser, in a round
    singles: int  # new rules with one attribute, for a conclusion in a round
    rate: float  # of false discoveries, among these
    longer_rate: float  # and among longer rules
    parents: int  # rules that are lengthened for each conclusion
    children: int  # and ways for each

    @staticmethod
    def of(examples: int, conclusions: int, shared: bool, fine: bool) -> "Effort":
        """`shared` says whether any conclusion is a group or feature, and not one offer."""
        rounds, steps = (5, 12) if examples <= 5000 else (4, 10) if examples <= 50_000 else (3, 8)
        room = 100 / max(1, conclusions)
        singles = int(np.clip(30 * room, 8, 40))
        longer = (min(2, room**3), 6, 6) if fine else (min(0.2, room**3), 3, 4)
        # Hundreds of offers are told apart by their features, and weak rules about each add noise.
        rate = room / 10 if shared and conclusions > 300 else min(3, 2 * room)
        return Effort(rounds, steps, singles, rate, *longer)


class Start(NamedTuple):
    """Where the first rounds have led."""

    rules: ScoringRules
    rounds: int
    strictness: float


class Fitter:
    """`premises` and `conclusions` say which attributes a rule may have there.

    The attributes from `stated` on are finer bands.
    """

    def __init__(
        self, examples: Examples, premises: NDArray[np.bool_], conclusions: NDArray[np.bool_],
        stated: int,
    ) -> None:  # fmt: skip
        self.examples, self.stated = examples, stated
        choices, importance = examples.choices, examples.importance.astype(np.float64)
        # What one observation weighs, given that examples differ in importance.
        self.unit = float(np.square(importance).sum() / importance.sum())
        true = choices.true[0]
        counts = bits.count(true.T)
        self.rows = growing.list_rows(true * (premises & (counts >= FEWEST)))
        # Where records are long, more rules match at once, and each must say less.
        offers = slice(choices.first, choices.first + len(choices.kinds))
        bands, holdings = (
            counts[each].sum() / importance.size for each in (slice(offers.start), offers)
        )
        self.crowding = np.ones(len(premises) + 1)  # of each attribute, and last of NONE
        self.crowding[: choices.first] = np.clip(bands / BANDS, 1, MOST_CROWDED)
        self.crowding[choices.first : stated] = np.clip(holdings / HOLDINGS, 1, 2.5)
        self.crowding[stated:-1] = MOST_CROWDED
        self.prior = np.zeros(len(premises))
        self.prior[offers] = _popularity(examples)
        self.gains = _gains(examples)
        self.wanted = np.flatnonzero(conclusions).astype(np.int32)
        self.common = np.flatnonzero(conclusions & (self.gains >= FEWEST)).astype(np.int32)
        shared, fine = bool((self.common >= offers.stop).any()), bool(premises[stated:].any())
        self.effort = Effort.of(int(np.count_nonzero(importance)), len(self.common), shared, fine)

    def only(self, counted: NDArray[np.bool_]) -> "Fitter":
        """With the other examples sitting out."""
        part = copy(self)
        part.examples = self.examples._replace(importance=self.examples.importance * counted)
        return part

    def first_round(self) -> ScoringRules:
        return self._refit(*self._grown(self.plain(self.wanted)), STRICTNESS[1])

    def rehearse(self, spare: NDArray[np.bool_], first: ScoringRules | None = None) -> Start:
        """The first two rounds without the spare examples, which then choose the penalty."""
        trial, judge = self.only(~spare), self.only(spare)
        rules, residuals = trial._grown(first or trial.first_round())
        tried = [trial._refit(rules, residuals, each) for each in STRICTNESS]
        fits = [judge.likelihood(each)[0] for each in tried]
        return Start(tried[np.argmax(fits)], 2, _peak(fits))

    def fit(self, start: Start | None = None) -> ScoringRules:
        """Every conclusion has a rule with no premise, and these come first."""
        rules, done, strictness = start or Start(self.plain(self.wanted), 0, 1.0)
        for _ in track(range(self.effort.rounds - done), "Fitting weights"):
            rules = self._refit(*self._grown(rules), strictness)
        return rules

    def passes(self, rules: ScoringRules, lumps: bool = False) -> list[Pass]:
        words = np.arange(len(self.examples.hidden))
        tasks = np.split(words, words[TASK::TASK])
        if len(tasks) == 1:
            return [likelihood.run(self.examples, words, rules, lumps)]
        return list(
            in_parallel(lambda part: likelihood.run(self.examples, part, rules, lumps), tasks)
        )

    def plain(self, conclusions: Ints) -> ScoringRules:
        return single(np.full_like(conclusions, NONE), conclusions, whole(self.prior[conclusions]))

    def likelihood(self, rules: ScoringRules) -> tuple[float, Vector]:
        """Its logarithm in observations, and the gradient of that."""
        found = self.passes(rules)
        worth = self.examples.importance / (self.examples.sharpness * UNIT)
        fit = (np.concatenate([part.fit for part in found]) * worth).sum(dtype=np.float64)
        gradient = np.sum([part.gradient for part in found], axis=0)
        return float(fit) / self.unit, gradient / (WHOLE * self.unit)

    def _grown(self, rules: ScoringRules) -> tuple[ScoringRules, Residuals]:
        lumps = np.concatenate([found.lumps for found in self.passes(rules, lumps=True)])
        residuals = growing.by_conclusion(lumps, len(self.prior), self.unit)
        lengthen, effort = partial(growing.lengthen, self.rows, residuals), self.effort
        new, ranks = lengthen(self.plain(self.common), effort.singles, effort.rate)
        grown = [new]
        for length in range(1, LONGEST):
            promising = new.take(np.flatnonzero(ranks < (effort.parents if length == 1 else 1)))
            parents = merged(rules.take(_heaviest(rules, length, effort.parents)), promising)
            new, ranks = lengthen(parents, effort.children, effort.longer_rate)
            grown.append(new)
        return merged(rules, *grown), residuals

    def _refit(self, rules: ScoringRules, residuals: Residuals, strictness: float) -> ScoringRules:
        """Premises are centred: as a weight rises, its conclusion's plain rule makes up for it."""
        plain = rules.lengths == 0
        anchor = np.searchsorted(self.wanted, rules.conclusions)
        variance = growing.variances(self.rows, residuals, rules)
        share = np.where(plain, 0, variance / (variance[anchor] + 1e-3))
        penalty = PENALTIES[rules.lengths] * self.crowding[rules.premises].max(axis=1)
        penalty[~plain] *= strictness
        curvature = variance * (1 - share) + penalty
        centre = np.where(plain, self.prior[rules.conclusions], 0)
        banded = rules.premises[:, 0] >= self.stated

        def weights(move: Vector) -> Vector:
            return rules.weights / UNIT + move - np.bincount(anchor, move * share, len(move))

        def loss(move: Vector) -> tuple[float, Vector]:
            tried = weights(move)
            fit, slope = self.likelihood(rules.weighted(whole(tried)))
            off = tried - centre
            bend = np.where(banded, 1 + 4 * off**2, np.hypot(1, off))
            cost = np.where(banded, np.log(bend) / 8, bend)
            gradient = penalty * off / bend - slope
            return (penalty * cost).sum() - fit, gradient - share * gradient[anchor]

        fitted = weights(minimise(loss, curvature, self.effort.steps))
        matters = plain | (np.abs(fitted) * np.sqrt(curvature) >= FAINTEST)
        return rules.weighted(whole(fitted)).take(np.flatnonzero(matters))


def _peak(fits: list[float]) -> float:
    """The best strictness, on the parabola through the fits of the three that were tried."""
    bend = fits[0] - 2 * fits[1] + fits[2]
    place = 1 + (fits[0] - fits[2]) / (2 * bend) if bend < 0 else np.argmax(fits)
    return float(np.exp(np.interp(place, range(3), np.log(STRICTNESS))))


def _popularity(examples: Examples) -> Vector:
    """The logarithm of how often each offer was the hidden one, where it was a candidate.

    Those that never were one share the chance of one typical offer of their kind, which their
    features then move: one such offer is probably new, and a hundred are probably unwanted.
    """
    choices = examples.choices
    weights = examples.importance.ravel() / examples.importance[examples.importance > 0].mean()
    chosen = np.bincount(examples.hidden.ravel(), weights, len(choices.kinds))
    offered = bits.count(choices.eligible.T)
    rates = np.log((chosen + 0.5) / (offered + 1))
    for kind in np.unique(choices.kinds):
        known = rates[(choices.kinds == kind) & (offered > 0)]
        typical = known.mean() if len(known) else rates[offered > 0].min(initial=0)
        unheld = (choices.kinds == kind) & (offered == 0)
        rates[unheld] = typical - np.log(max(1, unheld.sum()))
    return np.asarray(rates)


def _gains(examples: Examples) -> Vector:
    """For each attribute, in how many examples the hidden offer may bring it."""
    choices = examples.choices
    hidden = np.bincount(examples.hidden[examples.importance > 0], minlength=len(choices.kinds))
    each = np.repeat(hidden, np.diff(choices.starts))
    gains = np.bincount(choices.changes, each, choices.true.shape[2]).astype(np.float64)
    gains[choices.first : choices.first + len(hidden)] += hidden
    return gains


def _heaviest(rules: ScoringRules, length: int, most: int) -> NDArray[np.intp]:
    """The rules of this length with the most weight, for each conclusion."""
    found = np.flatnonzero((rules.lengths == length) & (np.abs(rules.weights) > UNIT // 10))
    found = found[np.lexsort((-np.abs(rules.weights[found]), rules.conclusions[found]))]
    conclusions = rules.conclusions[found]
    return found[np.arange(len(found)) - np.searchsorted(conclusions, conclusions) < most]
