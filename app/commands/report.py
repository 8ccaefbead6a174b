"""`ontomine report`, and the project's report for `run` and `serve`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated

from ontomine.workspace.analyses import copy
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workbench.report import Report
    from ontomine.workspace.recommendations import Recommendations
    from ontomine.workspace.rules import Mined
    from ontomine.workspace.stages import Workspace


def report(
    work: Workspace,
    *,
    samples: Annotated[bool, "Show ids and values of a few subscribers set aside."] = False,
) -> Result:
    """Write report.html, one offline page with the rules and every other current result."""
    from ontomine.commands.mine import published_rules
    from ontomine.commands.recommend import project_recommendations, published_settings
    from ontomine.workspace.recommendations import TABLE

    mined = published_rules(work) if work.settings.subscribers else None
    recommended = TABLE in work.current()
    found = project_recommendations(work, published_settings(work)) if recommended else None
    made = project_report(work, mined, found, samples)
    work.publish(made.html)
    return Result(summary=made.summary, writers={".html": partial(copy, made.html)})


def project_report(
    work: Workspace, mined: Mined | None, found: Recommendations | None, samples: bool = False
) -> Report:
    """With the last evaluation, if it is current. Nothing is published."""
    from ontomine.commands.evaluate import published_evaluation
    from ontomine.workbench.report import Report

    return Report(work, mined, found, published_evaluation(work), samples)
