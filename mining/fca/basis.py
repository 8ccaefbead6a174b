"""The Duquenne-Guigues basis, by Close-by-One over the sets that the basis so far leaves closed.

Children are visited from the last attribute to the first, so each set comes after its subsets. A
set that is closed under the implications found before it, and not in the context, is a premise.
"""

from dataclasses import dataclass

import numpy as np

from ontomine.base.errors import LimitError
from ontomine.cases.bits import ONE, Bits, kernel, lowest_bit
from ontomine.mining.fca.rows import Counts, DistinctRows, first_added, narrow, too_many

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
        rows.sets, rows.weights, everything, len(rows.attributes), longest + 3,
        least_count, most_concepts, premises, closures, counts,
    )  # fmt: skip
    if visited > most_concepts:
        raise too_many("concepts", most_concepts)
    if found == MOST_IMPLICATIONS:
        remedy = "Raise --min-support, or choose fewer --attributes."
        raise LimitError(f"The basis has {MOST_IMPLICATIONS:,} implications or more. {remedy}")
    order = np.argsort(-counts[:found], kind="stable")
    return Basis(rows, premises[order], closures[order] & ~premises[order], counts[order])


@kernel
def _close(
    stack: Bits, depth: int, last: int, todo: Bits,
    premises: Bits, closures: Bits, found: int, uses: Bits,
) -> int:  # fmt: skip
    """Close `stack[depth]`, just given `last`. Returns any earlier attribute that this adds."""
    width = stack.shape[1]
    for w in range(width):
        todo[w] = stack[depth, w] & ~stack[depth - 1, w]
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
                if first_added(stack, depth, premises, implication) < 0:
                    added = first_added(stack, depth, closures, implication)
                    if 0 <= added < last:
                        return added
                    for v in range(width):
                        todo[v] |= closures[implication, v] & ~stack[depth, v]
                        stack[depth, v] |= closures[implication, v]
                    w = 0
    return -1


@kernel
def _search(
    sets: Bits, weights: Counts, everything: Bits, attributes: int, deepest: int,
    least: int, most: int, premises: Bits, closures: Bits, counts: Counts,
) -> tuple[int, int]:  # fmt: skip
    width = sets.shape[1]
    stack, todo = np.zeros((deepest, width), np.uint64), np.empty(width, np.uint64)
    uses = np.zeros((attributes, len(counts) >> 6), np.uint64)  # attribute → premises that have it
    # Why adding an attribute failed. It fails further down too, in every set that lacks this bit.
    witness = np.full((deepest, attributes), -1, np.int32)
    first, cursor = np.zeros(deepest, np.int64), np.zeros(deepest, np.int64)
    sizes, order = np.full(deepest, len(sets)), np.arange(len(sets))
    found, visited, depth, last = 0, 0, 1, -1
    while found < len(counts) and visited <= most:
        # stack[depth] is closed under the basis so far. Close it in the context.
        size = narrow(sets, order, sizes[depth - 1], last) if last >= 0 else len(sets)
        count = 0
        for position in range(size):
            count += weights[order[position]]
        for w in range(width):
            meet = everything[w]
            for position in range(size):
                meet &= sets[order[position], w]
            closures[found, w], premises[found, w] = meet, stack[depth, w]
            stack[depth, w] = meet
        added = first_added(premises, found, closures, found) if count >= least else attributes
        if 0 <= added < attributes:
            counts[found] = count
            for w in range(width):
                word = premises[found, w]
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
            first[depth], cursor[depth], sizes[depth] = last + 1, attributes, size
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
                        stack, depth + 1, attribute, todo, premises, closures, found, uses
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
