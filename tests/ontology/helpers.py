from pathlib import Path

from ontomine.base.terms import STANDARD_PREFIXES
from ontomine.ontology.loading import load, read_document
from ontomine.ontology.reading import read_ontology
from ontomine.ontology.reserved import SWRL, SWRLB

EVERY_CONSTRUCT = Path(__file__).parent / "every_construct"
E = "https://example.org/t#"
PREFIXES = {"": E, **STANDARD_PREFIXES, "swrl": SWRL, "swrlb": SWRLB}
HEADER = "".join(f"@prefix {prefix}: <{iri}> . " for prefix, iri in PREFIXES.items())


def from_text(text):
    document = read_document(text.encode(), "test.owl")
    return read_ontology(document.triples, document.prefixes)


def from_turtle(body):
    return from_text(HEADER + body)


def from_source(source, **options):
    loaded = load([source], **options)
    return read_ontology(loaded.triples, loaded.prefixes, loaded.locate)
