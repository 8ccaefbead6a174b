"""Every finding of a report, as rows of a table or as SHACL results. Made only on request."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import pyarrow as pa

from ontomine.base import xsd
from ontomine.base.terms import MINE, SH, TYPE, Literal, Names, Term, Triple
from ontomine.cases.cells import Cells, Numbers
from ontomine.shapes.findings import FOCUS, MESSAGE, Results
from ontomine.shapes.part import ITSELF, SUBSCRIBER, Part
from ontomine.shapes.wording import RESULT

_TEXTS = ("subscriber", "message", "value", "property", "file")
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in _TEXTS),
        ("line", pa.int64()),
        ("column", pa.string()),
        ("node", pa.string()),
    ]
)
_COMPONENTS = {"reader": MINE + "ReadableValue", "axiom": MINE + "Consistency"}


def column_names(part: Part, results: Results) -> str:
    known = (part.origin.columns.get(property) for property in results.cause.properties)
    return ", ".join(dict.fromkeys(filter(None, known)))


def batches(part: Part, names: Names) -> Iterator[pa.RecordBatch]:
    """The violations in the order of the rows. `node` names what is not a subscriber."""
    grave = [results for results in part.findings if results.cause.severity == "Violation"]
    if not grave:
        return
    ids = part.ids.cast(pa.string())
    if part.noun != SUBSCRIBER:
        ids = pa.array(map(names.short, ids.to_pylist()), pa.string())
    table = pa.concat_tables(_rows(part, ids, results, names) for results in grave)
    # Several constraints can refuse one value in the same words.
    table = table.group_by(table.column_names, use_threads=False).aggregate([])
    order = [(name, "ascending") for name in ("row", *SCHEMA.names[1:])]
    yield from table.sort_by(order).select(SCHEMA.names).to_batches()


def _rows(part: Part, ids: pa.Array, results: Results, names: Names) -> pa.Table:
    rows, lines = results.rows, part.origin.lines

    def same(text: str) -> pa.Array:
        return pa.repeat(pa.scalar(text or None, pa.string()), len(rows))

    message = same(results.cause.message)
    if MESSAGE in results.details and "{" in results.cause.message:  # a template, filled in
        message = _texts(results.details[MESSAGE], names)
    return pa.table(
        {
            "subscriber": same("") if part.noun == "catalogue node" else ids.take(rows),
            "message": message,
            "value": same("") if results.values is None else _texts(results.values, names),
            "property": same(", ".join(map(names.short, results.cause.properties))),
            "file": same(part.origin.file),
            "line": pa.nulls(len(rows), pa.int64())
            if lines is None
            else lines[rows].astype(np.int64),
            "column": same(column_names(part, results)),
            "node": _texts(results.details[FOCUS], names) if FOCUS in results.details else same(""),
            "row": rows.astype(np.int64),
        }
    )


def _texts(cells: Cells, names: Names) -> pa.Array:
    if isinstance(cells, Numbers):
        return pa.array(cells.values).cast(pa.string())
    texts = [names.short(term) if isinstance(term, str) else term.lexical for term in cells.terms]
    return pa.array(texts, pa.string()).take(cells.values)


def validation_report(parts: Sequence[Part]) -> Iterator[Triple]:
    """The results of the shapes, and one for each other reason why a subscriber is set aside."""
    reported = [(part, results) for part in parts for results in _reported(part)]
    total = sum(len(results.rows) for _, results in reported)
    yield "_:report", TYPE, SH + "ValidationReport"
    yield "_:report", SH + "conforms", xsd.literal(total == 0)
    yield from (("_:report", SH + "result", f"{RESULT}{n}") for n in range(total))
    numbers = count()
    for part, results in reported:
        for position, id in enumerate(part.ids.take(results.rows).to_pylist()):
            yield from _result(results, position, part.naming.iri(id), f"{RESULT}{next(numbers)}")


def _reported(part: Part) -> Iterator[Results]:
    named = np.zeros(len(part.ids), np.bool_)
    for results in part.findings:
        if results.cause.found_by == "shape":
            named[results.rows] |= results.cause.severity == "Violation"
            if any(property == SH + "sourceShape" for _, property, _ in results.cause.statements):
                yield results
    for results in part.findings:
        if results.cause.found_by != "shape" and results.cause.severity == "Violation":
            yield results.pick(np.flatnonzero(~named[results.rows]))


def _result(results: Results, position: int, own: str, node: str) -> Iterator[Triple]:
    def fresh(term: Term) -> Term:
        if isinstance(term, str) and term.startswith(RESULT):
            return node + term.removeprefix(RESULT)
        return own if term == ITSELF else term

    cause = results.cause
    yield node, TYPE, SH + "ValidationResult"
    if FOCUS not in results.details:
        yield node, FOCUS, own
    for property, cells in results.details.items():
        yield node, property, cells.term(position)
    if results.values is not None:
        yield node, SH + "value", results.values.term(position)
    if cause.found_by == "shape":
        for subject, property, value in sorted(cause.statements, key=lambda t: t[0]):
            yield str(fresh(subject)), property, fresh(value)
        return
    yield node, SH + "resultSeverity", SH + "Violation"
    yield node, SH + "sourceConstraintComponent", _COMPONENTS[cause.found_by]
    yield node, MESSAGE, Literal(cause.message)
    if len(cause.properties) == 1:
        yield node, SH + "resultPath", cause.properties[0]
