"""OWL 2 axioms as values (https://www.w3.org/TR/owl2-syntax/).

A string is a named class, datatype, property or individual. Object and data constructs share one
form, and the property tells which is meant. Readers sort operands whose order has no meaning.
"""

from __future__ import annotations

import typing
from dataclasses import dataclass

from ontomine.base.terms import OWL, Literal, Term

THING, NOTHING = OWL + "Thing", OWL + "Nothing"


@dataclass(frozen=True, slots=True)
class Inverse:
    property: str


Property = str | Inverse


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Not:
    operand: Expression


@dataclass(frozen=True, slots=True)
class OneOf:
    members: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Some:
    property: Property
    filler: Expression


@dataclass(frozen=True, slots=True)
class Only:
    property: Property
    filler: Expression


@dataclass(frozen=True, slots=True)
class HasValue:
    property: Property
    value: Term


@dataclass(frozen=True, slots=True)
class HasSelf:
    property: Property


@dataclass(frozen=True, slots=True)
class Cardinality:
    """The filler of an unqualified one is owl:Thing or rdfs:Literal."""

    kind: typing.Literal["min", "max", "exactly"]
    count: int
    property: Property
    filler: Expression


@dataclass(frozen=True, slots=True)
class Facets:
    """A datatype narrowed by facets, such as (xsd:minInclusive, 5)."""

    datatype: str
    facets: tuple[tuple[str, Literal], ...]


Expression = str | And | Or | Not | OneOf | Some | Only | HasValue | HasSelf | Cardinality | Facets


@dataclass(frozen=True, slots=True)
class SubClassOf:
    narrow: Expression
    wide: Expression


@dataclass(frozen=True, slots=True)
class EquivalentClasses:
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class DisjointClasses:
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class DisjointUnion:
    whole: str
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class SubPropertyOf:
    """A plain subproperty is a chain of one."""

    chain: tuple[Property, ...]
    wide: Property


@dataclass(frozen=True, slots=True)
class EquivalentProperties:
    operands: tuple[Property, ...]


@dataclass(frozen=True, slots=True)
class DisjointProperties:
    operands: tuple[Property, ...]


@dataclass(frozen=True, slots=True)
class InverseProperties:
    first: Property
    second: Property


@dataclass(frozen=True, slots=True)
class Domain:
    property: Property
    domain: Expression


@dataclass(frozen=True, slots=True)
class Range:
    property: Property
    range: Expression


@dataclass(frozen=True, slots=True)
class Characteristic:
    kind: typing.Literal[
        "Functional", "InverseFunctional", "Transitive", "Symmetric",
        "Asymmetric", "Reflexive", "Irreflexive",
    ]  # fmt: skip
    property: Property


@dataclass(frozen=True, slots=True)
class ClassAssertion:
    individual: str
    type: Expression


@dataclass(frozen=True, slots=True)
class PropertyAssertion:
    subject: str
    property: str
    value: Term
    negative: bool = False


@dataclass(frozen=True, slots=True)
class SameIndividuals:
    members: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class DifferentIndividuals:
    members: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class HasKey:
    type: Expression
    properties: tuple[Property, ...]


@dataclass(frozen=True, slots=True)
class DatatypeDefinition:
    datatype: str
    definition: Expression


@dataclass(frozen=True, slots=True)
class Variable:
    iri: str


@dataclass(frozen=True, slots=True)
class Atom:
    """A class, data range, property, owl:sameAs, owl:differentFrom or built-in, applied."""

    predicate: Expression | Inverse
    arguments: tuple[Term | Variable, ...]


@dataclass(frozen=True, slots=True)
class SwrlRule:
    body: tuple[Atom, ...]
    head: tuple[Atom, ...]


Axiom = (
    SubClassOf | EquivalentClasses | DisjointClasses | DisjointUnion
    | SubPropertyOf | EquivalentProperties | DisjointProperties | InverseProperties
    | Domain | Range | Characteristic | ClassAssertion | PropertyAssertion
    | SameIndividuals | DifferentIndividuals | HasKey | DatatypeDefinition | SwrlRule
)  # fmt: skip
