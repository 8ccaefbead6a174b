"""What the data imply and the ontology does not, as axioms for an engineer to review."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from ontomine.base import xsd
from ontomine.base.terms import MINE, OWL, RDFS, TYPE, Literal, Triple
from ontomine.mining.logic import Logic
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.ontology.walk import entities
from ontomine.ontology.writing import AxiomWriter, entities_by_kind
from ontomine.store.embedded import graph_name

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner

Sets = list[list[int]]


@dataclass(frozen=True)
class Candidate:
    """Without the attributes that the rest entail. No conclusion says that nobody is like this."""

    premise: tuple[int, ...]
    conclusion: tuple[int, ...]
    count: int


def candidates(
    premises: Sets, conclusions: Sets, counts: Sequence[int], logic: Logic
) -> list[Candidate | None]:
    """For each implication; None where the ontology entails it."""
    entailed = logic.follows_each(premises)
    new = {
        n: left
        for n, conclusion in enumerate(conclusions)
        if (left := [attribute for attribute in conclusion if attribute not in entailed[n]])
    }
    needed = _irredundant([premises[n] for n in new], [[]] * len(new), logic)
    said = _irredundant([left if counts[n] else [] for n, left in new.items()], needed, logic)
    found: list[Candidate | None] = [None] * len(premises)
    for n, premise, conclusion in zip(new, needed, said, strict=True):
        found[n] = Candidate(tuple(premise), tuple(conclusion), counts[n])
    return found


def _irredundant(sets: Sets, given: Sets, logic: Logic) -> Sets:
    """The signature lists offers before their groups and features, so the offers stay."""
    alone = cache(lambda attribute: logic.follows([attribute]))
    kept = [list(each) for each in sets]
    for each in kept:  # most of what goes follows from one other attribute
        for attribute in each[::-1]:
            if any(attribute in alone(other) for other in each if other != attribute):
                each.remove(attribute)
    for place in reversed(range(max(map(len, kept), default=0))):
        asked = [n for n, each in enumerate(kept) if place < len(each)]
        others = [[*given[n], *kept[n][:place], *kept[n][place + 1 :]] for n in asked]
        for n, entailed in zip(asked, logic.follows_each(others), strict=True):
            if kept[n][place] in entailed:
                del kept[n][place]
    return kept


class Axioms:
    """Writes candidates with the terms of the user's own ontology."""

    def __init__(self, reasoner: "Reasoner", stated: Ontology, subscriber: str) -> None:
        self.reasoner, self.ontology, self.subscriber = reasoner, reasoner.ontology, subscriber
        self.known = {attribute.iri for attribute in reasoner.attributes} | self.ontology.classes
        self.scaled = {  # these classes exist only during a run, so their definitions stand in
            name: next(operand for operand in axiom.operands if operand != name)
            for axiom in self.ontology.axioms
            if isinstance(axiom, owl.EquivalentClasses) and len(axiom.operands) == 2
            for name in axiom.operands
            if isinstance(name, str) and name not in stated.classes
        }

    def axiom(self, premise: Sequence[str], conclusion: Sequence[str]) -> owl.SubClassOf | None:
        """None if it has an attribute that a context query made, of which OWL cannot speak."""
        if not self.known.issuperset([*premise, *conclusion]):
            return None
        narrow = _all([self.subscriber, *map(self.expression, premise)])
        wide = _all(map(self.expression, conclusion)) if conclusion else owl.NOTHING
        return owl.SubClassOf(narrow, wide)

    def expression(self, iri: str) -> owl.Expression:
        return self.scaled.get(iri) or self.reasoner.questions.expression(iri)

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


def _all(operands: Iterable[owl.Expression]) -> owl.Expression:
    distinct = tuple(dict.fromkeys(operands))
    return distinct[0] if len(distinct) == 1 else owl.And(distinct)
