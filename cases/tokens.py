"""Lines of separated names as a column of lists, in one pass that stores each name once."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.cases.bits import Rows, kernel

_LF = ord("\n")
_PRIME = 0x100000001B3  # mixes back in the byte that a long name shifts out of its key


def split_lines(text: str, separator: str, lines: int) -> pa.ListArray:
    """The non-empty names in each of the first lines. A space separates as any white space does."""
    if len(separator.encode()) > 1:
        text, separator = text.replace(separator, "\0"), "\0"
    data = np.frombuffer((text + "\n").encode(), np.uint8)
    breaks = np.zeros(256, np.bool_)
    breaks[list(b" \t\n\v\f" if separator == " " else b"\n" + separator.encode())] = True
    offsets, codes = np.zeros(lines + 1, np.int32), np.empty(len(data) // 2, np.int32)
    spelling, room = np.empty(len(data), np.uint8), 1 << 15
    while True:
        slots, ends = np.zeros(2 * room, np.int32), np.zeros(room + 1, np.int32)
        keys = np.empty(room + 1, np.uint64)
        distinct = _split(data, breaks, offsets, codes, slots, keys, ends, spelling)
        if distinct >= 0:
            break
        room *= 8
    names = pa.StringArray.from_buffers(distinct, pa.py_buffer(ends), pa.py_buffer(spelling))
    values = pa.DictionaryArray.from_arrays(codes[: offsets[-1]], names, safe=False)
    return pa.ListArray.from_arrays(offsets, values)


@kernel
def _split(
    data: NDArray[np.uint8],
    breaks: NDArray[np.bool_],
    offsets: Rows,
    codes: Rows,
    slots: Rows,
    keys: NDArray[np.uint64],
    ends: Rows,
    spelling: NDArray[np.uint8],
) -> int:
    """The number of distinct names, or -1 if the hash table `slots` is too small for them.

    A name's key is its bytes if it has at most 7, so only longer names are compared.
    """
    at, found, distinct = np.uint64(0), np.uint64(0), 0
    one, mask = np.uint64(1), np.uint64(len(slots) - 1)
    for line in range(len(offsets) - 1):
        while at < np.uint64(len(data)) and data[at] != _LF:
            start, key = at, one
            while not breaks[data[at]]:
                key = (key << np.uint64(8)) + (key >> np.uint64(56)) * np.uint64(_PRIME) + data[at]
                at += one
            size = np.int64(at - start)
            if size == 0:
                at += one
                continue
            slot = (key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(36) & mask
            while slots[slot]:
                name = np.uint64(slots[slot])
                same = keys[name] == key and ends[name] - ends[name - one] == size
                for n in range(size if same and size > 7 else 0):
                    same &= spelling[ends[name - one] + n] == data[start + np.uint64(n)]
                if same:
                    break
                slot = (slot + one) & mask
            if slots[slot] == 0:
                if distinct + 1 == len(ends):
                    return -1
                for n in range(size):
                    spelling[ends[distinct] + n] = data[start + np.uint64(n)]
                distinct += 1
                slots[slot], keys[distinct], ends[distinct] = (
                    distinct,
                    key,
                    ends[distinct - 1] + size,
                )
            codes[found] = slots[slot] - 1
            found += one
            at += np.uint64(data[at] != _LF)
        at += one
        offsets[line + 1] = found
    return distinct
