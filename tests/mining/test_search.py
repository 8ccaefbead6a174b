import numpy as np
import pytest

from ontomine.base.errors import LimitError
from ontomine.mining.rules import mine
from ontomine.mining.search import all_rules
from ontomine.mining.settings import MiningSettings
from tests.mining.contexts import brute_rules, context_of, correlated, from_counts, listed


def every(**settings):
    return MiningSettings(keep="all", **settings)


@pytest.mark.parametrize("seed", range(25))
def test_rules_equal_brute_force(seed, monkeypatch):
    monkeypatch.setattr("ontomine.mining.itemsets.BATCH", 7 if seed % 3 == 0 else 10**6)
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([5, 64, 300, 2000]))
    matrix = correlated(rng, 11, rows)
    premises, conclusions = (sorted(rng.permutation(11)[: rng.integers(1, 12)]) for _ in "pc")
    least, length = int(rng.integers(1, rows // 10 + 2)), int(rng.integers(1, 6))
    confidence = float(rng.choice([0, 0.1 + 0.2, 0.5, 0.8, 1]))
    context = context_of(matrix, sorted(rng.integers(rows, size=seed % 4)))
    settings = every(min_count=least, min_confidence=confidence, max_length=length)
    expected = brute_rules(matrix, premises, conclusions, least, confidence, length)
    assert listed(all_rules(context, premises, conclusions, settings)) == expected


def test_wide_sparse_data_gives_every_rule_for_any_partitioning():
    rng = np.random.default_rng(1)
    matrix = rng.random((900, 4000)) < 0.004
    matrix[:300] |= matrix[300:600] & (rng.random((300, 4000)) < 0.3)
    together = matrix.astype(np.float32) @ matrix.T.astype(np.float32)
    pairs = [(a, c) for a, c in np.argwhere(together >= 3).tolist() if a != c]
    expected = {((a,), c): (together[a, c], together[a, a]) for a, c in pairs}
    settings = every(min_count=3, min_confidence=0, max_length=1, max_candidates=150_000)
    assert len(expected) > 300
    for cuts in ([], [1000, 1000, 3100]):
        assert listed(mine(context_of(matrix, cuts), settings)) == expected


@pytest.mark.parametrize("keep", ["all", "significant"])
def test_order_and_counts_do_not_depend_on_partitions_or_threads(keep, monkeypatch):
    matrix = correlated(np.random.default_rng(2), 30, 12_000)
    results = []
    for threads, cuts in (("1", []), ("3", []), ("2", [1, 5000, 5001, 9999])):
        monkeypatch.setenv("ONTOMINE_THREADS", threads)
        rules = mine(context_of(matrix, cuts), MiningSettings(keep=keep, min_confidence=0.7))
        results.append(list(listed(rules).items()))
    assert results[0] and results[0] == results[1] == results[2]


def test_thresholds_are_inclusive_and_exact():
    context = from_counts("ac", {"a c": 7, "a": 18})
    assert "a → c" in mine(context, every(min_support=0.28, min_confidence=0.28)).labels()
    assert "a → c" not in mine(context, every(min_support=0.2800001, min_confidence=0)).labels()
    assert "a → c" not in mine(context, every(min_confidence=0.2800000000000001)).labels()


@pytest.mark.parametrize("keep", ["all", "significant"])
def test_nothing_frequent_gives_no_rules(keep):
    context = from_counts("ac", {"a": 1, "c": 1, "": 8})
    assert len(mine(context, MiningSettings(min_support=0.9, keep=keep))) == 0


def test_the_cap_on_rules_keeps_the_shortest_and_commonest_and_says_so():
    context = context_of(correlated(np.random.default_rng(3), 10, 500))
    whole, capped = mine(context, every()), mine(context, every(max_rules=150))
    assert len(capped) == 150 and "--max-rules" in capped.account.caps[0]
    ranked = sorted(zip(whole.lengths(), -whole.count, strict=True))
    assert sorted(zip(capped.lengths(), -capped.count, strict=True)) == ranked[:150]
    assert not mine(context, every(max_rules=len(whole))).account.caps


def test_the_cap_on_candidates_keeps_the_complete_lengths_and_says_so():
    context = context_of(np.ones((12, 10)))
    capped = mine(context, every(max_candidates=100))
    assert listed(capped) == listed(mine(context, every(max_length=1)))
    assert "after premises of length 1" in capped.account.caps[0]
    with pytest.raises(LimitError, match="--max-candidates"):
        mine(context, every(max_candidates=10))
