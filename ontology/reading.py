"""From triples to axioms (https://www.w3.org/TR/owl2-mapping-to-rdf/, section 3).

Every triple is an axiom, a part of one, a declaration, an annotation, SHACL, or else an error.
"""

from collections.abc import Iterable, Mapping, Sequence

from ontomine.base.errors import InputError, suggest
from ontomine.base.memory import uncollected
from ontomine.base.progress import counted, log
from ontomine.base.terms import (
    LABEL,
    OWL,
    RDF,
    RDFS,
    SH,
    SKOS,
    STANDARD_PREFIXES,
    TYPE,
    Literal,
    Names,
    Term,
    Triple,
    is_blank,
    local_name,
)
from ontomine.ontology import axioms as owl
from ontomine.ontology import reserved, swrl
from ontomine.ontology.expressions import ExpressionReader
from ontomine.ontology.graph import Graph, Locate
from ontomine.ontology.kinds import ANNOTATION, DATA, DECLARATIONS, OBJECT
from ontomine.ontology.model import Ontology
from ontomine.ontology.reserved import SWRL, Kind, is_reserved, terms
from ontomine.ontology.walk import ordered

_AXIOMS = terms(RDFS, "subClassOf subPropertyOf domain range") | terms(
    OWL,
    "equivalentClass disjointWith disjointUnionOf hasKey sameAs differentFrom propertyChainAxiom "
    "equivalentProperty propertyDisjointWith inverseOf",
)
# Parts of a node that an axiom must reach.
_PARTS = (
    reserved.FACETS
    | swrl.PARTS
    | terms(
        OWL,
        "members distinctMembers sourceIndividual assertionProperty targetIndividual targetValue",
    )
)
# The header, lists, and the copy of an axiom that carries its annotations.
_WITHOUT_LOGIC = terms(RDF, "first rest") | terms(
    OWL, "imports versionIRI annotatedSource annotatedProperty annotatedTarget"
)
_AXIOM_TYPES = terms(SWRL, "Imp") | terms(
    OWL, "AllDisjointClasses AllDisjointProperties AllDifferent NegativePropertyAssertion"
)
_TYPES_WITHOUT_LOGIC = (
    terms(OWL, "Ontology Axiom Annotation DeprecatedClass DeprecatedProperty")
    | terms(RDF, "List Property")
    | swrl.TYPES
    | set(DECLARATIONS)
)


@uncollected()
def read_ontology(
    triples: Iterable[Triple], prefixes: Mapping[str, str], locate: Locate | None = None
) -> Ontology:
    """The axioms in the order of their triples. `locate` gives the file of a triple, for errors."""
    graph = Graph(triples, prefixes, locate)
    reader = _AxiomReader(graph)
    axioms = dict.fromkeys(axiom for t in graph.triples if (axiom := reader.axiom(*t)))
    reader.check_leftovers()
    _note_undeclared(reader)

    def named(kind: Kind) -> frozenset[str]:
        found = reader.kinds.declared[kind] | reader.used[kind]
        return frozenset(name for name in found if not (is_blank(name) or is_reserved(name)))

    imported = {value for _, _, value in graph.stating(reserved.IMPORTS)}
    headers = [iri for iri in graph.instances(reserved.ONTOLOGY) if not is_blank(iri)]
    return Ontology(
        axioms=tuple(axioms),
        classes=named(Kind.CLASS),
        object_properties=named(OBJECT),
        data_properties=named(DATA),
        annotation_properties=named(ANNOTATION),
        individuals=named(Kind.INDIVIDUAL),
        datatypes=named(Kind.DATATYPE),
        annotations=reader.annotations,
        names=Names({**STANDARD_PREFIXES, **prefixes}, _labels(reader.annotations)),
        iri=min(headers, key=imported.__contains__, default=None),
    )


class _AxiomReader(ExpressionReader):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.annotations: dict[str, dict[str, list[Term]]] = {}

    def axiom(self, subject: str, predicate: str, value: Term) -> owl.Axiom | None:
        """The axiom of which this is the main triple, if any."""
        if predicate == TYPE:
            return self._typed(subject, value)
        if predicate in _AXIOMS:  # even if declared, as Protégé declares a rule's owl:sameAs
            name = local_name(predicate)
            return self._of_class(subject, name, value) or self._of_property(subject, name, value)
        if kind := self.kinds.properties.get(predicate):
            return self._assertion(subject, predicate, value, kind)
        if predicate in reserved.CONSTRUCTORS and not is_blank(subject):  # as OWL 1 defines names
            data = subject in self.kinds.datatypes
            return _definition(
                self.expression(subject, data),
                self.construct(subject, predicate, value, data),
                data,
            )
        if (
            predicate in _WITHOUT_LOGIC
            or predicate in reserved.EXPRESSION_PARTS
            or predicate in _PARTS
        ):
            return None
        known = _AXIOMS | reserved.EXPRESSION_PARTS | reserved.ANNOTATION_PROPERTIES | {TYPE}
        error = self._unknown((subject, predicate, value), predicate, known)
        if not isinstance(value, Literal) or is_blank(subject):
            raise error
        log.warning("%s It is read as an annotation.", error)  # no axiom has text in this place
        return self._assertion(subject, predicate, value, ANNOTATION)

    def check_leftovers(self) -> None:
        """Nodes that no axiom reached must be well formed, or an axiom may have been meant."""
        graph = self.graph
        parts = [node for node, _, _ in graph.stating(*sorted(reserved.EXPRESSION_PARTS))]
        for node in (*parts, *graph.instances(OWL + "Restriction")):
            if node not in self.read:
                self.constructed(node, self.kinds.is_data(node))
        for triple in graph.stating(*sorted(_PARTS)):
            if triple[0] not in self.read:
                raise graph.error(triple, "this is part of no axiom. Give its subject a type.")

    def _assertion(self, subject: str, property: str, value: Term, kind: Kind) -> owl.Axiom | None:
        self.used[kind].add(property)
        fits = isinstance(value, Literal) == (kind is DATA)
        annotates = property in self.kinds.declared[ANNOTATION] or kind is ANNOTATION
        if annotates or property.startswith(SKOS):
            self.annotations.setdefault(subject, {}).setdefault(property, []).append(value)
        if kind is ANNOTATION or (annotates and not fits):
            return None
        if not fits:
            needs = "a literal" if kind is DATA else "an individual"
            trouble = (
                f"an owl:{local_name(kind)} needs {needs}. Correct the value or the declaration."
            )
            raise self.graph.error((subject, property, value), trouble)
        value = self.literal(value) if kind is DATA else self.individual(value)
        return owl.PropertyAssertion(self.individual(subject), property, value)

    def _typed(self, subject: str, type: Term) -> owl.Axiom | None:
        if isinstance(type, str):
            if type in _TYPES_WITHOUT_LOGIC or type == OWL + "Restriction" or type.startswith(SH):
                return None
            if kind := reserved.CHARACTERISTICS.get(type):
                read = self.property if kind == "Functional" else self.link
                return owl.Characteristic(kind, read(subject))
            if type in _AXIOM_TYPES:
                return self._of_node(subject, local_name(type))
            if is_reserved(type) and type not in (owl.THING, owl.NOTHING):
                known = {*_TYPES_WITHOUT_LOGIC, *_AXIOM_TYPES, *reserved.CHARACTERISTICS}
                raise self._unknown((subject, TYPE, type), type, known | {OWL + "Restriction"})
        return owl.ClassAssertion(self.individual(subject), self.class_(type))

    def _of_class(self, subject: str, predicate: str, value: Term) -> owl.Axiom | None:
        """An axiom about a class or an individual."""
        match predicate:
            case "subClassOf":
                return owl.SubClassOf(self.class_(subject), self.class_(value))
            case "equivalentClass":
                data = subject in self.kinds.datatypes
                return _definition(
                    self.expression(subject, data), self.expression(value, data), data
                )
            case "disjointWith":
                return owl.DisjointClasses(ordered(map(self.class_, (subject, value))))
            case "disjointUnionOf":
                if is_blank(subject):
                    raise self.graph.node_error(subject, "is a disjoint union. Give it a name.")
                return owl.DisjointUnion(str(self.class_(subject)), self.many(value, self.class_))
            case "hasKey":
                return owl.HasKey(self.class_(subject), self.many(value, self.property))
            case "sameAs" | "differentFrom":
                build = owl.SameIndividuals if predicate == "sameAs" else owl.DifferentIndividuals
                return build(ordered(map(self.individual, (subject, value))))
        return None

    def _of_property(self, subject: str, predicate: str, value: Term) -> owl.Axiom | None:
        if self.kinds.properties.get(subject) is ANNOTATION:
            if predicate in ("subPropertyOf", "equivalentProperty", "domain", "range"):
                return None
        elif predicate == "subPropertyOf" and self.kinds.properties.get(value) is ANNOTATION:
            return None
        match predicate:
            case "domain":
                return owl.Domain(self.property(subject), self.class_(value))
            case "range":
                property = self.property(subject)
                return owl.Range(property, self.expression(value, self.is_data(property)))
            case "inverseOf" if is_blank(subject):
                self.property(subject)  # an expression, not an axiom
                return None
            case "inverseOf":
                return owl.InverseProperties(*ordered(map(self.link, (subject, value))))
            case "propertyChainAxiom":
                if chain := tuple(map(self.link, self.graph.members(value))):
                    return owl.SubPropertyOf(chain, self.link(subject))
                raise self.graph.node_error(subject, "has an empty chain. Fill or remove it.")
        first, second = self._of_one_kind([subject, value])
        if predicate == "subPropertyOf":
            return owl.SubPropertyOf((first,), second)
        equivalent = predicate == "equivalentProperty"
        return (owl.EquivalentProperties if equivalent else owl.DisjointProperties)(
            ordered((first, second))
        )

    def _of_node(self, node: str, type: str) -> owl.Axiom:
        """An axiom that is a node of its own."""
        graph = self.graph
        self.read.add(node)
        if type == "Imp":
            return swrl.read_rule(self, node)
        if type == "NegativePropertyAssertion":
            source = self.individual(graph.one(node, OWL + "sourceIndividual"))
            property = self.property(graph.one(node, OWL + "assertionProperty"))
            if self.is_data(property):
                value = self.literal(graph.one(node, OWL + "targetValue"))
                return owl.PropertyAssertion(source, str(property), value, negative=True)
            target = self.individual(graph.one(node, OWL + "targetIndividual"))
            if isinstance(property, owl.Inverse):
                source, property, target = target, property.property, source
            return owl.PropertyAssertion(source, property, target, negative=True)
        key = "distinctMembers" if graph.values(node, OWL + "distinctMembers") else "members"
        head = graph.one(node, OWL + key)
        if type == "AllDifferent":
            return owl.DifferentIndividuals(self.many(head, self.individual))
        if type == "AllDisjointClasses":
            return owl.DisjointClasses(self.many(head, self.class_))
        return owl.DisjointProperties(ordered(self._of_one_kind(graph.members(head))))

    def _of_one_kind(self, nodes: Sequence[Term]) -> list[owl.Property]:
        properties = [self.property(node) for node in nodes]
        if len(set(map(self.is_data, properties))) > 1:
            names = " and ".join(map(self.graph.show, nodes[1:]))
            trouble = f"is tied to {names}, but data and object properties do not mix."
            raise self.graph.node_error(nodes[0], f"{trouble} Declare them alike.")
        return properties

    def _unknown(self, triple: Triple, term: str, known: Iterable[str]) -> InputError:
        show = self.graph.names.short
        near = suggest(show(term), map(show, known)) or " Remove it, or use a term of your own."
        return self.graph.error(triple, f"{show(term)} has no meaning here in OWL 2.{near}")


def _definition(name: owl.Expression, definition: owl.Expression, data: bool) -> owl.Axiom:
    if data:
        return owl.DatatypeDefinition(str(name), definition)
    return owl.EquivalentClasses(ordered((name, definition)))


def _labels(annotations: Mapping[str, Mapping[str, Sequence[Term]]]) -> dict[str, str]:
    """One label for each entity: in no language, else in English, else the first by language."""

    def rank(label: Literal) -> tuple[bool, str, str]:
        return label.language[:2] not in ("", "en"), label.language, label.lexical

    labels = {}
    for subject, said in annotations.items():
        values = said.get(LABEL) or said.get(SKOS + "prefLabel", ())
        if texts := [value for value in values if isinstance(value, Literal)]:
            labels[subject] = min(texts, key=rank).lexical
    return labels


def _note_undeclared(reader: ExpressionReader) -> None:
    """A misspelt name looks like an undeclared one, so say which were taken from their use."""
    declared, short = reader.kinds.declared, reader.graph.names.short
    kinds = (Kind.CLASS, OBJECT, DATA)
    found = {name for kind in kinds for name in reader.used[kind] - declared[kind]}
    if names := sorted(short(name) for name in found if not is_reserved(name)):
        log.warning(
            "The ontology uses %s without a declaration: %s. Check the spelling.",
            counted(len(names), "class or property", "classes or properties"),
            ", ".join(names[:8]) + (", …" if len(names) > 8 else ""),
        )
