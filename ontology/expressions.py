"""Class expressions, data ranges and properties, from their triples."""

from collections.abc import Callable
from typing import TypeVar

from ontomine.base import xsd
from ontomine.base.errors import LimitError, suggest
from ontomine.base.terms import OWL, RDF, Literal, Term, is_blank, local_name
from ontomine.ontology import axioms as owl
from ontomine.ontology import reserved
from ontomine.ontology.graph import Graph
from ontomine.ontology.kinds import DATA, OBJECT, Kinds
from ontomine.ontology.reserved import LITERAL, Kind, is_reserved
from ontomine.ontology.walk import ordered
from ontomine.store.syntax import MAX_DEPTH

T = TypeVar("T")


class ExpressionReader:
    """Reads each node as what its place calls for, and keeps the entities and nodes that it met."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.kinds = Kinds(graph)
        self.used: dict[Kind, set[str]] = {kind: set() for kind in Kind}
        self.read: set[Term] = set()  # the nodes whose structure is part of something
        self._depth = 0
        # Blank nodes that are shared can double an expression at each level.
        self._allowance = 20_000 + 20 * len(graph.triples)

    def many(self, head: Term, read: Callable[[Term], T]) -> tuple[T, ...]:
        return ordered(map(read, self.graph.members(head)))

    def class_(self, node: Term) -> owl.Expression:
        return self.expression(node, data=False)

    def expression(self, node: Term, data: bool) -> owl.Expression:
        if is_blank(node):
            return self.constructed(node, data)
        if node in self.used[Kind.CLASS] and not data:
            return str(node)
        if isinstance(node, str):
            built_in = node in (reserved.DATATYPES if data else (owl.THING, owl.NOTHING))
            other = self.kinds.declared[Kind.CLASS] if data else self.kinds.datatypes
            if built_in or not (is_reserved(node) or node in other):
                self.used[Kind.DATATYPE if data else Kind.CLASS].add(node)
                return node
        known = reserved.DATATYPES if data else self.kinds.declared[Kind.CLASS] | {owl.THING}
        near = (
            suggest(self.graph.show(node), map(self.graph.show, known)) if node not in known else ""
        )
        remedy = near or " Correct it, or the kind of the property that it goes with."
        raise self.graph.node_error(node, f"is not a {'datatype' if data else 'class'}.{remedy}")

    def constructed(self, node: Term, data: bool) -> owl.Expression:
        """The expression that the node's own triples build."""
        graph = self.graph
        self._depth += 1
        self._allowance -= 1
        if self._depth > MAX_DEPTH or self._allowance < 0:
            trouble = f"contains itself, or nests past the limit of {MAX_DEPTH}. Name its parts."
            raise graph.node_error(node, trouble, LimitError)
        constructors = [key for key in graph.about.get(node, ()) if key in reserved.CONSTRUCTORS]
        if not constructors:
            trouble = "is incomplete. Add owl:someValuesFrom, owl:unionOf or the like."
            raise graph.node_error(node, trouble)
        if len(constructors) > 1:
            both = " and ".join(map(graph.show, constructors))
            raise graph.node_error(node, f"has both {both}. Write one expression for each.")
        built = self.construct(node, constructors[0], graph.one(node, constructors[0]), data)
        self._depth -= 1
        return built

    def construct(self, node: Term, key: str, value: Term, data: bool) -> owl.Expression:
        """The expression that one triple of the node builds."""
        self.read.add(node)
        if key in reserved.RESTRICTIONS:
            if data:
                raise self.graph.node_error(node, "is a class, where a datatype is needed.")
            return self._restriction(node, key, value)
        if self.graph.values(node, OWL + "onProperty"):
            trouble = "restricts nothing. Put the expression under owl:someValuesFrom or the like."
            raise self.graph.node_error(node, trouble)
        match local_name(key):
            case "complementOf" | "datatypeComplementOf":
                return owl.Not(self.expression(value, data))
            case "oneOf":
                read = self.literal if data else self.individual
                members: set[Term] = {read(member) for member in self.graph.members(value)}
                return owl.OneOf(ordered(members)) if members else _empty(data)
            case "withRestrictions" if data:
                datatype = self.expression(self.graph.one(node, OWL + "onDatatype"), data)
                if isinstance(datatype, str):
                    return owl.Facets(datatype, self.many(value, self._facet))
            case "intersectionOf" | "unionOf" as name:
                operands = ordered({self.expression(m, data) for m in self.graph.members(value)})
                if not operands:
                    return _empty(data) if name == "unionOf" else LITERAL if data else owl.THING
                build = owl.Or if name == "unionOf" else owl.And
                return build(operands) if len(operands) > 1 else operands[0]
        raise self.graph.node_error(node, "must narrow a named datatype, for a data property.")

    def _restriction(self, node: Term, key: str, value: Term) -> owl.Expression:
        property = self.property(self.graph.one(node, OWL + "onProperty"))
        data = self.is_data(property)
        qualifiers = [
            q for k in ("onClass", "onDataRange") for q in self.graph.values(node, OWL + k)
        ]
        kind, qualified = reserved.CARDINALITIES.get(key, (None, False))
        if len(qualifiers) != qualified:
            raise self.graph.node_error(
                node,
                "must have one owl:onClass or owl:onDataRange with a qualified cardinality, "
                "such as owl:minQualifiedCardinality, and none otherwise.",
            )
        if kind:
            count = value.lexical.strip().removeprefix("+") if isinstance(value, Literal) else ""
            if not count.isdecimal() or len(count) > 10 or int(count) >= 2**31:
                raise self.graph.node_error(node, "needs a whole number from 0 to 2,147,483,647.")
            filler = qualifiers[0] if qualified else LITERAL if data else owl.THING
            return owl.Cardinality(kind, int(count), property, self.expression(filler, data))
        if key == OWL + "hasValue":
            return owl.HasValue(property, self.literal(value) if data else self.individual(value))
        if key == OWL + "hasSelf":
            if data or not isinstance(value, Literal) or value.lexical not in ("true", "1"):
                raise self.graph.node_error(node, "needs owl:hasSelf true, on an object property.")
            return owl.HasSelf(property)
        build = owl.Some if key == OWL + "someValuesFrom" else owl.Only
        return build(property, self.expression(value, data))

    def _facet(self, node: Term) -> tuple[str, Literal]:
        keys = list(self.graph.about.get(node, ()))
        if len(keys) != 1 or keys[0] not in reserved.FACETS:
            raise self.graph.node_error(node, "must be one facet, such as [ xsd:minInclusive 5 ].")
        self.read.add(node)
        return keys[0], self.literal(self.graph.one(node, keys[0]))

    def property(self, node: Term) -> owl.Property:
        if is_blank(node):
            inverted = self.graph.one(node, OWL + "inverseOf")
            if is_blank(inverted):
                raise self.graph.node_error(node, "must be the inverse of a named property.")
            return owl.Inverse(str(self.link(inverted)))
        kind = self.kinds.properties.get(node)
        if not isinstance(node, str) or kind not in (OBJECT, DATA):
            trouble = "is not known as an owl:ObjectProperty or an owl:DatatypeProperty."
            raise self.graph.node_error(node, f"{trouble} Declare it as one of the two.")
        self.used[kind].add(node)
        return node

    def link(self, node: Term) -> owl.Property:
        """An object property or its inverse."""
        property = self.property(node)
        if self.is_data(property):
            raise self.graph.node_error(
                node, "is a data property, but is used as an object property."
            )
        return property

    def is_data(self, property: owl.Property) -> bool:
        return isinstance(property, str) and self.kinds.properties.get(property) is DATA

    def individual(self, node: Term) -> str:
        if isinstance(node, Literal):
            trouble = "is a literal, where an individual is needed. Name the individual, unquoted."
            raise self.graph.node_error(node, trouble)
        self.used[Kind.INDIVIDUAL].add(node)
        return node

    def literal(self, node: Term) -> Literal:
        if not isinstance(node, Literal):
            raise self.graph.node_error(node, "is not a literal, which a data property needs.")
        if node.datatype == RDF + "PlainLiteral" and "@" in node.lexical:
            text, _, language = node.lexical.rpartition("@")
            return Literal(text, RDF + "langString", language) if language else Literal(text)
        if xsd.value_of(node) is None:
            raise self.graph.node_error(node, "is not a value of its datatype. Correct either.")
        return node


def _empty(data: bool) -> owl.Expression:
    return owl.Not(LITERAL) if data else owl.NOTHING
