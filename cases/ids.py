"""The ids of rows."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ontomine.cases import arrays
from ontomine.cases.bits import kernel
from ontomine.cases.chunks import LINE, Dialect, Table
from ontomine.cases.spelling import fold

Position = tuple[int, int]  # a partition and a row in it
_TOTALS = frozenset({"total", "totals", "grandtotal", "sum", "summe", "gesamt", "итого"})


def id_column(table: Table, stated: str | None) -> str | None:
    return table.require(stated) if stated else table.find("id")


def read_ids(rows: pa.Table, column: str, dialect: Dialect) -> pa.Array:
    ids = arrays.as_text(arrays.whole(rows[column]))
    if len(ids) and (ids.null_count or pc.min(pc.binary_length(ids)).as_py() == 0):
        at = int(np.argmin(pc.binary_length(ids).fill_null(0).to_numpy()))
        message = f"The row has no id in column '{column}'. Give it one, or delete the row."
        raise dialect.error(message, rows[LINE][at].as_py())
    return ids


def refuse_totals(rows: pa.Table, column: str, dialect: Dialect) -> None:
    """`rows` end a table, and `column` is the one that would say "Total"."""
    cells = rows[column]
    named = arrays.is_text(cells.type) and fold(cells[-1].as_py() or "") in _TOTALS
    if named and pc.index(cells, cells[-1]).as_py() == len(rows) - 1:
        message = "This last row seems to hold totals. Delete it, or move it up if it does not."
        raise dialect.error(message, rows[LINE][-1].as_py())


def numbered_ids(first: int, count: int) -> pa.Array:
    return pa.arange(first, first + count).cast(pa.string())


def hashes(ids: pa.Array) -> NDArray[np.uint64]:
    """The same in every process."""
    found = np.zeros(len(ids), np.uint64)
    if len(ids):
        _, offsets, data = (buffer and memoryview(buffer).toreadonly() for buffer in ids.buffers())
        starts = np.frombuffer(offsets, np.int32, len(ids) + 1, 4 * ids.offset)
        _hash(np.frombuffer(data or b"", np.uint8), starts, found)
    return found


@kernel
def _hash(data: NDArray[np.uint8], starts: NDArray[np.int32], found: NDArray[np.uint64]) -> None:
    """FNV-1a, with a last round that spreads the last byte over the high bits."""
    for row in range(len(found)):
        state = np.uint64(0xCBF29CE484222325)
        for at in range(starts[row], starts[row + 1]):
            state = (state ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        found[row] = (state ^ (state >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)


def first_repeat(ids: Sequence[pa.Array]) -> tuple[str, Position, Position] | None:
    """The first id that occurs again, and where. Only ids with equal hashes are compared."""
    if not ids:
        return None
    ordered = np.concatenate([hashes(part) for part in ids])
    ordered.sort()
    suspects = ordered[1:][ordered[1:] == ordered[:-1]]
    seen: dict[str, Position] = {}
    for number, part in enumerate(ids if len(suspects) else ()):
        own = hashes(part)
        rows = np.flatnonzero(suspects[suspects.searchsorted(own) % len(suspects)] == own)
        for row, id in zip(rows.tolist(), part.take(rows).to_pylist(), strict=True):
            if seen.setdefault(id, (number, row)) != (number, row):
                return id, seen[id], (number, row)
    return None
