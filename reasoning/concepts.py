"""Class expressions as numbered concepts, with the rules that give each its meaning.

An expression has up to two concepts. The *recognised* one follows from the expression's parts, and
stands in bodies. The *demanded* one imposes those parts, and stands in heads. A defined class is
demanded only where something other than its definition asserts it, so most definitions cost nothing
in that direction.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ontomine.base.terms import OWL, Literal
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Expression, Property
from ontomine.ontology.walk import parts
from ontomine.reasoning.datatypes import LITERAL, BeyondFragment, DataRange

THING, NOTHING = 0, 1
MEANING = -1  # in place of an axiom's number, on a rule that only says what a concept means
MOST_DEMANDED, MOST_COUNTED = 32, 1000
_BUILT_IN = {
    OWL + end + kind + "Property" for end in ("top", "bottom") for kind in ("Object", "Data")
}


class Demand(NamedTuple):
    """At least `count` values of the role in the filler."""

    count: int  # type: ignore[assignment]  # hides tuple.count
    role: int
    filler: int
    recognised: int  # the filler's other concept
    expression: Expression


class DataCount(NamedTuple):
    """At least `count` values of the property in the range."""

    count: int  # type: ignore[assignment]  # hides tuple.count
    property: str
    range: DataRange
    concept: int
    expression: Expression


@dataclass(frozen=True)
class Closable:
    """A `not`, `only` or `max`, which closure takes to hold unless its opposite is known."""

    expression: owl.Not | owl.Only | owl.Cardinality
    concept: int
    opposite: int


class Concepts:
    """Role 2n is an object property and 2n + 1 its inverse. Rules are indexed by their bodies."""

    def __init__(self, data_properties: frozenset[str]) -> None:
        self.data_properties = data_properties
        self.size = 2
        self.recognised: dict[Expression, int] = {owl.THING: THING, owl.NOTHING: NOTHING}
        self.demanded: dict[Expression, int] = dict(self.recognised)
        self.defined: set[str] = set()
        self.datatypes: dict[str, Expression] = {}
        self.uncountable: set[str] = set()  # data properties with subproperties
        self.roles: dict[str, int] = {}
        # body(x) → one of heads(x)
        self.local: dict[int, list[tuple[tuple[int, ...], tuple[int, ...], int]]] = defaultdict(
            list
        )
        # concept(x), role(x, y) → head(y)
        self.along: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        self.along_role: dict[int, dict[int, list[tuple[int, int]]]] = defaultdict(dict)
        # n values y with role(x, y), filler(y) → head(x); as (n, role, filler, head)
        self.counts: list[tuple[int, int, int, int]] = []
        self.loops: dict[int, int] = {}  # role(x, x) → concept(x)
        self.names: dict[str, list[int]] = defaultdict(list)  # the concepts that list an individual
        self.data_tests: dict[str, list[DataCount]] = defaultdict(list)
        # What demanded concepts impose.
        self.links: dict[int, tuple[int, str | None]] = {}  # a role to an individual, or to itself
        self.nominals: dict[int, tuple[str, ...]] = {}
        self.demands: dict[int, Demand] = {}
        self.data_demands: dict[int, DataCount] = {}
        self.coverings: dict[int, tuple[owl.Or, tuple[int, ...]]] = {}
        self.closable: dict[int, Closable] = {}  # by the concept that marks where it is asked
        self.unguarded: list[Expression] = []  # closables that are asked of every individual
        self._asked: dict[Expression, int] = {}
        self._ranges: dict[Expression, DataRange] = {}
        self.rule((NOTHING,), ())

    def fresh(self) -> int:
        self.size += 1
        return self.size - 1

    def role(self, property: Property) -> int:
        if isinstance(property, owl.Inverse):
            return self.role(property.property) ^ 1
        if property in _BUILT_IN or property in self.data_properties:
            raise BeyondFragment
        return self.roles.setdefault(property, 2 * len(self.roles))

    def rule(self, body: Iterable[int], heads: Iterable[int], axiom: int = MEANING) -> None:
        needed = tuple(dict.fromkeys(concept for concept in body if concept != THING)) or (THING,)
        rule = (needed, tuple(dict.fromkeys(head for head in heads if head != NOTHING)), axiom)
        if THING not in rule[1]:
            for concept in needed:
                self.local[concept].append(rule)

    def rule_along(self, concept: int, role: int, head: int, axiom: int = MEANING) -> None:
        self.along[concept].append((role, head, axiom))
        self.along_role[role].setdefault(concept, []).append((head, axiom))

    def recognise(self, expression: Expression) -> int:
        """The concept that holds where the expression's parts do. See also `split`."""
        concept = self.recognised.get(expression)
        if concept is None:
            concept = self.recognised[expression] = self._recognise(simplified(expression))
        return concept

    def _recognise(self, expression: Expression) -> int:
        if (known := self.recognised.get(expression)) is not None:
            return known
        concept = self.fresh()
        match expression:
            case owl.And(operands):
                self.rule([self.recognise(operand) for operand in operands], [concept])
            case owl.Or(operands):
                for operand in operands:
                    self.rule([self.recognise(operand)], [concept])
            case owl.OneOf(members):
                for member in members:
                    self.names[str(member)].append(concept)
            case owl.HasSelf(property):
                concept = self.loops.setdefault(self.role(property), concept)
            case owl.Cardinality("min", _, str(property)) if property in self.data_properties:
                self.data_tests[property].append(self._data_count(expression, concept))
            case owl.Cardinality("min", 1, property, filler):
                self.rule_along(self.recognise(filler), self.role(property) ^ 1, concept)
            case owl.Cardinality("min", count, property, filler):
                if count > MOST_COUNTED:
                    raise BeyondFragment
                self.counts.append((count, self.role(property), self.recognise(filler), concept))
            case owl.Facets():
                raise BeyondFragment
        self.recognised[expression] = concept
        return concept

    def split(
        self, expression: Expression, guards: Sequence[int], closed: bool, open: bool = True
    ) -> None:
        """Make `recognise` complete for each `not`, `only` and `max` within, where the guards hold.

        Open: either it holds or its opposite is demanded. Closed: closure may also assume it.
        """
        if isinstance(expression, str) or not is_negative(expression):
            return
        match expression := simplified(expression):
            case owl.And(operands):
                plain = [self.recognise(part) for part in operands if not is_negative(part)]
                for operand in operands:
                    self.split(operand, [*guards, *plain], closed, open)
            case owl.Or(operands):
                for operand in operands:
                    self.split(operand, guards, closed, open)
            case owl.Cardinality("min", _, property, filler):
                if property not in self.data_properties:
                    here, there = self.fresh(), self.fresh()
                    self.rule(guards, [here])
                    self.rule_along(here, self.role(property), there)
                    self.split(filler, [there], closed, open)
            case owl.Not() | owl.Only() | owl.Cardinality():
                concept, other = self.recognise(expression), opposite(expression)
                if open:
                    self.rule(guards, [concept, self.demand(other)])
                if closed:
                    marker = self._asked.setdefault(expression, self.fresh())
                    self.closable[marker] = Closable(expression, concept, self.recognise(other))
                    self.rule(guards, [marker])
                    self.unguarded += [expression] * (open and set(guards) <= {THING})
                    self.split(other, guards, closed, open=False)

    def demand(self, expression: Expression) -> int:
        """The concept that makes the expression hold."""
        concept = self.demanded.get(expression)
        if concept is None:
            concept = self.demanded[expression] = self._demand(simplified(expression), expression)
        return concept

    def _demand(self, expression: Expression, written: Expression) -> int:
        if (known := self.demanded.get(expression)) is not None:
            return known
        if isinstance(expression, str) and expression not in self.defined:
            return self.recognise(expression)
        concept = self.fresh()
        match expression:
            case str():
                self.recognise(expression)
            case owl.And(operands):
                for operand in operands:
                    self.rule([concept], [self.demand(operand)])
            case owl.Or(operands):
                self.rule([concept], [self.demand(operand) for operand in operands])
                if not is_negative(expression):
                    self.coverings[concept] = (expression, tuple(map(self.recognise, operands)))
            case owl.OneOf(members):
                self.nominals[concept] = tuple(map(str, members))
            case owl.HasSelf(property):
                self.links[concept] = (self.role(property), None)
            case owl.Cardinality("min"):
                self._demand_values(expression, written, concept)
            case owl.Only(property, filler) if property not in self.data_properties:
                self.rule_along(concept, self.role(property), self.demand(filler))
            case owl.Not() | owl.Only() | owl.Cardinality():
                self.rule([concept, self.recognise(opposite(expression))], [])
                self.split(opposite(expression), [concept], closed=False)
            case _:
                raise BeyondFragment
        self.demanded[expression] = concept
        return concept

    def _demand_values(self, least: owl.Cardinality, written: Expression, concept: int) -> None:
        count, property, filler = least.count, least.property, least.filler
        if count > MOST_DEMANDED:
            raise BeyondFragment
        if property in self.data_properties:
            self.data_demands[concept] = self._data_count(least, concept)._replace(
                expression=written
            )
            self.recognise(owl.Some(property, LITERAL))
        elif count == 1 and isinstance(filler, owl.OneOf) and len(filler.members) == 1:
            self.links[concept] = (self.role(property), str(filler.members[0]))
        else:
            fillers = self.demand(filler), self.recognise(filler)
            self.demands[concept] = Demand(count, self.role(property), *fillers, written)

    def _data_count(self, least: owl.Cardinality, concept: int) -> DataCount:
        property = str(least.property)
        counted = least.count > 1 and property in self.uncountable
        if counted or least.count > MOST_COUNTED or property in _BUILT_IN:
            raise BeyondFragment
        if least.filler not in self._ranges:
            self._ranges[least.filler] = DataRange(least.filler, self.datatypes)
        return DataCount(least.count, property, self._ranges[least.filler], concept, least)


def simplified(expression: Expression) -> Expression:
    """With `some`, `value` and `exactly` put as `min` and `max`, at the top only."""
    match expression:
        case owl.Some(property, filler):
            return owl.Cardinality("min", 1, property, filler)
        case owl.HasValue(property, value):
            return owl.Cardinality("min", 1, property, owl.OneOf((value,)))
        case owl.Cardinality("min", 0):
            return owl.THING
        case owl.Cardinality("exactly", count, property, filler):
            least = owl.Cardinality("min", count, property, filler)
            return owl.And((least, owl.Cardinality("max", count, property, filler)))
        case owl.OneOf(members) if any(isinstance(member, Literal) for member in members):
            raise BeyondFragment
    return expression


def opposite(expression: owl.Not | owl.Only | owl.Cardinality) -> Expression:
    if isinstance(expression, owl.Not):
        return expression.operand
    if isinstance(expression, owl.Only):
        filler = expression.filler
        other = filler.operand if isinstance(filler, owl.Not) else owl.Not(filler)
        return owl.Some(expression.property, other)
    return owl.Cardinality("min", expression.count + 1, expression.property, expression.filler)


def is_negative(expression: Expression) -> bool:
    """Whether it has a `not`, `only` or `max` anywhere."""
    return any(
        isinstance(part, owl.Not | owl.Only)
        or (isinstance(part, owl.Cardinality) and part.kind != "min")
        for part in parts(expression)
    )


def conjuncts(expression: Expression) -> Iterator[Expression]:
    if isinstance(expression, owl.And):
        for operand in expression.operands:
            yield from conjuncts(operand)
    else:
        yield expression
