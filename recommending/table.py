"""The table of recommendations, a partition at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.cases.context import Block
from ontomine.ontology.signature import Role
from ontomine.recommending import ranking, reasons
from ontomine.recommending.choices import Catalogue
from ontomine.recommending.rules import NONE, UNIT, Ints, ScoringRules

_TERM = pa.dictionary(pa.int32(), pa.string())
_COLUMNS = {
    "subscriber": pa.string(), "rank": pa.int32(), "offer": _TERM, "score": pa.float64(),
    "rules": pa.list_(_TERM), "basis": _TERM, "gained": pa.list_(_TERM), "lost": pa.list_(_TERM),
}  # fmt: skip
_BASES = ["rules", "popularity"]


class Recommended(NamedTuple):
    """Of one partition."""

    table: pa.Table
    offers: Ints  # row × rank
    by_popularity: int  # how many recommendations


@dataclass(frozen=True)
class Recommender:
    catalogue: Catalogue
    rules: ScoringRules
    k: int
    nets: NDArray[np.float64] | None  # of each offer, to rank by expected gain
    rule_names: Sequence[str]
    attribute_names: Sequence[str]

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(_COLUMNS | ({} if self.nets is None else {"expected_gain": pa.float64()}))


def recommend(block: Block, by: Recommender) -> Recommended:
    if not len(block):
        return Recommended(by.schema.empty_table(), np.empty((0, 1), np.int32), 0)
    cases, catalogue = block.cases(), by.catalogue
    choices = catalogue.choices(cases)
    found = ranking.rank(cases, catalogue, choices, by.rules, by.k, by.nets)
    given = found.offers != NONE
    rows, places = (np.ascontiguousarray(index) for index in np.nonzero(given))
    offers = found.offers[given]
    gained, lost = reasons.changes(choices, rows, offers)
    cited = reasons.citations(choices, by.rules, rows, offers, gained)
    by_popularity = by.rules.lengths[cited.values[cited.starts[:-1]]] == 0
    changed = (each.within(catalogue.span(Role.FEATURE)) for each in (gained, lost))
    columns = [
        cases.ids.take(rows),
        pa.array(places.astype(np.int32) + 1),
        _named(offers + np.int32(catalogue.first), by.attribute_names),
        pa.array(found.scores[given] / UNIT),
        pa.ListArray.from_arrays(cited.starts, _named(cited.values, by.rule_names)),
        _named(by_popularity.astype(np.int32), _BASES),
        *(pa.ListArray.from_arrays(starts, _named(a, by.attribute_names)) for starts, a in changed),
        *([] if found.gains is None else [pa.array(found.gains[given])]),
    ]
    table = pa.Table.from_arrays(columns, schema=by.schema)
    return Recommended(table, found.offers, int(by_popularity.sum()))


def _named(numbers: Ints, names: Sequence[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(numbers, pa.array(names, pa.string()), safe=False)
