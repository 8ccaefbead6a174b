"""What a command gives back."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ontomine.base.errors import InputError
from ontomine.base.files import replacing
from ontomine.base.terms import STANDARD_PREFIXES, Triple

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    import rdflib

PREVIEW_ROWS = 10


@dataclass(frozen=True, repr=False)
class Result:
    """A table, a graph or both, with a summary for people."""

    # A function, where the table is large or costs something: it is then made only on request.
    table: pa.Table | Callable[[], pa.Table | pa.RecordBatchReader] | None = None
    summary: str = ""  # the command line prints it on standard error
    triples: Callable[[], Iterable[Triple]] | None = None
    prefixes: Mapping[str, str] = field(default_factory=STANDARD_PREFIXES.copy)
    # By extension: other formats, or the command's own way to write a usual one.
    writers: Mapping[str, Callable[[Path], None]] = field(default_factory=dict)
    # The answer, on standard output unless -o takes it: whole, or in pieces.
    text: str | Callable[[], Iterable[str]] = ""
    failed: bool = False  # the data failed a check that was asked for

    def batches(self) -> pa.RecordBatchReader:
        """The table as a stream."""
        import pyarrow as pa

        if self.table is None:
            raise InputError("This result has no table.")
        table = self.table() if callable(self.table) else self.table
        return table.to_reader() if isinstance(table, pa.Table) else table

    def to_arrow(self) -> pa.Table:
        return self.batches().read_all()

    def to_pandas(self) -> pd.DataFrame:
        return _frame(self.to_arrow())

    def to_rdflib(self) -> rdflib.Graph:
        from ontomine.store.convert import to_graph

        if self.triples is None:
            raise InputError("This result has no RDF form. Use to_pandas().")
        return to_graph(self.triples(), self.prefixes)

    def write(self, path: str | Path) -> None:
        """Write the result in the format of the extension. The file appears whole or not at all."""
        path = Path(path)
        writers = self._writers()
        if path.suffix.lower() not in writers:
            remedy = f"Use one of {', '.join(sorted(writers))}." if writers else "Leave out -o."
            raise InputError(f"This result cannot be written as '{path.suffix}'. {remedy}", path)
        with replacing(path) as draft:
            writers[path.suffix.lower()](draft)

    def pieces(self) -> Iterable[str]:
        return self.text() if callable(self.text) else [self.text]

    def _writers(self) -> dict[str, Callable[[Path], None]]:
        from ontomine.store import files
        from ontomine.workspace import tables

        writers: dict[str, Callable[[Path], None]] = {}
        if self.text:
            writers[".txt"] = self._write_text
        if self.table is not None:
            for extension, write in tables.WRITERS.items():
                writers[extension] = partial(self._write_table, write)
        if triples := self.triples:
            for extension in files.RDF_EXTENSIONS:
                writers.setdefault(extension, lambda to: files.write(to, triples(), self.prefixes))
        return writers | dict(self.writers)

    def _write_table(self, write: Callable[[pa.RecordBatchReader, Path], None], to: Path) -> None:
        write(self.batches(), to)

    def _write_text(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(self.pieces())

    def __repr__(self) -> str:
        text = self.text if isinstance(self.text, str) else ""
        return "\n".join(filter(None, [self.summary, text])) or "Result: see to_pandas()"

    def _repr_html_(self) -> str:
        import pyarrow as pa

        page = f"<pre>{html.escape(repr(self))}</pre>"
        first = None if self.table is None else next(iter(self.batches()), None)
        if first is not None:
            page += _frame(pa.table(first.slice(0, PREVIEW_ROWS))).to_html(max_cols=20, index=False)
        return page


def _frame(table: pa.Table) -> pd.DataFrame:
    """With Python lists and plain text in the cells, as users expect."""
    import pandas as pd
    import pyarrow as pa

    def series(column: pa.ChunkedArray) -> pd.Series:
        if pa.types.is_nested(column.type):
            return pd.Series(column.to_pylist(), dtype=object)
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        return column.to_pandas()

    return pd.DataFrame({name: series(table[name]) for name in table.column_names})
