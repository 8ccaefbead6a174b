"""What the ontology states about the data that it expects. Nothing here is reasoned."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import permutations

from ontomine.base import xsd
from ontomine.base.terms import OWL, RDF, XSD, Literal
from ontomine.cases.lookup import Lookup
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.ontology.walk import parts

_READ_AS = {
    OWL + "real": xsd.DECIMAL, OWL + "rational": xsd.DECIMAL,
    RDF + "PlainLiteral": xsd.STRING, RDF + "langString": xsd.STRING,
}  # fmt: skip


class Schema:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._wider: dict[str, list[str]] = defaultdict(list)  # of classes and of properties
        self._types: dict[str, list[str]] = defaultdict(list)
        self._domains: dict[str, list[owl.Expression]] = defaultdict(list)
        self._ranges: dict[str, list[owl.Expression]] = defaultdict(list)
        self._definitions: dict[str, owl.Expression] = {}
        self._catalogue_properties: set[str] = set()
        self._above: dict[str, frozenset[str]] = {}
        self._links: dict[tuple[frozenset[str], str], list[str]] = {}
        self._in_range: dict[str, dict[str, str]] = {}
        for axiom in ontology.axioms:
            self._note(axiom)

    def _note(self, axiom: owl.Axiom) -> None:
        match axiom:
            case owl.PropertyAssertion(_, property):
                self._catalogue_properties.add(property)
            case owl.ClassAssertion(individual, type):
                self._types[individual] += _conjuncts(type)
            case owl.SubClassOf(narrow, wide):
                self._widen(narrow, wide)
            case owl.SubPropertyOf((str(narrow),), str(wide)):
                self._wider[narrow].append(wide)
            case owl.EquivalentClasses(operands) | owl.EquivalentProperties(operands):
                for one, other in permutations(operands, 2):
                    self._widen(one, other)
            case owl.DisjointUnion(whole, operands):
                self._widen(owl.Or(operands), whole)
            case owl.Domain(str(property), domain):
                self._domains[property].append(domain)
            case owl.Range(str(property), range):
                self._ranges[property].append(range)
            case owl.DatatypeDefinition(datatype, definition):
                self._definitions[datatype] = definition

    def _widen(self, narrow: object, wide: object) -> None:
        match narrow:
            case str():
                self._wider[narrow] += _conjuncts(wide)
            case owl.Or(operands):
                for operand in operands:
                    self._widen(operand, wide)
            case owl.OneOf(members):
                for member in members:
                    if isinstance(member, str):
                        self._types[member] += _conjuncts(wide)

    def above(self, entity: str) -> frozenset[str]:
        """A class or property with all that it is stated to be under."""
        if entity not in self._above:
            found, pending = {entity}, [entity]
            while pending:
                new = set(self._wider.get(pending.pop(), ())) - found
                found |= new
                pending += new
            self._above[entity] = frozenset(found)
        return self._above[entity]

    def below(self, wide: str) -> frozenset[str]:
        return frozenset({wide, *self._below.get(wide, ())})

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        return _inverted({name: self.above(name) for name in self.ontology.classes})

    def types(self, individual: str) -> frozenset[str]:
        return frozenset({owl.THING}).union(*map(self.above, self._types.get(individual, ())))

    def members(self, wide: str) -> frozenset[str]:
        return frozenset(self._members.get(wide, ()))

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        return _inverted({one: self.types(one) for one in self.ontology.individuals})

    def domains(self, property: str) -> list[owl.Expression]:
        return self._inherited(self._domains, property)

    def ranges(self, property: str) -> list[owl.Expression]:
        return self._inherited(self._ranges, property)

    def _inherited(
        self, stated: Mapping[str, list[owl.Expression]], property: str
    ) -> list[owl.Expression]:
        nearest_first = [property, *sorted(self.above(property) - {property})]
        return [expression for wide in nearest_first for expression in stated.get(wide, ())]

    def in_range(self, property: str) -> dict[str, str]:
        """The individuals in its range, each with the property. Columns share the result."""
        if property not in self._in_range:
            ranges, everything = self.ranges(property), sorted(self.ontology.individuals)
            fitting = (one for one in everything if _fit(ranges, self.types(one) | {one}))
            self._in_range[property] = dict.fromkeys(fitting, property)
        return self._in_range[property]

    @cached_property
    def individuals(self) -> Lookup:
        return Lookup(self.ontology, self.ontology.individuals)

    @cached_property
    def classes(self) -> Lookup:
        return Lookup(self.ontology, self.ontology.classes)

    @cached_property
    def _classes_of_things(self) -> frozenset[str]:
        """Those of the catalogue: what properties link to, and what has individuals."""
        stated = (r for property in self.ontology.object_properties for r in self.ranges(property))
        ranges = {name for range in stated for name in _conjuncts(range)} - {owl.THING}
        linked = {name for name in self.ontology.classes if self.above(name) & ranges}
        return frozenset(linked).union(self._members)

    def is_class_of(self, name: str, subject: str) -> bool:
        """Whether rows of the class `subject` can sensibly be said to be in this class."""
        return subject in self.above(name) or name not in self._classes_of_things

    def links(self, subject: str, individual: str) -> list[str]:
        """The narrowest properties by which a member of `subject` can hold the individual."""
        key = self.types(individual), subject
        if key not in self._links:
            fitting = [
                p for p in sorted(self.ontology.object_properties) if self._can_link(p, *key)
            ]
            fitting = [p for p in fitting if self.ranges(p)] or fitting
            self._links[key] = [
                p for p in fitting if not any(self._narrower(q, p) for q in fitting)
            ]
        return self._links[key]

    def _can_link(self, property: str, types: frozenset[str], subject: str) -> bool:
        domains = self.domains(property)
        if not domains and property in self._catalogue_properties:
            return False
        subjects = self.above(subject) | self.below(subject) | {owl.THING}
        return _fit(domains, subjects) and _fit(self.ranges(property), types)

    def _narrower(self, one: str, other: str) -> bool:
        return other in self.above(one) and one not in self.above(other)

    def datatype(self, property: str) -> str | None:
        """That of the range, or else the one with which the axioms use the property."""
        for range in self.ranges(property):
            if datatype := self._datatype_of([range]):
                return datatype
        return self._datatype_of(self._uses.get(property, ()))

    def _datatype_of(self, ranges: Iterable[object], depth: int = 0) -> str | None:
        found = set()
        for part in (part for range in ranges for part in _without_facets(range)):
            name = part.datatype if isinstance(part, Literal) else part
            if name in self._definitions and depth < len(self._definitions):
                name = self._datatype_of([self._definitions[name]], depth + 1) or ""
            if name in _READ_AS or name.startswith(XSD):
                found.add(_READ_AS.get(name, name))
        if len(found) > 1 and found <= {*xsd.INTEGERS, xsd.DECIMAL}:
            return xsd.DECIMAL if xsd.DECIMAL in found else xsd.INTEGER
        return found.pop() if len(found) == 1 else None

    def literals(self, property: str) -> list[Literal]:
        """The values that the axioms name for a data property."""
        ranges = [
            self._definitions.get(r, r) if isinstance(r, str) else r for r in self.ranges(property)
        ]
        named = (
            part
            for use in (*ranges, *self._uses.get(property, ()))
            for part in _without_facets(use)
        )
        return sorted({part for part in named if isinstance(part, Literal)})

    @cached_property
    def _uses(self) -> dict[str, list[object]]:
        """Data property → the data ranges and values in its restrictions."""
        uses: dict[str, list[object]] = defaultdict(list)
        facts = (owl.PropertyAssertion, owl.Domain, owl.Range, owl.Characteristic)
        for part in parts(tuple(a for a in self.ontology.axioms if not isinstance(a, facts))):
            match part:
                case owl.HasValue(str(p), use) if p in self.ontology.data_properties:
                    uses[p].append(use)
                case (
                    owl.Some(property=str(p))
                    | owl.Only(property=str(p))
                    | owl.Cardinality(property=str(p))
                ):
                    uses[p].append(part.filler)
        return uses


def _inverted(above: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    below: dict[str, list[str]] = {}
    for narrow, wider in above.items():
        for wide in wider:
            below.setdefault(wide, []).append(narrow)
    return below


def _conjuncts(expression: object) -> list[str]:
    if isinstance(expression, owl.And):
        return [name for operand in expression.operands for name in _conjuncts(operand)]
    return [expression] if isinstance(expression, str) else []


def _without_facets(range: object) -> list[str | Literal]:
    """The datatypes and the listed values of a data range."""
    match range:
        case str() | Literal():
            return [range]
        case owl.Facets(datatype):
            return [datatype]
        case owl.And(operands) | owl.Or(operands) | owl.OneOf(operands):
            return [part for operand in operands for part in _without_facets(operand)]
    return []


def _fit(expressions: Iterable[owl.Expression], types: frozenset[str]) -> bool:
    """False only if the stated types miss a named class or a list that is asked for."""

    def fits(expression: owl.Expression) -> bool:
        match expression:
            case str():
                return expression in types
            case owl.And(operands):
                return all(map(fits, operands))
            case owl.Or(operands):
                return any(map(fits, operands))
            case owl.OneOf(members):
                return not types.isdisjoint(members)
        return True

    return all(map(fits, expressions))
