"""LightGBM, logistic regression and EASE, as rankers of a trial's candidates."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ontomine.cases import bits
from ontomine.cases.cells import Numbers
from ontomine.cases.records import Cases
from ontomine.ontology.signature import Role
from ontomine.recommending import baselines
from ontomine.recommending.evaluation import Trial
from ontomine.recommending.lanes import LANES, members
from ontomine.recommending.ranking import Scorer

NAMES = ("LightGBM", "logistic regression", "EASE")
MOST_CLASSES = 200  # the classifiers learn the most held offers of a kind; the rest rank last
MOST_EXAMPLES = 30_000  # of a kind, for the classifiers
MOST_CELLS = 1_500_000  # that are not zero, in those examples
MOST_ROUNDS, PATIENCE = 200, 8  # of boosting
WIDE = 2000  # columns, beyond which a round takes seconds, so boosting is cut down to:
WIDE_COLUMNS, WIDE_ROUNDS = 500, 40

# From examples, their classes and the test part, to chances: once for each setting.
Classifier = Callable[[Any, Any, Any, Any], Iterator[Any]]


def scorers(trial: Trial) -> Iterator[tuple[str, Scorer]]:
    """Each peer, once for each of its settings."""
    from scipy.sparse import csr_matrix, hstack

    questions = trial.examples, trial.asked
    inputs = [_attributes(trial, each.choices.true[0].T, len(each)) for each in questions]
    whole = _attributes(trial, trial.context.blocks[0].true, len(trial.train))
    # Groups and features give their offers away, so EASE is also tried without them.
    for width in {whole.shape[1], trial.catalogue.span(Role.OFFER).stop}:
        for values in _ease(trial, whole[:, :width], inputs[1][:, :width]):
            yield "EASE", _scorer(trial, values)
    numbers = [
        _numbers(trial, cases)[each.subscribers]
        for cases, each in zip((trial.train, trial.test), questions, strict=True)
    ]
    logarithms = [np.arcsinh(np.nan_to_num(each)) for each in numbers]
    scaled = [(x - logarithms[0].mean(0)) / (logarithms[0].std(0) + 1e-6) for x in logarithms]
    for name, classifier, more in (NAMES[1], _logistic, scaled), (NAMES[0], _boosted, numbers):
        richer = (
            hstack([attributes, csr_matrix(beside)], format="csr")
            for attributes, beside in zip(inputs, more, strict=True)
        )
        for chances in _classify(trial, classifier, *richer):
            yield name, _scorer(trial, chances)


def _logistic(train: Any, classes: Any, test: Any, _answers: Any) -> Iterator[Any]:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(max_iter=60, warm_start=True)
    for c in (0.01, 0.1, 1):
        yield model.set_params(C=c).fit(train, classes).predict_proba(test)


def _boosted(train: Any, classes: Any, test: Any, answers: Any) -> Iterator[Any]:
    """Each stops at the round that is likeliest on the test part."""
    from lightgbm import LGBMClassifier, early_stopping

    known, rounds = answers >= 0, MOST_ROUNDS
    if train.shape[1] > WIDE:
        fullest = np.sort(np.argsort(-train.getnnz(axis=0), kind="stable")[:WIDE_COLUMNS])
        train, test, rounds = train[:, fullest], test[:, fullest], WIDE_ROUNDS
    for leaves in (3, 10):
        model = LGBMClassifier(
            n_estimators=rounds, learning_rate=0.15, num_leaves=leaves, reg_lambda=5,
            max_delta_step=3, colsample_bytree=0.6, n_jobs=1, force_col_wise=True, verbose=-1,
        )  # fmt: skip
        stop = early_stopping(PATIENCE, verbose=False)
        model.fit(train, classes, eval_set=[(test[known], answers[known])], callbacks=[stop])
        yield model.predict_proba(test)


def _attributes(trial: Trial, columns: Any, rows: int) -> Any:
    from scipy.sparse import csr_matrix

    columns = np.ascontiguousarray(columns[: trial.catalogue.stated])
    attribute, row = members(columns)
    fair = np.array([a.iri not in trial.leaking for a in trial.catalogue.attributes])[attribute]
    ones = np.ones(int(fair.sum()), np.float32)
    return csr_matrix((ones, (row[fair], attribute[fair])), (rows, len(columns)))


def _numbers(trial: Trial, cases: Cases) -> Any:
    properties = trial.catalogue.measures(trial.leaking)
    found = np.full((len(cases), len(properties)), np.nan, np.float32)
    for column, property in enumerate(properties):
        for part in cases.cells.get(property, ()):
            if isinstance(part, Numbers):
                found[part.row_numbers(), column] = part.values
    return found


def _ease(trial: Trial, train: Any, test: Any) -> Iterator[Any]:
    """Steck (2019), with every attribute as an item."""
    gram, offers = (train.T @ train).toarray(), trial.catalogue.span(Role.OFFER)
    for penalty in (10, 30, 100, 300, 1000, 3000, 10_000):
        inverse = np.linalg.inv(gram + penalty * np.eye(len(gram), dtype=np.float32))
        weights = -inverse / np.diag(inverse)
        np.fill_diagonal(weights, 0)
        yield test @ weights[:, offers]


def _classify(trial: Trial, classifier: Classifier, train: Any, test: Any) -> Iterable[Any]:
    """One classifier a kind and setting, from a subscriber less an offer to that offer."""
    kinds, hidden = trial.choices.kinds, trial.examples.hidden
    chances: dict[int, Any] = defaultdict(lambda: np.zeros((test.shape[0], len(kinds)), np.float32))
    for kind in np.unique(kinds):
        counts = np.bincount(hidden, minlength=len(kinds)) * (kinds == kind)
        common = np.argsort(-counts)[: min(MOST_CLASSES, np.count_nonzero(counts))]
        rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(hidden, common)))
        rows = rows[np.diff(train.indptr)[rows].cumsum() <= MOST_CELLS][:MOST_EXAMPLES]
        classes, asked = np.unique(hidden[rows]), np.flatnonzero(kinds[trial.asked.hidden] == kind)
        answers = np.where(np.isin(trial.asked.hidden, classes), trial.asked.hidden, -1)[asked]
        if len(classes) > 1 and (answers >= 0).any():
            with warnings.catch_warnings(action="ignore"):
                for n, found in enumerate(
                    classifier(train[rows], hidden[rows], test[asked], answers)
                ):
                    chances[n][np.ix_(asked, classes)] = found
    return chances.values()


def _scorer(trial: Trial, values: Any) -> Scorer:
    """Ties go to the more popular offer."""
    holders = trial.context.counts[trial.catalogue.span(Role.OFFER)]
    keys = np.clip(values, -8, 8) * 1e8 + np.unique(holders, return_inverse=True)[1]
    keys = np.pad(keys.astype(np.int32), ((0, -len(keys) % LANES), (0, 0)))
    keys = keys.reshape(bits.words(len(values)), LANES, -1).swapaxes(1, 2)
    return lambda words: baselines.barred(trial.choices, words, keys[words.start : words.stop])
