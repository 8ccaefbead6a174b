"""What an edit of the ontology changes: axioms, projections, and the attributes of subscribers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ontomine.cases import bits
from ontomine.cases.bits import Bits, Mask
from ontomine.cases.findings import Finding
from ontomine.ontology.axioms import Axiom
from ontomine.ontology.model import Ontology
from ontomine.ontology.signature import Attribute, Signature

SAMPLES = 3


class Examined(NamedTuple):
    """The same run of subscribers, under one version of the ontology."""

    attributes: Sequence[Attribute]
    true: Bits
    findings: Sequence[Finding]


class Shift(NamedTuple):
    """How an offer's projection changed."""

    gained: list[str]
    lost: list[str]


@dataclass
class Impact:
    """Attributes are counted among the subscribers that neither version sets aside."""

    compared: int = 0
    before: Counter[str] = field(default_factory=Counter)
    gained: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)
    moved: Counter[str] = field(default_factory=Counter)  # by the keys of MOVES
    samples: dict[str, list[str]] = field(default_factory=dict)  # of those who moved

    def add(self, other: Impact) -> None:
        self.compared += other.compared
        for counts in ("before", "gained", "lost", "moved"):
            getattr(self, counts).update(getattr(other, counts))
        for move, ids in other.samples.items():
            self.samples[move] = [*self.samples.get(move, ()), *ids][:SAMPLES]


MOVES = {
    "become_inconsistent": "Inconsistent now",
    "become_consistent": "No longer inconsistent",
    "become_invalid": "Set aside now by a shape or an unknown name",
    "become_valid": "No longer set aside by a shape or an unknown name",
}


def changed_axioms(old: Ontology, new: Ontology) -> tuple[list[Axiom], list[Axiom]]:
    """Those that were added, and those that were removed."""
    had, has = set(old.axioms), set(new.axioms)
    return [a for a in new.axioms if a not in had], [a for a in old.axioms if a not in has]


def changed_projections(old: Signature, new: Signature) -> Mapping[str, Shift]:
    """An offer that only one version has gains or loses its whole projection."""
    shifts = {}
    for offer in sorted({*old.offers, *new.offers}):
        was, now = (each.projections.get(offer, frozenset()) for each in (old, new))
        if was != now or (offer in old.offers) != (offer in new.offers):
            shifts[offer] = Shift(sorted(now - was), sorted(was - now))
    return shifts


def impact(ids: Sequence[object], old: Examined, new: Examined) -> Impact:
    was_inconsistent, was_invalid = _set_aside(old.findings, len(ids))
    inconsistent, invalid = _set_aside(new.findings, len(ids))
    both = ~(was_inconsistent | was_invalid | inconsistent | invalid)
    found, kept = Impact(int(both.sum())), bits.pack(both)
    moves = (
        inconsistent & ~was_inconsistent, was_inconsistent & ~inconsistent,
        invalid & ~was_invalid, was_invalid & ~invalid,
    )  # fmt: skip
    for move, rows in zip(MOVES, map(np.flatnonzero, moves), strict=True):
        found.moved[move] = len(rows)
        found.samples[move] = [str(ids[int(row)]) for row in rows[:SAMPLES]]
    had, has = (
        {attribute.iri: column for attribute, column in zip(e.attributes, e.true, strict=True)}
        for e in (old, new)
    )
    nobody = np.zeros_like(kept)
    for iri in had | has:
        was, now = had.get(iri, nobody) & kept, has.get(iri, nobody) & kept
        counts = bits.count(np.array([was, now & ~was, was & ~now])).tolist()
        found.before[iri], found.gained[iri], found.lost[iri] = counts
    return found


def _set_aside(findings: Iterable[Finding], size: int) -> tuple[Mask, Mask]:
    """The rows that contradict the axioms, and those that a shape or the reader refuses."""
    inconsistent, invalid = np.zeros((2, size), np.bool_)
    for finding in findings:
        if finding.cause.severity == "Violation":
            (inconsistent if finding.cause.found_by == "axiom" else invalid)[finding.rows] = True
    return inconsistent, invalid
