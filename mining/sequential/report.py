"""Sequential patterns as a table, a summary and RDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa

from ontomine.base.digest import digest
from ontomine.base.progress import counted
from ontomine.base.terms import LABEL, MINE, PROV, Literal, Term
from ontomine.base.text import columns
from ontomine.mining import rdf
from ontomine.mining.descriptions import Column, Descriptions, Graph
from ontomine.mining.sequential.data import Patterns
from ontomine.mining.sequential.history import History, prepare
from ontomine.mining.sequential.items import Alphabet, Taxonomy
from ontomine.mining.sequential.patterns import READABLE, closed, readable_support
from ontomine.mining.sequential.settings import PatternSettings, SequenceSettings

SHOWN = 10


@dataclass(frozen=True)
class SequenceReport:
    patterns: Patterns
    alphabet: Alphabet
    size: int
    settings: SequenceSettings
    identity: str  # a digest of the inputs
    lines: Sequence[str]  # about the data and the thresholds

    @classmethod
    def mine(
        cls, history: History, taxonomy: Taxonomy, settings: SequenceSettings, identity: str
    ) -> "SequenceReport":
        alphabet, (miner,), notes = prepare([history], taxonomy, settings)
        chosen = not settings.has_support
        if chosen:
            settings = settings.override(min_support=readable_support([miner], settings))
        patterns = miner.mine(settings)
        found = f"{counted(len(patterns), 'pattern')} {thresholds(settings)}"
        if settings.closed:
            patterns = closed(patterns, gapped=settings.max_gap is not None)
            found += f"; {len(patterns):,} closed"
        lines = [f"{history.about}.", *notes, f"{found}.", *[CHOSEN_SUPPORT] * chosen]
        return cls(patterns, alphabet, history.size, settings, identity, lines)

    def table(self) -> pa.Table:
        pattern, count = self.patterns.nested(self.alphabet.names), self.patterns.counts
        return pa.table({"pattern": pattern, "count": count, "support": count / self.size})

    def summary(self) -> str:
        steps = np.diff(self.patterns.element_offsets()[0])
        best = self.patterns.take(np.flatnonzero(steps > 1)[:SHOWN])
        rows = [
            (f"{count:,}", f"{count / self.size:.1%}", self.alphabet.label(pattern))
            for pattern, count in zip(best.nested().to_pylist(), best.counts.tolist(), strict=True)
        ]
        heading = ("count", "support", "most frequent, of two or more steps")
        return "\n".join([*self.lines, *(["", columns(heading, rows)] if rows else [])])

    def graph(self, most: int | None = None) -> Graph:
        patterns = self.patterns.take(np.arange(len(self.patterns))[:most])
        options = self.settings.model_dump(mode="json")
        run = rdf.run_iri("sequences", self.identity, options)
        caps = rdf.cut_note(len(patterns), len(self.patterns), "patterns")
        head = rdf.run_triples(run, "sequences", self.size, options, caps, (), self.identity)
        measures: dict[str, Column] = {
            MINE + "count": patterns.counts,
            MINE + "support": patterns.counts / self.size,
            PROV + "wasGeneratedBy": [(run,)] * len(patterns),
        }
        population = [self.identity, self.settings.max_gap]
        kind = MINE + "SequentialPattern"
        return Graph([*head], describe(patterns, self.alphabet, kind, population, measures))


CHOSEN_SUPPORT = f"That is the lowest support tried with at most {READABLE:,}; see --min-support."


def thresholds(settings: PatternSettings) -> str:
    least = settings.min_count
    words = f"a count of {least:,}" if least else f"a support of {settings.min_support * 100:g}%"
    text = f"over {', '.join(settings.over)} with {words} or more"
    if settings.max_gap:
        text += f", gaps of at most {settings.max_gap:,}"
    if settings.max_length:
        text += f", at most {counted(settings.max_length, 'item')} long"
    return text


def describe(
    patterns: Patterns, alphabet: Alphabet, kind: str, population: object, more: dict[str, Column]
) -> list[Descriptions]:
    """The patterns, then their elements. Patterns share the elements that they have in common."""
    elements: dict[str, tuple[int, tuple[Term, ...]]] = {}

    @cache
    def element(position: int, *items: int) -> str:
        terms = tuple(alphabet.terms[item] for item in items)
        iri = "urn:ontomine:element:" + digest(kind, population, position, repr(terms))
        elements[iri] = (position, terms)
        return iri

    listed = patterns.nested().to_pylist()
    links = [tuple(element(n, *items) for n, items in enumerate(p, 1)) for p in listed]
    subjects = ["urn:ontomine:pattern:" + digest(link) for link in links]
    labels = [(Literal(alphabet.label(pattern)),) for pattern in listed]
    parts: dict[str, Column] = {
        MINE + "position": np.array([position for position, _ in elements.values()], np.int64),
        MINE + "item": [terms for _, terms in elements.values()],
    }
    return [
        Descriptions(kind, subjects, {LABEL: labels, MINE + "element": links, **more}),
        Descriptions(MINE + "Element", list(elements), parts),
    ]
