"""The constructs of OWL 2, as functional syntax and OWL/XML both name and nest them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ontomine.base.errors import suggest
from ontomine.base.terms import RDFS, Literal, Term, is_blank
from ontomine.ontology import axioms as owl
from ontomine.ontology.document import Annotation, DocumentBuilder
from ontomine.ontology.reserved import (
    CHARACTERISTICS,
    DIFFERENT_FROM,
    IMPORTS,
    SAME_AS,
    Kind,
)
from ontomine.store.files import Document


@dataclass
class Element:
    name: str
    arguments: list["Argument"]
    line: int


Argument = Element | Term | int

# What each letter in a signature stands for. The last may be repeated (*) or left out (?).
_SORTS = {
    "C": "a class", "D": "a data range", "O": "an object property", "P": "a data property",
    "A": "an annotation property", "I": "an individual", "L": "a literal", "N": "a number",
    "U": "an IRI", "V": "an IRI or a literal", "H": "an object property or a chain",
    "R": "a variable, an individual or a literal", "T": "an atom", "B": "a rule's Body or Head",
    "K": "a property", "X": "an axiom",
}  # fmt: skip
_ENTITIES = {
    "Class": "C", "Datatype": "D", "ObjectProperty": "O", "DataProperty": "P",
    "AnnotationProperty": "A", "NamedIndividual": "I",
}  # fmt: skip
_KINDS = dict(zip("CDOPAI", Kind, strict=True))
_ALSO_FITS = {"H": "O", "R": "IL", "V": "IL", "U": "I", "K": "OP"}


def _all(build: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *operands: build(operands)


def _cardinality(kind: Any, count: int, property: Any, filler: Any = owl.THING) -> owl.Cardinality:
    return owl.Cardinality(kind, count, property, filler)


def _atom(predicate: Any, *arguments: Any) -> owl.Atom:
    return owl.Atom(predicate, arguments)


def _subproperty(narrow: Any, wide: Any) -> owl.SubPropertyOf:
    return owl.SubPropertyOf(narrow if isinstance(narrow, tuple) else (narrow,), wide)


def fact(property: owl.Property, subject: str, value: Any, negative: bool = False) -> owl.Axiom:
    if isinstance(property, owl.Inverse):
        return owl.PropertyAssertion(value, property.property, subject, negative)
    return owl.PropertyAssertion(subject, property, value, negative)


def _constructs() -> dict[str, tuple[str, str, Callable[..., Any]]]:
    """name → its sort, the sorts of its arguments, and what builds it."""
    table: dict[str, tuple[str, str, Callable[..., Any]]] = {
        "ObjectInverseOf": ("O", "O", lambda p: getattr(p, "property", None) or owl.Inverse(p)),
        "ObjectPropertyChain": ("H", "OO*", _all(tuple)),
        "ObjectHasSelf": ("C", "O", owl.HasSelf),
        "DatatypeRestriction": (
            "D",
            "DV*",
            lambda d, *f: owl.Facets(d, tuple(zip(f[::2], f[1::2], strict=True))),
        ),
        "SubClassOf": ("X", "CC", owl.SubClassOf),
        "EquivalentClasses": ("X", "CC*", _all(owl.EquivalentClasses)),
        "DisjointClasses": ("X", "CC*", _all(owl.DisjointClasses)),
        "DisjointUnion": ("X", "CC*", lambda whole, *parts: owl.DisjointUnion(whole, parts)),
        "SubObjectPropertyOf": ("X", "HO", _subproperty),
        "SubDataPropertyOf": ("X", "PP", _subproperty),
        "InverseObjectProperties": ("X", "OO", owl.InverseProperties),
        "FunctionalDataProperty": ("X", "P", partial(owl.Characteristic, "Functional")),
        "DatatypeDefinition": ("X", "DD", owl.DatatypeDefinition),
        "HasKey": ("X", "CK*", lambda keyed, *properties: owl.HasKey(keyed, properties)),
        "ClassAssertion": ("X", "CI", lambda type, member: owl.ClassAssertion(member, type)),
        "SameIndividual": ("X", "II*", _all(owl.SameIndividuals)),
        "DifferentIndividuals": ("X", "II*", _all(owl.DifferentIndividuals)),
        "DLSafeRule": ("X", "BB", owl.SwrlRule),
        "Body": ("B", "T*", _all(tuple)),
        "Head": ("B", "T*", _all(tuple)),
        "Variable": ("R", "U", owl.Variable),
        "ClassAtom": ("T", "CR", _atom),
        "DataRangeAtom": ("T", "DR", _atom),
        "BuiltInAtom": ("T", "UR*", _atom),
        "SameIndividualAtom": ("T", "RR", partial(_atom, SAME_AS)),
        "DifferentIndividualsAtom": ("T", "RR", partial(_atom, DIFFERENT_FROM)),
    }
    for kind in CHARACTERISTICS.values():
        table[f"{kind}ObjectProperty"] = ("X", "O", partial(owl.Characteristic, kind))
    for side, property, filler, value in (("Object", "O", "C", "I"), ("Data", "P", "D", "L")):
        table |= {
            f"{side}IntersectionOf": (filler, f"{filler}*", _all(owl.And)),
            f"{side}UnionOf": (filler, f"{filler}*", _all(owl.Or)),
            f"{side}ComplementOf": (filler, filler, owl.Not),
            f"{side}OneOf": (filler, f"{value}*", _all(owl.OneOf)),
            f"{side}SomeValuesFrom": ("C", property + filler, owl.Some),
            f"{side}AllValuesFrom": ("C", property + filler, owl.Only),
            f"{side}HasValue": ("C", property + value, owl.HasValue),
            f"Equivalent{side}Properties": ("X", f"{property}*", _all(owl.EquivalentProperties)),
            f"Disjoint{side}Properties": ("X", f"{property}*", _all(owl.DisjointProperties)),
            f"{side}PropertyDomain": ("X", f"{property}C", owl.Domain),
            f"{side}PropertyRange": ("X", property + filler, owl.Range),
            f"{side}PropertyAssertion": ("X", f"{property}I{value}", fact),
            f"Negative{side}PropertyAssertion": (
                "X",
                f"{property}I{value}",
                partial(fact, negative=True),
            ),
            f"{side}PropertyAtom": ("T", f"{property}RR", _atom),
        }
        for word, kind in (("Min", "min"), ("Max", "max"), ("Exact", "exactly")):
            signature = f"N{property}{filler}?"
            table[f"{side}{word}Cardinality"] = ("C", signature, partial(_cardinality, kind))
    return table


_CONSTRUCTS = _constructs()
# name → the sorts of its arguments, and the predicate of its triple
_ANNOTATION_AXIOMS = {
    "SubAnnotationPropertyOf": ("AA", RDFS + "subPropertyOf"),
    "AnnotationPropertyDomain": ("AU", RDFS + "domain"),
    "AnnotationPropertyRange": ("AU", RDFS + "range"),
}


def add_ontology(ontology: Element, builder: DocumentBuilder) -> Document:
    reader = _Reader(builder)
    names = [name for name in ontology.arguments[:2] if isinstance(name, str)]
    header = builder.header(*[*names, None, None][:2])
    for element in ontology.arguments[len(names) :]:
        if not isinstance(element, Element):
            raise builder.error(f"Expected an axiom after this line, but found '{element}'.")
        reader.add(element, header)
    return builder.document()


class _Reader:
    def __init__(self, builder: DocumentBuilder) -> None:
        self._builder = builder

    def add(self, element: Element, header: str) -> None:
        builder = self._builder
        builder.line = element.line
        if element.name == "Annotation":
            return builder.annotate(header, [self._annotation(element)])
        annotations = self._take_annotations(element)
        match element.name, element.arguments:
            case "Import", [str(iri)]:
                builder.state((header, IMPORTS, iri))
            case "Declaration", [Element(entity, [str(iri)])] if entity in _ENTITIES:
                builder.declare(iri, _KINDS[_ENTITIES[entity]], annotations)
            case "Import" | "Declaration", _:
                raise builder.error(f"{element.name} takes one entity or IRI. Correct it.")
            case "AnnotationAssertion", _:
                property, subject, value = self._arguments(element, "AUV")
                builder.state((subject, property, value), annotations)
            case name, _ if name in _ANNOTATION_AXIOMS:
                signature, predicate = _ANNOTATION_AXIOMS[name]
                subject, value = self._arguments(element, signature)
                builder.state((subject, predicate, value), annotations)
            case _:
                builder.axiom(self._read(element, "X"), annotations)
        return None

    def _take_annotations(self, element: Element) -> list[Annotation]:
        found = []
        while (
            isinstance(first := next(iter(element.arguments), None), Element)
            and first.name == "Annotation"
        ):
            found.append(self._annotation(first))
            del element.arguments[0]
        return found

    def _annotation(self, element: Element) -> Annotation:
        annotations = self._take_annotations(element)
        property, value = self._arguments(element, "AV")
        return Annotation(property, value, annotations)

    def _arguments(self, element: Element, signature: str) -> list[Any]:
        self._builder.line = element.line
        given = _keyed(element) if element.name == "HasKey" else element.arguments
        sorts = signature.rstrip("*?")
        least = len(sorts) - (sorts != signature)
        if len(given) < least or (len(given) > len(sorts) and not signature.endswith("*")):
            wanted = ", then ".join(_SORTS[sort] for sort in sorts)
            raise self._builder.error(f"{element.name} takes {wanted}. Check its arguments.")
        return [self._read(part, sorts[min(n, len(sorts) - 1)]) for n, part in enumerate(given)]

    def _read(self, part: Argument, sort: str) -> Any:
        """The part, which must be of this sort. A name is declared as what it is used as."""
        builder, fitting = self._builder, sort + _ALSO_FITS.get(sort, "")
        match part:
            case str() if sort not in "LNTBX" and (not is_blank(part) or "I" in fitting):
                if kind := _KINDS.get("O" if sort == "H" else sort):
                    builder.declare(part, kind)
                return part
            case Literal() | int() if ("N" if isinstance(part, int) else "L") in fitting:
                return part
            case Element(name, [str(iri)]) if _ENTITIES.get(name, "?") in fitting:
                return self._read(iri, _ENTITIES[name])
            case Element(name) if name in _CONSTRUCTS and _CONSTRUCTS[name][0] in fitting:
                _, signature, build = _CONSTRUCTS[name]
                arguments = self._arguments(part, signature)
                if name == "DatatypeRestriction" and not _are_facets(arguments[1:]):
                    raise builder.error("Each facet takes an IRI, then a literal. Correct it.")
                return build(*arguments)
        found, near = getattr(part, "lexical", part), ""
        if isinstance(part, Element):
            builder.line, found = part.line, part.name
            near = "" if found in {*_CONSTRUCTS, *_ENTITIES} else suggest(part.name, _CONSTRUCTS)
        raise builder.error(
            f"Expected {_SORTS[sort]}, but found '{found}'.{near or ' Correct it.'}"
        )


def _are_facets(parts: list[Any]) -> bool:
    return [type(part) for part in parts] == [str, Literal] * (len(parts) // 2)


def _keyed(key: Element) -> list[Argument]:
    """Functional syntax brackets a key's object properties, then its data properties."""
    match key.arguments:
        case [keyed, Element("", links), Element("", values)]:
            typed = [("ObjectProperty", p) for p in links] + [("DataProperty", p) for p in values]
            return [
                keyed,
                *(Element(n, [p], key.line) if isinstance(p, str) else p for n, p in typed),
            ]
    return key.arguments
