"""Fisher's exact test, one-sided, in logarithms: p underflows on large data."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ontomine.cases.bits import kernel

Floats = NDArray[np.float64]


def log_p(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike, level: ArrayLike = 0) -> Floats:
    """ln P(as many as `a` or more), for fourfold tables with rows (a, b) and (c, d).

    Where that is above `level`, the answer may be any number between the two.

    >>> np.exp(log_p([42], [8], [38], [12])).round(3).tolist()
    [0.227]
    """
    tables = np.stack(np.broadcast_arrays(a, b, c, d, level), axis=-1).astype(np.float64)
    found = np.empty(tables.shape[:-1])
    _log_p(np.ascontiguousarray(tables).reshape(-1, 5), found.reshape(-1))
    return found


@kernel
def _log_p(tables: Floats, found: Floats) -> None:
    for i in range(len(found)):
        a, b, c, d, level = tables[i, 0], tables[i, 1], tables[i, 2], tables[i, 3], tables[i, 4]
        below = a * d <= b * c
        if a == 0 or d == 0 or (below and level < -2):
            found[i] = 0.0
            continue
        if below:  # the other tail is the short one
            a, b, c, d = b + 1, a - 1, d - 1, c + 1
        first = math.lgamma(a + b + 1) + math.lgamma(c + d + 1) - math.lgamma(a + b + c + d + 1)
        first += math.lgamma(a + c + 1) - math.lgamma(a + 1) - math.lgamma(c + 1)
        first += math.lgamma(b + d + 1) - math.lgamma(b + 1) - math.lgamma(d + 1)
        total = term = 1.0
        while b > 0 and c > 0 and term > 1e-17 * total and (below or first <= level):
            a, d = a + 1, d + 1
            term *= b * c / (a * d)
            b, c, total = b - 1, c - 1, total + term
        tail = min(0.0, first + math.log(total))
        found[i] = math.log1p(-math.exp(tail)) if below else tail
