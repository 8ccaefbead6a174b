"""From axioms to triples (https://www.w3.org/TR/owl2-mapping-to-rdf/, section 2)."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any

from ontomine.base import xsd
from ontomine.base.digest import digest
from ontomine.base.terms import OWL, RDFS, TYPE, XSD, Literal, Term, Triple
from ontomine.ontology import axioms as owl
from ontomine.ontology import reserved
from ontomine.ontology.model import Ontology
from ontomine.ontology.reserved import FIRST, LITERAL, NIL, REST, SWRL, Kind

_CARDINALITIES = {meaning: predicate for predicate, meaning in reserved.CARDINALITIES.items()}
_EQUALITIES = {reserved.SAME_AS: "SameIndividual", reserved.DIFFERENT_FROM: "DifferentIndividuals"}


def axiom_triples(
    axioms: Iterable[owl.Axiom], ontology: Ontology | None = None
) -> Iterator[Triple]:
    """Blank nodes are named after their axiom, so the triples of several calls can be joined.

    The ontology tells its own datatypes from classes, and data properties in rules from links.
    """
    for axiom in dict.fromkeys(axioms):
        writer = AxiomWriter(axiom, ontology or _EMPTY)
        yield from writer.main + writer.parts


_EMPTY = Ontology()


def entities_by_kind(ontology: Ontology) -> dict[Kind, frozenset[str]]:
    return {
        Kind.CLASS: ontology.classes,
        Kind.DATATYPE: ontology.datatypes,
        Kind.OBJECT_PROPERTY: ontology.object_properties,
        Kind.DATA_PROPERTY: ontology.data_properties,
        Kind.ANNOTATION_PROPERTY: ontology.annotation_properties,
        Kind.INDIVIDUAL: ontology.individuals,
    }


def declarations(ontology: Ontology) -> Iterator[Triple]:
    for kind, names in entities_by_kind(ontology).items():
        yield from ((name, TYPE, kind.value) for name in sorted(names))


class AxiomWriter:
    """The triples of one axiom: the `main` ones, which annotations attach to, and their `parts`."""

    def __init__(self, axiom: owl.Axiom, ontology: Ontology) -> None:
        self.main: list[Triple] = []
        self.parts: list[Triple] = []
        self.node: str | None = None  # of an axiom that is a node, and is annotated directly
        self._ontology = ontology
        self._blanks = _blank_nodes(axiom)
        self._write(axiom)

    def _write(self, axiom: owl.Axiom) -> None:
        state = self._state
        match axiom:
            case owl.ClassAssertion(individual, type):
                state(individual, TYPE, type)
            case owl.PropertyAssertion(subject, property, value, False):
                state(subject, property, value)
            case owl.PropertyAssertion(subject, property, value):
                target = "targetValue" if isinstance(value, Literal) else "targetIndividual"
                said = {"sourceIndividual": subject, "assertionProperty": property, target: value}
                self._own_node(OWL, "NegativePropertyAssertion", said)
            case owl.SubClassOf(narrow, wide):
                state(narrow, RDFS + "subClassOf", wide)
            case owl.EquivalentClasses(operands):
                self._in_turn(operands, OWL + "equivalentClass")
            case owl.EquivalentProperties(properties):
                self._in_turn(properties, OWL + "equivalentProperty")
            case owl.SameIndividuals(members):
                self._in_turn(members, reserved.SAME_AS)
            case owl.DisjointClasses(operands):
                self._apart(operands, "disjointWith", "AllDisjointClasses")
            case owl.DisjointProperties(properties):
                self._apart(properties, "propertyDisjointWith", "AllDisjointProperties")
            case owl.DifferentIndividuals(members):
                self._apart(members, "differentFrom", "AllDifferent")
            case owl.DisjointUnion(whole, operands):
                state(whole, OWL + "disjointUnionOf", operands)
            case owl.SubPropertyOf((narrower,), wider):
                state(narrower, RDFS + "subPropertyOf", wider)
            case owl.SubPropertyOf(chain, wider):
                state(wider, OWL + "propertyChainAxiom", chain)
            case owl.InverseProperties(owl.Inverse(first), second):  # its node has an inverseOf
                state(first, OWL + "equivalentProperty", second)
            case owl.InverseProperties(one, other):
                state(one, OWL + "inverseOf", other)
            case owl.Domain(restricted, filler):
                state(restricted, RDFS + "domain", filler)
            case owl.Range(restricted, filler):
                state(restricted, RDFS + "range", filler)
            case owl.Characteristic(kind, described):
                state(described, TYPE, f"{OWL}{kind}Property")
            case owl.HasKey(type, properties):
                state(type, OWL + "hasKey", properties)
            case owl.DatatypeDefinition(datatype, definition):
                state(datatype, OWL + "equivalentClass", definition)
            case owl.SwrlRule(body, head):
                self._own_node(SWRL, "Imp", {"body": body, "head": head})

    def _state(self, subject: Any, predicate: str, value: Any) -> None:
        self.main.append((str(self._term(subject)), predicate, self._term(value)))

    def _in_turn(self, operands: Sequence[Any], predicate: str) -> None:
        for first, second in pairwise(operands):
            self._state(first, predicate, second)

    def _apart(self, operands: tuple[Any, ...], of_two: str, of_many: str) -> None:
        if len(operands) == 2:
            self._in_turn(operands, OWL + of_two)
        elif len(operands) > 2:
            self._own_node(OWL, of_many, {"members": operands})

    def _own_node(self, namespace: str, type: str, said: dict[str, Any]) -> None:
        self.node = self._node(None, namespace, said)
        self._state(self.node, TYPE, namespace + type)

    def _node(self, type: str | None, namespace: str, said: dict[str, Any]) -> str:
        node = next(self._blanks)
        values = [(node, namespace + key, self._term(value)) for key, value in said.items()]
        self.parts += [(node, TYPE, type), *values] if type else values
        return node

    def _term(self, part: Any) -> Term:
        match part:
            case str() | Literal():
                return part
            case tuple():
                return self._list(part)
            case owl.Inverse(property):
                return self._node(None, OWL, {"inverseOf": property})
            case owl.Variable(iri):
                self.parts.append((iri, TYPE, SWRL + "Variable"))
                return iri
            case owl.Atom():
                return self._atom(part)
            case owl.And() | owl.Or() | owl.Not() | owl.OneOf() | owl.Facets():
                kind = Kind.DATATYPE if self._is_data(part) else Kind.CLASS
                return self._node(kind.value, OWL, self._construction(part))
        said = {"onProperty": part.property, **self._construction(part)}
        return self._node(OWL + "Restriction", OWL, said)

    def _construction(self, expression: owl.Expression) -> dict[str, Any]:
        match expression:
            case owl.And(operands):
                return {"intersectionOf": operands}
            case owl.Or(operands):
                return {"unionOf": operands}
            case owl.Not(operand):
                return {
                    "datatypeComplementOf" if self._is_data(operand) else "complementOf": operand
                }
            case owl.OneOf(members):
                return {"oneOf": members}
            case owl.Facets(datatype, facets):
                limits = tuple(self._node(None, "", {facet: value}) for facet, value in facets)
                return {"onDatatype": datatype, "withRestrictions": limits}
            case owl.Some(_, filler):
                return {"someValuesFrom": filler}
            case owl.Only(_, filler):
                return {"allValuesFrom": filler}
            case owl.HasValue(_, value):
                return {"hasValue": value}
            case owl.Cardinality(kind, number, _, filler):
                qualified = filler not in (owl.THING, LITERAL)
                key = _CARDINALITIES[kind, qualified].removeprefix(OWL)
                on = {"onDataRange" if self._is_data(filler) else "onClass": filler}
                return {
                    key: xsd.literal(number, XSD + "nonNegativeInteger"),
                    **(on if qualified else {}),
                }
        return {"hasSelf": xsd.literal(True)}

    def _list(self, members: tuple[Any, ...]) -> str:
        cells = [*(next(self._blanks) for _ in members), NIL]
        for (cell, following), member in zip(pairwise(cells), members, strict=True):
            term = self._term(member)
            self.parts += [(cell, FIRST, term), (cell, REST, following)]
        return cells[0]

    def _atom(self, atom: owl.Atom) -> str:
        predicate, arguments = atom.predicate, atom.arguments
        said: dict[str, Any] = {f"argument{n}": value for n, value in enumerate(arguments, 1)}
        if isinstance(predicate, str) and predicate in _EQUALITIES:
            type = _EQUALITIES[predicate]
        elif isinstance(predicate, str) and self._is_built_in(predicate, len(arguments)):
            type, said = "Builtin", {"builtin": predicate, "arguments": arguments}
        elif len(arguments) == 1:
            data = self._is_data(predicate)
            type, key = ("DataRange", "dataRange") if data else ("Class", "classPredicate")
            said[key] = predicate
        else:
            data = predicate in self._ontology.data_properties or isinstance(arguments[1], Literal)
            type = "DatavaluedProperty" if data else "IndividualProperty"
            said["propertyPredicate"] = predicate
        return self._node(f"{SWRL}{type}Atom", SWRL, said)

    def _is_built_in(self, predicate: str, arity: int) -> bool:
        if any(predicate in names for names in entities_by_kind(self._ontology).values()):
            return False
        if predicate.startswith(reserved.BUILT_INS) or arity not in (1, 2):
            return True
        return self._ontology is not _EMPTY and not reserved.is_reserved(predicate)

    def _is_data(self, part: Any) -> bool:
        match part:
            case owl.And(members) | owl.Or(members) | owl.OneOf(members):
                return any(map(self._is_data, members[:1]))
            case owl.Not(operand):
                return self._is_data(operand)
            case str():
                return part in reserved.DATATYPES or part in self._ontology.datatypes
        return isinstance(part, Literal | owl.Facets)


def _blank_nodes(axiom: owl.Axiom) -> Iterator[str]:
    stem = digest(repr(axiom))[:16]  # not computed for the many axioms that need none
    yield from (f"_:a{stem}n{number}" for number in count())
