"""An analysis as a result: kept in an entry, published as RDF, and reused while nothing changes."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ontomine.base.terms import MINE
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    import pyarrow as pa

    from ontomine.mining.descriptions import Graph
    from ontomine.workspace.stages import Workspace

MOST_PUBLISHED = 20_000  # rows, since every query loads the published graphs
TABLE, SUMMARY = "table.arrow", "summary.txt"


class Analysis(Protocol):
    def table(self) -> pa.Table: ...
    def summary(self) -> str: ...
    def graph(self, most: int | None = None) -> Graph:
        """Of the first `most` rows. A mine:cap on the run says if that leaves any out."""


A = TypeVar("A", bound=Analysis)
Files = Mapping[str, Callable[[A, Path], None]]  # by name; -o takes each by its extension
NO_FILES: Files[Any] = {}


def unsaved(analysis: A, files: Files[A] = NO_FILES) -> Result:
    writers = {Path(name).suffix: partial(write, analysis) for name, write in files.items()}
    return Result(
        analysis.table, analysis.summary(), lambda: analysis.graph().triples(), writers=writers
    )


def saved(
    work: Workspace,
    name: str,
    key: Any,
    analyse: Callable[[], A],
    files: Files[A] = NO_FILES,
    extras: Callable[[A], Mapping[str, pa.Table]] = lambda _: {},
) -> Result:
    """Publishes NAME.ttl and the `files`. The entry also holds the summary and the tables."""
    from pyarrow import feather

    analysis = cache(analyse)

    def build(folder: Path) -> None:
        graph = analysis().graph(MOST_PUBLISHED)
        graph.write(folder / f"{name}.ttl", work.ontology)
        feather.write_feather(analysis().table(), folder / TABLE)
        for caption, table in extras(analysis()).items():
            feather.write_feather(table, folder / f"{caption}.arrow")
        for file, write in files.items():
            write(analysis(), folder / file)
        caps = [str(getattr(o, "lexical", o)) for _, p, o in graph.head if p == MINE + "cap"]
        (folder / SUMMARY).write_text("\n".join([analysis().summary(), *caps]), "utf-8")

    folder = work.entry(name, key, build)
    work.publish(folder / f"{name}.ttl", *(folder / file for file in files))
    return Result(
        lambda: feather.read_table(folder / TABLE),
        (folder / SUMMARY).read_text("utf-8"),
        lambda: analysis().graph().triples(),
        work.stated.names.prefixes,
        {Path(file).suffix: partial(copy, folder / file) for file in files},
    )


def copy(original: Path, to: Path) -> None:
    shutil.copyfile(original, to)
