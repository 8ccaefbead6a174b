"""A sample of subscribers, put to HermiT as well as to the built-in reasoner."""

from __future__ import annotations

import random
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from ontomine.base.errors import InputError
from ontomine.base.partitions import Partitions
from ontomine.base.progress import counted
from ontomine.base.terms import Names
from ontomine.cases import bits
from ontomine.cases.records import Cases
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.reasoning import hermit
from ontomine.reasoning.hermit_input import OWN
from ontomine.reasoning.justification import hermit_takes
from ontomine.reasoning.proofs import explain_attribute

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner

MOST_SHOWN = 10


@dataclass
class Verification:
    subscribers: int = 0
    inconsistent: int = 0
    compared: int = 0  # answers, true or not
    closed: int = 0  # true by closure, which HermiT does not apply
    # id, attribute (None for consistency), and the built-in reasoner's answer
    disagreements: list[tuple[str, str | None, bool]] = field(default_factory=list)

    def text(self, names: Names) -> str:
        who = counted(self.subscribers, "subscriber")
        who += f" ({self.inconsistent:,} inconsistent)" if self.inconsistent else ""
        closed = (
            f" {self.closed:,} more rest on closure, which it cannot check." if self.closed else ""
        )
        if not self.disagreements:
            return f"HermiT agrees on all {counted(self.compared, 'answer')} for {who}.{closed}"
        lines = [
            f"  {id}: {'consistent' if iri is None else names.short(iri)} is "
            f"{str(ours).lower()} here, and {str(not ours).lower()} for HermiT"
            for id, iri, ours in self.disagreements[:MOST_SHOWN]
        ]
        wrong = f"{len(self.disagreements):,} of {counted(self.compared, 'answer')}"
        return "\n".join([f"HermiT disagrees on {wrong} for {who}.{closed}", *lines])


def verify_sample(reasoner: Reasoner, source: Partitions[Cases], size: int) -> Verification:
    """The same subscribers on each run, drawn evenly from all that the reader accepts."""
    if not hermit.available():
        raise InputError("--verify needs Java. Install a Java runtime, and put `java` on the PATH.")
    samples = _sample(source, size)
    ontology, asked = _questions(reasoner)
    records = {id: c.record(row) for c in samples for row, id in enumerate(c.ids.to_pylist())}
    together = Cases.of(records, samples[0].naming) if samples else None
    answers = iter(hermit.entailed(ontology, together, asked.values()) if together else ())
    found, closed = Verification(len(records)), set[str]()
    for cases in samples:
        for row, ours in enumerate(_answers(reasoner, cases)):
            id, theirs = cases.ids[row].as_py(), next(answers)
            found.compared += 1
            found.inconsistent += theirs is None
            if (ours is None) != (theirs is None):
                found.disagreements.append((id, None, ours is not None))
            if ours is None or theirs is None:
                continue
            for iri, name in asked.items():
                more = iri in ours and name not in theirs
                if more and (iri in closed or _rests_on_closure(reasoner, cases, row, iri)):
                    closed.add(iri)
                    found.closed += 1
                    continue
                found.compared += 1
                if (iri in ours) != (name in theirs):
                    found.disagreements.append((id, iri, iri in ours))
    return found


def _questions(reasoner: Reasoner) -> tuple[Ontology, dict[str, str]]:
    """The ontology for HermiT, and its class for each attribute but the offers that cells name."""
    ontology, links = reasoner.ontology, reasoner.questions.links
    asked = {each.iri: each.iri for each in reasoner.attributes if each.iri not in links}
    axioms = [axiom for axiom in ontology.axioms if hermit_takes(ontology, axiom)]
    listed, held = OWN + "offer", sorted({p for properties in links.values() for p in properties})
    axioms += [owl.ClassAssertion(offer, listed) for offer in links]
    for number, group in enumerate(reasoner.questions.groups):
        asked[group], member = f"{OWN}group{number}", owl.And((group, listed))
        axioms += [owl.SubClassOf(owl.Some(link, member), asked[group]) for link in held]
    classes = ontology.classes.union(asked.values(), [listed])
    return replace(ontology, axioms=tuple(axioms), classes=classes), asked


def _sample(source: Partitions[Cases], size: int) -> list[Cases]:
    sizes = list(source.map(lambda cases: len(_readable(cases))))
    chosen = np.array(random.Random(0).sample(range(sum(sizes)), min(size, sum(sizes))), np.int64)
    starts = np.cumsum([0, *sizes])
    masks = (np.isin(np.arange(n) + start, chosen) for start, n in zip(starts, sizes, strict=False))
    return [_readable(source[n]).select(keep) for n, keep in enumerate(masks) if keep.any()]


def _readable(cases: Cases) -> Cases:
    keep = np.ones(len(cases), np.bool_)
    for finding in cases.findings:
        keep[finding.rows] &= finding.cause.severity != "Violation"
    return cases.select(keep)


def _answers(reasoner: Reasoner, cases: Cases) -> list[set[str] | None]:
    entailment = reasoner.entail(cases)
    true = bits.unpack(entailment.true, len(cases)).T
    violations = (f.rows.tolist() for f in entailment.findings if f.cause.severity == "Violation")
    aside = set[int]().union(*violations)
    return [
        None if row in aside else {reasoner.attributes[n].iri for n in np.flatnonzero(has)}
        for row, has in enumerate(true)
    ]


def _rests_on_closure(reasoner: Reasoner, cases: Cases, row: int, attribute: str) -> bool:
    try:
        return bool(explain_attribute(reasoner, cases, attribute, row).closure)
    except InputError:
        return False
