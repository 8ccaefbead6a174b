"""CSV and TSV."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ontomine.base.errors import InputError
from ontomine.base.progress import counted
from ontomine.cases.chunks import LINE, Dialect, Part, Table, Wanted
from ontomine.cases.headers import SAMPLE_ROWS, Row, find_header
from ontomine.cases.lines import (
    MAX_RECORD_BYTES,
    Positions,
    Run,
    find_records,
    find_runs,
    not_text,
    open_text,
)
from ontomine.cases.settings import FormatSettings


def open_delimited(path: Path, settings: FormatSettings, key: str | None) -> Table:
    with open_text(path, settings.encoding) as text:
        head = _head(text, SAMPLE_ROWS + (settings.header_line or 0))
    if head and "\0" in head[0]:
        raise not_text(path, settings.encoding, 1)
    separator = settings.separator
    if head and head[0].strip('"\r\n')[:-1].lower() == "sep=":  # a hint for Excel
        separator, head[0] = separator or head[0].strip('"\r\n')[-1], "\n"
    separator = separator or _separator(head)
    if not separator.isascii() or separator in '"\r\n':
        raise InputError(f"{separator!r} cannot be the separator. Use , or ; or a tab.", path)
    dialect = Dialect(str(path), settings, point_is_decimal=separator == ",")
    sample = _rows(head, separator)
    header = find_header(sample, dialect, key)
    below = [(line, cells) for line, cells in sample if line > header.line]
    names = _fitted(header.names, [cells for _, cells in below if "".join(cells).strip()])
    skip = below[0][0] - 1 if below else len(head)

    def split(wanted: Wanted) -> list[Part]:
        runs = find_runs(path, settings.encoding, separator.encode(), skip)
        read = partial(_read, dialect, separator, names, dict(wanted))
        return [Part(run.rows, partial(read, run)) for run in runs]

    return Table(dialect, tuple(filter(None, names)), split, header.notes)


def _head(text: io.TextIOWrapper, most: int) -> list[str]:
    lines, room = list[str](), MAX_RECORD_BYTES
    while len(lines) < most and room > 0 and (line := text.readline(room)):
        lines.append(line)
        room -= len(line)
    return lines


def _rows(head: Sequence[str], separator: str) -> list[Row]:
    # The csv module refuses very long cells. A sample does not need them whole.
    reader = csv.reader(head, delimiter=separator, skipinitialspace=separator != " ")
    rows: list[Row] = []
    line = 1
    with suppress(csv.Error):
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    return [*rows, (line, [])]


def _separator(head: Sequence[str]) -> str:
    """The one that gives the most rows the same number of cells."""

    def fit(separator: str) -> tuple[int, int]:
        widths = Counter(len(cells) for _, cells in _rows(head, separator) if len(cells) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    first = next((line for line in head if line.strip()), "")
    marks = [mark for mark in ",;\t" if mark in first]
    if "|" in first and not marks:  # elsewhere, a bar is between the values of one cell
        return "|"
    # With none in the first line, that is a title, or the header of a single column.
    filled = sum(bool(line.strip()) for line in head)
    best = max(",;\t", key=fit)
    return best if marks or fit(best)[0] >= filled / 2 else ","


def _fitted(names: tuple[str, ...], rows: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The header, where either it or the rows end in spare separators."""
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names)
    spare = [*names[width:], *(cell.strip() for cells in rows for cell in cells[len(names) :])]
    return names if any(spare) else (names + ("",) * width)[:width]


def _read(
    dialect: Dialect, separator: str, names: Sequence[str], wanted: Wanted, run: Run
) -> pa.Table:
    data, lines = _without_blank_rows(run, separator)
    ragged = []

    def refuse(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "error"

    columns = [name or f"\x1f{n}" for n, name in enumerate(names)]
    reading = pyarrow.csv.ReadOptions(
        column_names=columns, use_threads=False, block_size=max(1 << 20, 2 * run.widest)
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=separator, newlines_in_values=not run.plain, invalid_row_handler=refuse
    )
    as_text = dict.fromkeys(wanted, pa.string())
    # One cell that is no plain integer makes it all text. Arrow would take 0x10 for one.
    hexadecimal = any(x in data and b"0" + x in data for x in (b"x", b"X"))
    for types in (as_text,) if hexadecimal else (wanted, as_text):
        converting = pyarrow.csv.ConvertOptions(
            column_types=dict(types), include_columns=list(wanted) or columns[:1], null_values=[""]
        )
        with suppress(pa.ArrowInvalid):
            rows = pyarrow.csv.read_csv(pa.py_buffer(data), reading, parsing, converting)
            return rows.append_column(LINE, pa.array(lines))
        if ragged:
            found = counted(ragged[0].actual_columns, "cell")
            remedy = f"Put quotes around a cell that holds {separator!r}, or add the missing cells."
            message = f"The row has {found}, but the header has {len(names)}. {remedy}"
            raise dialect.error(message, lines[ragged[0].number - 1])
    run.text(dialect.file)  # names the line, if it is not UTF-8
    raise dialect.error("The rows from here on cannot be read as a table.", run.line)


def _without_blank_rows(run: Run, separator: str) -> tuple[bytearray, Positions]:
    """The run's bytes, and the line on which each of their rows starts."""
    data = run.read()
    if run.plain:
        return data, np.arange(run.line, run.line + run.rows)
    found = find_records(data, separator.encode())
    lines = run.line + np.concatenate([[0], found.lines[:-1]])
    if found.blank.any():
        kept = np.repeat(~found.blank, np.diff(found.ends, prepend=0))
        data = bytearray(np.frombuffer(data, np.uint8)[kept])
    return data, lines[~found.blank]
