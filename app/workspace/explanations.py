"""Answers about one subscriber, offer or attribute."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ontomine.base.errors import InputError, suggest
from ontomine.base.progress import counted
from ontomine.base.terms import Names, local_name
from ontomine.base.text import listed
from ontomine.mining.offers import parts
from ontomine.ontology.axioms import EquivalentClasses
from ontomine.ontology.signature import Attribute, Role
from ontomine.reasoning import proofs
from ontomine.recommending.settings import RecommendingSettings
from ontomine.workspace.recommendations import Model
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace


def named(term: str, among: Sequence[Attribute], names: Names, what: str) -> Attribute:
    """By prefixed name or IRI, or else by a local name or label that only one has."""
    term = term.strip()
    alike = [a for a in among if term in (a.iri, names.short(a.iri), f"<{a.iri}>")]
    alike = alike or [a for a in among if term in (local_name(a.iri), a.label)]
    if len(alike) > 1:
        raise InputError(
            f"'{term}' may be {listed([names.short(a.iri) for a in alike])}. Say which."
        )
    if not alike and term.partition(":")[0] in names.prefixes and ":" in term:
        alike = [a for a in among if a.iri == names.expand(term)]
    if not alike:
        near = suggest(term, (names.short(a.iri) for a in among))
        raise InputError(f"'{term}' is not {what}.{near or ' `ontomine inspect` lists them.'}")
    return alike[0]


def _offer(work: Workspace, term: str) -> Attribute:
    offers = [a for a in work.signature.attributes if a.role == Role.OFFER]
    return named(term, offers, work.names, "an offer")


def _attribute(work: Workspace, term: str) -> Attribute:
    return named(term, work.reasoner.attributes, work.names, "an attribute of subscribers")


def answer(lines: Iterable[str], table: Any = None) -> Result:
    return Result(table, text="\n".join(lines) + "\n")


class Subject:
    """A subscriber of the project, or of the table `others`."""

    def __init__(self, work: Workspace, id: str, others: Any = None) -> None:
        self.work, self.id = work, id
        population = work.population if others is None else work.population_of(others)
        self.case, self.report = population.find(id)

    def attribute(self, term: str) -> Result:
        work = self.work
        proof = proofs.explain_attribute(work.reasoner, self.case, _attribute(work, term).iri)
        lines = [*self._findings(), *proof.lines(work.names)]
        return answer(lines, pa.Table.from_pylist(proof.rows(work.names)))

    def recommendations(self, settings: RecommendingSettings, term: str | None) -> Result:
        from ontomine.recommending.breakdown import Breakdown
        from ontomine.recommending.explanation import SCHEMA, Explanation

        work = self.work
        offer = None if term is None else _offer(work, term)
        if self.report.set_aside:
            conflict = proofs.explain_conflict(work.reasoner, self.case)
            proof = conflict.lines(work.names) if conflict else []
            return answer([*self._findings(), *proof], SCHEMA.empty_table())
        by = Model(work, settings).recommender()
        number = None if offer is None else by.catalogue.number[offer.iri] - by.catalogue.first
        found = Explanation(Breakdown(self.case, by.catalogue), by, work.names, number)
        return answer([*self._findings(), *found.lines()], found.table)

    def _findings(self) -> list[str]:
        aside = f"{self.id} is set aside, so it is in no count and gets no recommendation."
        lines = [aside] if self.report.set_aside else []
        for group in self.report.groups(self.work.names):
            lines += [f"{group.severity}: {group.message}", *(f"  {s}" for s in group.samples)]
        return lines


def of_offer(work: Workspace, term: str) -> Result:
    """What holding it entails, and by which axioms."""
    offer, signature = _offer(work, term), work.signature
    facts = signature.offers[offer.iri]
    text = f"{offer.label} is {'a withdrawn' if facts.withdrawn else 'an'} offer."
    if facts.exclusive:
        text += f" It replaces any other {work.names.label(facts.exclusive)}."
    own = signature.projections.get(offer.iri, frozenset()) - work.reasoner.consequences([])
    given = [attribute for attribute in signature.attributes if attribute.iri in own]
    return _links(work, text, [([offer.iri], attribute) for attribute in given])


def of_attribute(work: Workspace, term: str) -> Result:
    """Who has it, what it rests on, and the axioms by which one choice of offers gives it."""
    attribute, names, context = _attribute(work, term), work.names, work.population.context
    holders = int(context.counts[context.index[attribute.iri]])
    text = f"{attribute.label} ({attribute.role or 'not in the signature'}) is true of {holders:,}"
    text += f" of {counted(context.size, 'subscriber')}."
    if inputs := sorted(map(names.short, work.reasoner.inputs(attribute.iri))):
        text += f" It rests on {listed(inputs)}."
    for axiom in work.ontology.axioms:
        if isinstance(axiom, EquivalentClasses) and attribute.iri in axiom.operands:
            text += f"\n  {proofs.spell(axiom, names)}"
    needed = () if attribute.role == Role.OFFER else parts(work.signature, attribute.iri)
    for number, part in enumerate(needed):
        text += (
            f"\n{'And' if number else 'It needs'} one of: {listed([*map(names.label, part)], 20)}."
        )
    return _links(work, text, [([part[0] for part in needed], attribute)] if needed else [])


def _links(work: Workspace, text: str, links: Sequence[tuple[list[str], Attribute]]) -> Result:
    names, lines, rows = work.names, [text], []
    for offers, attribute in links:
        found = proofs.link_axioms(work.reasoner, offers, attribute.iri) or []
        axioms = [proofs.spell(axiom, names) for axiom in found]
        holding = " with ".join(map(names.label, offers))
        lines += ["", f"{holding} gives {attribute.label}:", *(f"  {axiom}" for axiom in axioms)]
        rows.append([[*map(names.short, offers)], names.short(attribute.iri), axioms])
    texts = pa.list_(pa.string())
    schema = pa.schema({"offers": texts, "attribute": pa.string(), "axioms": texts})
    return answer(
        lines, pa.Table.from_pylist([dict(zip(schema.names, r, strict=True)) for r in rows], schema)
    )
