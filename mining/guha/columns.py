"""The categories of each attribute, and their order, from the ontology."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from ontomine.base import xsd
from ontomine.base.errors import InputError, suggest
from ontomine.base.terms import MINE, XSD, Literal, Term, local_name
from ontomine.mining.guha.formulas import Basic, Column, Cut, interval_text
from ontomine.ontology import axioms as owl
from ontomine.ontology.walk import parts
from ontomine.reasoning.datatypes import ORDERED, BeyondFragment, DataRange, Value, value

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner

LEVELS = ("low", "medium", "high")
# Whether a facet cuts the line just after its bound.
_AFTER = {XSD + "minInclusive": False, XSD + "maxExclusive": False,
          XSD + "minExclusive": True, XSD + "maxInclusive": True}  # fmt: skip


@dataclass(frozen=True)
class Seen:
    """What the subscribers have for a property."""

    values: frozenset[Term] = frozenset()
    several: bool = False


def identity(term: Term) -> str | Value:
    """The same for each spelling of a value."""
    return term if isinstance(term, str) else value(term)


class Columns:
    """Each column is made once, when it is first asked for."""

    def __init__(self, reasoner: "Reasoner") -> None:
        self.ontology, self.signature = reasoner.ontology, reasoner.signature
        self.subscriber = reasoner.subscriber
        self.labels = {attribute.iri: attribute.label for attribute in reasoner.attributes}
        self._made: dict[str, Column] = {}
        self._ranges: dict[object, list[owl.Expression]] = defaultdict(list)
        self._datatypes: dict[str, owl.Expression] = {}
        self._functional: set[object] = set()
        self._defined: dict[str, dict[str, owl.Expression]] = defaultdict(dict)
        for axiom in self.ontology.axioms:
            self._note(axiom)

    def _note(self, axiom: owl.Axiom) -> None:
        match axiom:
            case owl.Range(property, range):
                self._ranges[property].append(range)
            case owl.DatatypeDefinition(datatype, definition):
                self._datatypes[datatype] = definition
            case owl.Characteristic("Functional", property):
                self._functional.add(property)
            case owl.EquivalentClasses(operands):
                for restriction in filter(None, map(self._restriction, operands)):
                    named = (x for x in operands if isinstance(x, str) and x in self.labels)
                    self._defined[restriction[0]] |= dict.fromkeys(named, restriction[1])

    def _restriction(self, expression: owl.Expression) -> tuple[str, owl.Expression] | None:
        """The property and the values, if it says only "a subscriber with one of these"."""
        match expression:
            case owl.Some(str(property), filler):
                return property, filler
            case owl.HasValue(str(property), term):
                return property, owl.OneOf((term,))
            case owl.And(operands):
                rest = [x for x in operands if x not in (self.subscriber, owl.THING)]
                return self._restriction(rest[0]) if len(rest) == 1 else None
        return None

    def is_property(self, iri: str) -> bool:
        return iri in self.ontology.data_properties or iri in self.ontology.object_properties

    def get(self, iri: str) -> Column:
        if iri not in self._made:
            label = self.labels.get(iri) or self.ontology.names.label(iri)
            made = self.of(iri) if self.is_property(iri) else Column(iri, label, classes={iri: 1})
            self._made[iri] = made
        return self._made[iri]

    def learn(self, property: str, seen: Seen) -> None:
        """Make the column anew, with what the data add to the ontology."""
        self._made[property] = self.of(property, seen)

    def meaning(self, literal: Basic) -> Basic:
        """A class that is a band of a functional property, as a literal of that property."""
        property = self._defining.get(literal.column.iri)
        column = property and self.get(property)
        if column and column.ends and column.classes.get(literal.column.iri):
            return Basic(column, column.classes[literal.column.iri], literal.positive)
        return literal

    @cached_property
    def _defining(self) -> dict[str, str]:
        return {
            c: p for p, classes in self._defined.items() if self.is_functional(p) for c in classes
        }

    def is_functional(self, property: str) -> bool:
        return property in self._functional

    def of(self, property: str, seen: Seen | None = None) -> Column:
        single = not (seen and seen.several)
        bounds = [
            (_AFTER[facet], bound)
            for part in self._unfolded(self._restricted.get(property, ()))
            if isinstance(part, owl.Facets)
            for facet, bound in part.facets
            if facet in _AFTER and value(bound).space in ORDERED
        ]
        if bounds:
            return self._intervals(property, bounds, single)
        return self._values(property, seen.values if seen else (), single)

    @cached_property
    def _restricted(self) -> dict[str, list[owl.Expression]]:
        """The data ranges in the restrictions on each data property."""
        found = defaultdict(list)
        kinds = (owl.EquivalentClasses, owl.SubClassOf, owl.DisjointClasses, owl.DisjointUnion)
        for part in parts(tuple(x for x in self.ontology.axioms if isinstance(x, kinds))):
            match part:
                case owl.Some(str(property), filler) | owl.Cardinality(_, _, str(property), filler):
                    found[property].append(filler)
                case owl.HasValue(str(property), term):
                    found[property].append(owl.OneOf((term,)))
        return {p: ranges for p, ranges in found.items() if p in self.ontology.data_properties}

    def _unfolded(self, ranges: Iterable[owl.Expression]) -> Iterator[Any]:
        pending, met = list(ranges), set()
        while pending:
            for part in parts(pending.pop()):
                yield part
                if isinstance(part, str) and part in self._datatypes and part not in met:
                    met.add(part)
                    pending.append(self._datatypes[part])

    def _intervals(self, property: str, bounds: list[tuple[bool, Literal]], single: bool) -> Column:
        space = value(bounds[0][1]).space
        for part in self._unfolded(self._restricted[property]):
            listed = part.members if isinstance(part, owl.OneOf) else ()
            bounds += [(a, x) for x in listed if isinstance(x, Literal) for a in (False, True)]
        declared = [x for x in self._unfolded(self._ranges[property]) if isinstance(x, str)]
        types = declared or [bound.datatype for _, bound in bounds]
        whole = {x in xsd.INTEGERS for x in types if x.startswith(XSD)} == {True}
        cuts = {
            cut[:2]: cut
            for after, bound in bounds
            if value(bound).space == space and (cut := _cut(bound, after, whole))
        }
        ends: list[Cut | None] = [None, *sorted(cuts.values()), None]
        samples = [Value(space, _inside(low, high, whole)) for low, high in pairwise(ends)]
        for range_ in self._ranges[property]:  # no category for what the range rules out
            if mask := self._mask(range_, samples):
                first, last = (mask & -mask).bit_length() - 1, mask.bit_length()
                ends, samples = ends[first : last + 1], samples[first:last]
        labels = tuple(interval_text(low, high, whole) for low, high in pairwise(ends))
        return Column(
            property, self.ontology.names.label(property), labels, (), tuple(ends), whole,
            ordered=True, single=single, optional=False, classes=self._classes(property, samples),
        )  # fmt: skip

    def _values(self, property: str, seen: Iterable[Term], single: bool) -> Column:
        names, annotation = self.ontology.names, self.ontology.annotation
        fillers = (*self._ranges[property], *self._defined[property].values())
        listed = (
            x
            for part in self._unfolded(fillers)
            if isinstance(part, owl.OneOf)
            for x in part.members
        )
        levels = (x for level in LEVELS for x in annotation(property, MINE + level))
        offers = [o.iri for o in self.signature.offers.values() if o.property == property]
        named = (x for x in levels if x in self.ontology.individuals)
        terms = sorted({*listed, *named, *offers, *seen}, key=lambda x: (isinstance(x, str), x))
        by_identity = {identity(term): term for term in terms}
        numeric = all(
            isinstance(x, Value) and x.space in _BY_SIZE and x.content is not None
            for x in by_identity
        )
        terms = list(by_identity.values())
        if numeric and len({value(x).space for x in terms if isinstance(x, Literal)}) == 1:
            terms.sort(key=lambda term: identity(term)[1])
        else:
            numeric = False
        if order := annotation(property, MINE + "order"):
            terms = self._in_order(property, order, terms)
        classes = self._classes(property, [identity(term) for term in terms])
        classes |= {x: 1 << n for n, x in enumerate(terms) if isinstance(x, str) and x in offers}
        labels = tuple(names.label(x) if isinstance(x, str) else x.lexical for x in terms)
        holdings = any(term in self.signature.offers for term in terms)
        return Column(
            property, names.label(property), labels, tuple(terms), ordered=numeric or bool(order),
            single=single, optional=holdings or not seen, classes=classes,
        )  # fmt: skip

    def _in_order(self, property: str, order: Sequence[Term], terms: list[Term]) -> list[Term]:
        place = f"mine:order of {self.ontology.names.short(property)}"
        if len(order) > 1 or not isinstance(order[0], Literal):
            raise InputError('Give it once, as text such as "Small | Medium | Large".', place)
        textual = property in self.ontology.data_properties
        known = self.spellings(terms)
        known = known if textual else self.spellings(self.ontology.individuals) | known
        words = [word.strip() for word in order[0].lexical.split("|")]
        for word in words:
            if word not in known and not textual:
                remedy = suggest(word, known) or " Correct it."
                raise InputError(f"'{word}' is no individual of the ontology.{remedy}", place)
        ordered = list(dict.fromkeys(known.get(word, Literal(word)) for word in words))
        for term in terms:
            if term not in ordered:
                text = term.lexical if isinstance(term, Literal) else local_name(term)
                raise InputError(f"It leaves out the value '{text}'. Add that.", place)
        return ordered

    def spellings(self, terms: Iterable[Term]) -> dict[str, Term]:
        """The values by each name that a person may type."""
        names, found = self.ontology.names, dict[str, Term]()
        for x in terms:
            if isinstance(x, Literal):
                found[x.lexical] = x
            else:
                found |= dict.fromkeys((names.label(x), local_name(x), names.short(x), x), x)
        return found

    def _classes(self, property: str, samples: Sequence[str | Value]) -> dict[str, int]:
        masks = {c: self._mask(filler, samples) for c, filler in self._defined[property].items()}
        return {name: mask for name, mask in masks.items() if mask}

    def _mask(self, filler: owl.Expression, samples: Sequence[str | Value]) -> int:
        """The categories in a data range or enumeration; none for any other filler."""
        if isinstance(filler, owl.OneOf):
            listed = set(map(identity, filler.members))
            return sum(1 << n for n, sample in enumerate(samples) if sample in listed)
        try:
            holds = DataRange(filler, self._datatypes).holds
        except BeyondFragment:
            return 0
        return sum(1 << n for n, x in enumerate(samples) if isinstance(x, Value) and holds(x))

    def categories(self, column: Column, given: Term, place: object) -> int:
        """Those that a class covers, or the one that a value, an individual or a label names."""
        text = given.lexical if isinstance(given, Literal) else given
        spelt = self.spellings(column.classes)
        if (term := self.spellings(column.values).get(text)) is not None:
            return 1 << column.values.index(term)
        if text in spelt or text in column.categories:
            return column.classes.get(str(spelt.get(text))) or 1 << column.categories.index(text)
        for datatype in (xsd.DECIMAL, xsd.DATE, xsd.DATE_TIME) if column.ends else ():
            point = value(Literal(text, datatype))
            if point.space in ORDERED and (number := category_of(column, point)) >= 0:
                return 1 << number
        remedy = suggest(text, [*column.categories, *map(local_name, column.classes)])
        remedy = remedy or f" Its categories are {'; '.join(column.categories[:12])}."
        raise InputError(f"'{local_name(text)}' is no category of {column.label}.{remedy}", place)


_BY_SIZE = (*ORDERED, xsd.BOOLEAN)


def category_of(column: Column, point: Value) -> int:
    """The interval that holds a value, or -1."""
    if point.space not in ORDERED or point.content is None:
        return -1
    for number, (low, high) in enumerate(pairwise(column.ends)):
        if (not low or low[:2] <= (point.content, False)) and (
            not high or high[:2] > (point.content, False)
        ):
            return number
    return -1


def _cut(bound: Literal, after: bool, whole: bool) -> Cut | None:
    number = value(bound).content
    if number is None or isinstance(number, float):  # not a number, or infinite
        return None
    if not whole:
        return Cut(number, after, bound.lexical.removesuffix(".0"))
    first = math.floor(number) + 1 if after else math.ceil(number)
    return Cut(first, False, str(first))


def _inside(low: Cut | None, high: Cut | None, whole: bool) -> Any:
    """A value between two cuts, as near to the others as is simple."""
    if low and not low.after:
        return low.value
    if high and high.after:
        return high.value
    if low and high:
        return (Fraction(low.value) + Fraction(high.value)) / 2
    step = 1 if whole else Fraction(1, 10**9)
    return Fraction(low.value) + step if low else Fraction(high.value) - step if high else 0
