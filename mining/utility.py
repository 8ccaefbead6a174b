"""What a rule is worth: the UW and EUW scores (Sandhu, Dhaliwal and Panda 2011, and its extension).

An offer's W-gain is its total quantity, and its U-gain and D-sum are its shares of all profit and
of all loss. A rule has the mean over its items on both sides. The scores ignore a rule's direction
and confidence, and grow with the data.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ontomine.base import xsd
from ontomine.base.errors import InputError
from ontomine.base.terms import MINE, Literal, Term
from ontomine.cases.context import Context
from ontomine.mining.fisher import Floats
from ontomine.mining.offers import providers
from ontomine.mining.ruleset import Rules
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.axioms import PropertyAssertion
from ontomine.ontology.model import Ontology
from ontomine.ontology.signature import Signature


@dataclass(frozen=True)
class Prices:
    """By offer. One that is absent has 0."""

    profit: Mapping[str, float]
    loss: Mapping[str, float]

    def net(self, offer: str) -> float:
        return self.profit.get(offer, 0) - self.loss.get(offer, 0)


def prices(ontology: Ontology, signature: Signature, settings: MiningSettings) -> Prices | None:
    """What annotations or data properties say of the offers. None if no offer has a profit."""
    profit, loss = (_amounts(ontology, signature, key, settings) for key in ("profit", "loss"))
    if profit and sum(profit.values()) <= 0:
        raise InputError(f"The offers' {settings.profit} must add up to more than 0. Correct it.")
    return Prices(profit, loss) if profit else None


def _amounts(
    ontology: Ontology, signature: Signature, key: str, settings: MiningSettings
) -> dict[str, float]:
    name = getattr(settings, key)
    usual = ontology.names.expand(name, key) == MINE + key
    property = MINE + key if usual else ontology.resolve(name, key)
    stated = {offer: list(ontology.annotation(offer, property)) for offer in signature.offers}
    for axiom in ontology.axioms:
        if isinstance(axiom, PropertyAssertion) and axiom.property == property:
            stated.get(axiom.subject, []).extend([] if axiom.negative else [axiom.value])
    amounts = {}
    for offer, terms in stated.items():
        values = set(map(_number, terms))
        if len(values) > 1 or not all(map(math.isfinite, values)):
            raise InputError(f"{ontology.names.short(offer)} needs one number as its {name}.")
        amounts.update(dict.fromkeys([offer] * len(values), sum(values)))
    if not amounts and not usual:
        raise InputError(f"{key}: no offer has a value for {name}. Name another property.")
    return amounts


def _number(term: Term) -> float:
    """Protégé saves an annotation as text unless a type is chosen, so text may be a numeral."""
    if not isinstance(term, Literal):
        return math.nan
    value = xsd.value_of(Literal(term.lexical.strip(), xsd.DOUBLE))
    return float(value) if isinstance(value, int | float | Decimal) else math.nan


def with_utility(
    rules: Rules,
    context: Context,
    signature: Signature,
    prices: Prices,
    reading: str = "net",
    quantities: Mapping[str, float] | None = None,
) -> Rules:
    """Without `quantities`, each holder counts once.

    A group, feature or interest stands for its offers: in each part, their mean weighted by
    quantity. Behaviour is no item.
    """
    iris = [attribute.iri for attribute in context.attributes]
    w_gain = context.counts.astype(np.float64)
    if quantities is not None:
        w_gain = np.array([quantities.get(iri, 0) for iri in iris], np.float64)
    terms = _terms(w_gain, iris, prices, reading)
    values, is_item = np.zeros((len(iris) + 1, len(terms))), np.zeros(len(iris) + 1)
    by_offer, items = np.column_stack([*terms.values()]), np.c_[rules.premises, rules.conclusions]
    for attribute in np.unique(items[items >= 0]).tolist():
        for part in filter(None, providers(context, signature, attribute)):
            weights = w_gain[part] if w_gain[part].sum() else None
            values[attribute] += np.average(by_offer[part], axis=0, weights=weights)
            is_item[attribute] += 1
    with np.errstate(invalid="ignore"):  # a rule with no item has no score
        means = sum(values[column] for column in items.T) / is_item[items].sum(axis=1)[:, None]
    return rules.adding(**dict(zip(terms, means.T, strict=True)))


def _terms(w_gain: Floats, iris: list[str], prices: Prices, reading: str) -> dict[str, Floats]:
    total = sum(prices.profit.values())
    u_gain = np.array([prices.profit.get(iri, 0) for iri in iris]) / total
    loss = np.array([prices.loss.get(iri, 0) for iri in iris], np.float64)
    d_sum = loss / (sum(prices.loss.values()) or math.inf)
    readings = {
        "net": u_gain - d_sum,
        "product": u_gain * d_sum,
        "discount": u_gain * (1 - d_sum),
        "money": u_gain - loss / total,
    }
    scores = {"uw_score": w_gain * u_gain, "euw_score": w_gain * readings[reading]}
    return {"w_gain": w_gain, "u_gain": u_gain, "d_sum": d_sum, **scores}
