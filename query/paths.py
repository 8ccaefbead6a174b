"""Alternative and repeated property paths, which give each pair of ends once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ontomine.base.errors import LimitError
from ontomine.query.algebra import Path, Pattern, is_variable, steps
from ontomine.query.dictionary import node
from ontomine.query.matching import Matcher, View
from ontomine.query.tables import UNIT, Codes, Index, Table, concatenate, factorise, hold

_FROM, _TO, _VIA, _BY = "?from", "?to", "?via", "?by"
MAX_SUBSCRIBERS_AS_NODES = 50_000


def can_be_empty(path: Path | str) -> bool:
    return any(isinstance(step, Path) and step.operator in "*?" for step in steps(path))


@dataclass(frozen=True)
class Walker:
    matcher: Matcher
    view: View

    def match(self, table: Table, pattern: Pattern) -> Iterator[Table]:
        subject, value = self._end(pattern.subject, table), self._end(pattern.object, table)
        forward = value is None or (subject is not None and len(subject) <= len(value))
        start = subject if forward else value
        if start is not None and can_be_empty(pattern.predicate):
            start = self._in_graph(start)
        pairs = self._follow(pattern.predicate, _standing(start), forward)
        ends = (pattern.subject, pattern.object)[:: 1 if forward else -1]
        for end, column in zip(ends, (_FROM, _TO), strict=True):
            if not is_variable(end):
                pairs = pairs.take(pairs[column] == self.matcher.dictionary.code(end))
        named = ((e, pairs[c]) for e, c in zip(ends, (_FROM, _TO), strict=True) if is_variable(e))
        return Index(Table({}, pairs.size).unify(named)).join(table)

    def _end(self, slot: str, table: Table) -> Codes | None:
        if not is_variable(slot):
            return self.matcher.dictionary.codes([slot])
        return factorise(table[slot])[0] if slot in table.columns else None

    def _follow(self, path: Path | str, pairs: Table | None, forward: bool) -> Table:
        """The pairs with the path added at their far end; without pairs, all of the path's own."""
        if pairs is not None and not pairs.size:
            return pairs
        if isinstance(path, str):
            near = _FROM if pairs is None else _VIA
            table = Table({_FROM: pairs[_FROM], _VIA: pairs[_TO]}, pairs.size) if pairs else UNIT
            pattern = Pattern(near, path, _TO) if forward else Pattern(_TO, path, near)
            return _merged(self.matcher.match(table, pattern, self.view))
        if path.operator == "^":
            return self._follow(path.parts[0], pairs, not forward)
        if path.operator == "|":
            return _merged(self._follow(part, pairs, forward) for part in path.parts)
        first, *rest = path.parts if forward else path.parts[::-1]
        if path.operator in "*?":
            pairs = pairs or _standing(self._nodes())
        reached = self._follow(first, pairs, forward)
        for part in rest:
            reached = self._follow(part, reached, forward)
        newest = reached
        while path.operator in "*+" and newest.size:
            known = reached.size
            reached = _merged([reached, self._follow(first, newest, forward)])
            newest = reached.slice(known, reached.size)
        return _merged([pairs, reached]) if pairs and path.operator in "*?" else reached

    def _in_graph(self, codes: Codes) -> Codes:
        """A path of no steps stands only on a term that some triple has."""
        dictionary = self.matcher.dictionary
        present = dictionary.are_subscribers(codes) & self.view.has_subscribers
        others = np.flatnonzero(~present)
        present[others] = list(
            map(self._is_stored, dictionary.texts(codes[others], "").to_pylist())
        )
        if self.view.has_subscribers and not present.all():
            rest = Table({_TO: codes[~present]}, int((~present).sum()))
            for found in self.matcher.match(rest, Pattern(_VIA, _BY, _TO), self.view):
                present |= np.isin(codes, found[_TO])
        return np.asarray(codes[present])

    def _is_stored(self, text: str) -> bool:
        term, graphs = node(text), self.view.graphs
        places = [(None, None, term), *([] if text[0] == '"' else [(term, None, None)])]
        quads = (quad for place in places for quad in self.matcher.store.quads_for_pattern(*place))
        return any(graphs is None or str(quad.graph_name) in graphs for quad in quads)

    def _nodes(self) -> Codes:
        if (
            self.view.has_subscribers
            and self.matcher.dictionary.subscribers > MAX_SUBSCRIBERS_AS_NODES
        ):
            raise LimitError(
                "A path with * or ? between two free variables matches every term of the graph, "
                f"which is refused above {MAX_SUBSCRIBERS_AS_NODES:,} subscribers. Use +, or "
                "bind one end with another pattern."
            )
        triples = self.matcher.match(UNIT, Pattern(_FROM, _BY, _TO), self.view)
        ends = [factorise(table[end])[0] for table in triples for end in (_FROM, _TO)]
        return factorise(np.concatenate([np.zeros(0, np.int64), *ends]))[0]


def _standing(codes: Codes | None) -> Table | None:
    return None if codes is None else Table({_FROM: codes, _TO: codes}, len(codes))


def _merged(tables: Iterable[Table]) -> Table:
    """Each pair once, in the order in which they came."""
    return concatenate(hold(table.only([_FROM, _TO]) for table in tables)).distinct()
