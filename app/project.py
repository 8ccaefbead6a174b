"""The Python interface: a project, with one method a command."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from ontomine.base.errors import as_input_errors
from ontomine.commands import (
    changes,
    context,
    evaluate,
    example,
    explain,
    export,
    guha,
    init,
    inspect,
    lattice,
    mine,
    publish,
    query,
    ratings,
    reason,
    recommend,
    report,
    run,
    sequences,
    serve,
    validate,
)
from ontomine.workspace.result import Result

P = ParamSpec("P")

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace


def _method(
    command: Callable[Concatenate[Workspace, P], Result],
) -> Callable[Concatenate[Project, P], Result]:
    @wraps(command)
    def method(project: Project, /, *arguments: P.args, **options: P.kwargs) -> Result:
        with as_input_errors():
            return command(project.workspace(), *arguments, **options)

    return method


class Project:
    """An ontology, shapes and subscribers, with the settings that tie them together."""

    def __init__(
        self,
        *,
        folder: str | Path = ".",
        results: str | Path | None = None,
        scheduler: str | None = None,
        **sections: Any,
    ) -> None:
        """Each section of the project file is a keyword, with a dict for a TOML table.

        In place of a path, `ontology` and `shapes` take rdflib graphs and owlready2 ontologies,
        and any `source` takes a pandas frame. Paths are relative to `folder`. Without `results`,
        results last as long as the project does.
        """
        self._folder = Path(folder)
        self._definition: Path | Mapping[str, Any] = sections
        self._results = None if results is None else Path(results)
        self._scheduler = scheduler
        self._work: Workspace | None = None

    @classmethod
    def open(
        cls, path: str | Path = ".", results: str | Path | None = None, scheduler: str | None = None
    ) -> Project:
        """The project in a folder or project file. Later edits to its files are picked up."""
        file = Path(path) / "ontomine.toml" if Path(path).is_dir() else Path(path)
        results = file.parent / "results" if results is None else results
        project = cls(folder=file.parent, results=results, scheduler=scheduler)
        project._definition = file
        return project

    def workspace(self) -> Workspace:
        """The stages computed so far, or fresh ones if an input has changed since."""
        from ontomine.workspace.stages import Workspace

        if self._work is None or not self._work.inputs.unchanged():
            results = self._work.results if self._work else self._results
            self._work = Workspace(self._definition, self._folder, results, self._scheduler)
        return self._work

    run = _method(run.run)
    inspect = _method(inspect.inspect)
    reason = _method(reason.reason)
    context = _method(context.context)
    mine = _method(mine.mine)
    recommend = _method(recommend.recommend)
    explain = _method(explain.explain)
    evaluate = _method(evaluate.evaluate)
    query = _method(query.query)
    report = _method(report.report)
    serve = _method(serve.serve)
    export = _method(export.export)
    publish = _method(publish.publish)
    changes = _method(changes.changes)
    example = staticmethod(example.example)
    init = staticmethod(init.init)
    guha = _method(guha.guha)
    implications = _method(lattice.implications)
    lattice = _method(lattice.lattice)
    ratings = _method(ratings.ratings)
    sequences = _method(sequences.sequences)
    validate = _method(validate.validate)
