"""How many rows have all the attributes of each of many itemsets.

Itemsets are the rows of an int32 matrix of attribute numbers, padded at the end with -1.
Counts add up over blocks, so they are the same for any partitioning.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from ontomine.cases.bits import Bits, Rows
from ontomine.cases.context import Block, Context
from ontomine.mining import layouts

Itemsets = NDArray[np.int32]
Counts = NDArray[np.int64]

PAD = -1


def itemsets_of(members: Iterable[Sequence[int]]) -> Itemsets:
    listed = list(members)
    itemsets = np.full((len(listed), max([1, *map(len, listed)])), PAD, np.int32)
    for row, itemset in zip(itemsets, listed, strict=True):
        row[: len(itemset)] = itemset
    return itemsets


def pooled(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """An empty array from Arrow's pool. NumPy's take a page fault for every 4 KB that they keep."""
    return np.frombuffer(pa.allocate_buffer(size * np.dtype(dtype).itemsize), dtype)


def padded(itemsets: Itemsets, width: int) -> Itemsets:
    return np.pad(itemsets, ((0, 0), (0, width - itemsets.shape[1])), constant_values=PAD)


def count(context: Context, itemsets: Itemsets, doing: str = "") -> Counts:
    """The count of each itemset, in one pass. They may repeat, be empty, and be padded anywhere."""
    used = _used(itemsets, len(context.attributes))
    used = used[np.argsort(context.counts[used], kind="stable")]  # rare ones make good anchors
    ranked, inverse = distinct(
        np.sort(_positions(used, len(context.attributes), len(used))[itemsets])
    )
    ranked[ranked == len(used)] = PAD
    filled, threads = ranked[:, 0] != PAD, layouts.threads_for(context.blocks)
    counts = np.where(filled, 0, context.size)
    if filled.any():
        task = (used, ranked[filled], threads)
        counts[filled] += context.blocks.total(_count_block, *task, doing=doing)
    return counts[inverse]


def count_columns(columns: Bits, itemsets: Itemsets, threads: int = 1) -> Counts:
    """The count of each itemset over any bit columns in memory. None is empty.

    This is quickest if each starts with a rare attribute, and those that start alike are adjacent.
    """
    used = _used(itemsets, len(columns))
    items = _positions(used, len(columns), PAD)[itemsets]
    return layouts.lay_out(columns, used, len(items)).count(items, threads).astype(np.int64)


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


def conjunctions(columns: Bits, itemsets: Itemsets) -> Bits:
    """The bit column of each itemset, none of which is empty."""
    found = columns[itemsets[:, 0]]
    for items in itemsets.T[1:]:
        found &= columns[np.where(items == PAD, itemsets[:, 0], items)]
    return found


def _used(itemsets: Itemsets, attributes: int) -> Rows:
    present = np.zeros(attributes + 1, np.bool_)
    present[itemsets] = True
    return np.flatnonzero(present[:-1]).astype(np.int32)


def _positions(used: Rows, attributes: int, padding: int) -> Rows:
    position = np.full(attributes + 1, padding, np.int32)
    position[used] = np.arange(len(used))
    return position


def _count_block(block: Block, used: Rows, items: Itemsets, threads: int) -> Rows:
    return layouts.lay_out(block.true, used, len(items)).count(items, threads)
