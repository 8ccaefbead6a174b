"""`ontomine run`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from ontomine.commands.mine import project_rules
from ontomine.commands.options import ContextQuery
from ontomine.commands.recommend import project_recommendations
from ontomine.commands.report import project_report
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace


def run(
    work: Workspace,
    *,
    k: Annotated[int | None, "How many offers for each subscriber [3].", "-k"] = None,
    query: ContextQuery = None,
) -> Result:
    """Validate, reason, mine, recommend and report, with the project's settings.

    Writes rules.ttl, recommendations.parquet and report.html. -o also writes the rules.
    """
    from ontomine.workspace.recommendations import reserve_sample

    settings = work.settings.recommending.override(k=k)
    reserve_sample(work, settings)
    mined = project_rules(work, query=query)
    recommended = project_recommendations(work, settings)
    report = project_report(work, mined, recommended)
    files = dict.fromkeys(recommended.files, recommended.options)
    work.publish_together({mined.turtle: mined.options, **files, report.html: {}})
    _, _, recommendations = recommended.summary.partition("\n")  # both open with the population
    summary = (
        f"{mined.summary}\n\n{recommendations}\n\nOpen {work.results.folder / report.html.name}."
    )
    return Result(mined.table, summary, mined.triples, mined.prefixes, {".ttl": mined.copy_turtle})
