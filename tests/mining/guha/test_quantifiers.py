import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from ontomine.mining.guha import completion, deduction
from ontomine.mining.guha.coefficients import coefficients
from ontomine.mining.guha.completion import NO, UNKNOWN, YES
from ontomine.mining.guha.quantifiers import Table, holds, measure
from ontomine.mining.guha.settings import Quantifiers

PARAMETERS = {
    "base": 2, "support": 0.3, "founded_implication": 0.6, "lower_critical_implication": 0.3,
    "upper_critical_implication": 0.7, "founded_double_implication": 0.4,
    "lower_critical_double_implication": 0.2, "upper_critical_double_implication": 0.6,
    "founded_equivalence": 0.6, "lower_critical_equivalence": 0.3,
    "upper_critical_equivalence": 0.7, "above_average": 0.25, "below_average": 0.25,
    "outside_average": 0.25, "fisher": 0.2, "chi_square": 0.3, "simple_deviation": 1,
    "e_quantifier": 0.4,
}  # fmt: skip
ALPHA = 0.25
SMALL = [cells for cells in itertools.product(range(5), repeat=4) if sum(cells)]


def table(*tables):
    return Table(*np.array(tables, np.int64).T)


def by_definition(name, parameter, a, b, c, d):
    p, n, alpha = Fraction(str(parameter)), a + b + c + d, Fraction(ALPHA)
    r, k = a + b, a + c
    if name.startswith(("founded", "lower", "upper")):
        hits, trials = (a + d, n) if "equiv" in name else (a, r + c if "double" in name else r)
        terms = [math.comb(trials, i) * p**i * (1 - p) ** (trials - i) for i in range(trials + 1)]
        tests = {"f": hits >= p * trials, "l": sum(terms[hits:]) <= alpha}
        return trials > 0 and tests.get(name[0], sum(terms[: hits + 1]) > alpha)
    above, below = (r * k > 0 and x * (Fraction(a * n, r * k) - 1) >= p for x in (1, -1))
    ways = sum(math.comb(k, i) * math.comb(n - k, r - i) for i in range(a, min(r, k) + 1))
    return {
        "base": a >= p,
        "support": a >= p * n,
        "above_average": above,
        "below_average": below,
        "outside_average": above or below,
        "fisher": a * d > b * c and ways <= p * math.comb(n, r),
        "chi_square": a * d > b * c
        and n * (a * d - b * c) ** 2 >= 1.07419 * r * k * (n - r) * (n - k),
        "simple_deviation": a * d > b * c and a * d >= 2**p * b * c,
        "e_quantifier": 0 < r < n and b <= p * r and c <= p * (c + d),
    }[name]


def test_every_quantifier_of_the_settings_is_tested_here():
    assert {*PARAMETERS, "overall_support", "alpha"} == {*Quantifiers.model_fields}


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_quantifier_equals_its_definition_in_fractions(name):
    found = holds(name, PARAMETERS[name], table(*SMALL), ALPHA)
    assert found.tolist() == [by_definition(name, PARAMETERS[name], *cells) for cells in SMALL]
    assert found.any() and not found.all()


@pytest.mark.parametrize(
    ("name", "parameter", "value", "true"),
    [
        ("founded_implication", 0.8, 0.8, True),
        ("founded_double_implication", 0.6, 0.5714, False),
        ("founded_equivalence", 0.7, 0.7, True),
        ("simple_deviation", 2.5, 6, True),
        ("chi_square", 0.05, 16.667, True),
        ("fisher", 0.05, 4.154e-5, True),
        ("e_quantifier", 0.39, 0.4, False),
        ("lower_critical_implication", 0.6, 0.002197, True),
        ("lower_critical_implication", 0.7, 0.07885, False),
        ("upper_critical_implication", 0.85, 0.2089, True),
        ("upper_critical_implication", 0.9, 0.02454, False),
        ("lower_critical_double_implication", 0.5, 0.1410, False),
        ("upper_critical_double_implication", 0.6, 0.3547, True),
        ("lower_critical_equivalence", 0.6, 0.02478, True),
        ("upper_critical_equivalence", 0.75, 0.1495, True),
    ],
)
def test_a_worked_table(name, parameter, value, true):
    worked = table((40, 10, 20, 30))
    assert measure(name, parameter, worked)[0] == pytest.approx(value, rel=4e-4)
    assert holds(name, parameter, worked)[0] == true


def test_above_average_takes_lift_less_one_and_is_not_monotone():
    lifts = measure("lift", 0, table((40, 10, 20, 30), (1, 0, 0, 9), (2, 0, 0, 9)))
    assert lifts == pytest.approx([4 / 3, 10, 5.5])
    assert [holds("above_average", q, table((40, 10, 20, 30)))[0] for q in (0.3333, 0.3334)] == [
        1,
        0,
    ]


def test_a_table_on_its_threshold_passes():
    assert holds("founded_implication", 0.07, table((7, 93, 0, 0)))
    assert holds("support", 0.28, table((7, 0, 0, 18)))
    assert holds("fisher", 0.05, table((3, 0, 0, 3)))
    assert holds("lower_critical_implication", 0.1, table((2, 0, 0, 0)), alpha=0.01)
    large = table((11 * 10**7, 9 * 10**7, 9 * 10**7, 11 * 10**7))
    assert holds("above_average", 0.1, large) and not holds("above_average", 0.1 + 2e-16, large)


@pytest.mark.parametrize("name", PARAMETERS)
def test_no_move_that_its_class_allows_makes_a_true_table_false(name):
    true = np.array(SMALL)[holds(name, PARAMETERS[name], table(*SMALL), ALPHA)]
    for move in deduction.ANY_MOVE - deduction.harmful([name]):
        start, end = map("abcd".index, move)
        moved = true[true[:, start] > 0] + np.eye(4, dtype=int)[end] - np.eye(4, dtype=int)[start]
        # "Not refuted" is false only for want of any trial.
        moved = moved[moved[:, 0] > 0] if name.startswith("upper") else moved
        assert holds(name, PARAMETERS[name], table(*moved), ALPHA).all()
    swapped = holds(name, PARAMETERS[name], table(*true[:, [0, 2, 1, 3]]), ALPHA)
    assert swapped.all() == deduction.is_symmetric([name])


def test_the_number_of_coefficients_of_each_type():
    for m, j in itertools.combinations(range(7, 0, -1), 2):
        expected = {"subset": math.comb(m, j), "interval": m - j + 1, "cyclic_interval": m}
        for kind, count in (expected | {"left_cut": 1, "right_cut": 1, "cut": 2}).items():
            masks = list(coefficients(kind, m, j))
            assert len(set(masks)) == len(masks) == count
            assert all(mask.bit_count() == j and mask < 1 << m for mask in masks)
    assert [*coefficients("left_cut", 4, 2), *coefficients("right_cut", 4, 2)] == [0b11, 0b1100]


def completions(counts):
    """Every table that filling in the unknowns can give."""
    tables = {(0, 0, 0, 0)}
    for (chi, phi, psi), count in np.ndenumerate(counts):
        sides = ([YES, NO] if x == UNKNOWN else [x] for x in (phi, psi))
        steps = [np.eye(4, dtype=int)[x + y // 2].tolist() for x, y in itertools.product(*sides)]
        steps += [[0] * 4] * (chi == UNKNOWN)
        for _ in range(count):
            tables = {tuple(map(sum, zip(t, s, strict=True))) for t in tables for s in steps}
    return table(*tables)


def test_secured_is_true_in_every_completion():
    rng, cases = np.random.default_rng(1), []
    for number in range(500):
        counts = np.zeros((2, 3, 3), np.int64)
        counts[YES, ::2, ::2] = rng.integers(0, rng.choice([1, 3, 14], (2, 2)))
        for _ in range(rng.integers(1, 6)):
            counts[number % 2 * rng.integers(2), *rng.choice(3, 2, p=[0.3, 0.4, 0.3])] += 1
        cases.append(counts)
    filled = list(map(completions, cases))
    every = Table(*np.concatenate(filled, axis=1))
    starts = np.cumsum([0, *(len(x.a) for x in filled[:-1])])

    def always(name, parameter):
        true = holds(name, parameter, every, ALPHA) & (sum(every) > 0)
        return np.logical_and.reduceat(true, starts)

    for name, parameter in PARAMETERS.items():
        sides = ("above_average", "below_average") if name == "outside_average" else (name,)
        expected = np.any([always(side, parameter) for side in sides], axis=0)
        found = completion.secured(name, parameter, np.stack(cases, axis=-1), ALPHA)
        assert found.tolist() == expected.tolist(), name
        assert 10 < found.sum() < 490


@pytest.mark.parametrize(
    ("blanks", "a", "b"), [("deleting", 40, 10), ("secured", 40, 16), ("optimistic", 44, 10)]
)
def test_a_worked_completion(blanks, a, b):
    counts = np.zeros((2, 3, 3, 1), np.int64)
    counts[YES, :2, :, 0] = [[40, 3, 10], [0, 1, 2]]
    _, found = completion.judged(counts, {"founded_implication": 0.5}, 0.05, blanks)
    assert (found.a[0], found.b[0]) == (a, b)
