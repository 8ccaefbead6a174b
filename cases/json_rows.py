"""JSON Lines, and JSON arrays of objects."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from ontomine.base.errors import InputError, LimitError
from ontomine.cases import chunks
from ontomine.cases.chunks import LINE, Dialect, Scratch, Table, with_columns
from ontomine.cases.frames import text_column
from ontomine.cases.lines import MAX_RECORD_BYTES, open_text
from ontomine.cases.settings import FormatSettings

MAX_ARRAY_CHARACTERS = 256 << 20
_JSON_CELLS = 1 << 21  # held as Python objects at a time
_REMEDY = "Write one whole {...} object on each line."
# Numbers stay as they were written.
_JSON = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda word: None if word == "NaN" else word
)


def open_json(path: Path, settings: FormatSettings) -> Table:
    """Any line may bring a new key, so the file is read whole before its columns are known."""
    with open_text(path, settings.encoding) as text:
        is_array = text.read(1024).lstrip().startswith("[")
    dialect = Dialect(str(path), settings, "row" if is_array else "line")
    scratch, parts = Scratch(), []
    columns: dict[str, None] = {}
    records = (_array if is_array else _lines)(path, dialect)
    for first in records:
        size = min(chunks.PARTITION_ROWS, _JSON_CELLS // (len(first[1]) + 1))
        lines, rows = zip(first, *islice(records, max(size - 1, 0)), strict=True)
        try:
            arrays = dict(_columns(rows))
            columns |= dict.fromkeys(arrays)
            parts.append(scratch.keep(pa.table(arrays | {LINE: pa.array(lines)})))
        except UnicodeError:
            raise InputError("A \\u escape is half a character. Correct it.", path) from None
    return Table(dialect, tuple(columns), partial(with_columns, parts))


def _columns(rows: Sequence[dict[str, Any]], prefix: str = "") -> Iterator[tuple[str, pa.Array]]:
    """A nested object gives columns such as usage.calls."""
    shapes = dict.fromkeys(map(tuple, rows))
    keys = dict.fromkeys(key for shape in shapes for key in shape)
    values = map(dict.values, rows) if len(shapes) == 1 else (map(row.get, keys) for row in rows)
    cells: Sequence[Any]
    for key, cells in zip(keys, zip(*values, strict=True), strict=True):
        if dict in set(map(type, cells)):
            yield from _columns([c if type(c) is dict else {} for c in cells], f"{prefix}{key}.")
            cells = [None if type(cell) is dict else cell for cell in cells]
            if not any(cell is not None for cell in cells):
                continue
        yield prefix + key, text_column(cells)


def _lines(path: Path, dialect: Dialect) -> Iterator[tuple[int, dict[str, Any]]]:
    with open_text(path, dialect.settings.encoding) as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_RECORD_BYTES), ""), 1):
            if not line.isspace():
                yield number, _object(_decoded(line, path, number), dialect, number)


def _array(path: Path, dialect: Dialect) -> Iterator[tuple[int, dict[str, Any]]]:
    with open_text(path, dialect.settings.encoding) as text:
        whole = text.read(MAX_ARRAY_CHARACTERS + 1)
    if len(whole) > MAX_ARRAY_CHARACTERS:
        limit = f"{MAX_ARRAY_CHARACTERS >> 20} MB, the limit for one JSON array"
        raise LimitError(f"It is over {limit}. Write it as JSON Lines, an object a line.", path)
    for number, row in enumerate(_decoded(whole, path, 1), 1):
        yield number, _object(row, dialect, number)


def _decoded(text: str, path: Path, line: int) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        line += text.rstrip().count("\n", 0, error.pos)
        raise InputError(f"This is not JSON ({error.msg}). {_REMEDY}", path, line) from None
    except RecursionError:
        raise LimitError(f"This is nested too deeply. {_REMEDY}", path, line) from None


def _object(row: object, dialect: Dialect, number: int) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise dialect.error(f"This is not an object. {_REMEDY}", number)
    return row
