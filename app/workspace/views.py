"""What an analysis shows in the workbench: a small file beside the one that it publishes."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa

MOST_ROWS = 2_000  # of each table; the page says how many there are in all


def view_file(published: Path) -> Path:
    return published.with_suffix(".view.json")


def write_view(
    published: Path,
    title: str,
    summary: str,
    tables: Mapping[str, pa.Table],
    *,
    totals: Mapping[str, int] = {},
    svg: str | None = None,
) -> None:
    """`tables` go by their captions, best rows first; `totals` count those that were cut before.

    Reports are passed around, so a view holds no subscriber's id or values.
    """
    shown = [shown_table(c, table, totals.get(c, len(table))) for c, table in tables.items()]
    view = {"title": title, "summary": summary, "tables": shown, "svg": svg}
    view_file(published).write_text(json.dumps(view), "utf-8")


def shown_table(caption: str, table: pa.Table, total: int) -> dict[str, Any]:
    # JSON has no NaN or infinity, and the page reads a number's name as that number.
    columns = json.dumps(table.slice(0, MOST_ROWS).to_pydict(), default=str)
    named = json.loads(columns, parse_constant=lambda name: None if name == "NaN" else name)
    return {"caption": caption, "total": total, "columns": named}
