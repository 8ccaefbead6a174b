"""How far a constraint looks: at one subscriber and the catalogue, or across subscribers."""

from collections.abc import Iterable
from dataclasses import replace

from ontomine.base.terms import OWL, RDFS, TYPE, Literal, Term, is_blank
from ontomine.shapes import model, nodes
from ontomine.shapes.graph import ANY, Graph
from ontomine.shapes.model import Constraint, Path, Shape, Target

_TOP = frozenset({OWL + "Thing", RDFS + "Resource", OWL + "NamedIndividual"})


class Reach:
    """A constraint is local if no subscriber's verdict can rest on another's record.

    A node is `linked` if a path led to it and it may be a subscriber: that subscriber's record may
    be in another partition, so nothing that records say may be asked of it.
    """

    def __init__(
        self, graph: Graph, classes: Iterable[Term], supplied: frozenset[str] | None
    ) -> None:
        self.graph, self.supplied = graph, supplied
        self.classes = _TOP.union(*(graph.closure(c, RDFS + "subClassOf") for c in classes))
        self._known: dict[tuple[Shape, bool], bool] = {}

    def has_local_targets(self, shape: Shape) -> bool:
        return all(map(self._is_local_target, shape.targets))

    def _is_local_target(self, target: Target) -> bool:
        if target.kind == "targetObjectsOf":
            return not self._is_supplied(str(target.term))
        return target.kind != "targetNode" or isinstance(target.term, Literal)

    def split(self, shape: Shape) -> tuple[Shape, Shape]:
        """The shape with its local constraints, and with the others."""
        near = self.has_local_targets(shape)
        local = [c for c in shape.constraints if near and self.is_local(shape, c)]
        others = tuple(c for c in shape.constraints if c not in local)
        return replace(shape, constraints=tuple(local)), replace(shape, constraints=others)

    def is_local(self, shape: Shape, constraint: Constraint, linked: bool = False) -> bool:
        kind, argument = constraint.kind, constraint.argument
        values = linked if shape.path is None else self._follow(shape.path, linked, False)
        if values is None or kind == model.DELEGATED:
            return False
        if kind in model.PAIRS:
            others = self._follow(argument, linked, False)
            # A value that is the subscriber itself is not recognised as such in a partition.
            return others is not None and not (others and _may_stay(shape.path))
        if values and (kind == "closed" or (kind == "class" and argument in self.classes)):
            return False
        return all(self._is_local_shape(inner, values) for inner in constraint.shapes)

    def _is_local_shape(self, shape: Shape, linked: bool) -> bool:
        if (shape, linked) not in self._known:
            verdicts = (self.is_local(shape, c, linked) for c in shape.constraints)
            self._known[shape, linked] = all(verdicts)
        return self._known[shape, linked]

    def _follow(self, path: Path, linked: bool, inverse: bool) -> bool | None:
        """Whether the path's values are linked; None if following it is not local."""
        if isinstance(path, str):
            if self._is_supplied(path) and (linked or inverse):
                return None
            return self._may_lead_to_subscribers(path, inverse)
        if path.kind == model.INVERSE:
            return self._follow(path.members[0], linked, not inverse)
        if path.kind == model.SEQUENCE:
            state: bool | None = linked
            for member in path.members[:: -1 if inverse else 1]:
                state = None if state is None else self._follow(member, state, inverse)
            return state
        ends = [self._follow(member, linked, inverse) for member in path.members]
        if path.kind in model.REPEATS and ends[0]:  # it may come round to where it began
            ends.append(self._follow(path.members[0], True, inverse))
        return None if None in ends else any(ends) or (linked and _may_stay(path))

    def _is_supplied(self, property: str) -> bool:
        return self.supplied is None or property == TYPE or property in self.supplied

    def _may_lead_to_subscribers(self, property: str, inverse: bool) -> bool:
        if property in (TYPE, RDFS + "subClassOf"):
            return False
        wider = self.graph.encode(
            nodes.column(self.graph.closure(property, RDFS + "subPropertyOf"))
        )

        def said(what: str) -> Iterable[Term]:
            return nodes.compact(self.graph.step(wider, what)).terms

        if not inverse and OWL + "DatatypeProperty" in said(TYPE):
            return False
        ends = said(RDFS + ("domain" if inverse else "range"))
        return all(is_blank(end) or end in self.classes for end in ends)


def _may_stay(path: Path | None) -> bool:
    """Whether the focus node may be among its own values without any link to itself."""
    if path is None or isinstance(path, str):
        return path is None
    if path.kind in ("zeroOrMorePath", "zeroOrOnePath"):
        return True
    return (all if path.kind == model.SEQUENCE else any)(map(_may_stay, path.members))


def reads(shape: Shape) -> set[str]:
    """The properties that a shape's constraints look at; ANY stands for all."""
    found: set[str] = set()
    for each in model.within(shape):
        found.update(model.properties(each.path))
        for constraint in each.constraints:
            if constraint.kind in model.PAIRS:
                found.add(constraint.argument)
            elif constraint.kind == "class":
                found.add(TYPE)
            elif constraint.kind in ("closed", model.DELEGATED):
                found.add(ANY)
    return found


def target_reads(shape: Shape) -> set[str]:
    return {
        TYPE if kind == "targetClass" else str(term)
        for kind, term in shape.targets
        if kind != "targetNode"
    }
