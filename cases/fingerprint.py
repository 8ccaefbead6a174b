"""A number that tells one snapshot of subscribers from another."""

import numpy as np
import xxhash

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
                words = part.values.astype(np.float64).view(np.uint64)
                words ^= words >> np.uint64(32)  # whole numbers would leave the low half empty
                total += weight * int(words.sum())
            else:
                uses = np.bincount(part.values, minlength=len(part.terms)).tolist()
                pairs = zip(uses, part.terms, strict=True)
                total += weight * sum(count * _hash(term) for count, term in pairs if count)
    return total % MODULUS


def _hash(term: object) -> int:
    return xxhash.xxh3_64_intdigest(repr(term).encode())
