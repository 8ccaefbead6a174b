"""Which values a data range holds (https://www.w3.org/TR/owl2-syntax/#Datatype_Maps)."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError, canonicalize

from ontomine.base import xsd
from ontomine.base.terms import OWL, RDF, RDFS, XSD, Literal
from ontomine.cases.cells import COMPARISONS
from ontomine.ontology.axioms import THING, And, Expression, Facets, Not, OneOf, Or

LITERAL = RDFS + "Literal"
REAL, TAGGED, URI = OWL + "real", RDF + "langString", XSD + "anyURI"
ORDERED = (REAL, xsd.DOUBLE, xsd.FLOAT, xsd.DATE_TIME)
TEXTS = (xsd.STRING, TAGGED, URI)

MINUS = "-"  # in place of a language: the float -0 compares as 0, but is another value

_SIGNS = {"minInclusive": ">=", "minExclusive": ">", "maxInclusive": "<=", "maxExclusive": "<"}
_LENGTHS = {"length": "=", "minLength": ">=", "maxLength": "<="}
_SUBSTRINGS = {
    XSD + "normalizedString": r"[^\r\n\t]*",
    XSD + "token": r"([^ \r\n\t]+( [^ \r\n\t]+)*)?",
    XSD + "language": r"[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*",
    XSD + "Name": r"(:|[^\W\d])[\w:.-]*",
    XSD + "NCName": r"[^\W\d][\w.-]*",
    XSD + "NMTOKEN": r"[\w:.-]+",
}
_SPACES = {
    **dict.fromkeys((*xsd.INTEGERS, xsd.DECIMAL, OWL + "rational"), REAL),
    **dict.fromkeys(xsd.INSTANTS, xsd.DATE_TIME),
    **dict.fromkeys((*_SUBSTRINGS, RDF + "PlainLiteral"), xsd.STRING),
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class BeyondFragment(Exception):
    """An axiom that the built-in reasoner cannot take."""


class Value(NamedTuple):
    """Values of different spaces differ: the double 1 is not the integer 1."""

    space: str
    content: Any  # exact numbers, seconds since 1970, text; None for NaN
    language: str = ""


Test = Callable[[Value], bool]


def space_of(datatype: str) -> str:
    return _SPACES.get(datatype, datatype)


def value(literal: Literal) -> Value:
    content: Any = xsd.value_of(literal)
    if literal.datatype == OWL + "rational":
        whole = re.fullmatch(r"[+-]?\d+/0*[1-9]\d*", literal.lexical)
        content = Fraction(literal.lexical) if whole else None
    if content is None:
        return Value("ill-formed", literal.lexical)
    if isinstance(content, datetime):
        content = Fraction((content - _EPOCH) // timedelta(microseconds=1), 10**6)
    elif isinstance(content, float) and not math.isinf(content):
        if repr(content) == "-0.0":
            return Value(literal.datatype, 0, MINUS)
        content = None if math.isnan(content) else Decimal(repr(content))
    elif literal.datatype == RDF + "XMLLiteral":
        with suppress(ParseError):
            content = canonicalize(f"<x>{literal.lexical}</x>")
    return Value(space_of(literal.datatype), content, literal.language.lower())


class DataRange:
    """A data range as a test, with the landmarks at which its answer can change."""

    def __init__(self, expression: Expression, definitions: Mapping[str, Expression]) -> None:
        self.expression, self._definitions = expression, definitions
        self.spaces: set[str] = set()
        self.points: set[Value] = set()
        self.lengths: set[int] = set()
        self.patterns: set[str] = set()
        self.holds = self._test(expression, definitions)

    def __reduce__(self) -> tuple[Any, ...]:
        return DataRange, (self.expression, self._definitions)

    def _test(self, expression: Expression, definitions: Mapping[str, Expression]) -> Test:
        match expression:
            case str() if expression in definitions:
                rest = {name: body for name, body in definitions.items() if name != expression}
                return self._test(definitions[expression], rest)
            case str():
                return self._datatype(expression)
            case And(operands) | Or(operands):
                tests = [self._test(operand, definitions) for operand in operands]
                joined = all if isinstance(expression, And) else any
                return lambda v: joined(test(v) for test in tests)
            case Not(operand):
                inner = self._test(operand, definitions)
                return lambda v: not inner(v)
            case OneOf(members):
                listed = {value(member) for member in members if isinstance(member, Literal)}
                self.points |= listed
                self.spaces |= {member.space for member in listed}
                return listed.__contains__
            case Facets(datatype, facets):
                tests = [self._test(datatype, definitions)]
                tests += [self._facet(space_of(datatype), *facet) for facet in facets]
                return lambda v: all(test(v) for test in tests)
        raise BeyondFragment

    def _datatype(self, datatype: str) -> Test:
        if datatype in (LITERAL, THING):
            return lambda _: True
        space = space_of(datatype)
        self.spaces.add(space)
        if datatype in xsd.INTEGERS:
            least, most = xsd.INTEGERS[datatype]
            self.points |= {Value(REAL, end) for end in (least, most) if isinstance(end, int)}
            return lambda v: v.space == REAL and least <= v.content <= most and _whole(v.content)
        if datatype == RDF + "PlainLiteral":
            self.spaces.add(TAGGED)
            return lambda v: v.space in (xsd.STRING, TAGGED)
        if datatype in _SUBSTRINGS:
            matches = self._pattern(_SUBSTRINGS[datatype])
            return lambda v: v.space == space and matches(v)
        return lambda v: v.space == space

    def _facet(self, space: str, facet: str, literal: Literal) -> Test:
        name, bound = facet.removeprefix(XSD), value(literal)
        comparable = bound.space in ORDERED and bound.content is not None
        if name in _SIGNS and space in ORDERED and comparable:
            if (space == xsd.DATE_TIME) != (bound.space == xsd.DATE_TIME):
                raise BeyondFragment
            self.points.add(Value(space, bound.content))
            compare = COMPARISONS[_SIGNS[name]]
            return lambda v: v.content is not None and compare(v.content, bound.content)
        if name in _LENGTHS and space in TEXTS and isinstance(bound.content, int):
            self.lengths.add(bound.content)
            return lambda v: COMPARISONS[_LENGTHS[name]](len(v.content), bound.content)
        if name == "pattern" and space in TEXTS:
            return self._pattern(_python_pattern(literal.lexical))
        raise BeyondFragment

    def _pattern(self, pattern: str) -> Test:
        try:
            compiled = re.compile(pattern)
        except re.error:
            raise BeyondFragment from None
        self.patterns.add(pattern)
        return lambda v: compiled.fullmatch(v.content) is not None


def _whole(number: Any) -> bool:
    return bool(number == math.floor(number))


def _python_pattern(pattern: str) -> str:
    """In XML Schema, ^ and $ are plain characters. What the two dialects read apart is refused."""
    pieces = re.findall(r"\\.|\[(?:\\.|[^\]])*\]|.", pattern, re.DOTALL)
    if re.search(r"-\[|\(\?", re.sub(r"\\.", "", pattern)):
        raise BeyondFragment
    if any(
        escape not in "dDsSwWnrt" and escape.isalnum() for escape in re.findall(r"\\(.)", pattern)
    ):
        raise BeyondFragment
    return "".join("\\" + piece if piece in "^$" else piece for piece in pieces)
