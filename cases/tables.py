"""Tables of any format, as people save them."""

import glob
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ontomine.base.errors import InputError, as_input_errors, suggest
from ontomine.base.partitions import in_parallel
from ontomine.cases import arrays, notation
from ontomine.cases.chunks import LINE, Dialect, Table
from ontomine.cases.delimited import open_delimited
from ontomine.cases.frames import open_frame
from ontomine.cases.json_rows import open_json
from ontomine.cases.lines import COMPRESSIONS, extension
from ontomine.cases.notation import CellError
from ontomine.cases.settings import FormatSettings
from ontomine.cases.workbooks import open_workbook

_NAIVE, _ZONED = pa.timestamp("us"), pa.timestamp("us", "UTC")
_PARQUET = (".parquet", ".pq", ".parq")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")
TABLE_EXTENSIONS = (".csv", ".tsv", ".tab", *_PARQUET, *_WORKBOOKS, *_JSON)


def find_files(
    source: str | Path, folder: Path, kinds: Collection[str] = TABLE_EXTENSIONS
) -> list[Path]:
    """The files that a path, a folder or a glob stands for. A folder gives those of these kinds."""
    path = folder / Path(source).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [file for file in path.rglob("*") if _is_visible(file.relative_to(path).parts)]
        found = [file for file in found if extension(file) in kinds] or [
            file for file in found if extension(file) == ".txt"
        ]
    else:
        names = glob.glob(str(Path(source).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
        found = [folder / name for name in names if _is_visible([Path(name).name])]
    if files := sorted(file for file in found if file.is_file()):
        return files
    if path.is_dir():
        raise InputError(f"The folder has no file that ends in {', '.join(kinds)}.", path)
    beside = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    raise InputError(
        f"There is no such file.{suggest(path.name, beside) or ' Check the path.'}", path
    )


def _is_visible(names: Iterable[str]) -> bool:
    """Not a hidden file, a marker such as Spark's _SUCCESS, or Excel's lock."""
    return not any(name.startswith((".", "_", "~$")) for name in names)


def open_table(source: Any, settings: FormatSettings, key: str | None = None) -> Table:
    """A file or a frame. `key`, a column that it should have, helps to find header and sheet."""
    if not isinstance(source, Path):
        return open_frame(source, settings)
    kind = extension(source)
    if kind in _PARQUET + _WORKBOOKS and source.suffix.lower() in COMPRESSIONS:
        raise InputError("This format is compressed already. Unpack the file.", source)
    with as_input_errors():
        if kind in _PARQUET:
            from ontomine.cases.parquet import open_parquet

            return open_parquet(source, settings)
        if kind in _WORKBOOKS:
            return open_workbook(source, settings, key)
        if kind in _JSON:
            return open_json(source, settings)
        return open_delimited(source, settings, key)


def open_tables(
    source: Any, settings: FormatSettings, key: str | None = None, folder: Path = Path()
) -> list[Table]:
    """A file, folder, glob or frame."""
    sources = find_files(source, folder) if isinstance(source, str | Path) else [source]
    return [open_table(one, settings, key) for one in sources]


@dataclass(frozen=True)
class Sheet:
    """Whole tables in memory, a column at a time. A bad cell is an error that names its line."""

    tables: Sequence[Table]
    pieces: Sequence[tuple[Table, pa.Table]]

    def __len__(self) -> int:
        return sum(len(rows) for _, rows in self.pieces)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.tables[0].columns

    def error(self, message: str, row: int) -> InputError:
        """An error at the file and line of a row, which counts from 0."""
        for table, rows in self.pieces:
            if row < len(rows):
                return table.dialect.error(message, rows[LINE][row].as_py())
            row -= len(rows)
        raise IndexError(row)

    def text(self, column: str) -> pa.Array:
        """Trimmed; null where blank."""
        return self._read(column, _text, pa.string())

    def numbers(self, column: str) -> NDArray[np.float64]:
        """NaN where blank."""
        return np.asarray(self._read(column, _numbers, pa.float64()).to_numpy(False))

    def instants(self, column: str, zone: str = "UTC") -> NDArray[np.datetime64]:
        """Microseconds in UTC; NaT where blank. A time that names no zone is in `zone`."""
        times = self._read(column, partial(_instants, zone=zone), _NAIVE)
        return np.asarray(times.to_numpy(False))

    def _read(
        self, column: str, convert: Callable[[pa.Array, Dialect], pa.Array], kind: pa.DataType
    ) -> pa.Array:
        converted: list[pa.Array] = []
        for table in self.tables:
            name = table.require(column)
            cells = [arrays.whole(rows[name]) for owner, rows in self.pieces if owner is table]
            if any(arrays.is_list(part.type) for part in cells):
                raise InputError(f"Column '{name}' has lists. Give one value a row.", table.file)
            try:
                converted += [convert(pa.concat_arrays(cells), table.dialect)] if cells else []
            except CellError as error:
                row = sum(map(len, converted)) + error.position
                raise self.error(f"Column '{name}': {error.message}", row) from None
        return arrays.whole(pa.chunked_array(converted, kind))


def _text(values: pa.Array, dialect: Dialect) -> pa.Array:
    texts = arrays.as_text(values)
    return pc.if_else(pc.is_in(texts, pa.array(["", *dialect.settings.missing])), None, texts)


def _numbers(values: pa.Array, dialect: Dialect) -> pa.Array:
    typed = pa.types.is_integer(values.type) or values.type == pa.float64()
    if typed and not dialect.settings.missing:
        return values.cast(pa.float64(), safe=False)

    def parse(texts: pa.Array) -> pa.Array:
        return notation.plain_numbers(texts, dialect.of(values)).cast(pa.float64())

    return _each_distinct(_text(values, dialect), parse, "number")


def _instants(values: pa.Array, dialect: Dialect, zone: str) -> pa.Array:
    def in_utc(times: pa.Array) -> pa.Array:
        if not getattr(times.type, "tz", None) and zone != "UTC":
            naive = times.cast(_NAIVE, safe=False)
            times = pc.assume_timezone(naive, zone, ambiguous="earliest", nonexistent="latest")
        return times.cast(_NAIVE, safe=False)

    def parse(texts: pa.Array) -> pa.Array:
        found = notation.instants(texts.to_pylist(), dialect)
        naive = pa.array([at if at and not at.tzinfo else None for at in found], _NAIVE)
        zoned = pa.array([at if at and at.tzinfo else None for at in found], _ZONED)
        return pc.coalesce(in_utc(naive), in_utc(zoned))

    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        return in_utc(values)
    texts = _text(values, dialect)
    for kind in (_NAIVE, _ZONED):  # all in the ISO form, with or without zones
        with suppress(pa.ArrowInvalid):
            return in_utc(texts.cast(kind))
    return _each_distinct(texts, parse, "date such as 2024-01-31")


def _each_distinct(texts: pa.Array, parse: Callable[[pa.Array], pa.Array], noun: str) -> pa.Array:
    coded = texts.dictionary_encode()
    try:
        values = parse(coded.dictionary)
        if values.null_count:
            at = int(np.argmax(arrays.mask(values.is_null())))
            remedy = "Correct it, or list it under missing if it stands for a blank."
            raise CellError(at, f"'{coded.dictionary[at]}' is no {noun}. {remedy}")
    except CellError as error:
        raise CellError(pc.index(coded.indices, error.position).as_py(), error.message) from None
    return values.take(coded.indices)


def read_table(
    source: Any,
    settings: FormatSettings | None = None,
    columns: Sequence[str] | None = None,
    folder: Path = Path(),
) -> Sheet:
    """A file, folder, glob or frame, with these columns or with all."""
    tables = open_tables(
        source, settings or FormatSettings(), columns[0] if columns else None, folder
    )
    pieces = []
    for table in tables:
        names = table.columns if columns is None else map(table.require, columns)
        parts = table.split(dict.fromkeys(names, pa.string()))
        pieces += [(table, rows) for rows in in_parallel(lambda part: part.load(), parts)]
    return Sheet(tables, pieces)
