"""From events or SPMF files to sequences over one alphabet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ontomine.base.errors import InputError, LimitError
from ontomine.base.progress import counted
from ontomine.base.terms import Literal, Term
from ontomine.cases.bits import Mask
from ontomine.cases.event_settings import Element
from ontomine.cases.event_times import SECOND
from ontomine.cases.events import Events
from ontomine.mining.sequential.data import Int32s, Int64s, Sequences
from ontomine.mining.sequential.items import Alphabet, Taxonomy
from ontomine.mining.sequential.patterns import Miner
from ontomine.mining.sequential.settings import PatternSettings
from ontomine.mining.sequential.spmf import read_spmf

MOST_ENTRIES = 200_000_000  # so that a place in a search's working memory fits 32 bits


@dataclass(frozen=True)
class History:
    """Who took what and when, with no holes."""

    owners: Int32s  # from 0 to `size`
    times: Int64s
    items: Int32s
    terms: Sequence[Term]
    size: int
    gap_unit: int = 1  # of `times`, in one unit of --max-gap
    about: str = ""  # what a sequence and an element are
    notes: Sequence[str] = ()
    days: int | None = None  # from the first event to the last

    @classmethod
    def of_file(cls, path: Path) -> "History":
        owners, positions, item, size = read_spmf(path)
        terms = [Literal(name) for name in item.names.to_pylist()]
        about = counted(size, "sequence")
        return cls(owners.astype(np.int32), positions, item.codes, terms, size, about=about)

    @classmethod
    def of_events(cls, events: Events, element: Element, period: str | None = None) -> "History":
        """Each subscriber with an event, in the period if there is one, has a sequence."""
        if (times := events.times) is None:
            raise InputError('Sequences need the events\' times. Add time = "COLUMN" to [events].')
        keep, notes = times.known, list(events.notes)
        if blank := len(keep) - int(keep.sum()):
            notes.append(f"Left out for a blank time: {counted(blank, 'event')}.")
        if events.quantity is not None:
            if returned := int(np.count_nonzero(keep & (events.quantity <= 0))):
                notes.append(f"Left out for a quantity of 0 or less: {counted(returned, 'event')}.")
            keep &= ~(events.quantity <= 0)
        if period is not None:
            keep &= times.within(period)
        if not keep.any():
            raise InputError(f"There are no events to use{_where(events, period)}")
        times, subscribers = times.select(keep), events.subscriber.codes[keep]
        present = np.zeros(len(events.subscriber.names), np.bool_)
        present[subscribers] = True
        size, owners = int(present.sum()), (np.cumsum(present, dtype=np.int32) - 1)[subscribers]
        together = f"{element} ({times.zone})" if element != "instant" else element
        about = (
            f"{counted(len(owners), 'event')} of {counted(size, 'subscriber')}, "
            f"one element for each {together}"
        )
        history = cls(owners, times.ordinals(element), events.item.codes[keep], events.terms, size)
        days = int(np.ptp(times.instants)) // (86_400 * SECOND) + 1 if times.dated else None
        unit = SECOND if element == "instant" else 1
        return replace(history, gap_unit=unit, about=about, notes=notes, days=days)


def overlap_note(events: Events, periods: Sequence[str]) -> list[str]:
    times = events.times
    both = int(np.all([times.within(period) for period in periods], axis=0).sum()) if times else 0
    note = f"The periods overlap in {counted(both, 'event')}, which hides part of each change."
    return [note] if both else []


def _where(events: Events, period: str | None) -> str:
    times = events.times
    if period is None or times is None or not times.known.any():
        return ". Check their times and quantities."
    known: Mask = times.known
    span = (
        times.local()[known].astype("datetime64[D]")
        if times.dated
        else times.instants[known] // SECOND
    )
    return f" in {period}. Choose a range within {span.min()}..{span.max()}."


def prepare(
    histories: Sequence[History], taxonomy: Taxonomy, settings: PatternSettings
) -> tuple[Alphabet, list[Miner], list[str]]:
    """One alphabet, a miner for each history, and notes on what was left out."""
    alphabet = Alphabet.lifted({t for h in histories for t in h.terms}, taxonomy, settings)
    kin, miners, notes = alphabet.kin(), [], list[str]()
    for history in histories:
        events, letters = alphabet.spell(history.items, history.terms, settings)
        if len(events) > MOST_ENTRIES:
            raise LimitError(f"The limit is {MOST_ENTRIES:,} items of events. Use a sample.")
        bare = np.array([not taxonomy.lift(term, settings) for term in history.terms])
        notes += history.notes
        if lost := int(bare[history.items].sum()):
            lacking = " or ".join(settings.over)
            notes.append(f"Left out for an item with no {lacking}: {counted(lost, 'event')}.")
        sequences = Sequences.of(
            history.owners[events], history.times[events], letters, history.size
        )
        gap = settings.max_gap and settings.max_gap * history.gap_unit
        miners.append(Miner(sequences, kin, gap))
    return alphabet, miners, list(dict.fromkeys(notes))
