"""Notes and progress bars. Both go to standard error, and bars only to a terminal."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("ontomine")


def track(steps: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    """The steps, with a bar and a time estimate while they run."""
    if not doing or not sys.stderr.isatty():
        return steps
    from rich import console, progress

    return progress.track(steps, doing, total, console=console.Console(stderr=True), transient=True)


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: "1 rule", "2,604 rules"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
