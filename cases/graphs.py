"""Subscribers from a stream of triples in any order: an RDF file, a graph or an endpoint."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.base import xsd
from ontomine.base.errors import InputError, LimitError
from ontomine.base.terms import OWL, TYPE, Literal, Term, Triple, local_name
from ontomine.cases import arrays, chunks, grouping, triples
from ontomine.cases.bits import Rows
from ontomine.cases.cells import Numbers
from ontomine.cases.chunks import Scratch
from ontomine.cases.facts import Facts, chosen
from ontomine.cases.findings import Cause
from ontomine.cases.grouping import ID, Bucket, Spilled
from ontomine.cases.records import Cases, Naming, Origin
from ontomine.cases.schema import Schema
from ontomine.cases.tabular import Loader, Maker
from ontomine.cases.triples import Batch

MAX_CATALOGUE = 5_000_000  # triples about other things than subscribers, which stay in memory
_DECLARATION = OWL + "NamedIndividual"


@dataclass(frozen=True)
class Graph:
    loaders: list[Loader]
    maker: Maker
    classes: frozenset[str]
    catalogue: list[Triple]


def read_graph(
    batches: Iterable[Batch], place: str, schema: Schema, subscriber_class: str, naming: Naming
) -> Graph:
    """Reads the triples once. A subscriber is in the class, or has a property with that domain."""
    scratch = Scratch()
    runs = [grouping.spill(rows, subjects, scratch) for rows, subjects in batches]
    classes = schema.below(subscriber_class)
    declared = schema.ontology.data_properties | schema.ontology.object_properties
    marks = [p for p in declared if any(domain in classes for domain in schema.domains(p))]
    parts, catalogue = [], list[Triple]()
    properties, asserted, fitting = {TYPE}, {subscriber_class}, True
    for bucket in grouping.buckets(runs):
        rows, others = _subscribers(bucket, runs, classes, marks)
        catalogue += _triples(others)
        if len(catalogue) > MAX_CATALOGUE:
            problem = f"Over {MAX_CATALOGUE:,} triples, the limit, are not about subscribers."
            raise LimitError(f"{problem} Check the class under [subscribers].", place)
        if len(rows):
            properties.update(rows["property"].unique().to_pylist())
            asserted.update(
                rows["value"].filter(pc.equal(rows["property"], TYPE)).unique().to_pylist()
            )
            fitting = fitting and None not in map(naming.id, rows[ID].unique().to_pylist())
            parts.append(scratch.keep(rows))
    if not parts:
        short = schema.ontology.names.short(subscriber_class)
        raise InputError(f"Nothing here is a {short}. Check the class and its namespace.", place)
    maker = Maker(subscriber_class, naming if fitting else Naming(), tuple(sorted(properties)))
    loaders: list[Loader] = [partial(_read, maker, place, part) for part in parts]
    return Graph(loaders, maker, frozenset(asserted), list(dict.fromkeys(catalogue)))


def _triples(rows: pa.Table) -> Iterator[Triple]:
    columns = (rows[name].to_pylist() for name in (ID, "property", "value", "kind"))
    return ((s, p, triples.term(value, kind)) for s, p, value, kind in zip(*columns, strict=True))


def _subscribers(
    bucket: Bucket, runs: Sequence[Spilled], classes: Iterable[str], marks: Sequence[str]
) -> tuple[pa.Table, pa.Table]:
    """The bucket's triples about subscribers, and the rest."""
    rows = pa.concat_tables(bucket.rows(runs)).unify_dictionaries().combine_chunks()
    types = pc.equal(rows["property"], TYPE)
    typed = pc.and_(types, pc.is_in(rows["value"], pa.array(list(classes), pa.string())))
    marked = pc.or_(typed, pc.is_in(rows["property"], pa.array(marks, pa.string())))
    own = pc.is_in(rows[ID], rows[ID].filter(marked).unique())
    declaring = pc.and_(types, pc.equal(rows["value"], _DECLARATION))
    return rows.filter(pc.and_not(own, declaring)), rows.filter(pc.invert(own))


def _read(maker: Maker, place: str, part: chunks.Part) -> Cases:
    rows = part.load()
    subjects, properties, kinds = (arrays.whole(rows[name]) for name in (ID, "property", "kind"))
    subjects = subjects.dictionary_encode()
    keys = (
        properties.indices.to_numpy() * np.int64(len(kinds.dictionary)) + kinds.indices.to_numpy()
    )
    order = np.argsort(keys, kind="stable")
    facts = Facts()
    for at in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        values = arrays.whole(rows["value"].take(at)).dictionary_encode()
        property, kind = properties[int(at[0])].as_py(), kinds[int(at[0])].as_py()
        terms = [triples.term(value, kind) for value in values.dictionary.to_pylist()]
        owners = subjects.indices.to_numpy()[at]
        facts.add(_facts(property, kind, terms, values.indices.to_numpy()), owners)
    ids = pa.array(list(map(maker.naming.id, subjects.dictionary.to_pylist())), pa.string())
    return maker.cases(ids, facts, Origin(place))


def _facts(property: str, kind: str, terms: Sequence[Term], codes: Rows) -> Facts:
    """Numbers take only the literals that they would give back as written."""
    if kind not in xsd.NUMBERS | xsd.INSTANTS | {xsd.BOOLEAN}:
        return Facts([(property, chosen(codes, None, terms))])
    values = [xsd.value_of(term) if isinstance(term, Literal) else None for term in terms]
    numbers = [_number(term, value, kind) for term, value in zip(terms, values, strict=True)]
    held = np.array([number is not None for number in numbers])
    table = np.array([n or 0 for n in numbers], np.int64 if kind in xsd.INTEGERS else np.float64)
    rest = [None if is_held else term for term, is_held in zip(terms, held, strict=True)]
    facts = Facts([(property, Numbers(table[codes], None, kind).where(held[codes]))])
    facts.cells.append((property, chosen(codes, None, rest)))
    bad = [term if value is None else None for term, value in zip(terms, values, strict=True)]
    if any(bad):
        message = f"A value of {local_name(property)} is no xsd:{local_name(kind)}. Correct it."
        facts.faults.append((Cause(message, properties=(property,)), chosen(codes, None, bad)))
    return facts


def _number(term: Term, value: xsd.Value | None, kind: str) -> float | None:
    if kind not in xsd.NUMBERS or not isinstance(value, xsd.Number):
        return None
    number = value if isinstance(value, int) else float(value)
    return number if abs(number) <= 2**53 and xsd.literal(number, kind) == term else None
