"""The one function that decides which offers a subscriber may take."""

from typing import TYPE_CHECKING

import numpy as np

from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.cases.records import Cases
from ontomine.reasoning.outcomes import Outcomes

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner
    from ontomine.shapes.validator import Validator


def eligible(cases: Cases, reasoner: "Reasoner", validator: "Validator") -> tuple[Bits, Outcomes]:
    """offer × word: where it is not held or withdrawn, and adds no contradiction or violation.

    Shapes that look beyond one subscriber are left to `Validator.violates`, for the final few.
    """
    offers, outcomes = reasoner.signature.offers, reasoner.outcomes(cases)
    first = next((n for n, each in enumerate(reasoner.attributes) if each.iri in offers), 0)
    allowed = validator.would_violate(cases, list(offers.values()))
    allowed |= outcomes.blocked
    allowed |= outcomes.without[0, first : first + len(offers)]
    np.invert(allowed, out=allowed)
    allowed &= bits.everyone(len(cases))
    allowed[[number for number, offer in enumerate(offers.values()) if offer.withdrawn]] = 0
    return allowed, outcomes
