"""Rules and offers for the page, as columns of numbers that refer to one list of attributes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ontomine.mining.measures import DEFAULT_SORT
from ontomine.mining.offers import parts
from ontomine.mining.summary import REMOVED, notes
from ontomine.workbench.views import plain

if TYPE_CHECKING:
    from ontomine.base.terms import Names
    from ontomine.cases.context import Context
    from ontomine.mining.ruleset import Rules
    from ontomine.ontology.signature import Attribute, Signature
    from ontomine.workspace.rules import Mined

MOST_RULES = 100_000
MOST_SHARES = 8  # of each rule's offers


def rules_content(mined: Mined) -> dict[str, Any]:
    work, account = mined.work, mined.rules.account
    rules = mined.rules.first(MOST_RULES)
    iris = [attribute.iri for attribute in rules.attributes]
    supply = {
        c: [len(part) for part in parts(work.signature, iris[c])]
        for c in np.unique(rules.conclusions).tolist()
    }
    return {
        "attributes": described(rules.attributes, work.names),
        "size": rules.size,
        "total": len(mined.rules),
        "found": account.found,
        "removed": [[REMOVED[name], n] for name, n in account.removed.items() if n],
        "notes": [*account.caps, *notes(rules)],
        "settings": {
            "least": max(1, mined.settings.least_count(rules.size)),
            "confidence": mined.settings.min_confidence,
            "length": mined.settings.max_length,
            "sort": mined.settings.sort or DEFAULT_SORT,
        },
        "query": mined.query is not None,  # its text may name subscribers
        "premises": rules.premises.T.tolist(),
        "conclusion": rules.conclusions.tolist(),
        "count": rules.count.tolist(),
        "premiseCount": rules.premise_count.tolist(),
        "conclusionCount": rules.conclusion_count.tolist(),
        "extra": {name: plain(column.tolist()) for name, column in rules.extra.items()},
        "marks": None if mined.marks is None else mined.marks.slice(0, MOST_RULES).to_pydict(),
        "supply": supply,
        "shares": _shares(rules),
    }


def _shares(rules: Rules) -> dict[int, list[list[int]]] | None:
    """For each rule, its most held offers with their counts; None if they were not counted."""
    if not len(rules.shares) and "audience" not in rules.extra:
        return None
    rule = rules.shares[:, 0]
    best = rules.shares[np.arange(len(rule)) - rule.searchsorted(rule) < MOST_SHARES]
    found: dict[int, list[list[int]]] = {}
    for number, *share in best.tolist():
        found.setdefault(number, []).append(share)
    return found


def catalogue_content(
    signature: Signature, names: Names, context: Context, recommended: Mapping[str, int] | None
) -> dict[str, Any]:
    number = {attribute.iri: n for n, attribute in enumerate(signature.attributes)}
    counts = context.counts.tolist()
    offers = [
        {
            "attribute": number[iri],
            "gives": sorted(number[a] for a in signature.projections.get(iri, ()) if a in number),
            "withdrawn": offer.withdrawn,
            "recommended": None if recommended is None else recommended.get(iri, 0),
        }
        for iri, offer in signature.offers.items()
    ]
    return {
        "attributes": described(signature.attributes, names),
        "counts": [counts[context.index[iri]] for iri in number],
        "offers": offers,
        "joint": [number[iri] for iri, each in signature.rewritings.items() if len(each) > 1],
    }


def described(attributes: Iterable[Attribute], names: Names) -> list[dict[str, str | None]]:
    return [{"label": a.label, "term": names.short(a.iri), "role": a.role} for a in attributes]
