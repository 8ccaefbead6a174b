"""Tables as CSV, JSON and Parquet files, a batch at a time."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

# What a spreadsheet would run. A sign before digits alone, as in a phone number, is harmless.
_FORMULA = r"^([=@\t\r]|[+-].*[^0-9 .()-])"


def write_parquet(batches: pa.RecordBatchReader, path: Path) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(path, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def write_csv(batches: pa.RecordBatchReader, path: Path) -> None:
    from pyarrow import csv

    header = as_text(pa.array(batches.schema.names, pa.string())).to_pylist()

    def flat(table: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch([as_text(column) for column in table.columns], header)

    with csv.CSVWriter(path, flat(pa.RecordBatch.from_pylist([], batches.schema)).schema) as writer:
        for batch in batches:
            writer.write_batch(flat(batch))


def write_json(batches: pa.RecordBatchReader, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        separator = "\n"
        file.write("[")
        for batch in batches:
            for start in range(0, len(batch), 1024):
                for row in batch.slice(start, 1024).to_pylist():
                    finite = {key: _finite(value) for key, value in row.items()}
                    file.write(separator + json.dumps(finite, ensure_ascii=False, default=str))
                    separator = ",\n"
        file.write("\n]\n")


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_text(column: pa.Array) -> pa.Array:
    """A column fit for a spreadsheet: lists joined, and text that stays text."""
    import pyarrow.compute as pc

    column = _joined(column)
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return pc.replace_substring_regex(column, _FORMULA, r"'\1", max_replacements=1)
    return column


def _joined(column: pa.Array) -> pa.Array:
    """Lists are joined with |, and lists of lists with ;."""
    import pyarrow.compute as pc

    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode()
    if not (pa.types.is_list(column.type) or pa.types.is_large_list(column.type)):
        return column
    separator = ";" if pa.types.is_nested(column.type.value_type) else "|"
    members = _joined(column.values).cast(pa.string())
    lists = pa.ListArray.from_arrays(column.offsets.cast(pa.int32()), members)
    return pc.binary_join(lists, separator)


WRITERS: dict[str, Callable[[pa.RecordBatchReader, Path], None]] = {
    ".csv": write_csv,
    ".json": write_json,
    ".parquet": write_parquet,
}
