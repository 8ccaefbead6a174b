"""Tables whose cells come as Python objects: frames, workbooks and JSON Lines."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ontomine.base.errors import InputError, LimitError, suggest
from ontomine.base.text import listed
from ontomine.cases import chunks
from ontomine.cases.chunks import LINE, Dialect, Scratch, Table, held, numbered, with_columns
from ontomine.cases.headers import SAMPLE_ROWS, find_header
from ontomine.cases.lines import MAX_RECORD_BYTES, open_text
from ontomine.cases.settings import FormatSettings
from ontomine.cases.spelling import fold

MAX_WORKBOOK_BYTES = 2 << 30  # unpacked
_JSON_CELLS = 1 << 21  # held as Python objects at a time
_SEVERAL = (list, tuple, set, frozenset, np.ndarray)
# Numbers stay as they were written.
_JSON = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda word: None if word == "NaN" else word
)


def _text(cell: Any) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return None if cell != cell else repr(float(cell)).removesuffix(".0")
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _column(cells: Sequence[Any]) -> pa.Array:
    """As text, or as lists of text."""
    kinds = set(map(type, cells))
    if kinds <= {str, type(None)}:
        return pa.array(cells, pa.string())
    if not any(issubclass(kind, _SEVERAL) for kind in kinds):
        return pa.array(list(map(_text, cells)), pa.string())
    lists = (sorted(c, key=str) if isinstance(c, set | frozenset) else c for c in cells)
    texts = [list(map(_text, cell if isinstance(cell, _SEVERAL) else [cell])) for cell in lists]
    return pa.array(texts, pa.list_(pa.string()))


def open_frame(frame: Any, settings: FormatSettings) -> Table:
    """A pandas frame, with its index if that has a name, or any table that Arrow takes."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(levels) if levels else frame
        arrays = [_series(series) for _, series in frame.items()]
        rows = pa.table(arrays, [str(name) for name in frame.columns])
    elif hasattr(frame, "__arrow_c_stream__"):
        rows = pa.table(frame)
    else:
        raise InputError(f"Give a path, a frame or a graph, not a {type(frame).__name__}.")
    dialect = Dialect("the frame", settings, "row")
    return Table(dialect, tuple(rows.column_names), partial(held, numbered(rows, 1)))


def _series(series: Any) -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # cells of several types
        return _column(series.astype(object).where(series.notna(), None).tolist())


def open_workbook(path: Path, settings: FormatSettings, key: str | None) -> Table:
    dialect = Dialect(str(path), settings, "row")
    name, grid, others = _sheet(path, settings.sheet, key)
    if others:
        dialect = replace(dialect, file=f"{path}, sheet {name}")
    top = grid[: SAMPLE_ROWS + (settings.header_line or 0)]
    sample = [(n, [_text(cell) or "" for cell in row]) for n, row in enumerate(top, 1)]
    header = find_header(sample, dialect, key)
    body = enumerate(grid[header.line :], header.line + 1)
    lines = [line for line, row in body if any(str(cell).strip() for cell in row)]
    named = [(n, name) for n, name in enumerate(header.names) if name]
    arrays = [_column([grid[line - 1][n] for line in lines]) for n, _ in named]
    columns = tuple(name for _, name in named)
    rows = pa.table([*arrays, pa.array(lines, pa.int64())], [*columns, LINE])
    note = f"Read {dialect.file}, and not {listed(others)}. Set sheet to choose another."
    notes = (note,) if others and not settings.sheet else ()
    return Table(dialect, columns, partial(held, rows), notes + header.notes)


def _sheet(path: Path, chosen: str | None, key: str | None) -> tuple[str, list[Any], list[str]]:
    """The name and cells of the sheet with the table, and the names of the other sheets."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                    limit = f"the limit of {MAX_WORKBOOK_BYTES >> 30} GB"
                    raise LimitError(f"Unpacked, it is over {limit}. Save it as CSV.", path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if chosen is not None and chosen not in names:
            remedy = suggest(chosen, names) or f" The sheets are {listed(names)}."
            raise InputError(f"There is no sheet '{chosen}'.{remedy}", path)
        sheets = {name: book.get_sheet_by_name(name) for name in ([chosen] if chosen else names)}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"The workbook cannot be read ({error}). Save it again.", path) from None

    def promise(name: str) -> tuple[bool, bool]:
        top = sheets[name].to_python(nrows=20)
        keyed = any(fold(str(cell)) == fold(key or "id") for row in top for cell in row)
        return keyed, sheets[name].width > 1 and sheets[name].height > 1

    if not sheets:
        raise InputError("The workbook has no sheet of cells.", path)
    best = max(sheets, key=promise)
    others = [name for name in names if name != best]
    return best, sheets[best].to_python(skip_empty_area=False), others


def open_json_lines(path: Path, settings: FormatSettings) -> Table:
    """Any line may bring a new key, so the file is read whole before its columns are known."""
    dialect, scratch, parts = Dialect(str(path), settings), Scratch(), []
    columns: dict[str, None] = {}
    records = _records(path, dialect)
    for first in records:
        size = min(chunks.PARTITION_ROWS, _JSON_CELLS // (len(first[1]) + 1))
        lines, rows = zip(first, *islice(records, max(size - 1, 0)), strict=True)
        keys = dict.fromkeys(key for shape in dict.fromkeys(map(tuple, rows)) for key in shape)
        columns |= keys
        try:
            arrays = {key: _column([row.get(key) for row in rows]) for key in keys}
            parts.append(scratch.keep(pa.table(arrays | {LINE: pa.array(lines)})))
        except UnicodeError:
            raise InputError("A \\u escape is half a character. Correct it.", path) from None
    return Table(dialect, tuple(columns), partial(with_columns, parts))


def _records(path: Path, dialect: Dialect) -> Iterator[tuple[int, dict[str, Any]]]:
    remedy = "JSON Lines has one whole {...} object on each line."
    with open_text(path, dialect.settings.encoding) as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_RECORD_BYTES), ""), 1):
            if line.isspace():
                continue
            try:
                record = _JSON.decode(line)
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", "Too deeply nested")
                raise dialect.error(f"This is not JSON ({reason}). {remedy}", number) from None
            if not isinstance(record, dict):
                raise dialect.error(f"This is not an object. {remedy}", number)
            yield number, record
