"""What axioms can affect, judged by the names in them. It errs only towards "can"."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from ontomine.base.terms import OWL, Literal
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Axiom, Expression
from ontomine.ontology.model import Ontology
from ontomine.ontology.walk import entities, parts
from ontomine.reasoning.concepts import conjuncts, is_negative
from ontomine.reasoning.datatypes import Value, value
from ontomine.reasoning.graphs import reach

_CLASH = owl.NOTHING
_ALWAYS = owl.THING


class Relevance:
    def __init__(
        self, ontology: Ontology, subscriber: str | None, supplied: Collection[str] | None
    ) -> None:
        self.ontology, self._subscriber = ontology, subscriber
        self._properties = ontology.object_properties | ontology.data_properties
        self._supplied = self._properties if supplied is None else supplied
        self._domains = {
            a.property
            for a in ontology.axioms
            if isinstance(a, owl.Domain) and a.domain == subscriber
        }
        self._imposed = {name for axiom in ontology.axioms for name in self._imposes(axiom)}
        self._leads: dict[str, set[str]] = defaultdict(set)
        for axiom in ontology.axioms:
            for causes, effects in self._flows(axiom):
                for cause in causes:
                    self._leads[cause] |= effects

    def affected(self, axiom: Axiom) -> set[str]:
        """The classes and properties that may gain by it; owl:Nothing if it may contradict."""
        if self._idle(axiom):
            return set()
        effects = (name for _, each in self._flows(axiom) for name in each)
        return set(reach(effects, self._leads.get))

    def _names(self, node: object) -> set[str]:
        return {e for e in entities(node) if e in self._properties or e in self.ontology.classes}

    def _demanded(self, node: object) -> set[str]:
        """What imposing the expressions may give. Anything but a plain class may contradict."""
        risky = any(
            not isinstance(part, str | owl.And | owl.Or | owl.Some)
            or part == owl.NOTHING
            or part in self.ontology.data_properties
            for part in parts(node)
        )
        return self._names(node) | ({_CLASH} if risky else set())

    def _imposes(self, axiom: Axiom) -> set[str]:
        match axiom:
            case owl.SubClassOf(narrow, wide):
                return self._names(wide) | (self._names(narrow) if is_negative(narrow) else set())
            case owl.EquivalentClasses((str(), body)) if not isinstance(body, str):
                return self._names(body)
            case owl.SwrlRule(_, head):
                return self._names(head)
            case owl.PropertyAssertion(_, property):
                return {property}
            case owl.Domain(_, wide) | owl.Range(_, wide):
                return self._names(wide)
            case owl.SubPropertyOf(_, property):
                return self._names(property)
            case owl.HasKey() | owl.DisjointProperties() | owl.DisjointClasses():
                return set()
            case owl.Characteristic(kind) if kind != "Reflexive":
                return set()
        return self._names(axiom)

    def _flows(self, axiom: Axiom) -> Iterator[tuple[set[str], set[str]]]:
        names = self._names
        match axiom:
            case owl.SubClassOf(narrow, wide):
                backwards = self._demanded(narrow) if is_negative(narrow) else set()
                if wide != self._subscriber or not self._only_subscribers(narrow):
                    yield names(narrow), self._demanded(wide) | backwards
                if is_negative(wide) or backwards:
                    yield names(wide), self._demanded(wide) | backwards
            case owl.EquivalentClasses((str(name), body)) if not isinstance(body, str):
                yield names(body), {name}
                if name in self._imposed or name == self._subscriber:
                    yield {name, *(names(body) if is_negative(body) else ())}, self._demanded(body)
            case owl.EquivalentClasses(operands):
                yield names(operands), self._demanded(operands)
            case owl.SwrlRule(body, head):
                yield names(body), self._demanded(tuple(_gives(atom) for atom in head))
            case owl.Domain(property, wide) | owl.Range(property, wide):
                data = isinstance(axiom, owl.Range) and property in self.ontology.data_properties
                yield names(property), {_CLASH} if data else self._demanded(wide)
            case owl.SubPropertyOf(chain, wide):
                yield names(chain), self._demanded(_gives(owl.Atom(wide, ())))
            case owl.ClassAssertion(_, type):
                yield {_ALWAYS}, self._demanded(type)
            case owl.PropertyAssertion(_, property, _, negative):
                yield {property}, {_CLASH} if negative or property.startswith(OWL) else {property}
            case owl.EquivalentProperties() | owl.InverseProperties():
                yield names(axiom), names(axiom)
            case owl.DisjointUnion():
                yield names(axiom), self._demanded(axiom)
            case owl.Characteristic("Transitive" | "Symmetric"):
                yield names(axiom), names(axiom)
            case _:
                yield names(axiom), {_CLASH}

    def _only_subscribers(self, expression: Expression) -> bool:
        """Whether whatever axioms put in this class is known to be a subscriber without them."""

        def shows(body: Iterable[object]) -> bool:
            return any(
                part == self._subscriber
                or (isinstance(part, owl.Some | owl.HasValue) and part.property in self._domains)
                for part in body
            )

        if not isinstance(expression, str):
            return False
        for axiom in self.ontology.axioms if expression in self._imposed else ():
            if expression in self._imposes(axiom):
                if not isinstance(axiom, owl.SwrlRule):
                    return False
                for atom in (atom for atom in axiom.head if atom.predicate == expression):
                    said = [a.predicate for a in axiom.body if a.arguments[0] == atom.arguments[0]]
                    if self._domains.isdisjoint(said) and not shows(said):
                        return False
        return all(shows(conjuncts(body)) for body in self._definitions.get(expression, ()))

    @cached_property
    def _definitions(self) -> dict[str, list[Expression]]:
        """The expressions that are stated to be enough for each class."""
        found: dict[str, list[Expression]] = defaultdict(list)
        for axiom in self.ontology.axioms:
            if isinstance(axiom, owl.EquivalentClasses):
                for name in (name for name in axiom.operands if isinstance(name, str)):
                    found[name] += [body for body in axiom.operands if body != name]
        return found

    def _idle(self, axiom: Axiom) -> bool:
        """Whether nothing can ever meet its conditions."""

        def empty(property: object) -> bool:
            unused = property not in self._supplied and property not in self._imposed
            return unused and property in self._properties and not str(property).startswith(OWL)

        match axiom:
            case owl.SwrlRule(body):
                return any(empty(atom.predicate) for atom in body)
            case owl.HasKey(_, properties):
                return any(
                    empty(property) or self._tells_apart(property) for property in properties
                )
            case owl.DisjointProperties(operands):
                return sum(not empty(property) for property in operands) < 2
            case owl.Characteristic(kind, property) if kind != "Reflexive":
                return empty(property)
            case owl.Range(property) | owl.Domain(property):
                return empty(property)
        return False

    def _tells_apart(self, property: owl.Property) -> bool:
        """Whether no two individuals of one case can share a value of it."""
        owners: dict[Value, str] = {}
        for axiom in self.ontology.axioms:
            if property in self._imposes(axiom):
                if not isinstance(axiom, owl.PropertyAssertion) or property in self._supplied:
                    return False
                if not isinstance(axiom.value, Literal):
                    return False
                if owners.setdefault(value(axiom.value), axiom.subject) != axiom.subject:
                    return False
        return True


def _gives(atom: owl.Atom) -> Expression:
    """What a head atom imposes. Equality and the built-in properties can only contradict."""
    predicate = (
        atom.predicate.property if isinstance(atom.predicate, owl.Inverse) else atom.predicate
    )
    return owl.NOTHING if isinstance(predicate, str) and predicate.startswith(OWL) else predicate
