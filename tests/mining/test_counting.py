import numpy as np
import pytest

from ontomine.cases import bits
from ontomine.mining import counting
from tests.mining.contexts import context_of


def plain_counts(matrix, itemsets):
    columns = np.vstack([bits.pack(matrix), bits.everyone(matrix.shape[1])])  # last: the padding
    return [int(bits.count(np.bitwise_and.reduce(columns[items]))) for items in itemsets]


@pytest.mark.parametrize(
    ("attributes", "rows", "densities"),
    [
        (1, 1, [0.9]),
        (10, 64, [0, 0.5, 1]),
        (12, 777, [0.1, 0.9]),
        (70, 60_000, [0.01, 0.1, 0.4]),  # gathered through planes, in several slices
        (150, 9_000, [0.003, 0.05, 0.7]),
        (400, 20_000, [0.001] * 9 + [0.02]),  # gathered through lists
    ],
)
def test_counts_equal_plain_counting_for_any_partitioning(attributes, rows, densities):
    rng = np.random.default_rng(rows)
    matrix = rng.random((attributes, rows), np.float32) < rng.choice(densities, (attributes, 1))
    matrix[:, rng.integers(rows, size=3)] = True
    itemsets = rng.integers(attributes, size=(12_000, 5)).astype(np.int32)
    itemsets[:, :2] %= 9  # shared prefixes
    itemsets[rng.random(itemsets.shape) < 0.3] = counting.PAD
    expected = plain_counts(matrix, itemsets)
    for cuts in ([], [0, rows // 3, rows // 3 + 1]):
        assert counting.count(context_of(matrix, cuts), itemsets).tolist() == expected


def test_columns_in_memory_are_counted_in_any_order():
    rng = np.random.default_rng(0)
    matrix = rng.random((6, 3000)) < 0.6
    members = [rng.integers(3, 6, size=rng.integers(1, 7)) - rng.integers(2) for _ in range(3000)]
    itemsets = counting.itemsets_of(members)
    expected = plain_counts(matrix, itemsets)
    assert counting.count_columns(bits.pack(matrix), itemsets).tolist() == expected
    assert bits.count(counting.conjunctions(bits.pack(matrix), itemsets)).tolist() == expected


def test_distinct_rows_are_found_when_a_row_does_not_fit_one_key():
    itemsets = np.random.default_rng(0).choice([-1, 70_000], (500, 9)).astype(np.int32)
    rows, inverse = counting.distinct(itemsets)
    assert np.array_equal(rows, np.unique(itemsets, axis=0))
    assert np.array_equal(rows[inverse], itemsets)
