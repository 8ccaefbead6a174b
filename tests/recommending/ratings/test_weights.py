from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.rating_data import generated
from ontomine.recommending.ratings import averaging
from ontomine.recommending.ratings.weights import Entropies
from tests.recommending.ratings.support import model, project

RECORDS = pd.DataFrame(
    {
        "subscriber": list("abcdefgh"),
        "day": ["weekend"] * 4 + ["weekday"] * 4,
        "company": ["alone", "alone", "family", "family"] * 2,
        "item": list("AAABBBBB"),
        "rating": 3,
    }
)
CONTEXT = {"when": "day", "why": "company"}
LITERAL = {"choice": "item", "correct_entropy": False}


def test_the_entropies_of_the_worked_example():
    entropies = model(project(RECORDS, CONTEXT), **LITERAL).entropies
    assert entropies.of_choice == pytest.approx(0.9544, abs=5e-5)
    assert entropies.given == pytest.approx([0.4056, 0.9056], abs=5e-5)


@pytest.mark.parametrize(
    ("formula", "day"), [("entropy", 0.8630), ("share", 0.6907), ("gain", 0.9183), ("equal", 0.5)]
)
def test_the_weights_of_the_worked_example(formula, day):
    weights = model(project(RECORDS, CONTEXT), weights=formula, **LITERAL).weights
    assert weights == pytest.approx([day, 1 - day], abs=5e-5)


def test_the_prediction_of_the_worked_example():
    weights = model(project(RECORDS, CONTEXT), weights="entropy", **LITERAL).weights
    rows = pd.DataFrame({"subscriber": "u", "item": "A", "rating": [3.5] * 29 + [1, 6]})
    rows["day"] = ["weekend"] * 20 + ["weekday"] * 11
    rows["company"] = ["alone"] * 20 + ["family"] * 10 + ["alone"]
    fitting = model(project(rows, CONTEXT))
    base = replace(fitting.base, effects=[])
    base.users[:] = 0  # which leaves the mean, 3.5
    residuals = np.array([0.6] * 20 + [-0.4] * 10 + [0])
    shares = {(("context", n),): weight for n, weight in enumerate(weights)}
    fitted = averaging.on_top(base, fitting.design.training, residuals, shares, 1, 10)
    assert [effect.adjustments.round(4).tolist() for effect in fitted.effects[-2:]] == [
        [0.4, -0.1905],
        [0.3871, -0.2],
    ]
    query = model(project(rows.head(1).assign(company="family"), CONTEXT)).design.events
    assert fitted.predict(fitting.design.encode(query)) == pytest.approx([3.8178], abs=5e-5)


@pytest.mark.parametrize("formula", ["gain", "entropy", "share"])
def test_weights_fall_as_entropy_rises_even_above_one_bit(formula):
    first, second = Entropies(3.5, np.array([2.0, 3.0]), 16).weights(formula)
    assert first > second


@pytest.mark.parametrize("formula", ["gain", "entropy", "share"])
def test_where_a_formula_has_no_answer_weights_are_equal(formula):
    assert Entropies(0, np.zeros(2), 1).weights(formula).tolist() == [0.5, 0.5]
    assert Entropies(1, np.array([0.5]), 2).weights(formula).tolist() == [1]


def test_many_values_earn_no_weight_by_chance():
    frame = generated(6000, 150, 80, "genre")
    frame["street"] = np.char.add("s", np.random.default_rng(0).integers(60, size=6000).astype(str))
    ours = project(frame, {"where": "street", "who": "company", "what": "genre"})
    assert [factor.name for factor in model(ours).design.factors] == ["street", "company"]
    assert model(ours).weights[1] > 0.7 > model(ours, correct_entropy=False).weights[1]
