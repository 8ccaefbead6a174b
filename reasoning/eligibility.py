"""The one function that decides which offers a subscriber may take."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ontomine.cases import bits
from ontomine.cases.bits import Bits, Mask
from ontomine.cases.records import Cases
from ontomine.reasoning.outcomes import Outcomes

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner
    from ontomine.shapes.validator import Validator


def eligible(cases: Cases, reasoner: "Reasoner", validator: "Validator") -> tuple[Bits, Outcomes]:
    """offer × word: where it is not held or withdrawn, and adds no contradiction or violation.

    What is slow to check is left to `forbidden`, for the final few.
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


def checks_late(cases: Cases, reasoner: "Reasoner", validator: "Validator") -> bool:
    """Whether an offer that `eligible` allows may still be `forbidden`."""
    return validator.checks_late or bool(reasoner.beyond_outcomes(cases).any())


def forbidden(
    cases: Cases, rows: NDArray[np.intp], offers: NDArray[np.intp], reasoner: "Reasoner",
    validator: "Validator",
) -> Mask:  # fmt: skip
    """Whether each row is barred from its offer by something that `eligible` does not look at.

    That is a shape that looks beyond one subscriber, an axiom that takes HermiT, or what the
    ontology says of this very subscriber.
    """
    listed = list(reasoner.signature.offers.values())
    found = validator.violates(cases, rows, [listed[o] for o in offers.tolist()], among=listed)
    asked = reasoner.beyond_outcomes(cases)[rows] & ~found
    found[asked] = reasoner.contradicts(cases, rows[asked].tolist(), offers[asked].tolist())
    return found
