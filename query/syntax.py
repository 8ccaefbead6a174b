"""The text of a query: its tokens, and the check that Oxigraph accepts it and fetches nothing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

import pyoxigraph as ox

from ontomine.base.errors import InputError, LimitError, suggest

# Oxigraph recurses over a query, and a stack that overflows ends the process.
MAX_DEPTH = 50
MAX_TOKENS = 10_000  # outside VALUES

_LETTER = r"\w\u00b7\u0300-\u036f\u203f\u2040\u00c0-\U000effff"
_LOCAL = rf"(?:[{_LETTER}:%-]|\\.)"
_TOKEN = re.compile(
    r"(?:\s|#[^\n\r]*)*+(?:"
    rf"(?P<variable>[?$][{_LETTER}]+)"
    r'|(?P<iri><[^<>"{}|^`\x00-\x20]*>)'
    r'|(?P<string>"""(?:[^"\\]|\\.|"(?!""))*+"""|' r"'''(?:[^'\\]|\\.|'(?!''))*+'''"
    r'|"(?:[^"\\]|\\.)*+"|' r"'(?:[^'\\]|\\.)*+')"
    r"|(?P<language>@[a-zA-Z][a-zA-Z0-9-]*)"
    rf"|(?P<blank>_:[{_LETTER}-]+(?:\.+[{_LETTER}-]+)*)"
    r"|(?P<number>[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)[eE][+-]?[0-9]+|[0-9]*\.[0-9]+|[0-9]+))"
    rf"|(?P<name>(?:[^\W\d_][{_LETTER}-]*+(?:\.+[{_LETTER}-]++)*+)?:"
    rf"(?:(?!-){_LOCAL}+(?:\.+{_LOCAL}+)*)?)"
    r"|(?P<word>[a-zA-Z][a-zA-Z_]*(?:(?<=[aA])(?:1|256|384|512)|(?<=[dD])5)?)"
    r"|(?P<sign>\^\^|&&|\|\||.)|(?P<end>))",
    re.DOTALL,
)  # fmt: skip
_SERVICE = re.compile(r"(?<=servic)e", re.IGNORECASE)
_UPDATE = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "COPY", "MOVE", "ADD", "WITH"}


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    text: str  # words in upper case, and variables with "?"
    start: int
    end: int


def token_at(text: str, position: int) -> Token:
    match = _TOKEN.match(text, position)
    assert match and match.lastgroup
    kind, word = match.lastgroup, match[match.lastgroup]
    word = word.upper() if kind == "word" else "?" + word[1:] if kind == "variable" else word
    return Token(kind, word, *match.span(kind))


def tokens(text: str) -> list[Token]:
    found = [token_at(text, 0)]
    while found[-1].kind != "end":
        found.append(token_at(text, found[-1].end))
    return found[:-1]


@cache
def _no_triples() -> ox.Store:
    return ox.Store()


@dataclass(frozen=True)
class Prologue:
    """What names mean in a query, so that Oxigraph can evaluate pieces of it."""

    prefixes: Mapping[str, str]
    base: str | None = None
    text: str = ""

    def run(self, query: str, store: ox.Store | None = None, **options: Any) -> Any:
        return (_no_triples() if store is None else store).query(
            f"{self.text}\n{query}" if self.text else query,
            prefixes=dict(self.prefixes),
            base_iri=self.base,
            **options,
        )

    def terms(self, written: list[str]) -> list[str]:
        """Each term in full, and spelt as the store spells it: 007 is 7."""
        rows = self.run(f"SELECT ?term {{ VALUES ?term {{ {' '.join(written)} }} }}")
        return [str(row[0]) for row in rows]


def check(text: str, prologue: Prologue) -> None:
    """Oxigraph cannot parse without evaluating, or be told not to call a SERVICE.

    So it is given the query with that word misspelt everywhere: names and strings are still names
    and strings, and only the keyword becomes an error. No second opinion on the grammar is needed.
    """
    found = tokens(text)
    _check_size(found)
    prefixes = {_SERVICE.sub("q", prefix): iri for prefix, iri in prologue.prefixes.items()}
    try:
        Prologue(prefixes, prologue.base).run(_SERVICE.sub("q", text))
    except SyntaxError as error:
        _explain(str(error), text, found, prologue)
    except (RuntimeError, UnicodeError) as error:
        raise InputError(f"The query cannot be evaluated. {error}.") from None


def _check_size(found: list[Token]) -> None:
    depth, counted, in_values = 0, 0, False
    for token in found:
        in_values = token.text == "VALUES" or (in_values and token.text != "}")
        counted += not in_values
        depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
        if depth > MAX_DEPTH or counted > MAX_TOKENS:
            raise LimitError(
                f"A query can nest {MAX_DEPTH} brackets deep and have {MAX_TOKENS:,} tokens "
                "outside VALUES. Put long lists of terms in VALUES."
            )


def _explain(error: str, text: str, found: list[Token], prologue: Prologue) -> NoReturn:
    def refuse(message: str, token: Token) -> NoReturn:
        raise InputError(message, "query", text.count("\n", 0, token.start) + 1)

    known = {prefix + ":" for prefix in prologue.prefixes}
    for number, token in enumerate(found):
        prefix = token.text.partition(":")[0] + ":"
        if token.text == "SERVICE":
            refuse("SERVICE is switched off: a query fetches nothing. Use VALUES.", token)
        if token.text in _UPDATE:
            refuse("The data is read-only. Use SELECT, ASK, CONSTRUCT or DESCRIBE.", token)
        if token.kind == "name" and found[number - 1].text == "PREFIX":
            known.add(prefix)
        elif token.kind == "name" and prefix not in known:
            remedy = suggest(prefix, known) or " Declare it with PREFIX."
            refuse(f"The prefix of {token.text} is unknown.{remedy}", token)
    if place := re.match(r"error at (\d+):(\d+): (.*)", error, re.DOTALL):
        reason = " ".join(place[3].split())
        message = f"This is not SPARQL, at or before column {place[2]}: {reason[:300]}."
        raise InputError(message, "query", int(place[1]))
    raise InputError(f"This is not SPARQL: {error}.", "query")
