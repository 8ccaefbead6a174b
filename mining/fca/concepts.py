"""All concepts, by Close-by-One, and which lies directly below which.

One pass over a concept's rows gives, for every further attribute at once, the count and the intent
of the rows that have it. Such an intent is a child if it adds no attribute before that one.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ontomine.base.partitions import in_parallel
from ontomine.base.progress import track
from ontomine.cases.bits import ONE, Bits, kernel, lowest_bit
from ontomine.mining.fca.rows import MOST_WORDS, Counts, DistinctRows, first_added, too_many

ALL = ~np.uint64(0)
_MOST_PARTS = 100  # of the walk that finds the order
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# A step of the search: a concept's count, the attribute that led to it, and its parent's rows.
COUNT, ATTRIBUTE, ROWS = range(3)


@dataclass(frozen=True)
class Concepts:
    """From the largest extent to the smallest."""

    rows: DistinctRows
    intents: Bits
    counts: Counts
    steps: Counts  # in the order of the search, so that `covers` can walk it again
    place: Counts  # the concept of each step
    branches: Counts  # the steps at which the top and each of its children begin

    def __len__(self) -> int:
        return len(self.counts)

    def covers(self) -> Counts:
        """The pairs (concept, concept directly below it), sorted."""
        if not len(self):
            return np.zeros((0, 2), np.int64)
        walk, least = self.intents[self.place], self.steps[:, COUNT].min(initial=1 << 62)
        walking = partial(
            _covers, self.rows.sets, self.rows.weights, walk, self.steps, least, _table(walk)
        )
        starts = self.branches[:: len(self.branches) // _MOST_PARTS + 1].tolist()
        spans = list(pairwise([*starts, len(walk)]))
        parts = in_parallel(lambda span: walking(*span), track(spans, "Ordering concepts"))
        edges = self.place[np.concatenate(list(parts))]
        if self.counts[-1] == 0:  # the empty concept lies below those that have nothing else there
            atoms = np.setdiff1d(np.arange(len(self) - 1), edges[:, 0])
            edges = np.vstack([edges, np.column_stack([atoms, np.full_like(atoms, len(self) - 1)])])
        return np.asarray(edges[np.argsort(edges[:, 0] * len(self) + edges[:, 1])])


def concepts(rows: DistinctRows, least_count: int, cap: int) -> Concepts:
    sets, weights, total = rows.sets, rows.weights, int(rows.weights.sum())
    width, least = sets.shape[1], max(least_count, 1)
    most = min(cap, MOST_WORDS // width)
    top = np.bitwise_and.reduce(sets, axis=0, keepdims=True) & rows.everything()
    root = np.array([[total, -1, len(sets)]])
    parts = [(top, root) if total >= least else (top[:0], root[:0])]
    below = _search(sets, weights, top[0], root[0], least, width * 64 + 1, False)
    found = 1
    for part in in_parallel(
        lambda child: _search(sets, weights, child[0], child[1], least, most + 1, True),
        track(list(zip(*below, strict=True)), "Finding concepts"),
    ):
        parts.append(part)
        found += len(part[0])
        if found > most:
            raise too_many(most, cap)
    intents, steps = map(np.concatenate, zip(*parts, strict=True))
    counts = steps[:, COUNT]
    if least_count == 0 and not (sets == rows.everything()).all(axis=1).any():
        intents, counts = np.vstack([intents, rows.everything()]), np.append(counts, 0)
    # NumPy sorts 16-bit keys by radix, several times faster.
    order = np.argsort((total - counts).astype(np.min_scalar_type(total)), kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    branches = np.cumsum([0, *(len(part[0]) for part in parts[:-1])])
    intents = intents.take(order, axis=0)
    return Concepts(rows, intents, counts[order], steps, place[: len(steps)], branches)


@kernel
def _narrow(sets: Bits, order: Counts, size: int, attribute: int) -> int:
    """Move the rows with the attribute to the front of `order[:size]`, and say how many they are.

    An extent is thus always a prefix, and a depth-first search needs no other list of rows.
    """
    w, shift, kept = attribute >> 6, np.uint64(attribute & 63), 0
    for position in range(size):
        row = order[position]
        order[position] = order[kept]
        order[kept] = row
        kept += np.int64((sets[row, w] >> shift) & ONE)  # type: ignore[assignment]
    return kept


@kernel
def _tally(
    sets: Bits, weights: Counts, order: Counts, size: int, asked: Bits, counts: Counts, meets: Bits
) -> None:
    """The count and intent of the rows with each asked attribute. Leaves asked those that occur."""
    width = sets.shape[1]
    for w in range(width):
        occurring = np.uint64(0)
        for position in range(size if asked[w] else 0):
            row = order[position]
            word = sets[row, w] & asked[w]
            fresh = word & ~occurring
            occurring |= word
            while fresh:
                attribute = w * 64 + lowest_bit(fresh)
                counts[attribute] = 0
                for v in range(width):
                    meets[attribute, v] = ALL
                fresh &= fresh - ONE
            while word:
                attribute = w * 64 + lowest_bit(word)
                counts[attribute] += weights[row]
                for v in range(width):
                    meets[attribute, v] &= sets[row, v]
                word &= word - ONE
        asked[w] = occurring


@kernel
def _search(
    sets: Bits, weights: Counts, start: Bits, step: Counts, least: int, room: int, deep: bool
) -> tuple[Bits, Counts]:
    """The concept and all under it in the search, `room` at most; if not `deep`, its children."""
    width = sets.shape[1]
    # What is found fills these from the front, and what is still to visit from the back.
    intents, steps = np.empty((room + 1, width), np.uint64), np.empty((room + 1, 3), np.int64)
    counts, meets = np.empty(width * 64, np.int64), np.empty((width * 64, width), np.uint64)
    order, asked = np.arange(len(sets)), np.empty(width, np.uint64)
    found, waiting = 0, room
    for w in range(width):
        intents[room, w] = start[w]
    for k in range(3):
        steps[room, k] = step[k]
    while waiting <= room:
        last, size = steps[waiting, ATTRIBUTE], steps[waiting, ROWS]
        for k in range(3):
            steps[found, k] = steps[waiting, k]
        for w in range(width):
            intents[found, w] = intents[waiting, w]
            skipped = max(last + 1 - w * 64, 0)
            asked[w] = ~intents[found, w] & (ALL << np.uint64(skipped)) if skipped < 64 else ~ALL
        if last >= 0:
            size = _narrow(sets, order, size, last)
        _tally(sets, weights, order, size, asked, counts, meets)
        waiting += 1
        for w in range(width):
            while asked[w]:
                attribute = w * 64 + lowest_bit(asked[w])
                asked[w] &= asked[w] - ONE
                if counts[attribute] < least:
                    continue
                if first_added(intents, found, meets, attribute) == attribute:
                    waiting -= 1
                    if waiting <= found:
                        return intents[:room], steps[:room]
                    for v in range(width):
                        intents[waiting, v] = meets[attribute, v]
                    steps[waiting, COUNT], steps[waiting, ROWS] = counts[attribute], size
                    steps[waiting, ATTRIBUTE] = attribute
        found += 1
        if not deep:
            return intents[waiting:], steps[waiting:]
    return intents[:found].copy(), steps[:found].copy()


@kernel
def _slot(table: Counts, intents: Bits, sets: Bits, row: int) -> int:
    """Where the hash table has the number of the intent `sets[row]`, or room for it."""
    mixed = np.uint64(0)
    for w in range(sets.shape[1]):
        mixed = (mixed ^ sets[row, w]) * _MIXER
        mixed ^= mixed >> np.uint64(32)
    slot: Any = np.int64((mixed * _MIXER) >> np.uint64(32)) % len(table)
    while table[slot] >= 0 and (
        first_added(intents, table[slot], sets, row) >= 0
        or first_added(sets, row, intents, table[slot]) >= 0
    ):
        slot = (slot + 1) % len(table)
    return int(slot)


@kernel
def _table(intents: Bits) -> Counts:
    table = np.full(3 * len(intents) + 1, -1)
    for concept in range(len(intents)):
        table[_slot(table, intents, intents, concept)] = concept
    return table


@kernel
def _covers(
    sets: Bits, weights: Counts, intents: Bits, steps: Counts, least: int, table: Counts,
    start: int, stop: int,
) -> Counts:  # fmt: skip
    """The pairs (step, step directly below it), for whole branches from `start` to `stop`.

    An intent is directly below if every attribute that it adds leads to it, and so to its count.
    """
    width = sets.shape[1]
    counts, meets = np.empty(width * 64, np.int64), np.empty((width * 64, width), np.uint64)
    order, asked = np.arange(len(sets)), np.empty(width, np.uint64)
    edges, found = np.empty((width * 64, 2), np.int64), 0
    for concept in range(start, stop):
        if found + width * 64 > len(edges):
            edges = np.concatenate((edges, edges))
        last, size = steps[concept, ATTRIBUTE], steps[concept, ROWS]
        size = _narrow(sets, order, size, last) if last >= 0 else size
        for w in range(width):
            asked[w] = ~intents[concept, w]
        _tally(sets, weights, order, size, asked, counts, meets)
        for w in range(width):
            while asked[w]:
                attribute = w * 64 + lowest_bit(asked[w])
                asked[w] &= asked[w] - ONE
                if counts[attribute] < least:
                    continue
                direct = first_added(intents, concept, meets, attribute) == attribute
                for v in range(width):
                    added = meets[attribute, v] & ~intents[concept, v]
                    while added and direct:
                        direct = counts[v * 64 + lowest_bit(added)] == counts[attribute]
                        added &= added - ONE
                if direct:
                    edges[found, 0] = concept
                    edges[found, 1] = table[_slot(table, intents, meets, attribute)]
                    found += 1
    return edges[:found]
