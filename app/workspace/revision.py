"""The ontology beside an earlier version of itself, on the same subscribers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.errors import InputError
from ontomine.base.partitions import Partitions
from ontomine.base.progress import counted
from ontomine.base.terms import TYPE, Names
from ontomine.base.text import columns
from ontomine.cases.records import Cases
from ontomine.ontology.axioms import Axiom
from ontomine.ontology.reserved import ONTOLOGY
from ontomine.ontology.signature import Signature
from ontomine.reasoning import comparison
from ontomine.reasoning.comparison import MOVES, Examined, Impact
from ontomine.reasoning.contradictions import listing
from ontomine.workspace.inspection import Inspection, read_file, sections, table_of, write_object
from ontomine.workspace.knowledge import Knowledge

if TYPE_CHECKING:
    import pyarrow as pa

    from ontomine.workspace.settings import ProjectSettings

MOST_AXIOMS = 40  # in the text; JSON has them all
_COUNTS = ("before", "after", "gained", "lost")


class _Earlier(Knowledge):
    """The project, with an old file in the place of its newer self."""

    def __init__(self, work: Knowledge, old: Path) -> None:
        super().__init__(work.inputs, work.results)
        files = list(work.settings.ontology)
        if len(files) > 1:
            iri = _iri(work, old)
            files = [name for name in files if iri and _iri(work, work.path(name)) == iri]
        if len(files) != 1:
            raise InputError(
                "The project has several ontology files, and this has the ontology IRI of no "
                "single one. Give it the IRI of the file that replaced it.",
                old,
            )
        names = [str(old.resolve()) if name in files else name for name in work.settings.ontology]
        self._settings = work.settings.override(ontology=names)

    @property
    def settings(self) -> ProjectSettings:
        return self._settings


def _iri(work: Knowledge, source: Any) -> str | None:
    """From the first header, which is the file's own: its imports come after it."""
    triples = work.load([source], work.settings.fetch_imports).triples
    return next((s for s, p, o in triples if (p, o) == (TYPE, ONTOLOGY)), None)


class Revision:
    def __init__(self, now: Inspection, old: Path) -> None:
        self.now = now
        self.earlier = None if now.file else _Earlier(now.work, old)
        self.signature = Signature(())
        try:
            ontology = self.earlier.stated if self.earlier else read_file(now.work, old)
            if self.earlier and now.reasoner:
                self.signature = self.earlier.signature
        except InputError as error:
            if error.place and Path(error.place).name == old.name:
                raise
            raise InputError(f"With this version in the project: {error}", old) from error
        had = self.earlier.names if self.earlier else ontology.names
        self.names = Names(now.names.prefixes, {**had.labels, **now.names.labels})
        self.added, self.removed = comparison.changed_axioms(ontology, now.ontology)
        self.shifts = comparison.changed_projections(self.signature, now.signature)

    @cached_property
    def impact(self) -> Impact:
        total = Impact()
        if self.earlier and self.now.reasoner:
            versions = (self.earlier, self.now.work)
            pairs = zip(*(version.source.cases.loaders for version in versions), strict=True)
            _ = [version.validator for version in versions]  # built once, before the threads start
            for part in Partitions.of(pairs).map(_impact, versions, doing="Comparing"):
                total.add(part)
        return total

    def _changes(self) -> list[tuple[str, str | None, int, int, int, int]]:
        """Each attribute that somebody gains or loses, with its role and `_COUNTS`."""
        impact = self.impact
        attributes = (*self.signature.attributes, *self.now.signature.attributes)
        roles = {each.iri: str(each.role).lower() for each in attributes}
        counts = (
            (iri, n, impact.gained[iri], impact.lost[iri]) for iri, n in impact.before.items()
        )
        rows = [
            (iri, roles.get(iri), before, before + gained - lost, gained, lost)
            for iri, before, gained, lost in counts
            if gained or lost
        ]
        return sorted(rows, key=lambda row: (-row[4] - row[5], row[0]))

    def text(self) -> str:
        label, impact = self.names.label, self.impact
        shifts = [
            (label(offer) + self._status(offer), *(", ".join(map(label, iris)) for iris in shift))
            for offer, shift in self.shifts.items()
        ]
        changes = [
            (label(iri), role or "", *(f"{count:,}" for count in counts))
            for iri, role, *counts in self._changes()
        ]
        moves = [
            f"  {words}: {impact.moved[move]:,}, such as {', '.join(impact.samples[move])}"
            for move, words in MOVES.items()
            if impact.moved[move]
        ]
        among = f"Among the {counted(impact.compared, 'subscriber')} that both versions accept"
        attributes = (
            columns(("attribute", "role", *_COUNTS), changes) if changes else "  No change."
        )
        projections = columns(("offer", "gains", "loses"), shifts) if shifts else ""
        edited = self.now.reasoner and (self.added or self.removed or changes)
        return sections({
            "Axioms added": self._listing(self.added),
            "Axioms removed": self._listing(self.removed),
            "Projections that changed": projections,
            among: attributes if edited else "",
            "Subscribers set aside": "\n".join(moves),
        }) or "The two versions have the same axioms."  # fmt: skip

    def _status(self, offer: str) -> str:
        if offer not in self.signature.offers:
            return " (new)"
        return "" if offer in self.now.signature.offers else " (removed)"

    def _listing(self, axioms: Sequence[Axiom]) -> str:
        more = len(axioms) - MOST_AXIOMS
        rest = f"\n  and {more:,} more, which -o FILE.json lists" if more > 0 else ""
        return listing(axioms[:MOST_AXIOMS], self.names) + rest

    def table(self) -> pa.Table:
        import pyarrow as pa

        types = {
            "attribute": pa.string(),
            "role": pa.string(),
            **dict.fromkeys(_COUNTS, pa.int64()),
        }
        return table_of(((self.names.short(iri), *rest) for iri, *rest in self._changes()), types)

    def write_json(self, path: Path) -> None:
        changes = {
            "axioms_added": self.now.written(self.added),
            "axioms_removed": self.now.written(self.removed),
            "projections": {offer: shift._asdict() for offer, shift in self.shifts.items()},
            "compared": self.impact.compared,
            "attributes": {
                row[0]: dict(zip(_COUNTS, row[2:], strict=True)) for row in self._changes()
            },
            **{move: self.impact.moved[move] for move in MOVES},
        }
        write_object(self.now.as_json() | {"changes": changes}, path)


def _impact(readers: Sequence[Callable[[], Cases]], versions: Sequence[Knowledge]) -> Impact:
    """Each version reads the rows for itself, since it may know other names."""
    examined = []
    for read, version in zip(readers, versions, strict=True):
        cases = read()
        checked, entailed = version.validator.check(cases), version.reasoner.entail(cases)
        findings = [*cases.findings, *checked.findings, *entailed.findings]
        examined.append(Examined(version.reasoner.attributes, entailed.true, findings))
    return comparison.impact(cases.ids, *examined)
