"""Ratings in context, from events to predictions."""

from functools import cached_property

import numpy as np

from ontomine.cases.events import Events
from ontomine.recommending.ratings import averaging, sampler
from ontomine.recommending.ratings.design import ITEM, USER, Design, Family
from ontomine.recommending.ratings.factorisation import Floats
from ontomine.recommending.ratings.fitted import Fitted
from ontomine.recommending.ratings.pedigree import Pedigree
from ontomine.recommending.ratings.settings import RatingSettings
from ontomine.recommending.ratings.traits import Describer
from ontomine.recommending.ratings.weights import Entropies

FOLDS = 3
PAIR: Family = (USER, ITEM)  # of the base: a user may rate an item more than once


class RatingModel:
    """Each part is computed when first needed. Every event has a rating."""

    def __init__(
        self, events: Events, pedigree: Pedigree, describer: Describer, settings: RatingSettings
    ) -> None:
        self.design = Design(events, pedigree, describer)
        self.describer, self.settings = describer, settings

    def on(self, events: Events, **options: object) -> "RatingModel":
        settings = self.settings.override(**options)
        return RatingModel(events, self.design.pedigree, self.describer, settings)

    @cached_property
    def entropies(self) -> Entropies:
        choices = self.design.choices(self.settings.choice)
        return Entropies.of(self.design.training.context, choices, self.settings.correct_entropy)

    @cached_property
    def weights(self) -> Floats:
        return self.entropies.weights(self.settings.weights)

    @cached_property
    def fitted(self) -> Fitted:
        if self.settings.combine == "none":
            return self.base
        if self.settings.combine == "average":
            return self.averaged(self.weights)
        odds = {PAIR: 1.0}
        for family in self.design.families(self.weights.tolist()):
            # An attribute may move ratings without moving choices, so no weight rules one out.
            own = [self.weights[number] for kind, number in family if kind == "context"]
            odds[family] = 0.25 + 0.75 * len(self.weights) * float(np.mean(own)) if own else 1
        return sampler.fit(self.design, odds, self.settings.samples, self.settings.seed)

    @cached_property
    def base(self) -> Fitted:
        return sampler.fit(self.design, {PAIR: 1}, self.settings.samples, self.settings.seed)

    def averaged(self, weights: Floats) -> Fitted:
        shares = {
            family: float(sum(weights[number] for kind, number in family if kind == "context"))
            for family in self.design.families(weights.tolist())
        }
        rows, least = self.design.training, self.settings.least_count(len(self.design.rating))
        return averaging.on_top(
            self.base, rows, self.residuals, shares, least, self.settings.shrinkage
        )

    @cached_property
    def residuals(self) -> Floats:
        """Of each rating, against a base that has not seen it."""
        events, residuals = self.design.events, self.design.rating.copy()
        fold = np.random.default_rng(self.settings.seed).permutation(len(events)) % FOLDS
        for held in (fold == number for number in range(min(FOLDS, len(events)))):
            if held.all():
                return np.zeros(len(events))
            others = self.on(events.select(~held), combine="none")
            residuals[held] -= others.predict(events.select(held))
        return residuals

    def predict(self, events: Events) -> Floats:
        return self.fitted.predict(self.design.encode(events))
