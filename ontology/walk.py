"""The parts of axioms and expressions."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from ontomine.base.terms import Literal
from ontomine.ontology.axioms import Facets, Variable

T = TypeVar("T")


def parts(node: object) -> Iterator[Any]:
    """The axiom or expression itself, then every expression, name and literal within it."""
    pending: list[Any] = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, tuple):
            pending.extend(reversed(part))
        elif not isinstance(part, int):
            yield part
            if isinstance(part, Facets):
                pending += [tuple(value for _, value in part.facets), part.datatype]
            elif not isinstance(part, str | Literal | Variable):
                pending += [getattr(part, key) for key in reversed(part.__slots__) if key != "kind"]


def entities(node: object) -> Iterator[str]:
    """The classes, datatypes, properties and individuals that it names, in order, with repeats."""
    return (part for part in parts(node) if isinstance(part, str))


def ordered(operands: Iterable[T]) -> tuple[T, ...]:
    """Operands whose order has no meaning, in one order: names first."""
    return tuple(sorted(operands, key=lambda x: (0, x) if isinstance(x, str) else (1, repr(x))))
