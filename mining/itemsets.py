"""Frequent itemsets, a size at a time (Apriori): one pass over the blocks for each size.

Items are ranks: first the attributes that may be in a premise, rarest first, then those that may
only be a conclusion. An itemset ascends, so it starts with a good anchor, and only its last item
can be of the second kind.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ontomine.base.errors import LimitError
from ontomine.cases.bits import Mask, Rows, kernel
from ontomine.cases.context import Block, Context
from ontomine.mining import counting, tally
from ontomine.mining.counting import Counts, Itemsets

_MANY_PAIRS = 200_000  # past this, first look at which pairs occur at all


class TooManyCandidatesError(LimitError):
    """The next size of itemset would not fit under the cap. The sizes before it are complete."""


@dataclass(frozen=True)
class Level:
    """The frequent itemsets of one size, in ascending order."""

    items: Itemsets
    counts: Counts
    subsets: Rows  # [i, d]: the number in the level before of itemset i without its item d


class Search:
    def __init__(
        self,
        context: Context,
        premises: Sequence[int],
        conclusions: Sequence[int],
        least: int,
        max_candidates: int,
    ) -> None:
        self.context, self.least, self.max_candidates = context, max(1, least), max_candidates
        frequent = np.flatnonzero(context.counts >= self.least)
        frequent = frequent[np.argsort(context.counts[frequent], kind="stable")]
        leading, concluding = np.isin(frequent, premises), np.isin(frequent, conclusions)
        ranked = np.concatenate([frequent[leading], frequent[concluding & ~leading]])
        self.attributes: Rows = ranked.astype(np.int32)  # of each item
        self.premise_items = int(leading.sum())
        self.concludes: Mask = np.isin(ranked, conclusions)

    def levels(self, largest: int, confidence: float = 0) -> Iterator[Level]:
        """Of the largest size, only itemsets that could give a rule with a confidence above 0."""
        items = np.arange(len(self.attributes), dtype=np.int32)[:, None]
        level = Level(items, self.context.counts[self.attributes], np.zeros_like(items))
        while len(level.items):
            yield level
            size = level.items.shape[1] + 1
            if size > largest:
                return
            found = self._occurring_pairs() if size == 2 else None
            items, subsets = found or self._join(level, confidence if size == largest else 0.0)
            doing = f"Counting sets of {size}"
            counts = counting.count_arranged(self.context, self.attributes[items], doing)
            kept = np.flatnonzero(counts >= self.least)
            level = Level(items.take(kept, axis=0), counts[kept], subsets.take(kept, axis=0))

    def _join(self, level: Level, confidence: float) -> tuple[Itemsets, Rows]:
        size, parents = level.items.shape[1], level.subsets[:, -1]
        children = np.bincount(parents, minlength=int(level.subsets.max()) + 1)
        starts = np.append(0, children.cumsum()).astype(np.int32)
        room = min(int((children * (children - 1) // 2).sum()), self.max_candidates) + 1
        items, subsets = np.empty((room, size + 1), np.int32), np.empty((room, size + 1), np.int32)
        needed = level.counts.astype(np.float64) * (confidence - 1e-9)  # tested exactly later
        last = np.ascontiguousarray(level.items[:, -1])
        found = _join(
            level.items, last, level.counts, level.subsets, starts, needed,
            self.concludes, self.premise_items, items, subsets, np.empty(size, np.int32),
        )  # fmt: skip
        if found == room:
            raise TooManyCandidatesError(self._too_many(size + 1))
        return items[:found], subsets[:found]

    def _occurring_pairs(self) -> tuple[Itemsets, Rows] | None:
        """For wide, sparse data. A frequent pair has its share of the least count in some block."""
        if self.premise_items * (len(self.attributes) - self.premise_items / 2) < _MANY_PAIRS:
            return None
        used, top = self.attributes[::-1].copy(), len(self.attributes) - 1
        pairs = np.empty((0, 2), np.int32)
        shares = (used, self.least, self.context.size, self.max_candidates)
        for part in self.context.blocks.map(_common_pairs, *shares):
            if part is None:
                return None
            pairs = np.concatenate([pairs, top - part])
            pairs = counting.distinct(pairs[pairs[:, 0] < self.premise_items])[0]
        return pairs, np.ascontiguousarray(pairs[:, ::-1])

    def _too_many(self, size: int) -> str:
        return (
            f"There are more than {self.max_candidates:,} candidate sets of {size} attributes. "
            "Raise --min-support or --max-candidates."
        )


def frequent_premises(
    context: Context,
    attributes: Sequence[int],
    least: int,
    max_length: int,
    max_candidates: int = 20_000_000,
) -> Iterator[tuple[Itemsets, Counts]]:
    """For each length in turn, the sets of these attributes that `least` rows have, and counts."""
    search = Search(context, attributes, (), least, max_candidates)
    for level in search.levels(max_length):
        yield np.sort(search.attributes[level.items], axis=1), level.counts


def _common_pairs(block: Block, used: Rows, least: int, total: int, most: int) -> Itemsets | None:
    if not len(block):
        return np.empty((0, 2), np.int32)
    lists = counting.sparse_lists(block.true, used)
    if lists is None:
        return None
    pairs, together = np.empty((most, 2), np.int32), np.zeros(len(used), np.int32)
    found = tally.list_pairs(*lists, -(-least * len(block) // total), together, pairs)
    return pairs[:found].copy() if found <= most else None


@kernel
def _join(
    items: Itemsets,
    last: Rows,
    counts: Counts,
    subsets: Rows,
    starts: Rows,
    needed: NDArray[np.float64],
    concludes: Mask,
    premise_items: int,
    joined: Itemsets,
    joined_subsets: Rows,
    cursor: Rows,
) -> int:
    """Extend each itemset by the last item of a later sibling, if all subsets are frequent.

    A count is at most that of any subset, so a set is left out if that is less than is `needed`
    by each of its premises. The children of itemset p of the level before begin at starts[p].
    """
    size, found = items.shape[1], 0
    for i in range(len(items)):
        if last[i] >= premise_items:
            continue
        for d in range(size - 1):
            cursor[d] = starts[subsets[i, d]]
        for j in range(i + 1, starts[subsets[i, size - 1] + 1]):
            item, bound = last[j], min(counts[i], counts[j])
            for d in range(size - 1):
                low, high = np.int64(cursor[d]), np.int64(starts[subsets[i, d] + 1])
                end, step = high, 1
                while low + step < high and last[low + step] < item:  # gallop, then bisect
                    low, step = low + step, 2 * step
                high = min(high, low + step)
                while low < high:
                    middle = (low + high) >> 1
                    if last[middle] < item:
                        low = middle + 1
                    else:
                        high = middle
                cursor[d] = low
                bound = min(bound, counts[low]) if low < end and last[low] == item else 0
                if bound == 0:
                    break
            if bound == 0:
                continue
            cursor[size - 1] = j
            useful = needed[i] <= 0 or (concludes[item] and bound >= needed[i])
            for d in range(size):
                joined[found, d], joined_subsets[found, d] = items[i, d], cursor[d]
                if item < premise_items and concludes[items[i, d]] and bound >= needed[cursor[d]]:
                    useful = True
            joined[found, size], joined_subsets[found, size] = item, i
            found += 1 if useful else 0
            if found == len(joined):
                return found
    return found
