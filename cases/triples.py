"""Triples as tables: a column of subjects beside the columns property, value and kind.

The kind of a value is "" for a node, else its datatype, or "@" and its language.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from ontomine.base.terms import RDF, Literal, Term, Triple
from ontomine.cases import chunks
from ontomine.store.convert import from_oxigraph
from ontomine.store.files import stream

Batch = tuple[pa.Table, pa.Array]
_QUADS = ox.RdfFormat.N_QUADS


def term(value: str, kind: str) -> Term:
    if kind.startswith("@"):
        return Literal(value, RDF + "langString", kind[1:])
    return Literal(value, kind) if kind else value


def batches(triples: Iterable[Triple]) -> Iterator[Batch]:
    rest = iter(triples)
    while some := list(islice(rest, 2 * chunks.PARTITION_ROWS)):
        subjects, properties, terms = zip(*some, strict=True)
        coded = pa.array(properties, pa.string()).dictionary_encode()
        yield _values(terms).append_column("property", coded), pa.array(subjects, pa.string())


def _values(terms: Sequence[Term]) -> pa.Table:
    def kind(literal: Literal) -> str:
        return "@" + literal.language if literal.language else literal.datatype

    values = [one if isinstance(one, str) else one.lexical for one in terms]
    kinds = pa.array(["" if isinstance(one, str) else kind(one) for one in terms], pa.string())
    return pa.table({"value": pa.array(values, pa.string()), "kind": kinds.dictionary_encode()})


def file_batches(paths: Sequence[Path]) -> Iterator[Batch]:
    """Oxigraph writes each batch as N-Quads, so that Python sees only the distinct terms."""
    for number, path in enumerate(paths):
        quads = stream(path)
        while text := ox.serialize(islice(quads, 2 * chunks.PARTITION_ROWS), format=_QUADS):
            yield _split(text, f"_:source{number}-")  # blank nodes of two files stay apart


def _split(text: bytes, blank: str) -> Batch:
    lines = pc.split_pattern(pa.array([text[:-1]], pa.string()), "\n").flatten()
    fields = pc.split_pattern(lines, " ", max_splits=2)
    subjects, properties, rests = (pc.list_element(fields, n).dictionary_encode() for n in range(3))
    distinct = "".join(f"<s:> <p:> {rest}\n" for rest in rests.dictionary.to_pylist())
    terms = [from_oxigraph(quad.object) for quad in ox.parse(distinct, _QUADS, lenient=True)]
    apart = [blank + t[2:] if isinstance(t, str) and t.startswith("_:") else t for t in terms]
    nodes = pc.replace_substring_regex(pc.ascii_trim(subjects.dictionary, "<>"), "^_:", blank)
    iris = pc.ascii_trim(properties.dictionary, "<>")
    coded = pa.DictionaryArray.from_arrays(properties.indices, iris)
    rows = _values(apart).take(rests.indices).append_column("property", coded)
    return rows, nodes.take(subjects.indices)
