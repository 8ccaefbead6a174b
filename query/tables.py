"""Solutions as columns of term codes, and the joins on them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontomine.base.errors import LimitError

Codes = NDArray[np.int64]
UNBOUND = -1
BATCH_ROWS = 1 << 19
MAX_HELD_ROWS = 30_000_000


@dataclass(frozen=True)
class Table:
    """While patterns are matched, a variable is bound in every row of a table or has no column."""

    columns: Mapping[str, Codes]
    size: int

    def __getitem__(self, variable: str) -> Codes:
        found = self.columns.get(variable)
        return np.full(self.size, UNBOUND) if found is None else found

    def take(self, rows: NDArray[Any]) -> "Table":
        """The rows with these numbers, or those that pass this mask."""
        if rows.dtype == np.bool_:
            return self if rows.all() else self.take(np.flatnonzero(rows))
        return Table({name: codes.take(rows) for name, codes in self.columns.items()}, len(rows))

    def slice(self, start: int, stop: int) -> "Table":
        size = max(0, min(stop, self.size) - start)
        return Table({name: codes[start:stop] for name, codes in self.columns.items()}, size)

    def only(self, variables: Iterable[str]) -> "Table":
        return Table({v: self.columns[v] for v in variables if v in self.columns}, self.size)

    def without(self, *variables: str) -> "Table":
        return self.only(variable for variable in self.columns if variable not in variables)

    def extend(self, columns: Mapping[str, Codes]) -> "Table":
        return Table({**self.columns, **columns}, self.size)

    def unify(self, columns: Iterable[tuple[str, Codes]]) -> "Table":
        """With these columns, and only the rows where they agree with those already there."""
        merged, agree = dict(self.columns), None
        for name, codes in columns:
            if merged.setdefault(name, codes) is not codes:
                same = merged[name] == codes
                agree = same if agree is None else agree & same
        table = Table(merged, self.size)
        return table if agree is None else table.take(agree)

    def bound(self) -> Iterator["Table"]:
        """The rows in tables that have no UNBOUND."""
        for name, codes in self.columns.items():
            if (missing := codes == UNBOUND).any():
                yield from self.take(~missing).bound()
                yield from self.without(name).take(missing).bound()
                return
        if self.size:
            yield self

    def groups(self) -> tuple[Codes, Codes]:
        """A row to stand for each distinct row, and for every row the number of its own."""
        numbers, count = np.zeros(self.size, np.int64), min(self.size, 1)
        for codes in self.columns.values():
            values, own = factorise(codes)
            values, numbers = (
                (values, own) if count == 1 else factorise(numbers * len(values) + own)
            )
            count = len(values)
        first = np.empty(count, np.int64)
        first[numbers[::-1]] = np.arange(self.size)[::-1]
        return first, numbers

    def distinct(self) -> "Table":
        return self.take(np.sort(self.groups()[0]))


UNIT = Table({}, 1)


def factorise(codes: Codes) -> tuple[Codes, Codes]:
    """The distinct codes in order, and the place of each code among them."""
    if len(codes) > 64 and int(codes.max()) - int(least := codes.min()) < 4 * len(codes):
        offsets = codes - least
        present = np.bincount(offsets) > 0
        return np.flatnonzero(present) + least, (np.cumsum(present) - 1).take(offsets)
    return np.unique(codes, return_inverse=True)


def concatenate(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    names = dict.fromkeys(name for table in tables for name in table.columns)
    columns = {name: np.concatenate([table[name] for table in tables]) for name in names}
    return Table(columns, sum(table.size for table in tables))


def coalesce(tables: Iterable[Table]) -> Iterator[Table]:
    """The same rows, with small tables that follow one another put together and none empty."""
    waiting: list[Table] = []
    rows = 0
    for table in tables:
        if waiting and table.columns.keys() != waiting[0].columns.keys():
            yield concatenate(waiting)
            waiting, rows = [], 0
        if table.size:
            waiting.append(table)
            rows += table.size
        if rows >= BATCH_ROWS // 64:
            yield concatenate(waiting)
            waiting, rows = [], 0
    if waiting:
        yield concatenate(waiting)


def hold(tables: Iterable[Table], most: int | None = None) -> list[Table]:
    """All the rows at once, if they are within the limit."""
    held, rows = [], 0
    for table in tables:
        held.append(table)
        rows += table.size
        check_held(rows, most)
    return held


def check_held(rows: int, most: int | None = None) -> None:
    if rows > (most or MAX_HELD_ROWS):
        raise LimitError(
            f"The query would hold more than {most or MAX_HELD_ROWS:,} rows at once. Choose "
            "fewer subscribers or properties, add a LIMIT, or use `ontomine export`."
        )


def expand(starts: Codes, counts: Codes) -> tuple[Codes, Codes]:
    """For runs of positions: the number of the run that each is in, and the positions."""
    runs = np.repeat(np.arange(len(counts)), counts)
    return runs, np.arange(len(runs)) + (starts - np.cumsum(counts) + counts).take(runs)


class Index:
    """A table that many others are joined to, sorted once for each set of shared variables."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._sorted: dict[tuple[str, ...], tuple[Codes, Codes, Codes, Codes]] = {}

    def join(self, other: Table) -> Iterator[Table]:
        if not (self.table.size and other.size):
            return
        if not self.table.columns.keys() & other.columns.keys():
            yield from _product(other, self.table)
            return
        order, starts, counts = self._matches(other)
        ends = np.cumsum(counts)
        cuts = np.searchsorted(ends, np.arange(BATCH_ROWS, ends[-1], BATCH_ROWS), "right").tolist()
        for low, high in zip([0, *cuts], [*cuts, other.size], strict=True):
            part = other.slice(low, high)
            if counts[low:high].max(initial=0) <= 1:
                hit = counts[low:high] > 0
                part, positions = part.take(hit), starts[low:high][hit]
            else:
                rows, positions = expand(starts[low:high], counts[low:high])
                part = part.take(rows)
            joined = part.unify(self.table.take(order.take(positions)).columns.items())
            if joined.size:
                yield joined

    def join_size(self, other: Table) -> int:
        return int(self._matches(other)[2].sum()) if self.table.size else 0

    def _matches(self, other: Table) -> tuple[Codes, Codes, Codes]:
        shared = tuple(name for name in self.table.columns if name in other.columns)
        if shared not in self._sorted:
            keys = _key(self.table, shared)
            order = np.argsort(keys, kind="stable")
            keys = keys.take(order)
            starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
            self._sorted[shared] = order, keys[starts], starts, np.diff(starts, append=len(keys))
        order, keys, starts, counts = self._sorted[shared]
        wanted = _key(other, shared)
        places = np.searchsorted(keys[:-1], wanted)
        return order, starts.take(places), counts.take(places) * (keys.take(places) == wanted)


def _key(table: Table, variables: Sequence[str]) -> Codes:
    """Equal for equal rows. Joins compare the columns themselves afterwards."""
    key = table[variables[0]] if variables else np.zeros(table.size, np.int64)
    for variable in variables[1:]:
        key = key * 0x2545F4914F6CDD1D + table[variable]
    return key


def _product(first: Table, second: Table) -> Iterator[Table]:
    """The long side's columns are used as they are, if the short side has only a few rows."""
    short, long = sorted((first, second), key=lambda table: table.size)
    step = 1 if long.size > BATCH_ROWS // 16 else BATCH_ROWS // long.size
    for start in range(0, short.size, step):
        part = short.slice(start, start + step)
        columns = {name: codes.repeat(long.size) for name, codes in part.columns.items()}
        for name, codes in long.columns.items():
            columns[name] = codes if part.size == 1 else np.tile(codes, part.size)
        yield Table(columns, part.size * long.size)
