"""Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ontomine.base.errors import InputError
from ontomine.cases import arrays, chunks
from ontomine.cases.chunks import CODED, Dialect, Part, Scratch, Table, Wanted, numbered
from ontomine.cases.settings import FormatSettings


def open_parquet(path: Path, settings: FormatSettings) -> Table:
    with _opened(path) as file:
        names = arrays.flat(file.schema_arrow.empty_table()).column_names
    columns = tuple(name for name in names if not name.startswith("__index_level_"))
    return Table(Dialect(str(path), settings, "row"), columns, partial(_split, path))


@contextmanager
def _opened(path: Path, coded: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, read_dictionary=coded, memory_map=True, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if getattr(error, "errno", None):
            raise
        reason = str(error).splitlines()[0].rstrip(".")
        raise InputError(
            f"This is no whole Parquet file ({reason}). Copy it again.", path
        ) from None


def _split(path: Path, wanted: Wanted) -> list[Part]:
    with _opened(path) as file:
        sizes = [file.metadata.row_group(g).num_rows for g in range(file.num_row_groups)]
        leaves = [file.schema.column(n).path for n in range(len(file.schema))]
    coded = [leaf for leaf in leaves if wanted.get(leaf.partition(".list.")[0]) == CODED]
    if max(sizes, default=0) > 2 * chunks.PARTITION_ROWS:
        return _cut(path, list(wanted), coded)
    runs: list[list[int]] = []
    room = 0
    for group, size in enumerate(sizes):
        if size > room or not runs:
            runs.append([])
            room = chunks.PARTITION_ROWS
        runs[-1].append(group)
        room -= size
    parts, first = [], 1
    for groups in runs:
        rows = sum(sizes[group] for group in groups)
        parts.append(Part(rows, partial(_read, path, list(wanted), coded, groups, first)))
        first += rows
    return [part for part in parts if part.rows]


def _read(
    path: Path, columns: list[str], coded: list[str], groups: list[int], first: int
) -> pa.Table:
    with _opened(path, coded) as file:
        return numbered(file.read_row_groups(groups, columns, use_threads=False), first)


def _cut(path: Path, columns: list[str], coded: list[str]) -> list[Part]:
    """A row group can only be decoded from its start, so a huge one is decoded once, to disk."""
    scratch, parts, first = Scratch(), [], 1
    with _opened(path, coded) as file:
        for group in range(file.num_row_groups):
            for batch in file.iter_batches(chunks.PARTITION_ROWS, [group], columns):
                parts.append(scratch.keep(numbered(pa.table(batch), first)))
                first += len(batch)
    return parts
