"""What each recommended offer would change, and the rules that speak most for it."""

from typing import NamedTuple

import numpy as np

from ontomine.cases.bits import ONE, kernel
from ontomine.recommending.likelihood import Longs
from ontomine.recommending.rules import NONE, UNIT, Ints, ScoringRules
from ontomine.recommending.scoring import Choices, matching

CITED = 3
SLIGHT = UNIT // 10  # a weight under this moves the odds by a tenth at most, and is no reason


class Lists(NamedTuple):
    """List n is values[starts[n] : starts[n + 1]]."""

    starts: Ints
    values: Ints


def changes(choices: Choices, rows: Longs, offers: Ints, among: range) -> tuple[Lists, Lists]:
    """Which of these attributes each row gains by its offer, and which it loses."""
    each = int(np.diff(choices.starts)[offers].sum()) + len(rows)
    replacing = int(np.count_nonzero(choices.kinds[offers]))
    gained, lost = (_room(len(rows), each + replacing * len(among)) for _ in range(2))
    _changes(choices, rows, offers, among.start, among.stop, gained, lost)
    return _trimmed(gained), _trimmed(lost)


def citations(choices: Choices, rules: ScoringRules, rows: Longs, offers: Ints) -> Lists:
    """The heaviest rules that match and whose conclusion the offer makes newly true.

    Where there is none, it is the offer's own rule with no premise: its popularity.
    """
    attributes = choices.true.shape[2]
    order = np.flatnonzero((rules.lengths > 0) & (rules.weights >= SLIGHT))
    order = order[np.lexsort((-rules.weights[order], rules.conclusions[order]))]
    starts = rules.conclusions[order].searchsorted(np.arange(attributes + 1))
    concluding = Lists(starts.astype(np.int32), order.astype(np.int32))
    plain = (
        rules.conclusions[rules.lengths == 0].searchsorted(np.arange(attributes)).astype(np.int32)
    )
    cited = _room(len(rows), len(rows) * CITED + 1)
    _cite(choices, rows, offers, rules.premises, rules.weights, concluding, plain, cited)
    return _trimmed(cited)


def _room(lists: int, values: int) -> Lists:
    return Lists(np.zeros(lists + 1, np.int32), np.empty(values, np.int32))


def _trimmed(lists: Lists) -> Lists:
    return Lists(lists.starts, lists.values[: lists.starts[-1]].copy())


@kernel
def _changes(
    choices: Choices, rows: Longs, offers: Ints, low: int, high: int, gained: Lists, lost: Lists
) -> None:
    first, true, _, kinds, starts, changes, columns, after = choices
    gains = losses = 0
    for n in range(len(rows)):
        w, lane, o = rows[n] >> 6, ONE << np.uint64(rows[n] & 63), offers[n]
        entry, a = starts[o], low
        while a < high:
            while entry < starts[o + 1] and changes[entry] < a:
                entry += 1
            then = lane if a == first + o else true[kinds[o], w, a] & lane
            if entry < starts[o + 1] and changes[entry] == a:
                then = lane if columns[entry] == NONE else after[w, columns[entry]] & lane
                entry += 1
            if then > true[0, w, a] & lane:
                gained.values[gains] = a
                gains += 1
            elif then < true[0, w, a] & lane:
                lost.values[losses] = a
                losses += 1
            a += 1
            if not kinds[o] and a > first + o:  # nothing is dropped, so skip to the next change
                a = changes[entry] if entry < starts[o + 1] else high
        gained.starts[n + 1], lost.starts[n + 1] = gains, losses


@kernel
def _cite(
    choices: Choices, rows: Longs, offers: Ints, premises: Ints, weights: Ints,
    concluding: Lists, plain: Ints, cited: Lists,
) -> None:  # fmt: skip
    first, true, _, _, starts, changes, columns, after = choices
    now, found, end = true[0], cited.values, 0
    for n in range(len(rows)):
        w, lane, o, start = rows[n] >> 6, ONE << np.uint64(rows[n] & 63), offers[n], end
        for entry in range(starts[o] - 1, starts[o + 1]):
            a = first + o
            if entry >= starts[o]:
                a, column = changes[entry], columns[entry]
                if now[w, a] & lane or (column != NONE and not after[w, column] & lane):
                    continue
            for at in range(concluding.starts[a], concluding.starts[a + 1]):
                rule = np.int64(concluding.values[at])
                if end - start == CITED and weights[rule] <= weights[found[end - 1]]:
                    break
                if matching(now, w, premises, rule) & lane:
                    end = min(end + 1, start + CITED)
                    place = end - 1
                    while place > start and weights[found[place - 1]] < weights[rule]:
                        found[place] = found[place - 1]
                        place -= 1
                    found[place] = rule
        if end == start:
            found[end] = plain[first + o]
            end += 1
        cited.starts[n + 1] = end
