"""One run, held in memory: what every worker answers from."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq
import pyoxigraph as ox

from ontomine.base.errors import InputError, OntomineError
from ontomine.base.terms import LABEL, TYPE, Literal
from ontomine.query.lookup import Served
from ontomine.query.reach import RECOMMENDED
from ontomine.query.shelf import mapped, shelve
from ontomine.query.subscribers import attributes_of
from ontomine.server.errors import NotFoundError
from ontomine.workbench.rules import described

if TYPE_CHECKING:
    from ontomine.query.dataset import Dataset
    from ontomine.workspace.result import Result

# Between them, these read all that later queries share.
_WARMING = ("SELECT * { ?s ?p ?o } LIMIT 1", "SELECT ?a { ?s mine:has ?a FILTER(?a != 1) } LIMIT 1")


def shelved_recommendations(path: Path, file: int) -> pa.Table | None:
    """The run's table without its ids, moved into the open file."""
    schema = pq.ParquetFile(path).schema
    texts = [column.path for column in schema if column.physical_type == "BYTE_ARRAY"]
    table = pq.ParquetFile(path, read_dictionary=texts)
    wanted = [name for name in table.schema_arrow.names if name != "subscriber"]
    groups = [shelve(table.read_row_group(n, wanted), file) for n in range(table.num_row_groups)]
    memory = mapped(file)
    return pa.concat_tables(group.open(memory) for group in groups) if groups else None


@dataclass(frozen=True)
class Snapshot:
    dataset: Dataset
    served: Served  # goes to the server's own process
    offered: pa.Table | None  # the recommendations
    explain: Callable[..., Result]  # the command, on this run's project
    page: str  # the workbench

    def warm(self) -> None:
        """Do now, once, what each worker would otherwise do at its first request."""
        for query in _WARMING:
            self.dataset.query(query).to_arrow(self.dataset.names)
        if self.offered:
            with suppress(OntomineError):  # whoever asks is told
                self.explanation(self.dataset.subscribers.ids[0].as_py(), {})
        pa.default_memory_pool().release_unused()

    def locate(self, id: str) -> tuple[int, int]:
        """The subscriber's block and row."""
        index = self.dataset.subscribers.index
        if not (place := index and index.locate(id)):
            remedy = "`ontomine validate` lists those that were set aside."
            raise NotFoundError(f"There is no subscriber with the id '{id}'. {remedy}")
        return place

    def recommendations(self, id: str) -> list[dict[str, Any]]:
        """The subscriber's rows of the run's table, which is in the order of the subscribers."""
        block, row = self.locate(id)
        if not self.offered:
            return []
        links = [each.derived[RECOMMENDED] for each in self.dataset.subscribers.blocks]
        span, before = links[block].span(row), sum(map(len, links[:block]))
        found = self.offered.slice(before + span.start, len(span)).to_pylist()
        for each in found:
            each["label"] = self._label(each["offer"])
            each["reasons"] = list(map(self._label, each["rules"]))
        return list(found)

    def facts(self, id: str) -> dict[str, Any]:
        """The attributes that are true of the subscriber, and the values of their record."""
        block, row = self.locate(id)
        graph, names = self.dataset.subscribers, self.dataset.names
        true = (graph.population.attributes[a] for a in attributes_of(graph.blocks[block], row))
        values = [
            {
                "term": names.short(property),
                "label": names.label(property),
                "value": term.lexical if isinstance(term, Literal) else names.label(term),
            }
            for property in graph.predicates
            if property not in (TYPE, RECOMMENDED)
            for term in dict.fromkeys(graph.values_of(block, row, property))
        ]
        attributes = described((attribute for attribute in true if attribute.role), names)
        return {"iri": graph.population.naming.iri(id), "attributes": attributes, "values": values}

    def explanation(self, id: str, options: Mapping[str, str]) -> str:
        """Also of a subscriber who was set aside."""
        try:
            return "".join(self.explain(subscriber=id, **options).pieces())
        except InputError:
            self.locate(id)  # an unknown id has its own status
            raise

    def _label(self, name: str) -> str:
        names = self.dataset.names
        iri = names.expand(name) if name.partition(":")[0] in names.prefixes else name
        if iri in names.labels:
            return names.labels[iri]
        stored = self.dataset.store.oxigraph.quads_for_pattern(
            ox.NamedNode(iri), ox.NamedNode(LABEL), None
        )
        return next(
            (q.object.value for q in stored if isinstance(q.object, ox.Literal)), names.label(iri)
        )
