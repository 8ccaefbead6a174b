"""Frames, and cells that come as Python objects."""

from collections.abc import Sequence
from datetime import date, time
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ontomine.base.errors import InputError
from ontomine.cases.arrays import flat
from ontomine.cases.chunks import Dialect, Table, held, numbered
from ontomine.cases.settings import FormatSettings

_SEVERAL = (list, tuple, set, frozenset, np.ndarray)


def cell_text(cell: Any) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return None if cell != cell else repr(float(cell)).removesuffix(".0")
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def text_column(cells: Sequence[Any]) -> pa.Array:
    """As text, or as lists of text."""
    kinds = set(map(type, cells))
    if kinds <= {str, type(None)}:
        return pa.array(cells, pa.string())
    if not any(issubclass(kind, _SEVERAL) for kind in kinds):
        return pa.array(list(map(cell_text, cells)), pa.string())
    lists = (sorted(c, key=str) if isinstance(c, set | frozenset) else c for c in cells)
    texts = [list(map(cell_text, cell if isinstance(cell, _SEVERAL) else [cell])) for cell in lists]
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
    return Table(dialect, tuple(flat(rows).column_names), partial(held, numbered(rows, 1)))


def _series(series: Any) -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # cells of several types
        return text_column(series.astype(object).where(series.notna(), None).tolist())
