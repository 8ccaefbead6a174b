"""The Duquenne-Guigues basis, by Close-by-One over the sets that the basis so far leaves closed.

Children are visited from the last attribute to the first, so each set comes after its subsets. A
set that is closed under the implications found before it, and not in the context, is a premise.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ontomine.base.errors import LimitError
from ontomine.cases import bits
from ontomine.cases.bits import ONE, Bits, kernel, lowest_bit, popcount
from ontomine.mining.fca.rows import Counts, DistinctRows, first_added, too_many

MOST_IMPLICATIONS = 1 << 16


@dataclass(frozen=True)
class Basis:
    """From the most supported implication to the least."""

    rows: DistinctRows
    premises: Bits
    conclusions: Bits  # without the premise
    counts: Counts


def canonical_basis(rows: DistinctRows, least_count: int, most_concepts: int) -> Basis:
    everything = rows.everything()
    premises, closures = np.zeros((2, MOST_IMPLICATIONS, len(everything)), np.uint64)
    counts = np.zeros(MOST_IMPLICATIONS, np.int64)
    longest = int(np.bitwise_count(rows.sets).sum(axis=1).max(initial=0))
    found, visited = _search(
        rows.sets, rows.columns(), rows.weights, bits.pack(rows.weights > 1), everything,
        longest + 3, least_count, most_concepts, premises, closures, counts,
    )  # fmt: skip
    if visited > most_concepts:
        raise too_many(most_concepts, most_concepts)
    if found == MOST_IMPLICATIONS:
        remedy = "Raise --min-support, or choose fewer --attributes."
        raise LimitError(f"The basis has {MOST_IMPLICATIONS:,} implications or more. {remedy}")
    order = np.argsort(-counts[:found], kind="stable")
    return Basis(rows, premises[order], closures[order] & ~premises[order], counts[order])


@kernel
def _close(
    stack: Bits, depth: int, last: int, todo: Bits,
    premises: Bits, closures: Bits, found: int, uses: Bits, folds: Bits,
) -> int:  # fmt: skip
    """Close `stack[depth]`, just given `last`. Returns any earlier attribute that this adds."""
    width, fold = stack.shape[1], np.uint64(0)
    for w in range(width):
        todo[w] = stack[depth, w] & ~stack[depth - 1, w]
        fold |= stack[depth, w]
    w = 0
    while w < width:
        if not todo[w]:
            w += 1
            continue
        attribute = w * 64 + lowest_bit(todo[w])
        todo[w] &= todo[w] - ONE
        for u in range((found + 63) >> 6):
            word = uses[attribute, u]
            while word:
                implication = u * 64 + lowest_bit(word)
                word &= word - ONE
                if folds[implication] & ~fold:
                    continue
                if first_added(stack, depth, premises, implication) < 0:
                    added = first_added(stack, depth, closures, implication)
                    if 0 <= added < last:
                        return added
                    for v in range(width):
                        todo[v] |= closures[implication, v] & ~stack[depth, v]
                        stack[depth, v] |= closures[implication, v]
                        fold |= closures[implication, v]
                    w = 0
    return -1


@kernel
def _narrow(
    extents: Bits, places: Counts, sizes: Counts, depth: int, columns: Bits, attribute: int,
    weights: Counts, repeated: Bits,
) -> int:  # fmt: skip
    """Make the extent at `depth` from the one above and the attribute, and give its count.

    An extent is the words of a column that are not 0, with their places and their number.
    """
    count, size = 0, 0
    for position in range(sizes[depth - 1]):
        place = places[depth - 1, position]
        word = extents[depth - 1, position] & columns[attribute, place]
        extents[depth, size], places[depth, size] = word, place
        size += word != 0
        count += popcount(word)
        word &= repeated[place]
        while word:
            count += weights[place * 64 + lowest_bit(word)] - 1
            word &= word - ONE
    sizes[depth] = size
    return count


@kernel
def _shared(sets: Bits, extent: Bits, places: Counts, size: int, w: int, asked: np.uint64) -> Any:
    """Those of the attributes `asked`, all in word `w`, that every row of the extent has."""
    for position in range(size):
        word = extent[position]
        while word:
            asked &= sets[places[position] * 64 + lowest_bit(word), w]
            if not asked:
                return asked
            word &= word - ONE
    return asked


@kernel
def _search(
    sets: Bits, columns: Bits, weights: Counts, repeated: Bits, everything: Bits, deepest: int,
    least: int, most: int, premises: Bits, closures: Bits, counts: Counts,
) -> tuple[int, int]:  # fmt: skip
    width, attributes, words = sets.shape[1], len(columns) - 1, columns.shape[1]
    stack, todo = np.zeros((deepest, width), np.uint64), np.empty(width, np.uint64)
    uses = np.zeros((attributes, len(counts) >> 6), np.uint64)  # attribute → premises that have it
    folds = np.zeros(len(counts), np.uint64)  # a premise's words in one: a quick test of inclusion
    # Why adding an attribute failed. It fails further down too, in every set that lacks this bit.
    witness = np.full((deepest, attributes), -1, np.int32)
    first, cursor = np.zeros(deepest, np.int64), np.zeros(deepest, np.int64)
    extents, places = np.empty((deepest, words), np.uint64), np.empty((deepest, words), np.int64)
    sizes = np.full(deepest, words)
    for place in range(words):
        extents[0, place], places[0, place] = columns[-1, place], place
    found, visited, depth, last = 0, 0, 1, -1
    while found < len(counts) and visited <= most:
        # stack[depth] is closed under the basis so far. Close it in the context.
        count = _narrow(extents, places, sizes, depth, columns, last, weights, repeated)
        added = attributes
        if count >= least:
            extent, at = extents[depth], places[depth]
            for w in range(width):
                premises[found, w] = stack[depth, w]
                asked = everything[w] & ~stack[depth, w]
                stack[depth, w] |= _shared(sets, extent, at, sizes[depth], w, asked)
                closures[found, w] = stack[depth, w]
            added = first_added(premises, found, closures, found)
        if 0 <= added < attributes:
            counts[found] = count
            for w in range(width):
                word = premises[found, w]
                folds[found] |= word
                while word:
                    uses[w * 64 + lowest_bit(word), found >> 6] |= ONE << np.uint64(found & 63)
                    word &= word - ONE
            found += 1
        if added == attributes or 0 <= added < last:
            depth -= 1
            if last >= 0:
                witness[depth, last] = added
        else:
            visited += 1
            first[depth], cursor[depth] = last + 1, attributes
            for attribute in range(last + 1, attributes):
                witness[depth, attribute] = witness[depth - 1, attribute]
        last = -1
        while depth and last < 0:  # find the next set to visit
            cursor[depth] -= 1
            attribute = cursor[depth]
            if attribute < first[depth]:
                depth -= 1
            elif not _has(stack, depth, attribute):
                reason = witness[depth, attribute]
                if reason < 0 or _has(stack, depth, reason):
                    for w in range(width):
                        stack[depth + 1, w] = stack[depth, w]
                    stack[depth + 1, attribute >> 6] |= ONE << np.uint64(attribute & 63)
                    reason = _close(
                        stack, depth + 1, attribute, todo, premises, closures, found, uses, folds
                    )
                    witness[depth, attribute] = reason
                    if reason < 0:
                        depth, last = depth + 1, attribute
        if not depth:
            break
    return found, visited


@kernel
def _has(sets: Bits, row: int, attribute: int) -> bool:
    return bool((sets[row, attribute >> 6] >> np.uint64(attribute & 63)) & ONE)
