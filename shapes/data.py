"""The data that shapes are checked against: a graph, and perhaps a partition beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ontomine.base.terms import TYPE, Term
from ontomine.cases.bits import Mask
from ontomine.cases.cells import Cells, Numbers, Terms
from ontomine.cases.records import Cases
from ontomine.shapes import nodes
from ontomine.shapes.graph import Graph
from ontomine.shapes.model import ALTERNATIVE, INVERSE, SEQUENCE, Path, Target
from ontomine.shapes.nodes import Subscribers, Values, are_subscribers
from ontomine.shapes.terms import is_in


class Data:
    """A partition's rows link to the graph, but neither it nor other rows link to them."""

    def __init__(self, graph: Graph, cases: Cases | None = None) -> None:
        self.graph = graph
        self.cells = {} if cases is None else cases.cells
        self.everyone = Terms(nodes.NOTHING, None, [])
        if cases is not None:
            rows = np.arange(len(cases), dtype=np.int32)
            self.everyone = Terms(rows, None, Subscribers(cases.ids, cases.naming))

    def properties(self, focus: Cells) -> Sequence[str]:
        """All that the nodes may have."""
        return sorted(self.cells) if are_subscribers(focus) else self.graph.properties()

    def step(self, focus: Cells, property: str, inverse: bool = False) -> Values:
        if not are_subscribers(focus):
            if isinstance(focus, Numbers) and not inverse:
                return ()
            return (self.graph.step(self.graph.encode(focus), property, inverse),)
        parts = () if inverse else self.cells.get(property, ())
        if focus.values is self.everyone.values:
            return parts
        return [_gather(part, focus) for part in parts]

    def follow(self, focus: Cells, path: Path | None, inverse: bool = False) -> Values:
        """The value nodes of each focus node."""
        if path is None:
            return (focus,)
        if isinstance(path, str):
            return self.step(focus, path, inverse)
        if path.kind == INVERSE:
            return self.follow(focus, path.members[0], not inverse)
        if path.kind == ALTERNATIVE:
            branches = (self.follow(focus, member, inverse) for member in path.members)
            return nodes.union(part for branch in branches for part in branch)
        reached: Values = (focus,)
        if path.kind == SEQUENCE:
            for member in path.members[:: -1 if inverse else 1]:
                reached = self._onward(reached, member, inverse)
            return reached
        new = self._onward(reached, path.members[0], inverse)
        reached = new if path.kind == "oneOrMorePath" else nodes.union([focus, *new])
        while new and path.kind != "zeroOrOnePath":
            further = self._onward(new, path.members[0], inverse)
            new = nodes.union(part.where(~nodes.among(part, reached)) for part in further)
            reached = nodes.union([*reached, *new])
        return reached

    def _onward(self, values: Values, path: Path, inverse: bool) -> Values:
        return nodes.union(
            replace(further, rows=nodes.owners(part, further.row_numbers()))
            for part in values
            for further in self.follow(replace(part, rows=None), path, inverse)
        )

    def are_instances(self, focus: Cells, class_: Term) -> Mask:
        classes = self.graph.subclasses(class_)
        found = np.zeros(len(focus), np.bool_)
        for types in self.step(focus, TYPE):
            found |= types.any(is_in(types, classes), len(focus))
        return found

    def are_targeted(self, candidates: Cells, targets: Iterable[Target]) -> Mask:
        chosen = np.zeros(len(candidates), np.bool_)
        for kind, term in targets:
            if kind == "targetClass":
                chosen |= self.are_instances(candidates, term)
            elif kind == "targetNode":
                chosen |= is_in(candidates, {term})
            else:
                for part in self.step(candidates, str(term), kind == "targetObjectsOf"):
                    chosen[slice(None) if part.rows is None else part.rows] = True
        return chosen

    def targeted_rows(self, targets: Iterable[Target]) -> Terms:
        """The partition's focus nodes."""
        chosen = self.are_targeted(self.everyone, targets)
        return self.everyone if chosen.all() else nodes.take(self.everyone, np.flatnonzero(chosen))

    def targeted_nodes(self, targets: Iterable[Target]) -> Terms:
        """The graph's focus nodes, in the order in which it first mentions them."""
        graph, found = self.graph, [nodes.NOTHING]
        for kind, term in targets:
            if kind == "targetNode":
                found.append(graph.intern([term]))
            elif kind == "targetClass":
                classes = graph.encode(nodes.column(graph.subclasses(term)))
                found.append(graph.step(classes, TYPE, inverse=True).values)
            else:
                found.append(graph.starts(str(term), kind == "targetObjectsOf").astype(np.int32))
        return graph.nodes(np.unique(np.concatenate(found)))


def _gather(part: Cells, focus: Cells) -> Cells:
    """The values of the focus nodes, out of those of all rows."""
    if part.rows is None:
        return nodes.take(part, focus.values)
    rows, positions = nodes.join(focus.values, part.rows)
    return replace(nodes.take(part, positions), rows=rows.astype(np.int32, copy=False))
