"""Bit columns: row r is bit r % 64 of word r // 64, and bits past the last row are 0."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit, types
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic
from numpy.typing import NDArray

Bits = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.int32]
F = TypeVar("F", bound=Callable[..., Any])

ONE = np.uint64(1)


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own readies the whole compiler first, which saved machine code does not need."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: F) -> F:
    """Compile once, keep the machine code on disk, and let other threads run meanwhile."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _Cache(function)
    return cast(F, compiled)


def _count_ones(_context: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, words: builder.ctpop(words[0])


def _count_trailing_zeros(_context: Any, _word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, words: Any) -> Any:
        return builder.cttz(words[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), emit


# For use inside kernels.
popcount: Callable[[Any], int] = intrinsic(_count_ones)
lowest_bit: Callable[[Any], int] = intrinsic(_count_trailing_zeros)


def words(rows: int) -> int:
    return (rows + 63) // 64


def pack(mask: Mask) -> Bits:
    """Bit columns from Booleans, along the last axis."""
    packed = np.packbits(mask, axis=-1, bitorder="little")
    if spare := -packed.shape[-1] % 8:
        packed = np.concatenate([packed, np.zeros((*packed.shape[:-1], spare), np.uint8)], axis=-1)
    return np.ascontiguousarray(packed).view(np.uint64)


def unpack(bits: Bits, rows: int) -> Mask:
    octets = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=rows, bitorder="little").view(np.bool_)


def everyone(rows: int) -> Bits:
    return pack(np.ones(rows, np.bool_))


def count(bits: Bits) -> NDArray[np.int64]:
    """The rows set in each column."""
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.int64))


def select(columns: Bits, keep: Mask) -> Bits:
    """The columns with only the kept rows."""
    selected = np.zeros((len(columns), words(int(np.count_nonzero(keep)))), np.uint64)
    _select(np.require(columns, requirements=["C", "W"]), pack(keep), selected)
    return selected


@kernel
def _select(columns: Bits, keep: Bits, selected: Bits) -> None:
    for column in range(len(columns)):
        before = 0
        for w in range(len(keep)):
            word = columns[column, w] & keep[w]
            while word:
                row = before + popcount(keep[w] & (word - ONE) & ~word)
                selected[column, row >> 6] |= ONE << np.uint64(row & 63)
                word &= word - ONE
            before += popcount(keep[w])
