"""Sequential patterns (Agrawal and Srikant 1995): all that are frequent, or the closed ones."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ontomine.base.errors import LimitError
from ontomine.base.partitions import in_parallel
from ontomine.base.progress import track
from ontomine.cases.bits import kernel
from ontomine.mining.sequential.data import NO_GAP, Int32s, Int64s, Patterns, Sequences, byte_runs
from ontomine.mining.sequential.growth import DONE, TOO_DEEP, grow
from ontomine.mining.sequential.settings import PatternSettings

# For each item, those that it entails or that entail it. Together in an element they say nothing.
Kin = Sequence[Sequence[int]]
Limits = tuple[int, int, int, int, int]  # the last arguments of `grow`

SUPPORT_GRID = tuple(
    n / 1000 for n in (900, 700, 500, 300, 200, 150, 100, 70, 50, 30, 20, 10, 5, 2, 1)
)
READABLE = 1_000  # patterns; Tsai and Shieh advise 100 to 1,000
_WORKING_NUMBERS = 1 << 27  # that a search may hold, besides a multiple of the data


class Miner:
    """Mines and counts patterns in one set of sequences, whose items number `len(kin)`."""

    def __init__(self, sequences: Sequences, kin: Kin, gap: int | None = None) -> None:
        self.sequences, self.kin = sequences, kin
        self.gap = NO_GAP if gap is None else min(gap, 2**62)
        self._offsets, self._firsts = sequences.holders(len(kin))

    def mine(self, settings: PatternSettings) -> Patterns:
        """Every pattern that reaches the least support, the most frequent first."""
        size, most = self.sequences.size, settings.max_patterns
        least = max(1, min(settings.least_count(size), size + 1))
        frequent = np.flatnonzero(np.diff(self._offsets) >= least).astype(np.int32)
        room = min(16 * len(self.sequences.items) + max(_WORKING_NUMBERS, 24 * most), 2**30)
        limits = (least, self.gap, min(settings.max_length or 2**31, 2**31), most, room)
        # The longest first: neighbours then take about as long as each other, and no thread idles.
        roots = frequent[np.argsort(-self._suffix_lengths[frequent], kind="stable")].tolist()
        found = in_parallel(self._grower(frequent, limits), roots)
        branches, total, codes = {}, 0, 0
        for item, part in zip(roots, track(found, "Mining sequences", len(roots)), strict=True):
            branches[item], total, codes = part, total + len(part), codes + len(part.codes)
            if total > most or codes > room:
                raise _too_large(most, deep=total <= most)
        patterns = Patterns.joined([branches.pop(item) for item in frequent.tolist()])
        rarity = (size - patterns.counts).astype(np.min_scalar_type(size))
        return patterns.take(np.argsort(rarity, kind="stable"))

    def _grower(self, frequent: Int32s, limits: Limits) -> Callable[[int], Patterns]:
        """From a first item to its patterns. The kernel sees the frequent items alone."""
        data, renumbered = self.sequences, np.full(len(self.kin), -1, np.int32)
        renumbered[frequent] = np.arange(len(frequent))
        kept = renumbered[data.items] >= 0
        moved = np.cumsum(kept, dtype=np.int32) - np.int32(1)
        entries = (renumbered[data.items[kept]], data.elements[kept], data.owners, data.times)
        kin = [[n for n in renumbered[list(self.kin[i])] if n >= 0] for i in frequent.tolist()]
        kin_offsets = np.cumsum([0, *map(len, kin)])
        kin_items = np.array([n for row in kin for n in row], np.int32)

        def branch(item: int) -> Patterns:
            firsts = moved[self._firsts[self._offsets[item] : self._offsets[item + 1]]]
            stopped, codes, figures = grow(*entries, firsts, kin_offsets, kin_items, *limits)
            if stopped != DONE:
                raise _too_large(limits[3], deep=stopped == TOO_DEEP)
            offsets = np.append(0, figures[::2].cumsum(dtype=np.int64))
            codes = 2 * frequent[codes >> 1] + (codes & 1)
            return Patterns(offsets, codes, figures[1::2].astype(np.int64))

        return branch

    @cached_property
    def _suffix_lengths(self) -> Int64s:
        """For each item, how many entries follow it in all sequences together."""
        owners = self.sequences.owners[self.sequences.elements]
        lengths = np.bincount(owners).cumsum()[owners[self._firsts]] - self._firsts
        return np.diff(np.append(0, lengths.cumsum())[self._offsets])

    def count(self, patterns: Patterns) -> Int64s:
        """How many sequences contain each pattern."""
        data = self.sequences
        starts = data.elements.searchsorted(np.arange(len(data.owners) + 1, dtype=np.int32))
        spans = data.owners.searchsorted(np.arange(data.size + 1, dtype=np.int32))
        holders, sizes = data.owners[data.elements[self._firsts]], np.diff(self._offsets)

        def one(row: int) -> int:
            codes = patterns.codes[patterns.offsets[row] : patterns.offsets[row + 1]]
            rarest = codes[sizes[codes >> 1].argmin()] >> 1
            candidates = holders[self._offsets[rarest] : self._offsets[rarest + 1]]
            bounds = np.append(np.flatnonzero(codes & 1), len(codes))
            return _containing(
                codes >> 1, bounds, candidates, spans, starts, data.items, data.times, self.gap
            )

        return np.fromiter(in_parallel(one, range(len(patterns))), np.int64, len(patterns))


def readable_support(miners: Sequence[Miner], settings: PatternSettings) -> float:
    """The lowest support of a grid at which no set of sequences has over READABLE patterns."""
    chosen, fewest = SUPPORT_GRID[0], min(miner.sequences.size for miner in miners)
    for share in SUPPORT_GRID:
        if share * fewest <= 1:  # all that a single sequence contains would be frequent
            break
        trial = settings.override(min_support=share, max_patterns=READABLE)
        try:
            for miner in miners:
                miner.mine(trial)
        except LimitError:
            break
        chosen = share
    return chosen


def closed(patterns: Patterns, gapped: bool) -> Patterns:
    """Without the patterns that one more item extends with no loss of count.

    Under a gap, a pattern less a whole inner element may occur in other sequences altogether, so
    only contiguous subsequences (Srikant and Agrawal 1996) are absorbed.
    """
    absorbed = np.zeros(len(patterns), np.bool_)
    lengths = np.diff(patterns.offsets)
    for length in np.unique(lengths[lengths > 1]).tolist():
        rows, shorter = np.flatnonzero(lengths == length), np.flatnonzero(lengths == length - 1)
        longer, known = (
            _with_counts(patterns.take(r), n) for r, n in ((rows, length), (shorter, length - 1))
        )
        known_runs = _rows_as_bytes(known)
        for place in range(length):
            less = np.delete(longer, place, axis=1)
            if place < length - 1:
                less[:, place] |= longer[:, place] & 1
                if gapped and place:
                    less = less[longer[:, place] & longer[:, place + 1] & 1 == 0]
            absorbed[shorter] |= np.asarray(pc.is_in(known_runs, _rows_as_bytes(less)))
    return patterns.take(np.flatnonzero(~absorbed))


def _with_counts(patterns: Patterns, length: int) -> Int32s:
    return np.column_stack([patterns.codes.reshape(-1, length), patterns.counts.astype(np.int32)])


def _rows_as_bytes(matrix: Int32s) -> object:
    return byte_runs(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


def _too_large(most: int, deep: bool) -> LimitError:
    if deep:
        return LimitError(
            "The patterns are too long to hold. Raise --min-support, or give --max-length."
        )
    remedy = "Raise --min-support, give --max-length or --max-gap, or raise --max-patterns."
    return LimitError(f"There are over {most:,} frequent patterns. {remedy}")


@kernel
def _containing(
    wanted: Int32s,
    bounds: Int64s,
    candidates: Int32s,
    spans: Int64s,
    starts: Int64s,
    items: Int32s,
    times: Int64s,
    gap: int,
) -> int:
    """How many candidate sequences contain the pattern whose elements lie between `bounds`."""
    length, total = len(bounds) - 1, 0
    latest = np.empty(length, np.int64)  # when each prefix was last completed
    for sequence in candidates:
        matched = 0
        for element in range(spans[sequence], spans[sequence + 1]):
            for k in range(matched, matched - 1 if gap == NO_GAP else -1, -1):
                if k and gap != NO_GAP and times[element] - latest[k - 1] > gap:
                    continue
                need = bounds[k]
                for entry in range(starts[element], starts[element + 1]):
                    if need < bounds[k + 1] and items[entry] == wanted[need]:
                        need += 1
                if need == bounds[k + 1]:
                    latest[k], matched = times[element], max(matched, k + 1)
            if matched == length:
                total += 1
                break
    return total
