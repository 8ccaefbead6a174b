"""For kernels: 64 whole numbers as one value, a lane for each subscriber of a word.

LLVM maps these to whatever vector instructions the CPU has, and a word of bits selects lanes.
"""

from collections.abc import Callable
from typing import Any, NewType

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.recommending.rules import Ints

LANES = 64
Lanes = NewType("Lanes", object)

_NUMBER = ir.IntType(32)
_VECTOR = ir.VectorType(_NUMBER, LANES)


def aligned(rows: int) -> Ints:
    """Unset rows of lanes that start on a cache line, so that no store straddles two."""
    space = np.empty((rows + 1) * LANES, np.int32)
    start = -space.ctypes.data % 64 // space.itemsize
    return space[start : start + rows * LANES].reshape(rows, LANES)


def members(columns: Bits) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The column and the row of each bit that is set."""
    column, word = np.nonzero(columns)
    entry, lane = np.nonzero(bits.unpack(columns[column, word][:, None], LANES))
    return column[entry], word[entry] * LANES + lane


class _LanesType(types.Type):  # type: ignore[misc]  # Numba has no type hints
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()
register_model(_LanesType)(lambda manager, of: models.PrimitiveModel(manager, of, _VECTOR))


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [values[1]])


def _load(_context: Any, array: Any, _number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, signature, values), align=4)

    return _LANES(array, types.int64), emit


def _store(_context: Any, array: Any, _number: Any, _lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row(context, builder, signature, values), align=4)

    return types.void(array, types.int64, _LANES), emit


def _same(_context: Any, _number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], _NUMBER(0))
        return builder.shuffle_vector(first, first, _VECTOR(None))

    return _LANES(types.int32), emit


def _where(_context: Any, _word: Any, _lanes: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        chosen = builder.bitcast(values[0], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(chosen, values[1], _VECTOR(None))

    return _LANES(types.uint64, _LANES), emit


def _plus(_context: Any, _first: Any, _second: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _c, builder, _s, values: builder.add(*values)


def _minus(_context: Any, _first: Any, _second: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _c, builder, _s, values: builder.sub(*values)


def _above(_context: Any, _first: Any, _second: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.icmp_signed(">", *values), ir.IntType(LANES))

    return types.uint64(_LANES, _LANES), emit


def _total(_context: Any, _lanes: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        shape, name = ir.FunctionType(_NUMBER, [_VECTOR]), f"llvm.vector.reduce.add.v{LANES}i32"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)

    return types.int32(_LANES), emit


# The arrays are contiguous, with LANES columns.
load: Callable[[Ints, Any], Lanes] = intrinsic(_load)
store: Callable[[Ints, Any, Lanes], None] = intrinsic(_store)
same: Callable[[Any], Lanes] = intrinsic(_same)  # one number in every lane
where: Callable[[Any, Lanes], Lanes] = intrinsic(_where)  # 0 in lanes whose bit is not set
plus: Callable[[Lanes, Lanes], Lanes] = intrinsic(_plus)
minus: Callable[[Lanes, Lanes], Lanes] = intrinsic(_minus)
above: Callable[[Lanes, Lanes], Any] = intrinsic(_above)  # a word
total: Callable[[Lanes], int] = intrinsic(_total)
