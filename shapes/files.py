"""Plain SHACL on two RDF files, with no project."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, count
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from ontomine.base.errors import InputError
from ontomine.base.terms import OWL, STANDARD_PREFIXES, Names, Term, is_blank
from ontomine.shapes.graph import Graph
from ontomine.shapes.report import Report
from ontomine.shapes.validator import validate_graph
from ontomine.store import files
from ontomine.store.convert import from_oxigraph

_STREAM_FROM = 1 << 22  # bytes


def validate_files(data: Path, shapes: Path) -> tuple[Report, Names]:
    document = files.parse(shapes)
    prefixes = document.prefixes
    if data.samefile(shapes):
        graph = Graph(document.triples)
    elif data.stat().st_size < _STREAM_FROM:
        small = files.parse(data)
        graph, prefixes = Graph(small.triples), small.prefixes | prefixes
    else:
        graph = stream_graph(data)
    names = Names(STANDARD_PREFIXES | prefixes)
    try:
        part = validate_graph(document.triples, graph, names)
    except InputError as error:
        error.place = error.place or str(shapes)
        raise
    imports = [f"<{value}>" for _, p, value in document.triples if p == OWL + "imports"]
    if imports:
        note = f"Imports are followed only in a project, so not read: {', '.join(imports)}."
        part = replace(part, notes=[*part.notes, note])
    return Report([part]), names


def stream_graph(path: Path) -> Graph:
    """A graph of any size, at the cost of its distinct terms and two numbers a triple."""
    numbers: dict[Any, int] = defaultdict(count().__next__)
    quads = files.stream(path)
    parts = chain.from_iterable(map(attrgetter("subject", "predicate", "object"), quads))
    table = np.fromiter(map(numbers.__getitem__, parts), np.int32).reshape(-1, 3)
    terms = [_own(from_oxigraph(node)) for node in numbers]
    graph = Graph()
    codes = graph.intern(terms)
    order = np.argsort(table[:, 1], kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(table[order, 1])) + 1) if len(table) else []
    graph.add(
        {str(terms[table[r[0], 1]]): [(codes[table[r, 0]], codes[table[r, 2]])] for r in runs}
    )
    return graph


def _own(term: Term) -> Term:
    """Blank nodes are kept apart from those of the shapes and the report."""
    return f"_:data{str(term)[2:]}" if is_blank(term) else term
