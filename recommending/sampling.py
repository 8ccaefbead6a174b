"""Samples that follow from the subscribers' ids alone, whatever the order or the partitions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.cases import ids
from ontomine.cases.bits import Mask
from ontomine.cases.cells import Cells, Numbers, Terms
from ontomine.cases.context import Block, Context
from ontomine.cases.records import Cases, Origin

Hashes = NDArray[np.uint64]


def mixed(hashes: Hashes, salt: Any) -> Hashes:
    """Other hashes for each salt, by the finaliser of SplitMix64."""
    state = hashes + (np.array(salt, np.uint64, ndmin=1) + np.uint64(1)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(state ^ (state >> np.uint64(31)))


def lots(subscribers: pa.Array, seed: int) -> Hashes:
    return mixed(ids.hashes(subscribers), seed)


def within(subscribers: pa.Array, seed: int, low: float, high: float) -> Mask:
    """Whose lot, as a number from 0 to 1, is at least `low` and under `high`."""
    drawn = (lots(subscribers, seed) >> np.uint64(11)) / 2.0**53
    return np.asarray((low <= drawn) & (drawn < high))


@dataclass
class Reserve:
    """Records that are put aside as partitions are first read, which saves reading them again."""

    seed: int
    wanted: int  # about so many, of all partitions together
    parts: dict[int, tuple[float, Cases]] = field(default_factory=dict)  # with their shares

    def add(self, number: int, partitions: int, cases: Cases, kept: Mask) -> None:
        share = self.wanted / max(1, partitions * len(cases))
        self.parts[number] = share, cases.select(kept & within(cases.ids, self.seed, 0, share))

    def covering(self, partitions: int, seed: int, high: float) -> list[Cases]:
        """Those of each partition, or none unless they are everyone with a lot under `high`."""
        parts = [self.parts[number] for number in sorted(self.parts)]
        whole = seed == self.seed and len(parts) == partitions
        enough = whole and all(share >= min(1, high) for share, _ in parts)
        return [cases for _, cases in parts] if enough else []


def sample(
    context: Context, seed: int, low: float, high: float, reserve: Reserve | None = None
) -> Cases:
    """The records of the subscribers within these bounds, in the order of their lots."""
    aside = reserve.covering(len(context.blocks), seed, high) if reserve else []
    cases = joined(
        [cases.select(within(cases.ids, seed, low, high)) for cases in aside]
        or list(context.blocks.map(part, seed, low, high, doing="Sampling"))
    )
    return taken(cases, np.argsort(lots(cases.ids, seed), kind="stable"))


def part(block: Block, seed: int, low: float, high: float) -> Cases:
    return block.cases().select(within(block.ids, seed, low, high))


def taken(cases: Cases, rows: NDArray[np.intp]) -> Cases:
    """These rows in this order, each as often as it is named."""

    def take(cells: Cells) -> Cells:
        if cells.rows is None:
            return replace(cells, values=cells.values[rows])
        counts = np.bincount(cells.rows, minlength=len(cases))
        starts, counts = (counts.cumsum() - counts)[rows], counts[rows]
        owners = np.repeat(np.arange(len(rows), dtype=np.int32), counts)
        places = np.arange(len(owners)) + (starts - (counts.cumsum() - counts))[owners]
        return replace(cells, values=cells.values[places], rows=owners)

    cells = {property: tuple(map(take, parts)) for property, parts in cases.cells.items()}
    return Cases(cases.ids.take(rows), cells, cases.naming, Origin(columns=cases.origin.columns))


def joined(runs: Sequence[Cases]) -> Cases:
    """The runs one after another."""
    if len(runs) == 1:
        return runs[0]
    alike: dict[tuple[str, int, object], list[tuple[int, Cells]]] = defaultdict(list)
    size = 0
    for cases in runs:
        for property, parts in cases.cells.items():
            for place, cells in enumerate(parts):
                form = isinstance(cells, Numbers) and (cells.datatype, cells.values.dtype)
                alike[property, place, form].append((size, cells))
        size += len(cases)
    merged: dict[str, tuple[Cells, ...]] = {}
    for (property, _, _), pieces in alike.items():
        merged[property] = (*merged.get(property, ()), _merged(pieces, size))
    subscribers = pa.concat_arrays([cases.ids for cases in runs])
    return Cases(subscribers, merged, runs[0].naming, Origin(columns=runs[0].origin.columns))


def _merged(pieces: Sequence[tuple[int, Cells]], size: int) -> Cells:
    rows = None
    if any(cells.rows is not None for _, cells in pieces) or sum(len(c) for _, c in pieces) < size:
        rows = np.concatenate([cells.row_numbers() + np.int32(start) for start, cells in pieces])
    first = pieces[0][1]
    if isinstance(first, Numbers):
        return Numbers(np.concatenate([cells.values for _, cells in pieces]), rows, first.datatype)
    code: dict[Any, int] = {}
    values = []
    for _, cells in pieces:
        assert isinstance(cells, Terms)
        used, at = np.unique(cells.values, return_inverse=True)
        codes = [code.setdefault(cells.terms[term], len(code)) for term in used.tolist()]
        values.append(np.array(codes, np.int32)[at])
    return Terms(np.concatenate(values), rows, list(code))
