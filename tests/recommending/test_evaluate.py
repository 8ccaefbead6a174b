import numpy as np
import pandas as pd
import pytest

from ontomine import Project
from ontomine.cases import bits
from ontomine.commands.evaluate import published_evaluation
from ontomine.examples.lark import LARK
from ontomine.recommending.evaluation import measures
from ontomine.recommending.rules import NONE
from ontomine.workspace.evaluations import trial_of


def trial(project):
    work = project.workspace()
    return trial_of(work, work.settings.recommending)


def test_measures_on_four_questions():
    offers = np.array([[1, 2, 3], [1, 2, 3], [1, 2, 3], [4, NONE, NONE]])
    found = measures(offers, np.array([1, 3, 0, 0]), candidates=8)
    assert (found["hit_rate"], found["ndcg"], found["coverage"]) == (0.5, (1 + 1 / 2) / 4, 0.5)
    assert (found["hit_rate_low"], found["hit_rate_high"]) == pytest.approx((0.15, 0.85), abs=1e-3)


def test_fitted_rules_beat_the_simpler_rankings(lark):
    table = lark.evaluate().to_pandas()
    assert (table.hit_rate_low < table.hit_rate).all()
    assert (table.ndcg <= table.hit_rate).all()
    rates = table.pivot(index="offers", columns="method", values="hit_rate")
    assert list(rates.index) == ["plans", "services"]
    assert set(rates) == {"fitted rules", "rules without the ontology", "best rule", "popularity"}
    assert (rates["fitted rules"] > rates["best rule"]).all()
    assert (rates["fitted rules"] > rates["popularity"]).all()
    assert published_evaluation(lark.workspace()).rows == table.to_dict("records")


def test_the_hidden_offer_takes_its_features_with_it(lark, lark_folder):
    found = trial(lark)
    assert not set(found.train.ids.to_pylist()) & set(found.test.ids.to_pylist())
    table = pd.read_csv(lark_folder / "subscribers.csv", keep_default_na=False).set_index("id")
    asked, names = found.asked, [a.iri.partition("#")[2] for a in found.catalogue.attributes]
    true = pd.DataFrame(bits.unpack(asked.choices.true[0].T, len(asked)).T, columns=names)
    assert sorted(asked.subscribers) == list(range(len(found.test)))
    for n, id in enumerate(found.test.ids.take(asked.subscribers).to_pylist()):
        held = {table.hasPlan[id], *table.hasService[id].split("|")}
        held.remove(names[found.catalogue.first + asked.hidden[n]])
        for feature, offers in LARK.providers.items():
            assert true[feature][n] == bool(offers & held)


def test_bands_and_weights_come_from_the_training_part_alone(example):
    settings = example / "ontomine.toml"
    settings.write_text(settings.read_text().replace('":region"]', '":dataGb"]'))
    before = trial(Project.open(example))
    table = pd.read_csv(example / "subscribers.csv", keep_default_na=False)
    tested = table["id"].isin(before.test.ids.to_pylist())
    table.loc[tested, ["dataGb", "hasService"]] = 999.0, ""
    table.to_csv(example / "subscribers.csv", index=False)
    after = trial(Project.open(example))
    assert before.catalogue.attributes == after.catalogue.attributes
    assert np.array_equal(before.rules().weights, after.rules().weights)


def test_nothing_is_found_in_offers_that_are_dealt_at_random(example):
    table, rng = pd.read_csv(example / "subscribers.csv"), np.random.default_rng(0)
    table["hasPlan"] = rng.choice(
        ["Smart2", "Smart10", "Smart30", "Campus", "Voyager", "Business"], len(table)
    )
    table.assign(hasService="").to_csv(example / "subscribers.csv", index=False)
    found = Project.open(example).evaluate().to_pandas()
    assert found.hit_rate.between(0.44, 0.56).all()


def test_the_command_prints_a_table_and_refuses_an_empty_split(cli, lark_folder):
    assert "Hit rate at 3" in cli("evaluate", lark_folder).err
    assert "too few" in cli("evaluate", lark_folder, "--test-share", "1e-9", status=2).err
