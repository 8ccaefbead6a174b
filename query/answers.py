"""The answer to a query, which can be written in any of the W3C formats, any number of times."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import IO, Any, Literal

import pyarrow as pa
import pyoxigraph as ox

from ontomine.base import xsd
from ontomine.base.errors import LimitError
from ontomine.base.terms import Names, Term, Triple
from ontomine.query.dictionary import Dictionary, as_bytes, glue
from ontomine.query.tables import Table
from ontomine.store.convert import from_oxigraph

TSV, N_TRIPLES = ox.QueryResultsFormat.TSV, ox.RdfFormat.N_TRIPLES
FILE_FORMATS = {
    ".csv": ox.QueryResultsFormat.CSV,
    ".tsv": TSV,
    **dict.fromkeys([".json", ".srj"], ox.QueryResultsFormat.JSON),
    **dict.fromkeys([".xml", ".srx"], ox.QueryResultsFormat.XML),
}
MAX_BYTES = 1 << 30  # of an answer that Oxigraph makes by itself


@dataclass(frozen=True)
class Answer:
    kind: Literal["solutions", "boolean", "graph"]
    size: int  # rows or triples
    chunks: Callable[[], Iterable[bytes]]  # as SPARQL TSV, or as N-Triples

    @staticmethod
    def of_boolean(value: bool) -> "Answer":
        return Answer("boolean", 1, lambda: [b"true" if value else b"false"])

    @staticmethod
    def of_triples(triples: Iterable[ox.Triple]) -> "Answer":
        text = Bounded(MAX_BYTES)
        ox.serialize(triples, text, N_TRIPLES)
        lines = sorted(set(text.getvalue().splitlines(keepends=True)))
        return Answer("graph", len(lines), lambda: [b"".join(lines)])

    @staticmethod
    def of_oxigraph(results: Any) -> "Answer":
        if isinstance(results, ox.QueryBoolean):
            return Answer.of_boolean(bool(results))
        if isinstance(results, ox.QueryTriples):
            return Answer.of_triples(results)
        results.serialize(buffer := Bounded(MAX_BYTES), TSV)
        text = buffer.getvalue()
        return Answer("solutions", text.count(b"\n") - 1, lambda: [text])

    @staticmethod
    def of_tables(variables: Sequence[str], tables: list[Table], terms: Dictionary) -> "Answer":
        def chunks() -> Iterator[bytes]:
            yield "\t".join(variables).encode() + b"\n"
            for table in tables:
                cells = [piece for v in variables for piece in ("\t", terms.texts(table[v], ""))]
                yield as_bytes(glue(*cells[1:], "\n")) if cells else b"\n" * table.size

        return Answer("solutions", sum(table.size for table in tables), chunks)

    def results(self) -> Any:
        """As Oxigraph gives it: solutions, a Boolean, or an iterator of triples."""
        source = io.BufferedReader(_Stream(iter(self.chunks())))
        if self.kind == "graph":
            return (quad.triple for quad in ox.parse(source, N_TRIPLES))
        return ox.parse_query_results(source, TSV)

    def write(self, file: IO[bytes], format: Any, prefixes: dict[str, str] | None = None) -> None:
        if self.kind == "graph":
            ox.serialize(self.results(), file, format, prefixes=prefixes)
        else:
            self.results().serialize(file, format)

    def triples(self) -> Iterator[Triple]:
        for subject, predicate, value in self.results():
            yield str(from_oxigraph(subject)), predicate.value, from_oxigraph(value)

    def rows(self) -> tuple[list[str], Iterator[Sequence[Term | None]]]:
        """The names of the columns, and the rows."""
        if self.kind == "graph":
            return ["subject", "predicate", "object"], self.triples()
        results, term = self.results(), cache(lambda node: node and from_oxigraph(node))
        if self.kind == "boolean":
            return ["answer"], iter([[xsd.literal(bool(results))]])
        return [variable.value for variable in results.variables], (
            [term(node) for node in row] for row in results
        )

    def to_arrow(self, names: Names) -> pa.Table:
        """Terms are prefixed names, and a column of numbers, Booleans or times has their type."""
        header, rows = self.rows()
        columns = list(zip(*rows, strict=True)) or [()] * len(header)
        return pa.table([_typed(column, names) for column in columns], header)


def spelt(term: Term | None, names: Names) -> str:
    return "" if term is None else names.short(term) if isinstance(term, str) else term.lexical


def _typed(column: Sequence[Term | None], names: Names) -> pa.Array:
    distinct = [term for term in dict.fromkeys(column) if term is not None]
    values: list[Any] = [None if isinstance(t, str) else xsd.value_of(t) for t in distinct]
    kinds = set(map(type, values))
    if kinds & {float, Decimal} and kinds <= {int, float, Decimal}:
        values = list(map(float, values))
    elif len(kinds) != 1 or None in values or (int in kinds and max(map(abs, values)) >> 63):
        values = [spelt(term, names) for term in distinct]
    place: dict[Term | None, int] = {term: number for number, term in enumerate(distinct)}
    places = pa.array(list(map(place.get, column)), pa.int64())
    return pa.array(values, None if values else pa.string()).take(places)


class Bounded(io.BytesIO):
    """A buffer that refuses to grow past a limit."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self.most:
            raise LimitError(
                f"The answer is larger than {self.most >> 20:,} MB. Select fewer rows with LIMIT "
                "or FILTER, or use `ontomine export`."
            )
        return super().write(data)


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks, self.rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.rest = self.rest or memoryview(next(self.chunks, b""))
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size
