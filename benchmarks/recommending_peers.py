"""LightGBM, logistic regression and EASE, as rankers of a trial's candidates."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ontomine.cases import bits
from ontomine.cases.cells import Numbers
from ontomine.cases.records import Cases
from ontomine.ontology.signature import Role
from ontomine.recommending import baselines, hiding
from ontomine.recommending.evaluation import Trial
from ontomine.recommending.lanes import LANES, members
from ontomine.recommending.ranking import Scorer

NAMES = ("LightGBM", "logistic regression", "EASE")
MOST_CLASSES = 200  # the classifiers learn the most held offers of a kind; the rest rank last
MOST_EXAMPLES = 30_000  # of a kind, for the classifiers


def scorers(trial: Trial) -> Iterator[tuple[str, Scorer]]:
    """Each peer, once for each of its settings."""
    from lightgbm import LGBMClassifier
    from sklearn.linear_model import LogisticRegression

    train = trial.examples
    inputs = [
        _attributes(trial, asked.choices.true[0].T, len(asked)) for asked in (train, trial.asked)
    ]
    whole = _attributes(trial, trial.context.blocks[0].true, len(trial.train))
    for penalty in (10, 30, 100, 300, 1000, 3000):
        yield "EASE", _scorer(trial, _ease(trial, whole, inputs[1], penalty))
    stated = trial.catalogue.span(Role.OFFER).stop  # groups and features give their offers away
    for penalty in (30, 300, 3000, 10_000) if stated < whole.shape[1] else ():
        yield (
            "EASE",
            _scorer(trial, _ease(trial, whole[:, :stated], inputs[1][:, :stated], penalty)),
        )
    for c in (0.01, 0.1, 1):
        model = LogisticRegression(C=c, max_iter=100)
        yield "logistic regression", _scorer(trial, _classify(trial, train, model.fit, *inputs))
    numbers = (
        _numbers(trial, trial.train)[train.subscribers],
        _numbers(trial, trial.test)[trial.asked.subscribers],
    )
    richer = [_beside(*pair) for pair in zip(inputs, numbers, strict=True)]
    for leaves in (4, 12):
        trees = LGBMClassifier(
            n_estimators=150, learning_rate=0.05, num_leaves=leaves, reg_lambda=5,
            colsample_bytree=0.6, n_jobs=1, force_col_wise=True, verbose=-1,
        )  # fmt: skip
        yield "LightGBM", _scorer(trial, _classify(trial, train, trees.fit, *richer))


def _attributes(trial: Trial, columns: Any, rows: int) -> Any:
    from scipy.sparse import csr_matrix

    attribute, row = members(np.ascontiguousarray(columns))
    fair = np.array([a.iri not in trial.leaking for a in trial.catalogue.attributes])[attribute]
    ones = np.ones(int(fair.sum()), np.float32)
    return csr_matrix((ones, (row[fair], attribute[fair])), (rows, len(columns)))


def _numbers(trial: Trial, cases: Cases) -> Any:
    behaviour = (a.iri for a in trial.catalogue.attributes if a.role == Role.BEHAVIOUR)
    fair = [trial.catalogue.reasoner.inputs(iri) for iri in behaviour if iri not in trial.leaking]
    properties = sorted(set().union(*fair))
    found = np.full((len(cases), len(properties)), np.nan, np.float32)
    for column, property in enumerate(properties):
        for part in cases.cells.get(property, ()):
            if isinstance(part, Numbers):
                found[part.row_numbers(), column] = part.values
    return found


def _beside(attributes: Any, numbers: Any) -> Any:
    from scipy.sparse import csr_matrix, hstack

    return hstack([attributes, csr_matrix(numbers)], format="csr")


def _ease(trial: Trial, train: Any, test: Any, penalty: float) -> Any:
    """Steck (2019), with every attribute as an item."""
    inverse = np.linalg.inv((train.T @ train).toarray() + penalty * np.eye(train.shape[1]))
    weights = -inverse / np.diag(inverse)
    np.fill_diagonal(weights, 0)
    return test @ weights[:, trial.catalogue.span(Role.OFFER)].astype(np.float32)


def _classify(
    trial: Trial, asked: hiding.Questions, fit: Callable[..., Any], train: Any, test: Any
) -> Any:
    """One classifier a kind, from a subscriber less an offer to that offer."""
    kinds = trial.choices.kinds
    chances = np.zeros((test.shape[0], len(kinds)), np.float32)
    for kind in np.unique(kinds):
        counts = np.bincount(asked.hidden, minlength=len(kinds)) * (kinds == kind)
        classes = np.argsort(-counts)[: min(MOST_CLASSES, np.count_nonzero(counts))]
        rows = np.flatnonzero(np.isin(asked.hidden, classes))
        rows = np.random.default_rng(0).permutation(rows)[:MOST_EXAMPLES]
        if len(np.unique(asked.hidden[rows])) > 1:
            with warnings.catch_warnings(action="ignore"):
                model = fit(train[rows], asked.hidden[rows])
                chances[:, model.classes_] = model.predict_proba(test)
    return chances


def _scorer(trial: Trial, values: Any) -> Scorer:
    """Ties go to the more popular offer."""
    holders = trial.context.counts[trial.catalogue.span(Role.OFFER)]
    keys = np.clip(values, -8, 8) * 1e8 + np.unique(holders, return_inverse=True)[1]
    keys = np.pad(keys.astype(np.int32), ((0, -len(keys) % LANES), (0, 0)))
    keys = keys.reshape(bits.words(len(values)), LANES, -1).swapaxes(1, 2)
    return lambda words: baselines.barred(trial.choices, words, keys[words.start : words.stop])
