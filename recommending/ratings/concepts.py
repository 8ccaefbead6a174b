"""Concepts that rows fall under, and factors: sets of concepts that exclude one another."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base.terms import Literal, Term
from ontomine.cases.bits import Mask, Rows
from ontomine.recommending.ratings.membership import Nodes

BLANK = "(blank)"
MOST_UNBANDED = 12  # numbers with more distinct values also count by fifths
MOST_AS_WRITTEN = 100  # and past this, by fifths alone


@dataclass(frozen=True)
class Concept:
    term: Term  # an entity of the ontology, or else the label
    label: str
    group: str = ""  # the column, or the class above
    question: str = ""

    @classmethod
    def plain(cls, name: str, text: str, question: str = "") -> "Concept":
        return cls(Literal(f"{name} = {text}"), f"{name} = {text}", name, question)


@dataclass(frozen=True)
class Lifted:
    """Rows as distinct situations, and the situations under each concept."""

    situation: Rows
    size: int
    extents: Mapping[Concept, Nodes]


@dataclass(frozen=True)
class Factor:
    """A context attribute: each row has at most one of its concepts."""

    name: str
    question: str
    concepts: tuple[Concept, ...]

    def codes(self, lifted: Lifted) -> Rows:
        """For each row, the number of its concept, or -1."""
        codes = np.full(lifted.size, -1, np.int32)
        for code, concept in enumerate(self.concepts):
            codes[lifted.extents.get(concept, [])] = code
        return codes[lifted.situation]


@dataclass(frozen=True)
class Bands:
    """Fifths of a quantity."""

    edges: tuple[float, ...]
    alone: bool  # the values are too many to count as they are written

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Bands | None":
        """None for few values, and for any that are not numbers."""
        numbers = np.array([_number(text) for text in texts])
        known = numbers[~np.isnan(numbers)]
        distinct = len(np.unique(known))
        if distinct <= MOST_UNBANDED or len(known) < 0.95 * len(numbers):
            return None
        edges = np.unique(np.quantile(known, [0.2, 0.4, 0.6, 0.8], method="higher"))
        return cls(tuple(edges.tolist()), distinct > MOST_AS_WRITTEN)

    def label(self, text: str) -> str | None:
        if math.isnan(number := _number(text)):
            return None
        low = [f"from {edge:.10g}" for edge in self.edges if edge <= number][-1:]
        return " ".join(low + [f"below {edge:.10g}" for edge in self.edges if edge > number][:1])


def _number(text: str) -> float:
    try:
        return number if math.isfinite(number := float(text)) else math.nan
    except ValueError:
        return math.nan


def layers(extents: Sequence[Nodes], size: int, most: int | None = None) -> list[list[int]]:
    """The numbers of the extents, in sets that do not overlap. Earlier ones choose first."""
    found: list[tuple[Mask, list[int]]] = []
    for number, extent in enumerate(extents):
        layer = next((layer for layer in found if not layer[0][extent].any()), None)
        if layer is None and len(found) != most:
            found.append(layer := (np.zeros(size, np.bool_), []))
        if layer is not None:
            layer[0][extent] = True
            layer[1].append(number)
    return [members for _, members in found]


def combinations(columns: Iterable[NDArray[np.integer]], rows: int) -> tuple[Rows, Rows]:
    """A number for each row's combination of codes, and a row of each combination."""
    number = np.zeros(rows, np.int32)
    for codes in columns:
        keys = number * (np.int64(codes.max(initial=0)) + 2) + codes + 1
        number = pa.array(keys).dictionary_encode().indices.to_numpy()
    examples = np.empty(number.max(initial=-1) + 1, np.int32)
    examples[number] = np.arange(rows)
    return number, examples


def by_code(codes: NDArray[np.integer]) -> Iterator[tuple[int, Nodes]]:
    """Each code that occurs, with its positions."""
    order = np.argsort(codes, kind="stable")
    found, starts = np.unique(codes[order], return_index=True)
    return zip(found.tolist(), np.split(order, starts[1:]), strict=False)
