"""A lattice as a table, a summary and RDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ontomine.base import xsd
from ontomine.base.digest import digest
from ontomine.base.progress import counted
from ontomine.base.terms import LABEL, MINE, PROV, Literal, Names, Triple
from ontomine.base.text import columns, listed
from ontomine.cases.context import Context
from ontomine.mining import rdf
from ontomine.mining.descriptions import Column, Descriptions, Graph
from ontomine.mining.fca.concepts import concepts
from ontomine.mining.fca.diagram import diagram
from ontomine.mining.fca.lattice import Lattice, lattice
from ontomine.mining.fca.settings import ImplicationSettings, LatticeSettings
from ontomine.mining.fca.support import workable

SHOWN = 10


@dataclass(frozen=True)
class Subject:
    """The context that was analysed. A plain file has no `names`."""

    context: Context
    names: Names | None = None
    heading: str = ""
    basis: str | None = None  # a digest of a project's inputs

    @cached_property
    def labels(self) -> list[str]:
        return [attribute.label for attribute in self.context.attributes]

    @cached_property
    def iris(self) -> list[str]:
        return [attribute.iri for attribute in self.context.attributes]

    def named(self, sets: pa.ListArray) -> pa.ListArray:
        terms = pa.array(map(self.names.short, self.iris) if self.names else self.labels, "string")
        return pa.ListArray.from_arrays(sets.offsets, terms.take(sets.values))

    def terms(self, sets: pa.ListArray) -> list[tuple[str, ...]]:
        return [tuple(self.iris[a] for a in members) for members in sets.to_pylist()]

    def label(self, members: Sequence[int], empty: str = "everyone", most: int = 4) -> str:
        return listed([self.labels[a] for a in members], most) or empty

    def opening(self, found: str, settings: ImplicationSettings) -> list[str]:
        context, least = self.context, settings.least_count(self.context.size)
        shape = f"{counted(context.size, 'row')} and {counted(len(self.iris), 'attribute')}"
        found += f" with a count of {least:,} or more" * bool(least)
        return [*filter(None, [self.heading]), f"{found}, in a context of {shape}."]

    def run(
        self, analysis: str, settings: ImplicationSettings, caps: Sequence[str]
    ) -> tuple[str, list[Triple]]:
        options, size = settings.model_dump(mode="json"), self.context.size
        run = rdf.run_iri(analysis, self.basis, self.context.identity, options)
        used = ("ontology", "shapes", "subscribers") if self.names else ()
        return run, [*rdf.run_triples(run, analysis, size, options, caps, used, self.basis)]


class LatticeReport:
    def __init__(self, subject: Subject, settings: LatticeSettings) -> None:
        self.subject = subject
        self.settings, self.notes = workable(subject.context, settings, concepts)
        self.lattice: Lattice = lattice(subject.context, self.settings)

    def table(self) -> pa.Table:
        found, size = self.lattice, len(self.lattice.counts)
        table = {
            "intent": self.subject.named(found.rows.members(found.intents)),
            "count": found.counts,
            "support": found.counts / max(self.subject.context.size, 1),
        }
        if found.edges is not None:
            stability = pa.nulls(size, "double") if found.stability is None else found.stability
            table |= {"stability": stability, "concept": np.arange(size), "parents": self._parents}
        return pa.table(table)

    @cached_property
    def _parents(self) -> pa.ListArray:
        assert self.lattice.edges is not None
        upper, lower = self.lattice.edges.T
        sizes = np.bincount(lower, minlength=len(self.lattice.counts))
        offsets = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, upper[np.argsort(lower, kind="stable")])

    def summary(self) -> str:
        found = self.lattice
        what = counted(len(found.counts), "concept")
        what += "" if found.edges is None else f" and {counted(len(found.edges), 'cover edge')}"
        lines = self.subject.opening(what, self.settings) + self.notes
        if found.distributive is not None:
            lines.append(f"The lattice is {'' if found.distributive else 'not '}distributive.")
        elif found.edges is not None:
            lines.append("Whether it is distributive takes all concepts: --min-support 0.")
        if found.edges is not None and found.stability is None:
            lines.append("Stability is left out: too many concepts lie close below these.")
        intents = found.rows.members(found.intents[:SHOWN]).to_pylist()
        rows = [(f"{found.counts[n]:,}", self.subject.label(x)) for n, x in enumerate(intents)]
        return "\n".join([*lines, *["", columns(("count", "intent"), rows)] * bool(rows)])

    def svg(self) -> str:
        return diagram(self.lattice, self.subject.labels)

    def graph(self, most: int | None = None) -> Graph:
        """A concept's parents are larger than it is, so they come before it and are never cut."""
        found, subject = self.lattice, self.subject
        counts, members = found.counts[:most], found.rows.members(found.intents[:most])
        caps = rdf.cut_note(len(counts), len(found.counts), "concepts")
        run, head = subject.run("lattice", self.settings, caps)
        intents, identity = subject.terms(members), subject.context.identity
        iris = [f"urn:ontomine:concept:{digest(identity, sorted(intent))}" for intent in intents]
        described: dict[str, Column] = {
            LABEL: [(Literal(subject.label(intent, most=8)),) for intent in members.to_pylist()],
            MINE + "intent": intents,
            MINE + "count": counts,
            MINE + "support": counts / max(subject.context.size, 1),
            PROV + "wasGeneratedBy": [(run,)] * len(iris),
        }
        if found.edges is not None:
            parents = self._parents[: len(iris)].to_pylist()
            described[MINE + "parent"] = [tuple(iris[p] for p in above) for above in parents]
        if found.stability is not None:
            described[MINE + "stability"] = found.stability[:most]
        if found.distributive is not None:
            head.insert(3, (run, MINE + "distributive", xsd.literal(found.distributive)))
        return Graph(head, [Descriptions(MINE + "Concept", iris, described)])
