"""Excel and OpenDocument workbooks, which are read whole."""

import re
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from ontomine.base.errors import InputError, LimitError, suggest
from ontomine.base.text import listed
from ontomine.cases.chunks import LINE, Dialect, Table, held
from ontomine.cases.frames import cell_text, text_column
from ontomine.cases.headers import SAMPLE_ROWS, find_header
from ontomine.cases.settings import FormatSettings
from ontomine.cases.spelling import fold

MAX_WORKBOOK_BYTES = 2 << 30  # unpacked
_DECIMAL_COMMA = re.compile(r"\s*-?\d[\d. ]*,(?!\d{3}\s*$)\d+\s*")


def open_workbook(path: Path, settings: FormatSettings, key: str | None) -> Table:
    dialect = Dialect(str(path), settings, "row", point_is_decimal=False)
    name, grid, others = _sheet(path, settings.sheet, key)
    if others:
        dialect = replace(dialect, file=f"{path}, sheet {name}")
    top = grid[: SAMPLE_ROWS + (settings.header_line or 0)]
    sample = [(n, [cell_text(cell) or "" for cell in row]) for n, row in enumerate(top, 1)]
    header = find_header(sample, dialect, key)
    body = enumerate(grid[header.line :], header.line + 1)
    lines = [line for line, row in body if any(str(cell).strip() for cell in row)]
    named = [(n, name) for n, name in enumerate(header.names) if name]
    arrays = [_sheet_column([grid[line - 1][n] for line in lines], settings) for n, _ in named]
    columns = tuple(name for _, name in named)
    rows = pa.table([*arrays, pa.array(lines, pa.int64())], [*columns, LINE])
    note = f"Read {dialect.file}, and not {listed(others)}. Set sheet to choose another."
    notes = (note,) if others and not settings.sheet else ()
    return Table(dialect, columns, partial(held, rows), notes + header.notes)


def _sheet_column(cells: list[Any], settings: FormatSettings) -> pa.Array:
    """Numbers stay numbers. Among text, they are written as that text is."""
    if all(type(cell) in (int, float) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
    commas = (isinstance(cell, str) and _DECIMAL_COMMA.fullmatch(cell) for cell in cells)
    if settings.decimal == "," or (not settings.decimal and any(commas)):
        cells = [str(cell_text(c)).replace(".", ",") if isinstance(c, float) else c for c in cells]
    return text_column(cells)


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
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods")
            for name in ([chosen] if chosen else names)
        }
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
    grid = sheets[best].to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheets[best].merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:  # a cell merged downwards is in each of its rows
            row[left : left + 1] = grid[top][left : left + 1]
    return best, grid, others
