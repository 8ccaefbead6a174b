"""How likely the rules make each hidden offer, and which way their weights should move.

The chance of an offer is the softmax of its score among the subscriber's candidates. Sums are of
whole numbers, so they do not depend on how the work is shared out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.cases.bits import ONE, kernel, lowest_bit
from ontomine.recommending.lanes import LANES, above, aligned, load, plus, same, store, total, where
from ontomine.recommending.rules import NONE, Ints, ScoringRules
from ontomine.recommending.scoring import Choices, change, matching, score

Floats = NDArray[np.float32]
Longs = NDArray[np.int64]

WHOLE = 1 << 20  # a residual of one
# Residuals are handed on in lumps of at least this size, which makes them sparse without bias.
LUMP = WHOLE // 8


class Examples(NamedTuple):
    """Subscribers who each lack one offer that they hold. No candidate replaces another offer."""

    choices: Choices
    hidden: Ints  # word × lane
    importance: Floats  # word × lane, at most 1; 0 past the last row
    sharpness: Floats  # word × lane: from a score to a logarithm of odds


class Pass(NamedTuple):
    """What one pass over some words of the examples found."""

    gradient: Longs  # of the log likelihood, for each rule, times WHOLE
    fit: Floats  # word × lane: the log likelihood
    level: Floats  # word × lane: the logarithm of the softmax's denominator
    lumps: Ints  # (conclusion, row, observed less expected), if they were asked for


def run(examples: Examples, words: Longs, rules: ScoringRules, lumps: bool = False) -> Pass:
    choices = examples.choices
    attributes, offers = choices.true.shape[2], len(choices.kinds)
    gradient = np.zeros(len(rules), np.int64)
    fit, level = np.zeros((2, len(words), LANES), np.float32)
    # A row's residuals come to at most two, and each passes to all that its offer changes.
    most = 2 * (WHOLE // LUMP) * (1 + int(np.diff(choices.starts).max(initial=0)))
    found = np.empty(
        (len(words) * LANES * min(most, attributes) + attributes if lumps else 0, 3), np.int32
    )
    # The odds are needed only while the attributes' rows are not, and the cache is small.
    shared = aligned(attributes)
    odds = shared[choices.first : choices.first + offers].view(np.float32)
    scratch = _Scratch(shared, aligned(offers), odds, np.zeros(attributes, np.int32))
    count = _run(examples, words, *rules.columns, scratch, Pass(gradient, fit, level, found))
    return Pass(gradient, fit, level, found[:count].copy())


class _Scratch(NamedTuple):
    of_attributes: Ints
    of_offers: Ints
    odds: Floats
    carried: Ints  # of each attribute's residuals, what is too small for a lump yet


@kernel
def _run(
    examples: Examples, words: Longs, runs: Ints, premises: Ints, conclusions: Ints,
    weights: Ints, scratch: _Scratch, found: Pass,
) -> int:  # fmt: skip
    residuals, scores, odds, carried = scratch
    gradient, fit, level, lumps = found
    choices = examples.choices
    now, count = choices.true[0], 0
    for place in range(len(words)):
        w = words[place]
        score(choices, w, runs, premises, conclusions, weights, residuals, scores)
        _softmax(examples, w, scores, odds, fit[place], level[place])
        _attribute(choices, w, scores, residuals)
        for run in range(len(runs) - 1):
            word = matching(now, w, premises, np.int64(runs[run]))
            if word:
                for rule in range(runs[run], runs[run + 1]):
                    gradient[rule] += total(where(word, load(residuals, conclusions[rule])))
        for a in range(choices.first, len(carried) if len(lumps) else 0):
            left = above(load(residuals, a), same(0)) | above(same(0), load(residuals, a))
            carry = carried[a]
            while left:
                j = lowest_bit(left)
                left &= left - ONE
                lump = residuals[a, j]
                if -LUMP < lump < LUMP:
                    carry += lump
                    if -LUMP < carry < LUMP:
                        continue
                    lump, carry = carry, 0
                lumps[count, 0], lumps[count, 1], lumps[count, 2] = a, w * LANES + j, lump
                count += 1
            carried[a] = carry
    return count


@kernel
def _softmax(
    examples: Examples, w: int, scores: Ints, odds: Floats, fit: Floats, level: Floats
) -> None:
    """Put each offer's residual, observed less expected, in the place of its score."""
    eligible, sharpness = examples.choices.eligible[w], examples.sharpness[w]
    best, sums = np.empty(LANES, np.int32), np.empty(LANES, np.float32)
    for j in range(LANES):
        best[j], sums[j] = scores[examples.hidden[w, j], j], 0
    for o in range(len(scores)):
        if eligible[o]:
            for j in range(LANES):
                best[j] = max(best[j], scores[o, j])
    for o in range(len(scores)):
        if eligible[o]:
            for j in range(LANES):
                # exp(x) as exp(x / 64) squared six times: a call to exp would not vectorise.
                x = np.float32(np.int32(scores[o, j] - best[j])) * sharpness[j]
                x = max(x, np.float32(-32)) * np.float32(1 / 64)
                x = np.float32(1) + x + x * x * (np.float32(1 / 2) + x * np.float32(1 / 6))
                for _ in range(6):
                    x *= x
                odds[o, j] = x
                sums[j] += x
    for j in range(LANES):
        level[j] = best[j] * sharpness[j] + np.log(sums[j])
        fit[j] = scores[examples.hidden[w, j], j] * sharpness[j] - level[j]
        sums[j] = -WHOLE * examples.importance[w, j] / sums[j]
    for o in range(len(scores)):
        if eligible[o]:
            for j in range(LANES):
                scores[o, j] = np.int32(odds[o, j] * sums[j])
    for j in range(LANES):
        scores[examples.hidden[w, j], j] += np.int32(WHOLE * examples.importance[w, j])


@kernel
def _attribute(choices: Choices, w: int, of_offers: Ints, residuals: Ints) -> None:
    """Pass the residual of each offer on to the attributes that taking it would change."""
    first, true, eligible, kinds, starts, changes, columns, after = choices
    now = true[0, w]
    for a in range(first, len(residuals)):
        store(residuals, a, same(0))
    for o in range(len(kinds)):
        if eligible[w, o]:
            residual = load(of_offers, o)
            store(residuals, first + o, plus(load(residuals, first + o), residual))
            for entry in range(np.uint32(starts[o]), np.uint32(starts[o + 1])):
                c, column = np.uint32(changes[entry]), columns[entry]
                if column == NONE:
                    passed = where(~now[c], residual)
                else:
                    passed = change(residual, now[c], after[w, column])
                store(residuals, c, plus(load(residuals, c), passed))
