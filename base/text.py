"""Plain text for summaries."""

import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FIGURE = re.compile(r"[-+−]?[\d.,]+(e[-+]?\d+)?[%×]?|")


def columns(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """An indented table, with figures aligned on the right."""
    lines = [[cell.replace("\n", " ") for cell in line] for line in (header, *rows)]
    padded = []
    for column in zip(*lines, strict=True):
        width = max(map(len, column))
        figures = all(map(_FIGURE.fullmatch, column[1:]))
        padded.append([cell.rjust(width) if figures else cell.ljust(width) for cell in column])
    return "\n".join("  " + "  ".join(line).rstrip() for line in zip(*padded, strict=True))


def listed(words: Sequence[str], most: int = 8) -> str:
    """The first few, and how many more there are."""
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def printable(text: str) -> str:
    """Without the characters by which a label could steer a terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)
