"""Reads OWL/XML (https://www.w3.org/TR/owl2-xml-serialization/)."""

import re
from urllib.parse import urljoin

from ontomine.base.errors import LimitError
from ontomine.base.terms import RDF
from ontomine.ontology.document import DocumentBuilder
from ontomine.ontology.structure import Argument, Element, add_ontology
from ontomine.store.files import Document
from ontomine.store.plain_xml import GuardedParser
from ontomine.store.syntax import MAX_DEPTH

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")


def parse(content: bytes, place: object) -> Document:
    parser = _Parser(DocumentBuilder(content, place))
    parser.feed(content)
    return add_ontology(parser.root, parser.builder)


class _Parser(GuardedParser):
    def __init__(self, builder: DocumentBuilder) -> None:
        super().__init__(builder.place)
        self.builder = builder
        self.root = Element("Ontology", [], 1)
        self._open: list[tuple[Element, dict[str, str]]] = []
        self._text: list[str] = []
        self._base = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.builder.line = self.line
        if len(self._open) > 2 * MAX_DEPTH:  # this guards the stack; the RDF reader counts exactly
            message = f"Expressions nest past the limit of {MAX_DEPTH}. Name their parts."
            raise self.builder.error(message, LimitError)
        if not self._open:
            self._base = attributes.get("xml:base") or attributes.get("ontologyIRI", "")
        element = Element(tag.rpartition(":")[2], [], self.line) if self._open else self.root
        for key in ("ontologyIRI", "versionIRI", "IRI", "facet"):
            if key in attributes and element.name != "Prefix":
                element.arguments.append(self._resolve(attributes[key]))
        if "abbreviatedIRI" in attributes:
            element.arguments.append(self.builder.expand(attributes["abbreviatedIRI"]))
        if (count := attributes.get("cardinality", "").strip()).isdecimal() and len(count) < 10:
            element.arguments.append(int(count))
        self._open.append((element, attributes))
        self._text.clear()

    def text(self, text: str) -> None:
        self._text.append(text)

    def end(self, tag: str) -> None:
        element, attributes = self._open.pop()
        if self._open:
            self._open[-1][0].arguments.extend(
                self._meaning(element, attributes, "".join(self._text))
            )
        self._text.clear()

    def _meaning(self, element: Element, attributes: dict[str, str], text: str) -> list[Argument]:
        """What stands for the element in functional syntax."""
        builder = self.builder
        match element.name:
            case "Prefix":
                builder.prefixes[attributes.get("name", "")] = self._resolve(
                    attributes.get("IRI", "")
                )
                return []
            case "IRI":
                return [self._resolve(text.strip())]
            case "AbbreviatedIRI":
                return [builder.expand(text.strip())]
            case "Import":
                element.arguments.append(self._resolve(text.strip()))
            case "AnonymousIndividual":
                return [builder.expand("_:" + attributes.get("nodeID", ""))]
            case "FacetRestriction":
                return element.arguments
            case "Literal":
                datatype = attributes.get("datatypeIRI", "")
                plain = datatype in ("", RDF + "PlainLiteral")
                datatype = "" if plain else self._resolve(datatype)
                return [builder.literal(text, datatype, attributes.get("xml:lang", ""))]
        return [element]

    def _resolve(self, reference: str) -> str:
        """Protégé shortens an IRI by cutting off the base as text, even before a slash."""
        prefix, _, rest = reference.partition(":")
        if rest and not rest.startswith("/") and prefix in {"owl", *self.builder.prefixes}:
            return self.builder.expand(reference)  # as Horned-OWL writes
        if _SCHEME.match(reference):
            return self.builder.iri(reference)
        if reference.startswith(("./", "../")):
            return self.builder.iri(urljoin(self._base, reference))
        base = self._base.partition("#")[0] if reference.startswith("#") else self._base
        return self.builder.iri(base + reference)
