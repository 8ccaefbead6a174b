"""Constraints that a term meets or breaks by itself. Each distinct term is asked once."""

import math
import re
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from ontomine.base import xsd
from ontomine.base.terms import RDF, XSD, Literal, Term, is_blank
from ontomine.cases.bits import Mask
from ontomine.cases.cells import COMPARISONS, Cells, Numbers
from ontomine.shapes import nodes
from ontomine.shapes.model import RANGES, Constraint
from ontomine.shapes.nodes import Subscribers

_ZONE = r"(?:Z|[+-]\d\d:\d\d)"
_ZONED = re.compile(_ZONE + "$")
_YEAR, _MONTH = r"-?\d{4,}", r"(?:0[1-9]|1[0-2])"
# Datatypes that base.xsd keeps as text.
_SPELLINGS = {
    XSD + name: re.compile(pattern, re.ASCII)
    for name, pattern in {
        "time": rf"(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?|24:00:00(?:\.0+)?){_ZONE}?",
        "gYear": f"{_YEAR}{_ZONE}?",
        "gYearMonth": f"{_YEAR}-{_MONTH}{_ZONE}?",
        "duration": r"-?P(?=.)(\d+Y)?(\d+M)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?",
        "dayTimeDuration": r"-?P(?=.)(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?",
        "yearMonthDuration": r"-?P(?=.)(\d+Y)?(\d+M)?",
        "hexBinary": r"(?:[0-9a-fA-F]{2})*",
        "base64Binary": r"(?:(?:[A-Za-z0-9+/] ?){4})*(?:(?:[A-Za-z0-9+/] ?){2}(?:[\w+/=] ?)=)?",
        "language": r"[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*",
    }.items()
}
# What turns a time of day, a year or a month into an xsd:dateTime.
_AS_INSTANT = {
    XSD + "time": "2000-01-01T{}",
    XSD + "gYear": "{}-01-01T00:00:00",
    XSD + "gYearMonth": "{}-01T00:00:00",
}
_WIDEST_ZONE = timedelta(hours=14)


def passing(constraint: Constraint, part: Cells) -> Mask:
    """Which values meet one of model.TERM_TESTS."""
    kind, argument = constraint.kind, constraint.argument
    if kind == "in":
        return is_in(part, argument)
    test = _test(kind, argument)
    if isinstance(part, Numbers):
        if kind in RANGES and (bound := order_key(argument)) and bound.family == "number":
            return part.compare(RANGES[kind], xsd.value_of(argument))  # type: ignore[arg-type]
        if kind == "datatype":
            return np.full(len(part), part.datatype == argument)
        alike = kind in ("nodeKind", "languageIn", *RANGES)
    else:
        named = isinstance(part.terms, Subscribers) and bool(part.terms.naming.prefix)
        alike = named and kind not in ("pattern", "minLength", "maxLength")
    if alike and len(part):
        return np.full(len(part), test(part.term(0)))
    return nodes.compact(part).test(test)


def is_in(part: Cells, members: Collection[Term]) -> Mask:
    if isinstance(part, Numbers):
        number = int if part.values.dtype.kind in "iu" else float
        literals = [m for m in members if isinstance(m, Literal) and m.datatype == part.datatype]
        values: Any = ((m, xsd.value_of(m)) for m in literals if order_key(m))
        held = [number(v) for m, v in values if _spelt(v, number, part.datatype) == m]
        return np.isin(part.values, held)
    if isinstance(part.terms, Subscribers):
        import pyarrow as pa
        import pyarrow.compute as pc

        ids, naming = part.terms.ids, part.terms.naming
        wanted = pa.array([naming.id(m) for m in members if isinstance(m, str)], ids.type)
        return np.asarray(pc.is_in(ids, wanted).to_numpy(zero_copy_only=False)[part.values])
    return (part if len(part.terms) <= len(part) else nodes.compact(part)).test(
        members.__contains__
    )


def _spelt(value: Any, number: type, datatype: str) -> Literal | None:
    """How a column of ints or floats would spell the value."""
    return None if number is int and math.isinf(value) else xsd.literal(number(value), datatype)


def _test(kind: str, argument: Any) -> Callable[[Term], bool]:
    if kind in RANGES:
        bound = order_key(argument)
        return lambda term: in_order(order_key(term), RANGES[kind], bound)
    if kind == "datatype":
        return lambda term: _has_datatype(term, argument)
    if kind == "nodeKind":
        return lambda term: _kind(term) in argument
    if kind == "languageIn":
        return lambda term: isinstance(term, Literal) and _speaks(term.language.lower(), argument)
    if kind == "pattern":
        return lambda term: not is_blank(term) and bool(argument.search(text(term)))
    compare = COMPARISONS[">=" if kind == "minLength" else "<="]
    return lambda term: not is_blank(term) and compare(len(text(term)), argument)


def text(term: Term) -> str:
    return term if isinstance(term, str) else term.lexical


def _kind(term: Term) -> str:
    return "Literal" if isinstance(term, Literal) else "BlankNode" if is_blank(term) else "IRI"


def _has_datatype(term: Term, datatype: str) -> bool:
    if not isinstance(term, Literal):
        return False
    if (RDF + "langString" if term.language else term.datatype) != datatype:
        return False
    if datatype in _SPELLINGS:
        return bool(_SPELLINGS[datatype].fullmatch(term.lexical))
    return xsd.value_of(term) is not None


def _speaks(language: str, ranges: Collection[str]) -> bool:
    return bool(language) and any(
        wanted == "*" or f"{language}-".startswith(f"{wanted.lower()}-") for wanted in ranges
    )


class OrderKey(NamedTuple):
    family: str  # values of different families have no order
    value: Any
    zoned: bool = False


def order_key(term: Term) -> OrderKey | None:
    """What SPARQL's < looks at. A float counts as the decimal number that was written."""
    if not isinstance(term, Literal) or term.language:
        return None
    family = xsd.DATE_TIME if term.datatype == xsd.DATE_TIME_STAMP else term.datatype
    if family in _AS_INSTANT:
        plain = _ZONED.sub("", term.lexical)
        instant = _AS_INSTANT[family].format(plain) + term.lexical[len(plain) :]
        term = Literal(instant, xsd.DATE_TIME)
    value = xsd.value_of(term)
    if isinstance(value, datetime):
        return OrderKey(family, value, bool(_ZONED.search(term.lexical)))
    if isinstance(value, float):
        return None if math.isnan(value) else OrderKey("number", Decimal(repr(value)))
    if value is not None and family in xsd.NUMBERS:
        return OrderKey("number", value)
    ordered = value is not None and family in (xsd.STRING, xsd.BOOLEAN)
    return OrderKey(family, value) if ordered else None


def in_order(left: OrderKey | None, sign: str, right: OrderKey | None) -> bool:
    if left is None or right is None or left.family != right.family:
        return False
    # A time without a zone may be in any, so it has no order with the times near it.
    if left.zoned != right.zoned and abs(left.value - right.value) <= _WIDEST_ZONE:
        return False
    return bool(COMPARISONS[sign](left.value, right.value))


def ordered(left: Cells, sign: str, right: Cells) -> Mask:
    """Where two columns of equal length are in this order."""
    if isinstance(left, Numbers) and isinstance(right, Numbers):
        sides = left.values, right.values
        floats = [side.dtype.kind == "f" for side in sides]
        whole = sides[floats[0]]
        if floats[0] == floats[1] or np.abs(whole.astype(float)).max(initial=0) < 2**53:
            return np.asarray(COMPARISONS[sign](*sides))
    left, right = nodes.compact(left), nodes.compact(right)
    first, second = (list(map(order_key, side.terms)) for side in (left, right))
    pairs, places = np.unique(nodes.keys(left.values, right.values), return_inverse=True)
    verdicts = [in_order(first[p >> 32], sign, second[p & 0xFFFFFFFF]) for p in pairs.tolist()]
    return np.array(verdicts, np.bool_).take(places)
