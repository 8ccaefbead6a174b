"""A project's sequential patterns and changes, as entries that are reused while nothing changes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.digest import digest
from ontomine.base.errors import InputError
from ontomine.cases.event_times import is_period
from ontomine.cases.tables import TABLE_EXTENSIONS, open_tables
from ontomine.mining.sequential.history import History, overlap_note
from ontomine.mining.sequential.items import Taxonomy
from ontomine.mining.sequential.report import SequenceReport
from ontomine.mining.sequential.settings import ChangeSettings, SequenceSettings
from ontomine.mining.sequential.spmf import is_spmf
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.model import Ontology
from ontomine.workspace.analyses import saved, unsaved
from ontomine.workspace.events import (
    event_settings,
    events_digest,
    events_of,
    source_digest,
    taxonomy_of,
)
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.mining.sequential.change_report import ChangeReport
    from ontomine.workspace.stages import Workspace

_OF_EVENTS = ("element", "zone")
_OF_SEQUENCES = (*_OF_EVENTS, "over", "level", "max_gap")
_OF_MINING = ("min_support", "min_count", "min_confidence", "max_length", "keep")

Options = Mapping[str, Any]


def sequences(work: Workspace, input: Any, options: Options) -> Result:
    own, of_events = _split(options, _OF_EVENTS)
    if _stands_alone(work, [input]):
        _refuse(of_events, "an SPMF file has no times")
        history, settings = History.of_file(Path(input)), SequenceSettings().override(**own)
        identity = source_digest(work, input)
        return unsaved(SequenceReport.mine(history, Taxonomy(Ontology()), settings, identity))
    settings = work.settings.sequences.override(**own)
    events = event_settings(work).override(**of_events).without("rating")
    identity = digest(work.basis, _digests(work, [input]), events.element, events.zone)

    def analyse() -> SequenceReport:
        history = History.of_events(events_of(work, input, events), events.element)
        taxonomy = Taxonomy(work.stated) if settings.over == ("items",) else taxonomy_of(work)
        return SequenceReport.mine(history, taxonomy, settings, identity)

    return saved(work, "sequences", [identity, _dump(settings)], analyse)


def changes(work: Workspace, sides: Sequence[Any], of: str | None, options: Options) -> Result:
    from ontomine.mining.sequential.change_analysis import compare_histories

    if sides[0] is None:
        raise InputError("Give --before and --after: two ranges of dates, or two files.")
    if of not in (None, "sequences", "rules"):
        raise InputError(f"--of is sequences or rules, not {of!r}.")
    files = [None if _is_range(side) else side for side in sides]
    alone = of != "rules" and _stands_alone(work, files)
    if not alone and (of or _subject(work, sides[0])) == "rules":
        return _rule_changes(work, sides, options)
    options, of_rules = _split(options, ("min_confidence", "keep"))
    _refuse(of_rules, "sequences are compared, not rules")
    own, of_events = _split(options, _OF_EVENTS)
    if alone:
        _refuse(of_events, "an SPMF file has no times")
        settings, identity = ChangeSettings().override(**own), digest(_digests(work, files))
        histories, taxonomy = [History.of_file(Path(side)) for side in sides], Taxonomy(Ontology())
        return unsaved(compare_histories(histories, taxonomy, settings, MiningSettings(), identity))
    settings = work.settings.changes.override(**own)
    events = event_settings(work).override(**of_events).without("rating")
    ranges = [side if _is_range(side) else None for side in sides]
    if ranges[0] and sides[1] is None:
        raise InputError("Give --after too, such as 2025-07-01.. for all later events.")
    identity = digest(work.basis, _digests(work, files), ranges, events.element, events.zone)

    def analyse() -> ChangeReport:
        own_events = cache(lambda: events_of(work, None, events))
        read = (own_events() if f is None else events_of(work, f, events) for f in files)
        histories = [
            History.of_events(e, events.element, r) for e, r in zip(read, ranges, strict=True)
        ]
        if ranges[0] and ranges[1]:
            overlap = overlap_note(own_events(), [ranges[0], ranges[1]])
            histories[1] = replace(histories[1], notes=[*histories[1].notes, *overlap])
        own_events.cache_clear()
        return compare_histories(
            histories, taxonomy_of(work), settings, work.settings.mining, identity
        )

    return saved(work, "changes", [identity, _dump(settings), _dump(work.settings.mining)], analyse)


def _rule_changes(work: Workspace, sides: Sequence[Any], options: Options) -> Result:
    from ontomine.mining.sequential.change_analysis import compare_snapshots

    if any(map(_is_range, sides)):
        raise InputError("Rules are compared between two files of subscribers. Name the files.")
    options, of_sequences = _split(options, _OF_SEQUENCES)
    _refuse(of_sequences, "rules are compared, not sequences")
    own, of_mining = _split(options, _OF_MINING)
    settings, mining = (
        work.settings.changes.override(**own),
        work.settings.mining.override(**of_mining),
    )
    _ = work.subscribers
    identity = digest(work.basis, _digests(work, sides), _dump(mining))

    def analyse() -> ChangeReport:
        populations = [work.population if s is None else work.population_of(s) for s in sides]
        about = [work.accept(population) for population in populations]
        signature = range(len(work.signature.attributes))
        contexts = [population.context.project(signature) for population in populations]
        return compare_snapshots(
            contexts, taxonomy_of(work), settings, mining, identity, about, work.validator
        )

    key = [identity, _dump(settings), _dump(work.settings.validation)]
    return saved(work, "rule-changes", key, analyse)


def _subject(work: Workspace, side: Any) -> str:
    """A range, or a table with the columns of [events], is events. Any other is subscribers."""
    events = work.settings.events
    if _is_range(side) or work.settings.subscribers is None:
        return "sequences"
    if events is None or not _is_table(side):
        return "rules"
    table = open_tables(side, events)[0]
    named = filter(None, (events.subscriber, events.item, events.time))
    return "sequences" if all(map(table.find, named)) else "rules"


def _is_table(side: Any) -> bool:
    from ontomine.store.files import RDF_EXTENSIONS

    if isinstance(side, str | Path):
        return not set(Path(side).suffixes) & set(RDF_EXTENSIONS)
    return hasattr(side, "columns")


def _is_range(side: Any) -> bool:
    return isinstance(side, str) and is_period(side) and not Path(side).is_file()


def _stands_alone(work: Workspace, files: Sequence[Any]) -> bool:
    """SPMF files need no project. With no project, any file but a table is taken for one."""
    paths = [Path(file) for file in files if isinstance(file, str | Path)]
    no_project = work.inputs.file is not None and not work.inputs.file.exists()
    alone = no_project and any(path.suffix.lower() not in TABLE_EXTENSIONS for path in paths)
    alone = alone or any(path.is_file() and is_spmf(path) for path in paths)
    if alone and len(paths) < len(files):
        raise InputError("An SPMF file is compared with another. Give one for each period.")
    return alone


def _digests(work: Workspace, files: Sequence[Any]) -> list[str | None]:
    return [events_digest(work) if f is None else source_digest(work, f) for f in files]


def _dump(settings: Any) -> object:
    return [settings.model_dump(mode="json"), sorted(settings.model_fields_set)]


def _split(options: Options, keys: Sequence[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The given options without these keys, and those with."""
    given = {key: value for key, value in options.items() if value is not None}
    chosen = {key: given.pop(key) for key in keys if key in given}
    return given, chosen


def _refuse(options: Options, reason: str) -> None:
    for key in options:
        raise InputError(f"--{key.replace('_', '-')} does not apply: {reason}. Leave it out.")
