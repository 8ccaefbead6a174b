"""What a project adds to its rules: offers' shares, utility and audience."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ontomine.base.progress import log
from ontomine.base.text import listed
from ontomine.cases.context import Context
from ontomine.mining import measures, offers, utility
from ontomine.mining.ruleset import Rules
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.model import Ontology

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner
    from ontomine.shapes.validator import Validator


def wants_audience(settings: MiningSettings) -> bool:
    """It reads every record again, so unfiltered rules have it only on request."""
    if measures.asked_for(settings) & set(measures.OF_AUDIENCE):
        return True
    return settings.keep == "significant" if settings.audience is None else settings.audience


def valued(
    rules: Rules,
    context: Context,
    settings: MiningSettings,
    ontology: Ontology,
    reasoner: "Reasoner",
    validator: "Validator",
    quantities: Callable[[], Mapping[str, float] | None] = lambda: None,
) -> Rules:
    """`quantities` gives the total of each offer by IRI, or None for one a holder."""
    signature = reasoner.signature
    prices = utility.prices(ontology, signature, settings)
    if prices:
        if unpriced := [
            ontology.names.short(o) for o in signature.offers if o not in prices.profit
        ]:
            log.warning(f"No {settings.profit} is given for {listed(unpriced)}, so it counts as 0.")
        rules = utility.with_utility(
            rules, context, signature, prices, settings.utility, quantities()
        )
    if not (signature.offers and wants_audience(settings)):
        return rules
    from ontomine.mining.audience import with_audience

    rules = offers.with_shares(rules, context, signature)
    return with_audience(rules, context, reasoner, validator, prices)
