import numpy as np
import pandas as pd
import pytest

from benchmarks.rating_data import CONTEXT, generated
from ontomine.recommending.ratings import baselines
from ontomine.recommending.ratings.effects import VARIANCES, Groups
from ontomine.recommending.ratings.factorisation import OVERSHOOT, WIDTH, Product, _draw_vectors
from tests.recommending.ratings.support import model, predictions, project, rmse, split

TRAINING, TEST = split(generated(6000, 120, 80, "genre"))


@pytest.fixture(scope="module")
def ours():
    return project(TRAINING)


@pytest.mark.parametrize("effect", ["genre", "taste"])
def test_context_that_matters_lowers_the_error(effect):
    training, test = split(generated(6000, 120, 80, effect))
    ours = project(training)
    base = rmse(ours, test, combine="none")
    assert rmse(ours, test) < base - 0.03
    assert rmse(ours, test, combine="average") < base


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_shuffled_context_and_random_times_do_not_hurt(seed):
    frame, rng = generated(8000, 150, 100, "genre", seed), np.random.default_rng(seed)
    frame["company"] = rng.permutation(frame["company"])
    frame["time"] = rng.integers(16e8, 17e8, len(frame))
    training, test = split(frame)
    with_context = rmse(project(training, CONTEXT, time="time"), test)
    assert with_context < rmse(project(training, {}), test) + 0.004


def test_depaul_movie_is_no_worse_than_myfm_with_context(shared):
    frame = pd.read_csv(shared / "data" / "depaul-movie" / "ratings.txt")
    context = {"when": "Time", "where": "Location", "who": "Companion"}
    training, test = split(frame, 1)
    error = rmse(project(training, context, subscriber="userid", item="itemid"), test)
    assert error < 0.9026  # its error on this split, from benchmarks/ratings.py


@pytest.mark.parametrize("combine", ["sum", "average"])
def test_neither_a_rating_nor_an_outcome_leaks_into_its_prediction(combine):
    training, test = (rows.assign(tip=rows["rating"] > 3) for rows in (TRAINING, TEST))
    ours = project(training, {"who": "company", "how": "tip"})
    honest = predictions(ours, test.drop(columns=["rating", "tip"]), combine=combine)
    assert (predictions(ours, test, combine=combine) == honest).all()
    assert (predictions(ours, test.assign(rating="x", tip=1), combine=combine) == honest).all()
    without = project(training, {"who": "company"})
    assert (predictions(without, test, combine=combine) == honest).all()


def test_the_residuals_of_the_average_are_of_a_base_that_has_not_seen_them():
    frame = TRAINING.head(600).reset_index(drop=True)
    frame.loc[1:2, "rating"] = [1, 5]  # so that the range stays
    bases = [
        rating - model(project(frame.assign(rating=[rating, *frame["rating"][1:]]))).residuals[0]
        for rating in (1, 5)
    ]
    assert bases[0] == pytest.approx(bases[1], abs=1e-12)


def test_predictions_are_the_same_in_every_run_and_in_any_company(ours):
    whole = predictions(ours, TEST)
    assert (predictions(project(TRAINING), TEST) == whole).all()
    assert predictions(ours, TEST[::-7]) == pytest.approx(whole[::-7], abs=1e-6)


def test_strangers_blanks_and_new_values_are_predicted(ours):
    rows = pd.DataFrame(
        [
            ["new", "i1", "family", "drama"],
            ["u1", "new", "family", "horror"],
            ["u1", "new", "family", "comedy"],
            ["u1", "i1", "robot", "drama"],
            [None, None, None, None],
        ],
        columns=["subscriber", "item", "company", "genre"],
    )
    result = ours.ratings(predict=rows)
    found = result.to_pandas()
    pd.testing.assert_frame_equal(found.drop(columns="prediction"), rows)
    assert found["prediction"].between(1, 5).all()
    assert found["prediction"][1] < found["prediction"][2] - 0.5  # through its genre
    assert found["prediction"][4] == pytest.approx(TRAINING["rating"].mean(), abs=0.4)
    assert "no rating has robot" in result.summary
    assert "left out of the predictions: weather, day" in result.summary


def test_feedback_changes_predictions_as_more_events_would(ours):
    feedback = TEST.drop_duplicates("item").head(25).assign(subscriber="new", rating=1)
    asked = TEST.tail(30).assign(subscriber="new")
    after = predictions(ours, asked, feedback=feedback)
    assert after.mean() < predictions(ours, asked).mean() - 1
    assert (after == predictions(project(pd.concat([TRAINING, feedback])), asked)).all()


@pytest.mark.parametrize("ratings", [[4], [4, 4, 4], [0, 1, 0, 1], [-1e9, 1e9, 3], [2] * 300])
def test_degenerate_ratings_give_predictions_in_their_range(ratings):
    frame = TRAINING.head(len(ratings)).assign(rating=ratings)
    for combine in ("sum", "average"):
        found = predictions(project(frame), TEST.head(), combine=combine)
        assert ((min(ratings) <= found) & (found <= max(ratings))).all()


def test_ratings_with_no_noise_are_learnt():
    frame = generated(4000, 50, 40)
    training, test = split(frame.assign(rating=frame["item"].str[1:].astype(int) % 5))
    assert rmse(project(training), test) < 0.05


def test_the_kernel_solves_the_normal_equations():
    rng, size = np.random.default_rng(0), 600
    singles = lambda *shape: rng.normal(size=shape).astype(np.float32)  # noqa: E731
    others, shifts, prior, residual = (
        singles(9, WIDTH),
        singles(3, WIDTH),
        singles(1, WIDTH),
        singles(size),
    )
    other, shifted = (
        rng.integers(9, size=size, dtype="i4"),
        rng.integers(3, size=(size, 1), dtype="i4"),
    )
    weight, precision, before = abs(singles(size)), np.full(WIDTH, 20.0), residual.copy()
    vectors, means, noise = np.zeros((3, 1, WIDTH), np.float32)
    rows = np.array([0, size]), other
    _draw_vectors(
        *rows,
        others,
        shifts,
        shifted,
        prior,
        precision,
        noise,
        weight**0.5,
        residual,
        vectors,
        means,
    )
    x = np.column_stack([np.ones(size), others[other, 1:]]) + shifts[shifted[:, 0]]
    gram = (x.T * weight) @ x + np.diag(precision)
    expected = np.linalg.solve(gram, x.T @ (weight * before) + precision * prior[0])
    assert means[0] == pytest.approx(expected, abs=1e-3)
    assert residual == pytest.approx(before - x @ expected * (1 + OVERSHOOT), abs=1e-3)


def test_the_evidence_is_the_normal_likelihood():
    from scipy.stats import multivariate_normal

    rng = np.random.default_rng(0)
    keys, residual = rng.integers(6, size=20), rng.normal(size=20).astype(np.float32)
    groups = Groups(keys)
    found = groups.evidence(*groups.totals(residual, np.ones(20, np.float32))) - groups.prior
    covariances = (np.eye(20) + v * (keys[:, None] == keys) for v in VARIANCES)
    exact = np.array([multivariate_normal(cov=c).logpdf(residual) for c in covariances])
    assert found == pytest.approx(exact - exact[0], abs=1e-6)


def test_a_product_of_low_rank_survives_compression():
    rng = np.random.default_rng(0)
    basis = rng.normal(size=(70, 20))
    pairs = [(rng.normal(size=(90, 16)), basis @ rng.normal(size=(20, 16))) for _ in range(12)]
    product = Product(*(side.astype(np.float32) for side in pairs[0]))
    for pair in pairs[1:]:
        product.add(*(side.astype(np.float32) for side in pair))
    product.compress()
    exact = sum(left @ right.T for left, right in pairs)
    assert product.left @ product.right.T == pytest.approx(exact, abs=0.01)


def test_the_baselines_on_a_case_worked_by_hand(monkeypatch):
    monkeypatch.setattr(baselines, "DAMPING", 1e-12)
    cells = ["a x 5 p", "a y 1 q", "b x 4 p", "b y 2 q", "b z 4 p", "b w 2 q"]
    frame = pd.DataFrame(map(str.split, cells), columns=["subscriber", "item", "rating", "genre"])
    design = model(project(frame, {"what": "genre"})).design
    asked = model(project(frame.tail(2).assign(subscriber="a"), {"what": "genre"})).design.events
    assert baselines.collaborative(design, design.encode(asked)) == pytest.approx([4, 2])
    assert baselines.content(design, design.encode(asked)) == pytest.approx([5, 1])
