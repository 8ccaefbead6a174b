"""The score of every offer, for the 64 subscribers of one word at a time.

    score(s, o) = Σ weight(r) · [premise(r) holds of s] · (after(s, o, c) − now(s, c))

where c is the conclusion of rule r.
"""

from typing import NamedTuple

import numpy as np

from ontomine.cases.bits import Bits, Mask, kernel, unpack
from ontomine.recommending.lanes import LANES, Lanes, aligned, load, minus, plus, same, store, where
from ontomine.recommending.rules import LONGEST, NONE, Ints, ScoringRules

BARRED = -(2**30)  # the score of an offer that is not eligible


class Choices(NamedTuple):
    """What is true of some subscribers, what they may take, and what that would change.

    Bits are stored word first. Offer o is attribute `first + o`, and conclusions start at `first`.
    """

    first: int
    true: Bits  # kind × word × attribute: now for kind 0, else once that kind's offer is dropped
    eligible: Bits  # word × offer
    kinds: Ints
    # The other attributes that offer o may change are changes[starts[o] : starts[o + 1]].
    starts: Ints
    changes: Ints
    columns: Ints  # of `after` for each change; NONE if the attribute always becomes true
    after: Bits  # word × column


def scores(choices: Choices, words: range, rules: ScoringRules) -> Ints:
    """word × offer × lane."""
    found = aligned(len(words) * len(choices.kinds)).reshape(len(words), -1, LANES)
    found.fill(BARRED)
    _scores(choices, words.start, *rules.columns, aligned(choices.true.shape[2]), found)
    return found


def lanes(columns: Bits) -> Mask:
    """word × column × lane, from word × column."""
    return unpack(columns[..., None], LANES)


@kernel
def _scores(
    choices: Choices, start: int, runs: Ints, premises: Ints, conclusions: Ints, weights: Ints,
    worth: Ints, found: Ints,
) -> None:  # fmt: skip
    for place in range(len(found)):
        score(choices, start + place, runs, premises, conclusions, weights, worth, found[place])


@kernel
def matching(true: Bits, w: int, premises: Ints, rule: int | np.int64) -> np.uint64:
    """The lanes of word w in which the rule's premise holds."""
    word = ~np.uint64(0)
    for place in range(LONGEST):
        if premises[rule, place] != NONE:
            word &= true[w, premises[rule, place]]
    return word


@kernel
def change(worth: Lanes, before: np.uint64, after: np.uint64) -> Lanes:
    """The worth where something becomes true, and its opposite where it becomes false."""
    return minus(where(after, worth), where(before, worth))


@kernel
def score(
    choices: Choices, w: int, runs: Ints, premises: Ints, conclusions: Ints, weights: Ints,
    worth: Ints, scores: Ints,
) -> None:  # fmt: skip
    """Set scores[offer] for each offer that some lane may take. `worth` is scratch space."""
    first, true, eligible, kinds, starts, changes, columns, after = choices
    now = true[0]
    for a in range(first, len(worth)):
        store(worth, a, same(0))
    for run in range(len(runs) - 1):
        word = matching(now, w, premises, np.int64(runs[run]))
        if word:
            for rule in range(runs[run], runs[run + 1]):
                a = conclusions[rule]
                store(worth, a, plus(load(worth, a), where(word, same(weights[rule]))))
    for kind in range(len(true)):
        without, dropped = true[kind, w], same(0)
        for a in range(first, len(worth) if kind else 0):
            if now[w, a] != without[a]:
                dropped = plus(dropped, change(load(worth, a), now[w, a], without[a]))
        for o in range(len(kinds)):
            if kinds[o] == kind and eligible[w, o]:
                total = plus(dropped, load(worth, first + o))
                for entry in range(np.uint32(starts[o]), np.uint32(starts[o + 1])):
                    c, column = np.uint32(changes[entry]), columns[entry]
                    if column == NONE:
                        total = plus(total, where(~without[c], load(worth, c)))
                    else:
                        total = plus(total, change(load(worth, c), without[c], after[w, column]))
                barred = where(~eligible[w, o], same(BARRED))
                store(scores, o, plus(where(eligible[w, o], total), barred))
