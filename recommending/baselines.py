"""Simpler ways to rank the same candidates."""

import numpy as np

from ontomine.cases import bits
from ontomine.mining.offers import parts
from ontomine.mining.ruleset import Rules
from ontomine.recommending.choices import Catalogue
from ontomine.recommending.lanes import LANES
from ontomine.recommending.ranking import Scorer
from ontomine.recommending.rules import Ints
from ontomine.recommending.scoring import BARRED, Choices, lanes


def popularity(choices: Choices, holders: Ints) -> Scorer:
    """By how many training subscribers hold each offer."""
    return lambda words: barred(choices, words, holders[None, :, None])


def best_rule(choices: Choices, catalogue: Catalogue, rules: Rules, holders: Ints) -> Scorer:
    """By the confidence of the best rule that matches, then by popularity.

    This is the ranking of Palchunov, Yakhyaeva and Dolgusheva (2016): a rule about a feature
    speaks for every offer that gives it, unless the subscriber has that feature already.
    """
    true = choices.true[0]
    confidence = np.rint(rules.count / rules.premise_count * 10_000).astype(np.int32)
    best = {}
    for conclusion in np.unique(rules.conclusions).tolist():
        best[conclusion] = found = np.zeros((len(true), LANES), np.int32)
        for rule in np.flatnonzero(rules.conclusions == conclusion).tolist():
            matching = np.bitwise_and.reduce(true[:, rules.premise(rule)], axis=1)
            matches = bits.unpack((matching & ~true[:, conclusion])[:, None], LANES)
            np.maximum(found, confidence[rule], out=found, where=matches)
    offers = {}
    for conclusion in best:
        needed = parts(catalogue.signature, catalogue.attributes[conclusion].iri)
        enough = needed[0] if len(needed) == 1 else ()
        offers[conclusion] = [catalogue.number[offer] - catalogue.first for offer in enough]
    place = np.unique(holders, return_inverse=True)[1]

    def scorer(words: range) -> Ints:
        keys = np.zeros((len(words), len(holders), LANES), np.int32)
        for conclusion, giving in offers.items():
            confident = best[conclusion][words.start : words.stop, None]
            keys[:, giving] = np.maximum(keys[:, giving], confident)
        return barred(choices, words, keys * (place.max() + 1) + place[:, None])

    return scorer


def barred(choices: Choices, words: range, keys: Ints) -> Ints:
    """The keys of the candidates, as a Scorer gives them."""
    eligible = lanes(choices.eligible[words.start : words.stop])
    return np.where(eligible, keys, BARRED).astype(np.int32, order="C")
