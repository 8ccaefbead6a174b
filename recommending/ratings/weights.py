"""How much each context attribute tells about what users choose, by conditional entropy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontomine.cases.bits import Rows
from ontomine.recommending.ratings.concepts import combinations
from ontomine.recommending.ratings.factorisation import Floats
from ontomine.recommending.ratings.settings import Formula

SHUFFLES = 4


@dataclass(frozen=True)
class Entropies:
    """In bits."""

    of_choice: float
    given: Floats  # each attribute
    choices: int

    @classmethod
    def of(cls, attributes: Sequence[Rows], choice: Rows, corrected: bool) -> "Entropies":
        """`corrected` takes off what an attribute seems to tell about shuffled choices."""
        whole, rng = _entropy(choice), np.random.default_rng(0)
        given = np.array([_entropy(codes, choice) - _entropy(codes) for codes in attributes])
        if corrected and attributes:
            alone = np.array([_entropy(codes) for codes in attributes])
            for _ in range(SHUFFLES):
                shuffled = rng.permutation(choice)
                joint = np.array([_entropy(codes, shuffled) for codes in attributes])
                given += (whole + alone - joint) / SHUFFLES
        return cls(whole, given.clip(0, whole), len(np.unique(choice)))

    def weights(self, formula: Formula) -> Floats:
        """They add up to 1, and are equal where the formula has no answer.

        gain     w ∝ H(choice) − H_c: only this gives 0 to an attribute that tells nothing
        entropy  w ∝ 1 − H_c / log m, for m choices
        share    w ∝ 1 − H_c / Σ H
        """
        ceiling = {
            "gain": self.of_choice,
            "entropy": np.log2(self.choices),
            "share": self.given.sum(),
            "equal": 0,
        }[formula]
        parts = (ceiling - self.given).clip(0)
        parts = parts if parts.sum() > 1e-12 else np.ones(len(parts))
        return np.asarray(parts / parts.sum())


def _entropy(*columns: Rows) -> float:
    shares = np.bincount(combinations(columns, len(columns[0]))[0]) / len(columns[0])
    return float(-shares @ np.log2(shares))
