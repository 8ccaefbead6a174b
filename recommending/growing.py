"""New candidate rules, from what the present ones leave unexplained.

A rule is lengthened by the attributes that best split its residuals, by the score test
z² = (G' − G·H'/H)² / (H'·(1 − H'/H) + 1). G sums the residuals of the rows that match the rule, H
their variance, and G' and H' are the same where the attribute is true too.
"""

from functools import lru_cache
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.base.partitions import in_parallel
from ontomine.cases.bits import ONE, Bits, kernel
from ontomine.recommending.lanes import LANES
from ontomine.recommending.likelihood import WHOLE, Floats, Longs
from ontomine.recommending.rules import LONGEST, NONE, Ints, ScoringRules
from ontomine.recommending.scoring import matching

CELLS = 1 << 18  # rules × attributes that one task tests
_PAIRS = 256  # of attributes, compared at a time
WEAKEST = 0.2  # one-sided p-value


class Rows(NamedTuple):
    """The attributes that may be in a premise, as bits and as a list for each row."""

    true: Bits  # word × attribute
    starts: Longs
    attributes: Ints
    usable: int  # how many attributes are true of any row


class Residuals(NamedTuple):
    """Those of conclusion c are at starts[c] : starts[c + 1]."""

    starts: Longs
    rows: Ints
    values: Ints


def list_rows(true: Bits) -> Rows:
    starts = np.zeros(len(true) * LANES + 1, np.int64)
    attributes = np.empty(int(np.bitwise_count(true).sum()), np.int32)
    _list_rows(true, starts, attributes)
    return Rows(true, starts, attributes, int(true.any(axis=0).sum()))


def by_conclusion(lumps: Ints, attributes: int, unit: float) -> Residuals:
    """The residuals, counted in observations of which each has the importance `unit`."""
    conclusions = lumps[:, 0].astype(np.min_scalar_type(attributes))  # narrow keys sort by radix
    order = np.argsort(conclusions, kind="stable")
    starts = np.concatenate([[0], np.bincount(conclusions, minlength=attributes).cumsum()])
    return Residuals(starts, lumps[:, 1][order], (lumps[:, 2][order] / unit).astype(np.int32))


def lengthen(
    rows: Rows, residuals: Residuals, rules: ScoringRules, most: int, rate: float
) -> tuple[ScoringRules, Longs]:
    """For each rule, up to `most` rules with one more attribute and no weight, and their ranks.

    They pass Benjamini and Hochberg's test at a false discovery rate that may be very lax. So a
    conclusion that much bears on gets many weak rules, and one that is all but random hardly any.
    """
    premises, conclusions, width = rules.premises, rules.conclusions, rows.true.shape[1]
    most = min(most, width)
    bars = _bars(width, rate / max(1, rows.usable))
    step = max(1, min(CELLS // width, len(conclusions) // 4))

    def best(start: int) -> tuple[Ints, Ints, Longs]:
        part = slice(start, start + step)
        evidence = np.zeros((len(conclusions[part]), width), np.float32)
        _test(rows, residuals, premises[part], conclusions[part], evidence)
        descending = np.sort(evidence)[:, ::-1]
        least = np.where(descending >= bars, descending, np.inf).min(axis=1, initial=np.inf)
        parents, added = np.nonzero(evidence >= np.maximum(least, descending[:, most - 1])[:, None])
        order = np.lexsort((-evidence[parents, added], parents))
        rank = np.arange(len(order)) - np.searchsorted(parents, parents)
        parents, added = parents[order[rank < most]], added[order[rank < most]]
        longer = premises[part][parents]
        longer[:, LONGEST - 1] = added
        return longer, conclusions[part][parents], rank[rank < most]

    parts = in_parallel(best, range(0, max(1, len(conclusions)), step))
    longer, concluded, ranks = map(np.concatenate, zip(*parts, strict=True))
    longer = trimmed(rows.true, longer)
    return ScoringRules(longer, concluded, np.zeros(len(ranks), np.int32)), ranks


@lru_cache(maxsize=8)
def _bars(tests: int, rate: float) -> NDArray[np.float64]:
    """The z² that the best, the second best and so on must reach."""
    tails = np.minimum(rate * np.arange(1, tests + 1) / 2, WEAKEST)
    return np.square(list(map(NormalDist().inv_cdf, tails.tolist())))


def trimmed(true: Bits, premises: Ints) -> Ints:
    """Without any attribute that another of its premise implies, such as a wider band."""
    for narrow, wide in permutations(range(LONGEST), 2):
        both = np.flatnonzero((premises[:, [narrow, wide]] != NONE).all(axis=1))
        for start in range(0, len(both), _PAIRS):
            some = both[start : start + _PAIRS]
            exceptions = true[:, premises[some, narrow]] & ~true[:, premises[some, wide]]
            premises[some[~exceptions.any(axis=0)], wide] = NONE
    return -np.sort(-premises)


def variances(rows: Rows, residuals: Residuals, rules: ScoringRules) -> Floats:
    """H for each rule, which is also how sharply the likelihood bends along its weight."""
    found = np.zeros(len(rules), np.float32)
    _variances(rows.true, residuals, rules.premises, rules.conclusions, found)
    return found


@kernel
def _variances(
    true: Bits, residuals: Residuals, premises: Ints, conclusions: Ints, found: Floats
) -> None:
    for rule in range(len(conclusions)):
        total, c = 0, conclusions[rule]
        w, word = -1, np.uint64(0)
        for entry in range(residuals.starts[c], residuals.starts[c + 1]):
            row = residuals.rows[entry]
            if row >> 6 != w:
                w = row >> 6
                word = matching(true, w, premises, rule)
            total += abs(residuals.values[entry]) * np.int64((word >> np.uint64(row & 63)) & ONE)
        found[rule] = total / (2 * WHOLE)


@kernel
def _list_rows(true: Bits, starts: Longs, attributes: Ints) -> None:
    for w in range(len(true)):
        for j in range(LANES):
            end = starts[w * LANES + j]
            for a in range(true.shape[1]):
                if (true[w, a] >> np.uint64(j)) & ONE:
                    attributes[end] = a
                    end += 1
            starts[w * LANES + j + 1] = end


@kernel
def _test(
    rows: Rows, residuals: Residuals, premises: Ints, conclusions: Ints, evidence: Floats
) -> None:
    # One addition serves both sums: G in the high half of a word and H in the low half.
    unit = 1 << 12
    sums = np.empty(evidence.shape[1], np.int64)
    for rule in range(len(conclusions)):
        for a in range(len(sums)):
            sums[a] = 0
        total, w, word = 0, -1, np.uint64(0)
        c = conclusions[rule]
        for entry in range(residuals.starts[c], residuals.starts[c + 1]):
            row = residuals.rows[entry]
            if row >> 6 != w:
                w = row >> 6
                word = matching(rows.true, w, premises, rule)
            if (word >> np.uint64(row & 63)) & ONE:
                value = residuals.values[entry] // (WHOLE // unit)
                both = (value << 32) + abs(value) // 2
                total += both
                for place in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
                    sums[np.uint32(rows.attributes[place])] += both
        variance = (total & 0xFFFFFFFF) + 1
        for a in range(len(sums)):
            share = (sums[a] & 0xFFFFFFFF) / variance
            excess = ((sums[a] >> 32) - share * (total >> 32)) / unit
            evidence[rule, a] = excess * excess / (variance / unit * share * (1 - share) + 1)
