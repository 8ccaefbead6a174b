"""The items of patterns: what was bought, or the groups and features that the ontology gives it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ontomine.base.errors import InputError
from ontomine.base.terms import Literal, Names, Term
from ontomine.cases.schema import Schema
from ontomine.mining.sequential.data import Int32s, Int64s
from ontomine.mining.sequential.settings import PatternSettings
from ontomine.ontology.axioms import THING
from ontomine.ontology.model import Ontology
from ontomine.ontology.signature import Role

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner

_ROLES = {"groups": Role.GROUP, "features": Role.FEATURE, "interests": Role.INTEREST}


class Taxonomy:
    """What an item entails. Outside a signature, its stated classes and theirs are its groups."""

    def __init__(self, ontology: Ontology, reasoner: "Reasoner | None" = None) -> None:
        self.ontology, self.reasoner = ontology, reasoner
        attributes = reasoner.signature.attributes if reasoner else ()
        self._roles = {attribute.iri: attribute.role for attribute in attributes}
        self._wider: dict[Term, frozenset[str]] = {}

    def wider(self, item: Term) -> frozenset[str]:
        if item not in self._wider:
            found: Iterable[str] = ()
            if self.reasoner and isinstance(item, str) and item in self._roles:
                entailed = self.reasoner.consequences([item])
                found = (iri for iri in entailed if self._roles.get(iri) in _ROLES.values())
            elif isinstance(item, str):
                found = (self._schema.types(item) | self._schema.above(item)) - {THING}
            self._wider[item] = frozenset(found) - {item}
        return self._wider[item]

    def lift(self, item: Term, settings: PatternSettings) -> set[Term]:
        """An item with no group stands for itself among groups, so no purchase is lost."""
        lifted: set[Term] = {item} if "items" in settings.over else set()
        for part in set(settings.over) - {"items"}:
            found = {iri for iri in self.wider(item) if self.role(iri) == _ROLES[part]}
            if part == "groups":
                lifted |= self._at_level(found, settings.level) or {item}
            else:
                lifted |= found
        return lifted

    def role(self, iri: str) -> Role | None:
        return self._roles.get(iri, Role.GROUP)

    def _at_level(self, groups: set[str], level: int) -> set[str]:
        """Peel off the narrowest groups, but never the last."""
        nearest: set[str] = set()
        for _ in range(min(level, len(groups))):
            groups = groups - nearest or groups
            above = {w for g in groups for w in self.wider(g) if g not in self.wider(w)}
            nearest = groups - above
        return nearest

    @cached_property
    def _schema(self) -> Schema:
        return Schema(self.ontology)


@dataclass(frozen=True)
class Alphabet:
    """The items that patterns number. One that the ontology lacks is a literal."""

    terms: Sequence[Term]
    taxonomy: Taxonomy

    @classmethod
    def lifted(
        cls, items: Iterable[Term], taxonomy: Taxonomy, settings: PatternSettings
    ) -> "Alphabet":
        items = list(items)
        terms = {term for item in items for term in taxonomy.lift(item, settings)}
        roles = {taxonomy.role(iri) for item in items for iri in taxonomy.wider(item)}
        for part in settings.over:
            if part != "items" and _ROLES[part] not in roles:
                remedy = "Describe the items in the ontology and [signature], or use --over items."
                raise InputError(f"No item has any {part}. {remedy}")
        return cls(sorted(terms, key=_natural_order), taxonomy)

    @cached_property
    def number(self) -> dict[Term, int]:
        return {term: number for number, term in enumerate(self.terms)}

    @cached_property
    def names(self) -> list[str]:
        return [item_name(term, self.taxonomy.ontology.names) for term in self.terms]

    @cached_property
    def labels(self) -> list[str]:
        label = self.taxonomy.ontology.names.label
        return [term.lexical if isinstance(term, Literal) else label(term) for term in self.terms]

    def label(self, pattern: Sequence[Sequence[int]], joint: str = " + ") -> str:
        return " → ".join(joint.join(self.labels[item] for item in part) for part in pattern)

    def kin(self) -> list[list[int]]:
        kin: list[list[int]] = [[] for _ in self.terms]
        for narrow, term in enumerate(self.terms):
            for wide in (self.number[w] for w in self.taxonomy.wider(term) if w in self.number):
                kin[narrow].append(wide)
                kin[wide].append(narrow)
        return kin

    def traits(self) -> list[frozenset[str]]:
        return [self.taxonomy.wider(term) for term in self.terms]

    def spell(
        self, codes: Int32s, items: Sequence[Term], settings: PatternSettings
    ) -> tuple[Int64s, Int32s]:
        """For events with these codes of `items`: each event once for each letter that it gives."""
        lifted = [[self.number[t] for t in self.taxonomy.lift(item, settings)] for item in items]
        sizes = np.array([len(letters) for letters in lifted], np.int64)
        letters = np.array([letter for some in lifted for letter in some], np.int32)
        events = np.repeat(np.arange(len(codes)), sizes[codes])
        shift = sizes.cumsum()[codes] - sizes[codes].cumsum()
        return events, letters[shift[events] + np.arange(len(events))]


def item_name(term: Term, names: Names) -> str:
    return term.lexical if isinstance(term, Literal) else names.short(term)


def _natural_order(term: Term) -> tuple[bool, int, str]:
    """Item 9 comes before item 10."""
    if isinstance(term, str):
        return False, 0, term
    return True, len(term.lexical) if term.lexical.isdecimal() else 2**31, term.lexical
