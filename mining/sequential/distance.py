"""The dissimilarity of two sequential patterns (Tsai and Shieh 2009).

Align the patterns by edit distance over whole elements. Of L columns, column p weighs L − p + 1,
and costs 1 for an element with no partner and 1 − sim(E, F) for a pair, where

    sim(E, F) = |E ∩ F| / max(|E|, |F|)

The dissimilarity is the weighted mean cost. It is no metric, so every pair is computed.

With an ontology, two items are as alike as their sets of traits are by the same formula, and each
item of an element counts for as much as it is like the nearest item of the other.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from ontomine.base.partitions import in_parallel
from ontomine.cases.bits import Bits, kernel, pack, popcount
from ontomine.mining.fisher import Floats
from ontomine.mining.sequential.data import Int32s, Int64s, Patterns, byte_runs

_BLOCK_CELLS = 1 << 19


def trait_bits(traits: Sequence[Collection[str]]) -> Bits:
    """Item × word. An item's traits are its groups, features and interests."""
    number = {trait: n for n, trait in enumerate(sorted({t for some in traits for t in some}))}
    mask = np.zeros((len(traits), len(number)), np.bool_)
    for item, some in enumerate(traits):
        mask[item, [number[trait] for trait in some]] = True
    return pack(mask)


def dissimilarities(old: Patterns, new: Patterns, traits: Bits) -> Iterator[tuple[int, Floats]]:
    """The old × new matrix, as blocks of rows, each with its first row."""
    if not len(old) or not len(new):
        return
    old_spans, new_spans = old.element_offsets()[0], new.element_offsets()[0]
    ids, elements = _distinct_elements(Patterns.joined([old, new]))
    old_ids, new_ids = ids[: old_spans[-1]], ids[old_spans[-1] :]
    longest = int(max(np.diff(old_spans).max(), np.diff(new_spans).max()))
    rows = max(1, _BLOCK_CELLS // max(len(new), len(elements)))

    def block(start: int) -> tuple[int, Floats]:
        spans = old_spans[start : start + rows + 1]
        own, local = np.unique(old_ids[spans[0] : spans[-1]], return_inverse=True)
        alike = np.empty((len(own), len(elements)))
        _similarities(own, elements.offsets, elements.codes >> 1, traits, alike)
        matrix = np.empty((len(spans) - 1, len(new)))
        _align(spans - spans[0], local, own, new_spans, new_ids, alike, longest, matrix)
        return start, matrix.round(12, out=matrix)  # so that 1/10 meets a threshold of 0.1 exactly

    yield from in_parallel(block, range(0, len(old), rows))


def _distinct_elements(patterns: Patterns) -> tuple[Int64s, Patterns]:
    """A number for each element of the patterns, and the elements that the numbers stand for."""
    bounds = patterns.element_offsets()[1]
    ids = np.asarray(pc.dictionary_encode(byte_runs(bounds, patterns.codes)).indices, np.int64)
    return ids, Patterns(bounds, patterns.codes, ids).take(np.unique(ids, return_index=True)[1])


@kernel
def _likeness(first: int, second: int, traits: Bits) -> float:
    if first == second:
        return 1.0
    shared = ones = others = 0
    for w in range(traits.shape[1]):
        shared += popcount(traits[first, w] & traits[second, w])
        ones, others = ones + popcount(traits[first, w]), others + popcount(traits[second, w])
    return shared / (max(ones, others) + 1) if shared else 0.0  # each is one more trait of itself


@kernel
def _similarities(own: Int64s, bounds: Int64s, items: Int32s, traits: Bits, alike: Floats) -> None:
    nearest = np.zeros(len(items))
    for row in range(len(own)):
        first, last = bounds[own[row]], bounds[own[row] + 1]
        for other in range(len(bounds) - 1):
            start, end = bounds[other], bounds[other + 1]
            forward = backward = 0.0
            for e in range(first, last):
                best = 0.0
                for f in range(start, end):
                    likeness = _likeness(items[e], items[f], traits)
                    best, nearest[f] = max(best, likeness), max(nearest[f], likeness)
                forward += best
            for f in range(start, end):
                backward, nearest[f] = backward + nearest[f], 0.0
            alike[row, other] = min(forward, backward) / max(last - first, end - start)


@kernel
def _align(
    spans: Int64s,
    local: Int64s,
    own: Int64s,
    new_spans: Int64s,
    new_ids: Int64s,
    alike: Floats,
    longest: int,
    matrix: Floats,
) -> None:
    edits = np.empty((longest + 1, longest + 1), np.int64)
    for k in range(longest + 1):
        edits[k, 0] = edits[0, k] = k
    for row in range(len(spans) - 1):
        x, m = spans[row], spans[row + 1] - spans[row]
        for column in range(len(new_spans) - 1):
            y, n = new_spans[column], new_spans[column + 1] - new_spans[column]
            for i in range(m):
                element, left, diagonal = own[local[x + i]], i + 1, i
                for j in range(n):
                    up = edits[i, j + 1]
                    left = min(diagonal + (element != new_ids[y + j]), min(up, left) + 1)
                    edits[i + 1, j + 1], diagonal = left, up
            # Walking back, the k-th column from the end has the weight k.
            i, j, weight, cost = m, n, 0, 0.0
            while i and j:
                weight += 1
                diagonal, up, left = edits[i - 1, j - 1], edits[i - 1, j], edits[i, j - 1]
                if diagonal <= min(up, left):
                    i, j = i - 1, j - 1
                    cost -= weight * alike[local[x + i], new_ids[y + j]]
                elif up < left or (up == left and n < m):
                    i -= 1
                else:
                    j -= 1
            weight += i + j
            matrix[row, column] = 1 + cost / (weight * (weight + 1) / 2)
