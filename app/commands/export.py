from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ontomine.base.progress import counted
from ontomine.commands.query import with_results
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace


def export(work: Workspace) -> Result:
    """Write the whole graph that `query` sees as N-Quads, for another triple store.

    It goes to standard output, or with -o to a .nq file.
    """
    dataset = with_results(work)

    def write(path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(dataset.quads())

    size = dataset.population.size
    aside = work.population.report.set_aside if work.settings.subscribers else 0
    return Result(
        summary=f"The graph has {counted(size, 'subscriber')}; {aside:,} set aside are not in it.",
        triples=dataset.triples,
        prefixes=work.names.prefixes,
        writers={".nq": write},
        text=lambda: (piece.decode() for piece in dataset.quads()),
    )
