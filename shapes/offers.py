"""Whether taking an offer would break a shape."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ontomine.base.terms import TYPE, Term
from ontomine.cases import bits
from ontomine.cases.bits import Bits, Mask
from ontomine.cases.cells import Cells, Terms
from ontomine.cases.records import Cases
from ontomine.ontology.signature import Offer
from ontomine.shapes import model, nodes
from ontomine.shapes.data import Data
from ontomine.shapes.evaluation import VALUE_TESTS, Evaluation
from ontomine.shapes.graph import ANY, Graph
from ontomine.shapes.model import Constraint, Route, Shape
from ontomine.shapes.reach import reads, target_reads
from ontomine.shapes.reading import ShapesGraph
from ontomine.shapes.terms import is_in
from ontomine.shapes.whole import Whole

Kind = tuple[str, str | None]  # the property that links to an offer, and its exclusive kind


class Trials:
    """Offers that the shapes cannot tell apart are tried once, on the constraints they touch."""

    def __init__(
        self, shapes: ShapesGraph, graph: Graph, local: Sequence[Shape], offers: Sequence[Offer]
    ) -> None:
        self.shapes, self.graph, self.offers = shapes, graph, offers
        kinds: dict[Kind, list[int]] = defaultdict(list)
        for number, offer in enumerate(offers):
            kinds[offer.property, offer.exclusive].append(number)
        self.kinds: list[tuple[Offer, list[Shape], list[list[int]]]] = []
        for members in kinds.values():
            first = offers[members[0]]
            changed = {first.property, *_rivals(first, offers)}
            touched = [s for s in (_touched(shape, changed) for shape in local) if s.constraints]
            if touched:
                self.kinds.append((first, touched, self._alike(touched, members)))

    def violations(self, cases: Cases) -> Bits:
        blocked = np.zeros((len(self.offers), bits.words(len(cases))), np.uint64)
        for first, shapes, groups in self.kinds:
            cells = dict(cases.cells)
            for property, rivals in _rivals(first, self.offers).items():
                kept = (part.where(~is_in(part, rivals)) for part in cells.get(property, ()))
                cells[property] = tuple(part for part in kept if len(part))
            for members in groups:
                # Added even where it is held already, so that it can stand for its whole group.
                taken = Terms(np.zeros(len(cases), np.int32), None, [self.offers[members[0]].iri])
                after = cells | {first.property: (*cells.get(first.property, ()), taken)}
                broken = self._broken(shapes, replace(cases, cells=after))
                if broken.any():
                    blocked[members] = bits.pack(broken)
                    if not first.exclusive:
                        self._clear_holders(blocked, cases, first.property, members, broken)
        return blocked

    def _broken(self, shapes: Sequence[Shape], cases: Cases) -> Mask:
        evaluation = Evaluation(self.shapes, Data(self.graph, cases))
        broken = np.zeros(len(cases), np.bool_)
        for shape in shapes:
            focus = evaluation.data.targeted_rows(shape.targets)
            for results in evaluation.results(shape, focus):
                if results.cause.severity == "Violation":
                    broken[focus.values.take(results.rows)] = True
        return broken

    def _clear_holders(
        self, blocked: Bits, cases: Cases, property: str, members: list[int], broken: Mask
    ) -> None:
        """Taking what one holds changes nothing."""
        numbers: dict[Term, int] = {self.offers[number].iri: number for number in members}
        for part in cases.cells.get(property, ()):
            if isinstance(part, Terms):
                offer = np.array([numbers.get(term, -1) for term in part.terms])[part.values]
                held = (offer >= 0) & broken[part.row_numbers()]
                rows = part.row_numbers()[held].astype(np.uint64)
                np.bitwise_and.at(blocked, (offer[held], rows >> 6), ~(bits.ONE << (rows & 63)))

    def _alike(self, shapes: Sequence[Shape], members: list[int]) -> list[list[int]]:
        offers = nodes.column(self.offers[number].iri for number in members)
        seen = _Traits(self.shapes, self.graph, self.offers[members[0]].property, offers)
        traits = [trait for shape in shapes for trait in seen.by(shape)]
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for number, *trait in zip(members, *traits, strict=True):
            groups[tuple(trait)].append(number)
        return list(groups.values())


class _Traits:
    """All that shapes can see of some offers, when a subscriber links to one by `property`."""

    def __init__(self, shapes: ShapesGraph, graph: Graph, property: str, offers: Terms) -> None:
        self.evaluation, self.graph = Evaluation(shapes, Data(graph)), graph
        self.property, self.offers = property, offers

    def by(self, shape: Shape) -> Iterator[Sequence[Hashable]]:
        for kind, term in shape.targets:
            if kind == "targetClass":
                yield from self._as_classes(term)
        for each in model.within(shape):
            for constraint in each.constraints:
                if constraint.kind == "class":
                    yield from self._as_classes(constraint.argument)
                if constraint.kind in model.PAIRS and constraint.argument == self.property:
                    yield self.offers.terms
                elif self.property in model.properties(each.path):
                    yield from self._as_values(each, constraint)

    def _as_classes(self, class_: Term) -> Iterator[Sequence[Hashable]]:
        if self.property == TYPE:
            yield is_in(self.offers, self.graph.subclasses(class_)).tolist()

    def _as_values(self, shape: Shape, constraint: Constraint) -> Iterator[Sequence[Hashable]]:
        kind, path = constraint.kind, shape.path
        if isinstance(path, Route) and path.kind == model.SEQUENCE and self._only_first(path):
            reached: list[set[Term]] = [set() for _ in self.offers.terms]
            for part in self.evaluation.data.follow(
                self.offers, replace(path, members=path.members[1:])
            ):
                for position, row in enumerate(part.row_numbers().tolist()):
                    reached[row].add(part.term(position))
            yield [frozenset(terms) for terms in reached]
        elif path != self.property:
            yield self.offers.terms
        elif kind in VALUE_TESTS or kind in model.QUALIFIED:
            yield self.evaluation.passing(constraint, self.offers).tolist()
        elif kind == "hasValue":
            yield is_in(self.offers, {constraint.argument}).tolist()
        elif kind == "property":
            found = list(self.evaluation.results(constraint.shapes[0], self.offers))
            for severities in (("Violation",), ("Warning", "Info")):
                rows = [r.rows for r in found if r.cause.severity in severities]
                yield np.isin(self.offers.values, np.concatenate([nodes.NOTHING, *rows])).tolist()
        elif kind not in ("minCount", "maxCount", "uniqueLang"):
            yield self.offers.terms

    def _only_first(self, path: Route) -> bool:
        first, *rest = path.members
        return first == self.property and not any(first in model.properties(m) for m in rest)


def _rivals(offer: Offer, offers: Sequence[Offer]) -> dict[str, set[Term]]:
    """What the offer replaces, by property."""
    found: dict[str, set[Term]] = defaultdict(set)
    for other in offers if offer.exclusive else ():
        if other.exclusive == offer.exclusive:
            found[other.property].add(other.iri)
    return found


def _touched(shape: Shape, changed: set[str]) -> Shape:
    """The shape with only the constraints whose verdict can follow from these properties."""
    if changed & target_reads(shape):
        return shape
    watched = changed | {ANY}
    kept = (c for c in shape.constraints if watched & reads(replace(shape, constraints=(c,))))
    return replace(shape, constraints=tuple(kept))


def late_violations(
    whole: Whole,
    shapes: Sequence[Shape],
    subscribers: Sequence[str],
    offers: Sequence[Offer],
    among: Sequence[Offer],
) -> Mask:
    """Whether each subscriber, by taking its offer, adds a violation for itself or the offer."""
    graph, found = whole.graph, np.zeros(len(offers), np.bool_)
    kinds = {(offer.property, offer.exclusive): offer for offer in offers}
    replaced = {kind: _rivals(offer, among) for kind, offer in kinds.items()}
    asked = set(graph.asked)
    for number, (subscriber, offer) in enumerate(zip(subscribers, offers, strict=True)):
        rivals = replaced[offer.property, offer.exclusive]
        # What no shape has read cannot change any verdict.
        if asked.isdisjoint({ANY, offer.property, *rivals}):
            continue
        pair = graph.intern([subscriber, offer.iri])
        values = {}
        for property in (offer.property, *rivals):
            held = graph.step(pair[:1], property)
            values[property] = held.values[~is_in(held, rivals.get(property, ()))]
        values[offer.property] = np.append(values[offer.property], pair[1])
        after = _violations(whole, graph.edited(int(pair[0]), values), shapes, graph.nodes(pair))
        found[number] = bool(after and after - _violations(whole, graph, shapes, graph.nodes(pair)))
    return found


def _violations(whole: Whole, graph: Graph, shapes: Sequence[Shape], some: Cells) -> set[Hashable]:
    evaluation = Evaluation(whole.evaluation.shapes, Data(graph))
    found: set[Hashable] = set()
    for shape in shapes:
        focus = nodes.take(some, np.flatnonzero(evaluation.data.are_targeted(some, shape.targets)))
        for results in evaluation.results(shape, focus):
            if results.cause.severity == "Violation":
                found.update((results.cause, node) for node in focus.values[results.rows].tolist())
    return found
