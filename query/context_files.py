"""A formal context as a table, a Burmeister file or baskets, a run of rows at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.base.errors import InputError
from ontomine.base.terms import Names
from ontomine.cases import bits
from ontomine.cases.bits import Mask
from ontomine.cases.context import Block, Context
from ontomine.query.dictionary import as_bytes, glue

_WORDS = 64  # unpacked at a time


def _header(context: Context, names: Names | None) -> list[str]:
    return [names.short(a.iri) if names else a.label for a in context.attributes]


def context_table(context: Context, names: Names) -> pa.RecordBatchReader:
    """`id`, then a Boolean column an attribute. Arrow's Booleans are bit columns already."""
    schema = pa.schema([("id", pa.string()), *((n, pa.bool_()) for n in _header(context, names))])

    def batch(block: Block) -> pa.RecordBatch:
        buffers = (pa.py_buffer(column) for column in np.ascontiguousarray(block.true))
        columns = [pa.Array.from_buffers(pa.bool_(), len(block), [None, b]) for b in buffers]
        return pa.record_batch([block.ids.cast(pa.string()), *columns], schema=schema)

    return pa.RecordBatchReader.from_batches(schema, context.blocks.map(batch))


def write_cxt(context: Context, names: Names | None, path: Path) -> None:
    with path.open("wb") as file:
        file.write(f"B\n\n{context.size}\n{len(context.attributes)}\n\n".encode())
        for block in filter(len, context.blocks):
            ids = block.ids.cast(pa.string())
            if broken := ids.filter(pc.match_substring_regex(ids, r"[\r\n]")).to_pylist():
                raise InputError(f"A .cxt file cannot hold the id {broken[0]!r}. Write a .csv.")
            file.write(as_bytes(glue(ids, "\n")))
        file.write("".join(name + "\n" for name in _header(context, names)).encode())
        for rows in _rows(context):
            lines = np.full((len(rows), rows.shape[1] + 1), ord("\n"), np.uint8)
            lines[:, :-1] = rows.view(np.uint8) * np.uint8(ord("X") - ord(".")) + np.uint8(ord("."))
            file.write(lines.data)


def write_baskets(context: Context, names: Names, path: Path) -> None:
    """A line a subscriber, with commas between its attributes."""
    items = pa.array([name.replace(",", "%2C") for name in _header(context, names)], pa.string())
    with path.open("wb") as file:
        for rows in _rows(context):
            row, attribute = np.nonzero(rows)
            offsets = np.searchsorted(row, np.arange(len(rows) + 1)).astype(np.int32)
            baskets = pa.ListArray.from_arrays(offsets, items.take(attribute))
            file.write(as_bytes(glue(pc.binary_join(baskets, ","), "\n")))


def _rows(context: Context) -> Iterator[Mask]:
    for block in context.blocks:
        for word in range(0, bits.words(len(block)), _WORDS):
            rows = min(64 * _WORDS, len(block) - 64 * word)
            yield bits.unpack(block.true[:, word : word + _WORDS], rows).T
