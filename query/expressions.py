"""Oxigraph evaluates every expression, once for each distinct combination of its arguments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from ontomine.cases.bits import Mask
from ontomine.query.algebra import HIDDEN, Expression
from ontomine.query.dictionary import INTEGERS, Dictionary, as_bytes, glue
from ontomine.query.syntax import Prologue, tokens
from ontomine.query.tables import UNBOUND, Codes, Table, factorise

ROW, VALUE = HIDDEN + "row", HIDDEN + "value"
SENT_ROWS = 1 << 14  # to Oxigraph at a time, which takes kilobytes for each
# VALUES cannot hold a blank node, so it travels as an IRI and a function turns it back.
_BLANK = "urn:ontomine:blank:"
_FUNCTIONS = {ox.NamedNode(_BLANK): lambda iri: ox.BlankNode(iri.value.removeprefix(_BLANK))}
_COMPARISON = re.compile(
    r"variable (?P<no>! |NOT )?(= (variable|iri|name)|IN \(( (iri|name)( ,)?)* \))"
)


@dataclass(frozen=True)
class Calculator:
    dictionary: Dictionary
    prologue: Prologue

    def run(self, head: str, table: Table, inside: str = "", tail: str = "") -> Any:
        """The answer of `head { the table, numbered by ROW, then inside } tail`."""
        names, cells, restored = [ROW], [pa.array(np.arange(table.size)).cast(pa.string())], []
        for variable, codes in table.columns.items():
            texts = self.dictionary.texts(codes, "UNDEF")
            if (blank := pc.starts_with(texts, "_:")).true_count:
                labels = pc.utf8_slice_codeunits(texts, 2)
                texts = pc.if_else(blank, glue(f"<{_BLANK}", labels, ">"), texts)
                sent = f"{HIDDEN}blank_{variable[1:]}"
                is_blank = f'isIRI({sent}) && STRSTARTS(STR({sent}), "{_BLANK}")'
                restored.append(f"BIND(IF({is_blank}, <{_BLANK}>({sent}), {sent}) AS {variable})")
                variable = sent
            names.append(variable)
            cells += [" ", texts]
        rows = as_bytes(glue("(", *cells, ")")).decode() if table.size else ""
        values = f"VALUES ({' '.join(names)}) {{ {rows} }} {' '.join(restored)}"
        query = f"{head} {{ {values} {inside} }} {tail}"
        return self.prologue.run(query, custom_functions=_FUNCTIONS)

    def column(self, solutions: Any, size: int) -> Codes:
        """From solutions that are a row's number and its value."""
        pairs = [(int(row.value), str(value)) for row, value in solutions if value is not None]
        codes = np.full(size, UNBOUND)
        codes[[row for row, _ in pairs]] = self.dictionary.codes([text for _, text in pairs])
        return codes

    def values(self, table: Table, expression: Expression) -> Codes:
        """UNBOUND stands for an error."""
        if expression.text in expression.variables:
            return table[expression.text]
        arguments, places = self._arguments(table, expression)
        bind = f"BIND({expression.text} AS {VALUE})"
        found = [
            self.column(self.run(f"SELECT {ROW} {VALUE}", part, bind), part.size)
            for _, part in _parts(arguments)
        ]
        return np.concatenate(found).take(places)

    def passes(self, table: Table, expression: Expression) -> Mask:
        if (compared := self._compare_subscribers(table, expression)) is not None:
            return compared
        arguments, places = self._arguments(table, expression)
        passing = np.zeros(arguments.size, np.bool_)
        for start, part in _parts(arguments):
            passing[start + self._rows(part, f"FILTER({expression.text})")] = True
        return passing.take(places)

    def _compare_subscribers(self, table: Table, expression: Expression) -> Mask | None:
        """Subscribers are all distinct, but `=`, `!=` and IN need only their codes."""
        left, *rest = found = tokens(expression.text)
        shape = " ".join(t.kind if t.kind in ("variable", "iri", "name") else t.text for t in found)
        if not (match := _COMPARISON.fullmatch(shape)):
            return None
        if not self.dictionary.are_subscribers(table[left.text]).all():
            return None
        if rest[-1].kind == "variable":
            other = table[rest[-1].text]
            return np.asarray(
                ((table[left.text] == other) != bool(match["no"])) & (other != UNBOUND)
            )
        named = self.prologue.terms([t.text for t in rest if t.kind in ("iri", "name")])
        return np.isin(table[left.text], self.dictionary.codes(named), invert=bool(match["no"]))

    def ranks(self, codes: Codes) -> Codes:
        """Numbers in the order of ORDER BY, equal for terms that it cannot tell apart."""
        if self.dictionary.are_integers(codes):
            return codes - INTEGERS
        distinct, places = factorise(codes)
        if self.dictionary.are_subscribers(distinct).all():
            texts = self.dictionary.texts(distinct, "")
            if not pc.starts_with(texts, "_:").true_count:
                ranks = pc.rank(pc.utf8_slice_codeunits(texts, 1, -1))
                return np.asarray(ranks, np.int64).take(places)
        table, positions = Table({VALUE: distinct}, len(distinct)), np.arange(len(distinct))
        # Ties, such as 1 and 1.0, are the stretches that turn round when the second key does.
        up, down = (
            self._rows(table, tail=f"ORDER BY {VALUE} {way}({ROW})") for way in ("ASC", "DESC")
        )
        ends = np.maximum.accumulate(np.argsort(down)[up]) == positions
        return np.asarray((np.cumsum(ends) - ends)[np.argsort(up)].take(places))

    def _rows(self, table: Table, inside: str = "", tail: str = "") -> Codes:
        answer = self.run(f"SELECT {ROW}", table, inside, tail)
        return np.array(answer.serialize(format=ox.QueryResultsFormat.TSV).split()[1:], np.int64)

    def _arguments(self, table: Table, expression: Expression) -> tuple[Table, Codes]:
        used = table.only([*sorted(expression.variables), *(name for name, _ in expression.exists)])
        if expression.random:
            return used, np.arange(table.size)
        first, places = used.groups()
        return used.take(first), places


def _parts(table: Table) -> Iterator[tuple[int, Table]]:
    for start in range(0, max(1, table.size), SENT_ROWS):
        yield start, table.slice(start, start + SENT_ROWS)
