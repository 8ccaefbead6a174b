"""One partition's share of a report: small, picklable, and saved as one Arrow file."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from ontomine.base.terms import SH, Literal, Term, local_name
from ontomine.cases.cells import Cells, Numbers, Terms
from ontomine.cases.findings import Cause, Finding
from ontomine.cases.records import Cases, Naming, Origin
from ontomine.shapes import nodes
from ontomine.shapes.findings import FOCUS, Results
from ontomine.shapes.graph import Graph
from ontomine.shapes.terms import text
from ontomine.shapes.wording import RESULT

SUBSCRIBER = "subscriber"
ITSELF = "_:itself"  # in a cause's statements, the row's own node


@dataclass(frozen=True)
class Part:
    findings: Sequence[Results]  # their rows index `ids` and the origin's lines
    ids: pa.Array
    naming: Naming = field(default_factory=Naming)
    origin: Origin = field(default_factory=Origin)
    size: int = 0  # subscribers examined
    violating: int = 0  # rows with a Violation
    noun: str = SUBSCRIBER  # what a row is
    focus_counts: Mapping[str, int] = field(default_factory=dict)
    shapes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # → its name, its targets
    notes: Sequence[str] = ()
    idle: bool = False  # there are shapes or paths that cannot have checked anything

    def about(self, id: str) -> "Part":
        """With only the findings on one row."""
        rows = [row for row, other in enumerate(self.ids.to_pylist()) if other == id]
        picked = (f.pick(np.flatnonzero(np.isin(f.rows, rows))) for f in self.findings)
        findings = [f for f in picked if len(f.rows)]
        violating = any(f.cause.severity == "Violation" for f in findings)
        return replace(self, findings=findings, size=1, violating=int(violating))

    def save(self, path: Path) -> None:
        """Each array is a column of the only row; the rest is JSON in the schema."""
        arrays = [self.ids]

        def keep(array: Any) -> int | None:
            if array is not None:
                arrays.append(pa.array(array))
            return None if array is None else len(arrays) - 1

        def column(cells: Cells) -> list[Any]:
            terms = cells.datatype if isinstance(cells, Numbers) else list(map(_plain, cells.terms))
            return [keep(cells.values), terms]

        findings = [
            [
                astuple(f.cause),
                keep(f.rows),
                None if f.values is None else column(f.values),
                {property: column(cells) for property, cells in f.details.items()},
            ]
            for f in self.findings
        ]
        origin = self.origin
        header = vars(self) | {
            "findings": findings,
            "ids": None,
            "naming": astuple(self.naming),
            "origin": [origin.file, keep(origin.lines), origin.unit, dict(origin.columns)],
        }
        lists = [pa.LargeListArray.from_arrays([0, len(array)], array) for array in arrays]
        names = list(map(str, range(len(lists))))
        batch = pa.record_batch(lists, names, metadata={"part": json.dumps(header)})
        with pa.ipc.new_file(str(path), batch.schema) as file:
            file.write_batch(batch)

    @classmethod
    def load(cls, path: Path) -> "Part":
        """The arrays are mapped, and so are read only if they are used."""
        file = pa.ipc.open_file(pa.memory_map(str(path)))
        batch, header = file.get_batch(0), json.loads(file.schema.metadata[b"part"])

        def array(number: int | None) -> Any:
            return None if number is None else batch.column(number).values.to_numpy()

        def column(number: int, terms: Any) -> Cells:
            if isinstance(terms, str):
                return Numbers(array(number), None, terms)
            return Terms(array(number), None, list(map(_term, terms)))

        findings = [
            Results(
                _cause(*cause),
                array(rows),
                values and column(*values),
                {property: column(*cells) for property, cells in details.items()},
            )
            for cause, rows, values, details in header["findings"]
        ]
        name, lines, unit, columns = header["origin"]
        header["findings"], header["ids"] = findings, batch.column(0).values
        header["naming"] = Naming(*header["naming"])
        header["origin"] = Origin(name, array(lines), unit, columns)
        return cls(**header)


def _plain(term: Term) -> Any:
    return term if isinstance(term, str) else [term.lexical, term.datatype, term.language]


def _term(plain: Any) -> Term:
    return plain if isinstance(plain, str) else Literal(*plain)


def _cause(message: str, severity: str, found_by: Any, properties: Any, statements: Any) -> Cause:
    triples = tuple((subject, property, _term(value)) for subject, property, value in statements)
    return Cause(message, severity, found_by, tuple(properties), triples)


def summarise(cases: Cases, findings: Iterable[Finding], focus_counts: Mapping[str, int]) -> Part:
    """What a report needs of a partition: the findings of reader, shapes and axioms alike."""
    found = [_detached(Results.of(finding)) for finding in findings if len(finding.rows)]
    found = [results for results in _merged(found) if len(results.rows)]
    part = Part(found, cases.ids, cases.naming, cases.origin, len(cases), focus_counts=focus_counts)
    return _trimmed(part)


def of_graph(
    findings: Sequence[tuple[Graph, Sequence[Results]]],
    focus_counts: Mapping[str, int],
    shapes: Mapping[str, Sequence[str]],
    notes: Sequence[str],
    noun: str,
) -> Part:
    """The part for findings whose rows are codes in a graph."""
    found = [_detached(results) for _, some in findings for results in some]
    named = nodes.align([graph.nodes(r.rows) for graph, some in findings for r in some])
    every = np.concatenate([nodes.NOTHING, *(column.values for column in named)])
    used = np.unique(every)
    ids = pa.array([text(named[0].terms[code]) for code in used.tolist()], pa.string())
    for number, column in enumerate(named):
        rows = used.searchsorted(column.values)
        order = np.argsort(rows, kind="stable")
        found[number] = found[number].pick(order, rows[order])
    return _trimmed(
        Part(found, ids, noun=noun, focus_counts=focus_counts, shapes=shapes, notes=notes)
    )


def _trimmed(part: Part) -> Part:
    """With its violations counted and, where few rows have findings, without the others."""
    named = np.zeros(len(part.ids), np.bool_)
    violating = 0
    for grave in (True, False):
        for results in part.findings:
            if (results.cause.severity == "Violation") == grave:
                named[results.rows] = True
        violating = int(np.count_nonzero(named)) if grave else violating
    part = replace(part, violating=violating)
    if np.count_nonzero(named) > len(named) // 8:
        return part
    rows, lines = np.flatnonzero(named).astype(np.int32), part.origin.lines
    findings = [replace(f, rows=rows.searchsorted(f.rows).astype(np.int32)) for f in part.findings]
    origin = replace(part.origin, lines=None if lines is None else lines[rows])
    return replace(part, findings=findings, ids=part.ids.take(rows), origin=origin)


def _detached(results: Results) -> Results:
    """Without the long lists of terms that its columns share with the data."""

    def own(cells: Cells) -> Cells:
        return cells if isinstance(cells, Numbers) else nodes.compact(cells)

    cause, values = results.cause, results.values
    if values is not None and nodes.are_subscribers(values):
        itself = (RESULT, SH + "value", ITSELF)
        cause, values = replace(cause, statements=(*cause.statements, itself)), None
    details = {
        property: own(cells)
        for property, cells in results.details.items()
        if not (property == FOCUS and nodes.are_subscribers(cells))
    }
    return Results(cause, results.rows, None if values is None else own(values), details)


def _merged(findings: Sequence[Results]) -> Iterator[Results]:
    """A cell that the reader refuses is reported once, whatever shapes and axioms it breaks."""
    readers = [f for f in findings if f.cause.found_by == "reader"]
    repeated = [np.zeros(len(reader.rows), np.bool_) for reader in readers]
    for finding in (f for f in findings if f.cause.found_by != "reader"):
        left = np.ones(len(finding.rows), np.bool_)
        for reader, seen in zip(readers, repeated, strict=True):
            if _follows_from(reader.cause, finding.cause):
                left &= ~np.isin(finding.rows, reader.rows)
            theirs, ours = _overlap(reader, finding)
            seen[theirs] = True
            if len(ours := ours[left[ours]]):
                left[ours] = False
                yield replace(finding.pick(ours), cause=_joint(reader.cause, finding.cause))
        yield finding if left.all() else finding.pick(np.flatnonzero(left))
    for reader, seen in zip(readers, repeated, strict=True):
        yield reader.pick(np.flatnonzero(~seen)) if seen.any() else reader


def _follows_from(reader: Cause, other: Cause) -> bool:
    return other.found_by == "axiom" and other.properties == reader.properties


def _overlap(reader: Results, shape: Results) -> tuple[nodes.Index, nodes.Index]:
    first, second = reader.cause, shape.cause
    alike = (first.properties, first.severity) == (second.properties, second.severity)
    if not alike or second.found_by != "shape" or reader.values is None or shape.values is None:
        return nodes.NOTHING, nodes.NOTHING
    left: nodes.Index
    right: nodes.Index
    if np.array_equal(reader.rows, shape.rows) and np.diff(shape.rows).all():
        left = right = np.arange(len(shape.rows))  # one mistake in many rows needs no search
    else:
        left, right = nodes.join(reader.rows, shape.rows)
    equal = nodes.same(_spelt(reader.values, left), _spelt(shape.values, right))
    return left[equal], right[equal]


def _spelt(values: Cells, positions: nodes.Index) -> Terms:
    """The cells as they were typed: the reader refuses a text, and a shape the IRI made of it."""
    some = nodes.compact(nodes.take(values, positions))
    texts = [unquote(local_name(t)) if isinstance(t, str) else t.lexical for t in some.terms]
    return nodes.take(nodes.column(texts), some.values)


def _joint(reader: Cause, shape: Cause) -> Cause:
    """A message that the shape's author wrote is kept, and one that we made is not needed."""
    messages = (text(v) for _, p, v in shape.statements if p == SH + "resultMessage")
    own = next((m for m in messages if shape.message.startswith(m + " (")), None)
    message = f"{own} ({reader.message.removesuffix('.')})" if own else reader.message
    return replace(shape, message=message)
