"""The facts about subscribers as an ontology or a table, a short run of rows at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from ontomine.base.partitions import Partitions, in_parallel
from ontomine.base.progress import counted
from ontomine.base.terms import LABEL, TYPE, Literal, Names, Term, Triple, is_blank
from ontomine.base.text import columns
from ontomine.cases import bits
from ontomine.cases.bits import Rows
from ontomine.cases.context import Block
from ontomine.cases.records import Cases
from ontomine.ontology.reserved import Kind
from ontomine.ontology.signature import Role
from ontomine.ontology.vocabulary import as_owl
from ontomine.query.dictionary import as_bytes, glue, subject_texts
from ontomine.query.subscribers import SubscriberGraph
from ontomine.reasoning.facts import signature_triples
from ontomine.store.convert import to_oxigraph
from ontomine.store.embedded import graph_name

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace

_WORDS = 128  # of rows in a run


class _Run(NamedTuple):
    """Statements in the order of their subjects: statement i says pairs[said[i]] of rows[i]."""

    ids: pa.Array
    rows: Rows
    said: Rows
    pairs: list[tuple[str, Term]]


class Entailments:
    def __init__(self, work: Workspace, limit: int | None) -> None:
        self.work, self.names, self.context = work, work.names, work.population.context
        self.size = min(limit or self.context.size, self.context.size)

    def summary(self) -> str:
        total = counted(int(self.context.counts.sum()), "attribute")
        whose = f"of the first {self.size:,} " if self.size < self.context.size else ""
        return f"They have {total} in all. -o FILE.ttl gets the facts {whose}for Protégé."

    def text(self) -> str:
        """Offers are stated, not entailed, and may be thousands."""
        counts = zip(self.context.attributes, self.context.counts.tolist(), strict=True)
        rows = [
            (each.label, each.role.lower(), f"{count:,}", f"{count / self.context.size:.1%}")
            for each, count in counts
            if each.role and each.role is not Role.OFFER
        ]
        return columns(("attribute", "role", "subscribers", "share"), rows)

    def _slices(self, records: bool) -> Iterator[Block]:
        left = self.size
        for block in self.context.blocks:
            cases = block.cases() if records else None
            for start in range(0, min(len(block), left), 64 * _WORDS):
                size = min(64 * _WORDS, len(block) - start, left - start)
                true = block.true[:, start // 64 :][:, : bits.words(size)] & bits.everyone(size)
                read = None if cases is None else partial(_rows, cases, start, size)
                yield Block(block.ids.slice(start, size), true, {}, read)
            if (left := left - len(block)) <= 0:
                return

    def table(self) -> pa.RecordBatchReader:
        attributes = self.context.attributes
        terms = pa.array([self.names.short(each.iri) for each in attributes], pa.string())
        roles = pa.array([each.role and each.role.lower() for each in attributes], pa.string())
        schema = pa.schema(dict.fromkeys(("subscriber", "attribute", "role"), pa.string()))

        def batch(block: Block) -> pa.RecordBatch:
            rows, found = np.nonzero(bits.unpack(block.true, len(block)).T)
            ids = block.ids.cast(pa.string()).take(rows)
            return pa.record_batch([ids, terms.take(found), roles.take(found)], schema=schema)

        return pa.RecordBatchReader.from_batches(schema, in_parallel(batch, self._slices(False)))

    def _run(self, block: Block) -> _Run:
        """The subscriber graph of SPARQL, for these rows."""
        context = replace(self.context, blocks=Partitions.of([block]), size=len(block))
        graph = SubscriberGraph(context, self.work.reasoner, self.work.source)
        pairs: dict[tuple[str, Term], int] = {(TYPE, Kind.INDIVIDUAL.value): 0}
        named = [not is_blank(context.naming.iri(id)) for id in block.ids.to_pylist()]
        rows = [np.flatnonzero(named).astype(np.int32)]
        said = [np.zeros_like(rows[0])]
        for _, predicate, part in sorted(graph.columns(), key=lambda column: column[1] != TYPE):
            codes = np.zeros(len(part.terms), np.int32)
            for used in np.flatnonzero(np.bincount(part.values)).tolist():
                codes[used] = pairs.setdefault((predicate, part.terms[used]), len(pairs))
            rows.append(part.row_numbers())
            said.append(codes[part.values])
        everyone = np.concatenate(rows)
        order = np.argsort(everyone.astype(np.uint16), kind="stable")  # a radix sort
        return _Run(block.ids, everyone[order], np.concatenate(said)[order], list(pairs))

    def _signature(self) -> Iterator[Triple]:
        """With labels for the bands of scaled properties, which the source ontology lacks."""
        yield from signature_triples(self.work.signature)
        for iri in sorted(self.work.ontology.classes - self.work.stated.classes):
            yield from ((iri, TYPE, Kind.CLASS.value), (iri, LABEL, Literal(self.names.label(iri))))

    def _as_owl(self, triples: Iterable[Triple]) -> Iterator[Triple]:
        return as_owl(triples, graph_name("facts"), self.work.ontology)

    def triples(self) -> Iterator[Triple]:
        def statements() -> Iterator[Triple]:
            yield from self._signature()
            for run in map(self._run, self._slices(True)):
                iris = list(map(self.context.naming.iri, run.ids.to_pylist()))
                for row, said in zip(run.rows.tolist(), run.said.tolist(), strict=True):
                    if said:  # as_owl declares the subscriber
                        yield iris[row], *run.pairs[said]

        return self._as_owl(statements())

    def write(self, path: Path, turtle: bool) -> None:
        """The same triples as Turtle or N-Triples, with no Python object for each."""
        names = self.names if turtle else Names({})
        spell = partial(_spell, names)

        def lines(block: Block) -> tuple[list[Triple], bytes]:
            run = self._run(block)
            subjects = subject_texts(run.ids, self.context.naming)
            uses = [("_:any", *pair) for pair in run.pairs]
            declared = [triple for triple in self._as_owl(uses) if triple[0] != "_:any"]
            return declared, _text(run, subjects, spell, turtle)

        written: set[Triple] = set()

        def new(triples: Iterable[Triple]) -> bytes:
            fresh = [triple for triple in triples if triple not in written]
            written.update(fresh)
            return "".join(" ".join(map(spell, triple)) + " .\n" for triple in fresh).encode()

        with path.open("wb") as file:
            prefixes = sorted(names.prefixes.items())
            file.write("".join(f"@prefix {p}: <{iri}> .\n" for p, iri in prefixes).encode())
            file.write(new(self._as_owl(self._signature())))
            for declared, text in in_parallel(lines, self._slices(True)):
                file.writelines([new(declared), text])


def _rows(cases: Cases, start: int, size: int) -> Cases:
    keep = np.zeros(len(cases), np.bool_)
    keep[start : start + size] = True
    return cases.select(keep)


def _spell(names: Names, term: Term) -> str:
    if isinstance(term, str) and (short := names.short(term)) != term and short.isascii():
        return short
    return str(to_oxigraph(term))


def _text(run: _Run, subjects: pa.Array, spell: Callable[[Term], str], turtle: bool) -> bytes:
    """One `take` from all the pieces of text, in the order in which they are written."""
    said = pa.array([f" {spell(p)} {spell(o)}" for p, o in run.pairs], pa.string())
    if not turtle:
        order = np.stack([run.rows + len(said), run.said], axis=1).ravel()
        return as_bytes(pa.concat_arrays([glue(said, " .\n"), subjects]).take(order))
    pieces = pa.concat_arrays([glue(said, " ;\n   "), glue(said, " .\n"), subjects])
    first = np.flatnonzero(np.diff(run.rows, prepend=-1))
    last = np.diff(run.rows, append=-1) != 0
    order = np.insert(run.said + len(said) * last, first, run.rows[first] + 2 * len(said))
    return as_bytes(pieces.take(order))
