"""Any analysis as a view, from the files of its entry: summary.txt, *.arrow and *.svg."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.terms import Names
from ontomine.workspace.analyses import SUMMARY, TABLE

if TYPE_CHECKING:
    import pyarrow as pa

MOST_ROWS = 2_000  # of each table; the page says how many there are in all


def analyses(current: Mapping[str, Path]) -> dict[str, Path]:
    """The entries of the published analyses, by name."""
    graphs = (path for path in current.values() if path.suffix == ".ttl")
    return {path.stem: path.parent for path in graphs if (path.parent / TABLE).exists()}


def view(name: str, entry: Path, names: Names) -> dict[str, Any]:
    from pyarrow import feather

    tables = {
        "" if f.name == TABLE else f.stem: feather.read_table(f) for f in entry.glob("*.arrow")
    }
    short_first = sorted(tables, key=lambda caption: (len(tables[caption]), caption))
    return {
        "name": name,
        "summary": (entry / SUMMARY).read_text("utf-8"),
        "pictures": [file.read_text("utf-8") for file in sorted(entry.glob("*.svg"))],
        "tables": [table_content(caption, tables[caption], names) for caption in short_first],
    }


def table_content(caption: str, table: pa.Table, names: Names) -> dict[str, Any]:
    @cache
    def label(text: str) -> str:
        prefix, _, local = text.partition(":")
        iri = names.prefixes.get(prefix, "") + local
        is_term = prefix in names.prefixes and names.short(iri) == text
        return names.label(iri) if is_term else names.labels.get(text, text)

    columns = table.slice(0, MOST_ROWS).to_pydict()
    shown = [[name, plain(values, label)] for name, values in columns.items()]
    return {"caption": caption, "total": len(table), "columns": shown}


def plain(value: Any, label: Callable[[str], str] = str) -> Any:
    """For JSON, which has no NaN and no infinity."""
    if isinstance(value, list):
        return [plain(member, label) for member in value]
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value if value is None or isinstance(value, int | float) else label(str(value))
