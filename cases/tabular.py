"""Subscribers from tables: a row each, or any number of rows joined by id."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.base.partitions import in_parallel
from ontomine.base.terms import TYPE
from ontomine.cases import arrays, grouping
from ontomine.cases.cells import Terms
from ontomine.cases.chunks import LINE, Part, Scratch, Table
from ontomine.cases.facts import Facts
from ontomine.cases.grouping import ID, Bucket, Spilled
from ontomine.cases.ids import numbered_ids, read_ids, refuse_totals
from ontomine.cases.mapping import Reader
from ontomine.cases.records import Cases, Naming, Origin

Loader = Callable[[], Cases]
Mapped = tuple[Table, Reader]
_Load = Callable[[], tuple[pa.Array, pa.Table]]  # the ids and rows of a part


@dataclass(frozen=True)
class Maker:
    """What all the partitions of a source have in common."""

    subscriber_class: str
    naming: Naming
    properties: tuple[str, ...]

    def cases(self, ids: pa.Array, facts: Facts, origin: Origin) -> Cases:
        everyone = Terms(np.zeros(len(ids), np.int32), None, [self.subscriber_class])
        typed = Facts([(TYPE, everyone), *facts.cells])
        return Cases(ids, typed.gathered(self.properties), self.naming, origin, facts.findings())


def wide(maker: Maker, tables: Sequence[Mapped]) -> list[Loader]:
    return [partial(_read_wide, maker, *piece) for piece in _pieces(tables)]


def _pieces(tables: Sequence[Mapped]) -> list[tuple[Reader, _Load]]:
    pieces: list[tuple[Reader, _Load]] = []
    first = 1
    for table, reader in tables:
        leading = reader.id or table.columns[0]
        parts = table.split({leading: pa.string(), **reader.wanted()})
        for part in parts:
            totals = leading if part is parts[-1] else None
            pieces.append((reader, partial(_load, reader, part, first, totals)))
            first += part.rows
    return pieces


def _load(reader: Reader, part: Part, first: int, totals: str | None) -> tuple[pa.Array, pa.Table]:
    rows = part.load()
    if totals:
        refuse_totals(rows, totals, reader.dialect)
    ids = read_ids(rows, reader.id, reader.dialect) if reader.id else numbered_ids(first, len(rows))
    return ids, rows


def _read_wide(maker: Maker, reader: Reader, load: _Load) -> Cases:
    ids, rows = load()
    lines = arrays.whole(rows[LINE]).to_numpy()
    origin = Origin(reader.dialect.file, lines, reader.dialect.unit, reader.origins)
    return maker.cases(ids, reader.facts(rows), origin)


@dataclass(frozen=True)
class _OnDisk:
    reader: Reader
    runs: list[Spilled]


def joined(
    maker: Maker, main: Sequence[Mapped], others: Sequence[Mapped], long: bool
) -> list[Loader]:
    """The main tables tell who the subscribers are. Unless they are long, each has one row."""
    scratch = Scratch()

    def spill(tables: Sequence[Mapped]) -> list[_OnDisk]:
        def one(load: _Load) -> Spilled:
            ids, rows = load()
            return grouping.spill(rows, ids, scratch)

        pieces = _pieces(tables)
        runs = list(in_parallel(one, (load for _, load in pieces)))
        owned = list(zip(pieces, runs, strict=True))
        return [_OnDisk(r, [run for (owner, _), run in owned if owner is r]) for _, r in tables]

    first, rest = spill(main), spill(others)
    runs = ([run for table in tables for run in table.runs] for tables in (first, rest))
    return [partial(_read_joined, maker, first, rest, long, b) for b in grouping.buckets(*runs)]


def _read_joined(
    maker: Maker, main: Sequence[_OnDisk], others: Sequence[_OnDisk], long: bool, bucket: Bucket
) -> Cases:
    own = [(table.reader, rows) for table in main for rows in bucket.rows(table.runs)]
    named = grouping.column([rows for _, rows in own], ID, pa.string())
    ids = named.unique()
    firsts = pc.index_in(ids, named).to_numpy()
    if not long and len(ids) < len(named):
        ids, firsts = named, np.arange(len(named))  # so that check_ids finds the repeat
    facts = Facts()
    for reader, rows in own + [(t.reader, rows) for t in others for rows in bucket.rows(t.runs)]:
        owners = arrays.whole(pc.index_in(rows[ID], ids))
        if owners.null_count:
            at = int(np.argmax(arrays.mask(owners.is_null())))
            problem = f"No subscriber in {main[0].reader.dialect.file} has the id '{rows[ID][at]}'."
            raise reader.dialect.error(
                f"{problem} Add one, or delete the row.", rows[LINE][at].as_py()
            )
        facts.add(reader.facts(rows), owners.to_numpy())
    columns = {p: name for table in (*others, *main) for p, name in table.reader.origins.items()}
    dialect = main[0].reader.dialect
    if len(main) > 1:  # lines would not tell which file
        return maker.cases(ids, facts, Origin(f"{dialect.file} and others", columns=columns))
    lines = grouping.column([rows for _, rows in own], LINE, pa.int64()).to_numpy()[firsts]
    return maker.cases(ids, facts, Origin(dialect.file, lines, dialect.unit, columns))
