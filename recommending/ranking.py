"""The best eligible offers of each subscriber."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.cases.bits import ONE, kernel, lowest_bit
from ontomine.cases.records import Cases
from ontomine.reasoning.eligibility import checks_late, forbidden
from ontomine.recommending.choices import Catalogue, held
from ontomine.recommending.lanes import LANES, above, aligned, load, members
from ontomine.recommending.rules import NONE, UNIT, Ints, ScoringRules
from ontomine.recommending.scoring import BARRED, Choices, score, scores

CELLS = 1 << 19  # scores that are held at a time
_LEAST_LOG_ODDS = -60  # keeps clear of the subnormal numbers, which are slow
# For some words, a number for each offer and lane: word × offer × lane, BARRED if not eligible.
Scorer = Callable[[range], Ints]


class Ranking(NamedTuple):
    """row × rank. Of offers that tie, the one that is first by IRI comes first."""

    offers: Ints  # NONE where no more are eligible
    scores: Ints
    gains: NDArray[np.float64] | None = None


def chunks(choices: Choices) -> Iterator[range]:
    step, words = max(1, CELLS // (len(choices.kinds) * LANES)), len(choices.eligible)
    return (range(start, min(start + step, words)) for start in range(0, words, step))


def best(choices: Choices, scorer: Scorer, k: int) -> Ranking:
    """With a row for every lane."""
    found = [_leaders(scorer(words), k) for words in chunks(choices)]
    offers, keys = (_by_row(np.concatenate(each)) for each in zip(*found, strict=True))
    return Ranking(offers, keys)


def _by_row(ranked: NDArray[Any]) -> NDArray[Any]:
    """From word × rank × lane."""
    return ranked.swapaxes(1, 2).copy().reshape(-1, ranked.shape[1])


def rank(
    cases: Cases, catalogue: Catalogue, choices: Choices, rules: ScoringRules, k: int,
    nets: NDArray[np.float64] | None = None,
) -> Ranking:  # fmt: skip
    """The top k by score or, given each offer's net gain, by expected gain.

    Shapes that are not compiled, and HermiT, check only these. A forbidden offer is struck from
    `choices.eligible`, and the next takes its place.
    """
    passed = np.empty(0, np.int64)
    while True:
        found = _by_score(choices, rules, k) if nets is None else _by_gain(choices, rules, k, nets)
        found = Ranking(*(x if x is None else x[: len(cases)] for x in found))  # type: ignore[arg-type]  # each keeps its type
        if not checks_late(cases, catalogue.reasoner, catalogue.validator):
            return found
        rows, places = np.nonzero(found.offers != NONE)
        pairs = np.setdiff1d(rows * len(choices.kinds) + found.offers[rows, places], passed)
        rows, offers = np.divmod(pairs, len(choices.kinds))
        broken = forbidden(cases, rows, offers, catalogue.reasoner, catalogue.validator)
        if not broken.any():
            return found
        passed = np.union1d(passed, pairs[~broken])
        struck = ~(ONE << (rows[broken] % LANES).astype(np.uint64))
        np.bitwise_and.at(choices.eligible, (rows[broken] // LANES, offers[broken]), struck)


def _by_score(choices: Choices, rules: ScoringRules, k: int) -> Ranking:
    """As `best` would give, but a word's scores are used up while they are in the cache."""
    found = _nobody(len(choices.eligible), min(k, len(choices.kinds)))
    scratch = aligned(choices.true.shape[2]), aligned(len(choices.kinds))
    _score_and_lead(choices, *rules.columns, *scratch, *found)
    return Ranking(_by_row(found[0]), _by_row(found[1]))


def _by_gain(choices: Choices, rules: ScoringRules, k: int, nets: NDArray[np.float64]) -> Ranking:
    """An offer's chance among the eligible, times its net gain less that of what it replaces."""
    holdings = held(choices)
    given_up = np.zeros((len(holdings), len(choices.true), LANES))
    exclusive = np.flatnonzero(choices.kinds)
    offers, rows = members(holdings.T[exclusive])
    offers = exclusive[offers]
    np.add.at(given_up, (rows // LANES, choices.kinds[offers], rows % LANES), nets[offers])
    found = []
    for words in chunks(choices):
        scored = scores(choices, words, rules)
        odds = (scored - scored.max(axis=1, keepdims=True)).astype(np.float32)
        np.exp(np.maximum(odds / UNIT, _LEAST_LOG_ODDS), out=odds)
        gains = given_up[words.start : words.stop].astype(np.float32)[:, choices.kinds]
        gains = (nets.astype(np.float32)[:, None] - gains) * odds / odds.sum(axis=1, keepdims=True)
        # The bits of a float's magnitude sort as it does. Halved, they stay above BARRED.
        keys = (np.abs(gains).view(np.int32) >> 1) * np.sign(gains).astype(np.int32)
        keys[scored == BARRED] = BARRED
        order = _leaders(keys, k)[0]
        columns = order, *(np.take_along_axis(each, order, axis=1) for each in (scored, gains))
        found.append(list(map(_by_row, columns)))
    order, scored, gains = map(np.concatenate, zip(*found, strict=True))
    return Ranking(order, scored, gains.astype(np.float64))


def _leaders(keys: Ints, k: int) -> tuple[Ints, Ints]:
    """The k offers with the greatest keys, and those keys: word × rank × lane."""
    found = _nobody(len(keys), min(k, keys.shape[1]))
    _lead_each(np.ascontiguousarray(keys), *found)
    return found


def _nobody(words: int, k: int) -> tuple[Ints, Ints]:
    return np.full((words, k, LANES), NONE, np.int32), np.full((words, k, LANES), BARRED, np.int32)


@kernel
def _lead_each(scores: Ints, offers: Ints, keys: Ints) -> None:
    for w in range(len(scores)):
        scored, leaders, last = scores[w], keys[w], keys.shape[1] - 1
        for o in range(len(scored)):
            better = above(load(scored, o), load(leaders, last))
            if better:
                _insert(better, o, scored, offers[w], leaders)


@kernel
def _score_and_lead(
    choices: Choices, runs: Ints, premises: Ints, conclusions: Ints, weights: Ints, worth: Ints,
    scored: Ints, offers: Ints, keys: Ints,
) -> None:  # fmt: skip
    # The offers that led in the last word go first, so that few others need inserting.
    order, last = np.arange(len(scored)), keys.shape[1] - 1
    for w in range(len(offers)):
        score(choices, w, runs, premises, conclusions, weights, worth, scored)
        leaders, front = keys[w], 0
        for place in range(len(order)):
            o = order[place]
            rivals = choices.eligible[w, o] & ~above(load(leaders, last), load(scored, o))
            if rivals and _insert(rivals, o, scored, offers[w], leaders):
                order[place], order[front] = order[front], o
                front += 1


@kernel
def _insert(lanes: np.uint64, o: int, scored: Ints, offers: Ints, keys: Ints) -> bool:
    """Put the offer among the leaders of these lanes, where it belongs. Did it anywhere?"""
    inserted = False
    while lanes:
        j, place = lowest_bit(lanes), len(keys)
        lanes &= lanes - ONE
        while place and (keys[place - 1, j], o) < (scored[o, j], offers[place - 1, j]):
            if place < len(keys):
                keys[place, j], offers[place, j] = keys[place - 1, j], offers[place - 1, j]
            place -= 1
        if place < len(keys):
            keys[place, j], offers[place, j], inserted = scored[o, j], o, True
    return inserted
