"""Ratings to learn from, and rows to predict."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.base.errors import InputError, suggest
from ontomine.base.progress import counted
from ontomine.base.text import listed
from ontomine.cases.chunks import LINE
from ontomine.cases.event_settings import EventSettings
from ontomine.cases.event_times import read_times
from ontomine.cases.events import Coded, Events, context_cells, events_in, item_terms
from ontomine.cases.frames import cell_text, open_frame
from ontomine.cases.spelling import fold
from ontomine.cases.tables import Sheet, read_table
from ontomine.ontology.model import Ontology
from ontomine.recommending.ratings.design import ITEM, USER, Design, Encoded

_LARGEST = 1e15


def columns(settings: EventSettings) -> list[str]:
    named = (settings.subscriber, settings.item, settings.rating, settings.time)
    return list(dict.fromkeys([*filter(None, named), *settings.context.columns()]))


def with_time(settings: EventSettings, sheet: Sheet) -> EventSettings:
    """Where no time is named, a `when` column of dates and times is the time."""
    for column in () if settings.time else settings.context.when:
        with suppress(InputError):
            times = read_times(sheet, column, settings.zone)
            if times.dated and times.known.any():
                return settings.model_copy(update={"time": column})
    return settings


def rated(sheets: Sequence[Sheet], settings: EventSettings, ontology: Ontology) -> Events:
    """The events of all the sheets that have a rating."""
    whole = Sheet([t for s in sheets for t in s.tables], [p for s in sheets for p in s.pieces])
    events = events_in(whole, settings.model_copy(update={"quantity": None}), ontology)
    assert events.rating is not None and events.rows is not None
    if (huge := abs(events.rating) > _LARGEST).any():
        row = int(np.flatnonzero(events.rows)[huge.argmax()])
        raise whole.error(f"Column '{settings.rating}': ratings go up to 1e15. Correct it.", row)
    given = ~np.isnan(events.rating)
    if events.times and not events.times.dated:
        note = (
            f"Column '{settings.time}' has plain numbers, which tell no part of the day or week. "
            "Write dates, such as 2025-08-02 20:00."
        )
        others = [other for other in events.notes if other not in events.times.notes]
        events = replace(events, notes=[*others, note])
    if not given.any():
        message = f"Column '{settings.rating}' is blank. Give ratings to learn from."
        raise InputError(message, whole.tables[0].file)
    if given.all():
        return events
    note = f"Left out for a blank rating: {counted(int((~given).sum()), 'event')}."
    return replace(events.select(given), notes=[*events.notes, note])


def queries(sheet: Sheet, design: Design) -> Events:
    """Every row, even with blanks. Ratings and `how` columns are never read."""
    settings = design.pedigree.settings

    def there(column: str) -> bool:
        return all(table.find(column) for table in sheet.tables)

    user, item = (Coded.of(sheet.text(column)) for column in (settings.subscriber, settings.item))
    hidden = {settings.rating, *settings.context.how}
    wanted = [column for column in columns(settings)[2:] if column not in hidden]
    notes = [note for table in sheet.tables for note in table.notes]
    time = settings.time if settings.time and there(settings.time) else None
    asked = Events(
        user,
        item,
        item_terms(item.names.to_pylist(), design.pedigree.stated),
        read_times(sheet, time, settings.zone) if time else None,
        context={c: context_cells(sheet, c) for c in wanted if c != time and there(c)},
        notes=notes,
    )
    return _respelt(asked, design.events)


def _respelt(events: Events, model: Events) -> Events:
    """Context values that differ in case, spacing or Unicode form, as the `model` spells them."""
    context, notes = dict(events.context), list(events.notes)
    for column, values in events.context.items():
        seen, written = model.context[column], values.names.to_pylist()
        usual = {fold(text): text for text in seen.names.to_pylist()}
        spelt = [usual.get(fold(text), text) for text in written]
        if changed := [f"'{a}' as '{b}'" for a, b in zip(written, spelt, strict=True) if a != b]:
            merged = Coded.of(pa.array(spelt))
            context[column] = Coded(
                np.append(merged.codes, np.int32(-1))[values.codes], merged.names
            )
            notes.append(f"Column '{column}': read {listed(changed, 5)}.")
    return replace(events, context=context, notes=notes)


def as_given(sheet: Sheet, source: Any) -> pa.Table:
    """The rows to predict: a frame's cells with their types, and a text file's as text."""
    pieces = [rows.drop_columns(LINE) for _, rows in sheet.pieces]
    if not pieces:
        return pa.table({name: pa.array([], pa.string()) for name in sheet.columns})
    try:
        return pa.concat_tables(pieces, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"The files' columns differ ({error}). Give one file.", source) from None


def situation(user: str, context: str | Mapping[str, object], settings: EventSettings) -> Sheet:
    """One row with no item, from "Location=Cinema,Companion=Family" or a mapping."""
    if isinstance(context, str):
        pairs = [pair.partition("=") for pair in re.split(r",(?=[^,=]*=)", context) if pair.strip()]
        if not all(sign for _, sign, _ in pairs):
            raise InputError(f"Write --context as COLUMN=VALUE,COLUMN=VALUE, not '{context}'.")
        context = {name.strip(): value.strip() for name, _, value in pairs}
    cells = {name: pa.array([cell_text(value)], pa.string()) for name, value in context.items()}
    known = [c for c in columns(settings)[2:] if c not in (settings.rating, *settings.context.how)]
    matched = set(map(open_frame(pa.table(cells), settings).find, known)) if cells else set()
    for name in (name for name in cells if name not in matched):
        remedy = suggest(name, known) or f" The project has {listed(known) or 'none'}."
        raise InputError(f"--context: '{name}' is no column of context.{remedy}")
    return read_table(
        pa.table({**cells, settings.subscriber: [user], settings.item: [""]}), settings
    )


def unknown(design: Design, events: Events, rows: Encoded, items: bool = True) -> Iterator[str]:
    """Notes on what the ratings have not shown."""
    traits = {c.group for f in design.users.factors + design.items.factors for c in f.concepts}
    asked = [c for c, question in design.pedigree.questions.items() if question != "how"]
    missing = [column for column in asked if column not in {*events.context, *traits}]
    if (time := design.pedigree.settings.time) and events.times is None:
        missing.append(time)
    elif events.times and not events.times.dated and (design.training.seconds >= 0).any():
        message = f"Column '{time}' has plain numbers, but the ratings have dates."
        raise InputError(f"{message} Write dates, such as 2025-08-02 20:00.")
    if missing:
        yield f"Not given, so left out of the predictions: {listed(missing)}."
    if items and (count := _repeated(design, rows)):
        yield f"Among the ratings learnt from, so no test of accuracy: {counted(count, 'row')}."
    sides = [("a user", rows.users, design.users), ("an item", rows.items, design.items)]
    for noun, owners, roster in sides[: 1 + items]:
        if count := int((owners.codes >= len(roster)).sum()):
            yield f"With {noun} that has no ratings, so by traits alone: {counted(count, 'row')}."
    for column, values in events.context.items():
        seen = design.events.context[column]
        known = set(seen.names.take(np.unique(seen.codes[seen.codes >= 0])).to_pylist())
        new = [text for text in values.names.to_pylist() if text not in known]
        if bands := design.bands.get(column):
            new = [text for text in new if not bands.label(text)]
        if new:
            yield (
                f"Column '{column}': no rating has {listed(new, 5)}, so only what the ontology "
                f"says of it counts.{suggest(new[0], known) if len(known) < 1000 else ''}"
            )


def _repeated(design: Design, rows: Encoded) -> int:
    """The rows with the user, item, context and time of a training row."""

    def keys(some: Encoded) -> pa.Array:
        whole = some.keys((USER, ITEM))
        whole += some.seconds
        for codes in some.context:
            whole = whole * 1_000_003 + codes
        return pa.array(whole)

    return int(pc.is_in(keys(rows), keys(design.training)).true_count)
