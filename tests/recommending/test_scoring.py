"""The kernels against the score's definition, on random choices and rules."""

import numpy as np
import pytest

from ontomine.cases import bits
from ontomine.recommending import likelihood, ranking, reasons
from ontomine.recommending.likelihood import WHOLE, Examples
from ontomine.recommending.rules import LONGEST, NONE, UNIT, ScoringRules, merged
from ontomine.recommending.scoring import BARRED, Choices, scores

FIRST, OFFERS, ATTRIBUTES, ROWS = 5, 9, 20, 192


def word_first(columns):
    return np.ascontiguousarray(bits.pack(columns).swapaxes(-1, -2))


class World:
    def __init__(self, seed, kinds):
        self.rng = rng = np.random.default_rng(seed)
        kind = rng.integers(kinds, size=OFFERS).astype(np.int32)
        true = rng.random((kinds, ATTRIBUTES, ROWS)) < 0.4
        true[:, :FIRST] = true[0, :FIRST]
        true[1:, FIRST : FIRST + OFFERS] &= true[0, FIRST : FIRST + OFFERS]
        self.now = true[0]
        self.eligible = (rng.random((OFFERS, ROWS)) < 0.8) & ~self.now[FIRST : FIRST + OFFERS]
        self.after = true[kind]
        starts, changes, columns, varying = [0], [], [], []
        for o, after in enumerate(self.after):
            after[FIRST + o] = True
            for a in np.flatnonzero(rng.random(ATTRIBUTES - FIRST - OFFERS) < 0.4) + FIRST + OFFERS:
                always = rng.random() < 0.6
                after[a] = always | (rng.random(ROWS) < 0.5)
                changes.append(a)
                columns.append(NONE if always else len(varying))
                varying += [] if always else [after[a]]
            starts.append(len(changes))
        lists = (np.array(each, np.int32) for each in (starts, changes, columns))
        self.choices = Choices(
            FIRST, word_first(true), word_first(self.eligible), kind, *lists,
            word_first(np.array(varying)),
        )  # fmt: skip
        premises = np.full((150, LONGEST), NONE, np.int32)
        conclusions = rng.integers(FIRST, ATTRIBUTES, len(premises), np.int32)
        conclusions[: ATTRIBUTES - FIRST] = range(FIRST, ATTRIBUTES)
        for premise in premises[ATTRIBUTES - FIRST :]:
            chosen = rng.choice(ATTRIBUTES, rng.integers(1, LONGEST + 1), replace=False)
            premise[: len(chosen)] = sorted(chosen, reverse=True)
        weights = rng.integers(-UNIT, UNIT, len(premises), np.int32)
        self.rules = rules = merged(ScoringRules(premises, conclusions, weights))
        matches = np.vstack([self.now, np.ones(ROWS, bool)])[rules.premises].all(axis=1)
        # offer × rule × row
        self.signs = matches * (self.after.astype(int) - self.now)[:, rules.conclusions]
        self.scores = np.where(
            self.eligible, np.einsum("orn,r->on", self.signs, rules.weights), BARRED
        )


@pytest.fixture(params=range(6))
def world(request):
    return World(request.param, kinds=1 + request.param % 3)


def test_a_score_is_the_sum_of_the_rules_whose_conclusions_change(world):
    found = scores(world.choices, range(ROWS // 64), world.rules)
    assert np.array_equal(np.hstack(found), world.scores)


@pytest.mark.parametrize("k", [1, 3, OFFERS + 1])
def test_the_top_offers_are_those_of_a_stable_sort(world, k):
    found = ranking.best(world.choices, lambda words: scores(world.choices, words, world.rules), k)
    np.testing.assert_equal(ranking._by_score(world.choices, world.rules, k), found)
    order = np.argsort(-world.scores, axis=0, kind="stable")[:k]
    expected = np.take_along_axis(world.scores, order, axis=0)
    assert np.array_equal(found.scores, expected.T)
    assert np.array_equal(found.offers, np.where(expected == BARRED, NONE, order).T)


def split(lists):
    return [part.tolist() for part in np.split(lists.values, lists.starts[1:-1])]


def test_gains_losses_and_citations(world):
    rows, offers = map(np.ascontiguousarray, np.nonzero(world.eligible.T))
    offers, rules = offers.astype(np.int32), world.rules
    changed = reasons.changes(world.choices, rows, offers)
    cited = split(reasons.citations(world.choices, rules, rows, offers, changed[0]))
    gained, lost = map(split, changed)
    for n, (row, offer) in enumerate(zip(rows, offers, strict=True)):
        now, after = world.now[:, row], world.after[offer, :, row]
        assert gained[n] == np.flatnonzero(after & ~now).tolist()
        assert lost[n] == [a for a in np.flatnonzero(now & ~after) if a >= FIRST + OFFERS]
        counting = world.signs[offer, :, row] > 0
        speaking = counting & (rules.lengths > 0) & (rules.weights >= reasons.SLIGHT)
        assert counting[cited[n]].all()
        if speaking.any():
            heaviest = sorted(rules.weights[speaking], reverse=True)[: reasons.CITED]
            assert rules.weights[cited[n]].tolist() == heaviest
        else:
            assert rules.lengths[cited[n]].tolist() == [0]
            assert rules.conclusions[cited[n]] == FIRST + offer


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_and_its_gradient_are_those_of_a_softmax(seed):
    world = World(seed, kinds=1)
    hidden = (world.rng.random((OFFERS, ROWS)) * world.eligible).argmax(axis=0).astype(np.int32)
    asked = world.eligible.any(axis=0)
    importance = (world.rng.random(ROWS) * asked).astype(np.float32)
    sharpness = np.full(ROWS, 1 / UNIT, np.float32)
    examples = Examples(
        world.choices, *(x.reshape(-1, 64) for x in (hidden, importance, sharpness))
    )
    found = likelihood.run(examples, np.arange(ROWS // 64), world.rules)
    odds = np.exp((world.scores - world.scores.max(axis=0)) / UNIT)
    chances = odds / odds.sum(axis=0)
    residuals = ((np.arange(OFFERS)[:, None] == hidden) - chances) * importance
    expected = np.log(chances[hidden, np.arange(ROWS)])
    assert found.fit.ravel()[asked] == pytest.approx(expected[asked], abs=0.01)
    slopes = np.einsum("orn,on->r", world.signs, residuals)
    assert found.gradient / WHOLE == pytest.approx(slopes, abs=0.01)
