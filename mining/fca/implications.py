"""The canonical basis as a table, a summary and RDF."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from ontomine.base import xsd
from ontomine.base.progress import counted
from ontomine.base.terms import LABEL, MINE, PROV, Literal, Triple
from ontomine.base.text import columns
from ontomine.mining import rdf
from ontomine.mining.descriptions import Column, Descriptions, Graph
from ontomine.mining.fca.basis import canonical_basis
from ontomine.mining.fca.candidates import Axioms, Candidate, candidates
from ontomine.mining.fca.report import SHOWN, Subject
from ontomine.mining.fca.rows import DistinctRows
from ontomine.mining.fca.settings import CANDIDATES, ImplicationSettings
from ontomine.mining.fca.support import workable
from ontomine.mining.logic import Logic
from ontomine.ontology.axioms import SubClassOf


class BasisReport:
    """With a project's `axioms`, it also tells what the ontology does not entail."""

    def __init__(
        self,
        subject: Subject,
        settings: ImplicationSettings,
        axioms: Axioms | None = None,
    ) -> None:
        self.subject, self.axioms = subject, axioms
        self.settings, self.notes = workable(subject.context, settings, canonical_basis)
        least = self.settings.least_count(subject.context.size)
        rows = DistinctRows.of(subject.context, least)
        basis = canonical_basis(rows, least, settings.max_concepts)
        self.premises, self.conclusions = map(rows.members, (basis.premises, basis.conclusions))
        self.counts = basis.counts

    @cached_property
    def candidates(self) -> list[Candidate | None]:
        """For each implication."""
        assert self.axioms is not None
        logic = Logic(self.subject.context, self.axioms.reasoner)
        premises, conclusions = self.premises.to_pylist(), self.conclusions.to_pylist()
        return candidates(premises, conclusions, self.counts.tolist(), logic)

    def table(self) -> pa.Table:
        named = self.subject.named
        table = {
            "premise": named(self.premises),
            "conclusion": named(self.conclusions),
            "count": self.counts,
            "support": self.counts / max(self.subject.context.size, 1),
        }
        if self.axioms:
            found = self.candidates
            table["entailed"] = pa.array([each is None for each in found], pa.bool_())
            table["candidate"] = pa.array([c and self._label(c) for c in found], pa.string())
        return pa.table(table)

    def _label(self, found: Candidate, most: int = 1 << 30) -> str:
        label = self.subject.label
        return f"{label(found.premise, most=most)} → {label(found.conclusion, 'nobody', most)}"

    def _whole(self, most: int | None) -> list[Candidate]:
        columns = (self.premises[:most], self.conclusions[:most], self.counts[:most])
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [Candidate(premise, implied * bool(n), n) for premise, implied, n in rows]

    @cached_property
    def _axioms(self) -> dict[Candidate, SubClassOf | None]:
        assert self.axioms is not None
        iris = self.subject.iris
        return {
            found: self.axioms.axiom(
                [iris[a] for a in found.premise], [iris[a] for a in found.conclusion]
            )
            for found in filter(None, self.candidates)
        }

    def candidate_triples(self) -> list[Triple]:
        assert self.axioms is not None
        axioms = [(axiom, self._label(c), c.count) for c, axiom in self._axioms.items() if axiom]
        return [*self.axioms.triples(axioms, self.subject.context.size)]

    def summary(self) -> str:
        what = f"The canonical basis has {counted(len(self.counts), 'implication')}"
        lines, heading = self.subject.opening(what, self.settings) + self.notes, "implication"
        if self.axioms:
            written = sum(axiom is not None for axiom in self._axioms.values())
            lines.append(
                f"The ontology entails {self.candidates.count(None):,} of them. The others give "
                f"{counted(written, 'candidate axiom')} to review, in {CANDIDATES}."
            )
            if unwritten := len(self._axioms) - written:
                lines.append(f"{unwritten:,} more use attributes that only the query defines.")
            best, heading = list(self._axioms)[:SHOWN], "candidate axiom"
        else:
            best = self._whole(SHOWN)
        rows = [(f"{found.count:,}", self._label(found, 4)) for found in best]
        return "\n".join([*lines, *["", columns(("count", heading), rows)] * bool(rows)])

    def graph(self, most: int | None = None) -> Graph:
        subject, counts, kind = self.subject, self.counts[:most], MINE + "Implication"
        caps = rdf.cut_note(len(counts), len(self.counts), "implications")
        run, head = subject.run("implications", self.settings, caps)
        premises, conclusions = (subject.terms(c[:most]) for c in (self.premises, self.conclusions))
        iris = [
            rdf.rule_iri(subject.context.identity, premise, " ".join(sorted(conclusion)), kind)
            for premise, conclusion in zip(premises, conclusions, strict=True)
        ]
        described: dict[str, Column] = {
            LABEL: [(Literal(self._label(each, 8)),) for each in self._whole(most)],
            MINE + "premise": premises,
            MINE + "conclusion": conclusions,
            MINE + "count": counts,
            MINE + "support": np.asarray(counts / max(subject.context.size, 1)),
            PROV + "wasGeneratedBy": [(run,)] * len(iris),
        }
        if self.axioms:
            entailed = [(xsd.literal(each is None),) for each in self.candidates[:most]]
            described[MINE + "entailed"] = entailed
        return Graph(head, [Descriptions(kind, iris, described)])
