"""Fourfold tables from rows in which φ, ψ or the condition is unknown.

A rule is *secured* if it is true however the unknowns are filled in. Each quantifier has a few
completions that are the worst for it, so only those are tested.
"""

import math
from collections.abc import Iterator

import numpy as np

from ontomine.base.settings import exact
from ontomine.cases.bits import Mask
from ontomine.mining.counting import Counts
from ontomine.mining.guha.quantifiers import Table, holds
from ontomine.mining.guha.settings import Quantifiers

YES, UNKNOWN, NO = range(3)
# Counts by condition (yes, unknown), φ (yes, unknown, no), ψ (likewise) and rule.
Ninefold = Counts

_SIZES = ("base", "support")
_BALANCED = ("above_average", "fisher", "chi_square", "simple_deviation")


def tests(quantifiers: Quantifiers, size: int) -> dict[str, float]:
    """By name, those on size first. Support among all subscribers is a base."""
    chosen = quantifiers.chosen()
    if (share := chosen.pop("overall_support", None)) is not None:
        chosen = {"base": max(chosen.pop("base", 0), math.ceil(exact(share) * size))} | chosen
    return chosen


def judged(
    counts: Table | Ninefold, chosen: dict[str, float], alpha: float, blanks: str
) -> tuple[Counts, Table]:
    """The numbers of the true rules, and their tables as the leading quantifier completes them."""
    if not isinstance(counts, Table) and blanks != "secured":
        counts = deleting(counts) if blanks == "deleting" else _optimistic(counts, chosen)
    rows = np.arange(len(counts.a) if isinstance(counts, Table) else counts.shape[-1])
    for name, parameter in chosen.items():
        if isinstance(counts, Table):
            true = np.flatnonzero(holds(name, parameter, counts, alpha) & (sum(counts) > 0))
            counts = counts.take(true)
        else:
            true = np.flatnonzero(secured(name, parameter, counts, alpha))
            counts = counts[..., true]
        rows = rows[true]
    if isinstance(counts, Table):
        return rows, counts
    name = next((name for name in chosen if name not in _SIZES), "base")
    if name != "outside_average":
        return rows, next(_worst(name, chosen.get(name, 0), counts))
    above, below = (
        next(_worst(f"{side}_average", chosen[name], counts)) for side in ("above", "below")
    )
    return rows, Table(*np.where(above.direction() > 0, above, below))


def secured(name: str, parameter: float, counts: Ninefold, alpha: float = 0.05) -> Mask:
    """Outside average is secured only if all completions are on the same side."""
    if name == "outside_average":
        above = secured("above_average", parameter, counts)
        return above | secured("below_average", parameter, counts)
    tables = (*_worst(name, parameter, counts), _emptiest(counts))
    true = [holds(name, parameter, table, alpha) & (sum(table) > 0) for table in tables]
    return np.asarray(np.all(true, axis=0))


def deleting(counts: Table | Ninefold) -> Table:
    if isinstance(counts, Table):
        return counts
    sure = counts[YES]
    return Table(sure[YES, YES], sure[YES, NO], sure[NO, YES], sure[NO, NO])


def _against(counts: Ninefold) -> tuple[Table, Counts]:
    """Each row in b or c if it can be, and apart from them those that can be in either."""
    f, sure = counts.sum(axis=0), deleting(counts)
    b = f[YES, NO] + f[YES, UNKNOWN] + f[UNKNOWN, NO]
    c = f[NO, YES] + f[NO, UNKNOWN] + f[UNKNOWN, YES]
    return sure._replace(b=b, c=c), f[UNKNOWN, UNKNOWN]


def _in_favour(counts: Ninefold) -> tuple[Table, Counts]:
    """Each row in a or d if it can be, and apart from them those that can be in either."""
    table, either = _against(counts[:, :, ::-1])
    return Table(table.b, table.a, table.d, table.c), either


def _optimistic(counts: Ninefold, chosen: dict[str, float]) -> Table:
    if "below_average" in chosen:
        return next(_worst("above_average", 0, counts))
    table, either = _in_favour(counts)
    return table._replace(a=table.a + either)


def _emptiest(counts: Ninefold) -> Table:
    """The completion in which a denominator is zero, if any has that."""
    f, (a, b, c, d) = counts[YES], deleting(counts)
    rest = f[UNKNOWN, UNKNOWN] + f[UNKNOWN, NO] + f[NO, UNKNOWN]
    return Table(a, b + f[YES, UNKNOWN], c + f[UNKNOWN, YES], d + rest)


def _worst(name: str, parameter: float, counts: Ninefold) -> Iterator[Table]:
    if name == "below_average":
        # (1 − q)(a + b)(a + c) − an is a parabola in a, and least at its vertex.
        (a, b, c, d), either = _in_favour(counts)
        vertex = ((a + b + c + d + either) / max(1 - parameter, 1e-18) - b - c) / 2 - a
        for near in (np.rint(vertex), np.floor(vertex), np.ceil(vertex)):
            moved = np.clip(near, 0, either).astype(np.int64)
            yield Table(a + moved, b, c, d + either - moved)
        return
    (a, b, c, d), either = _against(counts)
    moved = np.clip((c + either - b) // 2, 0, either) if name in _BALANCED else either
    b, c = b + moved, c + either - moved
    yield Table(a, b, c, d)
    if name == "support":
        yield Table(a, b, c, d + counts[UNKNOWN, NO, NO])
    elif name == "above_average":  # lift first rises with a, then falls
        yield Table(a + counts[UNKNOWN, YES, YES], b, c, d)
    elif name == "e_quantifier":
        yield Table(a, b - either, c + either, d)
