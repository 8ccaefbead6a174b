import numpy as np
import pandas as pd
import pytest

from ontomine.examples.lark import LARK

WRONG = ["s500", "s1000", "s1500", "s2000"]


def test_only_the_four_wrong_rows_are_set_aside(lark):
    result = lark.validate()
    assert set(result.to_pandas().subscriber) == set(WRONG)
    assert "NightOwl" in repr(result)


def test_the_context_equals_the_generators_own_tables(lark):
    (batch,) = LARK.batches(3_000, seed=1)
    context = lark.context().to_pandas()
    kept = ~np.isin(LARK.table(batch)["id"].to_pylist(), WRONG)
    truth = {feature: LARK.has(feature, batch) for feature in LARK.providers}
    bands = (band for habit in LARK.habits for band in habit.premise if band.measure != "region")
    truth |= {band.name: band.holds(batch.usage) for band in bands}
    truth["HasVideoAbroad"] = truth["HasVideo"] & truth["HasRoaming"]
    for name, column in truth.items():
        assert context[f":{name}"].tolist() == column[kept].tolist(), name


def test_feature_rules_are_strong_where_no_single_offer_is(lark):
    rules = lark.mine().to_pandas()
    rule = rules[
        rules.premise.map([":HeavyData"].__eq__) & (rules.conclusion == ":HasUnlimitedData")
    ]
    assert set(rule.offers.item()) == {f":{offer}" for offer in LARK.providers["HasUnlimitedData"]}
    heavy = lark.context().to_pandas().query("`:HeavyData`")
    assert rule.confidence.item() > 2.5 * heavy[rule.offers.item()].mean().max()


def test_no_recommendation_is_held_withdrawn_or_barred(lark, lark_folder):
    subscribers = pd.read_csv(lark_folder / "subscribers.csv", keep_default_na=False)
    rows = lark.recommend(k=3).to_pandas().merge(subscribers, left_on="subscriber", right_on="id")
    assert len(rows) == 3 * (3_000 - len(WRONG))
    for row in rows.itertuples():
        offer, services = row.offer[1:], set(row.hasService.split("|"))
        assert offer not in {"Classic", row.hasPlan, *services}
        plan = offer if offer in LARK.plans else row.hasPlan
        assert not LARK.barred.get(plan, frozenset()) & {offer, *services}


def test_hermit_finds_the_ontology_consistent(lark):
    from ontomine.reasoning import hermit

    if not hermit.available():
        pytest.skip("needs Java")
    assert hermit.consistent(lark.workspace().stated)
