"""The mine: vocabulary, and results as OWL 2 DL files."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from ontomine.base.terms import TYPE, Literal, Triple, is_blank
from ontomine.ontology.model import Ontology
from ontomine.ontology.reserved import ONTOLOGY, Kind, is_reserved
from ontomine.ontology.writing import entities_by_kind
from ontomine.store import files


def vocabulary() -> list[Triple]:
    """The triples of every `mine*.ttl` beside this module."""
    return list(_vocabulary())


@cache
def _vocabulary() -> dict[Triple, None]:
    paths = sorted(Path(__file__).parent.glob("mine*.ttl"))
    return dict.fromkeys(triple for path in paths for triple in files.parse(path).triples)


def as_owl(triples: Iterable[Triple], ontology_iri: str, ontology: Ontology) -> Iterator[Triple]:
    """The triples under a header, each entity declared before its first use.

    A property that the ontology does not have is an annotation property, so it adds no logic.
    """
    yield ontology_iri, TYPE, ONTOLOGY
    own = entities_by_kind(ontology)
    declared: set[Triple] = {(ontology_iri, TYPE, ONTOLOGY)}
    met: set[str] = set()

    def declare(name: str, default: Kind | None) -> Iterator[Triple]:
        met.add(name)
        if not (is_blank(name) or is_reserved(name)):
            for kind in [k for k, names in own.items() if name in names] or filter(None, [default]):
                if (declaration := (name, TYPE, kind.value)) not in declared:
                    declared.add(declaration)
                    yield declaration

    last_typed = None  # subjects are too many to remember, and come with their triples together
    for triple in triples:
        subject, predicate, value = triple
        if predicate not in met:
            yield from declare(predicate, Kind.ANNOTATION_PROPERTY)
        if isinstance(value, Literal):
            if value.datatype in ontology.datatypes and value.datatype not in met:
                yield from declare(value.datatype, Kind.DATATYPE)
        elif predicate == TYPE and is_reserved(value):
            if triple in declared:
                continue
            if value != Kind.INDIVIDUAL:
                declared.add(triple)
        elif predicate == TYPE:
            if value not in met:
                yield from declare(value, Kind.CLASS)
            if subject != last_typed and not is_blank(subject):
                last_typed = subject
                if (subject, TYPE, Kind.INDIVIDUAL.value) not in declared:
                    yield subject, TYPE, Kind.INDIVIDUAL.value
        elif value not in met and any(value in names for names in own.values()):
            yield from declare(value, None)
        yield triple
