"""Why a subscriber gets these offers, and why not another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from ontomine.base.progress import counted
from ontomine.base.terms import TYPE, Names
from ontomine.base.text import columns, listed
from ontomine.ontology.signature import Role
from ontomine.reasoning import proofs
from ontomine.recommending import ranking, rdf
from ontomine.recommending.breakdown import Breakdown, Contribution
from ontomine.recommending.rules import NONE, UNIT
from ontomine.recommending.table import Recommender

SHOWN = 6  # rules for an offer, besides those that its row cites
_TEXTS = pa.list_(pa.string())
SCHEMA = pa.schema({
    "rank": pa.int32(), "offer": pa.string(), "score": pa.float64(), "rule": pa.string(),
    "label": pa.string(), "premise": _TEXTS, "conclusion": pa.string(), "lost": pa.bool_(),
    "contribution": pa.float64(), "cells": _TEXTS,
})  # fmt: skip


@dataclass(frozen=True)
class Explanation:
    """Of the top k, or of one offer wherever it ranks."""

    own: Breakdown
    by: Recommender
    names: Names
    offer: int | None = None

    def lines(self) -> Iterator[str]:
        id, held = self.own.case.ids[0].as_py(), self._offers(self.own.held)
        yield f"{id} holds {listed(held, 20) or 'no offer'}."
        if self.offer is not None:
            yield from ("", *self._verdict(self.offer))
        elif not self._order:
            yield "No offer is eligible. Add --offer TERM to see why one is not."
        for place in self._places:
            yield from ("", *self._recommendation(place))

    def table(self) -> pa.Table:
        """A row for each term of each score."""
        rows = (
            self._row(place, term)
            for place in self._places
            for term in self.own.contributions(self._order[place], self.by.rules)
        )
        return pa.Table.from_pylist(list(rows), SCHEMA)

    @cached_property
    def _ranking(self) -> ranking.Ranking:
        own, by = self.own, self.by
        k = by.k if self.offer is None else len(by.catalogue.offers)
        return ranking.rank(own.case, by.catalogue, own.choices, by.rules, k, by.nets)

    @cached_property
    def _order(self) -> list[int]:
        return [offer for offer in self._ranking.offers[0].tolist() if offer != NONE]

    @property
    def _places(self) -> list[int]:
        return [place for place, offer in enumerate(self._order) if self.offer in (None, offer)]

    def _verdict(self, offer: int) -> Iterator[str]:
        name, k = self._offers([offer])[0], self.by.k
        if offer not in self._order:
            first, *rest = self._obstacles(offer)
            yield from (f"{name} is not eligible: {first}", *(f"  {line}" for line in rest))
            return
        place = self._order.index(offer)
        standing = f"it ranks {place + 1} of {counted(len(self._order), 'eligible offer')}"
        if place < k:
            yield f"{name} is recommended: {standing}."
        else:
            last = f"{self._offers([self._order[k - 1]])[0]}, has {self._figures(k - 1)}"
            yield f"{name} is not in the top {k}: {standing}. Number {k}, {last}."

    def _obstacles(self, offer: int) -> Sequence[str]:
        catalogue = self.by.catalogue
        if offer in self.own.held:
            return ["it is held already."]
        if catalogue.offers[offer].withdrawn:
            return ["it is withdrawn (owl:deprecated)."]
        after = self.own.taking(offer)
        if conflict := proofs.explain_conflict(catalogue.reasoner, after):
            return ["taking it would contradict the axioms.", *conflict.lines(self.names)[1:]]
        causes = (finding.cause for finding in catalogue.validator.check(after).findings)
        if broken := dict.fromkeys(c.message for c in causes if c.severity == "Violation"):
            return ["taking it would break a shape.", *broken]
        return ["taking it would break a shape that looks beyond this subscriber's record."]

    def _recommendation(self, place: int) -> Iterator[str]:
        offer, rules, attributes = self._order[place], self.by.rules, self.by.catalogue.attributes
        yield f"{place + 1}. {self._offers([offer])[0]}, {self._figures(place)}"
        yield from (f"  {sentence}" for sentence in self._effects(offer))
        cited = self.own.citations(offer, rules)
        if not rules.premise(cited[0]):
            yield "  No rule speaks for it: it ranks by popularity."
        terms = self.own.contributions(offer, rules)
        shown = [term for n, term in enumerate(terms) if n < SHOWN or term.rule in cited]
        rows = [(f"{term.weight / UNIT:+.2f}", self._label(term)) for term in shown]
        if rest := [term.weight for term in terms if term not in shown]:
            rows.append((f"{sum(rest) / UNIT:+.2f}", counted(len(rest), "lighter rule")))
        yield columns(("Weight", "Rule"), rows)
        if premises := dict.fromkeys(a for term in shown for a in rules.premise(term.rule)):
            yield "  The cells that matched:"
            yield from (f"    {attributes[a].label}: {listed(self._cells(a))}" for a in premises)
        gains = dict.fromkeys(int(rules.conclusions[t.rule]) for t in shown if not t.lost)
        for gain in (attributes[a] for a in gains if attributes[a].role != Role.OFFER):
            yield f"  It gives {gain.label}, by these axioms:"
            proof = proofs.explain_attribute(
                self.by.catalogue.reasoner, self.own.taking(offer), gain.iri
            )
            yield from (f"    {proofs.spell(axiom, self.names)}" for axiom in proof.axioms)

    def _effects(self, offer: int) -> Iterator[str]:
        attributes = self.by.catalogue.attributes
        if replaced := self.own.replaced(offer):
            yield f"Replaces {listed(self._offers(replaced))}."
        for verb, changed in zip(("Gains", "Loses"), self.own.changes(offer), strict=True):
            if named := [
                attributes[a].label for a in changed if attributes[a].role == Role.FEATURE
            ]:
                yield f"{verb} {listed(named, 20)}."

    def _figures(self, place: int) -> str:
        text, gains = f"score {self._ranking.scores[0, place] / UNIT:.2f}", self._ranking.gains
        return text if gains is None else f"expected gain {gains[0, place]:.3g} and {text}"

    def _offers(self, offers: Sequence[int]) -> list[str]:
        return [self.by.catalogue.attributes[self.by.catalogue.first + o].label for o in offers]

    def _label(self, term: Contribution) -> str:
        rules = self.by.rules
        sides = rules.premise(term.rule), int(rules.conclusions[term.rule])
        return rdf.label(*sides, self.by.catalogue.attributes) + " (lost)" * term.lost

    def _cells(self, attribute: int) -> list[str]:
        names, origins = self.names, self.own.case.origin.columns
        found = []
        for property, value in self.own.cells(attribute):
            shown = names.label(value) if isinstance(value, str) else value.lexical
            column = origins.get(property) or names.label(property)
            found.append(f"is {shown}" if property == TYPE else f"{column} = {shown}")
        return found or ["no cell says otherwise"]

    def _row(self, place: int, term: Contribution) -> dict[str, Any]:
        by, short = self.by, self.by.attribute_names
        premise = by.rules.premise(term.rule)
        return {
            "rank": place + 1,
            "offer": short[by.catalogue.first + self._order[place]],
            "score": int(self._ranking.scores[0, place]) / UNIT,
            "rule": by.rule_names[term.rule],
            "label": self._label(term),
            "premise": [short[a] for a in premise],
            "conclusion": short[by.rules.conclusions[term.rule]],
            "lost": term.lost,
            "contribution": term.weight / UNIT,
            "cells": list(dict.fromkeys(cell for a in premise for cell in self._cells(a))),
        }
