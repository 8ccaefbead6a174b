"""A report on all partitions: for people, as a table, and as a sh:ValidationReport."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np
import pyarrow as pa

from ontomine.base.progress import counted
from ontomine.base.terms import Names, Triple
from ontomine.base.text import columns
from ontomine.shapes import export
from ontomine.shapes.findings import FOCUS, Results
from ontomine.shapes.part import SUBSCRIBER, Part, summarise
from ontomine.shapes.terms import text
from ontomine.shapes.wording import term_text

__all__ = ["Part", "Report", "summarise"]

SAMPLES, MOST_CAUSES, LONGEST_VALUE = 3, 25, 60
_SEVERITIES = ("Violation", "Warning", "Info")


@dataclass
class Group:
    """The rows that have one cause."""

    severity: str
    message: str
    noun: str
    count: int = 0
    samples: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    parts: Sequence[Part]

    @property
    def subscribers(self) -> int:
        return sum(part.size for part in self.parts)

    @property
    def set_aside(self) -> int:
        return sum(part.violating for part in self.parts if part.noun == SUBSCRIBER)

    @property
    def failed(self) -> bool:
        """Whether anything has a Violation, be it a subscriber or not."""
        return any(part.violating for part in self.parts)

    @property
    def focus_counts(self) -> dict[str, int]:
        total: Counter[str] = Counter()
        for part in self.parts:
            total.update(part.focus_counts)
        return dict(total)

    @property
    def notes(self) -> list[str]:
        """What anybody who relies on the verdict should know about the shapes."""
        counts = self.focus_counts
        empty = [
            f"The shape {name} targets nothing, so it checked nothing. See its {targets}."
            for part in self.parts
            for shape, (name, targets) in part.shapes.items()
            if not counts.get(shape)
        ]
        return [*empty, *(note for part in self.parts for note in part.notes)]

    @property
    def remark(self) -> str:
        """What other commands say after the number set aside, which may hide that much is wrong."""
        counts = self.focus_counts
        remarks = [
            f"{counted(part.violating, part.noun)} with a violation"
            for part in self.parts
            if part.noun != SUBSCRIBER and part.violating
        ]
        empty = (not counts.get(shape) for part in self.parts for shape in part.shapes)
        if any(empty) or any(part.idle for part in self.parts):
            remarks.append("some shapes checked nothing")
        pointer = " (see `ontomine validate`)" if remarks or self.set_aside else ""
        return "".join(f", {remark}" for remark in remarks) + pointer

    def groups(self, names: Names) -> list[Group]:
        """The gravest first, then the most frequent."""
        groups: dict[tuple[str, str, str], Group] = {}
        for part in self.parts:
            alike: dict[tuple[str, str, str], list[Results]] = {}
            for results in part.findings:
                key = results.cause.severity, results.cause.message, part.noun
                alike.setdefault(key, []).append(results)
            for key, found in alike.items():
                group = groups.setdefault(key, Group(*key))
                rows = np.sort(np.concatenate([results.rows for results in found]), kind="stable")
                rows = rows[np.diff(rows, prepend=-1) != 0]
                group.count += len(rows)
                wanted = rows[: SAMPLES - len(group.samples)]
                group.samples += [_sample(part, found, row, names) for row in wanted]
        return sorted(groups.values(), key=lambda g: (_gravity(g.severity), -g.count, g.message))

    def text(self, names: Names) -> str:
        groups = self.groups(names)
        blocks = [self._verdict(bool(groups)), *map(_block, groups[:MOST_CAUSES])]
        if rest := groups[MOST_CAUSES:]:
            blocks.append(f"And {counted(len(rest), 'more cause')}; -o FILE.csv lists every row.")
        counts = self.focus_counts
        shapes = [
            (name, f"{counts.get(shape, 0):,}")
            for part in self.parts
            for shape, (name, _) in part.shapes.items()
        ]
        blocks.append(columns(("shape", "focus nodes"), shapes) if shapes else "")
        return "\n\n".join(filter(None, [*blocks, "\n".join(self.notes)]))

    def table(self, names: Names) -> pa.RecordBatchReader:
        """A row for each subscriber that is set aside, or other node that fails, and each cause."""
        batches = (batch for part in self.parts for batch in export.batches(part, names))
        return pa.RecordBatchReader.from_batches(export.SCHEMA, batches)

    def triples(self) -> Iterator[Triple]:
        return export.validation_report(self.parts)

    def _verdict(self, findings: bool) -> str:
        sentences = []
        if any(part.noun == SUBSCRIBER for part in self.parts):
            everyone = counted(self.subscribers, SUBSCRIBER)
            sentences.append(f"{everyone} checked, {self.set_aside:,} set aside.")
        for part in self.parts:
            if part.noun != SUBSCRIBER and part.violating:
                sentences.append(f"{counted(part.violating, part.noun)} with a violation.")
        if not self.failed:
            counts = self.focus_counts.values()
            if not any(part.shapes for part in self.parts):
                sentences.append("No shapes were applied.")
            elif not all(counts):
                sentences.append(
                    f"No violations, but {'some' if any(counts) else 'the'} shapes target nothing."
                )
            else:
                sentences.append("No violations." if findings else "The data conforms.")
        return " ".join(sentences)


def _gravity(severity: str) -> int:
    return _SEVERITIES.index(severity) if severity in _SEVERITIES else len(_SEVERITIES)


def _block(group: Group) -> str:
    heading = f"{group.severity}, {counted(group.count, group.noun)}: {group.message}"
    return "\n".join([heading, *(f"  {sample}" for sample in group.samples)])


def _sample(part: Part, found: Sequence[Results], row: int, names: Names) -> str:
    """Such as "s7: :Vidoe (may.csv, line 9, column Services)"."""
    results = next(results for results in found if row in results.rows)
    position, origin = int(results.rows.searchsorted(row)), part.origin
    id = part.ids[row].as_py()
    own = part.naming.iri(id)
    sample = id if part.naming.prefix else term_text(id, names)
    focus = results.details[FOCUS].term(position) if FOCUS in results.details else own
    if text(focus) != own:
        sample += f", at {term_text(focus, names)}"
    if results.values is not None and (value := results.values.term(position)) != focus:
        shown = term_text(value, names)
        sample += ": " + (shown if len(shown) <= LONGEST_VALUE else shown[:LONGEST_VALUE] + "…")
    place = [PurePath(origin.file).name]
    if origin.lines is not None:
        place.append(f"{origin.unit} {origin.lines[row]}")
    if column := export.column_names(part, results):
        place.append(f"column {column}")
    return sample + (f" ({', '.join(filter(None, place))})" if any(place) else "")
