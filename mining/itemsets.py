"""Frequent itemsets, a size at a time (Apriori): one pass over the blocks for each size.

Items are ranks: first the attributes that may be in a premise, rarest first, then those that may
only be a conclusion. An itemset ascends, so it starts with a good anchor, and only its last item
can be of the second kind.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ontomine.base.errors import LimitError
from ontomine.base.partitions import Partitions
from ontomine.cases.bits import Mask, Rows, kernel
from ontomine.cases.context import Block, Context
from ontomine.mining import counting
from ontomine.mining.counting import Counts, Itemsets
from ontomine.mining.layouts import Dense, Layout, lay_out, threads_for

_Laid = tuple[Layout, int]  # a block, and its number of rows
Futile = Callable[[Itemsets, Counts], Mask]  # of pairs of attributes with their counts

# With fewer futile pairs, their rules are cheap to find, and the filters can account for each.
MANY_FUTILE = 1000
BATCH = 2**20  # candidates


class TooManyCandidatesError(LimitError):
    """The next size of itemset would not fit under the cap. The sizes before it are complete."""


@dataclass(frozen=True)
class Level:
    """The frequent itemsets of one size, in ascending order."""

    items: Itemsets
    counts: Counts
    subsets: Rows  # [i, d]: the number in the level before of itemset i without its item d

    def take(self, chosen: Counts) -> "Level":
        return Level(self.items.take(chosen, 0), self.counts[chosen], self.subsets.take(chosen, 0))


class Search:
    def __init__(
        self,
        context: Context,
        premises: Sequence[int],
        conclusions: Sequence[int],
        least: int,
        max_candidates: int,
        futile: Futile | None = None,
    ) -> None:
        self.futile, self.skipped = futile, 0  # the pairs that were not extended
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
        blocks = self._laid_out()
        while len(level.items):
            yield level
            size = level.items.shape[1] + 1
            if size > largest:
                return
            counted = self._occurring_pairs(blocks) if size == 2 else None
            if counted is None:
                level = self._next(blocks, level, confidence if size == largest else 0.0)
            else:
                level = counted.take(np.flatnonzero(counted.counts >= self.least))

    def _laid_out(self) -> Partitions[_Laid]:
        """Read each block once, and hold only its frequent columns."""
        copy = len(self.context.blocks) > 1
        return self.context.blocks.derive(_lay_out, self.attributes, copy).persist()

    def _count(self, blocks: Partitions[_Laid], items: Itemsets) -> Counts:
        total, doing = np.zeros(len(items), np.int64), f"Counting sets of {items.shape[1]}"
        if len(items):
            total += blocks.total(_count, items, threads_for(blocks), doing=doing)
        return total

    def _next(self, blocks: Partitions[_Laid], level: Level, confidence: float) -> Level:
        """Candidates are counted a batch at a time, so only the frequent ones take memory."""
        needed = level.counts.astype(np.float64) * (confidence - 1e-9)  # tested exactly later
        parts = []
        for items, subsets in self._candidates(level, needed):
            counts = self._count(blocks, items)
            wanted = counts >= self.least
            if confidence > 0:
                sides = zip(items.T, subsets.T, strict=True)
                wanted &= np.any([self.concludes[c] & (counts >= needed[p]) for c, p in sides], 0)
            parts.append(Level(items, counts, subsets).take(np.flatnonzero(wanted)))
        columns = zip(*((part.items, part.counts, part.subsets) for part in parts), strict=True)
        return parts[0] if len(parts) == 1 else Level(*map(np.concatenate, columns))

    def _candidates(
        self, level: Level, needed: NDArray[np.float64]
    ) -> Iterator[tuple[Itemsets, Rows]]:
        """At least one batch. Each overwrites the one before."""
        size, parents = level.items.shape[1], level.subsets[:, -1]
        children = np.bincount(parents, minlength=int(level.subsets.max()) + 1)
        starts = np.append(0, children.cumsum()).astype(np.int32)
        most = int((children * (children - 1) // 2).sum())
        room = min(most, BATCH + int(children.max())) + 1
        items, subsets = np.empty((2, room, size + 1), np.int32)
        last, bounds = np.ascontiguousarray(level.items[:, -1]), self._bounds(level)

        def batches() -> Iterator[int]:
            start = 0
            while start < len(last):
                found, start = _join(
                    level.items, last, bounds, level.subsets, starts, needed, self.concludes,
                    self.premise_items, start, BATCH, items, subsets, np.empty(size, np.int32),
                )  # fmt: skip
                yield found

        # Joining is cheap beside counting, so a size that will not fit is refused first.
        if most > self.max_candidates and any(
            total > self.max_candidates for total in accumulate(batches())
        ):
            raise TooManyCandidatesError(self._too_many(size + 1))
        return ((items[:found], subsets[:found]) for found in batches())

    def _bounds(self, level: Level) -> Counts:
        """A futile pair is joined as if nobody had it, so no larger set contains it."""
        if self.futile is None or level.items.shape[1] != 2:
            return level.counts
        futile = self.futile(self.attributes[level.items], level.counts)
        if futile.sum() < MANY_FUTILE:
            return level.counts
        self.skipped = int(futile.sum())
        return np.where(futile, 0, level.counts)

    def _occurring_pairs(self, blocks: Partitions[_Laid]) -> Level | None:
        """For wide, sparse data. A frequent pair has its share of the least count in some block."""
        task = (self.premise_items, self.least, self.context.size, self.max_candidates)
        pairs = np.empty((0, 2), np.int32)
        for part in blocks.map(_common_pairs, *task, threads_for(blocks)):
            if part is None:
                return None
            if len(blocks) == 1:
                pairs = np.ascontiguousarray(part[:, :2])
                return Level(pairs, part[:, 2].astype(np.int64), pairs[:, ::-1])
            pairs = counting.distinct(np.concatenate([pairs, part[:, :2]]))[0]
            if len(pairs) > self.max_candidates:
                raise TooManyCandidatesError(self._too_many(2))
        return Level(pairs, self._count(blocks, pairs), pairs[:, ::-1])

    def _too_many(self, size: int) -> str:
        return (
            f"There are more than {self.max_candidates:,} candidate sets of {size} attributes. "
            "Raise --min-support or --max-candidates."
        )


def _lay_out(block: Block, attributes: Rows, copy: bool) -> _Laid:
    layout = lay_out(block.true, attributes)
    if copy and isinstance(layout, Dense):
        layout = Dense(block.true[attributes], np.arange(len(attributes), dtype=np.int32))
    return layout, len(block)


def _count(laid: _Laid, items: Itemsets, threads: int) -> Rows:
    return laid[0].count(items, threads)


def _common_pairs(
    laid: _Laid, anchors: int, least: int, total: int, most: int, threads: int
) -> Rows | None:
    layout, rows = laid
    if isinstance(layout, Dense):
        return None if rows else np.empty((0, 3), np.int32)
    return layout.pairs(anchors, -(-least * rows // total), most, threads)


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
    start: int,
    enough: int,
    joined: Itemsets,
    joined_subsets: Rows,
    cursor: Rows,
) -> tuple[int, int]:
    """Extend each itemset by the last item of a later sibling, if all subsets are frequent.

    A count is at most that of any subset, so a set is left out if that is less than is `needed`
    by each of its premises. The children of itemset p of the level before begin at starts[p].
    Gives the number of sets, and where to start the next batch.
    """
    size, found = items.shape[1], 0
    for i in range(start, len(items)):
        if found >= enough:
            return found, i
        if last[i] >= premise_items or counts[i] == 0:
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
    return found, len(items)
