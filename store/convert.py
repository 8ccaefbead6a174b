"""Between our terms and those of Oxigraph and rdflib. Literals stay as they were written."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from ontomine.base.errors import InputError
from ontomine.base.terms import RDF, XSD, Literal, Term, Triple

if TYPE_CHECKING:
    import rdflib


def from_oxigraph(node: Any) -> Term:
    if isinstance(node, ox.NamedNode):
        return node.value
    if isinstance(node, ox.Literal):
        return Literal(node.value, node.datatype.value, node.language or "")
    if isinstance(node, ox.BlankNode):
        return "_:" + node.value
    raise InputError(f"The triple term {node} is RDF 1.2, which OWL lacks. Use an annotation.")


def to_oxigraph(term: Term) -> Any:
    if isinstance(term, str):
        return ox.BlankNode(term[2:]) if term.startswith("_:") else ox.NamedNode(term)
    if term.language:
        return ox.Literal(term.lexical, language=term.language)
    return ox.Literal(term.lexical, datatype=ox.NamedNode(term.datatype))


def from_rdflib(node: Any) -> Term:
    import rdflib

    if isinstance(node, rdflib.Literal):
        if node.language:
            return Literal(str(node), RDF + "langString", node.language.lower())
        return Literal(str(node), str(node.datatype or XSD + "string"))
    return f"_:{node}" if isinstance(node, rdflib.BNode) else str(node)


def to_rdflib(term: Term) -> Any:
    import rdflib

    if isinstance(term, str):
        return rdflib.BNode(term[2:]) if term.startswith("_:") else rdflib.URIRef(term)
    if term.language or term.datatype == XSD + "string":
        return rdflib.Literal(term.lexical, lang=term.language or None)
    return rdflib.Literal(term.lexical, datatype=term.datatype, normalize=False)


def graph_triples(graph: "rdflib.Graph") -> Iterator[Triple]:
    for subject, predicate, value in graph.triples((None, None, None)):
        yield str(from_rdflib(subject)), str(predicate), from_rdflib(value)


def to_graph(triples: Iterable[Triple], prefixes: Mapping[str, str] = {}) -> "rdflib.Graph":
    import rdflib

    graph = rdflib.Graph()
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace, replace=True)
    graph.addN((to_rdflib(s), to_rdflib(p), to_rdflib(o), graph) for s, p, o in triples)
    return graph
