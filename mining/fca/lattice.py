"""The concept lattice: concepts with their order, stability and distributivity."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ontomine.base.errors import LimitError
from ontomine.cases.bits import Bits, kernel
from ontomine.cases.context import Context
from ontomine.mining.fca.concepts import Concepts, concepts
from ontomine.mining.fca.rows import Counts, DistinctRows
from ontomine.mining.fca.settings import LatticeSettings

# A concept with this many rows fewer changes a stability by less than 1e-12.
REACH = 40
MOST_STABILITY_STEPS = 4_000_000_000


@dataclass(frozen=True)
class Lattice:
    """Concepts from the largest extent to the smallest."""

    rows: DistinctRows
    intents: Bits
    counts: Counts
    edges: Counts | None = None  # (concept, concept directly below it)
    stability: NDArray[np.float64] | None = None  # None past the limits
    distributive: bool | None = None  # None unless all concepts are here


def lattice(context: Context, settings: LatticeSettings) -> Lattice:
    least = settings.least_count(context.size)

    def above(count: int) -> Concepts:
        return concepts(DistinctRows.of(context, count), count, settings.max_concepts)

    if not settings.order:
        found = above(least)
        return Lattice(found.rows, found.intents, found.counts)
    try:  # stability also rests on the concepts just under the threshold
        found, stable = above(max(least - REACH, 0)), True
    except LimitError:
        if not least:
            raise
        found, stable = above(least), False
    edges = found.covers()
    starts = np.searchsorted(edges[:, 0], np.arange(len(found) + 1))
    shown = int(np.count_nonzero(found.counts >= least))
    stability = np.empty(len(found))
    stable = stable and _stability(found.counts, starts, edges[:, 1].astype(np.int32), stability)
    return Lattice(
        found.rows,
        found.intents[:shown],
        found.counts[:shown],
        edges[edges[:, 1] < shown],
        stability[:shown].clip(0, 1) if stable else None,
        is_distributive(shown, edges) if least == 0 else None,
    )


def is_distributive(size: int, edges: Counts) -> bool:
    """True if every maximal chain has as many steps as there are irreducibles of each kind."""
    depth = depths(size, edges)
    irreducibles = (np.count_nonzero(np.bincount(end) == 1) for end in edges.T)
    graded = np.array_equal(depth[edges[:, 0]] + 1, depth[edges[:, 1]])
    return graded and all(count == depth[-1] for count in irreducibles)


def depths(size: int, edges: Counts) -> Counts:
    """The longest way down from the top to each concept."""
    depth = np.zeros(size, np.int64)
    _deepen(np.ascontiguousarray(edges), depth)
    return depth


@kernel
def _deepen(edges: Counts, depth: Counts) -> None:
    for edge in range(len(edges)):
        depth[edges[edge, 1]] = max(depth[edges[edge, 1]], depth[edges[edge, 0]] + 1)


@kernel
def _stability(
    counts: Counts, starts: Counts, lower: NDArray[np.int32], stability: NDArray[np.float64]
) -> bool:
    """The share of an extent's subsets that have its intent (Kuznetsov's intensional stability).

    Each other subset has the intent of one concept below: σ(C) = 1 − Σ σ(D) · 2^(|D| − |C|).
    """
    seen, stack = np.full(len(counts), -1, np.int32), np.empty(len(counts), np.int32)
    halves = np.ones(REACH + 1)
    for fewer in range(REACH):
        halves[fewer + 1] = halves[fewer] / 2
    steps = 0
    for concept in range(len(counts) - 1, -1, -1):
        stack[0], waiting, lost = concept, 1, 0.0
        while waiting:
            waiting -= 1
            above = stack[waiting]
            steps += starts[above + 1] - starts[above]
            for edge in range(starts[above], starts[above + 1]):
                below = lower[edge]
                if seen[below] != concept:
                    fewer = counts[concept] - counts[below]
                    if fewer > REACH:
                        break
                    seen[below], stack[waiting] = concept, below
                    waiting += 1
                    lost += stability[below] * halves[fewer]
        stability[concept] = 1 - lost
        if steps > MOST_STABILITY_STEPS:
            return False
    return True
