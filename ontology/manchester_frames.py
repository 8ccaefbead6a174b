"""Reads a Manchester syntax file, with the rules and general axioms that Protégé adds to it."""

from collections.abc import Callable, Sequence
from typing import Any

from ontomine.base.errors import suggest
from ontomine.base.terms import RDFS
from ontomine.ontology import axioms as owl
from ontomine.ontology.document import Annotation
from ontomine.ontology.manchester_expressions import ExpressionParser
from ontomine.ontology.reserved import BUILT_INS, CHARACTERISTICS, IMPORTS, Kind, is_reserved
from ontomine.ontology.structure import fact
from ontomine.store.files import Document

Section = Callable[[Any], owl.Axiom]  # reads one item about the frame's subject

_FRAMES = {
    "Class:": Kind.CLASS,
    "Datatype:": Kind.DATATYPE,
    "ObjectProperty:": Kind.OBJECT_PROPERTY,
    "DataProperty:": Kind.DATA_PROPERTY,
    "AnnotationProperty:": Kind.ANNOTATION_PROPERTY,
    "Individual:": Kind.INDIVIDUAL,
}
_OF_ANNOTATION_PROPERTY = {
    "SubPropertyOf:": "subPropertyOf",
    "Domain:": "domain",
    "Range:": "range",
}


def parse(content: bytes, place: object) -> Document:
    return _FrameParser(content, place).document()


class _FrameParser(ExpressionParser):
    def __init__(self, content: bytes, place: object) -> None:
        super().__init__(content, place)
        self._rules: list[tuple[int, owl.SwrlRule]] = []
        expression, property, entity = self.expression, self.property, self.entity
        self._lists: dict[str, Callable[[], owl.Axiom]] = {
            "EquivalentClasses:": lambda: owl.EquivalentClasses(self.separated(expression)),
            "DisjointClasses:": lambda: owl.DisjointClasses(self.separated(expression)),
            "EquivalentProperties:": lambda: owl.EquivalentProperties(self.separated(property)),
            "DisjointProperties:": lambda: owl.DisjointProperties(self.separated(property)),
            "SameIndividual:": lambda: owl.SameIndividuals(self.separated(entity)),
            "DifferentIndividuals:": lambda: owl.DifferentIndividuals(self.separated(entity)),
            "Rule:": self._rule,
        }
        of_property: dict[str, Section] = {
            "Domain:": lambda p: owl.Domain(p, expression()),
            "Range:": lambda p: owl.Range(p, expression()),
            "Characteristics:": self._characteristic,
            "SubPropertyOf:": lambda p: owl.SubPropertyOf((p,), property()),
            "SuperPropertyOf:": lambda p: owl.SubPropertyOf((property(),), p),
            "SubPropertyChain:": lambda p: owl.SubPropertyOf(self.separated(property, "o"), p),
            "EquivalentTo:": lambda p: owl.EquivalentProperties((p, property())),
            "DisjointWith:": lambda p: owl.DisjointProperties((p, property())),
            "InverseOf:": lambda p: owl.InverseProperties(p, property()),
        }
        self._sections: dict[Kind, dict[str, Section]] = {
            Kind.CLASS: {
                "SubClassOf:": lambda c: owl.SubClassOf(c, expression()),
                "SuperClassOf:": lambda c: owl.SubClassOf(expression(), c),
                "EquivalentTo:": lambda c: owl.EquivalentClasses((c, expression())),
                "DisjointWith:": lambda c: owl.DisjointClasses((c, expression())),
                "DisjointUnionOf:": lambda c: owl.DisjointUnion(c, self.separated(expression)),
                "HasKey:": lambda c: owl.HasKey(c, self._key()),
                "Individuals:": lambda c: owl.ClassAssertion(entity(), c),
            },
            Kind.DATATYPE: {"EquivalentTo:": lambda d: owl.DatatypeDefinition(d, expression())},
            Kind.OBJECT_PROPERTY: of_property,
            Kind.DATA_PROPERTY: of_property,
            Kind.ANNOTATION_PROPERTY: {},
            Kind.INDIVIDUAL: {
                "Types:": lambda i: owl.ClassAssertion(i, expression()),
                "Facts:": self._fact,
                "SameAs:": lambda i: owl.SameIndividuals((i, entity())),
                "DifferentFrom:": lambda i: owl.DifferentIndividuals((i, entity())),
            },
        }

    def document(self) -> Document:
        builder = self.builder
        while self.accept("Prefix:"):
            self.prefix()
        self.accept("Ontology:")
        iri, version = (self.name() if self.at_name() else None for _ in range(2))
        header = builder.header(iri, version)
        while self.text:
            if self.accept("Import:"):
                builder.state((header, IMPORTS, self.name()))
            elif self.text == "Annotations:":
                builder.annotate(header, self._annotations())
            elif self.text in _FRAMES:
                self._frame(_FRAMES[self.take()])
            elif self.text in self._lists:
                read, annotations = self._lists[self.take()], self._annotations()
                builder.axiom(read(), annotations)
            else:
                keywords = {*_FRAMES, *self._lists}.union(*self._sections.values()) - {self.text}
                raise self.unexpected("a keyword that fits here", suggest(self.text, keywords))
        self._check_rules()
        return builder.document()

    def _frame(self, kind: Kind) -> None:
        builder, sections = self.builder, self._sections[kind]
        annotations = self._annotations()
        read = {Kind.CLASS: self.expression, Kind.OBJECT_PROPERTY: self.property}
        subject: Any = read.get(kind, self.entity)()
        if isinstance(subject, str):
            builder.declare(subject, kind, annotations)
        while True:
            if self.text == "Annotations:" and isinstance(subject, str):
                builder.annotate(subject, self._annotations(), of="Axiom")
            elif kind is Kind.ANNOTATION_PROPERTY and self.text in _OF_ANNOTATION_PROPERTY:
                predicate = RDFS + _OF_ANNOTATION_PROPERTY[self.take()]
                for notes, value in self.separated(lambda: (self._annotations(), self.entity())):
                    builder.state((subject, predicate, value), notes)
            elif self.text in sections:
                self._section(sections[self.take()], subject)
            else:
                return

    def _section(self, read: Section, subject: Any) -> None:
        for annotations, axiom in self.separated(lambda: (self._annotations(), read(subject))):
            self.builder.axiom(axiom, annotations)

    def _annotations(self) -> Sequence[Annotation]:
        if not self.accept("Annotations:"):
            return ()
        with self.nested():
            return self.separated(self._annotation)

    def _annotation(self) -> Annotation:
        annotations = self._annotations()
        return Annotation(self.entity(), self.value(), annotations)

    def _characteristic(self, property: owl.Property) -> owl.Axiom:
        if self.text not in CHARACTERISTICS.values():
            raise self.unexpected("a characteristic", suggest(self.text, CHARACTERISTICS.values()))
        kind: Any = self.take()
        return owl.Characteristic(kind, property)

    def _fact(self, subject: str) -> owl.Axiom:
        negative = bool(self.accept("not"))
        property = self.property()
        value = self.value() if isinstance(property, str) else self.entity()
        return fact(property, subject, value, negative)

    def _key(self) -> tuple[owl.Property, ...]:
        properties = [self.property()]
        while self.accept(",") or self.at_name():
            properties.append(self.property())
        return tuple(properties)

    def _rule(self) -> owl.SwrlRule:
        line = self.line
        body = () if self.text == "->" else self.separated(self.atom, ",", "^")
        self.expect("->")
        has_head = self.at_name() or self.text in ("(", "{")
        rule = owl.SwrlRule(body, self.separated(self.atom, ",", "^") if has_head else ())
        self._rules.append((line, rule))
        return rule

    def _check_rules(self) -> None:
        """Only a frame tells a class or a property in a rule from a built-in."""
        declared = set().union(*self.builder.declared.values())
        for line, rule in self._rules:
            self.builder.line = line
            for name in (atom.predicate for atom in rule.body + rule.head):
                if isinstance(name, str) and not (
                    name in declared or is_reserved(name) or name.startswith(BUILT_INS)
                ):
                    raise self.builder.error(f"A rule uses <{name}>, which has no frame. Add one.")
