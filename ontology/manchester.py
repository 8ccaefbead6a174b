"""Axioms and expressions in Manchester syntax, as Protégé shows them."""

from collections.abc import Callable, Iterable
from typing import Any

from ontomine.base import xsd
from ontomine.base.terms import Literal, local_name
from ontomine.ontology import axioms as owl
from ontomine.ontology.reserved import LITERAL

Name = Callable[[str], str]

FACET_SIGNS = {"minInclusive": ">=", "minExclusive": ">", "maxInclusive": "<=", "maxExclusive": "<"}
_PRIMARY = (str, Literal, owl.OneOf, owl.Facets, owl.Inverse, owl.Variable)


def render(node: object, name: Name) -> str:
    """An axiom, expression or term. `name` spells each IRI, as a label or as a prefixed name."""
    return _Renderer(name).axiom(node)


class _Renderer:
    def __init__(self, name: Name) -> None:
        self.name = name

    def axiom(self, axiom: Any) -> str:
        text, join = self.expression, self.join
        match axiom:
            case owl.SubClassOf(narrow, wide):
                return f"{text(narrow)} SubClassOf {text(wide)}"
            case owl.EquivalentClasses(operands):
                return self.among(operands, "EquivalentTo", "EquivalentClasses")
            case owl.DisjointClasses(operands):
                return self.among(operands, "DisjointWith", "DisjointClasses")
            case owl.DisjointUnion(whole, operands):
                return f"{text(whole)} DisjointUnionOf {join(operands)}"
            case owl.SubPropertyOf(chain, wide):
                return f"{join(chain, ' o ')} SubPropertyOf {text(wide)}"
            case owl.EquivalentProperties(operands):
                return self.among(operands, "EquivalentTo", "EquivalentProperties")
            case owl.DisjointProperties(operands):
                return self.among(operands, "DisjointWith", "DisjointProperties")
            case owl.InverseProperties(first, second):
                return f"{text(first)} InverseOf {text(second)}"
            case owl.Domain(property, filler) | owl.Range(property, filler):
                return f"{text(property)} {type(axiom).__name__} {text(filler)}"
            case owl.Characteristic(kind, property):
                return f"{kind}: {text(property)}"
            case owl.ClassAssertion(individual, member_of):
                return f"{text(individual)} Type {text(member_of)}"
            case owl.PropertyAssertion(subject, property, value, negative):
                fact = join((subject, property, value), " ")
                return f"not ({fact})" if negative else fact
            case owl.SameIndividuals(members):
                return self.among(members, "SameAs", "SameIndividual")
            case owl.DifferentIndividuals(members):
                return self.among(members, "DifferentFrom", "DifferentIndividuals")
            case owl.HasKey(keyed, properties):
                return f"{text(keyed)} HasKey {join(properties)}"
            case owl.DatatypeDefinition(datatype, definition):
                return f"{text(datatype)} EquivalentTo {text(definition)}"
            case owl.SwrlRule(body, head):
                return f"Rule: {join(body)} -> {join(head)}"
        return text(axiom)

    def expression(self, node: Any) -> str:
        text, operand = self.expression, self.operand
        match node:
            case str():
                return self.name(node)
            case Literal():
                return self.literal(node)
            case owl.Inverse(property):
                return f"inverse {text(property)}"
            case owl.And(operands) | owl.Or(operands):
                return f" {type(node).__name__.lower()} ".join(map(operand, operands))
            case owl.Not(negated):
                return f"not {operand(negated)}"
            case owl.OneOf(members):
                return f"{{{self.join(members)}}}"
            case owl.Some(property, filler) | owl.Only(property, filler):
                return f"{text(property)} {type(node).__name__.lower()} {operand(filler)}"
            case owl.HasValue(property, value):
                return f"{text(property)} value {text(value)}"
            case owl.HasSelf(property):
                return f"{text(property)} Self"
            case owl.Cardinality(kind, count, property, filler):
                qualifier = "" if filler in (owl.THING, LITERAL) else f" {operand(filler)}"
                return f"{text(property)} {kind} {count}{qualifier}"
            case owl.Facets(datatype, facets):
                named = [(local_name(facet), value) for facet, value in facets]
                named.sort(key=lambda limit: limit[0].startswith("max"))  # from low to high
                limits = (f"{FACET_SIGNS.get(facet, facet)} {text(v)}" for facet, v in named)
                return f"{text(datatype)}[{', '.join(limits)}]"
            case owl.Variable(iri):
                return f"?{local_name(iri)}"
            case owl.Atom(predicate, arguments):
                return f"{operand(predicate)}({self.join(arguments)})"
        raise TypeError(node)

    def literal(self, literal: Literal) -> str:
        text, datatype = literal.lexical, literal.datatype
        if (
            datatype in (xsd.INTEGER, xsd.DECIMAL, xsd.BOOLEAN)
            and xsd.value_of(literal) is not None
        ):
            return text
        quoted = '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
        if literal.language:
            return f"{quoted}@{literal.language}"
        return quoted if datatype == xsd.STRING else f"{quoted}^^{self.name(datatype)}"

    def operand(self, node: Any) -> str:
        return self.expression(node) if isinstance(node, _PRIMARY) else f"({self.expression(node)})"

    def join(self, nodes: Iterable[Any], separator: str = ", ") -> str:
        return separator.join(map(self.expression, nodes))

    def among(self, operands: tuple[Any, ...], of_two: str, of_many: str) -> str:
        if len(operands) == 2:
            return self.join(operands, f" {of_two} ")
        return f"{of_many}: {self.join(operands)}"
