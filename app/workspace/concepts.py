"""The lattice and the implications of a project's context, or of a plain file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.errors import InputError
from ontomine.mining.fca.settings import CANDIDATES, ImplicationSettings, LatticeSettings
from ontomine.store import files
from ontomine.workspace.analyses import Files, saved, unsaved
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.mining.fca.implications import BasisReport
    from ontomine.mining.fca.report import LatticeReport, Subject
    from ontomine.workspace.stages import Workspace

Given = Path | str | None


def lattice(work: Workspace, input: Given, query: Given, options: Mapping[str, Any]) -> Result:
    usual = work.settings.lattice if input is None else LatticeSettings(min_support=0)
    settings = usual.override(**options)
    subject = cache(lambda: _subject(work, input, query, settings))

    def analyse() -> LatticeReport:
        from ontomine.mining.fca.report import LatticeReport

        return LatticeReport(subject(), settings)

    def write_cxt(path: Path) -> None:
        from ontomine.query.context_files import write_cxt

        write_cxt(subject().context, subject().names, path)

    drawn: Files[LatticeReport] = {"lattice.svg": _write_svg} if settings.order else {}
    if input is None:
        result = saved(work, "lattice", _key(work, query, settings), analyse, drawn)
    else:
        result = unsaved(analyse(), drawn)
    return replace(result, writers={**result.writers, ".cxt": write_cxt})


def implications(work: Workspace, input: Given, query: Given, options: Mapping[str, Any]) -> Result:
    usual = work.settings.implications if input is None else ImplicationSettings(min_support=0)
    settings = usual.override(**options)

    def analyse() -> BasisReport:
        from ontomine.mining.fca.candidates import Axioms
        from ontomine.mining.fca.implications import BasisReport

        subject = _subject(work, input, query, settings)
        if input is not None:
            return BasisReport(subject, settings)
        axioms = Axioms(work.reasoner, work.stated, work.subscriber_class)
        return BasisReport(subject, settings, axioms)

    def write_candidates(report: BasisReport, path: Path) -> None:
        files.write(path, report.candidate_triples(), work.names.prefixes)

    if input is not None:
        return unsaved(analyse())
    key = _key(work, query, settings)
    return saved(work, "implications", key, analyse, {CANDIDATES: write_candidates})


def _write_svg(report: LatticeReport, path: Path) -> None:
    path.write_text(report.svg(), "utf-8")


def _key(work: Workspace, query: Given, settings: ImplicationSettings) -> object:
    text = None if query is None else work.query_text(query)
    own = [settings.model_dump(mode="json"), settings.support_given]
    return [own, text, work.settings.validation.model_dump()]


def _subject(work: Workspace, input: Given, query: Given, settings: ImplicationSettings) -> Subject:
    from ontomine.cases.baskets import read_context
    from ontomine.mining.fca.report import Subject
    from ontomine.mining.fca.rows import choose

    if input is None:
        heading = f"{work.accept(work.population)}."
        chosen = choose(work.context(query), settings, work.names)
        return Subject(chosen, work.names, heading, work.basis)
    if query is not None:
        raise InputError("--query needs a project's ontology. Leave it out with --input.")
    return Subject(choose(read_context(input), settings, None))
