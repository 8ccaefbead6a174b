"""Small contexts from Boolean matrices, and plain counting to check the miner against."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pyarrow as pa

from ontomine.base.partitions import Partitions
from ontomine.cases import bits
from ontomine.cases.context import Block, Context
from ontomine.ontology.signature import Attribute


def context_of(matrix, cuts=(), roles=None, names=None):
    """Attribute × row, cut into blocks before the given rows."""
    matrix = np.asarray(matrix, bool)
    names = names or [f"a{n}" for n in range(len(matrix))]
    roles = roles or [None] * len(matrix)
    attributes = (Attribute(f"urn:t:{n}", role, n) for n, role in zip(names, roles, strict=True))
    parts = np.split(matrix, list(cuts), axis=1)
    blocks = [Block(pa.nulls(part.shape[1]), bits.pack(part)) for part in parts]
    return Context(tuple(attributes), Partitions.of(blocks), matrix.shape[1], "test")


def from_counts(names, counts):
    """From how many rows have each basket, given as a text of names."""
    rows = [basket.split() for basket, count in counts.items() for _ in range(count)]
    return context_of([[name in row for row in rows] for name in names], names=list(names))


def correlated(rng, attributes, rows):
    """Columns of very different density, which share a few hidden causes."""
    causes = rng.random((3, rows)) < 0.3
    density = rng.choice([0.02, 0.1, 0.4, 0.9], (attributes, 1))
    boosted = causes[rng.integers(3, size=attributes)]
    return rng.random((attributes, rows)) < np.where(boosted, 0.8, density)


def brute_rules(matrix, premises, conclusions, least, confidence, max_length):
    found = {}
    for length in range(1, max_length + 1):
        for premise in combinations(premises, length):
            covered = matrix[list(premise)].all(axis=0)
            counts = matrix[:, covered].sum(axis=1).tolist()
            for c in conclusions:
                holds = counts[c] >= max(least, Fraction(str(confidence)) * int(covered.sum()))
                if holds and c not in premise:
                    found[premise, c] = (counts[c], int(covered.sum()))
    return found


def listed(rules):
    keys = [(tuple(rules.premise(r)), int(rules.conclusions[r])) for r in range(len(rules))]
    assert len(set(keys)) == len(keys)
    counts = zip(rules.count.tolist(), rules.premise_count.tolist(), strict=True)
    return dict(zip(keys, counts, strict=True))
