"""A project's events."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.digest import digest
from ontomine.base.errors import InputError

if TYPE_CHECKING:
    from ontomine.cases.event_settings import EventSettings
    from ontomine.cases.events import Events
    from ontomine.mining.sequential.items import Taxonomy
    from ontomine.workspace.knowledge import Knowledge


def event_settings(work: Knowledge) -> EventSettings:
    if work.settings.events is None:
        message = "This command needs an [events] section: source, subscriber, item and time."
        raise InputError(f"{message} Add one.", work.inputs.place)
    return work.settings.events


def events_of(work: Knowledge, given: Any = None, settings: EventSettings | None = None) -> Events:
    """The project's events, or those of a file or frame with the same columns."""
    from ontomine.cases.events import read_events

    settings = settings or event_settings(work)
    if given is not None:
        return read_events(settings, work.stated, Path(), given)
    return read_events(
        settings, work.stated, work.inputs.folder, work.inputs.given(settings.source)
    )


def taxonomy_of(work: Knowledge) -> Taxonomy:
    """What the items of events entail: by the reasoner, if they may be offers."""
    from ontomine.mining.sequential.items import Taxonomy

    if work.settings.signature.offers:
        return Taxonomy(work.ontology, work.reasoner)
    return Taxonomy(work.stated)


def events_digest(work: Knowledge) -> str | None:
    """Of the [events] section and its files, which are watched for changes from now."""
    if (settings := work.settings.events) is None:
        return None
    given = work.inputs.given(settings.source)
    source = settings.source if given is None else given
    return digest(settings.model_dump(mode="json"), source_digest(work, source, work.inputs.folder))


def source_digest(work: Knowledge, source: Any, folder: Path = Path()) -> str:
    """Of a file, folder, glob or frame."""
    from ontomine.cases.tables import find_files

    if not isinstance(source, str | Path):
        return work.inputs.digest(source)
    paths = find_files(source, folder)
    if paths != [folder / source]:  # a folder or a glob may gain files
        work.inputs.watch_folders({path.parent for path in paths}, {path.suffix for path in paths})
    return work.inputs.digest(*paths)
