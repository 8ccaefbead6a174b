"""Rules as a table, a batch at a time: the lists of offers make it far larger than the rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ontomine.base.partitions import in_parallel
from ontomine.base.terms import Names
from ontomine.mining import measures
from ontomine.mining.counting import PAD
from ontomine.mining.offers import parts
from ontomine.mining.rdf import rule_iris
from ontomine.mining.ruleset import Rules
from ontomine.ontology.signature import Signature

_BATCH = 32_768
_LEADING = ("count", "premise_count", "support", "confidence", "lift")
_TEXTS = pa.list_(pa.string())


def rules_table(
    rules: Rules, signature: Signature | None = None, names: Names | None = None
) -> pa.RecordBatchReader:
    """Without a project, attributes go by their labels, and there are no offers and no IRIs."""
    table = _Table(rules, signature, names)
    batches = in_parallel(table.batch, range(0, len(rules), _BATCH))
    return pa.RecordBatchReader.from_batches(table.batch(len(rules)).schema, batches)


@dataclass
class _Table:
    rules: Rules
    signature: Signature | None
    names: Names | None

    def batch(self, start: int) -> pa.RecordBatch:
        rules = self.rules.take(slice(start, start + _BATCH))
        offers, requires = self._supply
        columns = {
            "premise": self._premises.take(rules.set_numbers),
            "conclusion": self._terms.take(rules.conclusions),
            "offers": offers.take(rules.conclusions),
            "requires": requires.take(rules.conclusions),
        }
        for name in dict.fromkeys([*_LEADING, *measures.names(rules)]):
            columns[name] = pa.array(measures.measure(rules, name), from_pandas=name in rules.extra)
        if "audience" in rules.extra:
            rule, offer, count = rules.shares.T
            starts = rule.searchsorted(np.arange(len(rules) + 1)).astype(np.int32)
            columns["share_offers"] = pa.ListArray.from_arrays(starts, self._terms.take(offer))
            columns["shares"] = pa.ListArray.from_arrays(starts, count / rules.count[rule])
        if self.names:
            columns["label"] = pa.array(rules.labels(), pa.string())
            columns["rule"] = pa.array(rule_iris(rules), pa.string())
        return pa.record_batch(columns)

    @cached_property
    def _terms(self) -> pa.Array:
        if self.names:
            return pa.array([self.names.short(a.iri) for a in self.rules.attributes], pa.string())
        # Baskets give millions of rules about a few items, whose names are then not copied.
        labels = pa.array([attribute.label for attribute in self.rules.attributes], pa.string())
        return pa.DictionaryArray.from_arrays(np.arange(len(labels), dtype=np.int32), labels)

    @cached_property
    def _premises(self) -> pa.Array:
        filled = self.rules.sets != PAD
        offsets = np.append(0, np.count_nonzero(filled, axis=1).cumsum()).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, self._terms.take(self.rules.sets[filled]))

    @cached_property
    def _supply(self) -> tuple[pa.Array, pa.Array]:
        """By attribute: the offers that are each enough, and the parts that are all needed."""
        needed: list[list[list[str]]] = [[]] * len(self.rules.attributes)
        if self.signature and self.names:
            for c in np.unique(self.rules.conclusions).tolist():
                found = parts(self.signature, self.rules.attributes[c].iri)
                needed[c] = [[self.names.short(offer) for offer in part] for part in found]
        offers = pa.array([n[0] if len(n) == 1 else () for n in needed], _TEXTS)
        return offers, pa.array([n if len(n) > 1 else () for n in needed], pa.list_(_TEXTS))
