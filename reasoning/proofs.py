"""Why an attribute is true of a subscriber, from its cells through axioms; or what is missing."""

from __future__ import annotations

import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ontomine.base.errors import InputError
from ontomine.base.terms import TYPE, Names, local_name
from ontomine.cases import bits
from ontomine.cases.records import Cases
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Axiom, Expression
from ontomine.ontology.model import Ontology
from ontomine.reasoning.assumptions import assumed
from ontomine.reasoning.contradictions import SOMEONE, conflict, spell
from ontomine.reasoning.justification import assertions, justify, justify_with_hermit
from ontomine.reasoning.lacks import Lack, Lacks
from ontomine.reasoning.steps import Case, Step, arrange

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner

__all__ = ["Proof", "explain_attribute", "explain_conflict", "link_axioms", "spell"]

Search = Callable[[Ontology, Sequence[Axiom], str, Expression], list[Axiom] | None]
Verdict = typing.Literal["true", "false", "unknown", "inconsistent"]


@dataclass(frozen=True)
class Proof:
    individual: str
    id: str
    attribute: str | None
    verdict: Verdict
    steps: tuple[Step, ...] = ()  # to the attribute or the contradiction; or to what is in the way
    missing: tuple[Lack, ...] = ()

    @property
    def cells(self) -> list[Axiom]:
        return [step.fact for step in self.steps if step.fact and step.source == "cell"]

    @property
    def closure(self) -> list[Axiom]:
        return [step.fact for step in self.steps if step.fact and step.source == "closure"]

    @property
    def axioms(self) -> list[Axiom]:
        return list(dict.fromkeys(axiom for step in self.steps for axiom in step.axioms))

    def lines(self, names: Names) -> list[str]:
        names = self._naming(names)
        if self.attribute is None or self.verdict == "inconsistent":
            lines = [f"{self.id} contradicts the ontology, and is set aside."]
        else:
            lines = [f"{names.label(self.attribute)} is {self.verdict} for {self.id}."]
        lines += ["  " * (lack.depth + 1) + lack.text(names) for lack in self.missing]
        lines += ["  What is in the way:"] if self.missing and self.steps else []
        width = len(str(len(self.steps)))
        for number, step in enumerate(self.steps, 1):
            fact, *because = step.lines(names)
            lines.append(f"  {number:{width}}. {fact}")
            lines += [" " * (width + 6) + line for line in because]
        return lines

    def rows(self, names: Names) -> list[dict[str, object]]:
        names = self._naming(names)
        said: list[tuple[str, str, list[str]]] = [
            (lack.text(names), "missing", []) for lack in self.missing
        ] + [
            (step.statement(names), step.source, [spell(axiom, names) for axiom in step.axioms])
            for step in self.steps
        ]
        return [
            {"step": number, "fact": fact, "source": source, "because": because}
            for number, (fact, source, because) in enumerate(said, 1)
        ]

    def _naming(self, names: Names) -> Names:
        id = local_name(self.id) if self.id == self.individual else self.id
        return Names(names.prefixes, {self.individual: id, **names.labels})


def explain_attribute(reasoner: Reasoner, cases: Cases, attribute: str, row: int = 0) -> Proof:
    """The reasoner's verdict on one row, with a minimal proof of it."""
    ontology, one = reasoner.ontology, _only(cases, row)
    numbers = {each.iri: number for number, each in enumerate(reasoner.attributes)}
    if attribute not in numbers:
        name = ontology.names.short(attribute)
        raise InputError(f"{name} is not an attribute. Name an offer or a class of subscribers.")
    entailment, case = reasoner.entail(one), _case(reasoner, one)
    set_aside = any(finding.cause.severity == "Violation" for finding in entailment.findings)
    if set_aside and (found := _conflict(case, one)):
        return replace(found, attribute=attribute)
    held = bits.unpack(entailment.true, 1)[:, 0]
    true = {iri for iri, number in numbers.items() if held[number]}
    unknown = {reasoner.attributes[n].iri for n, rows in entailment.unknown.items() if rows.any()}
    case = replace(case, closure=assumed(reasoner, one, true | unknown))
    id, meaning = one.ids[0].as_py(), _meaning(reasoner, attribute, case.cells)
    if attribute in true:
        proved = _prove(case, meaning, justify) or _prove(case, meaning, justify_with_hermit)
        if not proved:
            raise InputError("No proof was found. Compare with `ontomine reason --verify`.")
        return Proof(case.individual, id, attribute, "true", proved)
    lacks = Lacks(case, reasoner.signature, meaning, true, unknown)
    missing = lacks.of(attribute)
    steps = dict.fromkeys(
        step for obstacle in lacks.obstacles for step in _prove(case, obstacle, justify)
    )
    verdict: Verdict = "unknown" if attribute in unknown else "false"
    return Proof(case.individual, id, attribute, verdict, tuple(steps), tuple(missing))


def explain_conflict(reasoner: Reasoner, cases: Cases, row: int = 0) -> Proof | None:
    """The cells and axioms that make a row inconsistent; None if it is consistent."""
    one = _only(cases, row)
    if any(finding.cause.severity == "Violation" for finding in reasoner.entail(one).findings):
        return _conflict(_case(reasoner, one), one)
    return None


def link_axioms(reasoner: Reasoner, offers: Sequence[str], attribute: str) -> list[Axiom] | None:
    """A minimal set of axioms by which whoever holds these offers has the attribute, if they do."""
    record = [(reasoner.signature.offers[offer].property, offer) for offer in offers]
    ontology = reasoner.ontology
    held = assertions(ontology, SOMEONE, record)
    cells = [*held, owl.ClassAssertion(SOMEONE, reasoner.subscriber or owl.THING)]
    meaning = _meaning(reasoner, attribute, cells)
    # By the offers alone if they are enough, and not by what is true of every subscriber.
    axioms = justify(ontology, held, SOMEONE, meaning)
    if axioms is None:
        axioms = justify(ontology, cells, SOMEONE, meaning)
    if axioms is None and reasoner.beyond:
        axioms = justify_with_hermit(ontology, cells, SOMEONE, meaning)
    return axioms and [axiom for axiom in axioms if axiom not in cells]


def _only(cases: Cases, row: int) -> Cases:
    return cases.select(np.arange(len(cases)) == row)


def _case(reasoner: Reasoner, one: Cases) -> Case:
    individual = one.naming.iri(one.ids[0].as_py())
    cells = assertions(reasoner.ontology, individual, one.record(0))
    return Case(reasoner.ontology, individual, cells, (), one.origin.columns)


def _conflict(case: Case, one: Cases) -> Proof | None:
    axioms = conflict(case.ontology, case.individual, one.record(0))
    if axioms is None:
        return None
    return Proof(
        case.individual, one.ids[0].as_py(), None, "inconsistent", arrange(case, axioms, None)
    )


def _meaning(reasoner: Reasoner, attribute: str, cells: Sequence[Axiom]) -> Expression:
    """The class that an attribute stands for. An offer or a group stands for holding one."""
    offers = reasoner.signature.offers
    links = {offer.property for offer in offers.values()} - {TYPE}
    links |= {
        c.property for c in cells if isinstance(c, owl.PropertyAssertion) and c.value in offers
    }
    if attribute in reasoner.questions.links:
        return owl.Or(tuple(owl.HasValue(link, attribute) for link in sorted(links)))
    if attribute in reasoner.questions.groups:
        return owl.Or(tuple(owl.Some(link, attribute) for link in sorted(links)))
    return attribute


def _prove(case: Case, goal: Expression, search: Search) -> tuple[Step, ...]:
    """With closure only if it is needed. There are no steps if the search finds no proof."""
    for given in [case.cells, *([[*case.cells, *case.closure]] if case.closure else [])]:
        if (axioms := search(case.ontology, given, case.individual, goal)) is not None:
            return arrange(case, axioms, goal)
    return ()
