"""From subscribers to scoring rules."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontomine.base.errors import InputError
from ontomine.base.terms import Names
from ontomine.cases import bits
from ontomine.cases.context import Context
from ontomine.cases.records import Cases
from ontomine.ontology.signature import Role
from ontomine.recommending import hiding
from ontomine.recommending.affinity import with_affinity
from ontomine.recommending.bands import draw
from ontomine.recommending.choices import Catalogue
from ontomine.recommending.fitting import Fitter
from ontomine.recommending.lanes import LANES
from ontomine.recommending.likelihood import Examples
from ontomine.recommending.refining import refined
from ontomine.recommending.rules import UNIT, ScoringRules, merged, single, whole
from ontomine.recommending.settings import RecommendingSettings

SPARE = 4  # one subscriber in so many may be spared for choosing the penalty
SMALL = 20_000  # examples, up to which some are spared, and finer bands are tried
MOST_MEASURES = 128  # more would share the finer bands so thinly that none is finer
FEWEST_SPARE = 100  # examples, to choose by
FEWEST_SUBSCRIBERS = 3 / 10  # of the examples: where people hold much, each is asked less


def sample_share(context: Context, settings: RecommendingSettings) -> float:
    """The share of all subscribers that gives enough examples."""
    if not (holdings := _holdings(context)):
        remedy = "Check `offers` under [signature], and the columns that name them."
        raise InputError(f"No subscriber holds an offer, so there is nothing to learn. {remedy}")
    return settings.examples / min(holdings, context.size / FEWEST_SUBSCRIBERS)


def with_bands(
    catalogue: Catalogue, context: Context, cases: Cases, settings: RecommendingSettings,
    names: Names,
) -> Catalogue:  # fmt: skip
    """With finer bands from `cases`, the sample of the context to train on, if they are wanted."""
    small = min(settings.examples, _holdings(context) * len(cases) / context.size) <= SMALL
    measures = catalogue.measures() if small or settings.finer_bands else []
    usual = small and len(measures) <= MOST_MEASURES
    if not (usual if settings.finer_bands is None else settings.finer_bands):
        return catalogue
    bands = draw(cases, measures, names)
    return Catalogue(catalogue.reasoner, catalogue.validator, bands)


def _holdings(context: Context) -> int:
    return int(context.counts[context.with_role(Role.OFFER)].sum())


def _examples(asked: hiding.Questions, catalogue: Catalogue) -> Examples:
    candidates = hiding.with_withdrawn(asked, catalogue)
    answerable = asked.among(candidates)
    if not answerable.any():
        raise InputError(
            "No offer that is held could be taken again by its holder, so there is nothing to "
            "learn. See why with `ontomine explain --subscriber ID --offer TERM`."
        )
    # An offer that nobody holds was never turned down, as it may be new.
    candidates[:, np.bincount(asked.hidden[answerable], minlength=candidates.shape[1]) == 0] = 0
    hidden = _by_word(asked.hidden.astype(np.int32), "edge")
    word, lane = np.indices(hidden.shape, np.uint64)
    np.bitwise_or.at(candidates, (word, hidden), bits.ONE << lane)  # no softmax may be empty
    # One subscriber's examples are far from independent, and a long record matches many rules.
    importance = answerable / np.sqrt(np.bincount(asked.subscribers)[asked.subscribers])
    sharpness = np.sqrt((np.median(asked.holdings) + 4) / (asked.holdings + 4)) / UNIT
    return Examples(
        asked.choices._replace(eligible=candidates),
        hidden,
        _by_word(importance.astype(np.float32), "constant"),
        _by_word(sharpness.astype(np.float32), "edge"),
    )


def train(
    asked: hiding.Questions,
    catalogue: Catalogue,
    settings: RecommendingSettings,
    left_out: Collection[str] = (),
) -> ScoringRules:
    """No rule is about an attribute that is left out."""
    examples, numbers = _examples(asked, catalogue), np.arange(len(catalogue.attributes))
    allowed = np.array([attribute.iri not in left_out for attribute in catalogue.attributes])
    allowed &= numbers < catalogue.stated
    conclusions = allowed & (numbers >= catalogue.first)
    fitter = Fitter(examples, allowed, conclusions, catalogue.stated)
    fair = set(catalogue.measures(left_out))
    bands = {a: b for a, b in enumerate(catalogue.bands, catalogue.stated) if b.property in fair}
    spare = _by_word(asked.subscribers % SPARE == 0, "constant")
    enough = np.count_nonzero(examples.importance * spare) >= FEWEST_SPARE
    if bands and enough and len(fitter.common):
        premises = allowed | np.isin(numbers, list(bands))
        fine = Fitter(examples, premises, conclusions, catalogue.stated)
        rules = refined(fitter, fine, bands, spare)
    else:
        rules = fitter.fit(fitter.rehearse(spare) if enough and len(asked) <= SMALL else None)
    services = np.flatnonzero(asked.choices.kinds == 0).astype(np.int32)
    rules = with_affinity(rules, services + catalogue.first, asked.held[services])
    return _with_loyalty(rules, fitter, settings.switching)


def _with_loyalty(rules: ScoringRules, fitter: Fitter, switching: float) -> ScoringRules:
    """With a rule X → X for each exclusive offer, which counts against whatever replaces X.

    A snapshot shows no changes of plan, so these weights are set: a change is `switching` times as
    likely as a new service, and more so as the present plan fits less than it does on average.
    """
    choices, hidden, importance, sharpness = fitter.examples
    exclusive = np.flatnonzero(choices.kinds)
    if not len(exclusive):
        return rules
    of_services = (choices.kinds[hidden] == 0) & (importance > 0)
    levels = np.concatenate([found.level for found in fitter.passes(rules)]) / (sharpness * UNIT)
    level = np.median(levels[of_services]) if of_services.any() else 0
    chosen = np.bincount(hidden[importance > 0], minlength=len(choices.kinds)) + 0.5
    shares = chosen / np.bincount(choices.kinds, chosen)[choices.kinds]
    attributes = (choices.first + exclusive).astype(np.int32)
    weights = whole(-np.log(shares[exclusive] * switching) - level)
    return merged(rules, single(attributes, attributes, weights))


def _by_word(values: NDArray[Any], padding: Any) -> NDArray[Any]:
    return np.pad(values, (0, -len(values) % LANES), padding).reshape(-1, LANES)
