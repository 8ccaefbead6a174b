"""From the solutions of WHERE to those of SELECT: grouping, order, DISTINCT and LIMIT."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ontomine.query.algebra import Element, Select
from ontomine.query.grouping import Tally, group
from ontomine.query.tables import BATCH_ROWS, Codes, Table, concatenate, hold

if TYPE_CHECKING:
    from ontomine.query.evaluation import Evaluator


def modify(tables: Iterable[Table], select: Select, evaluator: Evaluator) -> Iterator[Table]:
    wanted = None if select.limit is None else select.offset + select.limit
    if select.limit == 0:
        return
    if select.grouped:
        tables = group(tables, select, evaluator).bound()
    tables = (evaluator.filter(table, select.having) for table in tables)
    if select.values:
        tables = _stepped(tables, select.values, evaluator)
    for bind in select.binds:
        tables = _stepped(tables, bind, evaluator)
    if select.order:
        tables = [_ordered(tables, select, wanted, evaluator)]
    else:
        tables = (_projected(table, select) for table in tables)
        tables = [_distinct(tables, wanted)] if select.distinct else tables
    passed = 0
    for table in tables:
        stop = table.size if wanted is None else min(table.size, wanted - passed)
        for start in range(max(0, select.offset - passed), stop, BATCH_ROWS):
            yield table.slice(start, min(stop, start + BATCH_ROWS))
        passed += table.size
        if wanted is not None and passed >= wanted:
            return


def _stepped(tables: Iterable[Table], element: Element, evaluator: Evaluator) -> Iterator[Table]:
    return (part for table in tables if table.size for part in evaluator.step(table, element))


def _projected(table: Table, select: Select) -> Table:
    return Table({variable: table[variable] for variable in select.projection}, table.size)


def _distinct(tables: Iterable[Table], wanted: int | None) -> Table:
    tally = Tally()
    for table in tables:
        tally.add(table)
        if wanted is not None and tally.rows >= wanted and tally.table().size >= wanted:
            break
    return tally.distinct()


def _ordered(
    tables: Iterable[Table], select: Select, wanted: int | None, evaluator: Evaluator
) -> Table:
    def ranks(table: Table, key: int) -> Codes:
        found = evaluator.calculator.ranks(table[f"key {key}"])
        return -found if select.order[key][1] else found

    def keyed(table: Table) -> Table:
        keys = {f"key {n}": evaluator.values(table, e) for n, (e, _) in enumerate(select.order)}
        return _projected(table, select).extend(keys)

    def leading(table: Table) -> Table:
        """The rows that can still be among the first `wanted`, judged a key at a time."""
        ahead, room = [], wanted or 0
        for key in range(len(select.order)):
            if table.size <= room:
                break
            rank = ranks(table, key)
            last = np.partition(rank, room - 1)[room - 1]
            ahead.append(table.take(rank < last))
            table, room = table.take(rank == last), room - ahead[-1].size
        return concatenate([*ahead, table.slice(0, room)])

    parts = (keyed(table) for table in tables if table.size)
    if select.distinct:
        table = _distinct(parts, None)
    elif wanted is None:
        table = concatenate(hold(parts))
    else:
        table = leading(concatenate(hold(map(leading, parts))))
    table = table.take(np.lexsort([ranks(table, key) for key in range(len(select.order))][::-1]))
    return _projected(table, select).distinct() if select.distinct else _projected(table, select)
