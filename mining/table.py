"""Rules as a table, a batch at a time: the lists of offers make it far larger than the rules."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ontomine.base.terms import Names
from ontomine.mining import measures
from ontomine.mining.counting import PAD
from ontomine.mining.offers import parts
from ontomine.mining.rdf import rule_iris
from ontomine.mining.ruleset import Rules
from ontomine.ontology.signature import Signature

_BATCH = 32_768
_LEADING = ("count", "premise_count", "support", "confidence", "lift")


def rules_table(
    rules: Rules, signature: Signature | None = None, names: Names | None = None
) -> pa.RecordBatchReader:
    """Without a project, attributes go by their labels, and there are no offers and no IRIs."""
    terms = pa.array([names.short(a.iri) if names else a.label for a in rules.attributes], "string")
    batches = (
        _batch(
            rules.take(np.arange(start, min(start + _BATCH, len(rules)))), terms, signature, names
        )
        for start in range(0, max(1, len(rules)), _BATCH)
    )
    first = next(batches)

    def all_batches() -> Iterator[pa.RecordBatch]:
        yield first
        yield from batches

    return pa.RecordBatchReader.from_batches(first.schema, all_batches())


def _batch(
    rules: Rules, terms: pa.Array, signature: Signature | None, names: Names | None
) -> pa.RecordBatch:
    offsets = np.append(0, rules.lengths().cumsum()).astype(np.int32)
    premise = pa.ListArray.from_arrays(offsets, terms.take(rules.premises[rules.premises != PAD]))
    conclusions, row = np.unique(rules.conclusions, return_inverse=True)
    needed: list[list[list[str]]] = [[]] * len(conclusions)
    if signature and names:
        supply = (parts(signature, rules.attributes[c].iri) for c in conclusions)
        needed = [[[names.short(offer) for offer in part] for part in each] for each in supply]
    texts = pa.list_(pa.string())
    columns = {
        "premise": premise,
        "conclusion": terms.take(rules.conclusions),
        "offers": pa.array([n[0] if len(n) == 1 else [] for n in needed], texts).take(row),
        "requires": pa.array([n if len(n) > 1 else [] for n in needed], pa.list_(texts)).take(row),
    }
    for name in dict.fromkeys([*_LEADING, *measures.names(rules)]):
        columns[name] = pa.array(measures.measure(rules, name), from_pandas=name in rules.extra)
    if "audience" in rules.extra:
        rule, offer, count = rules.shares.T
        starts = rule.searchsorted(np.arange(len(rules) + 1)).astype(np.int32)
        columns["share_offers"] = pa.ListArray.from_arrays(starts, terms.take(offer))
        columns["shares"] = pa.ListArray.from_arrays(starts, count / rules.count[rule])
    if names:
        columns["label"] = pa.array(rules.labels(), pa.string())
        columns["rule"] = pa.array(rule_iris(rules), pa.string())
    return pa.record_batch(columns)
