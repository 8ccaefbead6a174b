"""Checks subscribers and the catalogue against a project's shapes."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ontomine.base.errors import suggest
from ontomine.base.terms import RDFS, SH, TYPE, Names, Term, Triple, local_name
from ontomine.base.text import listed
from ontomine.cases.bits import Bits, Mask
from ontomine.cases.findings import Finding
from ontomine.cases.records import Cases
from ontomine.ontology.signature import Offer
from ontomine.shapes import model
from ontomine.shapes.data import Data
from ontomine.shapes.evaluation import Evaluation
from ontomine.shapes.findings import Results
from ontomine.shapes.graph import Graph
from ontomine.shapes.model import Shape
from ontomine.shapes.nodes import Index
from ontomine.shapes.offers import Trials, late_violations
from ontomine.shapes.part import Part, of_graph
from ontomine.shapes.reach import Reach
from ontomine.shapes.reading import ShapesGraph
from ontomine.shapes.whole import Whole, check_graph
from ontomine.shapes.wording import shape_text, term_text

if TYPE_CHECKING:
    from ontomine.cases.sources import Source

_GATHERING = threading.Lock()
_UNDER = RDFS + "subPropertyOf"


@dataclass(frozen=True)
class Checked:
    findings: list[Finding]
    focus_counts: dict[str, int]  # by shape


class Validator:
    """The data graph is what is asserted: the catalogue and the records, with no inference.

    Without a `source`, the cases of each call are taken to be all the subscribers there are.
    """

    def __init__(
        self,
        shapes: Sequence[Triple],
        catalogue: Sequence[Triple],
        names: Names,
        subscriber_class: str,
        source: Source | None = None,
    ) -> None:
        self.shapes = ShapesGraph(shapes, names)
        self.graph = Graph(catalogue if shapes else ())
        classes = {subscriber_class, *self.graph.subclasses(subscriber_class)}
        classes.update(source.classes if source else ())
        self._reach = Reach(self.graph, classes, source.properties if source else None)
        halves = [self._reach.split(shape) for shape in self.shapes.targeting]
        self.local = [near for near, _ in halves if self._reach.has_local_targets(near)]
        self.crossing = [far for near, far in halves if far.constraints or near not in self.local]
        self._catalogue, self._subscriber_class = catalogue if shapes else (), subscriber_class
        self._source = source
        self._whole: Whole | None = None
        self._trials: dict[tuple[Offer, ...], Trials] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy on another machine does not read all partitions again."""
        if self._source is not None and self.crossing:
            self._gathered(())
        return vars(self) | {"_source": None, "_trials": {}}

    def on(self, source: Source) -> Validator:
        """The same shapes for other subscribers."""
        if source is self._source:
            return self
        shapes, names = self.shapes.triples, self.shapes.names
        return Validator(shapes, self._catalogue, names, self._subscriber_class, source)

    @property
    def single_valued(self) -> set[str]:
        """The properties of which the shapes allow a subscriber one value at most."""
        nested = (c.shapes[0] for s in self.local for c in s.constraints if c.kind == "property")
        return {
            shape.path
            for shape in (*self.local, *nested)
            if isinstance(shape.path, str) and shape.severity == SH + "Violation"
            if any(c.kind == "maxCount" and c.argument == 1 for c in shape.constraints)
        }

    @property
    def checks_late(self) -> bool:
        """Whether there are shapes that `would_violate` leaves to `violates`."""
        return bool(self.crossing)

    def check(self, cases: Cases) -> Checked:
        evaluation = Evaluation(self.shapes, Data(self.graph, cases))
        findings: list[Finding] = []
        focus_counts = {}
        for shape in self.local:
            focus = evaluation.data.targeted_rows(shape.targets)
            focus_counts[shape.node] = len(focus)
            for results in evaluation.results(shape, focus):
                everyone = len(focus) == len(cases)
                findings.append(
                    results if everyone else replace(results, rows=focus.values[results.rows])
                )
        if self.crossing:
            findings += self._gathered([cases]).findings(cases)
        return Checked(findings, focus_counts)

    def check_catalogue(self) -> Part:
        """The part of a report for all that is not a subscriber, with the notes on the shapes."""
        evaluation = Evaluation(self.shapes, Data(self.graph))
        findings, counts = _check_all(evaluation, self.local)
        parts = [(self.graph, findings)]
        if self.crossing:
            whole = self._gathered(())
            counts = whole.focus_counts | counts
            parts.append((whole.graph, whole.others))
        unknown = list(self._unknown_properties())
        notes = [*_notes(self.shapes), *unknown]
        if self.crossing:
            across = ", ".join(shape_text(shape, self.shapes.names) for shape in self.crossing)
            notes.append(f"Checked on all subscribers at once, which takes more memory: {across}.")
        described = _descriptions(self.shapes, self.graph)
        aimless = self.shapes.idle or (self.shapes.triples and not self.shapes.targeting)
        part = of_graph(parts, counts, described, notes, "catalogue node")
        return replace(part, idle=bool(aimless or unknown))

    def would_violate(self, cases: Cases, offers: Sequence[Offer]) -> Bits:
        """For each offer, the rows where taking it would break a local constraint."""
        key = tuple(offers)
        if key not in self._trials:
            shapes = [*self.local, *self._seen_from_holders()]
            self._trials[key] = Trials(self.shapes, self.graph, shapes, key)
        return self._trials[key].violations(cases)

    def violates(
        self, cases: Cases, rows: Index, offers: Sequence[Offer], among: Sequence[Offer] = ()
    ) -> Mask:
        """Whether each row, by taking its offer, would break a constraint that is not local.

        `among` are all offers, so that an exclusive one can replace the others of its kind.
        """
        if not self.crossing:
            return np.zeros(len(rows), np.bool_)
        whole = self._gathered([cases])
        iris = [cases.naming.iri(id) for id in cases.ids.take(rows).to_pylist()]
        return late_violations(whole, self.crossing, iris, offers, among or offers)

    def _gathered(self, given: Iterable[Cases]) -> Whole:
        with _GATHERING:
            if self._whole is None and self._source is not None:
                self._whole = Whole(self.shapes, self.crossing, self._catalogue, self._source.cases)
        return self._whole or Whole(self.shapes, self.crossing, self._catalogue, given)

    def _seen_from_holders(self) -> Iterator[Shape]:
        """A shape on the objects of a property, as a shape on whoever has the property."""
        for shape in self.crossing:
            for kind, property in shape.targets:
                if kind == "targetObjectsOf":
                    nested = model.Constraint("property", shapes=(shape,))
                    target = model.Target("targetSubjectsOf", property)
                    yield self._reach.split(Shape("_:", str(property), (nested,), (target,)))[0]

    def _unknown_properties(self) -> Iterator[str]:
        """Notes on paths with no values anywhere, by which most constraints are met."""
        if (supplied := self._reach.supplied) is None:
            return
        known, short = {TYPE, *self.graph.properties(), *supplied}, self.shapes.names.short
        paths = (p for s in model.within(*self.shapes.targeting) for p in model.properties(s.path))
        for property in dict.fromkeys(paths):
            if property in known or property.startswith("http://www.w3.org/"):
                continue
            start = f"The shapes use {short(property)}"
            if property not in self.graph.codes:
                near = suggest(short(property), map(short, known))
                yield f"{start}, which the ontology lacks.{near}"
            elif narrower := [
                short(p) for p in sorted(supplied) if property in self.graph.closure(p, _UNDER)
            ]:
                yield f"{start}, which has no values of its own. Name {listed(narrower)} instead."


def validate_graph(shapes: Sequence[Triple], graph: Graph, names: Names) -> Part:
    """Plain SHACL: a data graph against a shapes graph."""
    read = ShapesGraph(shapes, names)
    findings, counts = _check_all(Evaluation(read, Data(graph)), read.targeting)
    notes = list(_notes(read)) if shapes else ["The shapes file is empty, so nothing was checked."]
    return of_graph([(graph, findings)], counts, _descriptions(read, graph), notes, "node")


def _check_all(evaluation: Evaluation, shapes: list[Shape]) -> tuple[list[Results], dict[str, int]]:
    checked = {shape.node: check_graph(evaluation, shape) for shape in shapes}
    findings = [results for _, found in checked.values() for results in found]
    return findings, {node: count for node, (count, _) in checked.items()}


def delegating(shapes: ShapesGraph) -> list[Shape]:
    """The shapes that pySHACL checks, in whole or in part."""
    used = model.within(*shapes.targeting)
    return [s for s in used if any(c.kind == model.DELEGATED for c in s.constraints)]


def _descriptions(shapes: ShapesGraph, graph: Graph) -> dict[str, tuple[str, str]]:
    """For each shape with targets, its name and what to say if it turns out to target nothing."""

    def aim(kind: str, term: Term) -> str:
        name = term_text(term, shapes.names)
        return f"sh:{kind} {name}" + ("" if term in graph.codes else _namesake(term, graph))

    return {
        shape.node: (shape_text(shape, shapes.names), ", ".join(aim(*t) for t in shape.targets[:5]))
        for shape in shapes.targeting
    }


def _namesake(term: Term, graph: Graph) -> str:
    name = local_name(str(term)).casefold()
    iris = (other for other in graph.terms if isinstance(other, str))
    twin = next((iri for iri in iris if local_name(iri).casefold() == name), None)
    return f" (did you mean <{twin}>?)" if twin else ""


def _notes(shapes: ShapesGraph) -> Iterator[str]:
    def listing(some: Iterable[Shape]) -> str:
        return ", ".join(shape_text(shape, shapes.names) for shape in some)

    if shapes.triples and not shapes.targeting:
        yield f"No shape has a target, so nothing was checked. The sh: prefix must be <{SH}>."
    if shapes.idle:
        yield f"Not checked, for want of a target such as sh:targetClass: {listing(shapes.idle)}."
    if any(property == SH + "rule" for _, property, _ in shapes.triples):
        yield "The shapes have sh:rule, which is not applied."
    if slow := delegating(shapes):
        yield f"On the slow road, through pySHACL: {listing(slow)}."
