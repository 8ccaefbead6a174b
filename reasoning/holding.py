"""How subscribers hold offers: by which property, and which offers replace each other."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from ontomine.base import xsd
from ontomine.base.errors import InputError
from ontomine.base.terms import OWL, TYPE, Literal
from ontomine.ontology import axioms as owl
from ontomine.ontology.signature import Offer, Role, SignatureSettings
from ontomine.ontology.walk import parts
from ontomine.reasoning.catalogue import Catalogue
from ontomine.reasoning.concepts import conjuncts
from ontomine.reasoning.roles import Roles, named


class Holding:
    def __init__(
        self,
        catalogue: Catalogue,
        roles: Roles,
        settings: SignatureSettings,
        supplied: Collection[str] | None,
        single: Collection[str],
    ) -> None:
        self._catalogue, self._roles, self._supplied = catalogue, roles, supplied
        ontology, rules = catalogue.ontology, catalogue.rules
        self._ranges: dict[owl.Property, list[set[str]]] = defaultdict(list)
        self._named: dict[owl.Property, set[str]] = defaultdict(set)  # in restrictions
        self._single = set(single)
        self.notes: list[str] = []
        self._foreign: set[owl.Property] = set()  # whose domain is not subscribers
        for axiom in ontology.axioms:
            if not isinstance(axiom, owl.PropertyAssertion | owl.ClassAssertion):
                self._read(axiom)
        # offer → the properties that hold it, the one by which it is taken first
        self.properties: dict[str, tuple[str, ...]] = dict(self._links())
        for property in sorted({p for each in self.properties.values() for p in each}):
            rules.role(property)
        kinds = list(named(catalogue, settings, "exclusive"))
        for kind in kinds:
            if not roles.groups.get(kind):
                short = ontology.names.short(kind)
                raise InputError(
                    f"[signature] exclusive: {short} has no offers. Name a class of offers."
                )
        kind_of = {offer: kind for kind in reversed(kinds) for offer in roles.groups[kind]}
        above = {p: rules.properties_above(p) for p, *_ in set(self.properties.values())}
        self.offers: dict[str, Offer] = {}
        for iri in (a.iri for a in roles.attributes if a.role == Role.OFFER):
            property = self.properties.setdefault(iri, (TYPE,))[0]
            if settings.exclusive is None and (
                one := self._single.intersection(above.get(property, ()))
            ):
                kind_of[iri] = max(one, key=lambda p: (-len(rules.properties_above(p)), p))
            marks = ontology.annotation(iri, OWL + "deprecated")
            withdrawn = any(
                isinstance(mark, Literal) and (xsd.value_of(mark) is True or mark.lexical == "true")
                for mark in marks
            )
            self.offers[iri] = Offer(iri, property, kind_of.get(iri), withdrawn)

    def _members(self, expression: owl.Expression) -> set[str]:
        ground = self._catalogue.ground
        match expression:
            case str() if expression != owl.THING:
                return self._catalogue.members.get(expression, set())
            case owl.OneOf(members):
                return set(map(str, members))
            case owl.Or(operands):
                return set().union(*map(self._members, operands))
            case owl.And(operands):
                return set(ground.named).intersection(*map(self._members, operands))
        return set(ground.named)

    def _read(self, axiom: owl.Axiom) -> None:
        related = self._roles.related | {owl.THING} if isinstance(axiom, owl.Domain) else set()
        match axiom:
            case owl.Range(property, range) if (
                property not in self._catalogue.rules.data_properties
            ):
                self._ranges[property].append(self._members(range))
            case owl.Domain(property, str(domain)) if domain not in related:
                if self._catalogue.members.get(domain) or domain not in self._roles.possible:
                    self._foreign.add(property)
            case owl.Characteristic("Functional", str(property)):
                self._single.add(property)
            case owl.SubPropertyOf(chain) if len(chain) > 1:
                self._named[chain[0]] |= set()
            case owl.SubClassOf(str(narrow), wide) if narrow in self._roles.everyone:
                self._single.update(
                    str(part.property)
                    for part in conjuncts(wide)
                    if isinstance(part, owl.Cardinality) and part.kind != "min" and part.count == 1
                    if self._members(part.filler) >= self._range(part.property)
                )
        if isinstance(axiom, owl.SubClassOf | owl.EquivalentClasses | owl.DisjointClasses):
            for part in parts(axiom):
                if isinstance(part, owl.HasValue):
                    self._named[part.property].add(str(part.value))
                elif isinstance(part, owl.Some | owl.Only | owl.Cardinality):
                    classed = isinstance(part.filler, str) and part.filler != owl.THING
                    self._named[part.property] |= self._members(part.filler) if classed else set()

    def _range(self, property: owl.Property) -> set[str]:
        """The offers that the property can link to, by the ranges that are stated."""
        ranges = [
            members
            for axiom in self._catalogue.ontology.axioms
            if isinstance(axiom, owl.Range) and axiom.property == property
            for members in [self._members(axiom.range)]
        ]
        return set(self._roles.linked).intersection(*ranges)

    def _links(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """A property that is meant for the offer, is supplied, is used by axioms, and is narrow."""
        ontology, rules, supplied = self._catalogue.ontology, self._catalogue.rules, self._supplied
        candidates = []
        above = {p: rules.properties_above(p) for p in sorted(ontology.object_properties)}
        for property, wider in above.items():
            if property.startswith(OWL) or not self._foreign.isdisjoint(wider):
                continue
            ranges = [members for p in wider for members in self._ranges.get(p, ())]
            narrower = (p for p in above if property in above[p])
            hinted = [
                *(self._named.get(property, set()),),
                *(r for p in narrower for r in self._ranges.get(p, ())),
            ]
            meant = set.intersection(*ranges) if ranges else set().union(*hinted)
            given = supplied is not None and property in supplied
            used = not self._named.keys().isdisjoint(wider)
            rank = (given, used, bool(ranges), -len(meant) if ranges else 0, len(wider))
            candidates.append((property, meant, bool(ranges), rank))
        chosen: dict[tuple[bool, ...], tuple[str, ...]] = {}
        for offer in self._roles.linked:
            fits = tuple(offer in meant for _, meant, _, _ in candidates)
            if fits not in chosen:
                ranks = {
                    property: (fit or not ranged, fit, *rank)
                    for (property, _, ranged, rank), fit in zip(candidates, fits, strict=True)
                    if fit or not ranged or rank[0]
                }
                best = [p for p in ranks if ranks[p] == max(ranks.values())]
                if not best:
                    raise InputError(
                        f"No property links a subscriber to {ontology.names.short(offer)}. "
                        "Add an object property that has its class as range."
                    )
                if len(best) > 1 and supplied is not None and best[0] in supplied:
                    self.notes.append(
                        f"A link by any of {', '.join(map(ontology.names.short, best))} counts as "
                        f"holding offers such as {ontology.names.short(offer)}. To count only one, "
                        "give the others another range."
                    )
                wider = [p for p in above[best[0]] if p in (supplied or ())]
                chosen[fits] = tuple(dict.fromkeys([*best, *wider]))
            yield offer, chosen[fits]
