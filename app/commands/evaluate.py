"""`ontomine evaluate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from ontomine.commands.options import FinerBands
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.evaluations import Evaluated
    from ontomine.workspace.stages import Workspace


def evaluate(
    work: Workspace,
    *,
    k: Annotated[int | None, "How many offers count as recommended [3].", "-k"] = None,
    test_share: Annotated[float | None, "The share of subscribers to test on [0.2]."] = None,
    seed: Annotated[int | None, "Another number gives another split [0]."] = None,
    finer_bands: FinerBands = None,
) -> Result:
    """Measure recommendations on unseen subscribers, beside simpler rankings."""
    import pyarrow as pa

    from ontomine.workspace.evaluations import evaluated

    settings = work.settings.recommending.override(
        k=k, test_share=test_share, seed=seed, finer_bands=finer_bands
    )
    found = evaluated(work, settings)
    work.publish(found.file)
    return Result(pa.Table.from_pylist(found.rows), found.summary)


def published_evaluation(work: Workspace) -> Evaluated | None:
    """That of the last `evaluate`, unless the project has changed since."""
    from ontomine.workspace.evaluations import FILE, Evaluated

    shown = work.current().get(FILE)
    return None if shown is None else Evaluated(shown.parent)
