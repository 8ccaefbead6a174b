import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from ontomine.mining import fisher, verdicts
from ontomine.mining.filters import Task
from ontomine.mining.rdf import rule_iris
from ontomine.mining.rules import mine
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import Role
from tests.mining.contexts import brute_rules, context_of, correlated, from_counts, listed

DEFAULTS = MiningSettings()


def test_fisher_equals_scipy():
    rng = np.random.default_rng(0)
    a, b, c, d = (rng.integers(0, 10 ** rng.integers(1, 5, 300)) for _ in range(4))
    expected = stats.hypergeom.logsf(a - 1, a + b + c + d, a + c, a + b)
    assert fisher.log_p(a, b, c, d) == pytest.approx(expected, rel=1e-6, abs=1e-8)
    for level in (-1, -3, -20):
        assert np.array_equal(fisher.log_p(a, b, c, d, level) <= level, expected <= level)


def test_fisher_does_not_underflow():
    assert -1.4e6 < fisher.log_p([1e6], [0], [0], [1e6])[0] < -1.38e6


def test_a_part_that_adds_little_is_dropped_though_the_rule_beats_chance():
    """Webb's test, on counts where x1 ∧ x2 → y has a plain p of 9.1e-7."""
    counts = {
        "x1 x2 y": 42,
        "x1 x2": 8,
        "x1 y": 38,
        "x1": 12,
        "x2 y": 15,
        "x2": 35,
        "y": 15,
        "": 35,
    }
    context = from_counts(["x1", "x2", "y"], counts)
    assert math.exp(fisher.log_p([42], [8], [68], [82])[0]) == pytest.approx(9.1e-7, rel=0.01)
    assert fisher.log_p([80], [20], [30], [70])[0] == pytest.approx(-28.28, abs=0.005)
    rules = mine(context, DEFAULTS)
    assert [label for label in rules.labels() if label.endswith("y")] == ["x1 → y"]
    verdict = verdicts.why(["urn:t:x1", "urn:t:x2"], "urn:t:y", rules, context, DEFAULTS)
    assert verdict.dropped_by == "insignificant"
    assert "against 38 of 50 (76.0%) among the others with x1: p = 0.227" in verdict.text


def test_a_longer_premise_with_equal_confidence_is_dropped():
    context = from_counts("abc", {"a b c": 90, "a b": 10, "a c": 90, "a": 10, "b": 300, "": 300})
    assert [label for label in mine(context, DEFAULTS).labels() if label[-1] == "c"] == ["a → c"]


def test_a_part_that_only_excludes_a_few_odd_rows_does_not_displace_the_simple_rule():
    context = from_counts("abc", {"a b c": 1900, "a b": 100, "a": 11, "b c": 500, "b": 3000})
    rules = mine(context, DEFAULTS)
    assert [label for label in rules.labels() if label[-1] == "c"] == ["a → c"]
    verdict = verdicts.why(["urn:t:a", "urn:t:b"], "urn:t:c", rules, context, DEFAULTS)
    assert "only 0.55% above" in verdict.text
    assert "a ∧ b → c" in mine(context, DEFAULTS.override(min_improvement=0)).labels()


def test_critical_values_count_every_possible_rule():
    context = context_of(np.ones((20, 1)))
    settings = MiningSettings(max_length=2, keep="all")
    rules = mine(context, settings)
    levels = np.exp(Task(context, settings).levels(rules))
    assert levels[[0, -1]] == pytest.approx([6.58e-5, 7.31e-6], rel=1e-3)


def test_independent_attributes_rarely_give_a_rule():
    def found(seed):
        matrix = np.random.default_rng(seed).random((15, 2000)) < 0.5
        return len(mine(context_of(matrix), DEFAULTS)) > 0

    assert sum(map(found, range(40))) <= 2


def p_value(a, b, c, d):
    return stats.hypergeom.sf(a - 1, a + b + c + d, a + c, a + b) if a else 1


def plainly_significant(matrix, premises, conclusions, confidence):
    """The filters one rule at a time, on Boolean rows."""
    tested = []
    for (premise, c), (a, r) in brute_rules(
        matrix, premises, conclusions, 5, confidence, 2
    ).items():
        rows, tables = matrix[list(premise)].all(axis=0), []
        for general in {(), *((part,) for part in premise if len(premise) > 1)}:
            others = matrix[c, matrix[list(general)].all(axis=0) & ~rows]
            tables.append((others.sum(), (~others).sum()))
        rival = max(tables, key=lambda table: p_value(a, r - a, *table))
        possible = len(conclusions) * math.comb(len(premises), len(premise))
        if p_value(a, r - a, *rival) <= 0.05 / (2 * possible):
            low = stats.binomtest(a, r).proportion_ci(method="wilson").low
            tested.append((-low, len(premise), premise, c, rows, rival))
    explained, kept = np.zeros_like(matrix), set()
    for _, _, premise, c, rows, rival in sorted(tested, key=lambda rule: rule[:4]):
        left = matrix[c, rows & ~explained[c]]
        confident = left.sum() >= Fraction(str(confidence)) * len(left)
        if confident and p_value(left.sum(), (~left).sum(), *rival) <= 0.05:
            kept.add((premise, c))
            explained[c] |= rows & matrix[c]
    return kept, len(tested) - len(kept)


@pytest.mark.parametrize("seed", range(4))
def test_the_filters_equal_a_plain_sequential_pass(seed):
    matrix = correlated(np.random.default_rng(seed), 16, 700)
    context = context_of(matrix, [100, 333], [Role.BEHAVIOUR] * 12 + [Role.FEATURE] * 4)
    settings = MiningSettings(min_count=5, min_confidence=0.4, max_length=2, min_improvement=0)
    rules = mine(context, settings)
    kept, echoes = plainly_significant(matrix, range(12), range(12, 16), 0.4)
    assert set(listed(rules)) == kept
    assert rules.account.removed["echo"] == echoes > 0
    assert rules.account.found == len(rules) + sum(rules.account.removed.values())


def test_each_verdict_agrees_with_the_search():
    context = context_of(correlated(np.random.default_rng(1), 9, 2000), [200])
    settings = MiningSettings(max_length=2)
    kept, every = mine(context, settings), mine(context, settings.override(keep="all"))
    reasons = []
    for premise, conclusion in listed(every):
        sides = [f"urn:t:a{a}" for a in premise], f"urn:t:a{conclusion}"
        reasons.append(verdicts.why(*sides, kept, context, settings).dropped_by)
        assert (reasons[-1] is None) == ((premise, conclusion) in listed(kept))
    assert verdicts.find(rule_iris(every)[-1], kept, context, settings) == sides
    assert verdicts.find("urn:ontomine:rule:0", kept, context, settings) is None
    for name in ("insignificant", "echo"):
        assert reasons.count(name) == kept.account.removed[name] > 0


@pytest.mark.parametrize(
    ("premise", "conclusion", "reason"),
    [("a", "b", "support"), ("a", "c", "confidence"), ("a", "a", "search"), ("ab", "c", "search")],
)
def test_a_rule_that_was_never_found_is_told_why(premise, conclusion, reason):
    context = from_counts("abc", {"a c": 3, "a": 7, "b": 1})
    settings = MiningSettings(max_length=1)
    sides = [f"urn:t:{a}" for a in premise], f"urn:t:{conclusion}"
    assert verdicts.why(*sides, mine(context, settings), context, settings).dropped_by == reason
