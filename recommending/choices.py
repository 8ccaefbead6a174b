"""What the reasoner and the shapes allow, laid out for scoring."""

from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ontomine.cases.bits import Bits
from ontomine.cases.records import Cases
from ontomine.ontology.signature import Role, Signature
from ontomine.reasoning.eligibility import eligible
from ontomine.recommending.bands import Band
from ontomine.recommending.rules import NONE
from ontomine.recommending.scoring import Choices

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner
    from ontomine.shapes.validator import Validator

_BAND = 32  # columns that are turned at a time, so that they stay in the cache


class Catalogue:
    """A signature by number, with the reasoner and the validator that judge its offers.

    The attributes are the signature's, and then one for each of the scoring `bands`.
    """

    def __init__(
        self, reasoner: "Reasoner", validator: "Validator", bands: Iterable[Band] = ()
    ) -> None:
        self.reasoner, self.validator, self.bands = reasoner, validator, tuple(bands)
        self.signature: Signature = reasoner.signature
        self.stated = len(self.signature.attributes)
        self.attributes = (*self.signature.attributes, *(band.attribute() for band in self.bands))
        self.number = {attribute.iri: a for a, attribute in enumerate(self.attributes)}
        self.first = len(self.span(Role.BEHAVIOUR))
        self.offers = [self.signature.offers[self.attributes[a].iri] for a in self.span(Role.OFFER)]
        self._projections = [
            {self.number[iri]: NONE for iri in self.signature.projections.get(offer.iri, ())}
            for offer in self.offers
        ]

    def span(self, role: Role) -> range:
        """The attributes that have the role, which are side by side."""
        found = [a for a, attribute in enumerate(self.attributes) if attribute.role == role]
        return range(found[0], found[-1] + 1) if found else range(0)

    def inputs(self, attribute: int) -> frozenset[str]:
        """The properties on which it rests."""
        if attribute >= self.stated:
            return frozenset([self.bands[attribute - self.stated].property])
        return self.reasoner.inputs(self.attributes[attribute].iri)

    def measures(self, left_out: Collection[str] = ()) -> list[str]:
        """The properties on which behaviour rests."""
        kept = (a for a in range(self.first) if self.attributes[a].iri not in left_out)
        return sorted({property for a in kept for property in self.inputs(a)})

    def choices(self, cases: Cases) -> Choices:
        allowed, outcomes = eligible(cases, self.reasoner, self.validator)
        changes = [dict(projection) for projection in self._projections]
        after: dict[int, tuple[int, Bits]] = {}  # by identity, as offers share their columns
        for (offer, a), column in outcomes.varying.items():
            if self.first <= a < self.stated and a != self.first + offer:
                changes[offer][a] = after.setdefault(id(column), (len(after), column))[0]
        entries = [entry for change in changes for entry in sorted(change.items())]
        attributes, columns = np.array(entries, np.int32).reshape(-1, 2).T.copy()
        distinct = np.array([column for _, column in after.values()], np.uint64)
        true = outcomes.without[:, : self.stated]
        if self.bands:
            banded = np.array([band.column(cases) for band in self.bands])
            true = np.concatenate([true, np.broadcast_to(banded, (len(true), *banded.shape))], 1)
        return Choices(
            self.first,
            _word_first(true),
            _word_first(allowed),
            outcomes.kind.astype(np.int32),
            np.cumsum([0, *map(len, changes)]).astype(np.int32),
            attributes,
            columns,
            _word_first(distinct.reshape(len(after), allowed.shape[1])),
        )


def held(choices: Choices) -> Bits:
    """word × offer."""
    return choices.true[0, :, choices.first : choices.first + len(choices.kinds)]


def replacing(choices: Choices) -> Bits:
    """word × offer: where an offer of the same exclusive kind is held."""
    taken = np.zeros((len(choices.eligible), len(choices.true)), np.uint64)
    for kind in range(1, len(choices.true)):
        taken[:, kind] = np.bitwise_or.reduce(held(choices)[:, choices.kinds == kind], axis=1)
    return np.ascontiguousarray(taken[:, choices.kinds])


def _word_first(columns: Bits) -> Bits:
    *leading, count, words = columns.shape
    turned = np.empty((*leading, words, count), np.uint64)
    for start, stop in pairwise([*range(0, count, _BAND), count]):
        turned[..., start:stop] = columns[..., start:stop, :].swapaxes(-1, -2)
    return turned
