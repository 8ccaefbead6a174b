"""What each recommended offer would change, and the rules that speak most for it."""

from typing import NamedTuple

import numpy as np

from ontomine.cases.bits import ONE, Bits, kernel
from ontomine.recommending.likelihood import Longs
from ontomine.recommending.rules import NONE, UNIT, Ints, ScoringRules
from ontomine.recommending.scoring import Choices, matching

CITED = 3
SLIGHT = UNIT // 10  # a weight under this moves the odds by a tenth at most, and is no reason


class Lists(NamedTuple):
    """List n is values[starts[n] : starts[n + 1]]."""

    starts: Ints
    values: Ints

    def within(self, span: range) -> "Lists":
        kept = (self.values >= span.start) & (self.values < span.stop)
        before = np.concatenate([np.zeros(1, np.int32), kept.cumsum(dtype=np.int32)])
        return Lists(before[self.starts], self.values[kept])


def changes(choices: Choices, rows: Longs, offers: Ints) -> tuple[Lists, Lists]:
    """The attributes that each row gains by its offer, and those but offers that it loses."""
    rest = choices.true.shape[2] - choices.first - len(choices.kinds)
    each = int(np.diff(choices.starts)[offers].sum()) + len(rows)
    replacing = int(np.count_nonzero(choices.kinds[offers]))
    gained, lost = (_room(len(rows), each + replacing * rest) for _ in range(2))
    _changes(choices, rows, offers, gained, lost)
    return _trimmed(gained), _trimmed(lost)


def citations(
    choices: Choices, rules: ScoringRules, rows: Longs, offers: Ints, gained: Lists
) -> Lists:
    """The heaviest rules that match and whose conclusion the offer makes newly true.

    Where there is none, it is the offer's own rule with no premise: its popularity.
    """
    attributes = np.arange(choices.true.shape[2] + 1)
    order = np.flatnonzero((rules.lengths > 0) & (rules.weights >= SLIGHT))
    order = order[np.lexsort((-rules.weights[order], rules.conclusions[order]))]
    starts = rules.conclusions[order].searchsorted(attributes)
    concluding = Lists(starts.astype(np.int32), order.astype(np.int32))
    plain = rules.conclusions[rules.lengths == 0].searchsorted(attributes[choices.first :])
    cited = _room(len(rows), len(rows) * CITED + 1)
    columns = rules.premises, rules.weights
    _cite(choices.true[0], rows, gained, *columns, concluding, plain[offers], cited)
    return _trimmed(cited)


def _room(lists: int, values: int) -> Lists:
    return Lists(np.zeros(lists + 1, np.int32), np.empty(values, np.int32))


def _trimmed(lists: Lists) -> Lists:
    return Lists(lists.starts, lists.values[: lists.starts[-1]].copy())


@kernel
def _changes(choices: Choices, rows: Longs, offers: Ints, gained: Lists, lost: Lists) -> None:
    first, true, _, kinds, starts, changes, columns, after = choices
    gains, losses, end = 0, 0, true.shape[2]
    for n in range(len(rows)):
        w, lane, o = rows[n] >> 6, ONE << np.uint64(rows[n] & 63), offers[n]
        gained.values[gains] = first + o
        gains += 1
        # Dropping an offer may change any attribute from here on. Before that, only listed ones.
        dense = first + len(kinds) if kinds[o] else end
        entry, a = starts[o], -1
        while True:
            listed = changes[entry] if entry < starts[o + 1] else end
            a = min(listed, max(a + 1, dense))
            if a == end:
                break
            then = true[kinds[o], w, a] & lane
            if a == listed:
                then = lane if columns[entry] == NONE else after[w, columns[entry]] & lane
                entry += 1
            if then > true[0, w, a] & lane:
                gained.values[gains] = a
                gains += 1
            elif then < true[0, w, a] & lane and a >= first + len(kinds):
                lost.values[losses] = a
                losses += 1
        gained.starts[n + 1], lost.starts[n + 1] = gains, losses


@kernel
def _cite(
    true: Bits, rows: Longs, gained: Lists, premises: Ints, weights: Ints,
    concluding: Lists, plain: Longs, cited: Lists,
) -> None:  # fmt: skip
    found, end = cited.values, 0
    for n in range(len(rows)):
        w, lane, start = rows[n] >> 6, ONE << np.uint64(rows[n] & 63), end
        for entry in range(gained.starts[n], gained.starts[n + 1]):
            a = gained.values[entry]
            for at in range(concluding.starts[a], concluding.starts[a + 1]):
                rule = np.int64(concluding.values[at])
                if end - start == CITED and weights[rule] <= weights[found[end - 1]]:
                    break
                if matching(true, w, premises, rule) & lane:
                    end = min(end + 1, start + CITED)
                    place = end - 1
                    while place > start and weights[found[place - 1]] < weights[rule]:
                        found[place] = found[place - 1]
                        place -= 1
                    found[place] = rule
        if end == start:
            found[end] = plain[n]
            end += 1
        cited.starts[n + 1] = end
