"""The best eligible offers of each subscriber."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.cases.bits import ONE, kernel, lowest_bit
from ontomine.cases.records import Cases
from ontomine.reasoning.eligibility import checks_late, forbidden
from ontomine.recommending.choices import Catalogue, held
from ontomine.recommending.lanes import LANES, above, load, members
from ontomine.recommending.rules import NONE, UNIT, Ints, ScoringRules
from ontomine.recommending.scoring import BARRED, Choices, scores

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
        if nets is None:
            found = best(choices, lambda words: scores(choices, words, rules), k)
        else:
            found = _by_gain(choices, rules, k, nets)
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
    shape = len(keys), min(k, keys.shape[1]), LANES
    found = np.full(shape, NONE, np.int32), np.full(shape, BARRED, np.int32)
    _best(np.ascontiguousarray(keys), *found)
    return found


@kernel
def _best(scores: Ints, offers: Ints, keys: Ints) -> None:
    last = keys.shape[1] - 1
    for w in range(len(scores)):
        scored, leaders = scores[w], keys[w]
        for o in range(len(scored)):
            better = above(load(scored, o), load(leaders, last))
            while better:
                j, place = lowest_bit(better), last
                better &= better - ONE
                while place and leaders[place - 1, j] < scored[o, j]:
                    leaders[place, j], offers[w, place, j] = (
                        leaders[place - 1, j],
                        offers[w, place - 1, j],
                    )
                    place -= 1
                leaders[place, j], offers[w, place, j] = scored[o, j], o
