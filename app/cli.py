"""The command line. Each method of Project is a subcommand, with its keywords as options."""

import builtins
import inspect
import logging
import os
import sys
import typing
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ontomine.base.errors import InputError, OntomineError, as_input_errors
from ontomine.base.progress import log
from ontomine.base.text import printable
from ontomine.project import Project
from ontomine.workspace.result import Result

Parameter = inspect.Parameter
_COMMON = {
    "project": Annotated[Path, typer.Argument(help="A project's folder or file.")],
    "output": Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write the result to this file.")
    ],
    "results": Annotated[Path | None, typer.Option(help="The folder for results.")],
    "scheduler": Annotated[str | None, typer.Option(help="The address of a Dask scheduler.")],
}


def _option(function: Callable[..., Any], parameter: Parameter) -> Parameter:
    """The parameter as Typer takes it: of the first type in its union that can be typed."""
    annotation = parameter.annotation
    if isinstance(annotation, str):  # names imported only for type checking do not matter here
        known = vars(builtins) | function.__globals__
        annotation = eval(annotation, {}, defaultdict(lambda: _Unknown, known))
    declared, help, *spellings = typing.get_args(annotation)
    choices = (declared, *typing.get_args(declared))
    simple = (c for c in choices if c in (bool, int, float, Path, str) or _is_choice(c))
    kind = next(simple, str)
    if parameter.kind is not Parameter.KEYWORD_ONLY:
        return parameter.replace(annotation=Annotated[kind, typer.Argument(help=help)])
    flag = "--" + parameter.name.rstrip("_").replace("_", "-")
    if kind is bool and parameter.default is not False:
        flag += f"/--no-{flag[2:]}"
    option = typer.Option(flag, *spellings, help=help, show_default=bool(parameter.default))
    return parameter.replace(annotation=Annotated[kind, option])


def _is_choice(kind: object) -> bool:
    return typing.get_origin(kind) is typing.Literal


class _AnyAttribute(type):
    def __getattr__(cls, name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls

    def __getitem__(cls, _: object) -> type:
        return cls


class _Unknown(metaclass=_AnyAttribute):
    """Stands for a type such as pandas.DataFrame, which the command line never needs."""


def _subcommand(name: str, member: Any) -> Callable[..., None]:
    function = inspect.unwrap(member)
    parameters = list(inspect.signature(function).parameters.values())
    if isinstance(member, staticmethod):
        common = []
    else:
        del parameters[0]
        common = [
            Parameter(key, Parameter.KEYWORD_ONLY, annotation=annotation, default=None)
            for key, annotation in _COMMON.items()
        ]
        common[0] = common[0].replace(default=Path())

    def run(**options: Any) -> None:
        if not common:
            return _show(function(**options), None)
        path, output, results, scheduler = (options.pop(key) for key in _COMMON)
        project = Project.open(path, results, scheduler)
        if output is not None and not output.parent.is_dir():
            raise InputError("There is no such folder. Create it first.", output.parent)
        result = getattr(project, name)(**options)
        if output is not None:
            project.workspace().inputs.protect(output, options.values())
        return _show(result, output)

    run.__doc__ = function.__doc__
    run.__annotations__ = {}
    own = [_option(function, parameter) for parameter in parameters]
    vars(run)["__signature__"] = inspect.Signature([*own, *common])
    return run


def _show(result: Result, output: Path | None) -> None:
    if output is not None:
        result.write(output)
    else:
        last = "\n"
        for piece in filter(None, result.pieces()):
            sys.stdout.write(printable(piece) if sys.stdout.isatty() else piece)
            last = piece
        sys.stdout.write("" if last.endswith("\n") else "\n")
        sys.stdout.flush()
    if result.summary:
        log.info(result.summary)
    if result.failed:
        raise typer.Exit(1)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("ontomine", version("ontomine"))
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Mine association rules through an OWL ontology, and recommend offers with reasons."""


def application() -> typer.Typer:
    app = typer.Typer(
        callback=_program,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, member in vars(Project).items():
        if getattr(member, "__module__", "").startswith("ontomine.commands."):
            app.command(name)(_subcommand(name, member))
    return app


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    """Exit status: 0 done, 1 the data failed a check, 2 bad input or usage."""
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    try:
        with as_input_errors():
            application()(arguments, prog_name="ontomine")
    except OntomineError as error:
        if os.environ.get("ONTOMINE_TRACEBACK"):
            raise
        log.error(f"error: {error}")
        sys.exit(error.exit_status)
