"""The kind of each entity: as declared, or as its use makes plain."""

from collections import defaultdict
from collections.abc import Iterator

from ontomine.base.terms import OWL, RDFS, SH, TYPE, Literal, Term, is_blank
from ontomine.ontology import reserved
from ontomine.ontology.graph import Graph
from ontomine.ontology.reserved import SWRL, Kind, is_reserved
from ontomine.store.syntax import MAX_DEPTH

OBJECT, DATA, ANNOTATION = Kind.OBJECT_PROPERTY, Kind.DATA_PROPERTY, Kind.ANNOTATION_PROPERTY
DECLARATIONS = {
    **{kind.value: kind for kind in Kind},
    RDFS + "Class": Kind.CLASS,
    OWL + "DataRange": Kind.DATATYPE,
    OWL + "DataProperty": DATA,  # as the OWL 2 Primer spells it
    OWL + "OntologyProperty": ANNOTATION,
}
_OF_ONE_KIND = (RDFS + "subPropertyOf", OWL + "equivalentProperty", OWL + "propertyDisjointWith")
_FILLERS = tuple(
    OWL + name for name in ("someValuesFrom", "allValuesFrom", "hasValue", "onClass", "onDataRange")
)


class Kinds:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.declared: dict[Kind, set[str]] = {kind: set() for kind in Kind}
        for subject, _, type in graph.stating(TYPE):
            if type in DECLARATIONS and not is_blank(subject):
                self.declared[DECLARATIONS[str(type)]].add(subject)
        if both := self.declared[OBJECT] & self.declared[DATA]:
            trouble = "it is also an object property, which OWL forbids. Remove one declaration."
            raise graph.error((min(both), TYPE, DATA.value), trouble)
        self.properties: dict[Term, Kind] = {
            name: kind for kind in (ANNOTATION, OBJECT, DATA) for name in self.declared[kind]
        }
        self.properties.update(reserved.BUILT_IN_PROPERTIES.items())
        self.datatypes = self.declared[Kind.DATATYPE] | reserved.DATATYPES
        for subject, _, definition in graph.stating(OWL + "equivalentClass"):
            if not is_blank(subject) and self.is_data(definition):
                self.datatypes.add(subject)
        self._spread(self._uses_in_axioms())
        self._spread(self._uses_in_assertions())

    def is_data(self, node: Term) -> bool:
        """Whether this is a literal or a data range."""
        for _ in range(MAX_DEPTH):  # the first operand of a union decides for it
            if not is_blank(node):
                return isinstance(node, Literal) or node in self.datatypes
            about = self._graph.about.get(node, {})
            if OWL + "onDatatype" in about or OWL + "datatypeComplementOf" in about:
                return True
            if any(DECLARATIONS.get(str(type)) is Kind.DATATYPE for type in about.get(TYPE, ())):
                return True
            lists = (about.get(OWL + key, ()) for key in ("oneOf", "unionOf", "intersectionOf"))
            firsts = [f for heads in lists for h in heads for f in self._graph.members(h)[:1]]
            if not firsts:
                break
            node = firsts[0]
        return False

    def is_shape(self, node: Term) -> bool:
        about = self._graph.about.get(node, {})
        return any(str(term).startswith(SH) for term in (*about, *about.get(TYPE, ())))

    def _spread(self, uses: Iterator[tuple[Term, Kind]]) -> None:
        """Give undeclared properties the kinds of their uses, and pass those along hierarchies."""
        related: dict[Term, list[Term]] = defaultdict(list)
        for first, _, second in self._graph.stating(*_OF_ONE_KIND):
            related[second].append(first)
            related[first].append(second)
        pending = [*self.properties]
        while True:
            while pending:
                known = pending.pop()
                for other in related.pop(known, ()):
                    if other not in self.properties:
                        self.properties[other] = self.properties[known]
                        pending.append(other)
            use = next((use for use in uses if use[0] not in self.properties), None)
            if use is None:
                return
            self.properties[use[0]] = use[1]
            pending.append(use[0])

    def _uses_in_axioms(self) -> Iterator[tuple[Term, Kind]]:
        graph = self._graph
        for subject, _, type in graph.stating(TYPE):
            if reserved.CHARACTERISTICS.get(str(type), "Functional") != "Functional":
                yield subject, OBJECT
            elif type in (SWRL + "IndividualPropertyAtom", SWRL + "DatavaluedPropertyAtom"):
                for property in graph.values(subject, SWRL + "propertyPredicate"):
                    yield property, DATA if "Datavalued" in str(type) else OBJECT
        for first, _, second in graph.stating(OWL + "inverseOf"):
            yield from ((first, OBJECT), (second, OBJECT))
        for wide, _, chain in graph.stating(OWL + "propertyChainAxiom"):
            yield from ((property, OBJECT) for property in (wide, *graph.members(chain)))
        for node, _, property in graph.stating(OWL + "onProperty", OWL + "assertionProperty"):
            for key in (*_FILLERS, OWL + "targetValue", OWL + "targetIndividual"):
                for filler in graph.values(node, key):
                    yield property, DATA if self.is_data(filler) else OBJECT
            if graph.values(node, OWL + "hasSelf"):
                yield property, OBJECT
        for property, _, filler in graph.stating(RDFS + "range"):
            yield property, DATA if self.is_data(filler) else OBJECT

    def _uses_in_assertions(self) -> Iterator[tuple[Term, Kind]]:
        """A property of individuals is a link or has data values; any other is an annotation."""
        for predicate, triples in self._graph.by_predicate.items():
            if predicate in self.properties or is_reserved(predicate):
                continue
            literal = {isinstance(value, Literal) for _, _, value in triples}
            if predicate.startswith(reserved.DESCRIPTIVE) or len(literal) > 1:
                yield predicate, ANNOTATION
            elif any(self._is_individual(subject) for subject, _, _ in triples):
                yield predicate, DATA if True in literal else OBJECT
            else:
                yield predicate, ANNOTATION

    def _is_individual(self, node: str) -> bool:
        types = [str(type) for type in self._graph.values(node, TYPE)]
        if Kind.INDIVIDUAL in types or OWL + "Thing" in types:
            return True
        schema = self._graph.values(node, RDFS + "subClassOf") or node in self.properties
        return not (schema or self.is_shape(node) or any(map(is_reserved, types)))
