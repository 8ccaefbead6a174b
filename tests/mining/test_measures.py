import math

import numpy as np
import pytest
from scipy import stats

from ontomine.base.errors import InputError
from ontomine.mining import measures, utility
from ontomine.mining.rules import mine
from ontomine.mining.ruleset import Rules
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import Offer, Signature
from tests.mining.contexts import context_of, correlated, from_counts, listed

EVERY = MiningSettings(keep="all", min_confidence=0, max_length=1)


def measures_of(rules, label):
    rule = rules.labels().index(label)
    return {name: measures.measure(rules, name)[rule] for name in measures.names(rules)}


def test_measures_follow_their_definitions():
    rules = mine(from_counts("ac", {"a c": 30, "a": 10, "c": 20, "": 40}), EVERY)
    low, high = stats.binomtest(30, 40).proportion_ci(method="wilson")
    assert measures_of(rules, "a → c") == pytest.approx({
        "count": 30, "premise_count": 40, "conclusion_count": 50, "support": 0.3,
        "confidence": 0.75, "confidence_low": low, "confidence_high": high, "lift": 1.5,
        "antecedent support": 0.4, "consequent support": 0.5, "leverage": 0.1, "conviction": 2,
        "zhangs_metric": 0.1 / 0.18, "jaccard": 0.5, "certainty": 0.5, "kulczynski": 0.675,
    })  # fmt: skip


def test_a_conclusion_that_everyone_has_divides_nothing_by_zero():
    found = measures_of(mine(from_counts("ac", {"a c": 3, "c": 1}), EVERY), "a → c")
    assert (found["conviction"], found["certainty"], found["zhangs_metric"]) == (math.inf, 0, 0)
    assert found["confidence_high"] == 1


@pytest.mark.parametrize(
    ("reading", "scores"),
    [
        ("product", [1.26, 1.25, 0.11]),
        ("net", [-0.5, -0.65, 0.65]),
        ("discount", [0.84, 0.75, 0.99]),
        ("money", [0.8, 0.675, 0.875]),
    ],
)
def test_utility_scores_of_a_worked_example(reading, scores):
    context = from_counts("ABC", {"A B": 1, "A B C": 1, "B C": 1, "A C": 1})

    def by_offer(*values):
        return dict(zip(context.index, values, strict=True))

    signature = Signature(context.attributes, {iri: Offer(iri, "") for iri in context.index})
    prices = utility.Prices(by_offer(5, 3, 2), by_offer(4, 0.5, 0.5))
    rules = mine(context, EVERY)
    rules = utility.with_utility(rules, context, signature, prices, reading, by_offer(6, 4, 5))
    found = [measures_of(rules, label) for label in ("A → B", "A → C", "B → C")]
    assert [rule["euw_score"] for rule in found] == pytest.approx(scores)
    assert [rule["uw_score"] for rule in found] == pytest.approx([2.1, 2.0, 1.1])
    assert [found[0][name] for name in ("w_gain", "u_gain", "d_sum")] == pytest.approx(
        [5, 0.4, 0.45]
    )


def test_rules_are_chosen_and_sorted_by_any_measure_with_ties_in_order():
    rules = mine(context_of(correlated(np.random.default_rng(0), 12, 40)), EVERY)
    settings = EVERY.override(sort="Antecedent-support", where="lift>1.1, count >= 5", top=20)
    counts, lifts = listed(rules), measures.measure(rules, "lift")
    meeting = [r for r, lift in zip(counts, lifts, strict=True) if lift > 1.1 and counts[r][0] >= 5]
    chosen = measures.select(rules, settings)
    assert list(listed(chosen)) == sorted(meeting, key=lambda rule: -counts[rule][1])[:20]
    assert chosen.account.removed == {"where": len(rules) - len(meeting), "top": len(meeting) - 20}


@pytest.mark.parametrize("most", [1, 10, 1000])
def test_the_best_few_are_the_first_of_the_sorted_rules(most):
    rules = mine(context_of(correlated(np.random.default_rng(0), 12, 40)), EVERY)
    assert measures.best(rules, most).labels() == measures.select(rules, EVERY).labels()[:most]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sort": "lifts"}, "Did you mean lift"),
        ({"where": "lift is big"}, "Write one like"),
        ({"sort": "euw_score"}, "needs a project whose offers have a profit"),
        ({"where": "p_value < 1e-9"}, "needs --keep significant"),
    ],
)
def test_a_measure_that_cannot_be_used_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        measures.select(mine(from_counts("ac", {"a c": 1}), EVERY), EVERY.override(**options))


def test_saved_rules_load_unchanged(tmp_path):
    rules = mine(context_of(correlated(np.random.default_rng(0), 8, 900)), MiningSettings())
    rules.save(tmp_path)
    loaded = Rules.load(tmp_path)
    assert listed(loaded) == listed(rules) and loaded.account == rules.account
    assert loaded.attributes == rules.attributes
    assert np.array_equal(loaded.extra["p_value"], rules.extra["p_value"])
