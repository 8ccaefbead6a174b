"""What the columns of a table say, gathered into the cells of Cases."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ontomine.base.terms import Term
from ontomine.cases.bits import Rows
from ontomine.cases.cells import Cells, Numbers, Terms
from ontomine.cases.findings import Cause, Finding


@dataclass
class Facts:
    """Cells here are raw: their rows may be in any order, and values and terms may repeat."""

    cells: list[tuple[str, Cells]] = field(default_factory=list)
    faults: list[tuple[Cause, Cells]] = field(default_factory=list)

    def add(self, other: "Facts", owners: Rows | None = None) -> None:
        """`owners` gives the subscriber of each of the other's rows, if that is not the row."""

        def moved(part: Cells) -> Cells:
            return part if owners is None else replace(part, rows=owners[part.row_numbers()])

        self.cells += [(property, moved(part)) for property, part in other.cells]
        self.faults += [(cause, moved(part)) for cause, part in other.faults]

    def gathered(self, properties: Iterable[str]) -> dict[str, tuple[Cells, ...]]:
        """The values of each property, in one part for terms and one for each type of number."""
        kinds: dict[str, dict[str, list[Cells]]] = {p: defaultdict(list) for p in properties}
        for property, part in self.cells:
            if len(part):
                kind = part.datatype if isinstance(part, Numbers) else ""
                kinds.setdefault(property, defaultdict(list))[kind].append(part)
        nothing = Terms(np.zeros(0, np.int32), np.zeros(0, np.int32), ())
        return {
            property: tuple(_merged(parts[kind]) for kind in sorted(parts, reverse=True))
            or (nothing,)
            for property, parts in kinds.items()
        }

    def findings(self) -> tuple[Finding, ...]:
        causes: dict[Cause, list[Cells]] = defaultdict(list)
        for cause, part in self.faults:
            causes[cause].append(part)
        merged = ((cause, _merged(parts)) for cause, parts in causes.items())
        return tuple(
            Finding(cause, part.row_numbers(), part) for cause, part in merged if len(part)
        )


def chosen(codes: Rows, rows: Rows | None, terms: Sequence[Term | None]) -> Terms:
    """The cells whose code stands for a term. Code -1 stands for none."""
    present = np.array([term is not None for term in terms] + [False])
    kept = [term for term in terms if term is not None]
    if len(kept) == len(terms) and (not len(codes) or codes.min() >= 0):
        return Terms(codes, rows, kept)
    renumbered = np.cumsum(present, dtype=np.int32) - np.int32(1)
    at = np.flatnonzero(present[codes]).astype(np.int32)
    return Terms(renumbered[codes[at]], at if rows is None else rows[at], kept)


def _merged(parts: Sequence[Cells]) -> Cells:
    first = parts[0]
    values = [part.values for part in parts]
    if isinstance(first, Terms):
        lists = [part.terms for part in parts if isinstance(part, Terms)]
        code = {term: n for n, term in enumerate(dict.fromkeys(t for ts in lists for t in ts))}
        if len(parts) > 1 or len(code) < len(first.terms):
            tables = (np.array([code[term] for term in terms], np.int32) for terms in lists)
            values = [table[codes] for table, codes in zip(tables, values, strict=True)]
            first = replace(first, terms=list(code))
    if len(parts) == 1 and first.rows is None:
        return replace(first, values=values[0])
    rows, all_values = (
        np.concatenate([part.row_numbers() for part in parts]),
        np.concatenate(values),
    )
    same_row = rows[1:] == rows[:-1]
    if (rows[1:] < rows[:-1]).any() or (same_row & (all_values[1:] <= all_values[:-1])).any():
        if isinstance(first, Terms):  # one sort of whole numbers is far quicker than lexsort
            keys = np.sort(rows.astype(np.int64) << 32 | all_values)
            rows, all_values = (keys >> 32).astype(np.int32), keys.astype(np.int32)
        else:
            order = np.lexsort((all_values, rows))
            rows, all_values = rows[order], all_values[order]
        new = np.append(True, (rows[1:] != rows[:-1]) | (all_values[1:] != all_values[:-1]))
        rows, all_values = rows[new], all_values[new]
    return replace(first, values=all_values, rows=rows)
