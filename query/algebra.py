"""The structure of a query (https://www.w3.org/TR/sparql11-query/#sparqlAlgebra).

A variable is a string that starts with "?", and a term is its N-Triples text. Expressions stay
text, because only Oxigraph evaluates them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ontomine.query.syntax import Prologue

HIDDEN = "?_ontomine_"  # starts the variables that the user did not write


def is_variable(slot: object) -> bool:
    return isinstance(slot, str) and slot.startswith("?")


@dataclass(frozen=True)
class Path:
    operator: str  # one of / | ^ * + ? !
    parts: tuple[Path | str, ...]


@dataclass(frozen=True)
class Pattern:
    subject: str
    predicate: Path | str
    object: str


@dataclass(frozen=True, eq=False)
class Expression:
    text: str
    variables: frozenset[str]
    exists: tuple[tuple[str, Group], ...] = ()  # each stands in the text as its variable
    random: bool = False  # equal arguments can give different values

    @cached_property
    def mentioned(self) -> frozenset[str]:
        return self.variables.union(*(group.mentioned for _, group in self.exists))


@dataclass(frozen=True, eq=False)
class Bind:
    expression: Expression
    variable: str


@dataclass(frozen=True, eq=False)
class Values:
    variables: tuple[str, ...]
    rows: tuple[tuple[str | None, ...], ...]


@dataclass(frozen=True, eq=False)
class Optional:
    group: Group


@dataclass(frozen=True, eq=False)
class Minus:
    group: Group


@dataclass(frozen=True, eq=False)
class Union:
    """A group inside another is a union of one."""

    groups: tuple[Group, ...]


@dataclass(frozen=True, eq=False)
class Graph:
    name: str
    group: Group


@dataclass(frozen=True, eq=False)
class Group:
    elements: tuple[Element, ...] = ()
    filters: tuple[Expression, ...] = ()

    @cached_property
    def possible(self) -> frozenset[str]:
        return frozenset().union(*map(possible, self.elements))

    @cached_property
    def certain(self) -> frozenset[str]:
        return frozenset().union(*map(certain, self.elements))

    @cached_property
    def mentioned(self) -> frozenset[str]:
        filtered = (expression.mentioned for expression in self.filters)
        return frozenset().union(*map(mentioned, self.elements), *filtered)

    @cached_property
    def unfiltered(self) -> Group:
        """The filters of OPTIONAL also see the variables outside it."""
        return Group(self.elements)

    def accepts(self, variable: str) -> bool:
        """Whether binding the variable beforehand gives the same as joining on it afterwards."""
        for element in self.elements:
            if variable not in mentioned(element):
                continue
            if isinstance(element, Optional | Minus | Bind):
                return False
            if not all(group.accepts(variable) for group in branches(element)):
                return False
            if variable in certain(element):
                return True
        return not any(variable in expression.mentioned for expression in self.filters)


@dataclass(frozen=True, eq=False)
class Aggregate:
    variable: str
    function: str
    distinct: bool
    argument: Expression | None  # None for *
    separator: str = ""  # as written, from its semicolon on


@dataclass(frozen=True, eq=False)
class Select:
    where: Group
    projection: tuple[str, ...]
    binds: tuple[Bind, ...] = ()
    distinct: bool = False
    keys: tuple[Bind, ...] = ()
    aggregates: tuple[Aggregate, ...] = ()
    having: tuple[Expression, ...] = ()
    order: tuple[tuple[Expression, bool], ...] = ()  # True for descending
    offset: int = 0
    limit: int | None = None
    values: Values | None = None

    @property
    def grouped(self) -> bool:
        return bool(self.keys or self.aggregates)

    def expressions(self) -> Iterator[Expression]:
        yield from (bind.expression for bind in (*self.binds, *self.keys))
        yield from (each.argument for each in self.aggregates if each.argument)
        yield from self.having
        yield from (expression for expression, _ in self.order)


Element = Pattern | Bind | Values | Optional | Minus | Union | Graph | Select


@dataclass(frozen=True)
class Scope:
    """The graphs that a query sees. None is all of them."""

    default: tuple[str, ...] | None = None
    named: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Query:
    text: str
    prologue: Prologue
    form: str  # SELECT, ASK, CONSTRUCT or DESCRIBE
    select: Select
    scope: Scope
    body: str  # the text from FROM or WHERE on
    template: str = ""  # of CONSTRUCT
    described: tuple[str, ...] = ()


def branches(element: Element) -> tuple[Group, ...]:
    """The groups directly inside, but for that of a subquery, whose variables are its own."""
    if isinstance(element, Union):
        return element.groups
    return (element.group,) if isinstance(element, Optional | Minus | Graph) else ()


def possible(element: Element) -> frozenset[str]:
    """The variables that a solution may bind."""
    match element:
        case Pattern(subject, predicate, value):
            return frozenset(str(s) for s in (subject, predicate, value) if is_variable(s))
        case Bind():
            return frozenset([element.variable])
        case Values():
            return frozenset(element.variables)
        case Select():
            return frozenset(element.projection)
        case Minus():
            return frozenset()
        case Graph(name, group) if is_variable(name):
            return group.possible | {name}
    return frozenset().union(*(group.possible for group in branches(element)))


def certain(element: Element) -> frozenset[str]:
    """Variables that every solution binds."""
    match element:
        case Pattern():
            return possible(element)
        case Values(variables, rows):
            return frozenset(v for n, v in enumerate(variables) if all(row[n] for row in rows))
        case Select():
            return element.where.certain & possible(element)
        case Union() | Graph():
            return frozenset.intersection(*(group.certain for group in branches(element)))
    return frozenset()


def mentioned(element: Element) -> frozenset[str]:
    own = element.expression.mentioned if isinstance(element, Bind) else frozenset()
    return own.union(possible(element), *(group.mentioned for group in branches(element)))


def walk(part: Element | Group | Expression) -> Iterator[Element | Group | Expression]:
    """The part and all that is in it, at any depth."""
    yield part
    inside: tuple[Element | Group | Expression, ...]
    match part:
        case Group():
            inside = (*part.elements, *part.filters)
        case Expression():
            inside = tuple(group for _, group in part.exists)
        case Bind():
            inside = (part.expression,)
        case Select():
            inside = (part.where, *part.expressions())
        case _:
            inside = branches(part)
    for each in inside:
        yield from walk(each)


def steps(path: Path | str) -> Iterator[Path | str]:
    """The path and every path or predicate in it."""
    yield path
    for part in path.parts if isinstance(path, Path) else ():
        yield from steps(part)
