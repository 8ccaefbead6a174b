"""Shapes that look across subscribers are checked once, on the graph of all partitions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ontomine.base.terms import Triple
from ontomine.cases.records import Cases, Naming
from ontomine.shapes import nodes
from ontomine.shapes.data import Data
from ontomine.shapes.evaluation import Evaluation
from ontomine.shapes.findings import FOCUS, Results
from ontomine.shapes.graph import Graph
from ontomine.shapes.model import Shape
from ontomine.shapes.reach import reads, target_reads
from ontomine.shapes.reading import ShapesGraph


def check_graph(evaluation: Evaluation, shape: Shape) -> tuple[int, list[Results]]:
    """How many nodes a shape targets, and its results, whose rows are codes of the graph."""
    focus = evaluation.data.targeted_nodes(shape.targets)
    return len(focus), [
        replace(
            results,
            rows=focus.values.take(results.rows),
            details={FOCUS: nodes.take(focus, results.rows), **results.details},
        )
        for results in evaluation.results(shape, focus)
    ]


class Whole:
    def __init__(
        self,
        shapes: ShapesGraph,
        crossing: Sequence[Shape],
        catalogue: Sequence[Triple],
        partitions: Iterable[Cases],
    ) -> None:
        self.graph = Graph(catalogue)
        wanted = {p for shape in crossing for p in reads(shape) | target_reads(shape)}
        subscribers = self.graph.add_cases(partitions, wanted)
        self.evaluation = Evaluation(shapes, Data(self.graph))
        self.focus_counts: dict[str, int] = {}
        self.others: list[Results] = []  # of the nodes that are not subscribers
        self._own: list[Results] = []
        self._ids: dict[Naming, pa.Array] = {}  # of the nodes that have results
        for shape in crossing:
            self.focus_counts[shape.node], found = check_graph(self.evaluation, shape)
            for results in found:
                theirs = np.isin(results.rows, subscribers)
                self._own.append(results.pick(np.flatnonzero(theirs)))
                self.others.append(results.pick(np.flatnonzero(~theirs)))
                self._own += self._of_holders(shape, self.others[-1])
        self.others = [results for results in self.others if len(results.rows)]
        self._named = np.unique(np.concatenate([nodes.NOTHING, *(r.rows for r in self._own)]))

    def _of_holders(self, shape: Shape, results: Results) -> Iterator[Results]:
        """Whoever has a faulty value is at fault too, though SHACL names only the value."""
        for kind, property in shape.targets:
            if kind == "targetObjectsOf":
                holders = self.graph.step(results.rows, str(property), inverse=True)
                cause = replace(results.cause, properties=(str(property),), statements=())
                faulty = self.graph.nodes(results.rows[holders.row_numbers()])
                order = np.argsort(holders.values, kind="stable")
                yield Results(cause, holders.values, faulty).pick(order)

    def findings(self, cases: Cases) -> Iterator[Results]:
        """The results for the rows of one partition."""
        import pyarrow.compute as pc

        if cases.naming not in self._ids:
            iris = (str(self.graph.terms[code]) for code in self._named.tolist())
            self._ids[cases.naming] = pa.array(list(map(cases.naming.id, iris)), pa.string())
        places = (
            pc.index_in(cases.ids, self._ids[cases.naming].cast(cases.ids.type))
            .fill_null(-1)
            .to_numpy()
        )
        rows = np.flatnonzero(places >= 0)
        for results in self._own:
            found, positions = nodes.join(self._named[places[rows]], results.rows)
            if len(found):
                yield results.pick(positions, rows[found])
