"""sh:pattern, whose expressions are XPath's (https://www.w3.org/TR/xpath-functions/#regex-syntax)."""

import re
import sys
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.NOFLAG, "q": re.NOFLAG}
_TOKEN = re.compile(r"\\[pP]\{[^}]*\}|\\.|-\[|.", re.DOTALL)


@dataclass(frozen=True)
class Pattern:
    written: str
    compiled: re.Pattern[str]

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text)


def pattern(written: str, flags: str) -> Pattern:
    """Raises re.error for an expression or a flag that is not understood."""
    options = re.NOFLAG
    for flag in flags:
        if flag not in _FLAGS:
            raise re.error(f"'{flag}' is not one of the flags {', '.join(_FLAGS)}")
        options |= _FLAGS[flag]
    translated = re.escape(written) if "q" in flags else _translate(written, flags)
    return Pattern(written, re.compile(translated, options))


def _translate(written: str, flags: str) -> str:
    """Python lacks categories and subtraction, and lets $ match before a last line break."""
    pieces: list[str] = []
    opened: list[int] = []  # where each enclosing class starts
    for token in _TOKEN.findall(written):
        if token == "-[" and not opened:
            pieces.append("-")
            token = "["
        if token == "-[" or (token == "[" and not opened):
            pieces += ["]", "(?<!"] if opened else ["(?:"]
            opened.append(len(pieces))
            token = "["
        elif token == "]" and opened:
            start = opened.pop()
            token = ")" if "(?<!" in pieces[start:] else "])"
        elif token[:3] in (r"\p{", r"\P{"):
            ranges = _category(token[3:-1], token[1] == "P")
            token = ranges if opened else f"[{ranges}]"
        elif opened:
            token = re.escape(token) if token in "[&~|" else token
        elif token == "$" and "m" not in flags:
            token = r"\Z"
        elif token.isspace() and "x" in flags:
            continue
        pieces.append(token)
    return "".join(pieces)


def _category(name: str, negated: bool) -> str:
    known = _categories()
    if not name or not any(category.startswith(name) for category in known):
        raise re.error(f"'{name}' is not a Unicode general category, such as L or Nd")
    return "".join(
        ranges for category, ranges in known.items() if category.startswith(name) != negated
    )


@cache
def _categories() -> dict[str, str]:
    """The characters of each general category, as ranges for a class."""
    from itertools import groupby

    found: dict[str, str] = defaultdict(str)
    start = 0
    for name, run in groupby(map(unicodedata.category, map(chr, range(sys.maxunicode + 1)))):
        end = start + len(list(run))
        found[name] += rf"\U{start:08x}-\U{end - 1:08x}"
        start = end
    return dict(found)
