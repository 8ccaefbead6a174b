"""`ontomine query`, and the dataset with results in it for the commands that show it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from ontomine.base.errors import InputError
from ontomine.base.progress import counted
from ontomine.base.terms import Names
from ontomine.base.text import columns
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.query.answers import Answer
    from ontomine.query.dataset import Dataset
    from ontomine.workspace.stages import Workspace

_ALIGNED_ROWS = 10_000  # at a time


def query(
    work: Workspace,
    *,
    query: Annotated[str | Path, "A SPARQL query, or its file."],
) -> Result:
    """Ask SPARQL over the ontology, the subscribers, the rules and the recommendations.

    -o writes the W3C result formats (.csv, .tsv, .json, .xml), .parquet, or RDF for a graph.
    """
    from ontomine.query import reach
    from ontomine.query.answers import FILE_FORMATS
    from ontomine.query.parser import parse
    from ontomine.query.syntax import Prologue

    text = work.query_text(query)
    try:
        parsed = parse(text, Prologue(work.names.prefixes))
    except InputError as error:
        error.place = error.place if text == query else str(query)
        raise
    dataset = with_results(work, reach.sees_rules(parsed), reach.sees_recommendations(parsed))
    answer = dataset.query(parsed)
    is_graph = answer.kind == "graph"
    summary = counted(answer.size, "triple" if is_graph else "row") + "."
    if work.settings.subscribers and (aside := work.population.report.set_aside):
        summary += f" The graph lacks {counted(aside, 'subscriber')} set aside."
    summary = " ".join([summary, *islice(dataset.unknown_names(parsed), 3)])
    formats = {} if is_graph else FILE_FORMATS
    return Result(
        partial(answer.to_arrow, work.names),
        summary,
        answer.triples if is_graph else None,
        work.names.prefixes,
        {suffix: partial(_write, answer, format) for suffix, format in formats.items()},
        partial(_text, answer, work.names),
    )


def with_results(work: Workspace, rules: bool = True, recommendations: bool = True) -> Dataset:
    """The dataset with the results that are current, and these computed if they are not."""
    from ontomine.commands.mine import published_rules
    from ontomine.commands.recommend import project_recommendations, published_settings
    from ontomine.query.dataset import Dataset
    from ontomine.store import files
    from ontomine.store.embedded import graph_name
    from ontomine.workspace.recommendations import TURTLE, with_recommended

    work.load_results(remade=("rules.ttl", TURTLE))
    if work.settings.subscribers is None:
        return Dataset.without_subscribers(work.store, work.names)
    population, graphs, current = work.population.context, [], work.current()
    if rules and "rules.ttl" not in current:
        graphs.append(published_rules(work).turtle)
    if recommendations and work.signature.offers:
        found = project_recommendations(work, published_settings(work))
        population = with_recommended(population, work.signature, found.folder)
        graphs += [] if found.model.turtle.name in current else [found.model.turtle]
    for file in graphs:
        work.store.replace(graph_name(file.stem), files.parse(file).triples)
    return Dataset(work.store, population, work.reasoner, work.names, work.source)


def _write(answer: Answer, format: Any, path: Path) -> None:
    with path.open("wb") as file:
        answer.write(file, format)


def _text(answer: Answer, names: Names) -> Iterator[str]:
    import pyoxigraph as ox

    from ontomine.query.answers import spelt

    if answer.kind == "graph":
        prefixes = dict(names.prefixes)
        turtle = ox.serialize(answer.results(), format=ox.RdfFormat.TURTLE, prefixes=prefixes)
        yield (turtle or b"").decode()
    elif answer.kind == "boolean":
        yield "true" if answer.results() else "false"
    else:
        header, rows = answer.rows()
        lines = ([spelt(term, names).replace("\n", "\\n") for term in row] for row in rows)
        for start in range(0, max(1, answer.size), _ALIGNED_ROWS):
            table = columns(header, islice(lines, _ALIGNED_ROWS)) + "\n"
            yield table.partition("\n")[2] if start else table
