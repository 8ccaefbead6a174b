"""Reads expressions in Manchester syntax (https://www.w3.org/TR/owl2-manchester-syntax/).

Object and data constructs look alike there. The RDF reader later tells them by their property.
"""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from ontomine.base import xsd
from ontomine.base.terms import RDF, XSD, Literal, Term
from ontomine.ontology import axioms as owl
from ontomine.ontology.manchester import FACET_SIGNS
from ontomine.ontology.reserved import DIFFERENT_FROM, FACETS, SAME_AS
from ontomine.ontology.tokens import Tokens

T = TypeVar("T")

_CARDINALITIES: tuple[Any, ...] = ("min", "max", "exactly")
_RESTRICTIONS = ("some", "only", "value", "Self", *_CARDINALITIES)
_OPERATORS = ("and", "or", "that", *_RESTRICTIONS)
_DATATYPES = ("integer", "decimal", "float", "string")  # these need no prefix
_FACETS = {iri.removeprefix(XSD).removeprefix(RDF): iri for iri in FACETS}
_FACETS |= {sign: XSD + facet for facet, sign in FACET_SIGNS.items()}
_LITERALS = {
    xsd.INTEGER: re.compile(r"([+-]?[0-9]+)"),
    xsd.DECIMAL: re.compile(r"([+-]?[0-9]*\.[0-9]+)"),
    xsd.FLOAT: re.compile(r"([+-]?(?:[0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?|INF|NaN))[fF]"),
    xsd.DOUBLE: re.compile(r"([+-]?[0-9]*\.?[0-9]+[eE][+-]?[0-9]+)"),
    xsd.BOOLEAN: re.compile("(true|false)"),
}


class ExpressionParser(Tokens):
    def separated(self, read: Callable[[], T], *separators: str) -> tuple[T, ...]:
        found = [read()]
        while self.accept(*separators or (",",)):
            found.append(read())
        return tuple(found)

    def at_name(self) -> bool:
        """Whether a name is next, rather than a keyword."""
        keyword = self.text in _OPERATORS or (
            self.text.endswith(":") and self.text[:-1] not in self.builder.prefixes
        )
        return self.kind == "iri" or (self.kind == "word" and not keyword)

    def entity(self) -> str:
        if not self.at_name():
            raise self.unexpected("a name")
        return XSD + self.take() if self.text in _DATATYPES else self.name()

    def value(self) -> Term:
        """An individual or a literal."""
        if self.kind == "string":
            return self.quoted()
        for datatype, pattern in _LITERALS.items():
            if found := pattern.fullmatch(self.text):
                self.take()
                return Literal(found[1], datatype)
        return self.entity()

    def property(self) -> owl.Property:
        if not self.accept("inverse"):
            return self.entity()
        bracketed = self.accept("(")
        inverse = owl.Inverse(self.entity())
        if bracketed:
            self.expect(")")
        return inverse

    def expression(self) -> owl.Expression:
        operands = self.separated(self._conjunction, "or")
        return owl.Or(operands) if len(operands) > 1 else operands[0]

    def _conjunction(self) -> owl.Expression:
        operands = self.separated(self._primary, "and", "that")
        return owl.And(operands) if len(operands) > 1 else operands[0]

    def _primary(self) -> owl.Expression:
        if self.accept("("):
            with self.nested():
                inner = self.expression()
            self.expect(")")
            return inner
        if self.accept("not"):
            with self.nested():
                return owl.Not(self._primary())
        if self.accept("{"):
            members = self.separated(self.value)
            self.expect("}")
            return owl.OneOf(members)
        name = self.property()
        if self.text in _RESTRICTIONS or not isinstance(name, str):
            with self.nested():
                return self._restriction(name)
        if self.accept("["):
            facets = self.separated(self._facet)
            self.expect("]")
            return owl.Facets(name, facets)
        return name

    def _restriction(self, property: owl.Property) -> owl.Expression:
        if word := self.accept("some", "only"):
            if word == "some" and self.accept("Self"):  # as Protégé 4 writes it
                return owl.HasSelf(property)
            return (owl.Some if word == "some" else owl.Only)(property, self._primary())
        if self.accept("value"):
            return owl.HasValue(property, self.value())
        if self.accept("Self"):
            return owl.HasSelf(property)
        kind: Any = self.accept(*_CARDINALITIES)
        if not (kind and self.text.isdecimal() and len(self.text) < 10):
            raise self.unexpected("a whole number" if kind else "some, only, value or the like")
        count = int(self.take())
        qualified = self.at_name() or self.text in ("(", "{")
        return owl.Cardinality(kind, count, property, self._primary() if qualified else owl.THING)

    def _facet(self) -> tuple[str, Literal]:
        if self.text not in _FACETS:
            raise self.unexpected("a facet, such as >= or pattern")
        facet, value = _FACETS[self.take()], self.value()
        if not isinstance(value, Literal):
            raise self.builder.error("A facet takes a number or a quoted literal. Correct it.")
        return facet, value

    def atom(self) -> owl.Atom:
        predicate: owl.Expression | owl.Inverse
        if word := self.accept("SameAs", "DifferentFrom", "sameAs", "differentFrom"):
            predicate = SAME_AS if word.endswith("As") else DIFFERENT_FROM
        else:
            predicate = self.property() if self.text == "inverse" else self._primary()
        self.expect("(")
        arguments = self.separated(self._argument)
        self.expect(")")
        return owl.Atom(predicate, arguments)

    def _argument(self) -> Term | owl.Variable:
        if not self.accept("?"):
            return self.value()
        if self.kind == "word" and ":" not in self.text:
            return owl.Variable(self.builder.iri("urn:swrl:var#" + self.take()))  # as Protégé does
        return owl.Variable(self.name())
