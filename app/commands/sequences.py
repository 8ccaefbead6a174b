"""`ontomine sequences`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from ontomine.commands.options import MinCount, MinSupport
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from collections.abc import Sequence

    import pandas as pd

    from ontomine.workspace.stages import Workspace

Over = Annotated[
    "str | Sequence[str] | None", "What patterns are of: items,groups,features,interests [items]."
]
Level = Annotated[int | None, "Of groups: 1 for the nearest, 2 for their parents [1]."]
Element = Annotated[
    Literal["instant", "day", "week", "month"] | None, "What happens together [instant]."
]
Zone = Annotated[str | None, "The time zone of days, and of times that name none [UTC]."]
MaxGap = Annotated[
    int | None, "The longest wait between steps: in days, weeks or months, else in seconds."
]
MaxLength = Annotated[int | None, "The most items in a pattern."]


def sequences(
    work: Workspace,
    *,
    input: Annotated[
        Path | str | pd.DataFrame | None, "An SPMF file, which needs no project, or other events."
    ] = None,
    min_support: MinSupport = None,
    min_count: MinCount = None,
    over: Over = None,
    level: Level = None,
    element: Element = None,
    zone: Zone = None,
    max_gap: MaxGap = None,
    max_length: MaxLength = None,
    closed: Annotated[bool | None, "Only patterns that no longer one equals in count."] = None,
    max_patterns: Annotated[int | None, "Stop with an error past this many [5000000]."] = None,
) -> Result:
    """Find what subscribers take one after another, and write it to sequences.ttl."""
    options = {key: value for key, value in locals().items() if key not in ("work", "input")}
    from ontomine.workspace import sequences

    return sequences.sequences(work, input, options)
