import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from ontomine.mining.sequential.changes import NONE, Comparison, Periods, two_sided
from ontomine.mining.sequential.data import Patterns
from ontomine.mining.sequential.distance import dissimilarities, trait_bits
from ontomine.mining.sequential.settings import KINDS, ChangeSettings

# The worked example of Tsai and Shieh (2009), section 2.5.
ELEMENTS = {
    "A": "abe", "B": "be", "C": "abc", "D": "efg", "E": "bcef", "F": "acd", "G": "cefg",
    "H": "befg", "I": "aelp", "J": "cfmo", "K": "bdh", "L": "ae", "M": "cdfm",
}  # fmt: skip
OLD = {"CDBF": 2, "IJKLM": 3}
NEW = {"CDB": 7, "CDBF": 6, "BCDFE": 3, "EAGH": 4}
NO_TRAITS = trait_bits([()] * 26)


def patterns(words):
    """A capital is an element of the example, and a small letter is one item."""
    return Patterns.of([[ord(i) - ord("a") for i in ELEMENTS.get(e, e)] for e in w] for w in words)


def matrix(old, new, traits=NO_TRAITS):
    return np.vstack([block for _, block in dissimilarities(patterns(old), patterns(new), traits)])


def changes(old, new, size=10, least=1, traits=NO_TRAITS, **options):
    """{(kind, before, after): degree}, from the counts of each period."""
    words = list(old | new)
    counts = np.array([[period.get(word, 0) for word in words] for period in (old, new)])
    log_p = two_sided(counts, np.full_like(counts, size))
    periods = Periods(
        patterns(words), counts, (size, size), counts >= least, counts / size, log_p, len(words)
    )
    comparison = Comparison(periods, traits, ChangeSettings(**options))
    found = comparison.changes
    name = dict(enumerate(words)) | {NONE: None}
    rows = zip(found.kind, found.before, found.after, found.degree, strict=True)
    return {(KINDS[k], name[x], name[y]): degree for k, x, y, degree in rows}, comparison


def test_the_papers_eight_dissimilarities():
    expected = [[1 / 10, 0, 31 / 60, 13 / 20], [8 / 9, 5 / 6, 139 / 180, 3 / 4]]
    assert matrix(OLD, NEW) == pytest.approx(np.array(expected), abs=1e-11)


def test_the_papers_kinds_and_degrees():
    found, *_ = changes(OLD, NEW, method="literal", max_dissimilarity=0.675)
    assert found == pytest.approx(
        {
            ("emerging", "CDBF", "CDBF"): 2,
            ("unexpected", "CDBF", "CDB"): 3.15,
            ("unexpected", "CDBF", "BCDFE"): 0.725,
            ("unexpected", "CDBF", "EAGH"): 0.7,
            ("perished", "IJKLM", None): 2.25 / 10,
            # Each new pattern is near CDBF, and that alone pairs it with every old one.
            **{
                ("unexpected", "IJKLM", y): (1 - d) * NEW[y] / 3
                for y, d in zip(NEW, (8 / 9, 5 / 6, 139 / 180, 3 / 4), strict=True)
            },
        }
    )


def test_every_column_of_an_alignment_counts_and_late_changes_cost_less():
    assert matrix(["abc"], ["bcd"]) == pytest.approx(1 / 2)
    assert matrix(["ab"], ["abb"]) == pytest.approx(1 / 6)


def plain_dissimilarity(x, y):
    x, y = ([set(ELEMENTS.get(e, e)) for e in word] for word in (x, y))
    edits = {}
    for i, j in product(range(len(x) + 1), range(len(y) + 1)):
        if not i or not j:
            edits[i, j] = i + j
        else:
            step = edits[i - 1, j - 1] + (x[i - 1] != y[j - 1])
            edits[i, j] = min(step, edits[i - 1, j] + 1, edits[i, j - 1] + 1)
    i, j, costs = len(x), len(y), []
    while i or j:
        diagonal, up, left = (
            edits.get(c, math.inf) for c in ((i - 1, j - 1), (i - 1, j), (i, j - 1))
        )
        if diagonal <= min(up, left):
            i, j = i - 1, j - 1
            costs.insert(0, 1 - Fraction(len(x[i] & y[j]), max(len(x[i]), len(y[j]))))
        else:
            i, j = (i - 1, j) if up < left or (up == left and len(y) < len(x)) else (i, j - 1)
            costs.insert(0, 1)
    weights = range(len(costs), 0, -1)
    return float(sum(w * c for w, c in zip(weights, costs, strict=True)) / sum(weights))


def test_dissimilarity_equals_a_plain_version_and_is_symmetric(monkeypatch):
    monkeypatch.setattr("ontomine.mining.sequential.distance._BLOCK_CELLS", 500)
    words = ["".join(word) for n in (1, 2, 3) for word in product("abeB", repeat=n)]
    found = matrix(words, words)
    assert found == pytest.approx(
        np.array([[plain_dissimilarity(x, y) for y in words] for x in words])
    )
    assert (found == found.T).all()
    assert ((found == 0) == np.eye(len(words))).all()


def test_a_sibling_is_a_smaller_change_than_a_stranger():
    traits = trait_bits([("Plan", "Unlimited", "NoCap")] * 2 + [("Plan",), ()] + [()] * 22)
    assert matrix(["ad"], ["bd", "cd", "ed"], traits)[0] == pytest.approx([1 / 6, 1 / 2, 2 / 3])


def test_identical_periods_give_nothing_unless_the_method_is_literal():
    same = {"ab": 500, "abc": 300}
    assert not changes(same, same, 1000)[0]
    assert changes(same, same, 1000, method="literal")[0]


def test_a_pattern_that_slips_under_the_threshold_has_not_perished():
    assert not changes({"ab": 101}, {"ab": 99}, 1000, least=100)[0]
    found, *_ = changes({"ab": 105_000}, {"ab": 95_000}, 1_000_000, least=100_000)
    assert list(found) == [("emerging", "ab", "ab")]


def test_a_lost_pattern_is_paired_with_its_nearest_new_one_and_not_with_a_steady_one():
    old, new = {"abc": 200, "xy": 300, "xyz": 200}, {"abd": 150, "xy": 300, "efg": 120}
    assert changes(old, new, 1000, least=100)[0] == pytest.approx(
        {
            ("unexpected", "abc", "abd"): (5 / 6) * 150 / 200,
            ("added", None, "efg"): 0.12,
            ("perished", "xyz", None): 0.2 / 6,
        }
    )


def test_with_no_patterns_in_the_other_period_the_dissimilarity_is_1():
    for method in ("tested", "literal"):
        assert changes({"ab": 300}, {}, 1000, method=method)[0] == {("perished", "ab", None): 0.3}


def test_suggested_thresholds_are_the_largest_that_meet_the_targets():
    old = {
        "ab" + last + more: 100 + n
        for n, (last, more) in enumerate(product("cdefghijklm", repeat=2))
    }
    _, comparison = changes(old, {"abxy": 100}, 1000, method="literal", max_dissimilarity=0.3)
    assert comparison.suggested_dissimilarity() == 0.3  # every dissimilarity is 3/10
    assert comparison.suggested_degrees() == pytest.approx({"perished": 0.3 * 0.211}, abs=1e-4)
