"""Whom a rule can be acted on: those who meet its premise, lack its conclusion and may take it.

This needs every subscriber's record again, so it costs about as much as reasoning did.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.cases.context import Block, Context
from ontomine.mining import counting
from ontomine.mining.counting import Counts, Itemsets
from ontomine.mining.fisher import Floats
from ontomine.mining.ruleset import Rules
from ontomine.mining.utility import Prices
from ontomine.ontology.signature import Signature
from ontomine.reasoning.eligibility import eligible

if TYPE_CHECKING:
    from ontomine.reasoning.outcomes import Outcomes
    from ontomine.reasoning.reasoner import Reasoner
    from ontomine.shapes.validator import Validator

_MILLIONTHS = 1_000_000  # money is added up in integers, so that the order does not matter


@dataclass(frozen=True)
class _Question:
    reasoner: "Reasoner"
    validator: "Validator"
    premises: Itemsets
    targets: list[int]  # the distinct conclusions
    giving: list[list[int]]  # for each target, the offers that are enough for it
    asked: Mapping[int, int]  # the reasoner's number of an attribute → its target
    target: Counts  # of each rule
    replaced: Mapping[str, Mapping[int, int]]  # exclusive kind → attribute → its net gain


def with_audience(
    rules: Rules,
    context: Context,
    reasoner: "Reasoner",
    validator: "Validator",
    prices: Prices | None = None,
) -> Rules:
    """With the audience, the lift among those who have or may take the conclusion, and the gain.

    The gain needs `prices` and the rules' shares.
    """
    targets, target = np.unique(rules.conclusions, return_inverse=True)
    replaced: dict[str, dict[int, int]] = {}
    for iri, offer in reasoner.signature.offers.items():
        if prices and offer.exclusive and iri in context.index:
            net = round(prices.net(iri) * _MILLIONTHS)
            replaced.setdefault(offer.exclusive, {})[context.index[iri]] = net
    iris = {context.attributes[a].iri: n for n, a in enumerate(targets)}
    giving = [_giving(iri, reasoner.signature) for iri in iris]
    asked = {n: iris[a.iri] for n, a in enumerate(reasoner.attributes) if a.iri in iris}
    question = _Question(
        reasoner, validator, rules.premises, targets.tolist(), giving, asked, target, replaced
    )
    totals = np.zeros((2 + len(replaced), len(rules)), object)
    if len(rules):
        totals = sum(context.blocks.map(_answer, question, doing="Finding audiences"), totals)
    audience, may_take = totals[:2].astype(np.int64)
    base_rate = rules.conclusion_count / (rules.conclusion_count + may_take)
    lift = rules.count / (rules.count + audience) / base_rate
    rules = rules.adding(audience=audience, eligible_lift=lift)
    if prices is None:
        return rules
    given_up = dict(zip(replaced, totals[2:].astype(np.float64) / _MILLIONTHS, strict=True))
    return rules.adding(expected_gain=_gain(rules, reasoner, prices, given_up))


def _gain(
    rules: Rules, reasoner: "Reasoner", prices: Prices, given_up: Mapping[str, Floats]
) -> Floats:
    """If the audience took offers at the rule's confidence, and in the mix of those who did.

    An exclusive offer brings its own net gain less that of the one that it replaces.
    """
    offers = [reasoner.signature.offers.get(attribute.iri) for attribute in rules.attributes]
    rule, offer, count = rules.shares.T
    count = count * np.array([bool(o and not o.withdrawn) for o in offers])[offer]
    mix = count / np.maximum(1, np.bincount(rule, count, len(rules)))[rule]
    net = np.array([prices.net(attribute.iri) for attribute in rules.attributes], np.float64)
    gain = np.bincount(rule, mix * net[offer], len(rules)) * rules.extra["audience"]
    for kind, amounts in given_up.items():
        of_kind = np.array([bool(o and o.exclusive == kind) for o in offers])
        gain = gain - np.bincount(rule, mix * of_kind[offer], len(rules)) * amounts
    return np.asarray(gain * rules.count / rules.premise_count)


def _answer(block: Block, question: _Question) -> Counts:
    """For each rule: its audience, all who may take its conclusion, and what would be replaced."""
    answer = np.zeros((2 + len(question.replaced), len(question.target)), np.int64)
    if not len(block):
        return answer
    allowed, outcomes = eligible(block.cases(), question.reasoner, question.validator)
    reach = _reach(allowed, outcomes, question) & ~block.true[question.targets]
    answer[1] = bits.count(reach)[question.target]
    for start in range(0, len(question.target), 1024):
        span = slice(start, start + 1024)
        audiences = counting.conjunctions(block.true, question.premises[span])
        audiences &= reach[question.target[span]]
        answer[0, span] = bits.count(audiences)
        for row, nets in enumerate(question.replaced.values(), 2):
            answer[row, span] = _held_value(audiences, block.true, nets)
    return answer


def _reach(allowed: Bits, outcomes: "Outcomes", question: _Question) -> Bits:
    """For each target, the rows where some offer that may be taken gives it."""
    reach = np.stack([np.bitwise_or.reduce(allowed[offers]) for offers in question.giving])
    for (offer, attribute), column in outcomes.varying.items():
        if attribute in question.asked:
            reach[question.asked[attribute]] |= allowed[offer] & column
    return reach


def _giving(iri: str, signature: Signature) -> list[int]:
    """The offers that give an attribute to whoever takes them."""
    projections = signature.projections
    return [n for n, o in enumerate(signature.offers) if o == iri or iri in projections.get(o, ())]


def _held_value(audiences: Bits, columns: Bits, nets: Mapping[int, int]) -> Counts:
    """The sum over each audience of the net gain of the offers that it holds."""
    values = np.array(list(nets.values()), np.int64)
    pairs = np.indices((len(audiences), len(nets)), np.int32).reshape(2, -1).T
    pairs[:, 1] += len(audiences)
    counts = counting.count_columns(np.vstack([audiences, columns[list(nets)]]), pairs)
    return np.asarray(counts.reshape(len(audiences), -1) @ values)
