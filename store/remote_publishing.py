"""Replace our graphs in a remote store, all at once.

Triples go in batches to a staging graph, under stand-in predicates, so that no query for rules or
facts finds them there, even over the union of all graphs. One operation then empties the old graphs
and fills the new. Every update may be sent twice.
"""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from ontomine.base.errors import InputError, LimitError
from ontomine.base.progress import track
from ontomine.base.terms import MINE, Term, Triple, is_blank
from ontomine.store.convert import to_oxigraph
from ontomine.store.embedded import graph_name
from ontomine.store.remote import Endpoint

MAX_TRIPLES = 10_000_000  # the store holds them all in one transaction
PUBLICATION = f"<{MINE}publication>"
_SLOT, _GRAPH, _PREDICATE, _NODE, _BATCH = (
    f"<urn:ontomine:staging#{name}>" for name in ("slot", "graph", "predicate", "node", "batch")
)
_BLANKS_AT_ONCE = 200


def published_name(project: str, part: str) -> str:
    return graph_name(f"{project}:{part}" if project else part)


def check_size(triples: int) -> None:
    if triples > MAX_TRIPLES:
        raise LimitError(
            f"This is over {MAX_TRIPLES:,} triples, the limit for one transaction. Leave out the "
            "subscribers' data, or give the store's bulk loader the file of `ontomine export`."
        )


def publish(endpoint: Endpoint, parts: Mapping[str, Iterable[Triple]]) -> dict[str, int]:
    """The number of triples in each graph that changed, which is 0 for one that was withdrawn."""
    project = endpoint.settings.name
    graphs = {published_name(project, part): triples for part, triples in parts.items()}
    stage, listing = _Stage(endpoint), published_name(project, "publication")
    graphs[listing] = [(name, PUBLICATION[1:-1], stage.id) for name in (*graphs, listing)]
    _ours(endpoint, listing, graphs)
    stage.open()
    try:
        old = _ours(endpoint, listing, graphs)  # no earlier publisher can change them any more
        staged = stage.fill(graphs)
    except BaseException:
        hasty = replace(endpoint, settings=endpoint.settings.override(retries=0))
        with suppress(InputError):
            hasty.update(stage.removal)
        raise
    try:
        # After a timeout the store may still be at work, so the stage stays until the next time.
        endpoint.update(stage.swap(sorted({*old, *graphs})))
    except InputError as error:
        error.message += " The store has either the old results or the new. Publish again."
        raise
    endpoint.update(stage.removal)
    counts = {name: endpoint.count(f"GRAPH <{name}> {{ ?s ?p ?o }}") for name in graphs}
    arrived = endpoint.count(f"GRAPH <{listing}> {{ ?g {PUBLICATION} <{stage.id}> }}")
    if not arrived or sum(counts.values()) != staged:
        problem = "The store does not show what was sent. Another publish may have overtaken it."
        raise InputError(f"{problem} Publish again.", endpoint.place)
    return dict.fromkeys(old, 0) | counts


def _ours(endpoint: Endpoint, listing: str, wanted: Iterable[str]) -> list[str]:
    """The graphs of the last publication. Any other that is wanted has to be empty."""
    rows = endpoint.select(f"SELECT ?g WHERE {{ GRAPH <{listing}> {{ ?g {PUBLICATION} ?any }} }}")
    start = listing.removesuffix("publication")
    ours = sorted(name for row in rows if (name := row["g"].value).startswith(start))
    for name in wanted:
        if name not in ours and endpoint.count(f"GRAPH <{name}> {{ ?s ?p ?o }}"):
            remedy = "Drop it, or set another name under [store]."
            problem = f"The graph <{name}> has triples that `publish` did not write."
            raise InputError(f"{problem} {remedy}", endpoint.place)
    return ours


class _Stage:
    """A later publisher empties it, which takes away the mark that our swap depends on."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint, self.id = endpoint, f"urn:ontomine:publication:{secrets.token_hex(8)}"
        self.graph = f"<{published_name(endpoint.settings.name, 'staging')}>"
        self._mark = f"{self.graph} {PUBLICATION} <{self.id}>"
        self.removal = (
            f"DELETE {{ GRAPH {self.graph} {{ ?s ?p ?o }} }}"
            f" WHERE {{ GRAPH {self.graph} {{ {self._mark} . ?s ?p ?o }} }}"
        )
        self._blanks: dict[Term, str] = {}  # an IRI stands for each, as labels end with a request
        self._slots: dict[tuple[str, str], str] = {}  # a stand-in for each graph and predicate

    def open(self) -> None:
        self.endpoint.update(f"DROP SILENT GRAPH {self.graph}")
        self._insert([self._mark])
        if not self.endpoint.count(f"GRAPH {self.graph} {{ {self.graph} ?p <{self.id}> }}"):
            remedy = "Check that query and update under [store] are of one store, with no login."
            raise InputError(f"An update had no effect. {remedy}", self.endpoint.place)

    def fill(self, graphs: Mapping[str, Iterable[Triple]]) -> int:
        """The number of triples staged, as the store counts them."""
        lines, size = self._lines(graphs), self.endpoint.settings.batch_triples
        batches = 0
        for batch in track(iter(lambda: list(islice(lines, size)), []), "Sending"):
            check_size(batches * size)
            batches += 1
            self._insert([*batch, f"<{self.id}> {_BATCH} {batches}"])
        if self._blanks:
            self._make_blanks()
        staged = self._count(f"<{self.id}> {_SLOT} ?slot . ?s ?slot ?o")
        found = self._count(f"<{self.id}> {_BATCH} ?n"), self._count(f"?k {_NODE} ?node")
        if found != (batches, len(self._blanks)):
            problem = "Part of the upload is gone. Another publish may have begun."
            raise InputError(f"{problem} Nothing was replaced.", self.endpoint.place)
        return staged

    def swap(self, emptied: Iterable[str]) -> str:
        """One operation, as Virtuoso commits each operation of a request by itself.

        It also mixes a large one's deletions with its insertions, so what stays is not deleted.
        """
        old = " ".join(f"<{name}>" for name in emptied)
        return f"""DELETE {{ GRAPH ?old {{ ?a ?b ?c }} }} INSERT {{ GRAPH ?new {{ ?s ?p ?o }} }}
WHERE {{
  {{ VALUES ?old {{ {old} }} GRAPH {self.graph} {{ {self._mark} }} GRAPH ?old {{ ?a ?b ?c }}
    OPTIONAL {{ GRAPH {self.graph} {{
      ?kept {_PREDICATE} ?b ; {_GRAPH} ?old . <{self.id}> {_SLOT} ?kept . ?a ?kept ?c }} }}
    FILTER(!BOUND(?kept)) }}
  UNION
  {{ GRAPH {self.graph} {{ {self._mark} . <{self.id}> {_SLOT} ?slot .
      ?slot {_GRAPH} ?new ; {_PREDICATE} ?p . ?s ?slot ?o }} }}
}}"""

    def _make_blanks(self) -> None:
        """The store makes a blank node for each stand-in, and puts it in that one's place."""
        blanks, stage = iter(self._blanks.values()), f"GRAPH {self.graph}"
        while some := " ".join(islice(blanks, _BLANKS_AT_ONCE)):
            self.endpoint.update(
                f"INSERT {{ {stage} {{ ?k {_NODE} [] }} }} WHERE {{ VALUES ?k {{ {some} }}"
                f" FILTER NOT EXISTS {{ {stage} {{ ?k {_NODE} ?node }} }} }}"
            )
        for before, after in (("?k ?p ?o", "?node ?p ?o"), ("?s ?p ?k", "?s ?p ?node")):
            self.endpoint.update(
                f"DELETE {{ {stage} {{ {before} }} }} INSERT {{ {stage} {{ {after} }} }}"
                f" WHERE {{ {stage} {{ ?k {_NODE} ?node . {before} FILTER(?p != {_NODE}) }} }}"
            )

    def _lines(self, graphs: Mapping[str, Iterable[Triple]]) -> Iterator[str]:
        text = lru_cache(1 << 16)(self._text)
        for graph, triples in graphs.items():
            for subject, predicate, value in triples:
                if (slot := self._slots.get((graph, predicate))) is None:
                    slot = self._slots[graph, predicate] = f"<{self.id}:slot{len(self._slots)}>"
                    yield f"<{self.id}> {_SLOT} {slot}"
                    yield f"{slot} {_GRAPH} <{graph}>"
                    yield f"{slot} {_PREDICATE} {text(predicate)}"
                yield f"{text(subject)} {slot} {text(value)}"

    def _text(self, term: Term) -> str:
        if is_blank(term):
            return self._blanks.setdefault(term, f"<{self.id}:node{len(self._blanks)}>")
        return str(to_oxigraph(term))

    def _insert(self, lines: Iterable[str]) -> None:
        triples = " .\n".join(lines)
        self.endpoint.update(f"INSERT DATA {{ GRAPH {self.graph} {{\n{triples} }} }}")

    def _count(self, pattern: str) -> int:
        return self.endpoint.count(f"GRAPH {self.graph} {{ {pattern} }}")
