"""Axioms as rules over concepts and roles. Each rule has the number of its axiom."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, pairwise, permutations

from ontomine.base.terms import OWL, Literal
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Axiom, Expression, Property
from ontomine.ontology.walk import entities
from ontomine.reasoning.concepts import MEANING, THING, Concepts, DataCount, conjuncts
from ontomine.reasoning.datatypes import LITERAL, BeyondFragment, DataRange
from ontomine.reasoning.graphs import Components, reach
from ontomine.reasoning.regions import Regions

_TOPS = (OWL + "topObjectProperty", OWL + "topDataProperty")


class Rules(Concepts):
    def __init__(
        self,
        axioms: Sequence[Axiom],
        data_properties: frozenset[str],
        classes: Iterable[str] = (),
        questions: Iterable[Expression] = (),
    ) -> None:
        """`classes` may be asserted or asked about, and `questions` asked about."""
        super().__init__(data_properties)
        self.axioms = axioms
        self.beyond: list[int] = []
        self.wider: dict[int, list[tuple[int, int]]] = defaultdict(list)  # role → (role, axiom)
        self.chains: dict[int, list[tuple[int, int, int]]] = defaultdict(list)  # second, whole
        self.apart: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.exclusions: dict[int, list[int]] = defaultdict(list)  # concept → disjointness axioms
        self.wider_data: dict[str, list[str]] = defaultdict(list)
        self.functional: list[int] = []
        self.same: Components[str] = Components()
        self.types: list[tuple[str, int, int]] = []
        self.assertions: list[tuple[owl.PropertyAssertion, int]] = []
        self._definitions = _definitions(axioms)
        self.defined = set(self._definitions.values())
        for axiom in axioms:
            self._prepare(axiom)
        for number, axiom in enumerate(axioms):
            try:
                self._add(axiom, number)
            except BeyondFragment:
                self.beyond.append(number)
        for name in classes:
            self.demand(name)
        for question in questions:
            self.recognise(question)
            self.split(question, [], closed=False)
        self._finish()

    def _prepare(self, axiom: Axiom) -> None:
        """Note what must be known before any expression is read."""
        inclusions: Iterable[tuple[Property, Property]] = ()
        if isinstance(axiom, owl.DatatypeDefinition):
            self.datatypes.setdefault(axiom.datatype, axiom.definition)
        elif isinstance(axiom, owl.SameIndividuals):
            self.same.join(axiom.members)
        elif isinstance(axiom, owl.SubPropertyOf):
            inclusions = [(axiom.chain[0], axiom.wide)]
        elif isinstance(axiom, owl.EquivalentProperties):
            inclusions = permutations(axiom.operands, 2)
        for narrow, wide in inclusions:
            if narrow in self.data_properties and wide != narrow and wide not in _TOPS:
                self.wider_data[str(narrow)].append(str(wide))
                self.uncountable.add(str(wide))

    def _add(self, axiom: Axiom, number: int) -> None:
        match axiom:
            case owl.PropertyAssertion(subject, property, value, negative):
                if isinstance(value, Literal) != (property in self.data_properties):
                    raise BeyondFragment
                if negative:
                    denied = owl.Not(owl.HasValue(property, value))
                    self.types.append((subject, self.demand(denied), number))
                    return
                if property.startswith(OWL) or not isinstance(value, Literal):
                    self.role(property)
                self.assertions.append((axiom, number))
            case owl.ClassAssertion(individual, type):
                self.types.append((individual, self.demand(type), number))
            case owl.SubClassOf(narrow, wide):
                self._include(narrow, wide, number)
            case owl.EquivalentClasses(operands) if number in self._definitions:
                name = self._definitions[number]
                body = operands[operands[0] == name]
                self.rule([self.demand(name)], [self.demand(body)], number)
                self.rule([self.recognise(body)], [self.recognise(name)], number)
                self.split(body, [], closed=True)
            case owl.EquivalentClasses(operands):
                for narrow, wide in pairwise([*operands, operands[0]]):
                    self._include(narrow, wide, number)
            case owl.DisjointClasses(operands):
                self._exclude(operands, number)
            case owl.DisjointUnion(whole, operands):
                self._include(whole, owl.Or(operands), number)
                self._include(owl.Or(operands), whole, number)
                self._exclude(operands, number)
            case owl.DifferentIndividuals(members):
                if len(set(map(self.same.find, members))) < len(members):
                    self.rule([], [], number)
            case owl.DatatypeDefinition(datatype, definition):
                if self.datatypes[datatype] != definition:
                    raise BeyondFragment
            case owl.SameIndividuals():
                pass
            case _:
                self._add_about_properties(axiom, number)

    def _add_about_properties(self, axiom: Axiom, number: int) -> None:
        match axiom:
            case owl.Domain(property, domain):
                self._include(owl.Some(property, self._anything(property)), domain, number)
            case owl.Range(property, range) if property in self.data_properties:
                self.rule([self.recognise(owl.Some(property, owl.Not(range)))], [], number)
            case owl.Range(property, range):
                self.rule_along(THING, self.role(property), self.demand(range), number)
            case owl.SubPropertyOf(chain, wide):
                self._include_chain(chain, wide, number)
            case owl.EquivalentProperties(operands):
                for narrow, wide in pairwise([*operands, operands[0]]):
                    self._include_chain((narrow,), wide, number)
            case owl.InverseProperties(first, second):
                self._include_chain((first,), _inverse(second), number)
                self._include_chain((_inverse(second),), first, number)
            case owl.DisjointProperties(operands):
                for one, other in combinations(map(self.role, operands), 2):
                    self._keep_apart(one, other, number)
            case owl.Characteristic("Functional" | "InverseFunctional" as kind, property):
                property = property if kind == "Functional" else _inverse(property)
                two = owl.Cardinality("min", 2, property, self._anything(property))
                self.rule([self.recognise(two)], [], number)
                if property not in self.data_properties:
                    self.functional.append(self.role(property))
            case owl.Characteristic("Transitive", property):
                self._include_chain((property, property), property, number)
            case owl.Characteristic("Symmetric", property):
                self._include_chain((property,), _inverse(property), number)
            case owl.Characteristic("Asymmetric", property):
                self._keep_apart(self.role(property), self.role(property) ^ 1, number)
            case owl.Characteristic("Reflexive", property):
                self._include(owl.THING, owl.HasSelf(property), number)
            case owl.Characteristic("Irreflexive", property):
                self._include(owl.HasSelf(property), owl.NOTHING, number)
            case _:
                raise BeyondFragment

    def _anything(self, property: Property) -> str:
        return LITERAL if property in self.data_properties else owl.THING

    def _include(self, narrow: Expression, wide: Expression, number: int) -> None:
        for conjunct in conjuncts(wide):
            self.rule([self.recognise(narrow)], [self.demand(conjunct)], number)
        self.split(narrow, [], closed=wide != owl.NOTHING)

    def _exclude(self, operands: Sequence[Expression], number: int) -> None:
        concepts = [self.recognise(operand) for operand in operands]
        for operand in operands:
            self.split(operand, [], closed=False)
        if len(concepts) == 2:
            self.rule(concepts, [], number)
            return
        for concept in concepts:
            self.exclusions[concept].append(number)

    def _include_chain(self, chain: Sequence[Property], wide: Property, number: int) -> None:
        plain = [
            p for p in (*chain, wide) if p in self.data_properties and not str(p).startswith(OWL)
        ]
        if wide in _TOPS or (len(chain) == 1 and len(plain) == 2):
            return
        first, *rest = map(self.role, chain)
        whole = self.role(wide)
        if not rest:
            self.wider[first].append((whole, number))
            self.wider[first ^ 1].append((whole ^ 1, number))
        for place, second in enumerate(rest, 1):
            both = whole if place == len(rest) else self.role(f"_:chain {number} {place}")
            self.chains[first].append((second, both, number))
            self.chains[second ^ 1].append((first ^ 1, both ^ 1, number))
            first = both

    def _keep_apart(self, one: int, other: int, number: int) -> None:
        self.apart[one].append((other, number))
        self.apart[other].append((one, number))

    def _finish(self) -> None:
        for expression, concept in list(self.demanded.items()):
            if self.recognised.get(expression, concept) != concept and concept > 1:
                implied = ((concept,), (self.recognised[expression],), MEANING)
                if implied not in self.local[concept]:
                    self.rule(*implied)
        for concept, wanted in self.data_demands.items():
            self.rule([concept], [self.recognise(owl.Some(wanted.property, LITERAL))])
        self._index_counts()
        self._index_data()
        imposing = (self.links, self.nominals, self.demands, self.data_demands, self.closable)
        self.special = set(self.exclusions).union(self.counts_by_filler, *imposing)

    def _index_counts(self) -> None:
        """Roles that one axiom counts together form a pool, whose values may coincide."""
        self.counts_by_role: dict[int, list[tuple[int, int, int, int]]] = defaultdict(list)
        self.counts_by_filler: dict[int, list[tuple[int, int, int, int]]] = defaultdict(list)
        for count in self.counts:
            self.counts_by_role[count[1]].append(count)
            if count[2] != THING:
                self.counts_by_filler[count[2]].append(count)
        self.counted = {
            *self.counts_by_role,
            *(d.role for d in self.demands.values() if d.count > 1),
        }
        pools: Components[int] = Components()
        above = {role: self.above(role) for role in range(2 * len(self.roles))}
        pooled = {role: [r for r in roles if r in self.counted] for role, roles in above.items()}
        for role, counted in pooled.items():
            pools.join([role, *counted])
        self.pool = {role: pools.find(role) for role, counted in pooled.items() if counted}
        functional = set(self.functional)
        self.single = {role: r for role, roles in above.items() for r in roles if r in functional}

    def above(self, role: int) -> list[int]:
        return reach([role], lambda narrow: [wide for wide, _ in self.wider.get(narrow, ())])

    def _index_data(self) -> None:
        self.regions: dict[str, Regions] = {}
        self.tests: dict[str, list[DataCount]] = {}
        self._passed: dict[tuple[str, int], list[DataCount]] = {}
        wanted: dict[str, list[DataCount]] = defaultdict(list)
        for demand in self.data_demands.values():
            wanted[demand.property].append(demand)
        shared: dict[tuple[tuple[DataRange, ...], int], Regions] = {}
        for property in sorted({*self.data_tests, *self.wider_data}):
            above = reach([property], self.wider_data.get)
            self.tests[property] = [test for p in above for test in self.data_tests.get(p, ())]
            counts = [*self.tests[property], *(demand for p in above for demand in wanted[p])]
            ranges = tuple(dict.fromkeys(count.range for count in counts))
            key = ranges, max((count.count for count in counts), default=1)
            self.regions[property] = shared[key] = shared.get(key) or Regions(*key)

    def passed(self, property: str, region: int) -> list[DataCount]:
        """The tests towards which a value in the region counts."""
        if (property, region) not in self._passed:
            bit = self.regions[property].bit
            self._passed[property, region] = [
                t for t in self.tests[property] if region & bit[t.range]
            ]
        return self._passed[property, region]

    def properties_above(self, property: str) -> Collection[str]:
        """The property and the named properties that include it."""
        if property not in self.roles:
            return reach([property], self.wider_data.get)
        names = list(self.roles)
        return [names[role // 2] for role in self.above(self.roles[property]) if role % 2 == 0]


def _inverse(property: Property) -> Property:
    return property.property if isinstance(property, owl.Inverse) else owl.Inverse(property)


def _definitions(axioms: Sequence[Axiom]) -> dict[int, str]:
    """The class that each axiom defines: one axiom a class, and no class in terms of itself."""
    found: dict[str, tuple[int, list[str]]] = {}
    for number, axiom in enumerate(axioms):
        if isinstance(axiom, owl.EquivalentClasses) and len(axiom.operands) == 2:
            name, body = sorted(axiom.operands, key=lambda operand: not isinstance(operand, str))
            if isinstance(name, str) and name not in (
                owl.THING,
                owl.NOTHING,
                *found.keys() & {name},
            ):
                used = reach(
                    entities(body), lambda other: found[other][1] if other in found else ()
                )
                if name not in used:
                    found[name] = number, list(entities(body))
    return {number: name for name, (number, _) in found.items()}
