"""Arrow columns of any type as plain text, codes and single values."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.cases.bits import Mask, Rows


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def mask(flags: pa.Array) -> Mask:
    """A null counts as false."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))


def is_list(kind: pa.DataType) -> bool:
    return hasattr(kind, "value_field")


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def without_views(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Polars writes text as views, which few of Arrow's functions take."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if kind == pa.string_view():
            return pa.large_string()
        if is_list(kind) and plain(kind.value_type) != kind.value_type:
            return pa.large_list(plain(kind.value_type))
        if pa.types.is_dictionary(kind):
            return pa.dictionary(kind.index_type, plain(kind.value_type))
        return kind

    return column if plain(column.type) == column.type else column.cast(plain(column.type))


def flat(rows: pa.Table) -> pa.Table:
    """With a column such as usage.calls for each field of a nested record."""
    while any(map(pa.types.is_struct, rows.schema.types)):
        rows = rows.flatten()
    return rows


def as_text(values: pa.Array) -> pa.Array:
    """Without spaces around. A whole number has no point: plan 12, never 12.0."""
    if pa.types.is_dictionary(values.type):
        return as_text(values.dictionary).take(values.indices)
    if pa.types.is_floating(values.type):
        wide = values.cast(pa.float64())
        is_whole = pc.and_(pc.equal(pc.floor(wide), wide), pc.less(pc.abs(wide), 2.0**63))
        digits = wide.cast(pa.int64(), safe=False).cast(pa.string())
        text = pc.if_else(is_whole, digits, values.cast(pa.string()))
        return pc.if_else(pc.is_nan(wide), None, text)
    with suppress(pa.ArrowException):
        return pc.utf8_trim_whitespace(values.cast(pa.string()))
    return pa.array([None if v is None else str(v) for v in values.to_pylist()], pa.string())


def single_values(column: pa.Array, separator: str) -> tuple[pa.Array, Rows | None]:
    """The values in lists and between separators, and their rows; None for one value a row."""
    if separator and contains(column, separator):
        column = pc.split_pattern(as_text(column), separator)
    rows = None
    while is_list(column.type):
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        rows = np.repeat(np.arange(len(column), dtype=np.int32) if rows is None else rows, lengths)
        column = column.flatten()
    return column, rows


def contains(column: pa.Array, separator: str) -> bool:
    texts = column.dictionary if pa.types.is_dictionary(column.type) else column
    if not is_text(texts.type) or (data := texts.cast(pa.string()).buffers()[2]) is None:
        return False
    return separator.encode() in data.to_pybytes()


def coded(values: pa.Array, blanks: Collection[str] = ()) -> tuple[pa.Array, Rows]:
    """The distinct texts, and for each value its number among them, or -1 if it is blank."""
    if pa.types.is_boolean(values.type):
        values = pa.DictionaryArray.from_arrays(values.cast(pa.int32()), ["false", "true"])
    if not pa.types.is_dictionary(values.type):
        plain = pa.types.is_primitive(values.type) or values.type == pa.string()
        values = (values if plain else as_text(values)).dictionary_encode()
    texts = as_text(values.dictionary)
    blank = mask(pc.is_in(texts, pa.array(["", None, *blanks], pa.string())))
    indices = values.indices.cast(pa.int32())
    codes = (indices.fill_null(len(texts)) if indices.null_count else indices).to_numpy()
    if indices.null_count or blank.any():
        renumbered = np.where(blank, -1, np.cumsum(~blank) - 1)
        return texts.filter(~blank), np.append(renumbered, -1).astype(np.int32)[codes]
    return texts, codes
