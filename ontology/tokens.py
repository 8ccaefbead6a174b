"""The tokens that functional and Manchester syntax share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ontomine.base.errors import InputError, LimitError
from ontomine.base.terms import Literal
from ontomine.ontology.document import DocumentBuilder
from ontomine.store.syntax import MAX_DEPTH, decode

_TOKEN = re.compile(
    r"""
    (?P<space> (?: \s+ | \#[^\r\n]* )++ )
  | (?P<string> "(?: [^"\\]++ | \\. )*+" )
  | (?P<iri> <(?![\d=+-]) [^<>"\s]* > )
  | (?P<sign> \^\^ | -> | <= | >= | [(){}\[\],=<>?] )
  | (?P<word> (?: [^\s(){}\[\],=<>"^\\] | \\\S )++ )
  | (?P<stray> . )
    """,
    re.VERBOSE | re.DOTALL,
)


class Tokens:
    """A cursor: `text` and `kind` are those of the next token, and empty at the end."""

    def __init__(self, content: bytes, place: object) -> None:
        self.builder = DocumentBuilder(content, place)
        self._matches = _TOKEN.finditer(decode(content, place))
        self._depth = 0
        self.text = self.kind = ""
        self.line = 1
        self.take()

    def take(self) -> str:
        taken, self.builder.line = self.text, self.line
        self.line += taken.count("\n")
        self.text = self.kind = ""
        for match in self._matches:
            if match.lastgroup != "space":
                self.text, self.kind = match[0], match.lastgroup or ""
                break
            self.line += match[0].count("\n")
        return taken

    def accept(self, *texts: str) -> str:
        """The next token, taken, if it is one of these."""
        return self.take() if self.text in texts else ""

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"'{text}'")

    def unexpected(self, wanted: str, remedy: str = "") -> InputError:
        found = f"'{self.text[:40]}'" if self.text else "the end of the file"
        message = f"Expected {wanted}, but found {found}.{remedy or ' Correct it.'}"
        return InputError(message, self.builder.place, self.line)

    def name(self) -> str:
        if self.kind == "iri":
            return self.builder.iri(self.take()[1:-1])
        if self.kind == "word":
            return self.builder.expand(self.take())
        raise self.unexpected("a name")

    def prefix(self, separator: str = "") -> None:
        """A prefix and its namespace."""
        if not self.text.endswith(":"):
            raise self.unexpected("a prefix, which ends in a colon")
        prefix = self.take()[:-1]
        if separator:
            self.expect(separator)
        if self.kind != "iri":
            raise self.unexpected("an IRI in angle brackets")
        self.builder.prefixes[prefix] = self.name()

    def quoted(self) -> Literal:
        text = re.sub(r'\\(["\\])', r"\1", self.take()[1:-1])
        if self.accept("^^"):
            return self.builder.literal(text, self.name())
        language = self.take()[1:] if self.text.startswith("@") else ""
        return self.builder.literal(text, language=language)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > 2 * MAX_DEPTH + 5:  # this guards the stack; the RDF reader counts exactly
            message = f"Expressions nest past the limit of {MAX_DEPTH}. Name their parts."
            raise self.builder.error(message, LimitError)
        yield
        self._depth -= 1
