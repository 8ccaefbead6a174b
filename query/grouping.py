"""GROUP BY. Rows are tallied as they come, so that memory follows the distinct values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ontomine.query import expressions
from ontomine.query.algebra import HIDDEN, Aggregate, Pattern, Select
from ontomine.query.dictionary import INTEGERS
from ontomine.query.expressions import ROW, VALUE, Calculator
from ontomine.query.tables import UNBOUND, Codes, Table, check_held, concatenate

if TYPE_CHECKING:
    from ontomine.query.evaluation import Evaluator

_TIMES, _GROUP = HIDDEN + "times", HIDDEN + "group"
MAX_AGGREGATED = 5_000_000  # distinct values that go to Oxigraph, over all groups


class Tally:
    """Distinct rows, each with how many times it came."""

    def __init__(self) -> None:
        self.parts: list[Table] = []
        self.rows = self.merged = 0

    def add(self, table: Table) -> None:
        self.parts.append(_counted(table, None))
        self.rows += self.parts[-1].size
        if self.rows > 2 * self.merged + (1 << 20):
            self.table()

    def table(self) -> Table:
        if len(self.parts) != 1:
            whole = concatenate(self.parts)
            self.parts = [_counted(whole.without(_TIMES), whole[_TIMES])]
        self.rows = self.merged = self.parts[0].size
        check_held(self.rows)
        return self.parts[0]

    def distinct(self) -> Table:
        return self.table().without(_TIMES)


def _counted(table: Table, times: Codes | None) -> Table:
    if not table.columns and table.size:
        return Table({_TIMES: np.array([table.size if times is None else times.sum()])}, 1)
    first, numbers = table.groups()
    return table.take(first).extend({_TIMES: np.bincount(numbers, times).astype(np.int64)})


def group(tables: Iterable[Table], select: Select, evaluator: Evaluator) -> Table:
    """One row a group, with its keys and aggregates."""
    everything, tallies = Tally(), {each: Tally() for each in select.aggregates}
    counts_rows = {each: _counts_rows(each, select, evaluator) for each in tallies}
    for table in tables:
        for key in select.keys:
            table = table.extend({key.variable: evaluator.values(table, key.expression)})
        keys = table.only(key.variable for key in select.keys)
        everything.add(keys)
        for aggregate, tally in tallies.items():
            if not counts_rows[aggregate]:
                tally.add(keys.extend(_arguments(table, aggregate, select, evaluator)))
    groups = everything.table()
    if not select.keys and not groups.size:
        groups = Table({_TIMES: np.zeros(1, np.int64)}, 1)
    keys, columns = groups.without(_TIMES), {}
    for aggregate, tally in tallies.items():
        if counts_rows[aggregate]:
            columns[aggregate.variable] = groups[_TIMES] + INTEGERS
        else:
            found = _aggregate(aggregate, keys, tally.table(), evaluator.calculator)
            columns[aggregate.variable] = found
    return keys.extend(columns)


def _counts_rows(aggregate: Aggregate, select: Select, evaluator: Evaluator) -> bool:
    """Whether this is COUNT(*) in other words, which needs no values to be held."""
    counted, where = aggregate.argument, select.where
    if aggregate.function != "COUNT" or (counted and counted.text not in where.certain):
        return False
    if not aggregate.distinct:
        return True
    known = {counted and counted.text, *(key.expression.text for key in select.keys)}
    plain = all(isinstance(element, Pattern) for element in where.elements)
    return plain and where.possible <= known and evaluator.matcher.states_once


def _arguments(
    table: Table, aggregate: Aggregate, select: Select, evaluator: Evaluator
) -> dict[str, Codes]:
    if aggregate.argument is None:
        whole = {f"* {variable}": table[variable] for variable in sorted(select.where.possible)}
        return whole | {VALUE: np.zeros(table.size, np.int64)}
    values = evaluator.values(table, aggregate.argument)
    only_whether_bound = aggregate.function == "COUNT" and not aggregate.distinct
    return {VALUE: np.minimum(values, 0) if only_whether_bound else values}


def _aggregate(aggregate: Aggregate, keys: Table, tally: Table, calculator: Calculator) -> Codes:
    places = _places(keys, tally)
    times = np.ones(tally.size, np.int64) if aggregate.distinct else tally[_TIMES]
    function = aggregate.function
    if function == "COUNT":
        counts = np.bincount(places, times * (tally[VALUE] != UNBOUND), keys.size)
        return counts.astype(np.int64) + INTEGERS
    call = f"{function}({VALUE}{aggregate.separator}\n)"
    if not tally.size:  # no groups, or the one that has no rows
        nothing = calculator.run(
            f"SELECT (0 AS {_GROUP}) ({call} AS {ROW}_)", Table({VALUE: places}, 0)
        )
        return calculator.column(nothing, 1)[: keys.size]
    table = Table({_GROUP: places, VALUE: tally[VALUE]}, tally.size)
    check_held(int(times.sum()) if function == "GROUP_CONCAT" else table.size, MAX_AGGREGATED)
    order = np.argsort(places, kind="stable")
    if function == "GROUP_CONCAT":
        return _by_group(call, table.take(order.repeat(times.take(order))), calculator)
    adds = function in ("SUM", "AVG")
    table = (table.extend({_TIMES: times + INTEGERS}) if adds else table).take(order)
    total = f"SUM({VALUE} * {_TIMES})"
    if np.bincount(places).max() > expressions.SENT_ROWS:  # first, a piece of each group at a time
        runs = np.arange(table.size) // expressions.SENT_ROWS
        first, pieces = table.only([_GROUP]).extend({ROW: runs}).groups()
        values = _by_group(total if adds else call, table.extend({_GROUP: pieces}), calculator)
        counts = np.bincount(pieces, times.take(order)).astype(np.int64) + INTEGERS
        table, total = table.take(first).extend({VALUE: values, _TIMES: counts}), f"SUM({VALUE})"
    call = {"SUM": total, "AVG": f"{total} / SUM({_TIMES})"}.get(function, call)
    return _by_group(call, table, calculator)


def _by_group(call: str, table: Table, calculator: Calculator) -> Codes:
    """The rows are in the order of their groups, which are numbered from 0 with none empty."""
    groups, found = table[_GROUP], []
    cuts = np.unique(groups.searchsorted(groups[:: expressions.SENT_ROWS])).tolist()
    for low, high in pairwise([*cuts, table.size]):
        numbers = groups[low:high] - groups[low]
        part = table.slice(low, high).extend({_GROUP: numbers + INTEGERS})
        answer = calculator.run(
            f"SELECT {_GROUP} ({call} AS {ROW}_)", part, tail=f"GROUP BY {_GROUP}"
        )
        found.append(calculator.column(answer, int(numbers[-1]) + 1))
    return np.concatenate(found)


def _places(keys: Table, tally: Table) -> Codes:
    """The row of `keys` that each row of the tally belongs to."""
    both: Sequence[Table] = [keys, tally.only(keys.columns)]
    first, numbers = concatenate(both).groups()
    return first.take(numbers[keys.size :])
