"""What the readers of all table formats give: a header, and runs of rows that load alone."""

import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa

from ontomine.base.errors import InputError, LimitError, suggest
from ontomine.base.text import listed
from ontomine.cases.arrays import flat, is_text, without_views
from ontomine.cases.settings import FormatSettings
from ontomine.cases.spelling import fold

PARTITION_ROWS = 131_072
MAX_COLUMNS = 100_000
LINE = "\x1fline"  # the column of each row's line in its file

# Column → the type that suits its use. A reader gives that type only where it costs nothing.
Wanted = Mapping[str, pa.DataType]
CODED = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class Dialect:
    """Which file a table is, and how to read its cells."""

    file: str
    settings: FormatSettings
    unit: str = "line"  # or "row"
    point_is_decimal: bool = True  # False where 1.234 may well be a thousand and more

    def of(self, values: pa.Array) -> "Dialect":
        """Numbers that the file holds as numbers have no notation of their own."""
        if is_text(getattr(values.type, "value_type", values.type)):
            return self
        return self.but(decimal=".")

    def but(self, **settings: str) -> "Dialect":
        return replace(self, settings=self.settings.model_copy(update=settings))

    def place(self, line: int) -> str:
        return f"{self.file}, {self.unit} {line}"

    def error(self, message: str, line: int) -> InputError:
        if self.unit == "line":
            return InputError(message, self.file, int(line))
        return InputError(message, self.place(line))


@dataclass(frozen=True)
class Part:
    rows: int
    load: Callable[[], pa.Table]  # the wanted columns and LINE; it pickles


@dataclass(frozen=True)
class Table:
    dialect: Dialect
    columns: tuple[str, ...]
    split: Callable[[Wanted], list[Part]]
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.columns) > MAX_COLUMNS:
            message = f"The limit is {MAX_COLUMNS:,} columns. Use list cells or a long table."
            raise LimitError(message, self.dialect.file)
        if not self.columns:
            raise InputError("The table is empty. It needs named columns.", self.file)
        for name, times in Counter(self.columns).items():
            if times > 1:
                raise InputError(f"{times} columns are named '{name}'. Rename them.", self.file)

    @property
    def file(self) -> str:
        return self.dialect.file

    def find(self, name: str) -> str | None:
        """The column of this name, in whatever letter case and spacing."""
        if name in self.columns:
            return name
        alike = [column for column in self.columns if fold(column) == fold(name)]
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str) -> str:
        if (found := self.find(name)) is not None:
            return found
        remedy = suggest(name, self.columns) or f" The columns are {listed(self.columns)}."
        raise InputError(f"There is no column '{name}'.{remedy}", self.file)


class Scratch:
    """A private folder for input that cannot be read in parts where it is.

    It lasts while anything in this process refers to it. A pickled copy only borrows it.
    """

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="ontomine-"))
        self._numbers = count()
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def __getstate__(self) -> dict[str, Any]:
        return {"folder": self.folder}

    def new_file(self) -> Path:
        return self.folder / str(next(self._numbers))

    def keep(self, rows: pa.Table) -> Part:
        file = self.new_file()
        with file.open("wb") as sink, pa.ipc.new_file(sink, rows.schema) as writer:
            writer.write_table(rows.unify_dictionaries())
        return Part(len(rows), partial(self._read, file))

    def _read(self, file: Path) -> pa.Table:
        with pa.memory_map(str(file)) as mapped:
            return pa.ipc.open_file(mapped).read_all()


def numbered(rows: pa.Table, first: int) -> pa.Table:
    """The rows with LINE, counting from `first`."""
    rows = flat(rows)
    columns = dict(zip(rows.column_names, map(without_views, rows.columns), strict=True))
    return pa.table(columns | {LINE: pa.arange(first, first + len(rows))})


def held(rows: pa.Table, wanted: Wanted) -> list[Part]:
    """The parts of a table that is in memory already."""
    rows = rows.select([*wanted, LINE])
    slices = (rows.slice(start, PARTITION_ROWS) for start in range(0, len(rows), PARTITION_ROWS))
    return [Part(len(part), partial(pa.table, part)) for part in slices]


def with_columns(parts: Iterable[Part], wanted: Wanted) -> list[Part]:
    """Parts that give the wanted columns, blank where they lack one."""
    return [Part(part.rows, partial(_filled, part.load, list(wanted))) for part in parts]


def _filled(load: Callable[[], pa.Table], columns: Sequence[str]) -> pa.Table:
    rows = load()
    present, blank = set(rows.column_names), pa.nulls(len(rows), pa.string())
    return pa.table({name: rows[name] if name in present else blank for name in [*columns, LINE]})
