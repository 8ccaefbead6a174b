"""Collects what an OWL/XML, functional or Manchester file says, as the triples of its RDF form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from ontomine.base.errors import InputError, suggest
from ontomine.base.terms import OWL, RDF, RDFS, TYPE, XSD, Literal, Term, Triple, is_blank
from ontomine.ontology.axioms import Axiom
from ontomine.ontology.model import Ontology
from ontomine.ontology.reserved import ONTOLOGY, SWRL, SWRLB, Kind, is_reserved
from ontomine.ontology.writing import AxiomWriter
from ontomine.store.convert import from_oxigraph, to_oxigraph
from ontomine.store.files import Document, blank_stem

_PREDECLARED = {"rdf": RDF, "rdfs": RDFS, "xsd": XSD, "owl": OWL, "swrl": SWRL, "swrlb": SWRLB}


@dataclass(frozen=True)
class Annotation:
    property: str
    value: Term
    annotations: Sequence["Annotation"] = ()


class DocumentBuilder:
    def __init__(self, content: bytes, place: object) -> None:
        self.place = place
        self.line = 1  # where the parser is
        self.prefixes: dict[str, str] = {}
        self.declared: dict[Kind, set[str]] = {kind: set() for kind in Kind}
        stem = blank_stem(content)
        self._blanks = (f"{stem}{number}" for number in count())
        self._anonymous: dict[str, str] = {}
        self._triples: list[Triple] = []
        self._axioms: list[tuple[Axiom, Sequence[Annotation]]] = []

    def error(self, message: str, kind: type[InputError] = InputError) -> InputError:
        return kind(message, self.place, self.line)

    def iri(self, text: str) -> str:
        try:
            return str(to_oxigraph(text).value)
        except ValueError as error:
            raise self.error(f"<{text}> is not a full IRI ({error}). Correct it.") from None

    def expand(self, name: str) -> str:
        """The IRI or the anonymous individual that a prefixed name stands for."""
        if is_blank(name):
            return self._anonymous.get(name) or self._anonymous.setdefault(name, next(self._blanks))
        prefix, local = name.split(":", 1) if ":" in name else ("", name)
        namespace = self.prefixes.get(prefix, _PREDECLARED.get(prefix))
        if namespace is None:
            near = suggest(prefix + ":", (known + ":" for known in self.prefixes)) if prefix else ""
            raise self.error(f"The prefix of '{name}' is unknown.{near or ' Declare it.'}")
        return self.iri(namespace + re.sub(r"\\(.)", r"\1", local))

    def literal(self, text: str, datatype: str = "", language: str = "") -> Literal:
        if not language:
            return Literal(text, datatype or XSD + "string")
        try:
            tagged = from_oxigraph(to_oxigraph(Literal(text, language=language)))
        except ValueError:
            raise self.error(f"'{language}' is not a language tag. Correct it.") from None
        assert isinstance(tagged, Literal)
        return tagged

    def header(self, iri: str | None, version: str | None) -> str:
        ontology = iri or next(self._blanks)
        self.state((ontology, TYPE, ONTOLOGY))
        if version:
            self.state((ontology, OWL + "versionIRI", version))
        return ontology

    def declare(self, name: str, kind: Kind, annotations: Sequence[Annotation] = ()) -> None:
        if annotations or not (name in self.declared[kind] or is_reserved(name) or is_blank(name)):
            self.declared[kind].add(name)
            self.state((name, TYPE, kind.value), annotations)

    def axiom(self, axiom: Axiom, annotations: Sequence[Annotation] = ()) -> None:
        self._axioms.append((axiom, annotations))

    def state(
        self, triple: Triple, annotations: Sequence[Annotation] = (), of: str = "Axiom"
    ) -> None:
        self._triples.append(triple)
        if annotations:
            copy = next(self._blanks)
            self._triples.append((copy, TYPE, OWL + of))
            for role, term in zip(("Source", "Property", "Target"), triple, strict=True):
                self._triples.append((copy, f"{OWL}annotated{role}", term))
            self.annotate(copy, annotations)

    def annotate(
        self, subject: str, annotations: Sequence[Annotation], of: str = "Annotation"
    ) -> None:
        for annotation in annotations:
            self.declare(annotation.property, Kind.ANNOTATION_PROPERTY)
            self.state((subject, annotation.property, annotation.value), annotation.annotations, of)

    def document(self) -> Document:
        entities = Ontology(
            classes=frozenset(self.declared[Kind.CLASS]),
            datatypes=frozenset(self.declared[Kind.DATATYPE]),
            object_properties=frozenset(self.declared[Kind.OBJECT_PROPERTY]),
            data_properties=frozenset(self.declared[Kind.DATA_PROPERTY]),
        )
        for axiom, annotations in self._axioms:
            writer = AxiomWriter(axiom, entities)
            self._triples += writer.parts
            for triple in writer.main:
                self.state(triple, () if writer.node else annotations)
            if writer.node:
                self.annotate(writer.node, annotations)
        prefixes = {p: namespace for p, namespace in sorted(self.prefixes.items()) if p != "xml"}
        return Document(list(dict.fromkeys(self._triples)), prefixes)
