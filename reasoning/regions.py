"""The regions into which data ranges cut a property's values.

No axiom can tell two values of one region apart. A region is a bit mask of the ranges that hold it.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ontomine.base import xsd
from ontomine.base.terms import Literal
from ontomine.reasoning.datatypes import (
    MINUS,
    ORDERED,
    TAGGED,
    TEXTS,
    DataRange,
    Value,
    value,
)

_FLOATS = {xsd.FLOAT: np.float32, xsd.DOUBLE: np.float64}
_UNUSED = 0xE000  # private-use characters, so that a sample is no listed string


class Regions:
    def __init__(self, ranges: Sequence[DataRange], most: int) -> None:
        self.ranges = ranges
        self.most = most  # no axiom counts higher
        self.bit = {data_range: 1 << number for number, data_range in enumerate(ranges)}
        self.points = {point for data_range in ranges for point in data_range.points}
        self.lengths = {length for data_range in ranges for length in data_range.lengths}
        self.patterns = {pattern for data_range in ranges for pattern in data_range.patterns}
        # Samples may miss a region that patterns allow. This bit stands for all such.
        self.unsampled = 1 << len(ranges)
        self._pieces: dict[tuple[str, bool], list[tuple[str, Any, int]]] = {}

    def of(self, found: Value) -> int:
        return sum(bit for data_range, bit in self.bit.items() if data_range.holds(found))

    def of_literals(self, literals: Sequence[Literal]) -> list[int]:
        if self.points or self.lengths or self.patterns:
            return [self.of(value(literal)) for literal in literals]
        text = self.of(Value(xsd.STRING, ""))
        return [text if x.datatype == xsd.STRING else self.of(value(x)) for x in literals]

    @cached_property
    def sizes(self) -> dict[int, int]:
        """How many values each region has, up to `most`. With patterns, there may be more."""
        found = Counter(self.of(sample) for sample in set(self._samples()))
        return {region: min(found[region], self.most) for region in sorted(found)}

    def pieces(self, space: str, whole: bool) -> list[tuple[str, Any, int]]:
        """The finite numbers from left to right, whole or not, as (sign, bound, region).

        A number is in the first piece whose bound it meets. The last bound is None.
        """
        if (space, whole) not in self._pieces:
            pieces: list[tuple[str, Any, int]] = []
            for sign, bound, sample in self._line(space, whole):
                region = self.of(Value(space, sample))
                if pieces and pieces[-1][2] == region:
                    pieces.pop()
                pieces.append((sign, bound, region))
            self._pieces[space, whole] = pieces
        return self._pieces[space, whole]

    def _line(self, space: str, whole: bool) -> Iterator[tuple[str, Any, Any]]:
        for low, high in pairwise([None, *self._bounds(space), None]):
            for sample in _between(low, high, 1, whole):
                yield "<", high, sample
            if high is not None and (high == math.floor(high)) == whole:
                yield "<=", high, high

    def _bounds(self, space: str) -> list[Any]:
        marks = (point.content for point in self.points if point.space == space)
        return sorted(mark for mark in marks if mark is not None and not isinstance(mark, float))

    def _samples(self) -> Iterator[Value]:
        yield from (point for point in self.points if point.space != "ill-formed")
        for space in {"other"}.union(*(data_range.spaces for data_range in self.ranges)):
            language = "x-sample" if space == TAGGED else ""
            yield from (Value(space, content, language) for content in self._contents(space))
            if space in _FLOATS:
                yield Value(space, 0, MINUS)

    def _contents(self, space: str) -> Iterator[Any]:
        if space in _FLOATS:
            for low, high in pairwise([-math.inf, *self._bounds(space), math.inf]):
                yield from _floats(_FLOATS[space], low, high, self.most)
            yield from (-math.inf, math.inf, None)
        elif space in ORDERED:
            for low, high in pairwise([None, *self._bounds(space), None]):
                yield from _between(low, high, self.most, whole=True)
                yield from _between(low, high, self.most, whole=False)
        elif space == xsd.BOOLEAN:
            yield from (False, True)
        elif space in TEXTS:
            lengths = {0, 1} | {n + step for n in self.lengths for step in (-1, 0, 1)}
            for number in range(self.most):
                yield from (chr(_UNUSED + number) * length for length in lengths)
                yield from (_matching(re._parser.parse(p), number) for p in self.patterns)  # type: ignore[attr-defined]
        else:
            yield from range(self.most)


def _between(low: Any, high: Any, count: int, whole: bool) -> list[Any]:
    """Up to `count` numbers strictly between the bounds, where None is no bound."""
    if low is None:
        low = math.floor(high or 0) - count - 1
    first = math.floor(low) + 1
    if whole:
        return [n for n in range(first, first + count) if high is None or n < high]
    width = Fraction(first if high is None else min(first, high)) - Fraction(low)
    return [Fraction(low) + width / 2 ** (n + 1) for n in range(count)]


def _floats(kind: Any, low: Any, high: Any, count: int) -> Iterator[Decimal]:
    """Up to `count` floats strictly between the bounds. There may be none."""
    with np.errstate(over="ignore"):
        number, end = kind(float(low)), kind(float(high))
    for _ in range(count):
        if (number := np.nextafter(number, end)) < end:
            yield Decimal(repr(float(number)))


def _matching(parsed: Any, variant: int) -> str:
    """A string that the pattern probably matches. Its region is found by testing it."""
    text = ""
    for code, argument in parsed:
        match str(code):
            case "LITERAL":
                text += chr(argument)
            case "RANGE":
                text += chr(min(argument[0] + variant, argument[1]))
            case "CATEGORY":
                text += {"CATEGORY_DIGIT": str(variant % 10), "CATEGORY_SPACE": " "}.get(
                    str(argument), "a"
                )
            case "IN":
                text += _matching(argument[:1], variant)
            case "BRANCH":
                text += _matching(argument[1][variant % len(argument[1])], variant)
            case "SUBPATTERN":
                text += _matching(argument[3], variant)
            case "MAX_REPEAT":
                text += _matching(argument[2], variant) * min(argument[0] or 1, argument[1])
            case _:
                text += chr(_UNUSED + variant)
    return text
