"""One pattern about one subscriber, answered from its row with no parsing and no tables.

The work is bounded by the size of one record, so a server can do it in its own process. Programs
ask the same about one subscriber after another, so plans are kept. Answers are not.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import pyoxigraph as ox

from ontomine.base import xsd
from ontomine.base.terms import TYPE
from ontomine.cases.cells import Cells, Numbers
from ontomine.cases.records import Naming
from ontomine.query.dataset import Dataset
from ontomine.query.dictionary import spellings
from ontomine.query.ids import IdIndex
from ontomine.query.shelf import Shelved, mapped
from ontomine.query.subscribers import Loaded, attributes_of
from ontomine.query.syntax import Prologue

MAX_LENGTH = 10_000  # of a query
_IRI, _VARIABLE = r'<[^<>"{}|^`\\\x00-\x20]*+>', r"[?$]\w++"
_PREFIX, _LOCAL = r"(?:[a-z][\w-]*+)?:", r"(?:\w|%[\da-f]{2})(?:[\w-]|%[\da-f]{2})*+"
_SUBJECT = re.compile(rf"\s*+(?:({_IRI})|({_PREFIX})({_LOCAL}))(\s.*)", re.A | re.I | re.S)
_BEFORE = re.compile(
    rf"((?:\s*+PREFIX\s++{_PREFIX}\s*+{_IRI})*+)\s*+SELECT\s++(\*|(?:{_VARIABLE}\s*+)++)"
    r"\s*+(?:WHERE\s*+)?",
    re.A | re.I,
)
_AFTER = re.compile(
    rf"\s++({_VARIABLE}|{_IRI}|{_PREFIX}{_LOCAL}|(?-i:a))\s++({_VARIABLE})\s*+\.?\s*+}}\s*+",
    re.A | re.I,
)


@dataclass(frozen=True)
class Served:
    """What look-ups read, in a form that another process can be sent."""

    prefixes: Mapping[str, str]
    naming: Naming
    attributes: list[str]
    bit_columns: Mapping[str, list[int]]
    described: frozenset[str]  # subscribers of whom the ontology or a result says more
    index: Shelved[IdIndex]
    blocks: list[Shelved[Loaded]]

    @staticmethod
    def of(dataset: Dataset, file: int) -> "Served":
        """This moves the dataset's subscribers into the open file."""
        graph, naming = dataset.subscribers, dataset.population.naming
        index, blocks = graph.move_to(file)
        subjects = {str(quad.subject).strip("<>") for quad in dataset.store.oxigraph}
        described = frozenset(graph.numbers(set(filter(None, map(naming.id, subjects)))))
        attributes = [f"<{each.iri}>" for each in dataset.population.attributes]
        prefixes = dict(dataset.names.prefixes)
        return Served(prefixes, naming, attributes, graph.bit_columns, described, index, blocks)


class _Plan(NamedTuple):
    namespace: str  # of the subscriber's name
    predicate: str | None  # None is any
    header: str
    line: str  # with {0} for the predicate and {1} for the value


class _Columns(NamedTuple):
    """Where one block has the values of some predicates."""

    integers: list[tuple[str, Any]]  # one in each row, and none needs respelling
    cells: list[tuple[str, Cells]]


class Lookups:
    def __init__(self, served: Served, file: int) -> None:
        memory = mapped(file)
        self.served, self.index = served, served.index.open(memory)
        self.blocks = [block.open(memory) for block in served.blocks]
        self._bits = {p: frozenset(found) for p, found in served.bit_columns.items()}
        self._plans = lru_cache(256)(self._plan)
        self._columns = lru_cache(4096)(self._find_columns)

    def answer(self, text: str, format: ox.QueryResultsFormat) -> bytes | None:
        """None for any other query, which is then the dataset's to answer or refuse."""
        before, _, inside = text.partition("{")
        if len(text) > MAX_LENGTH or not (subject := _SUBJECT.fullmatch(inside)):
            return None
        iri, prefix, local, after = subject.groups()
        if not (plan := self._plans(before, prefix, after)):
            return None
        id = self.served.naming.id(plan.namespace + local if prefix else iri[1:-1])
        if not id or id.startswith("_:") or id in self.served.described:
            return None
        if not (place := self.index.locate(id)):
            return None
        line = plan.line.format
        lines = [line(*fact) for fact in self._facts(*place, plan.predicate)]
        rows = ox.parse_query_results(plan.header + "".join(lines), ox.QueryResultsFormat.TSV)
        return rows.serialize(format=format)

    def _plan(self, before: str, prefix: str | None, after: str) -> _Plan | None:
        if not ((head := _BEFORE.fullmatch(before)) and (tail := _AFTER.fullmatch(after))):
            return None
        predicate, value = (re.sub(r"^\$", "?", slot) for slot in tail.groups())
        is_free, prologue = predicate[0] == "?", Prologue(self.served.prefixes, None, head[1])
        try:
            projection = Prologue(self.served.prefixes).run(f"{before}{{ <a:s>{after}").variables
            written = "<a:p>" if is_free else f"<{TYPE}>" if predicate == "a" else predicate
            namespace, iri = (term[1:-1] for term in prologue.terms([prefix or "<a:>", written]))
        except SyntaxError:
            return None
        if predicate == value:
            return None
        cells = ({predicate: "{0}", value: "{1}"}.get(str(each), "") for each in projection)
        header = "\t".join(map(str, projection))
        return _Plan(namespace, None if is_free else iri, header + "\n", "\t".join(cells) + "\n")

    def _find_columns(self, block: int, only: str | None) -> _Columns:
        found = _Columns([], [])
        for predicate, parts in self.blocks[block].cells.items():
            match parts if only in (None, predicate) else ():
                case [Numbers(values, None, kind)] if (
                    kind in xsd.INTEGERS and values.dtype.kind == "i"
                ):
                    found.integers.append((f"<{predicate}>", values.data))
                case wanted:
                    found.cells.extend((f"<{predicate}>", part) for part in wanted)
        return found

    def _facts(self, block: int, row: int, only: str | None) -> list[tuple[str, object]]:
        integers, cells = self._columns(block, only)
        facts = [(name, values[row]) for name, values in integers]
        found = [(name, part.term(at)) for name, part in cells for at in part.span(row)]
        texts = spellings([term for _, term in found])
        facts += dict.fromkeys(zip([name for name, _ in found], texts, strict=True))
        if only is None or only in self._bits:
            true, names = attributes_of(self.blocks[block].block, row), self.served.attributes
            for predicate in [only] if only else self._bits:
                name, among = f"<{predicate}>", self._bits[predicate]
                facts += [(name, names[each]) for each in true if each in among]
        return facts
