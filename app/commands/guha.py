"""`ontomine guha`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ontomine.workspace.stages import Workspace


def guha(
    work: Workspace,
    *,
    task: Annotated[str | None, "The NAME of a [guha.NAME] section, if there are several."] = None,
    keep: Annotated[
        str | Sequence[str] | None, "Any of new, conflicting, known, prime, significant [all]."
    ] = None,
    blanks: Annotated[
        Literal["secured", "deleting", "optimistic"] | None, "How unknown values count [secured]."
    ] = None,
    max_rules: Annotated[int | None, "Stop with an error past this many rules [100000]."] = None,
    max_candidates: Annotated[
        int | None, "Stop with an error past this many tables [10000000]."
    ] = None,
) -> Result:
    """Run a GUHA task, and mark each rule as known, conflicting or new."""
    options = {key: value for key, value in locals().items() if key not in ("work", "task")}
    from ontomine.workspace.guha import run_task

    return run_task(work, task, options)
