"""Purchases, activations and ratings as typed columns."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ontomine.base.errors import InputError
from ontomine.base.progress import counted
from ontomine.base.terms import Literal, Term
from ontomine.base.text import listed
from ontomine.cases import arrays
from ontomine.cases.bits import Mask, Rows
from ontomine.cases.event_settings import EventSettings
from ontomine.cases.event_times import Times, read_times
from ontomine.cases.lookup import Lookup
from ontomine.cases.spelling import fold, tidy
from ontomine.cases.tables import Sheet, read_table
from ontomine.ontology.model import Ontology

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Coded:
    """A column of text, as positions among its distinct values; -1 where blank."""

    codes: Rows
    names: pa.Array

    @classmethod
    def of(cls, texts: pa.Array) -> "Coded":
        names, codes = arrays.coded(texts)
        return cls(codes, names)

    def select(self, keep: Mask | Rows | slice) -> "Coded":
        return Coded(self.codes[keep], self.names)


@dataclass(frozen=True)
class Events:
    """The rows that name both a subscriber and an item, in the order of the table."""

    subscriber: Coded
    item: Coded  # all spellings of one entity have one code
    terms: Sequence[Term]  # for each item: its IRI, or a literal if the ontology lacks it
    times: Times | None = None
    quantity: Floats | None = None  # NaN where blank, as is a rating
    rating: Floats | None = None
    context: Mapping[str, Coded] = field(default_factory=dict)  # by column
    notes: Sequence[str] = ()  # what was left out or assumed
    rows: Mask | None = None  # which of the table's rows these are

    def __len__(self) -> int:
        return len(self.item.codes)

    def select(self, keep: Mask | Rows) -> "Events":
        return Events(
            self.subscriber.select(keep),
            self.item.select(keep),
            self.terms,
            self.times and self.times.select(keep),
            None if self.quantity is None else self.quantity[keep],
            None if self.rating is None else self.rating[keep],
            {column: values.select(keep) for column, values in self.context.items()},
            self.notes,
        )

    def quantities(self) -> dict[str, float]:
        """The total of each item of the ontology, less returns. With no quantity, an event is 1."""
        weights = None if self.quantity is None else np.nan_to_num(self.quantity, nan=1)
        totals = np.bincount(self.item.codes, weights, len(self.terms)).clip(0).tolist()
        return {t: float(n) for t, n in zip(self.terms, totals, strict=True) if isinstance(t, str)}


def read_events(
    settings: EventSettings, ontology: Ontology, folder: Path = Path(), given: Any = None
) -> Events:
    """`given` is a path or a frame that takes the place of `settings.source`."""
    named = (settings.subscriber, settings.item, settings.time, settings.quantity, settings.rating)
    columns = [*filter(None, named), *settings.context.columns()]
    source = settings.source if given is None else given
    sheet = read_table(source, settings, list(dict.fromkeys(columns)), folder)
    return events_in(sheet, settings, ontology)


def events_in(sheet: Sheet, settings: EventSettings, ontology: Ontology) -> Events:
    subscriber, written = (Coded.of(sheet.text(c)) for c in (settings.subscriber, settings.item))
    whole = (subscriber.codes >= 0) & (written.codes >= 0)
    if not whole.any():
        message = "There are no events with both a subscriber and an item. Check the table."
        raise InputError(message, sheet.tables[0].file)
    keep = slice(None) if whole.all() else whole
    notes = [note for table in sheet.tables for note in table.notes]
    if lost := len(whole) - int(whole.sum()):
        notes.append(f"Left out for a blank subscriber or item: {counted(lost, 'event')}.")

    spelt = item_terms(written.names.to_pylist(), ontology)
    number: dict[Term, int] = {}
    merged = np.array([number.setdefault(term, len(number)) for term in spelt], np.int32)
    names = written.names.take(np.unique(merged, return_index=True)[1])
    notes += _unknown_items(list(number), ontology)
    times = read_times(sheet, settings.time, settings.zone) if settings.time else None

    def numbers(column: str | None) -> Floats | None:
        if column is None:
            return None
        values = sheet.numbers(column)
        if np.isinf(values).any():
            message = f"Column '{column}': the number is infinite. Correct it."
            raise sheet.error(message, int(np.isinf(values).argmax()))
        return values[keep]

    return Events(
        subscriber.select(keep),
        Coded(merged[written.codes[keep]], names),
        list(number),
        times and times.select(keep),
        numbers(settings.quantity),
        numbers(settings.rating),
        {c: context_cells(sheet, c).select(keep) for c in settings.context.columns()},
        [*notes, *(times.notes if times else ())],
        whole,
    )


def context_cells(sheet: Sheet, column: str) -> Coded:
    """As text, with one spelling a value: 2,50 is 2.5. Codes of digits alone stay as they are."""
    cells = Coded.of(sheet.text(column))
    if pc.all(pc.utf8_is_decimal(cells.names), min_count=0).as_py():
        return cells
    with suppress(InputError):  # not numbers
        return Coded.of(arrays.as_text(pa.array(sheet.numbers(column))))
    return _in_commonest_spelling(cells)


def _in_commonest_spelling(cells: Coded) -> Coded:
    names = [tidy(name) for name in cells.names.to_pylist()]
    uses = np.bincount(cells.codes + 1, minlength=len(names) + 1)[1:].tolist()
    keys = list(map(fold, names))
    commonest = {key: name for _, name, key in sorted(zip(uses, names, keys, strict=True))}
    merged = Coded.of(pa.array([commonest[key] for key in keys], pa.string()))
    return Coded(np.append(merged.codes, np.int32(-1))[cells.codes], merged.names)


def item_terms(names: Sequence[str], ontology: Ontology) -> list[Term]:
    """The individual, or else the class, that each name stands for; a literal if there is none."""
    lookup = _items(ontology)
    terms: list[Term] = []
    for name in names:
        found = lookup.find(name)
        found = [iri for iri in found if iri in ontology.individuals] or found
        if len(found) > 1:
            choices = listed([ontology.names.short(iri) for iri in found])
            raise InputError(f"The item '{name}' may be any of {choices}. Write its prefixed name.")
        terms.append(found[0] if found else Literal(name))
    return terms


def _items(ontology: Ontology) -> Lookup:
    return Lookup(ontology, ontology.individuals | ontology.classes)


def _unknown_items(terms: Sequence[Term], ontology: Ontology) -> Iterator[str]:
    unknown = sorted(term.lexical for term in terms if isinstance(term, Literal))
    if unknown and (ontology.individuals or ontology.classes):
        yield (
            f"The ontology lacks {len(unknown):,} of {counted(len(terms), 'item')}, which count "
            f"under their own names: {listed(unknown, 5)}.{_items(ontology).suggest(unknown[0])}"
        )
