"""Held-out quality: hide one offer of each unseen subscriber, and see who finds it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontomine.base.errors import InputError, LimitError
from ontomine.base.partitions import Partitions
from ontomine.base.progress import log
from ontomine.cases import bits
from ontomine.cases.context import Block, Context
from ontomine.cases.records import Cases
from ontomine.mining.leakage import leaks
from ontomine.mining.measures import Z, wilson
from ontomine.mining.rules import mine
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import Role
from ontomine.recommending import baselines, hiding, sampling, training
from ontomine.recommending.choices import Catalogue
from ontomine.recommending.ranking import Scorer, best
from ontomine.recommending.rules import NONE, Ints, ScoringRules
from ontomine.recommending.scoring import Choices, scores
from ontomine.recommending.settings import RecommendingSettings

MOST_TESTED = 20_000  # subscribers; an interval is then within ±0.7 points
FITTED, PLAIN = "fitted rules", "rules without the ontology"
BEST_RULE, POPULARITY = "best rule", "popularity"


def split(context: Context, settings: RecommendingSettings) -> tuple[Cases, Cases]:
    """The subscribers to train on, and those to test on."""
    tested = min(settings.test_share, MOST_TESTED / context.size)
    trained = min(1 - settings.test_share, training.sample_share(context, settings))
    bounds = (0, trained), (1 - tested, 1)
    train, test = (sampling.sample(context, settings.seed, *between) for between in bounds)
    if not (len(train) and len(test)):
        raise InputError(
            "There are too few subscribers to split. Add more, or change --test-share."
        )
    return train, test


@dataclass(frozen=True)
class Trial:
    """The catalogue's bands must come from `train` alone."""

    catalogue: Catalogue
    train: Cases
    test: Cases
    settings: RecommendingSettings
    mining: MiningSettings

    @cached_property
    def context(self) -> Context:
        """Of the training subscribers."""
        attributes, cases = self.catalogue.signature.attributes, self.train
        entailed = self.catalogue.reasoner.entail(cases)
        block = Block(cases.ids, entailed.true, entailed.unknown, lambda: cases)
        blocks = Partitions.of([block.project(range(len(attributes)))])
        return Context(attributes, blocks, len(cases), "training", cases.naming)

    @cached_property
    def leaking(self) -> Collection[str]:
        return leaks(self.context, self.catalogue.reasoner) if self.mining.leakage == "drop" else ()

    @cached_property
    def examples(self) -> hiding.Questions:
        return hiding.questions(
            self.train, self.catalogue, self.settings.seed, self.settings.examples
        )

    @cached_property
    def asked(self) -> hiding.Questions:
        return hiding.questions(self.test, self.catalogue, self.settings.seed, 0)

    @cached_property
    def choices(self) -> Choices:
        """The candidates are the eligible offers of the hidden one's kind."""
        choices = self.asked.choices
        kinds = np.arange(len(choices.true))[:, None]
        same_kind = bits.pack(choices.kinds[self.asked.hidden] == kinds).T[:, choices.kinds]
        return choices._replace(eligible=np.ascontiguousarray(choices.eligible & same_kind))

    @cached_property
    def groups(self) -> dict[str, NDArray[np.intp]]:
        """The questions that have an answer: about exclusive offers, and about the others."""
        answerable = self.asked.among(self.choices.eligible)
        exclusive = self.choices.kinds[self.asked.hidden] > 0
        groups = {"plans": answerable & exclusive, "services": answerable & ~exclusive}
        if not answerable.any():
            raise InputError("No test subscriber holds an offer to hide. Raise --test-share.")
        return {name: np.flatnonzero(rows) for name, rows in groups.items() if rows.any()}

    def rules(self, *roles: Role) -> ScoringRules:
        """With no attribute of these roles."""
        left_out = {a.iri for a in self.catalogue.attributes if a.role in roles}.union(self.leaking)
        return training.train(self.examples, self.catalogue, self.settings, left_out)

    def methods(self) -> Iterator[tuple[str, Scorer]]:
        holders = self.context.counts[self.catalogue.span(Role.OFFER)].astype(np.int32)
        fitted, derived = self.rules(), (Role.GROUP, Role.FEATURE, Role.INTEREST)
        yield FITTED, partial(scores, self.choices, rules=fitted)
        plain = self.rules(*derived) if self.context.with_role(*derived) else fitted
        yield PLAIN, partial(scores, self.choices, rules=plain)
        try:
            rules = mine(self.context, self.mining, self.catalogue.reasoner)
        except LimitError as error:
            log.warning(f"The best-rule ranking is left out. {error}")
        else:
            for cap in rules.account.caps:
                log.warning(cap)
            yield BEST_RULE, baselines.best_rule(self.choices, self.catalogue, rules, holders)
        yield POPULARITY, baselines.popularity(self.choices, holders)

    def judge(self, scorer: Scorer) -> dict[str, Mapping[str, Any]]:
        """The measures of each group."""
        offers = best(self.choices, scorer, self.settings.k).offers
        exclusive, offered = self.choices.kinds > 0, self.choices.eligible.any(axis=0)
        return {
            name: measures(
                offers[rows],
                self.asked.hidden[rows],
                int(np.count_nonzero(offered & (exclusive == (name == "plans")))),
            )
            for name, rows in self.groups.items()
        }


def measures(offers: Ints, hidden: NDArray[np.intp], candidates: int) -> dict[str, Any]:
    """Each with a 95% interval: Wilson's for the two shares, and the normal one for NDCG."""
    found = offers == hidden[:, None]
    gains = (found / np.log2(np.arange(offers.shape[1]) + 2)).sum(axis=1)
    ndcg, margin = float(gains.mean()), Z * float(gains.std()) / len(gains) ** 0.5
    return {
        "subscribers": len(hidden),
        **_share("hit_rate", int(found.sum()), len(hidden)),
        "ndcg": ndcg,
        "ndcg_low": max(0.0, ndcg - margin),
        "ndcg_high": min(1.0, ndcg + margin),
        **_share("coverage", len(np.unique(offers[offers != NONE])), candidates),
    }


def _share(name: str, part: int, whole: int) -> dict[str, float]:
    low, high = (float(wilson(np.array(part), np.array(whole), sign)) for sign in (-1, 1))
    return {name: part / whole, f"{name}_low": low, f"{name}_high": high}
