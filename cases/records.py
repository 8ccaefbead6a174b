"""A run of subscribers with all that is asserted of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import quote, unquote

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base.terms import Term, Triple
from ontomine.cases.bits import Mask
from ontomine.cases.cells import Cells, Terms
from ontomine.cases.findings import Finding


@dataclass(frozen=True)
class Naming:
    """Between ids and IRIs. With no prefix, each id is itself an IRI."""

    prefix: str = ""
    suffix: str = ""

    def iri(self, id: str) -> str:
        return self.prefix + quote(id, safe="") + self.suffix if self.prefix else id

    def id(self, iri: str) -> str | None:
        """The id that has this IRI, if any could."""
        id = unquote(iri.removeprefix(self.prefix).removesuffix(self.suffix))
        return (id if self.iri(id) == iri else None) if self.prefix else iri


@dataclass(frozen=True)
class Origin:
    """Where the rows came from, for messages."""

    file: str = ""
    lines: NDArray[np.int64] | None = None  # of each row
    unit: str = "line"  # or "row", where the file has no lines
    columns: Mapping[str, str] = field(default_factory=dict)  # property → column name


@dataclass(frozen=True)
class Cases:
    ids: pa.Array
    # property → its values, in one part or in several. rdf:type is a property like any other, and
    # gives every row the subscriber class. A property that the source does not supply is absent.
    cells: Mapping[str, tuple[Cells, ...]]
    naming: Naming = field(default_factory=Naming)
    origin: Origin = field(default_factory=Origin)
    findings: tuple[Finding, ...] = ()  # the reader's own

    @classmethod
    def of(cls, records: Mapping[str, Iterable[tuple[str, Term]]], naming: Naming) -> "Cases":
        """A few cases from the (property, value) pairs of each id."""
        found: dict[str, list[tuple[int, Term]]] = defaultdict(list)
        for row, pairs in enumerate(records.values()):
            for property, value in dict.fromkeys(pairs):
                found[property].append((row, value))
        cells: dict[str, tuple[Cells, ...]] = {}
        for property, entries in found.items():
            code: dict[Term, int] = {}
            values = np.array([code.setdefault(value, len(code)) for _, value in entries], np.int32)
            rows = np.array([row for row, _ in entries], np.int32)
            cells[property] = (Terms(values, rows, list(code)),)
        return cls(pa.array(list(records), pa.string()), cells, naming)

    def __len__(self) -> int:
        return len(self.ids)

    def select(self, keep: Mask) -> "Cases":
        """Only the kept rows, without the reader's findings."""
        if keep.all():
            return replace(self, findings=())
        renumbered = np.cumsum(keep, dtype=np.int32) - np.int32(1)
        cells = {
            property: tuple(part.select(keep, renumbered) for part in parts)
            for property, parts in self.cells.items()
        }
        lines = self.origin.lines
        origin = replace(self.origin, lines=None if lines is None else lines[keep])
        return Cases(self.ids.filter(keep), cells, self.naming, origin)

    def record(self, row: int) -> Iterator[tuple[str, Term]]:
        """One subscriber's (property, value) pairs."""
        for property, parts in self.cells.items():
            for part in parts:
                for position in part.span(row):
                    yield property, part.term(position)

    def triples(self) -> Iterator[Triple]:
        iris = [self.naming.iri(id) for id in self.ids.to_pylist()]
        for property, parts in self.cells.items():
            for part in parts:
                for position, row in enumerate(part.row_numbers().tolist()):
                    yield iris[row], property, part.term(position)
