"""One integer for each term, so that solutions are columns.

A subscriber's code is its number, a whole number's is near INTEGERS, and other terms are numbered
in between as they are met. Equal terms have equal codes, however they were spelt.
"""

import re
from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from ontomine.base import xsd
from ontomine.base.terms import Term
from ontomine.cases.cells import Cells, Numbers, Terms
from ontomine.cases.records import Naming
from ontomine.query.subscribers import SubscriberGraph, as_terms
from ontomine.query.syntax import Prologue
from ontomine.query.tables import UNBOUND, Codes, factorise
from ontomine.store.convert import to_oxigraph

INTEGERS = 1 << 62
_REACH = 10**18
_AS_INTEGER = f'"^^<{xsd.INTEGER}>'
_INTEGER = re.compile(r'"(-?[0-9]{1,18})' + re.escape(_AS_INTEGER))
TRUE, FALSE = f'"true"^^<{xsd.BOOLEAN}>', f'"false"^^<{xsd.BOOLEAN}>'


class Dictionary:
    def __init__(self, graph: SubscriberGraph) -> None:
        self.graph = graph
        self.subscribers = graph.population.size
        self._texts: list[str] = []
        self._codes: dict[str, int] = {}
        self._written: dict[Term, int] = {}
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._codes)

    def code(self, text: str) -> int:
        return self._codes[text] if text in self._codes else int(self.codes([text])[0])

    def codes(self, texts: Sequence[str]) -> Codes:
        """The codes of terms as Oxigraph spells them."""
        with self._lock:
            new = [text for text in dict.fromkeys(texts) if text not in self._codes]
            self._codes |= self._find_subscribers(new)
            for text in new:
                if whole := _INTEGER.fullmatch(text):
                    self._codes[text] = INTEGERS + int(whole[1])
                elif text not in self._codes:
                    self._codes[text] = self.subscribers + len(self._texts)
                    self._texts.append(text)
        return np.fromiter(map(self._codes.__getitem__, texts), np.int64, len(texts))

    def cells(self, texts: Sequence[str | None]) -> Codes:
        """The same, where None is unbound."""
        codes = np.full(len(texts), UNBOUND)
        codes[[n for n, text in enumerate(texts) if text]] = self.codes([t for t in texts if t])
        return codes

    def of_terms(self, terms: Sequence[Term]) -> Codes:
        if new := [term for term in terms if term not in self._written]:
            self._written.update(zip(new, self.codes(spellings(new)).tolist(), strict=True))
        return np.fromiter(map(self._written.__getitem__, terms), np.int64, len(terms))

    def of_cells(self, part: Cells, positions: Codes | None = None) -> Codes:
        values = part.values if positions is None else part.values.take(positions)
        if isinstance(part, Terms):
            used, places = factorise(values.astype(np.int64))
            return self.of_terms([part.terms[number] for number in used.tolist()]).take(places)
        if part.datatype in xsd.INTEGERS and values.dtype.kind in "iu":
            small = (
                values.itemsize < 8
                or -_REACH < values.min(initial=0) <= values.max(initial=0) < _REACH
            )
            if small:
                return values.astype(np.int64) + INTEGERS
        return self.of_cells(as_terms(Numbers(values, None, part.datatype)))

    def texts(self, codes: Codes, unbound: str) -> pa.Array:
        distinct, places = factorise(codes)
        bounds = np.searchsorted(distinct, [UNBOUND + 1, self.subscribers, INTEGERS - _REACH])
        missing, subscribers, others, integers = np.split(distinct, bounds)
        listed = [self._texts[number] for number in (others - self.subscribers).tolist()]
        parts = [pa.array([unbound] * len(missing), pa.string())]
        if len(subscribers):
            parts.append(
                subject_texts(self.graph.ids.take(subscribers), self.graph.population.naming)
            )
        parts.append(pa.array(listed, pa.string()))
        if len(integers):
            parts.append(glue('"', pa.array(integers - INTEGERS).cast(pa.string()), _AS_INTEGER))
        return pa.concat_arrays(parts).take(places)

    def are_integers(self, codes: Codes) -> bool:
        return bool(codes.min(initial=INTEGERS) > INTEGERS - _REACH)

    def are_subscribers(self, codes: Codes) -> Any:
        return (codes >= 0) & (codes < self.subscribers)

    def _find_subscribers(self, texts: list[str]) -> dict[str, int]:
        naming = self.graph.population.naming
        named = ((naming.id(text.strip("<>")), text) for text in texts if text[0] != '"')
        wanted = {id: text for id, text in named if id is not None}
        return {wanted[id]: number for id, number in self.graph.numbers(wanted).items()}


def spellings(terms: Sequence[Term]) -> list[str]:
    """The N-Triples text of each term, as the store spells it."""
    texts = [str(to_oxigraph(term)) for term in terms]
    if typed := [n for n, text in enumerate(texts) if text[0] == '"' and text[-1] == ">"]:
        for number, text in zip(typed, Prologue({}).terms([texts[n] for n in typed]), strict=True):
            texts[number] = text
    return texts


def glue(*pieces: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")


def as_bytes(lines: pa.Array) -> bytes:
    """The strings one after another, without a Python object for each."""
    offsets = np.frombuffer(lines.buffers()[1], np.int32)[lines.offset :]
    return bytes(lines.buffers()[2][int(offsets[0]) : int(offsets[len(lines)])])


def subject_texts(ids: pa.Array, naming: Naming) -> pa.Array:
    """The N-Triples text of these subscribers."""
    ids = ids.cast(pa.string())
    if not naming.prefix:
        return pc.if_else(pc.starts_with(ids, "_:"), ids, glue("<", ids, ">"))
    texts = glue("<" + naming.prefix, ids, naming.suffix + ">")
    escaped = pc.match_substring_regex(ids, "[^A-Za-z0-9_.~-]")
    if not escaped.true_count:
        return texts
    exact = [f"<{naming.iri(id)}>" for id in ids.filter(escaped).to_pylist()]
    return pc.replace_with_mask(texts, escaped, pa.array(exact, pa.string()))


def node(text: str) -> Any:
    """The term for Oxigraph."""
    if text[0] != '"':
        return to_oxigraph(text.strip("<>"))
    return next(ox.parse(f"<a:s> <a:p> {text} .", ox.RdfFormat.N_TRIPLES)).object
