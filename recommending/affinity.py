"""Where people hold many services each, a second opinion on how services go together.

A softmax multiplies the evidence of related services where that should add up, and spends its
weights on telling the unlikely from the very unlikely. Ridge regression of each service on its
neighbours, as in EASE (Steck 2019), does neither. The sum of the two ranks better than either.
"""

import numpy as np
from numpy.typing import NDArray

from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.recommending.lanes import LANES, members
from ontomine.recommending.rules import ScoringRules, merged, single, whole

FEW = 4  # services a subscriber; up to this many, the softmax is left alone
STRENGTH, STRONGEST = 2.5, 20.0  # what a certainty adds to a score: for each service more, at most
NEIGHBOURS = 30
RIDGE = 5.0
_PARTS = 16  # subscribers count in whole parts, so that sums are exact in any order


def with_affinity(rules: ScoringRules, services: NDArray[np.int32], held: Bits) -> ScoringRules:
    """`services` are attributes, and `held` has their columns in whole records."""
    sizes = np.bincount(members(held)[1], minlength=held.shape[1] * LANES)
    subscribers, holders = np.count_nonzero(sizes), bits.count(held)
    strength = min(STRONGEST, STRENGTH * (sizes.sum() / max(1, subscribers) - FEW))
    if strength <= 0:
        return rules
    importance = np.ceil(_PARTS / np.sqrt(np.maximum(1, sizes))).astype(np.float32) * (sizes > 0)
    found = []
    for service in np.flatnonzero(holders).tolist():
        together = bits.count(held & held[service])
        excess = (together - holders * holders[service] / subscribers) / np.sqrt(holders + RIDGE)
        excess[service] = 0
        near = np.argsort(-excess, kind="stable")[: min(NEIGHBOURS, int((excess > 0).sum()))]
        slopes = _slopes(held[[*near, service]], importance)
        found.append(
            single(services[near], services[[service] * len(near)], whole(strength * slopes))
        )
    return merged(rules, *found)


def _slopes(columns: Bits, importance: NDArray[np.float32]) -> NDArray[np.float64]:
    """Of the last column on the others."""
    held = bits.unpack(columns, len(importance)).astype(np.float32)
    products = ((held * importance) @ held.T).astype(np.float64)
    totals = products.diagonal()
    spread = (products - np.outer(totals, totals) / importance.sum(dtype=np.float64)) / _PARTS
    return np.asarray(
        np.linalg.solve(spread[:-1, :-1] + RIDGE * np.eye(len(held) - 1), spread[:-1, -1])
    )
