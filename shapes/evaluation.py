"""SHACL Core on columns: each constraint is checked for all focus nodes at once."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ontomine.base.terms import Literal
from ontomine.cases.bits import Mask
from ontomine.cases.cells import Cells, Terms
from ontomine.shapes import model, nodes, terms
from ontomine.shapes.data import Data
from ontomine.shapes.findings import FOCUS, Results
from ontomine.shapes.model import Constraint, Path, Shape
from ontomine.shapes.nodes import Index, Values
from ontomine.shapes.reading import ShapesGraph
from ontomine.shapes.wording import broken

VALUE_TESTS = frozenset({*model.TERM_TESTS, *model.LOGICAL, "class"})
Faults = Iterator[tuple[Index, Cells | None]]  # focus nodes by position, and the value of each


class Evaluation:
    def __init__(self, shapes: ShapesGraph, data: Data) -> None:
        self.shapes, self.data = shapes, data

    def results(self, shape: Shape, focus: Cells) -> Iterator[Results]:
        """The rows of the results are positions in `focus`."""
        if not len(focus) or not shape.constraints:
            return
        values = self.data.follow(focus, shape.path)
        for constraint in shape.constraints:
            if constraint.kind == "property":
                for part in values:
                    yield from self._nested(constraint.shapes[0], part, shape.path is not None)
            elif constraint.kind == "closed":
                yield from self._closed(shape, constraint, values)
            elif constraint.kind == model.DELEGATED:
                from ontomine.shapes.delegation import delegate

                yield from delegate(self.shapes, shape, constraint, self.data.graph, focus)
            else:
                faults = self._faults(constraint, focus, values)
                yield from self._report(shape, constraint, shape.path, faults)

    def conforming(self, shape: Shape, part: Cells) -> Mask:
        def judge(focus: Cells) -> Mask:
            good = np.ones(len(focus), np.bool_)
            for results in self.results(shape, focus):
                good[results.rows] = False
            return good

        return nodes.per_node(part, judge)

    def passing(self, constraint: Constraint, part: Cells) -> Mask:
        """Which values meet one of VALUE_TESTS, or count towards a qualified count."""
        kind = constraint.kind
        if kind in model.TERM_TESTS:
            return terms.passing(constraint, part)
        if kind == "class":
            instances = partial(self.data.are_instances, class_=constraint.argument)
            return nodes.per_node(part, instances)
        verdicts = [self.conforming(shape, part) for shape in constraint.shapes]
        met = sum(verdicts, np.zeros(len(part), np.int32))
        if kind in model.QUALIFIED:
            return np.asarray(verdicts[0] & (met == 1))
        if kind == "or":
            return met > 0
        return np.asarray(met == {"not": 0, "xone": 1}.get(kind, len(verdicts)))

    def _faults(self, constraint: Constraint, focus: Cells, values: Values) -> Faults:
        kind, argument = constraint.kind, constraint.argument
        if kind in VALUE_TESTS:
            for part in values:
                yield from _failing(part, self.passing(constraint, part))
        elif kind in model.PAIRS:
            yield from _pair_faults(kind, values, self.data.step(focus, argument))
        elif kind == "uniqueLang":
            yield _repeated_languages(values), None
        else:
            if kind == "hasValue":
                values = [part.where(terms.is_in(part, {argument})) for part in values]
                kind, argument = "minCount", 1
            elif kind in model.QUALIFIED:
                values = [part.where(self.passing(constraint, part)) for part in values]
            counts = nodes.tally(values, len(focus))
            wrong = counts < argument if kind.endswith("inCount") else counts > argument
            if wrong is not False:
                yield np.flatnonzero(np.broadcast_to(wrong, len(focus))), None

    def _report(
        self, shape: Shape, constraint: Constraint, path: Path | None, faults: Faults
    ) -> Iterator[Results]:
        for rows, values in faults:
            if len(rows):
                cause = broken(shape, constraint, path, self.shapes.names)
                yield Results(cause, rows.astype(np.int32, copy=False), values)

    def _nested(self, shape: Shape, part: Cells, moved: bool) -> Iterator[Results]:
        """The results of a property shape, whose focus nodes are the values of the outer shape."""
        for results in self.results(shape, replace(part, rows=None) if moved else part):
            if moved:
                details = {FOCUS: nodes.take(part, results.rows), **results.details}
                results = replace(results, rows=nodes.owners(part, results.rows), details=details)
            yield results

    def _closed(self, shape: Shape, constraint: Constraint, values: Values) -> Iterator[Results]:
        for part in values:
            for property in self.data.properties(part):
                if property not in constraint.argument:
                    faults = (
                        (nodes.owners(part, extra.row_numbers()), replace(extra, rows=None))
                        for extra in self.data.step(replace(part, rows=None), property)
                    )
                    yield from self._report(shape, constraint, property, faults)


def _failing(part: Cells, passing: Mask) -> Faults:
    if not passing.all():
        positions = np.flatnonzero(~passing)
        yield nodes.owners(part, positions), nodes.take(part, positions)


def _pair_faults(kind: str, values: Values, others: Values) -> Faults:
    for part in values:
        if kind in ("equals", "disjoint"):
            yield from _failing(part, nodes.among(part, others) == (kind == "equals"))
            continue
        for other in others:
            left, right = nodes.pair_up(part, other)
            ours = replace(nodes.take(part, left), rows=nodes.owners(part, left))
            sign = "<" if kind == "lessThan" else "<="
            yield from _failing(ours, terms.ordered(ours, sign, nodes.take(other, right)))
    for other in others if kind == "equals" else ():
        yield from _failing(other, nodes.among(other, values))


def _repeated_languages(values: Values) -> Index:
    """A row for each language in which it has several values."""
    codes, pairs = {"": 0}, [np.zeros(0, np.int64)]
    for part in (nodes.compact(part) for part in values if isinstance(part, Terms)):
        tags = (t.language.lower() if isinstance(t, Literal) else "" for t in part.terms)
        coded = np.array([codes.setdefault(tag, len(codes)) for tag in tags], np.int32)[part.values]
        pairs.append(nodes.keys(part.row_numbers(), coded)[coded > 0])
    found, counts = np.unique(np.concatenate(pairs), return_counts=True)
    return np.asarray(found[counts > 1] >> 32)
