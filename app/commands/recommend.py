"""`ontomine recommend`, and the project's recommendations for what builds on them."""

from __future__ import annotations

import shutil
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from ontomine.commands.options import FinerBands
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    import pandas as pd

    from ontomine.recommending.settings import RecommendingSettings
    from ontomine.workspace.recommendations import Recommendations
    from ontomine.workspace.stages import Workspace


def recommend(
    work: Workspace,
    *,
    k: Annotated[int | None, "How many offers for each subscriber [3].", "-k"] = None,
    subscribers: Annotated[
        Path | str | pd.DataFrame | None, "Another table, to score with the project's rules."
    ] = None,
    rank_by: Annotated[
        Literal["score", "gain"] | None, "Rank by score, or by expected net gain [score]."
    ] = None,
    switching: Annotated[
        float | None, "The odds of a change of plan against a new service [0.1]."
    ] = None,
    finer_bands: FinerBands = None,
) -> Result:
    """Rank the offers that each subscriber may take, with the rules behind each."""
    settings = work.settings.recommending.override(
        k=k, rank_by=rank_by, switching=switching, finer_bands=finer_bands
    )
    found = project_recommendations(work, settings, subscribers)
    work.publish(*found.files, options=found.options)
    writers = {".parquet": partial(_copy, found.parquet)}
    return Result(found.table, found.summary, found.triples, work.stated.names.prefixes, writers)


def _copy(original: Path, copy: Path) -> None:
    shutil.copyfile(original, copy)


def project_recommendations(
    work: Workspace, settings: RecommendingSettings | None = None, subscribers: object = None
) -> Recommendations:
    """The project's recommendations, computed unless they were before. Nothing is published."""
    from ontomine.workspace.recommendations import Recommendations

    return Recommendations(work, settings or work.settings.recommending, subscribers)


def published_settings(work: Workspace) -> RecommendingSettings:
    """The settings of the last `recommend` or `run`, unless the project has changed since."""
    from ontomine.workspace.recommendations import TABLE, TURTLE

    published = work.results.published()
    shown = published.get(TABLE) or published.get(TURTLE)
    current = shown is not None and shown.basis == work.basis
    return work.settings.recommending.override(
        **(shown.options.get("overrides", {}) if shown and current else {})
    )
