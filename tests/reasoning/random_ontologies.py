"""Seeded ontologies and cases over the built-in reasoner's fragment, in both modelling styles.

Classes named C… depend on no `not`, `only` or `max`. Classes named K… are defined with them, and
nothing but a later K… depends on one, so they cannot change what holds of the others.
"""

import random
from dataclasses import dataclass, replace

from ontomine.base import xsd
from ontomine.base.terms import TYPE, XSD, Literal
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.ontology.reading import read_ontology
from ontomine.ontology.signature import SignatureSettings
from ontomine.ontology.writing import axiom_triples, declarations

E = "https://example.org/random#"


def names(text):
    return [E + name for name in text.split()]


def numbered(stem, count):
    return [f"{E}{stem}{number}" for number in range(count)]


SUBSCRIBER, OFFER, PLAN, SERVICE, BENEFIT = names("Subscriber Offer Plan Service Benefit")
HOLDS, HAS_PLAN, HAS_SERVICE, HELD_BY = names("holds hasPlan hasService heldBy")
PROVIDES, PROVIDED_BY, ENJOYS = names("provides providedBy enjoys")
INCLUDES, PAIRS_WITH = names("includes pairsWith")
CALLS, FEE, SINCE, REGION, PAPERLESS, SCORE, PRICE = names(
    "calls fee since region paperless score price"
)
PLANS, SERVICES, BENEFITS = numbered("plan", 3), numbered("service", 4), numbered("benefit", 3)
GROUPS, KINDS = numbered("Group", 3), numbered("Kind", 3)
POSITIVE, STATED, CLOSED = numbered("C", 8), numbered("Stated", 3), numbered("K", 3)
ALIAS = E + "alias"

VALUES = {
    CALLS: [xsd.literal(number) for number in range(7)],
    SCORE: [xsd.literal(number) for number in range(5)],  # a subscriber may have several
    PRICE: [xsd.literal(number) for number in (0, 5, 10, 20)],  # of offers
    FEE: [Literal(text, xsd.DECIMAL) for text in ("0.1", "0.3", "9.99", "10.0", "10.01", "25.5")],
    SINCE: [
        Literal(day, xsd.DATE) for day in ("2019-12-31", "2020-01-01", "2020-02-29", "2024-06-01")
    ],
    REGION: [Literal(text) for text in ("N", "NA", "North", "South", "Southwest")],
    PAPERLESS: [xsd.literal(True), xsd.literal(False)],
}
SINGLE_VALUED = [CALLS, FEE, SINCE, REGION, PAPERLESS]


@dataclass(frozen=True)
class Problem:
    seed: int
    axioms: tuple
    records: dict  # id → (property, value) pairs

    @property
    def linked(self):
        """Whether offers are individuals that subscribers link to, rather than classes."""
        return self.seed % 4 != 3

    @property
    def settings(self):
        return SignatureSettings(behaviour=(":Tested",), offers=(":Offer",))

    def ontology(self, extra=()):
        """As the reader gives it. Every class that is tested is under :Tested."""
        tested = [*POSITIVE, *STATED, *CLOSED]
        offers = [*PLANS, *SERVICES]
        entities = Ontology(
            classes=frozenset({*tested, *([] if self.linked else offers)}),
            object_properties=frozenset(
                names(
                    "holds hasPlan hasService heldBy provides providedBy enjoys includes pairsWith"
                )
                if self.linked
                else ()
            ),
            data_properties=frozenset(VALUES),
        )
        axioms = [*skeleton(self.linked), *self.axioms, *extra]
        axioms += [owl.SubClassOf(name, E + "Tested") for name in tested]
        triples = [*declarations(entities), *axiom_triples(axioms, entities)]
        return read_ontology(triples, {"": E})

    def without(self, axiom):
        return replace(self, axioms=tuple(other for other in self.axioms if other != axiom))


def skeleton(linked):
    """The axioms that make the signature valid."""
    yield from (owl.SubClassOf(kind, OFFER) for kind in (PLAN, SERVICE))
    yield owl.SubClassOf(E + "Tested", SUBSCRIBER)
    for kind, offers, link in ((PLAN, PLANS, HAS_PLAN), (SERVICE, SERVICES, HAS_SERVICE)):
        if linked:
            yield from (owl.ClassAssertion(offer, kind) for offer in offers)
            yield from (owl.SubPropertyOf((link,), HOLDS), owl.Range(link, kind))
        else:
            yield from (owl.SubClassOf(offer, kind) for offer in offers)
    yield owl.Domain(HOLDS, SUBSCRIBER) if linked else owl.SubClassOf(OFFER, SUBSCRIBER)
    yield from (owl.Range(property, values[0].datatype) for property, values in VALUES.items())


def problem(seed):
    draw = _Draw(seed, Problem(seed, (), {}).linked)
    axioms = [
        *(draw.catalogue() if draw.linked else draw.offer_classes()),
        *draw.about_subscribers(),
    ]
    axioms += [owl.EquivalentClasses((name, draw.closed(n))) for n, name in enumerate(CLOSED)]
    aliased = any(isinstance(axiom, owl.SameIndividuals) for axiom in axioms)
    records = {f"s{number}": list(draw.record(aliased)) for number in range(12)}
    return Problem(seed, tuple(dict.fromkeys(axioms)), records)


class _Draw(random.Random):
    def __new__(cls, *_):
        return super().__new__(cls)

    def __init__(self, seed, linked):
        super().__init__(seed)
        self.linked = linked

    def chance(self, probability):
        return self.random() < probability

    def one(self, *makers):
        return self.choice(makers)()

    def some_of(self, probability, *makers):
        return [make() for make in makers if self.chance(probability)]

    def few(self, items, least=2, most=3):
        return tuple(self.sample(items, self.randint(least, most)))

    def catalogue(self):
        offers, pick = PLANS + SERVICES, self.choice
        yield from self.some_of(
            0.8,
            lambda: owl.DisjointClasses((PLAN, SERVICE)),
            lambda: owl.Characteristic("Functional", HAS_PLAN),
            lambda: owl.SubPropertyOf((HOLDS, PROVIDES), ENJOYS),
            lambda: owl.Range(PROVIDES, BENEFIT),
            lambda: owl.Domain(PROVIDES, OFFER),
        )
        yield from (owl.ClassAssertion(pick(offers), pick(GROUPS)) for _ in range(4))
        yield from (owl.ClassAssertion(benefit, pick(KINDS)) for benefit in BENEFITS)
        yield from (owl.PropertyAssertion(pick(offers), PROVIDES, pick(BENEFITS)) for _ in range(4))
        yield from (owl.PropertyAssertion(o, PRICE, pick(VALUES[PRICE])) for o in self.few(offers))
        for property in (INCLUDES, INCLUDES, INCLUDES, PAIRS_WITH):
            first, second = self.sample(offers, 2)
            yield owl.PropertyAssertion(first, property, second)
        yield from self.some_of(
            0.25,
            lambda: owl.SubClassOf(*self.sample(GROUPS, 2)),
            lambda: owl.SubClassOf(*self.sample(KINDS, 2)),
            lambda: owl.SubClassOf(pick(GROUPS), owl.Some(PROVIDES, pick(KINDS))),
            lambda: owl.SubClassOf(pick(GROUPS), owl.HasValue(PROVIDES, pick(BENEFITS))),
            lambda: owl.ClassAssertion(pick(offers), owl.Some(PROVIDES, pick(KINDS))),
            lambda: owl.SubClassOf(self.offer_kind(), pick(GROUPS)),
            lambda: owl.Characteristic("Transitive", INCLUDES),
            lambda: owl.Characteristic("Symmetric", PAIRS_WITH),
            lambda: owl.SubPropertyOf((INCLUDES, PROVIDES), PROVIDES),
            lambda: owl.InverseProperties(PROVIDES, PROVIDED_BY),
            lambda: owl.InverseProperties(HOLDS, HELD_BY),
            lambda: owl.PropertyAssertion(pick(BENEFITS), PROVIDED_BY, pick(offers)),
            lambda: owl.SameIndividuals((ALIAS, pick(offers))),
            lambda: owl.SubClassOf(SUBSCRIBER, owl.Some(HAS_PLAN, PLAN)),
        )
        yield from self.some_of(
            0.06,
            lambda: owl.DisjointUnion(OFFER, (PLAN, SERVICE)),
            lambda: owl.DisjointClasses(self.few(GROUPS, 2, 2)),
            lambda: owl.EquivalentClasses((PLAN, owl.OneOf(tuple(PLANS)))),
            lambda: owl.EquivalentClasses((pick(GROUPS), self.offer_kind())),
            lambda: owl.SubClassOf(pick(GROUPS), owl.Only(PROVIDES, pick(KINDS))),
            lambda: owl.ClassAssertion(pick(offers), owl.Or(self.few(GROUPS, 2, 2))),
            lambda: owl.SubClassOf(pick(GROUPS), owl.Only(owl.Inverse(HOLDS), pick(POSITIVE))),
            lambda: owl.Range(HAS_SERVICE, pick(GROUPS)),
        )

    def offer_classes(self):
        if self.chance(0.8):
            yield owl.DisjointClasses(tuple(PLANS))
        for _ in range(5):
            yield owl.SubClassOf(self.choice(PLANS + SERVICES), self.choice(POSITIVE))
        yield from self.some_of(
            0.3,
            lambda: owl.SubClassOf(SUBSCRIBER, owl.Or(tuple(PLANS))),
            lambda: owl.DisjointUnion(PLAN, tuple(PLANS)),
            lambda: owl.SubClassOf(self.choice(PLANS), owl.Not(self.choice(SERVICES))),
            lambda: owl.SubClassOf(self.choice(SERVICES), owl.Or(self.few(PLANS, 2, 2))),
        )

    def about_subscribers(self):
        for property in SINGLE_VALUED:
            if self.chance(0.85):
                yield owl.Characteristic("Functional", property)
        for number, name in enumerate(POSITIVE):
            definition = self.positive(POSITIVE[:number], 2)
            if self.chance(0.7):
                yield owl.EquivalentClasses((name, owl.And((SUBSCRIBER, definition))))
            else:
                yield owl.SubClassOf(owl.And((SUBSCRIBER, definition)), name)
        classes, pick = POSITIVE + STATED, self.choice
        yield from self.some_of(
            0.25,
            lambda: owl.SubClassOf(*self.sample(classes, 2)),
            lambda: owl.SubClassOf(pick(STATED), self.positive(POSITIVE, 1)),
            lambda: owl.SubClassOf(pick(classes), self.limit(POSITIVE)),
            lambda: owl.DisjointClasses(self.few(classes, 2, 2)),
            lambda: owl.DisjointUnion(STATED[0], tuple(STATED[1:])),
            lambda: owl.Domain(pick(SINGLE_VALUED), pick(POSITIVE)),
        )
        if self.chance(0.4):  # a true case split: each side leads to the same class
            covered, *sides, consequence = self.sample(classes, 4)
            yield owl.SubClassOf(pick([covered, SUBSCRIBER]), owl.Or(tuple(sides)))
            yield from (owl.SubClassOf(side, consequence) for side in sides)

    def positive(self, classes, depth):
        if depth and self.chance(0.45):
            operands = (self.positive(classes, depth - 1) for _ in range(2))
            return self.choice([owl.And, owl.Or])(tuple(operands))
        return self.one(
            self.holding, self.holding, self.measured, lambda: self.choice(classes + STATED)
        )

    def holding(self):
        pick = self.choice
        if not self.linked:
            return pick([*PLANS, *SERVICES, PLAN, SERVICE])
        return self.one(
            lambda: owl.HasValue(pick([HOLDS, HAS_PLAN]), pick(PLANS)),
            lambda: owl.HasValue(pick([HOLDS, HAS_SERVICE]), pick(SERVICES)),
            lambda: owl.Some(self.link(), self.offer_kind()),
            lambda: owl.Some(pick([HOLDS, owl.Inverse(HELD_BY)]), self.offer_kind()),
            lambda: owl.Some(ENJOYS, pick(KINDS)),
            lambda: owl.HasValue(ENJOYS, pick(BENEFITS)),
            lambda: self.counted("min", self.randint(1, 3)),
        )

    def link(self):
        return self.choice([HOLDS, HOLDS, HAS_PLAN, HAS_SERVICE])

    def counted(self, kind, count):
        filler = self.one(lambda: owl.THING, lambda: SERVICE, self.offer_kind)
        return owl.Cardinality(kind, count, self.choice([HOLDS, HAS_SERVICE]), filler)

    def offer_kind(self):
        pick = self.choice
        return self.one(
            lambda: pick(GROUPS),
            lambda: pick([PLAN, SERVICE, *GROUPS]),
            lambda: owl.OneOf(self.few(PLANS + SERVICES)),
            lambda: owl.Some(PROVIDES, pick(KINDS)),
            lambda: owl.HasValue(pick([PROVIDES, owl.Inverse(PROVIDED_BY)]), pick(BENEFITS)),
            lambda: owl.Some(pick([INCLUDES, PAIRS_WITH]), pick(GROUPS)),
            lambda: owl.Some(PRICE, self.data_range(PRICE)),
            lambda: pick([owl.And, owl.Or])(self.few(GROUPS, 2, 2)),
        )

    def measured(self):
        property = self.choice([*SINGLE_VALUED, CALLS, SCORE])
        if property == PAPERLESS or self.chance(0.15):
            return owl.HasValue(property, self.choice(VALUES[property]))
        if property == SCORE and self.chance(0.4):
            return owl.Cardinality("min", 2, SCORE, self.data_range(SCORE))
        return owl.Some(property, self.data_range(property))

    def data_range(self, property):
        values = VALUES[property]
        if self.chance(0.15):
            return owl.OneOf(self.few(values))
        if property == REGION:
            patterns = [(XSD + "pattern", Literal(text)) for text in ("N.*", ".*th", "[A-Z]+")]
            lengths = [
                (XSD + key, xsd.literal(n))
                for key in ("minLength", "maxLength", "length")
                for n in (2, 5)
            ]
            return owl.Facets(xsd.STRING, (self.choice(patterns + lengths),))
        low, high = sorted(self.sample(range(len(values)), 2))
        bounds = [
            (XSD + self.choice(["minInclusive", "minExclusive"]), values[low]),
            (XSD + self.choice(["maxInclusive", "maxExclusive"]), values[high]),
        ]
        return owl.Facets(values[0].datatype, self.few(bounds, 1, 2))

    def limit(self, classes):
        """A `not`, `only` or `max`."""
        if not self.linked or self.chance(0.4):
            return owl.Not(self.one(lambda: self.choice(classes), self.holding, self.measured))
        return self.one(
            lambda: owl.Only(self.link(), self.offer_kind()),
            lambda: self.counted("max", self.randint(0, 2)),
            lambda: self.counted("exactly", self.randint(1, 2)),
        )

    def closed(self, number):
        definition = self.limit(POSITIVE + CLOSED[:number])
        if self.chance(0.5):
            other = self.choice(POSITIVE + CLOSED[:number])
            definition = self.choice([owl.And, owl.Or])((definition, other))
        return owl.And((SUBSCRIBER, definition))

    def record(self, aliased):
        yield TYPE, SUBSCRIBER
        plans = self.sample(PLANS, self.choices([0, 1, 2], [2, 17, 1])[0])
        for link, offers in ((HAS_PLAN, plans), (HAS_SERVICE, self.few(SERVICES, 0, 3))):
            yield from ((link if self.linked else TYPE, offer) for offer in offers)
        if aliased and self.chance(0.3):
            yield HOLDS, ALIAS
        if self.chance(0.3):
            yield TYPE, self.choice(STATED)
        complete = self.chance(0.7)
        for property in SINGLE_VALUED:
            if complete or self.chance(0.6):
                yield property, self.choice(VALUES[property])
        yield from ((SCORE, value) for value in self.few(VALUES[SCORE], int(complete), 3))
