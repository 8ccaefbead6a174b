"""Rules as a weighted average on top of the base, the reading of the paper that needs no fitting.

δ_g = Σ (rating − base) / (n_g + λ)      over the rows of a frequent pattern g
prediction = base + Σ s_g δ_g / Σ s_g    over the patterns that match, s_g being g's weights
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ontomine.recommending.ratings.design import Encoded, Family
from ontomine.recommending.ratings.effects import Groups, adjustment
from ontomine.recommending.ratings.factorisation import Floats
from ontomine.recommending.ratings.fitted import Effect, Fitted


def on_top(
    base: Fitted,
    rows: Encoded,
    residuals: Floats,
    shares: Mapping[Family, float],
    least: int,
    shrinkage: float,
) -> Fitted:
    """Each residual must come from a base that was fitted without its row."""
    effects = list(base.effects)
    for family, share in shares.items():
        groups = Groups(rows.keys(family))
        counts = np.bincount(groups.cells)
        totals = np.bincount(groups.cells, residuals[groups.rows])
        if share > 0 and (kept := counts >= least).any():
            adjustments = adjustment(totals[kept], counts[kept], shrinkage)
            rules = groups.keys[kept], adjustments, counts[kept], groups.examples()[kept]
            effects.append(Effect(family, *rules, share=share))
    return replace(base, effects=effects, averaged=True)
