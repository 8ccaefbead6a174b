"""Rules and their provenance in the mine: vocabulary. Rules are data, never axioms."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from ontomine.base import xsd
from ontomine.base.digest import digest
from ontomine.base.terms import LABEL, MINE, PROV, TYPE, Literal, Term, Triple
from ontomine.mining import measures
from ontomine.mining.descriptions import Column, Descriptions, Graph
from ontomine.mining.offers import parts
from ontomine.mining.ruleset import Rules
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import Signature
from ontomine.store.embedded import graph_name

RULE = MINE + "Rule"
_THRESHOLDS = ("min_support", "min_count", "min_confidence", "max_length", "max_rules", "alpha")
_TRUE = (xsd.literal(True),)


def rule_iri(
    identity: str, premise: Iterable[str], conclusion: str, kind: str = RULE, condition: Any = None
) -> str:
    """The same rule of the same kind, under the same condition and population, keeps its IRI."""
    return "urn:ontomine:rule:" + digest(kind, identity, sorted(premise), conclusion, condition)


def rule_iris(rules: Rules, kind: str = RULE) -> list[str]:
    iris = [attribute.iri for attribute in rules.attributes]
    pairs = zip(rules.premises.tolist(), rules.conclusions.tolist(), strict=True)
    return [
        rule_iri(rules.identity, (iris[a] for a in premise if a >= 0), iris[conclusion], kind)
        for premise, conclusion in pairs
    ]


def run_iri(analysis: str, *basis: object) -> str:
    """`basis` is JSON values that tell the inputs and the settings."""
    return "urn:ontomine:run:" + digest(analysis, *basis)


def property_of(name: str) -> str:
    """premise_count is mine:premiseCount."""
    return MINE + re.sub(r"[ _](\w)", lambda match: match[1].upper(), name)


def run_triples(
    run: str,
    analysis: str,
    size: int,
    settings: Mapping[str, Any],
    caps: Iterable[str] = (),
    used: Iterable[str] = ("ontology", "shapes", "subscribers"),
    basis: str | None = None,
) -> Iterator[Triple]:
    """A prov:Activity. It has no time, so that the same inputs give the same file.

    `settings` are JSON values, `used` names graphs, and `basis` is the digest of the inputs.
    """
    program = f"{run}:program"
    yield from ((run, TYPE, MINE + "Run"), (run, TYPE, PROV + "Activity"))
    yield run, LABEL, Literal(f"ontomine {analysis}")
    yield run, MINE + "subscriberCount", xsd.literal(int(size))
    yield run, MINE + "settings", Literal(json.dumps(settings, ensure_ascii=False, sort_keys=True))
    for key in _THRESHOLDS:
        replaced = key == "min_support" and settings.get("min_count") is not None
        if settings.get(key) is not None and not replaced:
            yield run, property_of(key), xsd.literal(settings[key])
    yield from ((run, MINE + "cap", Literal(cap)) for cap in caps)
    yield from ((run, PROV + "used", graph_name(part)) for part in used)
    if basis:
        yield run, MINE + "inputDigest", Literal(basis)
    yield run, PROV + "wasAssociatedWith", program
    yield program, TYPE, PROV + "SoftwareAgent"
    yield program, LABEL, Literal(f"ontomine {version('ontomine')}")


def cut_note(shown: int, total: int, noun: str) -> list[str]:
    note = f"The published graph has {shown:,} of the {total:,} {noun}. -o FILE.ttl writes all."
    return [note] if shown < total else []


def graph(
    rules: Rules,
    settings: MiningSettings,
    signature: Signature | None,
    basis: str,
    query: str | None = None,
    marks: Mapping[str, Column] = {},
) -> Graph:
    """The rules with their run. `basis` is a digest of the inputs; `marks` are by property."""
    options, account = settings.model_dump(mode="json"), rules.account
    run = run_iri("mine", basis, options, query)
    used = ("ontology", "shapes", "subscribers") if signature else ()
    head = [*run_triples(run, "mine", rules.size, options, account.caps, used, basis)]
    counts = {"rules_found": account.found} | {
        f"removed_{k}": n for k, n in account.removed.items()
    }
    about: list[tuple[str, Term]] = [(property_of(k), xsd.literal(n)) for k, n in counts.items()]
    about += [(MINE + "leaking", attribute) for attribute in account.leaks]
    about += [(MINE + "contextQuery", Literal(query))] if query else []
    head[3:3] = [(run, property, value) for property, value in about]
    described, *others = describe(rules, signature, run)
    return Graph(head, [replace(described, columns={**described.columns, **marks}), *others])


def describe(
    rules: Rules, signature: Signature | None, run: str, kind: str = RULE
) -> list[Descriptions]:
    """The rules, the parts that they require, and their offers' shares."""
    subjects, iris = rule_iris(rules, kind), [attribute.iri for attribute in rules.attributes]
    named = cache(lambda *numbers: tuple(iris[a] for a in numbers if a >= 0))
    conclusions = rules.conclusions.tolist()
    columns: dict[str, Column] = {
        LABEL: [(Literal(label),) for label in rules.labels()],
        MINE + "premise": [named(*premise) for premise in rules.premises.tolist()],
        MINE + "conclusion": [named(conclusion) for conclusion in conclusions],
    }
    others = []
    if signature is not None:
        supply, required = _supply([iris[c] for c in conclusions], signature, kind)
        links, shares = _shares(rules, subjects)
        columns |= supply | {MINE + "offerShare": links}
        others = [required, shares]
    columns |= {property_of(name): measures.measure(rules, name) for name in measures.names(rules)}
    columns[PROV + "wasGeneratedBy"] = [(run,)] * len(rules)
    return [Descriptions(kind, subjects, columns), *others]


def _supply(
    conclusions: Sequence[str], signature: Signature, kind: str
) -> tuple[dict[str, Column], Descriptions]:
    """The offers that are each enough, or else the parts that are all needed."""
    described: dict[str, tuple[tuple[Term, ...], ...]] = {}
    required: dict[str, tuple[Term, ...]] = {}
    for conclusion in dict.fromkeys(conclusions):
        needed = parts(signature, conclusion)
        named = {f"urn:ontomine:part:{digest(kind, p)}": p for p in needed if len(needed) > 1}
        required |= named
        enough = needed[0] if len(needed) == 1 else ()
        described[conclusion] = (enough, tuple(named), () if needed else _TRUE)
    columns: dict[str, Column] = {
        MINE + name: [described[conclusion][n] for conclusion in conclusions]
        for n, name in enumerate(("offer", "requires", "unsupplied"))
    }
    return columns, Descriptions(MINE + "Part", [*required], {MINE + "offer": [*required.values()]})


def _shares(rules: Rules, subjects: Sequence[str]) -> tuple[Column, Descriptions]:
    rule, offer, count = rules.shares.T
    starts = rule.searchsorted(np.arange(len(rules) + 1)).tolist()
    nodes = [f"{subjects[r]}:share{n - starts[r] + 1}" for n, r in enumerate(rule.tolist())]
    offers = [(attribute.iri,) for attribute in rules.attributes]
    columns: dict[str, Column] = {
        MINE + "shareOf": [offers[o] for o in offer.tolist()],
        MINE + "holders": count,
        MINE + "share": count / rules.count[rule],
    }
    links = [tuple(nodes[starts[r] : starts[r + 1]]) for r in range(len(rules))]
    return links, Descriptions(MINE + "OfferShare", nodes, columns)
