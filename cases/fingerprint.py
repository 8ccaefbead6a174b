"""A number that tells one snapshot of subscribers from another."""

from decimal import Decimal

import numpy as np
import xxhash
from numpy.typing import ArrayLike

from ontomine.base import xsd
from ontomine.base.terms import Term
from ontomine.cases.cells import Numbers
from ontomine.cases.records import Cases

MODULUS = 2**64


def fingerprint(cases: Cases) -> int:
    """A sum over all cells, so it does not depend on file format, row order or partitions."""
    total = 0
    for property, parts in cases.cells.items():
        weight = _hash(property) | 1
        for part in parts:
            if isinstance(part, Numbers):
                total += weight * _sum_of_numbers(part.values)
            else:
                uses = np.bincount(part.values, minlength=len(part.terms)).tolist()
                pairs = zip(uses, part.terms, strict=True)
                total += weight * sum(count * _of_term(term) for count, term in pairs if count)
    return total % MODULUS


def _sum_of_numbers(numbers: ArrayLike) -> int:
    words = np.array(numbers, np.float64).view(np.uint64)
    words ^= words >> np.uint64(32)  # whole numbers would leave the low half empty
    return int(words.sum())


def _of_term(term: Term) -> int:
    """A store respells literals, so a number counts by its value."""
    value = None if isinstance(term, str) else xsd.value_of(term)
    if isinstance(value, int | float | Decimal):
        return _sum_of_numbers([float(Decimal(value))])
    return _hash(term)


def _hash(term: object) -> int:
    return xxhash.xxh3_64_intdigest(repr(term).encode())
