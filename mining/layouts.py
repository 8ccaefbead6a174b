"""One block's columns, arranged for counting: as bits where dense, and as lists where sparse.

An *item* is a position among the columns that were laid out.
"""

from collections.abc import Callable, Sized
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ontomine.base.partitions import in_parallel, thread_count
from ontomine.cases import bits
from ontomine.cases.bits import Bits, Rows
from ontomine.mining import tally

_WORK_FOR_THREADS = 1_000_000  # words; less is over before a thread has started
_SETS_A_COLUMN = 16  # with fewer to count, a second form of the columns does not pay


@dataclass(frozen=True)
class Dense:
    columns: Bits
    place: Rows  # of each item's column

    def count(self, itemsets: Rows, threads: int) -> Rows:
        columns, words = read_only(self.columns), self.columns.shape[1]
        worthwhile = len(itemsets) > _SETS_A_COLUMN * len(self.place) and words > 64
        planes = self._planes() if worthwhile else np.empty((0, 0), np.uint64)

        def run(*task: Rows) -> None:
            rows = np.empty(64 * tally.LOCAL_WORDS, np.int32)
            scratch = _scratch(len(self.place), itemsets)
            tally.count_dense(columns, self.place, planes, rows, task[0], task[1], *scratch)

        return _shared_out(run, itemsets, words, threads)

    def _planes(self) -> Bits:
        """For each 64 items, one word a row."""
        words = self.columns.shape[1]
        planes = np.empty((bits.words(len(self.place)), words, 64), np.uint64)
        tile = np.zeros((64, words), np.uint64)
        for number, plane in enumerate(planes):
            chosen = self.place[64 * number : 64 * number + 64]
            self.columns.take(chosen, axis=0, out=tile[: len(chosen)], mode="clip")
            tally.transpose(tile.reshape(-1), 0, words)
            plane[:] = tile.T
        return planes.reshape(len(planes), -1)


@dataclass(frozen=True)
class Sparse:
    lists: tuple[Rows, Rows, Rows, Rows]  # see `tally.list_bits`
    items: int

    def count(self, itemsets: Rows, threads: int) -> Rows:
        lists = self._writable()

        def run(*task: Rows) -> None:
            tally.count_sparse(*lists, task[0], task[1], *_scratch(self.items, itemsets))

        return _shared_out(run, itemsets, len(lists[1]) // 64, threads)

    def pairs(self, anchors: int, least: int, most: int, threads: int) -> Rows | None:
        """(u < anchors, v > u, count) for the pairs that `least` rows have; None if over `most`."""

        def run(share: int) -> tuple[int, Rows]:
            pairs, together = np.empty((most, 3), np.int32), np.zeros(self.items + 64, np.int32)
            chosen = np.arange(share, anchors, threads, dtype=np.int32)
            return tally.list_pairs(*self._writable(), chosen, least, together, pairs), pairs

        shares = list(in_parallel(run, range(threads))) if threads > 1 else [run(0)]
        if sum(found for found, _ in shares) > most:
            return None
        pairs = np.concatenate([pairs[:found] for found, pairs in shares])
        return pairs[np.argsort(pairs[:, 0], kind="stable")]

    def _writable(self) -> tuple[Rows, Rows, Rows, Rows]:
        """Arrays that came from another process may not be, which would compile a second kernel."""
        a, b, c, d = (np.require(part, requirements="W") for part in self.lists)
        return a, b, c, d


Layout = Dense | Sparse


def lay_out(columns: Bits, place: Rows, itemsets: int | None = None) -> Layout:
    """Sparse if a row has fewer items than half its words, and there is enough to count."""
    size, few = (
        64 * columns.shape[1],
        itemsets is not None and itemsets < _SETS_A_COLUMN * len(place),
    )
    room = 0 if few else min(size * (len(place) // 128), 2**31 - 1)
    # A glance at the first rows spares dense data the attempt.
    if bits.count(columns[place, :8]).sum() * max(1, size / 512) >= room:
        return Dense(columns, place)
    ends, starts = np.zeros(len(place) + 1, np.int32), np.zeros(size + 2, np.int32)
    rows, held = np.empty((2, room), np.int32)
    if not tally.list_bits(read_only(columns), place, ends, rows, starts, held):
        return Dense(columns, place)
    return Sparse((ends, rows[: ends[-1]], starts, held[: ends[-1]]), len(place))


def threads_for(blocks: Sized) -> int:
    """The threads that each block gets, so that a context with one block uses every core."""
    return max(1, thread_count() // max(1, len(blocks)))


def read_only(columns: Bits) -> Bits:
    """Mapped files and fresh arrays then have one type, and a kernel is compiled once."""
    view = np.ascontiguousarray(columns).view()
    view.flags.writeable = False
    return view


def _scratch(items: int, itemsets: Rows) -> tuple[Bits, Rows, Rows]:
    local = np.empty((itemsets.shape[1] + items + 64) * tally.LOCAL_WORDS, np.uint64)
    return local, np.zeros(items, np.int32), np.zeros(items + bits.words(items), np.int32)


def _shared_out(run: Callable[..., None], itemsets: Rows, words: int, threads: int) -> Rows:
    itemsets = np.require(itemsets, np.int32, ["C", "W"])
    counts = np.zeros(len(itemsets), np.int32)
    if threads == 1 or len(itemsets) * (words + 16) < _WORK_FOR_THREADS:
        run(itemsets, counts)
    else:
        cuts = np.linspace(0, len(itemsets), 4 * threads + 1).astype(int)
        shares = [slice(*ends) for ends in pairwise(cuts)]
        list(in_parallel(lambda share: run(itemsets[share], counts[share]), shares))
    return counts
