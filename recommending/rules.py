"""Scoring rules, as columns."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]

LONGEST = 3  # premise
NONE = -1  # pads a shorter premise
# Weights are whole numbers of this part of one, so a score is exactly its sum in any order.
UNIT = 10_000
HEAVIEST = 50.0  # leaves room in 32 bits for thousands of weights


@dataclass(frozen=True)
class ScoringRules:
    """Sorted by premise, then conclusion. Attributes have their numbers in the signature."""

    premises: Ints  # rule × LONGEST, descending, so that the padding comes last
    conclusions: Ints
    weights: Ints

    def __len__(self) -> int:
        return len(self.conclusions)

    @cached_property
    def starts(self) -> Ints:
        """Where each run of rules with one premise starts, and where the last one ends."""
        changes = np.flatnonzero((self.premises[1:] != self.premises[:-1]).any(axis=1)) + 1
        return np.concatenate([[0], changes, [len(self)]] if len(self) else [[0]]).astype(np.int32)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.asarray((self.premises != NONE).sum(axis=1))

    @property
    def columns(self) -> tuple[Ints, Ints, Ints, Ints]:
        """As kernels take them."""
        return self.starts, self.premises, self.conclusions, self.weights

    def take(self, rules: NDArray[np.intp]) -> "ScoringRules":
        return ScoringRules(self.premises[rules], self.conclusions[rules], self.weights[rules])

    def weighted(self, weights: Ints) -> "ScoringRules":
        """The same rules with other weights, sharing what is worked out from their premises."""
        changed = ScoringRules(self.premises, self.conclusions, weights)
        vars(changed).update(starts=self.starts, lengths=self.lengths)
        return changed

    def premise(self, rule: int) -> list[int]:
        return sorted(a for a in self.premises[rule].tolist() if a != NONE)


def whole(weights: NDArray[np.float64]) -> Ints:
    return np.rint(np.clip(weights, -HEAVIEST, HEAVIEST) * UNIT).astype(np.int32)


def single(premises: Ints, conclusions: Ints, weights: Ints) -> ScoringRules:
    """Rules with one attribute each, or NONE, for `merged` to put in order."""
    padded = np.full((len(premises), LONGEST), NONE, np.int32)
    padded[:, 0] = premises
    return ScoringRules(padded, conclusions, weights)


def compacted(rules: ScoringRules, start: int) -> tuple[ScoringRules, list[int]]:
    """With the attributes from `start` on numbered without gaps, and their former numbers."""
    used = np.unique(rules.premises[rules.premises >= start])
    premises = np.where(
        rules.premises < start, rules.premises, start + used.searchsorted(rules.premises)
    )
    return replace(rules, premises=premises.astype(np.int32)), used.tolist()


def merged(*parts: ScoringRules) -> ScoringRules:
    """Each different rule once and in order, with the sum of its weights."""
    premises, conclusions, weights = (
        np.concatenate([getattr(part, column.name) for part in parts])
        for column in fields(ScoringRules)
    )
    keys = np.vstack([conclusions, premises.T[::-1]])
    order = np.lexsort(keys)
    firsts = np.flatnonzero(np.diff(keys[:, order], prepend=NONE - 1).any(axis=0))
    sums = np.add.reduceat(weights[order], firsts, dtype=np.int32)
    return ScoringRules(premises[order[firsts]], conclusions[order[firsts]], sums)
