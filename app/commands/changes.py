"""`ontomine changes`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from ontomine.commands.options import MinCount, MinSupport
from ontomine.commands.sequences import Element, Level, MaxGap, MaxLength, Over, Zone
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from ontomine.workspace.stages import Workspace


def changes(
    work: Workspace,
    *,
    before: Annotated[
        str | Path | pd.DataFrame | None,
        "Dates such as 2025-01-01..2025-06-30, or a file: events, SPMF or subscribers.",
    ] = None,
    after: Annotated[
        str | Path | pd.DataFrame | None, "Likewise; after a file, by default the project's own."
    ] = None,
    of: Annotated[
        Literal["sequences", "rules"] | None, "What to compare [what --before holds]."
    ] = None,
    min_support: MinSupport = None,
    min_count: MinCount = None,
    method: Annotated[
        Literal["tested", "literal"] | None, "Significant changes, or the paper's method [tested]."
    ] = None,
    alpha: Annotated[float | None, "The chance of any false change [0.01]."] = None,
    max_dissimilarity: Annotated[
        float | None, "Patterns less dissimilar than this are versions of each other [0.35]."
    ] = None,
    min_degree: Annotated[
        str | float | dict[str, float] | None, "A number, or as in emerging=0.4,added=0.03 [0]."
    ] = None,
    ontology_similarity: Annotated[
        bool | None, "Count related offers as alike [unless the method is literal]."
    ] = None,
    over: Over = None,
    level: Level = None,
    element: Element = None,
    zone: Zone = None,
    max_gap: MaxGap = None,
    max_length: MaxLength = None,
    min_confidence: Annotated[float | None, "For rules, as in `mine`."] = None,
    keep: Annotated[Literal["significant", "all"] | None, "For rules, as in `mine`."] = None,
    max_patterns: Annotated[int | None, "Stop with an error past this many [50000]."] = None,
) -> Result:
    """Say which sequential patterns or rules changed between two periods."""
    options = {key: value for key, value in locals().items() if key not in _NO_SETTINGS}
    from ontomine.workspace import sequences

    return sequences.changes(work, (before, after), of, options)


_NO_SETTINGS = ("work", "before", "after", "of")
