"""The `inspect` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace


def inspect(
    work: Workspace,
    *,
    ontology: Annotated[Path | str | None, "An ontology file, in place of a project."] = None,
    against: Annotated[Path | str | None, "An earlier version of the ontology."] = None,
) -> Result:
    """Show what the ontology holds, each offer's projection, and what nobody can have.

    It also lists the features that no offer provides, and the axioms beyond the built-in reasoner.
    With --against, it shows what has changed: axioms, projections, and how many subscribers gain
    or lose each attribute or become inconsistent. With -o, a .json file gets all as one object.
    """
    from ontomine.workspace.inspection import Inspection
    from ontomine.workspace.revision import Revision

    inspection = Inspection(work, None if ontology is None else Path(ontology))
    shown = inspection if against is None else Revision(inspection, Path(against))
    return Result(
        table=shown.table,
        summary=inspection.summary(),
        text=shown.text(),
        prefixes=inspection.names.prefixes,
        writers={".json": shown.write_json},
    )
