"""Brings together the rows of each id, from any order, without holding the table."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.cases import arrays, chunks
from ontomine.cases.chunks import Scratch
from ontomine.cases.ids import hashes

ID, _HASH, _PLACE = "\x1fid", "\x1fhash", "\x1fplace"
_ROWS_AN_ID = 16  # past this, partitions have fewer ids


@dataclass(frozen=True)
class Spilled:
    """A run of rows on disk, sorted by the hash of their id."""

    load: Callable[[], pa.Table]
    rows: int
    ids: int


def spill(rows: pa.Table, ids: pa.Array, scratch: Scratch) -> Spilled:
    keys = hashes(ids)
    order = np.argsort(keys)
    rows = rows.append_column(ID, ids).take(order)
    rows = rows.append_column(_HASH, pa.array(keys[order])).append_column(_PLACE, pa.array(order))
    distinct = int(np.count_nonzero(np.diff(keys[order]))) + 1
    return Spilled(scratch.keep(rows.combine_chunks()).load, len(rows), distinct)


@dataclass(frozen=True)
class Bucket:
    """The ids whose hashes are from `low` to `high`."""

    low: int
    high: int

    def rows(self, spilled: Iterable[Spilled]) -> list[pa.Table]:
        """With their ID column, in their first order. Runs with the same types are joined."""
        tables: list[list[pa.Table]] = []
        for run in spilled:
            rows = run.load()
            keys = arrays.whole(rows[_HASH]).to_numpy()
            start = keys.searchsorted(np.uint64(self.low))
            rows = rows.slice(start, keys.searchsorted(np.uint64(self.high), "right") - start)
            rows = rows.take(pc.sort_indices(rows[_PLACE])).drop_columns([_HASH, _PLACE])
            if not tables or tables[-1][0].schema != rows.schema:
                tables.append([])
            tables[-1].append(rows)
        return [pa.concat_tables(alike) for alike in tables]


def buckets(naming: Sequence[Spilled], others: Sequence[Spilled] = ()) -> list[Bucket]:
    """Enough for the ids of the first runs and the rows of all."""
    ids, rows = sum(run.ids for run in naming), sum(run.rows for run in (*naming, *others))
    count = -(-max(ids, rows // _ROWS_AN_ID) // chunks.PARTITION_ROWS)
    return [Bucket((n << 64) // count, ((n + 1 << 64) // count) - 1) for n in range(count)]


def column(tables: Sequence[pa.Table], name: str, kind: pa.DataType) -> pa.Array:
    parts = [chunk for rows in tables for chunk in rows[name].chunks]
    return arrays.whole(pa.chunked_array(parts, kind))
