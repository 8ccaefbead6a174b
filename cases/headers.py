"""Finding the column names among the first rows of a sheet or a text file."""

from collections.abc import Sequence
from dataclasses import dataclass

from ontomine.base.errors import InputError
from ontomine.base.progress import counted
from ontomine.cases.chunks import Dialect
from ontomine.cases.spelling import fold

SAMPLE_ROWS = 200
Row = tuple[int, Sequence[str]]  # its line and its cells


@dataclass(frozen=True)
class Header:
    line: int
    names: tuple[str, ...]  # "" for a column with neither a name nor values
    notes: tuple[str, ...]


def find_header(sample: Sequence[Row], dialect: Dialect, key: str | None) -> Header:
    """The header, below any title. `key` is a column that it is known to have."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in sample]
    rows = [(line, cells) for line, cells in rows if any(cells)]
    if not rows:
        raise InputError("The table is empty. It needs a row of column names.", dialect.file)
    at = _position(rows, dialect, key)
    line, names = rows[at]
    below = [cells for _, cells in rows[at + 1 :]]
    for n, name in enumerate(names):
        if not name and any(cells[n] for cells in below if n < len(cells)):
            names[n] = f"column {n + 1}"
    note = f"{dialect.place(line)} is the header. Ignored: {counted(at, dialect.unit)} above it."
    return Header(line, tuple(names), (note,) if at and not dialect.settings.header_line else ())


def _position(rows: Sequence[Row], dialect: Dialect, key: str | None) -> int:
    if chosen := dialect.settings.header_line:
        for at, (line, _) in enumerate(rows):
            if line == chosen:
                return at
        raise dialect.error("There are no column names here. Correct header_line.", chosen)
    # Titles and group names leave most cells blank. So may a header, but only its first.
    filled = [sum(map(bool, cells[1:])) for _, cells in rows]
    usual = sorted(filled)[len(filled) * 3 // 4]
    remarks = [cells[0].startswith("# ") and not all(cells[1:] or [""]) for _, cells in rows]
    full = next((at for at, n in enumerate(filled) if n >= 0.75 * usual and not remarks[at]), 0)
    for at, (_, cells) in enumerate(rows[: full + 3] if key else ()):
        if filled[at] >= usual / 2 and fold(key or "") in map(fold, cells):
            return at
    return full
