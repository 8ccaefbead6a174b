"""The store and the subscriber graph, as one dataset for SPARQL."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyoxigraph as ox

from ontomine.base.errors import suggest
from ontomine.base.partitions import Partitions
from ontomine.base.terms import TYPE, Names, Triple
from ontomine.cases.context import Context
from ontomine.query import slices
from ontomine.query.algebra import Graph, Pattern, Query, Scope, is_variable, steps, walk
from ontomine.query.answers import Answer
from ontomine.query.dictionary import as_bytes, glue, node, subject_texts
from ontomine.query.evaluation import Evaluator, is_supported
from ontomine.query.expressions import Calculator
from ontomine.query.matching import SUBSCRIBERS, Matcher, View
from ontomine.query.parser import parse
from ontomine.query.subscribers import GRAPH, HAS, SubscriberGraph
from ontomine.query.syntax import Prologue
from ontomine.query.tables import BATCH_ROWS, UNBOUND, Table, concatenate, factorise, hold
from ontomine.store.convert import to_oxigraph

if TYPE_CHECKING:
    from ontomine.cases.sources import Source
    from ontomine.reasoning.reasoner import Reasoner
    from ontomine.store.embedded import Store

MAX_CONSTRUCTED = 1_000_000  # solutions
_TERMS_KEPT = 2_000_000  # between queries


class Dataset:
    """It remembers what it has read, so a store that has changed needs a new one."""

    def __init__(
        self,
        store: Store,
        population: Context,
        reasoner: Reasoner | None,
        names: Names,
        source: Source | None,
    ) -> None:
        self.store, self.population, self.reasoner = store, population, reasoner
        self.names, self.source = names, source
        self.subscribers = SubscriberGraph(population, reasoner, source)
        self._matcher: Matcher | None = None

    @staticmethod
    def without_subscribers(store: Store, names: Names) -> Dataset:
        return Dataset(store, Context((), Partitions([]), 0, ""), None, names, None)

    @property
    def matcher(self) -> Matcher:
        if self._matcher is None or len(self._matcher.dictionary) > _TERMS_KEPT:
            self._matcher = Matcher(self.store.oxigraph, self.subscribers)
        return self._matcher

    def parse(self, text: str, scope: Scope | None = None, base: str | None = None) -> Query:
        """A scope takes the place of the query's own FROM and FROM NAMED."""
        query = parse(text, Prologue(self.names.prefixes, base))
        return query if scope is None else replace(query, scope=scope)

    def query(self, query: str | Query) -> Answer:
        query = self.parse(query) if isinstance(query, str) else query
        matcher = self.matcher
        if query.form != "DESCRIBE" and (store := self._store_for(query, matcher)) is not None:
            return Answer.of_oxigraph(_run(query, store))
        if query.form == "ASK":
            first = replace(query.select, limit=1 if query.select.limit != 0 else 0)
            return Answer.of_boolean(any(_evaluator(query, matcher).select(first)))
        if query.form == "SELECT":
            tables = hold(_evaluator(query, matcher).select(query.select))
            return Answer.of_tables(query.select.projection, tables, matcher.dictionary)
        table = concatenate(hold(self.solutions(query, matcher), MAX_CONSTRUCTED))
        if query.form == "CONSTRUCT":
            calculator = Calculator(matcher.dictionary, query.prologue)
            return Answer.of_triples(calculator.run(f"CONSTRUCT {query.template}", table))
        named = matcher.dictionary.codes([t for t in query.described if not is_variable(t)])
        resources = np.concatenate([named, *table.columns.values()])
        view = View(query.scope.default)
        return Answer.of_triples(slices.description(resources[resources != UNBOUND], matcher, view))

    def unknown_names(self, query: Query) -> Iterator[str]:
        """A sentence for each property, class or attribute in a pattern that no graph has."""
        asked = []
        for part in walk(query.select):
            if isinstance(part, Pattern):
                named = [part.object] if str(part.predicate)[1:-1] in (TYPE, HAS) else []
                asked += [*steps(part.predicate), *named]
        graph, stored = self.subscribers, self.store.oxigraph.quads_for_pattern
        known = {*graph.predicates, *graph.other_classes, *self.population.index}
        iris = (each[1:-1] for each in asked if isinstance(each, str) and each[0] == "<")
        for iri in dict.fromkeys(iris):
            if iri in known or iri.startswith("http://www.w3.org/"):  # which any graph may lack
                continue
            term = ox.NamedNode(iri)
            places = ((term, None, None), (None, term, None), (None, None, term))
            if not any(any(stored(*place)) for place in places):
                terms = (term for quad in stored(None, None, None) for term in quad)
                used = {term.value for term in terms if isinstance(term, ox.NamedNode)}
                name = self.names.short(iri)
                remedy = suggest(name, map(self.names.short, known | used))
                yield f"{name} is in no graph, so nothing matches it.{remedy}"

    def solutions(self, query: Query, matcher: Matcher) -> Iterator[Table]:
        """The query's solutions as codes of the matcher's dictionary, streamed where possible."""
        if is_supported(query.select):
            yield from _evaluator(query, matcher).select(query.select)
            return
        text, variables = query.text, query.select.projection
        if query.form != "SELECT":
            text = f"{query.prologue.text} SELECT {' '.join(variables) or '*'} {query.body}"
        answer = _run(replace(query, text=text), self._store_for(query, matcher))
        while rows := list(islice(answer, BATCH_ROWS)):
            texts = {v: [row[v[1:]] and str(row[v[1:]]) for row in rows] for v in variables}
            yield Table({v: matcher.dictionary.cells(texts[v]) for v in variables}, len(rows))

    def _store_for(self, query: Query, matcher: Matcher) -> ox.Store | None:
        """The store on which Oxigraph answers by itself, or None if the columns do."""
        needed = slices.needs(query, matcher)
        named = any(isinstance(part, Graph) for part in walk(query.select))
        seen = View(query.scope.default).has_subscribers and any(map(matcher.touches, needed))
        if not (seen or (named and View(query.scope.named).has_subscribers)):
            return matcher.store
        return None if is_supported(query.select) else slices.sliced(needed, matcher)

    def graphs(self) -> list[str]:
        return sorted({*self.store.graphs(), GRAPH})

    def triples(self) -> Iterator[Triple]:
        """The whole graph, with literals as they were written."""
        yield from dict.fromkeys(t for g in self.store.graphs() for t in self.store.triples(g))
        yield from self.subscribers.triples()

    def quads(self) -> Iterator[bytes]:
        """The whole graph as N-Quads, in pieces."""
        seen: set[Triple] = set()
        for graph in self.store.graphs():
            new = [triple for triple in self.store.triples(graph) if triple not in seen]
            seen.update(new)
            quads = (ox.Quad(*map(to_oxigraph, (*triple, graph))) for triple in new)
            yield ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""
        current, subjects = None, pa.array([])
        for block, predicate, part in self.subscribers.columns():
            if block is not current:
                current, subjects = block, subject_texts(block.ids, self.population.naming)
            used, places = factorise(part.values.astype(np.int64))
            terms = (to_oxigraph(part.terms[number]) for number in used.tolist())
            ends = pa.array([f" <{predicate}> {t} {SUBSCRIBERS} .\n" for t in terms], pa.string())
            rows = part.row_numbers()
            for start in range(0, len(part), BATCH_ROWS):
                some = slice(start, start + BATCH_ROWS)
                yield as_bytes(glue(subjects.take(rows[some]), ends.take(places[some])))


def _evaluator(query: Query, matcher: Matcher) -> Evaluator:
    calculator = Calculator(matcher.dictionary, query.prologue)
    return Evaluator(matcher, calculator, View(query.scope.default), query.scope.named)


def _run(query: Query, store: ox.Store | None) -> Any:
    default, named = query.scope.default, query.scope.named
    return replace(query.prologue, text="").run(
        query.text,
        store,
        use_default_graph_as_union=default is None,
        default_graph=None if default is None else list(map(node, dict.fromkeys(default))),
        named_graphs=None if named is None else list(map(node, dict.fromkeys(named))),
    )
