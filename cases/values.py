"""Columns of data values, typed by their property."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ontomine.base import xsd
from ontomine.base.terms import XSD, Literal, Term
from ontomine.cases import arrays, notation
from ontomine.cases.bits import Mask, Rows
from ontomine.cases.cells import Numbers
from ontomine.cases.chunks import CODED, Dialect
from ontomine.cases.facts import Facts, chosen
from ontomine.cases.findings import Cause
from ontomine.cases.spelling import Replacements, fold, tidy, truth

_EXACT_DIGITS = 15  # a float keeps any number of so many digits
_EXACT_INTEGER = 2**53


@dataclass(frozen=True)
class DataColumn:
    name: str
    property: str
    datatype: str
    values: Replacements[str] = field(default_factory=Replacements)
    spellings: Mapping[str, Literal] = field(default_factory=dict)  # the ontology's, by fold
    split: bool = True

    def properties(self) -> list[str]:
        return [self.property]

    def wanted(self, dialect: Dialect) -> pa.DataType:
        if self.datatype not in xsd.NUMBERS:
            return CODED
        as_written = self.values or dialect.settings.missing
        return pa.int32() if self.datatype in xsd.INTEGERS and not as_written else pa.string()

    def read(self, column: pa.Array, dialect: Dialect) -> Facts:
        """Raises CellError with the position of a row."""
        separator = dialect.settings.list_separator if self.split else ""
        values, rows = arrays.single_values(column, separator)
        if self.datatype in xsd.NUMBERS and (numbers := self._at_once(values, rows, dialect)):
            return Facts([(self.property, numbers)])
        texts, codes = arrays.coded(values, dialect.settings.missing)
        if self.values:
            replaced = [self.values.get(text, text) for text in texts.to_pylist()]
            texts, renumbered = arrays.coded(pa.array(replaced, pa.string()))
            codes = np.append(renumbered, np.int32(-1))[codes]
        try:
            return self._by_text(texts, codes, rows, dialect.of(values))
        except notation.CellError as error:
            at = int(np.argmax(codes == error.position))
            raise notation.CellError(at if rows is None else int(rows[at]), error.message) from None

    def _at_once(self, values: pa.Array, rows: Rows | None, dialect: Dialect) -> Numbers | None:
        """The column, if it holds nothing but blanks and plain numbers of the datatype."""
        if self.values or (dialect.settings.missing and not arrays.is_text(values.type)):
            return None
        if arrays.is_text(values.type):
            values = _cast(values, dialect)
        elif values.type == pa.float32():
            values = values.cast(pa.string()).cast(pa.float64())  # 0.1, not 0.10000000149
        if values is None or not (pa.types.is_integer(values.type) or values.type == pa.float64()):
            return None
        if values.null_count or values.type == pa.float64():
            present = ~arrays.mask(values.is_null(nan_is_null=True))
            if not present.all():
                values = values.filter(present)
                rows = np.flatnonzero(present).astype(np.int32) if rows is None else rows[present]
        numbers = values.to_numpy()
        if numbers.dtype.kind == "i" and numbers.itemsize <= 4 and self.datatype == xsd.INTEGER:
            return Numbers(numbers, rows, self.datatype)
        return self._numbers(numbers, rows) if self._fit(numbers).all() else None

    def _fit(self, numbers: NDArray[Any]) -> Mask:
        """Which are values of the datatype that Numbers holds exactly."""
        if self.datatype not in xsd.INTEGERS and numbers.dtype.kind == "f":
            return np.asarray(np.isfinite(numbers))
        least, greatest = xsd.INTEGERS.get(self.datatype, xsd.INTEGERS[xsd.INTEGER])
        within = (numbers >= max(least, -_EXACT_INTEGER)) & (
            numbers <= min(greatest, _EXACT_INTEGER)
        )
        return np.asarray(
            within & (np.floor(numbers) == numbers) if numbers.dtype.kind == "f" else within
        )

    def _numbers(self, numbers: NDArray[Any], rows: Rows | None) -> Numbers:
        kind = np.int64 if self.datatype in xsd.INTEGERS else np.float64
        return Numbers(numbers.astype(kind, copy=False), rows, self.datatype)

    def _by_text(self, texts: pa.Array, codes: Rows, rows: Rows | None, dialect: Dialect) -> Facts:
        facts = Facts()
        if self.datatype in xsd.NUMBERS:
            plain = notation.plain_numbers(texts, dialect, self.datatype in xsd.INTEGERS)
            numbers = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
            held = self._fit(numbers)
            if self.datatype not in (xsd.DOUBLE, xsd.FLOAT):
                held &= _unchanged(plain, numbers)
            at = np.flatnonzero(np.append(held, False)[codes]).astype(np.int32)
            part = self._numbers(numbers[codes[at]], at if rows is None else rows[at])
            facts.cells.append((self.property, part))
            rest = np.append(np.where(held, -1, np.cumsum(~held) - 1), -1).astype(np.int32)
            codes, written = rest[codes], texts.filter(~held).to_pylist()
            found = [self._long_number(text) for text in plain.filter(~held).to_pylist()]
        else:
            written = texts.to_pylist()
            found = self._literals(written, dialect)
        bad: list[Term | None] = [
            None if literal else Literal(text, self.datatype)
            for text, literal in zip(written, found, strict=True)
        ]
        terms = [literal or ill_formed for literal, ill_formed in zip(found, bad, strict=True)]
        facts.cells.append((self.property, chosen(codes, rows, terms)))
        if any(bad):
            facts.faults.append((self._cause(), chosen(codes, rows, bad)))
        return facts

    def _long_number(self, plain: str | None) -> Literal | None:
        if plain is None or self.datatype in (xsd.DOUBLE, xsd.FLOAT):
            return None
        text = format(Decimal(plain), "f")
        text = text.rstrip("0").removesuffix(".") if "." in text else text
        return _if_well_formed(Literal(text, self.datatype))

    def _literals(self, texts: list[str], dialect: Dialect) -> list[Literal | None]:
        if self.datatype == xsd.BOOLEAN:
            return [None if (yes := truth(text)) is None else xsd.literal(yes) for text in texts]
        if self.datatype in xsd.INSTANTS:
            return [self._instant(at) if at else None for at in notation.instants(texts, dialect)]
        literals = (Literal(tidy(text), self.datatype) for text in texts)
        if not self.spellings:
            return list(literals)
        return [self.spellings.get(fold(literal.lexical), literal) for literal in literals]

    def _instant(self, instant: datetime) -> Literal | None:
        text = instant.isoformat().replace("+00:00", "Z")
        if self.datatype == xsd.DATE and instant.time() == time():
            text = text[:10]
        return _if_well_formed(Literal(text, self.datatype))

    def _cause(self) -> Cause:
        message = (
            f"Column '{self.name}' has a cell that is no {self.datatype.replace(XSD, 'xsd:')}. "
            "Correct it, or list it under missing if it stands for a blank."
        )
        return Cause(message, properties=(self.property,))


def _if_well_formed(literal: Literal) -> Literal | None:
    return None if xsd.value_of(literal) is None else literal


def _cast(texts: pa.Array, dialect: Dialect) -> pa.Array | None:
    """The texts as numbers, if all are blank or short and in the plain notation."""
    settings = dialect.settings
    lengths = pc.binary_length(texts)
    if (pc.max(lengths).as_py() or 0) > _EXACT_DIGITS:
        return None
    if settings.missing or pc.min(lengths).as_py() == 0:
        texts = pc.if_else(pc.is_in(texts, pa.array(["", *settings.missing])), None, texts)
    plain_point = settings.decimal == "." or (dialect.point_is_decimal and not settings.decimal)
    if plain_point or not arrays.contains(texts, "."):
        with suppress(pa.ArrowInvalid):
            numbers = texts.cast(pa.float64())
            return None if pc.any(pc.is_nan(numbers)).as_py() else numbers
    return None


def _unchanged(plain: pa.Array, numbers: NDArray[np.float64]) -> Mask:
    """Which floats are exactly the number that was written."""
    respelt = pc.not_equal(pa.array(numbers).cast(pa.string()), plain)
    doubtful = arrays.mask(pc.and_(respelt, pc.greater(pc.binary_length(plain), _EXACT_DIGITS)))
    same = ~doubtful
    pairs = zip(plain.filter(doubtful).to_pylist(), numbers[doubtful].tolist(), strict=True)
    same[doubtful] = [Decimal(text) == Decimal(repr(number)) for text, number in pairs]
    return same
