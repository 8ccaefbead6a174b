"""The slow road: pySHACL checks SPARQL constraints and recursive shapes, a node at a time."""

import logging
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyshacl
import rdflib
from pyshacl.graph_abstraction import DataGraph
from rdflib.plugins.sparql import algebra, parser

from ontomine.base.errors import InputError
from ontomine.base.terms import OWL, SH, TYPE, Literal, Names, Term, Triple, is_blank, local_name
from ontomine.cases.cells import Cells, Terms
from ontomine.shapes import nodes
from ontomine.shapes.findings import FOCUS, MESSAGE, Results
from ontomine.shapes.graph import Graph
from ontomine.shapes.model import CORE_PARAMETERS, Constraint, Shape
from ontomine.shapes.reading import TARGETS, ShapesGraph
from ontomine.shapes.wording import RESULT, cause, preferred, shape_text
from ontomine.store.convert import from_rdflib, to_graph, to_rdflib

_ONE_AT_A_TIME = threading.Lock()  # rdflib's query parser is not thread-safe
_BATCH = 10_000  # focus nodes; pySHACL holds its whole report several times over
_MAX_DEPTH = 100
_KIND = ("sourceShape", "sourceConstraintComponent", "sourceConstraint", "resultPath")

Said = dict[str, Term]  # one result, by the local names of its properties


def delegate(
    shapes: ShapesGraph, shape: Shape, constraint: Constraint, graph: Graph, focus: Cells
) -> Iterator[Results]:
    """The results of what `constraint` leaves to pySHACL; rows are positions in `focus`."""
    focus = nodes.compact(focus)
    triples = list(_without_the_compiled(shapes, shape, constraint))
    kinds: dict[tuple[Any, ...], list[tuple[int, Said]]] = defaultdict(list)
    codes = range(len(focus.terms))
    batches = [codes[start : start + _BATCH] for start in codes[::_BATCH]]
    while batches:
        batch = batches.pop()
        asked = {focus.terms[code]: code for code in batch}
        targets = [(shape.node, SH + "targetNode", node) for node in asked]
        found = _validate(shapes, shape, [*triples, *targets], graph)
        if len(batch) > 1 and any(_is_nested(shapes, shape, said) for said in found):
            batches += batch[: len(batch) // 2], batch[len(batch) // 2 :]
            continue
        for said in found:
            kind = (*(said.get(name) for name in _KIND), "value" in said)
            kinds[kind].append((asked.get(said["focusNode"], batch[0]), said))
    for kind in sorted(kinds, key=repr):
        yield _results(shapes, sorted(kinds[kind], key=lambda r: (r[0], repr(r[1]))), focus)


def _is_nested(shapes: ShapesGraph, shape: Shape, said: Said) -> bool:
    """Such a result names a linked node, and not the focus node that led to it."""
    source = said["sourceShape"]
    if shape.path is None and source == shape.node:
        return False
    parents = [shapes.shapes[p] for p in shapes.parents.get(source, ()) if p in shapes.shapes]
    descends = shape.path is None or bool(shapes.values(shape.node, "property"))
    return descends and any(parent.path is not None for parent in parents)


def _without_the_compiled(
    shapes: ShapesGraph, shape: Shape, constraint: Constraint
) -> Iterator[Triple]:
    """The shapes graph with no targets, and with no constraint that is checked on columns."""
    whole = constraint.argument is None
    dropped = {*TARGETS, *(() if whole else set(CORE_PARAMETERS) - set(constraint.argument))}
    for subject, property, value in shapes.triples:
        if subject in shapes.shapes:
            ours = property.startswith(SH)
            if property == TYPE or (ours and property.removeprefix(SH) in dropped):
                continue
            if ours and not whole and subject != shape.node and property != SH + "path":
                continue
        yield subject, property, value
        if property == SH + "prefixes":  # pySHACL does not follow imports to declarations
            imports = Graph(triple for triple in shapes.triples if triple[1] == OWL + "imports")
            yield from ((subject, property, i) for i in imports.closure(value, OWL + "imports"))


def _validate(shapes: ShapesGraph, shape: Shape, triples: list[Triple], graph: Graph) -> list[Said]:
    place = f"The shape {shape_text(shape, shapes.names)}"
    quiet = logging.Logger("pyshacl", logging.CRITICAL)
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        data = DataGraph.from_rdflib(_Offline(graph, shapes.names))
        options = {"inplace": True, "logger": quiet, "max_validation_depth": _MAX_DEPTH}
        try:
            run = pyshacl.Validator(data, shacl_graph=to_graph(triples), options=options)
            report = run.run()[1]
        except Exception as error:  # rdflib and pySHACL have no common kind for a faulty query
            reason = str(getattr(error, "message", error)).strip().partition("\n")[0]
            raise InputError(
                f"{place} cannot be checked: {reason.rstrip('.')}. Correct it."
            ) from error
    return [
        {local_name(str(p)): from_rdflib(o) for p, o in sorted(report.predicate_objects(result))}
        for result in report.objects(None, rdflib.SH.result)
    ]


def _results(shapes: ShapesGraph, found: list[tuple[int, Said]], focus: Terms) -> Results:
    first = found[0][1]
    source, component = shapes.shapes[str(first["sourceShape"])], str(first[_KIND[1]])
    query, written = first.get("sourceConstraint"), first.get("resultPath", "_:")
    messages = [m for m in shapes.values(query or "", "message") if isinstance(m, Literal)]
    standard = f"{shape_text(source, shapes.names)} has {shapes.names.short(component)} unmet."
    more = [] if query is None else [(RESULT, SH + "sourceConstraint", query)]
    path = source.path if is_blank(written) else str(written)
    common = cause(source, component, path, preferred(tuple(messages)) or standard, *more)
    details = {FOCUS: nodes.column(said["focusNode"] for _, said in found)}
    if not source.messages and all("resultMessage" in said for _, said in found):
        details[MESSAGE] = nodes.column(said["resultMessage"] for _, said in found)
        common = replace(common, statements=tuple(t for t in common.statements if t[1] != MESSAGE))
    values = nodes.column(said["value"] for _, said in found) if "value" in first else None
    codes = np.array([code for code, _ in found], np.int32)
    rows, positions = nodes.join(focus.values, codes)
    return Results(common, codes, values, details).pick(positions, rows)


class _Columns(rdflib.store.Store):
    """Our graph as rdflib reads one, without a copy."""

    context_aware = graph_aware = True  # pySHACL wraps every store in a dataset

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.graph = graph

    def __len__(self, context: Any = None) -> int:
        return len(self.graph)

    def triples(self, pattern: Any, context: Any = None) -> Iterator[Any]:
        subject, predicate, value = pattern
        graph, inverse = self.graph, subject is None and value is not None
        known = value if inverse else subject
        for property in graph.properties() if predicate is None else [str(predicate)]:
            if known is None:
                starts = graph.starts(property)
            else:
                starts = np.array([graph.codes.get(from_rdflib(known), -1)])
            ends, link = graph.step(starts, property, inverse), rdflib.URIRef(property)
            for start, end in zip(starts[ends.row_numbers()], ends.values, strict=True):
                near, far = to_rdflib(graph.terms[start]), to_rdflib(graph.terms[end])
                if inverse or value is None or far == value:
                    yield (far, link, near) if inverse else (near, link, far), iter(())


class _Offline(rdflib.Graph):
    """Queries may use the prefixes of the files without declaring them, as in pySHACL itself."""

    def __init__(self, graph: Graph, names: Names) -> None:
        super().__init__(_Columns(graph), bind_namespaces="none")
        self.prefixes = tuple(names.prefixes.items())

    def query(self, query_object: Any, *arguments: Any, **options: Any) -> Any:
        return super().query(_prepared(query_object, self.prefixes), *arguments, **options)


@lru_cache(maxsize=256)
def _prepared(text: str, prefixes: tuple[tuple[str, str], ...]) -> Any:
    """Parsed once, and refused if it would open a connection or a file."""
    tree = parser.parseQuery(text)
    algebra.traverse(tree[1], _refuse_outside_data)
    return algebra.translateQuery(tree, initNs=dict(prefixes))


def _refuse_outside_data(node: Any) -> None:
    if getattr(node, "name", None) in ("ServiceGraphPattern", "DatasetClause"):
        raise InputError("A SPARQL constraint may not use SERVICE or FROM.")
