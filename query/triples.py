"""Reading terms, property paths and triple patterns from a query that is known to be valid."""

from itertools import count

from ontomine.base.errors import InputError
from ontomine.base.terms import RDF, TYPE
from ontomine.base.text import listed
from ontomine.query.algebra import HIDDEN, Path, Pattern
from ontomine.query.syntax import Prologue, Token, token_at


class TripleReader:
    def __init__(self, text: str, prologue: Prologue) -> None:
        self.text, self.prologue = text, prologue
        self.next = token_at(text, 0)
        self.position = 0  # where the last token ended
        self._numbers = count()
        self._terms: dict[str, str] = {}

    def take(self) -> Token:
        token = self.next
        if token.kind == "end":
            raise self.unexpected()
        self.move(token.end)
        return token

    def move(self, position: int) -> None:
        self.position, self.next = position, token_at(self.text, position)

    def accept(self, *texts: str) -> str:
        return self.take().text if self.next.text in texts else ""

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected()

    def unexpected(self) -> InputError:
        near = self.text[self.next.start : self.next.start + 20]
        line = self.text.count("\n", 0, self.next.start) + 1
        return InputError(f"Only SPARQL 1.1 is supported, and '{near}' is not.", "query", line)

    def fresh(self) -> str:
        return f"{HIDDEN}{next(self._numbers)}"

    def written_term(self) -> str:
        boolean = self.next.text in ("TRUE", "FALSE")
        if not boolean and self.next.kind not in ("iri", "name", "string", "number"):
            raise self.unexpected()
        start = self.take().start
        if self.next.kind == "language" or self.accept("^^"):
            self.take()
        return self.text[start : self.position]

    def in_full(self, written: list[str]) -> list[str]:
        try:
            return self.prologue.terms(written)
        except SyntaxError:  # Oxigraph alone reads `a:Plan` as two words
            message = f"The prefix of {listed(written)} is unknown. Is a space missing?"
            raise InputError(
                message, "query", self.text.count("\n", 0, self.position) + 1
            ) from None

    def term(self) -> str:
        """A variable or a term. A blank node is a variable that nobody can ask for."""
        if self.next.kind == "variable":
            return self.take().text
        blank = self.next.kind == "blank"
        written = self.take().text if blank else self.written_term()
        if written not in self._terms:
            self._terms[written] = self.fresh() if blank else self.in_full([written])[0]
        return self._terms[written]

    def triples(self) -> list[Pattern]:
        """The patterns of one subject."""
        found: list[Pattern] = []
        self._properties(self._node(found), found)
        return found

    def _properties(self, subject: str, found: list[Pattern]) -> None:
        while self.next.kind in ("variable", "iri", "name") or self.next.text in ("A", *"^!("):
            predicate = self.term() if self.next.kind == "variable" else self._path("|")
            self._link(subject, predicate, self._node(found), found)
            while self.accept(","):
                self._link(subject, predicate, self._node(found), found)
            if self.next.text != ";":
                return
            while self.accept(";"):
                pass

    def _link(self, subject: str, path: Path | str, value: str, found: list[Pattern]) -> None:
        """Sequences and inverses become plain patterns."""
        match path:
            case Path("^", (inner,)):
                self._link(value, inner, subject, found)
            case Path("/", parts):
                nodes = [subject, *(self.fresh() for _ in parts[1:]), value]
                for number, part in enumerate(parts):
                    self._link(nodes[number], part, nodes[number + 1], found)
            case _:
                found.append(Pattern(subject, path, value))

    def _node(self, found: list[Pattern]) -> str:
        if self.accept("["):
            node = self.fresh()
            self._properties(node, found)
            self.expect("]")
            return node
        if not self.accept("("):
            return self.term()
        members = []
        while not self.accept(")"):
            members.append(self._node(found))
        rest = f"<{RDF}nil>"
        for member in reversed(members):
            cell = self.fresh()
            found += [Pattern(cell, f"<{RDF}first>", member), Pattern(cell, f"<{RDF}rest>", rest)]
            rest = cell
        return rest

    def _path(self, operator: str) -> Path | str:
        parts: list[Path | str] = []
        while not parts or self.accept(operator):
            parts.append(self._path("/") if operator == "|" else self._step())
        return parts[0] if len(parts) == 1 else Path(operator, tuple(parts))

    def _step(self) -> Path | str:
        if self.accept("^"):
            return Path("^", (self._step(),))
        path = Path("!", (self._primary(),)) if self.accept("!") else self._primary()
        repeat = self.accept("*", "+", "?")
        return Path(repeat, (path,)) if repeat else path

    def _primary(self) -> Path | str:
        if self.accept("^"):
            return Path("^", (self._primary(),))
        if self.accept("("):
            path = self._path("|")
            self.expect(")")
            return path
        return f"<{TYPE}>" if self.accept("A") else self.term()
