"""What the data imply and the ontology does not, as axioms for an engineer to review."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ontomine.base import xsd
from ontomine.base.terms import MINE, OWL, RDFS, TYPE, Literal, Triple
from ontomine.mining.logic import Logic
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.ontology.signature import Role, Signature
from ontomine.ontology.walk import entities
from ontomine.ontology.writing import AxiomWriter, entities_by_kind
from ontomine.store.embedded import graph_name


@dataclass(frozen=True)
class Candidate:
    """Without the attributes that the rest entail. No conclusion says that nobody is like this."""

    premise: tuple[int, ...]
    conclusion: tuple[int, ...]
    count: int


def candidate(
    premise: Sequence[int], conclusion: Sequence[int], count: int, logic: Logic
) -> Candidate | None:
    """None if the ontology entails the implication."""
    entailed = logic.follows(list(premise))
    new = [attribute for attribute in conclusion if attribute not in entailed]
    if not new:
        return None
    needed = _irredundant(premise, [], logic)
    return Candidate(needed, _irredundant(new, needed, logic) if count else (), count)


def _irredundant(attributes: Sequence[int], given: Sequence[int], logic: Logic) -> tuple[int, ...]:
    """The signature lists offers before their groups and features, so the offers stay."""
    kept = list(attributes)
    for attribute in reversed(attributes):
        others = [other for other in kept if other != attribute]
        if attribute in logic.follows([*given, *others]):
            kept = others
    return tuple(kept)


class Axioms:
    """Writes candidates with the terms of the user's own ontology."""

    def __init__(
        self, ontology: Ontology, stated: Ontology, signature: Signature, subscriber: str
    ) -> None:
        self.ontology, self.signature, self.subscriber = ontology, signature, subscriber
        self.roles = {attribute.iri: attribute.role for attribute in signature.attributes}
        self.scaled = {  # these classes exist only during a run, so their definitions stand in
            name: next(operand for operand in axiom.operands if operand != name)
            for axiom in ontology.axioms
            if isinstance(axiom, owl.EquivalentClasses) and len(axiom.operands) == 2
            for name in axiom.operands
            if isinstance(name, str) and name not in stated.classes and name in self.roles
        }
        self.expression = cache(self._expression)

    def axiom(self, premise: Sequence[str], conclusion: Sequence[str]) -> owl.SubClassOf | None:
        """None if it has an attribute that a context query made, of which OWL cannot speak."""
        if not all(
            iri in self.roles or iri in self.ontology.classes for iri in (*premise, *conclusion)
        ):
            return None
        narrow = _joined(owl.And, [self.subscriber, *map(self.expression, premise)])
        wide = _joined(owl.And, map(self.expression, conclusion)) if conclusion else owl.NOTHING
        return owl.SubClassOf(narrow, wide)

    def _expression(self, iri: str) -> owl.Expression:
        offers, projections = self.signature.offers, self.signature.projections
        if iri in offers and offers[iri].property != TYPE:
            return owl.HasValue(offers[iri].property, iri)
        if self.roles.get(iri) == Role.GROUP:
            links = {offers[o].property for o, given in projections.items() if iri in given}
            if links and TYPE not in links:
                return _joined(owl.Or, (owl.Some(link, iri) for link in sorted(links)))
        return self.scaled.get(iri, iri)

    def triples(
        self, axioms: Sequence[tuple[owl.SubClassOf, str, int]], size: int
    ) -> Iterator[Triple]:
        """An ontology of the axioms, each with its label, count and support."""
        yield graph_name("candidate-axioms"), TYPE, OWL + "Ontology"
        used = {name for axiom, _, _ in axioms for name in entities(axiom)}
        for kind, names in entities_by_kind(self.ontology).items():
            for name in sorted(names & used):
                yield name, TYPE, kind.value
        yield from (
            (MINE + name, TYPE, OWL + "AnnotationProperty") for name in ("count", "support")
        )
        for number, (axiom, label, count) in enumerate(axioms):
            writer, node = AxiomWriter(axiom, self.ontology), f"_:candidate{number}"
            yield from writer.main + writer.parts
            yield node, TYPE, OWL + "Axiom"
            for part, term in zip(("Source", "Property", "Target"), writer.main[0], strict=True):
                yield node, f"{OWL}annotated{part}", term
            yield node, RDFS + "comment", Literal(label)
            yield node, MINE + "count", xsd.literal(count)
            yield node, MINE + "support", xsd.literal(count / size)


def _joined(kind: type[owl.And | owl.Or], operands: Iterable[owl.Expression]) -> owl.Expression:
    distinct = tuple(dict.fromkeys(operands))
    return distinct[0] if len(distinct) == 1 else kind(distinct)
