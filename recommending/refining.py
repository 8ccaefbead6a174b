"""Whether finer bands and trends predict better than the ontology's bands alone, and how to mix."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ontomine.base.partitions import in_parallel
from ontomine.recommending.bands import Band
from ontomine.recommending.descent import Vector, minimise
from ontomine.recommending.fitting import Fitter
from ontomine.recommending.growing import trimmed
from ontomine.recommending.rules import NONE, UNIT, ScoringRules, merged, whole
from ontomine.recommending.trends import trend

FEW = 5000  # examples; with more, one round shows whether a second is worth its time
MARGIN = 0.004  # of log likelihood an example, for finer bands to lead: the ontology's read better
EVEN = np.array([0.65, 0.35])  # the shares of rules and of trend, before any evidence
SLIGHTEST = 0.1  # a trend with a lesser share is left out
_PULL = 60.0  # towards the even shares
_FAINTEST = UNIT // 100


def refined(
    coarse: Fitter, fine: Fitter, bands: Mapping[int, Band], spare: NDArray[np.bool_]
) -> ScoringRules:
    """The fine fitter's rules with trends if they lead after two rounds, else the coarse one's."""
    trial, judge = fine.only(~spare), fine.only(spare)
    jobs: list[Callable[[], ScoringRules]] = [
        trial.first_round, coarse.only(~spare).first_round, partial(trend, trial, bands),
    ]  # fmt: skip
    first, plain, trends = in_parallel(lambda job: job(), jobs)
    margin = MARGIN * int(np.count_nonzero(judge.examples.importance))

    def leads(rules: ScoringRules, rival: ScoringRules) -> bool:
        """A mixture is at its best scale, so the rival is mixed too, with itself."""
        return _shares(judge, rules, trends)[1] >= _shares(judge, rival, rival)[1] + margin

    fallback = coarse.rehearse(spare, plain)
    few = np.count_nonzero(fine.examples.importance) <= FEW
    start = fine.rehearse(spare, first) if few or leads(first, plain) else None
    if start is None or not leads(start.rules, fallback.rules):
        return coarse.fit(fallback)
    rules, shares = fine.fit(start), _shares(judge, start.rules, trends)[0]
    if shares[1] >= SLIGHTEST:
        rules = _mixed(rules, trend(fine, bands), shares)
    premises = trimmed(fine.rows.true, _synonyms(coarse, fine)[rules.premises])
    rules = merged(replace(rules, premises=premises))
    return rules.take(np.flatnonzero((rules.lengths == 0) | (abs(rules.weights) >= _FAINTEST)))


def _mixed(rules: ScoringRules, trends: ScoringRules, shares: Vector) -> ScoringRules:
    pairs = zip((rules, trends), shares, strict=True)
    return merged(*(each.weighted(whole(each.weights / UNIT * share)) for each, share in pairs))


def _shares(judge: Fitter, rules: ScoringRules, trends: ScoringRules) -> tuple[Vector, float]:
    """The likeliest mixture, and its log likelihood."""
    parts = [_mixed(rules, trends, alone) for alone in np.eye(2)]
    weights = np.array([part.weights / UNIT for part in parts])

    def loss(move: Vector) -> tuple[float, Vector]:
        mixed = parts[0].weighted(whole((weights * (EVEN + move)[:, None]).sum(axis=0)))
        fit, gradient = judge.likelihood(mixed)
        return _PULL * (move**2).sum() / 2 - fit, _PULL * move - (weights * gradient).sum(axis=1)

    move = minimise(loss, np.full(2, np.count_nonzero(judge.examples.importance), np.float64), 8)
    return EVEN + move, -loss(move)[0]


def _synonyms(coarse: Fitter, fine: Fitter) -> NDArray[np.int32]:
    """Each attribute, or the ontology's own where that is true of the same examples; then NONE."""
    first = coarse.examples.choices.first
    own = {
        coarse.rows.true[:, a].tobytes(): a for a in range(first) if coarse.rows.true[:, a].any()
    }
    found = np.append(np.arange(len(fine.prior), dtype=np.int32), np.int32(NONE))
    for a in range(fine.stated, len(fine.prior)):
        found[a] = own.get(fine.examples.choices.true[0, :, a].tobytes(), a)
    return found
