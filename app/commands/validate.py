"""The `validate` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ontomine.base.errors import InputError
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace


def validate(
    work: Workspace,
    *,
    data: Annotated[Path | str | None, "An RDF file to validate, in place of a project."] = None,
    shapes: Annotated[Path | str | None, "The SHACL shapes for --data."] = None,
) -> Result:
    """Check subscribers and catalogue against the shapes and the axioms.

    The exit status is 1 if there is a violation. With -o, an RDF file gets the SHACL report, and a
    table gets the subscribers that are set aside.
    """
    if data is None and shapes is None:
        report, names = work.population.report, work.names
    elif data is None or shapes is None:
        raise InputError("Give --data and --shapes together, or neither to validate a project.")
    else:
        from ontomine.shapes.files import validate_files

        report, names = validate_files(Path(data), Path(shapes))
    return Result(
        table=lambda: report.table(names),
        summary=report.text(names),
        triples=report.triples,
        prefixes=names.prefixes,
        failed=report.failed,
    )
