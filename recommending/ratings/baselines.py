"""The two classic predictors that the paper compares with."""

import numpy as np
from scipy import sparse

from ontomine.recommending.ratings.concepts import by_code
from ontomine.recommending.ratings.design import Design, Encoded
from ontomine.recommending.ratings.factorisation import Floats

NEIGHBOURS = 40
DAMPING = 3  # ratings' worth of pull from a user's mean to everyone's


def collaborative(design: Design, rows: Encoded) -> Floats:
    """The user's mean, plus how the 40 most similar users who rated the item depart from theirs.

    Similarity is the cosine of centred ratings. The time grows with users × ratings.
    """
    means, centred = _centred(design, rows)
    unit = _unit_rows(centred)
    raters, unit_raters = centred.T.tocsr(), unit.T.tocsr()
    shift = np.zeros(len(rows))
    for user, own in by_code(rows.users.codes):
        similar = (unit[[user]] @ unit_raters).toarray()[0].clip(0)
        similar[user] = 0
        for row, item in zip(own.tolist(), rows.items.codes[own].tolist(), strict=True):
            span = slice(raters.indptr[item], raters.indptr[item + 1])
            weights, departures = similar[raters.indices[span]], raters.data[span]
            nearest = weights.argsort()[-NEIGHBOURS:]
            if total := weights[nearest].sum():
                shift[row] = weights[nearest] @ departures[nearest] / total
    return _clipped(design, means[rows.users.codes] + shift)


def content(design: Design, rows: Encoded) -> Floats:
    """The user's own ratings, weighted by the cosine between the items' traits.

    Where items have no traits, this is the user's mean.
    """
    means, centred = _centred(design, rows)
    traits, rated = _unit_rows(rows.items.traits), centred.copy()
    rated.data[:] = 1
    of_rows = traits[rows.items.codes]
    total, weight = (
        (own @ traits)[rows.users.codes].multiply(of_rows).sum(axis=1) for own in (centred, rated)
    )
    return _clipped(design, means[rows.users.codes] + total / np.maximum(weight, 1e-9))


def _centred(design: Design, rows: Encoded) -> tuple[Floats, sparse.csr_array]:
    """Each user's mean, and a user × item matrix of departures from it; repeats are averaged."""
    user, item = design.training.users.codes, design.training.items.codes
    shape, mean = (len(rows.users.terms), len(rows.items.terms)), design.rating.mean()
    totals = np.bincount(user, design.rating - mean, shape[0])
    means = mean + totals / (np.bincount(user, minlength=shape[0]) + DAMPING)
    centred = sparse.csr_array((design.rating - means[user], (user, item)), shape)
    centred.data /= sparse.csr_array((np.ones(len(user)), (user, item)), shape).data
    return means, centred


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return (sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ matrix).tocsr()


def _clipped(design: Design, predictions: Floats) -> Floats:
    return np.asarray(predictions.clip(design.rating.min(), design.rating.max()))
