from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from ontomine.base.errors import InputError
from ontomine.commands.explain import explain
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.server.snapshot import Snapshot
    from ontomine.workspace.stages import Workspace


def serve(
    work: Workspace,
    *,
    host: Annotated[str, "Any address but loopback needs ONTOMINE_TOKEN."] = "127.0.0.1",
    port: Annotated[int, "0 takes any free one."] = 8000,
    timeout: Annotated[float, "The seconds after which a query is stopped."] = 30,
    allow_host: Annotated[str | None, "Other names of this server, such as a proxy's."] = None,
    allow_origin: Annotated[str | None, "Other sites whose pages may ask, with commas."] = None,
) -> Result:
    """Serve the workbench at /, SPARQL at /sparql and JSON at /api, until interrupted."""
    if not hasattr(os, "fork"):
        raise InputError("The server needs Linux or macOS. On Windows, run it under WSL.")
    if not timeout > 0:
        raise InputError(f"--timeout has to be more than 0 seconds, not {timeout:g}.")
    from ontomine.server import application
    from ontomine.server.pool import Pool

    access = application.access_for(host, allow_host, allow_origin)
    load = partial(snapshot, work.inputs.definition, work.inputs.folder, work.results.folder)
    pool = Pool(load, partial(_version, work), timeout)
    application.serve(application.listen(host, port), pool, access)
    return Result(summary="The server has stopped.")


def _version(work: Workspace) -> object:
    """Changes with each publication, even of the same results from inputs that were touched."""
    manifest = work.results.manifest
    return manifest.stat().st_mtime_ns if manifest.exists() else None


def snapshot(
    definition: Path | Mapping[str, Any], folder: Path, results: Path, file: int
) -> Snapshot:
    """The project as it is now, with all results. This runs in a process of its own."""
    from ontomine.commands.mine import published_rules
    from ontomine.commands.query import with_results
    from ontomine.commands.recommend import project_recommendations, published_settings
    from ontomine.commands.report import project_report
    from ontomine.query.lookup import Served
    from ontomine.server.snapshot import Snapshot, shelved_recommendations
    from ontomine.workspace.stages import Workspace

    work = Workspace(definition, folder, results)
    dataset = with_results(work)
    served = Served.of(dataset, file)
    mined = published_rules(work) if dataset.reasoner else None
    offered = mined and work.signature.offers
    found = project_recommendations(work, published_settings(work)) if offered else None
    page = project_report(work, mined, found, samples=True).served(dataset)
    table = shelved_recommendations(found.parquet, file) if found else None
    loaded = Snapshot(dataset, served, table, partial(_explain, work), page)
    loaded.warm()
    work.inputs.check_steady()
    return loaded


def _explain(work: Workspace, **options: Any) -> Result:
    """A proof reads the subscriber's row again, which has to be the row that is being served."""
    from ontomine.server.errors import OutdatedError

    for path in work.inputs.changed():
        raise OutdatedError(f"{path.name} has changed since this run. Run `ontomine run` again.")
    return explain(work, **options)
