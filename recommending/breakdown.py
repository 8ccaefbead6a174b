"""One subscriber's scores, term by term."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ontomine.base.terms import Term
from ontomine.cases.bits import ONE, Mask
from ontomine.cases.cells import Terms
from ontomine.cases.records import Cases
from ontomine.ontology.signature import Role
from ontomine.recommending import hiding, reasons
from ontomine.recommending.choices import Catalogue
from ontomine.recommending.rules import ScoringRules
from ontomine.recommending.scoring import Choices

_ROW = np.zeros(1, np.int64)


class Contribution(NamedTuple):
    rule: int
    weight: int  # the rule's, or its opposite if the conclusion is lost
    lost: bool


@dataclass(frozen=True)
class Breakdown:
    case: Cases  # one row
    catalogue: Catalogue

    @cached_property
    def choices(self) -> Choices:
        return self.catalogue.choices(self.case)

    @cached_property
    def true(self) -> Mask:
        return np.asarray(self.choices.true[0, 0] & ONE, np.bool_)

    @cached_property
    def held(self) -> list[int]:
        return np.flatnonzero(self.true[self.catalogue.span(Role.OFFER)]).tolist()

    def replaced(self, offer: int) -> list[int]:
        kinds = self.choices.kinds
        return [o for o in self.held if kinds[offer] and kinds[o] == kinds[offer]]

    def taking(self, offer: int) -> Cases:
        """The record as it would be with the offer."""
        case, new = self.case, self.catalogue.offers[offer]
        for old in self.replaced(offer):
            case = hiding.without(case, np.array([old]), self.catalogue)
        link = Terms(np.zeros(1, np.int32), None, [new.iri])
        parts = (*case.cells.get(new.property, ()), link)
        return replace(case, cells={**case.cells, new.property: parts})

    def changes(self, offer: int) -> tuple[list[int], list[int]]:
        """The attributes that the offer makes true, and those that it makes false."""
        gained, lost = reasons.changes(self.choices, _ROW, np.array([offer], np.int32))
        kept = self.choices.true[self.choices.kinds[offer], 0] & ONE
        dropped = [a for a in self.catalogue.span(Role.OFFER) if self.true[a] and not kept[a]]
        return gained.values.tolist(), [*dropped, *lost.values.tolist()]

    def citations(self, offer: int, rules: ScoringRules) -> list[int]:
        """The rules that the offer's row of the table cites."""
        offers = np.array([offer], np.int32)
        gained, _ = reasons.changes(self.choices, _ROW, offers)
        return list(reasons.citations(self.choices, rules, _ROW, offers, gained).values.tolist())

    def contributions(self, offer: int, rules: ScoringRules) -> list[Contribution]:
        """The largest first. They add up to the offer's score."""
        gained, lost = self.changes(offer)
        matches = np.append(self.true, True)[rules.premises].all(axis=1)
        signs = np.isin(rules.conclusions, gained).astype(int) - np.isin(rules.conclusions, lost)
        weights = rules.weights * signs * matches
        order = np.argsort(-np.abs(weights), kind="stable")
        counting = order[(matches & (signs != 0))[order]].tolist()
        return [Contribution(r, int(weights[r]), bool(signs[r] < 0)) for r in counting]

    def cells(self, attribute: int) -> list[tuple[str, Term]]:
        """The part of the record on which a true attribute rests."""
        catalogue, iri = self.catalogue, self.catalogue.attributes[attribute].iri
        held = [catalogue.offers[o].iri for o in self.held]
        giving = [o for o in held if o == iri or iri in catalogue.signature.projections.get(o, ())]
        record = list(self.case.record(0))
        direct: list[tuple[str, Term]] = [
            (p, value) for p, value in record if value in giving or value == iri
        ]
        inputs = catalogue.inputs(attribute)
        return direct or [
            (property, value)
            for property, value in record
            if property in inputs and value != catalogue.reasoner.subscriber
        ]
