"""All the triples of remote graphs, or an error.

A server may cut an answer at any number of rows and still say 200, so rows are checked against a
count. A blank node's label means something only within one answer, unless the server keeps it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyoxigraph as ox

from ontomine.base.errors import InputError, LimitError
from ontomine.base.progress import track
from ontomine.base.terms import XSD
from ontomine.store.embedded import graph_name
from ontomine.store.remote import Endpoint
from ontomine.store.remote_publishing import PUBLICATION

MAX_TRIPLES = 50_000_000
_BLANK = "(isBlank(?s) || isBlank(?o))"
_FLOAT, _DOUBLE = ox.NamedNode(XSD + "float"), ox.NamedNode(XSD + "double")
# Virtuoso writes these with six digits, and STR() with sixteen.
_DIGITS = '(IF(isNumeric(?o), STR(?o), "") AS ?digits)'
_VIRTUOSOS_OWN = (
    "http://www.openlinksw.com/schemas/",
    "http://localuriqaserver/",
    "http://www.w3.org/ns/ldp#",
    "http://www.w3.org/2002/07/owl#",
)
_CHANGING = "Try again when nothing writes to the store."


class _IncompleteError(InputError):
    """The pages do not add up to the count."""


def download(endpoint: Endpoint, graphs: Sequence[str], to: Path, most: int = MAX_TRIPLES) -> None:
    """Write the merge of the graphs, or else the default graph, as N-Triples."""
    dataset = " ".join(f"FROM {ox.NamedNode(graph)}" for graph in graphs)
    whole = _Triples(endpoint, dataset, "?s ?p ?o" if graphs else _default_graph(endpoint))
    total = whole.count()
    if total > most:
        remedy = "Name fewer graphs, or export the subscribers to a file."
        raise LimitError(f"It has {total:,} triples, and the limit is {most:,}. {remedy}")
    if not total:
        raise InputError(f"There are no triples here. {_graphs_on_offer(endpoint)}")
    with to.open("w", encoding="utf-8", newline="\n") as file:
        page = endpoint.settings.page_rows or total
        if total <= page:  # one answer is one state of the store, and needs no sorting
            page = sum(bool(file.write(line)) for line in whole.lines(total + 1))
        if page > total or (page < 2 and page != total):
            raise InputError(f"The store counts {total:,} triples and gave {page:,}. {_CHANGING}")
        if page < total:
            file.seek(0)
            file.truncate()
            file.writelines(_paged(whole, total, page))


def _default_graph(endpoint: Endpoint) -> str:
    """Where it is the union of all graphs, what we published must not come back as data."""
    if not endpoint.count(f"?graph {PUBLICATION} ?any") and not endpoint.is_virtuoso:
        return "?s ?p ?o"
    skipped = (graph_name(""), *(_VIRTUOSOS_OWN if endpoint.is_virtuoso else ()))
    tests = " && ".join(f'!STRSTARTS(STR(?g), "{start}")' for start in skipped)
    return f"GRAPH ?g {{ ?s ?p ?o }} FILTER({tests})"


def _graphs_on_offer(endpoint: Endpoint) -> str:
    rows = endpoint.select("SELECT DISTINCT ?g WHERE { GRAPH ?g { ?s ?p ?o } } LIMIT 8")
    if found := sorted(row["g"].value for row in rows):
        return f"Name a graph, as graph:IRI with a [store]. The store has {', '.join(found)}."
    return "Load the data first, or check that the account may read it."


@dataclass(frozen=True)
class _Triples:
    endpoint: Endpoint
    dataset: str
    where: str

    def among(self, condition: str) -> "_Triples":
        return _Triples(self.endpoint, self.dataset, f"{self.where} FILTER({condition})")

    @property
    def distinct(self) -> str:
        return f"SELECT DISTINCT ?s ?p ?o WHERE {{ {self.where} }}"

    def count(self) -> int:
        return self.endpoint.count(f"{{ {self.distinct} }}", self.dataset)

    def counts_by_predicate(self) -> dict[str, int]:
        where = f"{self.dataset} WHERE {{ {{ {self.distinct} }} }}"
        rows = self.endpoint.select(f"SELECT ?p (COUNT(*) AS ?n) {where} GROUP BY ?p")
        return dict(sorted((str(row["p"]), int(row["n"].value)) for row in rows))

    def lines(self, limit: int, offset: int | None = None) -> Iterator[str]:
        # Virtuoso pages past its cap only if the order is in a subquery.
        order, skip = ("", "") if offset is None else ("ORDER BY ?s ?p ?o", f"OFFSET {offset}")
        digits = _DIGITS if self.endpoint.is_virtuoso else ""
        where = f"WHERE {{ {{ {self.distinct} {order} }} }}"
        query = f"SELECT ?s ?p ?o {digits} {self.dataset} {where} {skip} LIMIT {limit}"
        for row in self.endpoint.select(query):
            value = _in_full(row["o"], row["digits"]) if digits else row["o"]
            if value is None or isinstance(value, ox.Triple):
                raise InputError("A value is missing, or is an RDF 1.2 triple term. Remove it.")
            yield f"{row['s']} {row['p']} {value} .\n"

    def pages(self, total: int, page: int) -> dict[str, None]:
        """As many distinct lines as the store counted. A lower cap only makes more pages."""
        found: dict[str, None] = {}
        while len(found) < total:
            before, lines = len(found), list(self.lines(page, len(found)))
            found.update(dict.fromkeys(lines))
            if not lines or len(found) != before + len(lines):
                break
        if len(found) != total:
            raise _IncompleteError(
                f"The store counts {total:,} triples, and its pages gave {len(found):,} of them. "
                f"{_CHANGING} If nothing does, raise its cap on rows."
            )
        return found


def _in_full(value: Any, digits: Any) -> Any:
    datatype = getattr(value, "datatype", None)
    if datatype not in (_FLOAT, _DOUBLE) or not np.isfinite(number := float(digits.value or "nan")):
        return value
    return ox.Literal(str(np.float32(number) if datatype == _FLOAT else number), datatype=datatype)


def _paged(whole: _Triples, total: int, page: int) -> Iterator[str]:
    """A predicate at a time, since the server sorts all that matches for each page."""
    ground, blank = whole.among(f"!{_BLANK}"), whole.among(_BLANK)
    counts, blanks = ground.counts_by_predicate(), blank.count()
    for predicate, number in track(counts.items(), "Reading the store", len(counts)):
        yield from ground.among(f"?p = {predicate}").pages(number, page)
    yield from _with_blank_nodes(blank, blanks, page)
    if not sum(counts.values()) + blanks == total == whole.count():
        raise InputError(f"The store's counts of its triples disagree. {_CHANGING}")


def _with_blank_nodes(blank: _Triples, total: int, page: int) -> Iterator[str]:
    lines = dict.fromkeys(blank.lines(total + 1))
    if len(lines) != total:
        # Labels that the server makes up for each answer differ when the pages break elsewhere.
        page = min(page, len(lines))
        try:
            lines = blank.pages(total, page)
            lasting = lines == blank.pages(total, max(1, page - 1))
        except _IncompleteError:
            lasting = False
        if not lasting:
            raise InputError(
                f"{total:,} triples have blank nodes, which is more than fit in one answer, and "
                "the store names them anew in each. Raise its cap on rows, or use a file."
            )
    yield from lines
