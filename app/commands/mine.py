"""`ontomine mine`, and the project's rules for the commands that build on them."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from ontomine.base.errors import InputError
from ontomine.commands.options import ContextFile, ContextQuery, MinCount, MinSupport
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ontomine.mining.settings import MiningSettings
    from ontomine.workspace.rules import Mined
    from ontomine.workspace.stages import Workspace


def mine(
    work: Workspace,
    *,
    min_support: MinSupport = None,
    min_count: MinCount = None,
    min_confidence: Annotated[float | None, "The least confidence, 0 to 1 [0.5]."] = None,
    max_length: Annotated[int | None, "The most attributes in a premise [3]."] = None,
    premise: Annotated[str | Sequence[str] | None, "Roles in premises [behaviour,offers]."] = None,
    conclusion: Annotated[
        str | Sequence[str] | None, "Roles in conclusions [offers,groups,features,interests]."
    ] = None,
    keep: Annotated[
        Literal["significant", "all"] | None, "Filter the rules, or keep all [significant]."
    ] = None,
    alpha: Annotated[float | None, "The chance of any false discovery [0.05]."] = None,
    min_improvement: Annotated[
        float | None, "The least relative gain on a more general rule [0.01]."
    ] = None,
    leakage: Annotated[
        Literal["drop", "keep"] | None, "Behaviour that reveals the offers held [drop]."
    ] = None,
    audience: Annotated[
        bool | None, "Count audiences and offers' shares [only for significant rules]."
    ] = None,
    profit: Annotated[str | None, "The property for an offer's profit [mine:profit]."] = None,
    loss: Annotated[str | None, "The property for an offer's loss [mine:loss]."] = None,
    utility: Annotated[
        Literal["net", "product", "discount", "money"] | None,
        "How loss enters the EUW score [net].",
    ] = None,
    sort: Annotated[str | None, "The measure to sort by, best first [leverage]."] = None,
    where: Annotated[str | Sequence[str] | None, "Conditions: 'lift >= 2, count > 50'."] = None,
    top: Annotated[int | None, "Keep only this many of the best rules."] = None,
    max_rules: Annotated[int | None, "The cap on the number of rules [1000000]."] = None,
    max_candidates: Annotated[int | None, "The cap on sets held at a time [20000000]."] = None,
    query: ContextQuery = None,
    input: ContextFile = None,
) -> Result:
    """Find association rules, and write them to rules.ttl."""
    options = {key: value for key, value in locals().items() if key not in _NO_SETTINGS}
    if input is not None:
        return _mine_file(Path(input), options, query)
    mined = project_rules(work, work.settings.mining.override(**options), query)
    work.publish(mined.turtle, options=mined.options)
    writers = {".ttl": mined.copy_turtle}
    return Result(mined.table, mined.summary, mined.triples, mined.prefixes, writers)


_NO_SETTINGS = ("work", "query", "input")


def project_rules(
    work: Workspace, settings: MiningSettings | None = None, query: str | Path | None = None
) -> Mined:
    """The project's rules, mined unless they were before. Nothing is published."""
    from ontomine.workspace.rules import Mined

    return Mined(
        work, settings or work.settings.mining, None if query is None else work.query_text(query)
    )


def published_rules(work: Workspace) -> Mined:
    """The rules under the settings and query of the last `mine` or `run`, else the project's."""
    from ontomine.mining.settings import MiningSettings

    shown = work.results.published().get("rules.ttl")
    if shown is None or "settings" not in shown.options:
        return project_rules(work)
    return project_rules(
        work, MiningSettings.parse(shown.options["settings"]), shown.options["query"]
    )


def _mine_file(path: Path, options: Mapping[str, object], query: object) -> Result:
    from ontomine.base.progress import counted
    from ontomine.cases.baskets import read_frequent
    from ontomine.cases.tables import TABLE_EXTENSIONS
    from ontomine.mining import measures, rdf, rules, summary, table
    from ontomine.mining.settings import MiningSettings

    of_projects = ("premise", "conclusion", "leakage", "audience", "profit", "loss", "utility")
    for key, value in [("query", query), *((key, options[key]) for key in of_projects)]:
        if value is not None:
            raise InputError(f"--{key} needs a project's ontology. Leave it out with --input.")
    settings = MiningSettings().override(**options)
    measures.asked_for(settings)
    context, omitted = read_frequent(path, settings)
    found = rules.mine(context, settings, omitted=omitted)
    if settings.keep == "all" and not (settings.sort or settings.where or settings.top):
        best = measures.best(found, summary.SHOWN)  # sorting millions takes as long as finding them
    else:
        found = measures.select(found, settings)
        best = found.first(summary.SHOWN)
    shape = f"{counted(context.size, 'row')}, {counted(len(context.attributes) + omitted, 'item')}."
    if path.suffix.lower() in TABLE_EXTENSIONS:
        shape += " Every line is read as a basket: for a table with a header, use `ontomine init`."
    return Result(
        lambda: table.rules_table(found),
        f"{shape}\n{summary.summary(found, settings, best=best)}",
        lambda: rdf.graph(found, settings, None, context.identity).triples(),
    )
