"""Sequences and sequential patterns, as flat arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]

NO_GAP = -1


@dataclass(frozen=True)
class Sequences:
    """One entry for each item of each element, ordered by sequence, time and item."""

    items: Int32s
    elements: Int32s  # of each entry
    owners: Int32s  # the sequence of each element
    times: Int64s  # of each element, in the unit of gaps
    size: int  # sequences, with the empty ones

    @classmethod
    def of(
        cls, owner: NDArray[Any], time: NDArray[Any], item: NDArray[Any], size: int
    ) -> "Sequences":
        """From events in any order. Those of one owner at one time are one element."""
        events = pa.table({"owner": owner, "time": time, "item": item})
        order = pc.sort_indices(events, [(key, "ascending") for key in events.column_names])
        owner, time, item = (column[order.to_numpy()] for column in (owner, time, item))
        opens = run_starts(owner) | run_starts(time)
        fresh = opens | run_starts(item)
        elements = np.cumsum(opens[fresh], dtype=np.int32) - np.int32(1)
        owners, times = owner[opens].astype(np.int32), time[opens].astype(np.int64)
        return cls(item[fresh].astype(np.int32), elements, owners, times, size)

    def holders(self, items: int) -> tuple[Int64s, Int64s]:
        """For each item, where it first occurs in each sequence: offsets, and the entries."""
        narrow = self.items.astype(np.min_scalar_type(items))  # sorts by radix up to 16 bits
        entries = np.argsort(narrow, kind="stable")
        first = run_starts(self.items[entries]) | run_starts(self.owners[self.elements[entries]])
        entries = entries[first]
        return self.items[entries].searchsorted(np.arange(items + 1)), entries


@dataclass(frozen=True)
class Patterns:
    """Each pattern is a run of codes: twice an item, plus 1 if the item opens an element."""

    offsets: Int64s
    codes: Int32s
    counts: Int64s = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def of(cls, patterns: Iterable[Iterable[Iterable[int]]]) -> "Patterns":
        """From lists of elements, with no counts yet."""
        runs = [
            [2 * item + (not n) for element in pattern for n, item in enumerate(sorted(element))]
            for pattern in patterns
        ]
        return cls.from_runs(
            pa.array(runs, pa.large_list(pa.int32())), np.zeros(len(runs), np.int64)
        )

    @classmethod
    def from_runs(cls, runs: pa.Array, counts: Int64s) -> "Patterns":
        return cls(runs.offsets.to_numpy().copy(), runs.values.to_numpy().copy(), counts)

    @classmethod
    def joined(cls, parts: Sequence["Patterns"]) -> "Patterns":
        parts = [cls.of([]), *parts]
        counts = np.concatenate([part.counts for part in parts])
        lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        return cls(lengths.cumsum(), np.concatenate([part.codes for part in parts]), counts)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: NDArray[Any]) -> "Patterns":
        runs = pa.LargeListArray.from_arrays(self.offsets, self.codes)
        return self.from_runs(runs.take(rows), self.counts[rows])

    def counted(self, counts: Int64s) -> "Patterns":
        return replace(self, counts=counts)

    def positions_in(self, others: "Patterns") -> Int64s:
        """Where each pattern is among the others, or -1."""
        found = pc.index_in(
            byte_runs(self.offsets, self.codes), byte_runs(others.offsets, others.codes)
        )
        return np.asarray(found.fill_null(-1), np.int64)

    def element_offsets(self) -> tuple[Int64s, Int64s]:
        """Where each pattern starts among all elements, and each element among all codes."""
        elements = np.append(np.flatnonzero(self.codes & 1), len(self.codes))
        return elements.searchsorted(self.offsets), elements

    def nested(self, names: Sequence[object] | None = None) -> pa.Array:
        """Lists of lists of the items' names, or of their numbers."""
        patterns, elements = self.element_offsets()
        items = pa.array(self.codes >> 1)
        if names is not None:
            items = pa.array(names, pa.string()).take(items)
        return pa.ListArray.from_arrays(patterns, pa.ListArray.from_arrays(elements, items))


def byte_runs(offsets: Int64s, values: Int32s) -> pa.Array:
    """Runs of numbers as byte strings, which Arrow can hash."""
    buffers = [None, pa.py_buffer(offsets * values.itemsize), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def run_starts(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which values differ from the one before."""
    starts = np.ones(len(values), np.bool_)
    starts[1:] = values[1:] != values[:-1]
    return starts
