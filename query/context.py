"""The formal context, as the answer to a SPARQL query about ?subscriber and ?attribute."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING
from urllib.parse import quote

import numpy as np

from ontomine.base.digest import digest
from ontomine.base.errors import InputError
from ontomine.base.partitions import Partitions
from ontomine.base.progress import counted, log
from ontomine.base.terms import Names
from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.cases.context import Block, Context
from ontomine.ontology.signature import Attribute, Role
from ontomine.query.dictionary import node
from ontomine.query.reach import names_results
from ontomine.query.syntax import tokens
from ontomine.query.tables import UNBOUND, Codes, Table, factorise

if TYPE_CHECKING:
    from ontomine.query.dataset import Dataset
    from ontomine.query.matching import Matcher

SUBSCRIBER, ATTRIBUTE = "?subscriber", "?attribute"
MAX_NEW_ATTRIBUTES = 10_000
_PLACE = "context query"


def default_query() -> str:
    return files("ontomine.query").joinpath("context.rq").read_text("utf-8")


def formal_context(dataset: Dataset, text: str | None = None) -> Context:
    """The subscribers and attributes that occur in the answer, and which go together.

    The default query asks for the bit columns as they are, so it needs no evaluating.
    """
    population = dataset.population
    if text is None or _words(text) == _default_words():
        return population.project(population.with_role(*Role))
    query, matcher = dataset.parse(text), dataset.matcher
    if query.form != "SELECT" or not {SUBSCRIBER, ATTRIBUTE} <= set(query.select.projection):
        raise InputError(f"It has to SELECT {SUBSCRIBER} and {ATTRIBUTE}, by these names.", _PLACE)
    if names_results(query):
        reason = "Rules and recommendations are made from the context, so it cannot rest on them."
        raise InputError(f"{reason} Name the attributes themselves.", _PLACE)
    for problem in dataset.unknown_names(query):  # it would quietly choose nobody, or everybody
        raise InputError(problem, _PLACE)
    incidence = _Incidence(matcher, dataset.names)
    for table in dataset.solutions(query, matcher):
        incidence.add(table)
    return incidence.context(digest(population.identity, _words(text)))


def _words(text: str) -> list[str]:
    return [token.text for token in tokens(text)]


@cache
def _default_words() -> list[str]:
    return _words(default_query())


class _Incidence:
    """The answer as bit columns over the whole population."""

    def __init__(self, matcher: Matcher, names: Names) -> None:
        self.graph, self.dictionary, self.names = matcher.graph, matcher.dictionary, names
        self.known = {code: n for n, code in enumerate(matcher.attribute_codes.tolist())}
        self.chosen = np.zeros(self.graph.population.size, np.bool_)
        self.columns: dict[int, dict[int, Bits]] = {}  # by the attribute's code, then by block

    def add(self, table: Table) -> None:
        subscribers = table[SUBSCRIBER]
        if not (right := self.dictionary.are_subscribers(subscribers)).all():
            wrong = self.dictionary.texts(subscribers[~right][:1], "unbound")[0]
            raise InputError(
                f"In one row {SUBSCRIBER} is {wrong}, which is not a subscriber. Add a pattern "
                "that only subscribers match, such as their class.",
                _PLACE,
            )
        self.chosen[subscribers] = True
        table = table.take(table[ATTRIBUTE] != UNBOUND)
        for number, part, rows in self.graph.by_block(table, table[SUBSCRIBER]):
            self._set(number, rows, part[ATTRIBUTE])

    def _set(self, number: int, rows: Codes, attributes: Codes) -> None:
        codes, places = factorise(attributes)
        new = {*codes.tolist(), *self.columns} - self.known.keys()
        if len(new) > MAX_NEW_ATTRIBUTES:
            remedy = "Turn the values into a few bands with BIND and IF."
            raise InputError(f"It makes over {MAX_NEW_ATTRIBUTES:,} attributes. {remedy}", _PLACE)
        width = bits.words(len(self.graph.blocks[number]))
        found = np.zeros((len(codes), width), np.uint64)
        bit = bits.ONE << (rows & 63).view(np.uint64)
        np.bitwise_or.at(found.ravel(), places * width + (rows >> 6), bit)
        for code, column in zip(codes.tolist(), found, strict=True):
            blocks = self.columns.setdefault(code, {})
            blocks[number] = column | blocks.get(number, np.uint64(0))

    def context(self, identity: str) -> Context:
        population, size = self.graph.population, int(self.chosen.sum())
        if not self.columns:
            raise InputError("Its answer has no attribute. Try it with `ontomine query`.", _PLACE)
        if size < population.size:
            log.info(
                f"The context query chooses {size:,} of {counted(population.size, 'subscriber')}: "
                "those that are in a row of its answer."
            )
        codes: dict[Attribute, list[int]] = {}
        for code in self.columns:
            codes.setdefault(self._attribute(code), []).append(code)
        roles = list(Role)
        attributes = sorted(codes, key=lambda a: (roles.index(a.role or roles[0]), a.iri))
        numbers = range(len(self.graph.blocks))
        blocks = (self._block(n, [codes[a] for a in attributes]) for n in numbers)
        parts = Partitions.of(block for block in blocks if len(block))
        return Context(tuple(attributes), parts, size, identity, population.naming)

    def _attribute(self, code: int) -> Attribute:
        if code in self.known:
            found = self.graph.population.attributes[self.known[code]]
            return replace(found, role=found.role or Role.BEHAVIOUR)
        text = self.dictionary.texts(np.array([code]), "")[0].as_py()
        if text.startswith("_:"):
            raise InputError(f"In one row {ATTRIBUTE} is a blank node. Add FILTER isIRI().", _PLACE)
        value = node(text).value
        if text.startswith("<"):
            return Attribute(value, Role.BEHAVIOUR, self.names.label(value))
        return Attribute(f"urn:ontomine:attribute:{quote(value, safe='')}", Role.BEHAVIOUR, value)

    def _block(self, number: int, attributes: Iterable[list[int]]) -> Block:
        whole, columns = self.graph.blocks[number], []
        unknown: dict[int, Bits] = {}
        for place, codes in enumerate(attributes):
            column = np.zeros(whole.true.shape[1], np.uint64)
            for code in codes:
                column |= self.columns[code].pop(number, np.uint64(0))
            columns.append(column)
            if (known := self.known.get(codes[0])) is not None:
                self._check_meaning(known, column, whole)
                unknown |= {place: whole.unknown[known]} if known in whole.unknown else {}
        start = self.graph.starts[number]
        block = replace(whole, true=np.stack(columns), unknown=unknown)
        return block.select(self.chosen[start : start + len(whole)])

    def _check_meaning(self, attribute: int, column: Bits, block: Block) -> None:
        """Rules are filtered and rewritten by the axioms, which have to hold of the context."""
        if (column & ~block.true[attribute]).any():
            name = self.names.short(self.graph.population.attributes[attribute].iri)
            raise InputError(
                f"It gives {name} to a subscriber of whom the ontology does not entail it. Give "
                "an attribute that you make with BIND a name of its own.",
                _PLACE,
            )
