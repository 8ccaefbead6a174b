"""The values that literals stand for (https://www.w3.org/TR/xmlschema11-2/)."""

import math
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from ontomine.base.terms import XSD, Literal

STRING, BOOLEAN, INTEGER = XSD + "string", XSD + "boolean", XSD + "integer"
DECIMAL, DOUBLE, FLOAT = XSD + "decimal", XSD + "double", XSD + "float"
DATE, DATE_TIME, DATE_TIME_STAMP = XSD + "date", XSD + "dateTime", XSD + "dateTimeStamp"

# The least and greatest value of each integer type.
INTEGERS: dict[str, tuple[float, float]] = {
    INTEGER: (-math.inf, math.inf),
    XSD + "nonNegativeInteger": (0, math.inf),
    XSD + "positiveInteger": (1, math.inf),
    XSD + "nonPositiveInteger": (-math.inf, 0),
    XSD + "negativeInteger": (-math.inf, -1),
}
for _name, _bits in (("byte", 8), ("short", 16), ("int", 32), ("long", 64)):
    INTEGERS[XSD + _name] = (-(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1)
    INTEGERS[XSD + "unsigned" + _name.title()] = (0, 2**_bits - 1)
NUMBERS = frozenset({*INTEGERS, DECIMAL, DOUBLE, FLOAT})
INSTANTS = frozenset({DATE, DATE_TIME, DATE_TIME_STAMP})

Number = int | float | Decimal
Value = bool | Number | datetime | str

_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_DAY = r"([0-9]{4}-[0-9]{2}-[0-9]{2})"
_TIME = r"T([0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?)"
_ZONE = r"(Z|[+-][0-9]{2}:[0-9]{2})"
_SYNTAX = {
    datatype: re.compile(pattern)
    for datatype, pattern in {
        **dict.fromkeys(INTEGERS, r"[+-]?[0-9]+"),
        **dict.fromkeys((DOUBLE, FLOAT), _DECIMAL + r"(?:[eE][+-]?[0-9]+)?|[+-]?INF|NaN"),
        DECIMAL: _DECIMAL,
        BOOLEAN: "true|false|1|0",
        DATE: f"{_DAY}(){_ZONE}?",
        DATE_TIME: f"{_DAY}{_TIME}{_ZONE}?",
        DATE_TIME_STAMP: f"{_DAY}{_TIME}{_ZONE}",
    }.items()
}


def value_of(literal: Literal) -> Value | None:
    """The literal's value, or None if it is ill-formed.

    A date is its first instant, and a time with no zone is in UTC. Other datatypes stay text.
    """
    datatype, text = literal.datatype, literal.lexical
    if datatype not in _SYNTAX:
        return text
    match = _SYNTAX[datatype].fullmatch(text)
    if match is None:
        return None
    if datatype in INTEGERS:
        least, greatest = INTEGERS[datatype]
        whole = int(Decimal(text))  # int() alone refuses very long numerals
        return whole if least <= whole <= greatest else None
    if datatype in INSTANTS:
        return _instant(*match.groups())
    if datatype == BOOLEAN:
        return text in ("true", "1")
    return Decimal(text) if datatype == DECIMAL else float(text)


def _instant(day: str, time: str, zone: str | None) -> datetime | None:
    end_of_day = time.rstrip("0.:") == "24"
    clock = "00:00:00" if end_of_day or not time else time
    try:
        instant = datetime.fromisoformat(f"{day}T{clock}{zone or 'Z'}")
        return (instant + timedelta(days=end_of_day)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def literal(value: Value | date, datatype: str | None = None) -> Literal:
    """The literal for a Python value. A float keeps every digit, as an xsd:double by default."""
    if isinstance(value, bool):
        return Literal(str(value).lower(), BOOLEAN)
    if isinstance(value, int):
        return Literal(str(value), datatype or INTEGER)
    if isinstance(value, Decimal):
        return Literal(format(value, "f"), datatype or DECIMAL)
    if isinstance(value, float):
        text = repr(float(value))
        if datatype == DECIMAL:
            return literal(Decimal(text))
        return Literal(text.replace("inf", "INF").replace("nan", "NaN"), datatype or DOUBLE)
    if isinstance(value, date):
        default = DATE_TIME if isinstance(value, datetime) else DATE
        return Literal(value.isoformat(), datatype or default)
    return Literal(value, datatype or STRING)
