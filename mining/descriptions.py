"""Many resources of one kind, a column a property: as triples, or quickly as Turtle.

A rule lists every offer that gives its conclusion, so a few thousand rules make millions of
triples. Rules with one conclusion share one tuple of offers, and its text is made once.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base import xsd
from ontomine.base.terms import TYPE, Literal, Names, Term, Triple
from ontomine.ontology.model import Ontology
from ontomine.ontology.reserved import Kind
from ontomine.ontology.vocabulary import as_owl
from ontomine.store import files
from ontomine.store.convert import to_oxigraph
from ontomine.store.embedded import graph_name

# For each resource a number, of which NaN says nothing, or its terms.
Column = NDArray[Any] | Sequence[tuple[Term, ...]]
_SAMPLE = "urn:ontomine:sample"
_CHUNK = 4096


@dataclass(frozen=True)
class Descriptions:
    type: str
    subjects: Sequence[str]  # IRIs
    columns: Mapping[str, Column]  # by property

    def triples(self) -> Iterator[Triple]:
        columns = {property: _terms(column) for property, column in self.columns.items()}
        for row, subject in enumerate(self.subjects):
            yield subject, TYPE, self.type
            for property, column in columns.items():
                for value in column[row]:
                    yield subject, property, value


@dataclass(frozen=True)
class Graph:
    head: Sequence[Triple]
    tables: Sequence[Descriptions]

    def triples(self) -> Iterator[Triple]:
        yield from self.head
        for table in self.tables:
            yield from table.triples()

    def write(self, path: Path, ontology: Ontology) -> None:
        """Write as Turtle the graph that `as_owl` makes of the triples."""
        _write(path, self.head, self.tables, ontology)


def _write(
    path: Path, head: Iterable[Triple], tables: Sequence[Descriptions], ontology: Ontology
) -> None:
    texts = _Texts(ontology.names)
    samples = [triple for table in tables for triple in _samples(table, texts)]
    declared = as_owl([*head, *samples], graph_name(path.stem), ontology)
    files.write(path, (t for t in declared if t[0] != _SAMPLE), ontology.names.prefixes)
    with path.open("a", encoding="utf-8", newline="\n") as file:
        for table in tables:
            opening = f" a {texts.of((Kind.INDIVIDUAL.value, table.type))}"
            for start in range(0, len(table.subjects), _CHUNK):
                span = slice(start, start + _CHUNK)
                lines = [texts.lines(p, column[span]) for p, column in table.columns.items()]
                rows = zip(table.subjects[span], *lines, strict=True)
                file.writelines(f"\n<{iri}>{opening}{''.join(rest)} .\n" for iri, *rest in rows)


class _Texts:
    """Turtle for terms. Equal tuples are usually the same object, and hashing one is slow."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.known: dict[int, str] = {}
        self.term = cache(self._term)

    def of(self, terms: tuple[Term, ...]) -> str:
        return ", ".join(map(self.term, terms))

    def lines(self, property: str, column: Column) -> list[str]:
        start = f" ;\n\t{self.term(property)} "
        if isinstance(column, np.ndarray):
            end = "" if column.dtype.kind in "iu" else f"^^{self.term(xsd.DOUBLE)}"
            quote = '"' if end else ""
            return [t and f"{start}{quote}{t}{quote}{end}" for t in _numerals(column)]
        return [start + self.known[id(terms)] if terms else "" for terms in column]

    def _term(self, term: Term) -> str:
        if isinstance(term, Literal):
            return str(to_oxigraph(term))
        short = self.names.short(term)
        return short if short != term and short.isascii() else f"<{term}>"


def _samples(table: Descriptions, texts: _Texts) -> Iterator[Triple]:
    """Triples that use each entity of the table, which `texts` learns on the way."""
    if table.subjects:
        yield _SAMPLE, TYPE, table.type
    for property, column in table.columns.items():
        if isinstance(column, np.ndarray):
            yield from [(_SAMPLE, property, Literal(""))] * bool((~np.isnan(column)).any())
            continue
        shared = {id(terms): terms for terms in column if terms}
        texts.known.update((key, texts.of(terms)) for key, terms in shared.items())
        values = {t if isinstance(t, str) else Literal(""): 0 for ts in shared.values() for t in ts}
        yield from ((_SAMPLE, property, value) for value in values)


def _numerals(column: NDArray[Any]) -> list[str]:
    """With every digit that a double needs; empty for NaN."""
    texts: list[str] = pa.array(column).cast(pa.string()).to_pylist()
    for row in np.flatnonzero(~np.isfinite(column)).tolist():
        texts[row] = "" if np.isnan(column[row]) else xsd.literal(float(column[row])).lexical
    return texts


def _terms(column: Column) -> Sequence[tuple[Term, ...]]:
    if not isinstance(column, np.ndarray):
        return column
    datatype = xsd.INTEGER if column.dtype.kind in "iu" else xsd.DOUBLE
    return [(Literal(text, datatype),) if text else () for text in _numerals(column)]
