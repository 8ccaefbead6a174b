"""Rules as a table, a batch at a time: the lists of offers make it far larger than the rules."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base.partitions import in_parallel
from ontomine.base.terms import Names
from ontomine.cases.bits import Rows, kernel
from ontomine.mining import measures
from ontomine.mining.counting import PAD, Itemsets, pooled
from ontomine.mining.offers import parts
from ontomine.mining.rdf import rule_iris
from ontomine.mining.ruleset import Rules
from ontomine.ontology.signature import Signature

_LEADING = ("count", "premise_count", "support", "confidence", "lift")
_TEXTS = pa.list_(pa.string())


def rules_table(
    rules: Rules,
    signature: Signature | None = None,
    names: Names | None = None,
    marks: pa.Table | None = None,
) -> pa.RecordBatchReader:
    """Without a project, attributes go by their labels, and there are no offers and no IRIs."""
    table = _Table(rules, signature, names, marks)
    batches = in_parallel(table.batch, range(0, len(rules), measures.BATCH))
    return pa.RecordBatchReader.from_batches(table.batch(len(rules)).schema, batches)


@dataclass
class _Table:
    rules: Rules
    signature: Signature | None
    names: Names | None
    marks: pa.Table | None  # more columns, with a row a rule

    def batch(self, start: int) -> pa.RecordBatch:
        rules = self.rules.take(slice(start, start + measures.BATCH))
        offers, requires = self._supply(rules)
        columns = {
            "premise": self._premises(rules),
            "conclusion": self._named(rules.conclusions),
            "offers": offers,
            "requires": requires,
        }
        for name in dict.fromkeys([*_LEADING, *measures.names(rules)]):
            columns[name] = pa.array(measures.measure(rules, name), from_pandas=name in rules.extra)
        if "audience" in rules.extra:
            rule, offer, count = rules.shares.T
            starts = rule.searchsorted(np.arange(len(rules) + 1)).astype(np.int32)
            columns["share_offers"] = pa.ListArray.from_arrays(starts, self._named(offer))
            columns["shares"] = pa.ListArray.from_arrays(starts, count / rules.count[rule])
        if self.marks is not None:
            marks = self.marks.slice(start, len(rules))
            columns |= {name: marks[name].combine_chunks() for name in marks.column_names}
        if self.names:
            columns["label"] = pa.array(rules.labels(), pa.string())
            columns["rule"] = pa.array(rule_iris(rules), pa.string())
        return pa.record_batch(columns)

    def _named(self, attributes: NDArray[Any]) -> pa.Array:
        if self.names:
            return self._terms.take(attributes)
        # Baskets give millions of rules about a few items, whose names are then not copied.
        return pa.DictionaryArray.from_arrays(attributes, self._terms, safe=False)

    @cached_property
    def _terms(self) -> pa.Array:
        names, attributes = self.names, self.rules.attributes
        return pa.array([names.short(a.iri) if names else a.label for a in attributes], pa.string())

    def _premises(self, rules: Rules) -> pa.Array:
        offsets = np.zeros(len(rules) + 1, np.int32)
        items = pooled(len(rules) * rules.sets.shape[1], np.int32)
        _unpad(rules.sets, rules.set_numbers, offsets, items)
        return pa.ListArray.from_arrays(offsets, self._named(items[: offsets[-1]]))

    def _supply(self, rules: Rules) -> tuple[pa.Array, pa.Array]:
        """The offers that are each enough, and the parts that are all needed."""
        if not (self.signature and self.names):
            empty, nothing = pa.array(np.zeros(len(rules) + 1, np.int32)), pa.array([], _TEXTS)
            lists = pa.ListArray.from_arrays
            return lists(empty, nothing.values), lists(empty, nothing)
        conclusions, row = np.unique(rules.conclusions, return_inverse=True)
        supply = (parts(self.signature, rules.attributes[c].iri) for c in conclusions)
        needed = [[[self.names.short(o) for o in part] for part in each] for each in supply]
        offers = pa.array([n[0] if len(n) == 1 else () for n in needed], _TEXTS)
        requires = pa.array([n if len(n) > 1 else () for n in needed], pa.list_(_TEXTS))
        return offers.take(row), requires.take(row)


@kernel
def _unpad(sets: Itemsets, chosen: Rows, offsets: Rows, items: Rows) -> None:
    end = np.uint64(0)
    for rule in range(len(chosen)):
        number = np.uint64(chosen[rule])
        for d in range(sets.shape[1]):
            items[end] = sets[number, d]
            end += np.uint64(sets[number, d] != PAD)
        offsets[rule + 1] = end
