"""`ontomine example`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated, Literal

from ontomine.workspace.result import Result


def example(
    folder: Annotated[Path | str, "The folder to write to. No file in it is overwritten."],
    *,
    subscribers: Annotated[int | None, "How many: 3,000, or 100,000 at the paper's size."] = None,
    size: Annotated[
        Literal["small", "paper"], "42 named offers, or the paper's 1,200 plans and 90 services."
    ] = "small",
    seed: Annotated[int, "The same seed gives the same files."] = 1,
) -> Result:
    """Write a ready project for an invented mobile operator."""
    from ontomine.examples.writing import write_example

    names = ", ".join(file.name for file in write_example(folder, subscribers, size, seed))
    return Result(
        summary=f"Wrote {names} to {folder}.\nNext: ontomine run {shlex.quote(str(folder))}"
    )
