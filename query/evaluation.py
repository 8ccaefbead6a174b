"""Graph patterns, evaluated a table at a time.

Each element of a group extends the table so far, so a subscriber's later patterns read only the
rows that its earlier ones left, and a LIMIT stops the reading.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np

from ontomine.cases.bits import Mask
from ontomine.query import algebra
from ontomine.query.algebra import Element, Expression, Group, Path, Pattern, Select, is_variable
from ontomine.query.dictionary import FALSE, TRUE
from ontomine.query.expressions import Calculator
from ontomine.query.matching import Matcher, View
from ontomine.query.modifiers import modify
from ontomine.query.paths import Walker
from ontomine.query.tables import UNIT, Codes, Index, Table, coalesce, concatenate, hold


def is_supported(select: Select) -> bool:
    """What is not is rare, and subtle enough to be left to Oxigraph, on slices."""
    for part in algebra.walk(select):
        match part:
            case Pattern(_, Path() as path, _):
                if any(isinstance(s, Path) and s.operator == "!" for s in algebra.steps(path)):
                    return False
            case Expression():
                if any(isinstance(p, algebra.Minus | Select) for p in algebra.walk(part)):
                    return False
            case algebra.Graph(name, group):
                if not group.elements or not isinstance(group.elements[0], Pattern):
                    return False
                if is_variable(name) and not _is_plain(group, name):
                    return False
    return True


def _is_plain(group: Group, graph: str) -> bool:
    plain = all(isinstance(e, Pattern) and isinstance(e.predicate, str) for e in group.elements)
    return plain and not any(f.exists or graph in f.variables for f in group.filters)


@dataclass(frozen=True)
class Evaluator:
    matcher: Matcher
    calculator: Calculator
    view: View
    named: tuple[str, ...] | None  # the graphs that GRAPH sees
    outer: frozenset[str] = frozenset()  # inside EXISTS, variables that are as good as constants
    held: dict[Element | Group, list[Index]] = field(default_factory=dict)

    def select(self, select: Select) -> Iterator[Table]:
        """Unlike other tables, these can have UNBOUND in them."""
        early = select.limit is not None and not (select.order or select.grouped)
        inner = replace(self, view=replace(self.view, stops_early=early))
        return modify(inner.run(UNIT, select.where), select, inner)

    def run(self, table: Table, group: Group) -> Iterator[Table]:
        """The table has to bind only variables that the group accepts."""
        stack = [(iter([table]), group.elements, group.filters)]
        while stack:
            tables, elements, filters = stack[-1]
            if (current := next(tables, None)) is None:
                stack.pop()
                continue
            open = group.possible - current.columns.keys()
            waiting = tuple(f for f in filters if elements and (f.random or f.mentioned & open))
            current = self.filter(current, [each for each in filters if each not in waiting])
            if current.size and not elements:
                yield current
            elif current.size:
                n = self._cheapest(current, elements)
                rest = elements[:n] + elements[n + 1 :]
                stack.append((self.step(current, elements[n]), rest, waiting))

    def filter(self, table: Table, conditions: Sequence[Expression]) -> Table:
        for condition in conditions:
            if not table.size:
                break
            name, group = condition.exists[0] if condition.exists else ("", Group())
            if condition.text in (name, f"(!{name})"):
                table = table.take(self._exists(table, group) == (condition.text == name))
            else:
                table = table.take(self.calculator.passes(self._asked(table, condition), condition))
        return table

    def values(self, table: Table, expression: Expression) -> Codes:
        return self.calculator.values(self._asked(table, expression), expression)

    def step(self, table: Table, element: Element) -> Iterator[Table]:
        match element:
            case Pattern(_, Path(), _):
                return Walker(self.matcher, self.view).match(table, element)
            case Pattern():
                return self.matcher.match(table, element, self.view)
            case algebra.Bind(expression, variable):
                parts = table.extend({"new": self.values(table, expression)}).bound()
                return (_renamed(part, "new", variable) for part in parts)
            case algebra.Union(groups):
                return coalesce(part for group in groups for part in self._join(table, group))
            case algebra.Optional(group):
                return self._optional(table, group)
            case algebra.Minus(group):
                return self._minus(table, group)
            case algebra.Graph(name, group):
                return replace(self, view=self._view_of(name))._join(table, group)
        if isinstance(element, Select) and table is UNIT:
            return (part for found in self.select(element) for part in found.bound())
        return self._join_held(table, element)

    def _view_of(self, name: str) -> View:
        if is_variable(name):
            return replace(self.view, graphs=self.named, variable=name)
        return replace(
            self.view, graphs=(name,) if self.named is None or name in self.named else ()
        )

    def _cheapest(self, table: Table, elements: Sequence[Element]) -> int:
        """Among the leading elements, which are joined and so can go in any order."""
        movable = list(takewhile(lambda e: isinstance(e, Pattern | algebra.Values), elements))
        return min(range(len(movable)), key=lambda n: self._cost(table, movable[n]), default=0)

    def _cost(self, table: Table, element: Element) -> tuple[bool, float]:
        variables = algebra.possible(element)
        apart = bool(variables) and table.size > 1 and not variables & table.columns.keys()
        if not isinstance(element, Pattern):
            return apart, 1
        ends = (element.subject, element.object)
        subject, value = (not is_variable(end) or end in table.columns for end in ends)
        if subject:
            return apart, 0 if value else 1 + is_variable(element.predicate)
        if isinstance(element.predicate, Path):
            return (apart, 3) if value else (True, 9)
        if is_variable(element.predicate):
            return apart, 6 - value
        if not self.matcher.touches(element):
            return apart, 4 - value
        many = element.predicate[1:-1] in self.matcher.graph.bit_columns  # for each subscriber
        return apart, 3.5 if value else 5 if many else 3.75

    def _join(self, table: Table, group: Group) -> Iterator[Table]:
        shared = [variable for variable in table.columns if variable in group.mentioned]
        given = [v for v in shared if v in self.outer or group.accepts(v)]
        if not given and table.size > 1:
            yield from self._join_held(table, group)
        elif len(given) == len(shared):
            yield from self.run(table, group)
        else:
            row = _row_name(group, "join")
            for found in self.run(_numbered(table.only(given), row), group):
                yield table.take(found[row]).unify(found.without(row).columns.items())

    def _join_held(self, table: Table, part: algebra.Values | Select | Group) -> Iterator[Table]:
        for index in self._hold(part):
            if table.size > 1 and not self.view.stops_early:
                self.matcher.check_join(table, index.join_size(table))
            yield from index.join(table)

    def _optional(self, table: Table, group: Group) -> Iterator[Table]:
        row, matched = _row_name(group, "optional"), np.zeros(table.size, np.bool_)
        for found in self._join(_numbered(table, row), group.unfiltered):
            found = self.filter(found, group.filters)
            matched[found[row]] = True
            yield found.without(row)
        yield table.take(~matched)

    def _minus(self, table: Table, group: Group) -> Iterator[Table]:
        row, matched = _row_name(group, "minus"), np.zeros(table.size, np.bool_)
        shared = [v for v in table.columns if v in group.possible]
        if set(shared) & group.certain and all(
            map(group.accepts, group.mentioned & {*table.columns})
        ):
            matched = self._exists(table, group, substituted=False)
        elif shared:
            for index in self._hold(group):
                if common := [v for v in shared if v in index.table.columns]:
                    once = Index(index.table.only(common).distinct())
                    for found in once.join(_numbered(table.only(common), row)):
                        matched[found[row]] = True
        yield table.take(~matched)

    def _exists(self, table: Table, group: Group, substituted: bool = True) -> Mask:
        seeds, places = table.only(v for v in table.columns if v in group.mentioned), None
        are_subscribers = self.matcher.dictionary.are_subscribers
        if not any(are_subscribers(codes[0]) for codes in seeds.columns.values()):
            first, places = seeds.groups()
            seeds = seeds.take(first)
        row, matched = _row_name(group, "exists"), np.zeros(seeds.size, np.bool_)
        inner = replace(self, outer=frozenset(seeds.columns)) if substituted else self
        for found in inner.run(_numbered(seeds, row), group):
            matched[found[row]] = True
            if matched.all():
                break
        return matched if places is None else matched.take(places)

    def _asked(self, table: Table, expression: Expression) -> Table:
        """With a column for each EXISTS in the expression."""
        for name, group in expression.exists:
            true, false = map(self.matcher.dictionary.code, (TRUE, FALSE))
            table = table.extend({name: np.where(self._exists(table, group), true, false)})
        return table

    def _hold(self, part: algebra.Values | Select | Group) -> list[Index]:
        """The solutions of a part that does not depend on the table, computed once."""
        if part not in self.held:
            alone = replace(self, outer=frozenset())
            if isinstance(part, algebra.Values):
                tables = [self._listed(part)]
            elif isinstance(part, Select):
                tables = hold(alone.select(part))
            else:
                tables = hold(alone.run(UNIT, part))
            self.held[part] = list(map(Index, concatenate(tables).bound()))
        return self.held[part]

    def _listed(self, values: algebra.Values) -> Table:
        cells = self.matcher.dictionary.cells
        columns = {
            v: cells([row[n] for row in values.rows]) for n, v in enumerate(values.variables)
        }
        return Table(columns, len(values.rows))


def _row_name(group: Group, purpose: str) -> str:
    return f"{purpose} {id(group)}"


def _numbered(table: Table, name: str) -> Table:
    return table.extend({name: np.arange(table.size)})


def _renamed(table: Table, old: str, new: str) -> Table:
    return table.without(old).unify([(new, table[old])]) if old in table.columns else table
