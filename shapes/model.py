"""Shapes as values (https://www.w3.org/TR/shacl/)."""

from __future__ import annotations

import typing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ontomine.base.terms import SH, Literal, Term


@dataclass(frozen=True)
class Route:
    """A path that is more than one property. Each kind but "sequence" is a local name in sh:."""

    kind: str
    members: tuple[Path, ...]


Path = str | Route
INVERSE, ALTERNATIVE, SEQUENCE = "inversePath", "alternativePath", "sequence"
REPEATS = {"zeroOrMorePath": "*", "oneOrMorePath": "+", "zeroOrOnePath": "?"}

RANGES = {"minExclusive": ">", "minInclusive": ">=", "maxExclusive": "<", "maxInclusive": "<="}
PAIRS = ("equals", "disjoint", "lessThan", "lessThanOrEquals")
LOGICAL = ("node", "not", "and", "or", "xone")
QUALIFIED = ("qualifiedMinCount", "qualifiedMaxCount")
# Constraints that a value meets or breaks by itself, whatever the graph says of it.
TERM_TESTS = (
    "datatype", "nodeKind", *RANGES, "minLength", "maxLength", "pattern", "languageIn", "in",
)  # fmt: skip
CORE_PARAMETERS = (
    *TERM_TESTS, *PAIRS, *LOGICAL, *QUALIFIED, "class", "minCount", "maxCount", "uniqueLang",
    "hasValue", "closed", "property", "flags", "ignoredProperties", "qualifiedValueShape",
    "qualifiedValueShapesDisjoint",
)  # fmt: skip
# Left to pySHACL. The argument is the Core parameters that go with it, or None for the whole shape.
DELEGATED = "delegated"


@dataclass(frozen=True, eq=False)
class Constraint:
    kind: str  # the local name of its parameter, or DELEGATED
    argument: Any = None
    shapes: tuple[Shape, ...] = ()  # of a qualified count: its shape, then that shape's siblings

    @property
    def component(self) -> str:
        return f"{SH}{self.kind[0].upper()}{self.kind[1:]}ConstraintComponent"


class Target(typing.NamedTuple):
    kind: str  # targetClass, targetNode, targetSubjectsOf or targetObjectsOf
    term: Term


@dataclass(frozen=True, eq=False)
class Shape:
    node: str
    path: Path | None = None
    constraints: tuple[Constraint, ...] = ()
    targets: tuple[Target, ...] = ()
    severity: str = SH + "Violation"
    messages: tuple[Literal, ...] = ()


def properties(path: Path | None) -> Iterator[str]:
    if isinstance(path, str):
        yield path
    elif path is not None:
        for member in path.members:
            yield from properties(member)


def within(*shapes: Shape) -> list[Shape]:
    """The shapes and all that they refer to, each once."""
    found = list(shapes)
    seen = set(found)
    for shape in found:
        for constraint in shape.constraints:
            new = [other for other in dict.fromkeys(constraint.shapes) if other not in seen]
            seen.update(new)
            found += new
    return found
