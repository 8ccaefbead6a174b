"""A second opinion on numbers: each conclusion's odds as a product of their powers.

Rules that are fitted one by one hardly learn a ratio, such as spending for each top-up, from few
examples. A slope on each logarithm does. It is spread over the bands as a staircase, so it is
rules too, which share one fitted number.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ontomine.cases import bits
from ontomine.recommending.bands import Band
from ontomine.recommending.descent import Vector, minimise
from ontomine.recommending.fitting import PENALTIES, Fitter
from ontomine.recommending.rules import NONE, ScoringRules, merged, single, whole

PENALTY = 0.3  # on a slope, for each standard deviation of the logarithm
MOST_RULES = 20_000  # only the commonest conclusions have a trend
STEPS = 30
_FLAT = 0.02  # added to the variance of each direction, as columns may repeat each other


def trend(fitter: Fitter, bands: Mapping[int, Band]) -> ScoringRules:
    """`bands` are by attribute."""
    rungs = {a: band for a, band in bands.items() if band.step or band.middle}
    design, variances = _design(fitter, rungs)
    commonest = np.argsort(-fitter.gains[fitter.common], kind="stable")[: MOST_RULES // len(design)]
    conclusions = np.sort(fitter.common[commonest])
    premises = np.array([NONE, *rungs], np.int32).repeat(len(conclusions))
    stairs = single(premises, np.tile(conclusions, len(design)), np.zeros_like(premises))
    rules = merged(fitter.plain(fitter.wanted), stairs)
    places = np.flatnonzero(np.isin(rules.conclusions, conclusions))  # in the order of `stairs`
    penalties = np.array([PENALTIES[0], *[PENALTY] * (len(variances) - 1)]).repeat(len(conclusions))

    def weighted(slopes: Vector) -> ScoringRules:
        weights = rules.weights.copy()
        weights[places] += whole(_product(design, slopes.reshape(len(variances), -1)).ravel())
        return rules.weighted(weights)

    def loss(slopes: Vector) -> tuple[float, Vector]:
        fit, gradient = fitter.likelihood(weighted(slopes))
        gradient = _product(design.T, gradient[places].reshape(len(design), -1)).ravel()
        return float((penalties * slopes**2).sum()) / 2 - fit, penalties * slopes - gradient

    curvature = np.outer(variances, fitter.gains[conclusions] / 2).ravel() + penalties
    return weighted(minimise(loss, curvature, STEPS))


def _design(fitter: Fitter, rungs: Mapping[int, Band]) -> tuple[Vector, Vector]:
    """From slopes to the weights of no premise and of each rung, and how much each slope varies.

    The first slope is a constant. The others are along the principal axes of the logarithms and of
    whether each is known, which the optimiser needs as usage columns are strongly correlated.
    """
    counted = fitter.examples.importance.ravel() > 0
    columns = np.ascontiguousarray(fitter.examples.choices.true[0].T[list(rungs)])
    true = bits.unpack(columns, len(counted))[:, counted]
    properties = np.array([band.property for band in rungs.values()])
    of = properties[:, None] == np.unique(properties)
    steps, middles = np.array([(band.step, band.middle) for band in rungs.values()]).T
    design = np.hstack([of * steps[:, None], of * middles[:, None]])
    values = _product(design.T, true)
    varying = values.std(axis=1) > 1e-6
    design = design[:, varying] / values[varying].std(axis=1)
    values = values[varying] / values[varying].std(axis=1, keepdims=True)
    means = values.mean(axis=1)
    centred = values - means[:, None]
    variances, axes = np.linalg.eigh(_product(centred, centred.T) / centred.shape[1])
    design = _product(np.vstack([-means, design]), axes)
    return np.column_stack([np.arange(len(design)) == 0, design]), np.append(1, variances + _FLAT)


def _product(left: Vector, right: Vector | NDArray[np.bool_]) -> Vector:
    """Not by BLAS, whose rounding depends on its number of threads."""
    return np.asarray(np.einsum("ij,jk->ik", left, right))
