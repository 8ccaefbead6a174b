"""An ontology with its imports: logical axioms, entities and annotations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ontomine.base.errors import InputError, suggest
from ontomine.base.terms import Names, Term
from ontomine.ontology.axioms import Axiom


@dataclass(frozen=True)
class Ontology:
    axioms: tuple[Axiom, ...] = ()
    classes: frozenset[str] = frozenset()
    object_properties: frozenset[str] = frozenset()
    data_properties: frozenset[str] = frozenset()
    annotation_properties: frozenset[str] = frozenset()
    individuals: frozenset[str] = frozenset()
    datatypes: frozenset[str] = frozenset()
    # subject → annotation property → values
    annotations: Mapping[str, Mapping[str, Sequence[Term]]] = field(default_factory=dict)
    names: Names = field(default_factory=Names)
    iri: str | None = None

    def annotation(self, subject: str, property: str) -> Sequence[Term]:
        return self.annotations.get(subject, {}).get(property, ())

    def resolve(self, name: str, place: object = None) -> str:
        """The IRI of a term that a user typed, which must be an entity of this ontology."""
        iri = self.names.expand(name, place)
        kinds = (self.classes, self.individuals, self.object_properties, self.data_properties)
        if any(iri in kind for kind in (*kinds, self.annotation_properties)):
            return iri
        near = suggest(name, (self.names.short(known) for kind in kinds for known in kind))
        remedy = near or " Declare it there, or correct the name."
        raise InputError(f"{name} is not in the ontology.{remedy}", place)
