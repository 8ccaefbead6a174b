"""How many rows have all the attributes of each of many itemsets.

Itemsets are the rows of an int32 matrix of attribute numbers, padded at the end with -1.
Counts add up over blocks, so they are the same for any partitioning.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.base.partitions import in_parallel, thread_count
from ontomine.cases import bits
from ontomine.cases.bits import Bits, Rows
from ontomine.cases.context import Block, Context
from ontomine.mining import tally

Itemsets = NDArray[np.int32]
Counts = NDArray[np.int64]

PAD = -1
_WORK_FOR_THREADS = 4_000_000  # words; less is over before a thread has started
_NO_LIST = np.empty(0, np.int32)


class Lists(NamedTuple):
    """The set bits of sparse columns, by column and by row. See `tally.list_bits`."""

    ends: Rows
    rows: Rows
    starts: Rows
    held: Rows


def itemsets_of(members: Iterable[Sequence[int]]) -> Itemsets:
    listed = list(members)
    itemsets = np.full((len(listed), max([1, *map(len, listed)])), PAD, np.int32)
    for row, itemset in zip(itemsets, listed, strict=True):
        row[: len(itemset)] = itemset
    return itemsets


def padded(itemsets: Itemsets, width: int) -> Itemsets:
    return np.pad(itemsets, ((0, 0), (0, width - itemsets.shape[1])), constant_values=PAD)


def count(context: Context, itemsets: Itemsets, doing: str = "") -> Counts:
    """The count of each itemset, in one pass. They may repeat, be empty, and be padded anywhere."""
    by_rarity = np.argsort(context.counts, kind="stable").astype(np.int32)
    rank = np.append(np.argsort(by_rarity), len(by_rarity)).astype(np.int32)
    ranked, inverse = distinct(np.sort(rank[itemsets], axis=1))
    arranged = np.append(by_rarity, np.int32(PAD))[ranked]
    counts = np.full(len(arranged), context.size, np.int64)
    filled = arranged[:, 0] != PAD
    counts[filled] = count_arranged(context, arranged[filled], doing)
    return counts[inverse]


def distinct(itemsets: Itemsets) -> tuple[Itemsets, NDArray[np.intp]]:
    """The distinct rows in ascending order, and the number among them of each row."""
    key, span = np.zeros(len(itemsets), np.int64), int(itemsets.max(initial=0)) + 2
    for column in itemsets.T:
        if int(key.max(initial=0)) >= 2**62 // span:
            key = np.unique(key, return_inverse=True)[1]
        key = key * span + (column + 1)
    keys, inverse = np.unique(key, return_inverse=True)
    example = np.empty(len(keys), np.intp)
    example[inverse] = np.arange(len(itemsets))
    return itemsets[example], inverse


def count_arranged(context: Context, itemsets: Itemsets, doing: str = "") -> Counts:
    """As `count`, for itemsets that are not empty and are already arranged for speed.

    That is, each starts with a rare attribute, and those that start alike are adjacent.
    """
    total = np.zeros(len(itemsets), np.int64)
    if len(itemsets):
        threads = max(1, thread_count() // max(1, len(context.blocks)))
        used, renumbered = _renumber(itemsets, context.counts)
        for part in context.blocks.map(_count_block, used, renumbered, threads, doing=doing):
            total += part
    return total


def count_columns(columns: Bits, itemsets: Itemsets, threads: int = 1) -> Counts:
    """As `count_arranged`, over any bit columns in memory."""
    used, renumbered = _renumber(itemsets, bits.count(columns))
    return _count(columns, used, renumbered, threads).astype(np.int64)


def conjunctions(columns: Bits, itemsets: Itemsets) -> Bits:
    """The bit column of each itemset, none of which is empty."""
    found = columns[itemsets[:, 0]]
    for items in itemsets.T[1:]:
        found &= columns[np.where(items == PAD, itemsets[:, 0], items)]
    return found


def sparse_lists(columns: Bits, used: Rows) -> Lists | None:
    """The used columns as lists, unless a row has more bits than it has words."""
    size = 64 * columns.shape[1]
    room = min(size * (len(used) // 128), 2**31 - 1)
    ends, starts = np.zeros(len(used) + 1, np.int32), np.zeros(size + 2, np.int32)
    rows, held = np.empty(room, np.int32), np.empty(room, np.int32)
    if not tally.list_bits(read_only(columns), used, ends, rows, starts, held):
        return None
    return Lists(ends, rows[: ends[-1]], starts, held[: ends[-1]])


def read_only(columns: Bits) -> Bits:
    """Mapped files and fresh arrays then have one type, and a kernel is compiled once."""
    view = np.ascontiguousarray(columns).view()
    view.flags.writeable = False
    return view


def _renumber(itemsets: Itemsets, frequency: Counts) -> tuple[Rows, Itemsets]:
    """The attributes in use, commonest first, and the itemsets as positions among them."""
    present = np.zeros(len(frequency) + 1, np.bool_)
    present[itemsets] = True
    used = np.flatnonzero(present[:-1]).astype(np.int32)
    used = used[np.argsort(-frequency[used], kind="stable")]
    position = np.full(len(present), PAD, np.int32)
    position[used] = np.arange(len(used))
    return used, np.ascontiguousarray(position[itemsets])


def _count_block(block: Block, used: Rows, itemsets: Itemsets, threads: int) -> Rows:
    return _count(block.true, used, itemsets, threads)


def _count(columns: Bits, used: Rows, itemsets: Itemsets, threads: int) -> Rows:
    columns, words = read_only(columns), columns.shape[1]
    counts = np.zeros(len(itemsets), np.int32)
    planes, starts, held = np.empty((0, 0), np.uint64), _NO_LIST, _NO_LIST
    if len(itemsets) > 16 * len(used) and words > 8:  # else a second layout does not pay
        if lists := sparse_lists(columns, used):
            starts, held = lists.starts, lists.held
        else:
            planes = _planes(columns, used)

    def count_share(share: slice) -> None:
        length = min(tally.LOCAL_WORDS, (words + 8) & -8)
        local = np.empty((itemsets.shape[1] + len(used) + 64) * length, np.uint64)
        scratch, rows = np.zeros((4, len(used)), np.int32), np.empty(64 * length, np.int32)
        layouts = (columns, used, planes, starts, held)
        tally.count_anchored(*layouts, itemsets[share], counts[share], local, scratch, rows)

    if threads == 1 or len(itemsets) * (words + 64) < _WORK_FOR_THREADS:
        count_share(slice(None))
    else:
        cuts = np.linspace(0, len(itemsets), 4 * threads + 1).astype(int)
        list(in_parallel(count_share, [slice(*ends) for ends in pairwise(cuts)]))
    return counts


def _planes(columns: Bits, used: Rows) -> Bits:
    """For each 64 of the used attributes, one word a row."""
    words = columns.shape[1]
    planes = np.empty((bits.words(len(used)), words, 64), np.uint64)
    tile = np.zeros((64, words), np.uint64)
    for number, plane in enumerate(planes):
        chosen = used[64 * number : 64 * number + 64]
        columns.take(chosen, axis=0, out=tile[: len(chosen)], mode="clip")
        tally.transpose(tile.reshape(-1), 0, words)
        plane[:] = tile.T
    return planes.reshape(len(planes), -1)
