"""4ft-quantifiers: tests on fourfold tables (a, b, c, d), many tables at a time.

Tests run in floating point, and a table that comes near its threshold is tested again in whole
numbers. A zero denominator is false.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from ontomine.base.settings import exact
from ontomine.cases.bits import Mask
from ontomine.mining import fisher
from ontomine.mining.counting import Counts
from ontomine.mining.fisher import Floats

_NEAR = 1e-9
_EXACT_TRIALS = 2_000  # with more, a tail does not equal a level that anyone would write


class Table(NamedTuple):
    """The rows with φ and ψ, with φ alone, with ψ alone, and with neither."""

    a: Counts
    b: Counts
    c: Counts
    d: Counts

    def take(self, chosen: Any) -> "Table":
        return Table(*(cell[chosen] for cell in self))

    def direction(self) -> Counts:
        """The sign of ad − bc, which is that of lift − 1."""
        return np.asarray(np.sign(self.a * self.d - self.b * self.c))

    def dependence(self) -> Floats:
        """ln p of Fisher's test, in the direction that each table shows."""
        a, b, c, d = np.where(self.direction() < 0, (self.b, self.a, self.d, self.c), self)
        return fisher.log_p(a, b, c, d)


Ratio = Callable[[Any, Any, Any, Any], tuple[Any, Any]]

# Successes and trials, for each family of a founded, a lower and an upper critical quantifier.
_FAMILIES: dict[str, Ratio] = {
    "implication": lambda a, b, c, d: (a, a + b),
    "double_implication": lambda a, b, c, d: (a, a + b + c),
    "equivalence": lambda a, b, c, d: (a + d, a + b + c + d),
}


def family(name: str) -> str:
    """ "implication" for lower_critical_implication; otherwise the name itself."""
    return name.removeprefix("founded_").rpartition("critical_")[2]


def holds(name: str, parameter: float, table: Table, alpha: float = 0.05) -> Mask:
    p, (a, b, c, d) = exact(parameter), table
    if name.startswith("founded_"):
        return _reaches(_FAMILIES[family(name)], p, table)
    if "critical" in name:
        successes, trials = _FAMILIES[family(name)](*table)
        if name.startswith("lower"):
            return np.asarray((trials > 0) & _tail_within(successes, trials, p, alpha))
        return np.asarray((trials > 0) & ~_tail_within(trials - successes, trials, 1 - p, alpha))
    match name:
        case "base":
            return a >= parameter
        case "support":
            return _reaches(lambda a, b, c, d: (a, a + b + c + d), p, table)
        case "above_average":
            return _reaches(_lift, 1 + p, table)
        case "below_average":
            return _reaches(_lift, 1 - p, table, sign=-1)
        case "outside_average":
            return holds("above_average", parameter, table) | holds(
                "below_average", parameter, table
            )
        case "e_quantifier":
            missed = _reaches(lambda a, b, c, d: (b, a + b), p, table, sign=-1)
            return missed & _reaches(lambda a, b, c, d: (c, c + d), p, table, sign=-1)
        case "fisher":
            passing = _fisher(table, parameter)
        case "chi_square":
            passing = _reaches(
                _chi_square, Fraction(NormalDist().inv_cdf(parameter / 2) ** 2), table
            )
        case _:
            assert name == "simple_deviation"
            odds = _reaches(lambda a, b, c, d: (a * d, b * c), Fraction(2**parameter), table)
            passing = odds | (b * c == 0)
    return np.asarray(passing & (a * d > b * c))


def measure(name: str, parameter: float, table: Table) -> Floats:
    """What a quantifier compares with its threshold: a ratio, a statistic or a tail probability."""
    a, b, c, d = (cell.astype(np.float64) for cell in table)
    with np.errstate(all="ignore"):
        if name.startswith("founded_"):
            return np.asarray(np.divide(*_FAMILIES[family(name)](a, b, c, d)))
        if "critical" in name:
            successes, trials = _FAMILIES[family(name)](*table)
            if name.startswith("lower"):
                return _tail(successes, trials, parameter)
            return _tail(trials - successes, trials, 1 - parameter)
        if name == "fisher":
            return np.exp(fisher.log_p(a, b, c, d))
        if name == "e_quantifier":
            return np.maximum(b / (a + b), c / (c + d))
        ratios = {
            "support": (a, a + b + c + d),
            "lift": _lift(a, b, c, d),
            "chi_square": _chi_square(a, b, c, d),
            "simple_deviation": (a * d, b * c),
        }
        return np.asarray(np.divide(*ratios[name]))


def _lift(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any]:
    return a * (a + b + c + d), (a + b) * (a + c)


def _chi_square(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any]:
    return (a + b + c + d) * (a * d - b * c) ** 2, (a + b) * (c + d) * (a + c) * (b + d)


def _reaches(ratio: Ratio, bound: Fraction, table: Table, sign: int = 1) -> Mask:
    """ratio ≥ bound, or with a negative sign, ratio ≤ bound."""
    above, below = ratio(*(cell.astype(np.float64) for cell in table))
    margin = sign * (above - float(bound) * below)
    found = margin >= 0
    if len(near := np.flatnonzero(np.abs(margin) < _NEAR * above)):
        top, bottom = ratio(*(cell[near].astype(object) for cell in table))
        found[near] = sign * (top * bound.denominator - bottom * bound.numerator) >= 0
    return np.asarray(found & (below > 0))


def _tail(successes: Counts, trials: Counts, p: float) -> Floats:
    """P(Bin(trials, p) ≥ successes)."""
    from scipy.special import betainc

    return np.where(successes > 0, betainc(np.maximum(successes, 1), trials - successes + 1, p), 1)


def _tail_within(successes: Counts, trials: Counts, p: Fraction, alpha: float) -> Mask:
    def tail(row: int) -> Fraction:
        n, hit, miss = int(trials[row]), p.numerator, p.denominator - p.numerator
        ways = (math.comb(n, k) * hit**k * miss ** (n - k) for k in range(successes[row], n + 1))
        return Fraction(sum(ways), p.denominator**n)

    return _within(_tail(successes, trials, float(p)), alpha, trials, tail)


def _fisher(table: Table, alpha: float) -> Mask:
    def tail(row: int) -> Fraction:
        a, b, c, d = (int(cell[row]) for cell in table)
        ways = (math.comb(a + c, a + i) * math.comb(b + d, b - i) for i in range(min(b, c) + 1))
        return Fraction(sum(ways), math.comb(a + b + c + d, a + b))

    tails = np.exp(fisher.log_p(*table, level=math.log(alpha) + 1e-6))
    return _within(tails, alpha, np.sum(table, axis=0), tail)


def _within(tails: Floats, alpha: float, trials: Counts, tail: Callable[[int], Fraction]) -> Mask:
    found = tails <= alpha
    for row in np.flatnonzero((abs(tails - alpha) < _NEAR * alpha) & (trials <= _EXACT_TRIALS)):
        found[row] = tail(int(row)) <= exact(alpha)
    return found
