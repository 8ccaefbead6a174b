"""A small store with just the triples that a query can touch, for Oxigraph to evaluate it on."""

from collections.abc import Iterator, Sequence

import pyoxigraph as ox

from ontomine.base.errors import LimitError
from ontomine.query.algebra import Path, Pattern, Query, is_variable, steps, walk
from ontomine.query.dictionary import as_bytes, glue
from ontomine.query.matching import SUBSCRIBERS, Matcher, View
from ontomine.query.paths import can_be_empty
from ontomine.query.tables import UNIT, Codes, Table, factorise

MAX_TRIPLES = 2_000_000
EVERYTHING = Pattern("?s", "?p", "?o")
_VIEW = View(variable="?g")


def needs(query: Query, matcher: Matcher) -> list[Pattern]:
    """Plain patterns that between them match every triple that the answer depends on."""
    found = []
    for part in walk(query.select):
        if not isinstance(part, Pattern):
            continue
        if isinstance(part.predicate, str):
            slots = zip(
                (part.subject, part.predicate, part.object), ("?s", "?p", "?o"), strict=True
            )
            found.append(Pattern(*(free if is_variable(slot) else slot for slot, free in slots)))
            continue
        for step in steps(part.predicate):
            if isinstance(step, str) or step.operator == "!":
                found.append(EVERYTHING if isinstance(step, Path) else Pattern("?s", step, "?o"))
        if can_be_empty(part.predicate):  # it then matches any term that is in a triple
            ends = [end for end in (part.subject, part.object) if not is_variable(end)]
            found += [Pattern(ends[0], "?p", "?o")] if ends else [EVERYTHING]
            described = ends and matcher.stored(ends[0], None, None).size
            found += [Pattern("?s", "?p", ends[0])] if ends and not described else []
    return [EVERYTHING] if EVERYTHING in found else list(dict.fromkeys(found))


def sliced(patterns: Sequence[Pattern], matcher: Matcher) -> ox.Store:
    held, size = [], 0
    for pattern in patterns:
        for table in matcher.match(UNIT, pattern, _VIEW):
            held.append((pattern, table))
            size += table.size
            _check(size)
    store = ox.Store()
    for graph in (*matcher.store.named_graphs(), ox.NamedNode(SUBSCRIBERS[1:-1])):
        store.add_graph(graph)
    for pattern, table in held:
        store.extend(_quads(pattern, table, matcher))
    return store


def description(resources: Codes, matcher: Matcher, view: View) -> Iterator[ox.Triple]:
    """What is said of each resource, and of the blank nodes that this leads to."""
    seen: set[int] = set()
    waiting, size = factorise(resources)[0], 0
    while len(waiting):
        blanks = []
        for table in matcher.match(Table({"?s": waiting}, len(waiting)), EVERYTHING, view):
            _check(size := size + table.size)
            for quad in _quads(EVERYTHING, table, matcher):
                yield quad.triple
                blanks += [str(quad.object)] if isinstance(quad.object, ox.BlankNode) else []
        fresh = [
            text for text in dict.fromkeys(blanks) if matcher.dictionary.code(text) not in seen
        ]
        waiting = matcher.dictionary.codes(fresh)
        seen.update(waiting.tolist())


def _quads(pattern: Pattern, table: Table, matcher: Matcher) -> Iterator[ox.Quad]:
    slots = (pattern.subject, str(pattern.predicate), pattern.object, "?g")
    texts = [matcher.dictionary.texts(table[s], "") if is_variable(s) else s for s in slots]
    lines = glue(*(piece for text in texts for piece in (text, " ")), ".\n")
    return ox.parse(as_bytes(lines), ox.RdfFormat.N_QUADS, lenient=True)


def _check(triples: int) -> None:
    if triples > MAX_TRIPLES:
        raise LimitError(
            f"The query needs more than {MAX_TRIPLES:,} triples at once. Name the subscribers or "
            "properties that it is about, or write it without DESCRIBE, a negated path, and MINUS "
            "or a subquery inside EXISTS. `ontomine export` writes the whole graph for another "
            "store."
        )
