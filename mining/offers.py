"""From a conclusion back to the offers that give it."""

from dataclasses import replace

import numpy as np

from ontomine.cases.context import Context
from ontomine.mining import counting
from ontomine.mining.ruleset import Rules
from ontomine.ontology.signature import Signature


def parts(signature: Signature, attribute: str) -> tuple[tuple[str, ...], ...]:
    """One offer from each part gives the attribute. There are none if no offers can."""
    if attribute in signature.offers:
        return ((attribute,),)
    return signature.rewritings.get(attribute, ())


def providers(context: Context, signature: Signature, attribute: int) -> list[list[int]]:
    """The parts, as numbers of the context's attributes."""
    named = parts(signature, context.attributes[attribute].iri)
    return [[context.index[offer] for offer in part if offer in context.index] for part in named]


def with_shares(rules: Rules, context: Context, signature: Signature) -> Rules:
    """With how many of each rule's subscribers hold each offer of its conclusion."""
    conclusions = rules.conclusions.tolist()
    offers = {
        c: np.array(
            sorted({o for part in providers(context, signature, c) for o in part}), np.int32
        )
        for c in set(conclusions)
    }
    rule = np.repeat(np.arange(len(conclusions)), [len(offers[c]) for c in conclusions])
    offer = np.concatenate([np.empty(0, np.int32), *(offers[c] for c in conclusions)])
    itemsets = np.column_stack([rules.premises[rule], rules.conclusions[rule], offer])
    counts = counting.count(context, itemsets, "Counting each offer's share")
    shares = np.column_stack([rule, offer, counts])[np.lexsort((offer, -counts, rule))]
    return replace(rules, shares=shares[shares[:, 2] > 0])
