"""Rules that only restate the terms of sale, such as "Streaming TV → Internet access".

Where a shape demands one thing of whoever holds an offer, the rule has no exception, since those
who break it are set aside. The axioms do not entail it, yet it is no finding.
"""

from typing import TYPE_CHECKING

import numpy as np

from ontomine.cases import bits
from ontomine.cases.bits import Mask
from ontomine.cases.context import Context
from ontomine.mining.leakage import leading
from ontomine.mining.ruleset import Rules
from ontomine.ontology.signature import Signature

if TYPE_CHECKING:
    from ontomine.shapes.validator import Validator


def prerequisites(
    rules: Rules, context: Context, signature: Signature, validator: "Validator"
) -> dict[str, list[str]]:
    """For each offer, the conclusions without which the shapes let nobody in a sample take it."""
    iris = [attribute.iri for attribute in context.attributes]
    number = {offer: n for n, offer in enumerate(signature.offers)}
    sure = rules.take((rules.count == rules.premise_count) & (rules.lengths() == 1))
    sides = zip(sure.premises[:, 0].tolist(), sure.conclusions.tolist(), strict=True)
    pairs = [
        (iris[premise], conclusion) for premise, conclusion in sides if iris[premise] in number
    ]
    lacking, barred = np.zeros((2, len(pairs)), np.int64)
    for block in leading(context) if pairs else ():
        without = ~block.true[[conclusion for _, conclusion in pairs]] & bits.everyone(len(block))
        violations = validator.would_violate(block.cases(), list(signature.offers.values()))
        lacking += bits.count(without)
        barred += bits.count(without & violations[[number[offer] for offer, _ in pairs]])
    found: dict[str, list[str]] = {}
    for pair in np.flatnonzero((barred == lacking) & (lacking > 0)).tolist():
        found.setdefault(pairs[pair][0], []).append(iris[pairs[pair][1]])
    return found


def enforced(rules: Rules, context: Context) -> Mask:
    """The rules that conclude a prerequisite of an offer in their premise."""
    found = np.zeros(len(rules), np.bool_)
    for offer, needed in rules.account.prerequisites.items():
        concluding = np.isin(rules.conclusions, [context.index[iri] for iri in needed])
        found |= concluding & (rules.premises == context.index[offer]).any(axis=1)
    return found
