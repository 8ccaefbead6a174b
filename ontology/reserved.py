"""The reserved vocabulary of OWL 2 in RDF (https://www.w3.org/TR/owl2-mapping-to-rdf/)."""

from enum import StrEnum
from typing import Any

from ontomine.base.terms import MINE, OWL, PROV, RDF, RDFS, SH, SKOS, XSD

SWRL = "http://www.w3.org/2003/11/swrl#"
SWRLB = "http://www.w3.org/2003/11/swrlb#"
BUILT_INS = (SWRLB, "http://swrl.stanford.edu/", "http://sqwrl.stanford.edu/")
FIRST, REST, NIL = RDF + "first", RDF + "rest", RDF + "nil"
LITERAL = RDFS + "Literal"
ONTOLOGY, IMPORTS = OWL + "Ontology", OWL + "imports"
SAME_AS, DIFFERENT_FROM = OWL + "sameAs", OWL + "differentFrom"


class Kind(StrEnum):
    """Each value is the type that declares an entity of the kind."""

    CLASS = OWL + "Class"
    DATATYPE = RDFS + "Datatype"
    OBJECT_PROPERTY = OWL + "ObjectProperty"
    DATA_PROPERTY = OWL + "DatatypeProperty"
    ANNOTATION_PROPERTY = OWL + "AnnotationProperty"
    INDIVIDUAL = OWL + "NamedIndividual"


def terms(namespace: str, local_names: str) -> frozenset[str]:
    return frozenset(namespace + name for name in local_names.split())


_CHARACTERISTICS = "Functional InverseFunctional Transitive Symmetric Asymmetric Reflexive"
CHARACTERISTICS: dict[str, Any] = {
    f"{OWL}{kind}Property": kind for kind in (*_CHARACTERISTICS.split(), "Irreflexive")
}
# predicate → (kind of cardinality, whether it is qualified)
CARDINALITIES: dict[str, tuple[Any, bool]] = {
    OWL + "minCardinality": ("min", False),
    OWL + "maxCardinality": ("max", False),
    OWL + "cardinality": ("exactly", False),
    OWL + "minQualifiedCardinality": ("min", True),
    OWL + "maxQualifiedCardinality": ("max", True),
    OWL + "qualifiedCardinality": ("exactly", True),
}
RESTRICTIONS = terms(OWL, "someValuesFrom allValuesFrom hasValue hasSelf") | set(CARDINALITIES)
CONSTRUCTORS = RESTRICTIONS | terms(
    OWL, "intersectionOf unionOf complementOf datatypeComplementOf oneOf withRestrictions"
)
EXPRESSION_PARTS = CONSTRUCTORS | terms(OWL, "onProperty onClass onDataRange onDatatype")
FACETS = terms(RDF, "langRange") | terms(
    XSD,
    "minInclusive minExclusive maxInclusive maxExclusive length minLength maxLength pattern "
    "totalDigits fractionDigits",
)
ANNOTATION_PROPERTIES = terms(RDFS, "label comment seeAlso isDefinedBy") | terms(
    OWL, "versionInfo deprecated priorVersion backwardCompatibleWith incompatibleWith"
)
BUILT_IN_PROPERTIES = {
    **dict.fromkeys(terms(OWL, "topObjectProperty bottomObjectProperty"), Kind.OBJECT_PROPERTY),
    **dict.fromkeys(terms(OWL, "topDataProperty bottomDataProperty"), Kind.DATA_PROPERTY),
    **dict.fromkeys(ANNOTATION_PROPERTIES, Kind.ANNOTATION_PROPERTY),
}
DATATYPES = (
    terms(RDFS, "Literal")
    | terms(OWL, "real rational")
    | terms(RDF, "PlainLiteral XMLLiteral langString HTML JSON")
    | terms(
        XSD,
        "string normalizedString token language Name NCName NMTOKEN boolean decimal integer "
        "double float nonNegativeInteger positiveInteger nonPositiveInteger negativeInteger long "
        "int short byte unsignedLong unsignedInt unsignedShort unsignedByte hexBinary base64Binary "
        "anyURI dateTime dateTimeStamp date time duration dayTimeDuration yearMonthDuration gYear "
        "gYearMonth gMonth gMonthDay gDay QName NOTATION ID IDREF ENTITY anyType anySimpleType",
    )
)
# Undeclared properties from these vocabularies describe an entity, and carry no logic.
DESCRIPTIVE = (
    SKOS, SH, PROV, MINE, "http://purl.org/dc/", "http://purl.org/vocab/vann/",
    "http://datashapes.org/", "http://swrl.stanford.edu/", "http://www.geneontology.org/formats/",
)  # fmt: skip


def is_reserved(iri: str) -> bool:
    return iri.startswith((OWL, RDF, RDFS, XSD, SWRL))
