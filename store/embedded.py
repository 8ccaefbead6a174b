"""The embedded triple store: named graphs, with Oxigraph for SPARQL."""

from collections.abc import Iterable
from threading import Lock

import pyoxigraph as ox

from ontomine.base.terms import Triple
from ontomine.store.convert import to_oxigraph


def graph_name(part: str) -> str:
    return f"urn:ontomine:graph:{part}"


class Store:
    """Oxigraph respells literals (`007` as `7`, xsd:int as xsd:integer) and forgets their order.

    So each graph is also kept as it was written, and Oxigraph indexes it when SPARQL first asks.
    """

    def __init__(self) -> None:
        self._graphs: dict[str, dict[Triple, None]] = {}
        self._oxigraph = ox.Store()
        self._indexed: dict[Triple, str] = {}  # the one graph under which Oxigraph has a triple
        self._behind = False
        self._lock = Lock()

    def add(self, graph: str, triples: Iterable[Triple]) -> None:
        added = dict.fromkeys(triples)
        with self._lock:
            self._graphs.setdefault(graph, {}).update(added)
            self._behind = True

    def replace(self, graph: str, triples: Iterable[Triple]) -> None:
        new = dict.fromkeys(triples)
        with self._lock:
            self._oxigraph.remove_graph(ox.NamedNode(graph))
            for triple in self._graphs.get(graph, ()):
                if self._indexed.get(triple) == graph:
                    del self._indexed[triple]
            self._graphs[graph] = new
            self._behind = True

    def triples(self, graph: str) -> list[Triple]:
        """The graph as it was written, and in that order."""
        return list(self._graphs.get(graph, ()))

    def graphs(self) -> list[str]:
        return sorted(self._graphs)

    @property
    def oxigraph(self) -> ox.Store:
        """A triple that several graphs state is in only one, so that the union has it once."""
        with self._lock:
            if self._behind:
                for graph, triples in self._graphs.items():
                    self._index(graph, [t for t in triples if t not in self._indexed])
                self._behind = False
        return self._oxigraph

    def _index(self, graph: str, triples: list[Triple]) -> None:
        name = ox.NamedNode(graph)
        self._oxigraph.extend(
            ox.Quad(to_oxigraph(s), ox.NamedNode(p), to_oxigraph(o), name) for s, p, o in triples
        )
        self._indexed.update(dict.fromkeys(triples, graph))
