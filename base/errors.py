"""The errors that users see. Anything else that escapes is a bug."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class OntomineError(Exception):
    """A message for the user: where the trouble is, what it is, and what to do about it."""

    exit_status = 2

    def __init__(self, message: str, place: object = None, line: int | None = None) -> None:
        super().__init__(message, place, line)
        self.message = message
        self.place = None if place is None else str(place)
        self.line = line

    def __str__(self) -> str:
        if self.place is None:
            return self.message
        line = "" if self.line is None else f", line {self.line}"
        return f"{self.place}{line}: {self.message}"


class InputError(OntomineError):
    """A file, setting or option cannot be used as it is."""


class LimitError(InputError):
    """The job is past a stated limit."""


class CheckFailedError(OntomineError):
    """The input was read, and it failed a check."""

    exit_status = 1


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, after a space; empty if none is near."""
    spelling = {name.casefold(): name for name in sorted(known)}
    nearest = get_close_matches(word.casefold(), spelling, n=1)
    return f" Did you mean {spelling[nearest[0]]}?" if nearest else ""


_REMEDIES = {
    errno.ENOENT: "Check the path.",
    errno.EACCES: "Check its permissions.",
    errno.EISDIR: "Name a file.",
    errno.ENOSPC: "Free some space, or choose another disk with --results. Nothing was lost.",
}


@contextmanager
def as_input_errors() -> Iterator[None]:
    """What the system refuses, such as a missing file or a full disk, is for the user to mend."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "")
        raise InputError(f"{error.strerror or error}. {remedy}".strip(), error.filename) from error
