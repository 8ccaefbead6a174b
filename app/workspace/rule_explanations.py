"""Answers about one rule, mined or fitted."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from ontomine.base.errors import InputError
from ontomine.base.text import columns
from ontomine.mining import measures, offers, summary, verdicts
from ontomine.mining.rdf import rule_iris
from ontomine.mining.ruleset import Rules
from ontomine.recommending import rdf
from ontomine.recommending.rules import UNIT
from ontomine.recommending.settings import RecommendingSettings
from ontomine.workspace.explanations import answer, named
from ontomine.workspace.recommendations import Model
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.rules import Mined
    from ontomine.workspace.stages import Workspace

_IRI = re.compile(r"<?(urn:ontomine:rule:\w+)>?")
_FORM = "Give its IRI, or write it as ':A, :B -> :C'."


def of_rule(
    work: Workspace, term: str, settings: RecommendingSettings, mine: Callable[[Workspace], Mined]
) -> Result:
    given = _IRI.fullmatch(term.strip())
    if given is None:
        if len(sides := re.split("->|→", term)) != 2 or not all(map(str.strip, sides)):
            raise InputError(f"'{term}' is not a rule. {_FORM}")
        mined = mine(work)
        terms = [*re.split("[,∧&]", sides[0]), sides[1]]
        among, what = mined.context.attributes, "an attribute of the context"
        *premise, conclusion = (named(each, among, work.names, what).iri for each in terms)
        return _mined(mined, premise, conclusion)
    mined = mine(work)
    if found := verdicts.find(given[1], mined.kept, mined.context, mined.settings, work.reasoner):
        return _mined(mined, *found)
    if given[1] in (model := Model(work, settings)).iris:
        return _scoring(model, model.iris.index(given[1]))
    raise InputError(f"No current rule has the IRI {given[1]}. Write it as ':A, :B -> :C'.")


def _mined(mined: Mined, premise: list[str], conclusion: str) -> Result:
    from ontomine.mining.table import rules_table

    work, context = mined.work, mined.context
    verdict = verdicts.why(premise, conclusion, mined.kept, context, mined.settings, work.reasoner)
    rule = verdict.rule
    if not len(rule.shares):
        rule = offers.with_shares(rule, context, work.signature)
    lines = [rule.labels()[0], verdict.text]
    if verdict.dropped_by is None and rule_iris(rule)[0] not in rule_iris(mined.rules):
        lines.append("It is not in rules.ttl, because of --where or --top.")
    if rule.premise_count[0]:
        lines += ["", columns(("Measure", "Value"), _figures(rule))]
        if supply := summary.offers_line(rule, 0, work.signature):
            lines.append(f"  {supply}")
    table = rules_table(rule, work.signature, work.names).read_all()
    table = table.append_column("dropped_by", pa.array([verdict.dropped_by], pa.string()))
    return answer(lines, table.append_column("verdict", pa.array([verdict.text])))


def _figures(rule: Rules) -> Iterator[tuple[str, str]]:
    for name in ("count", "premise_count", "support", "confidence", "lift", *rule.extra):
        value = measures.measure(rule, name)[0].item()
        yield name, f"{value:,}" if isinstance(value, int) else f"{value:,.4g}"


def _scoring(model: Model, number: int) -> Result:
    rules, attributes, names = model.rules, model.catalogue.attributes, model.work.names
    premise, conclusion = rules.premise(number), int(rules.conclusions[number])
    label, weight = rdf.label(premise, conclusion, attributes), int(rules.weights[number]) / UNIT
    whom = "a subscriber who meets its premise" if premise else "every subscriber"
    text = (
        f"A scoring rule of weight {weight:+.4f}. For {whom}, that is added to the score of an "
        f"offer that gives {attributes[conclusion].label} anew, and taken from one that loses it."
    )
    row = {
        "rule": model.iris[number],
        "label": label,
        "premise": [names.short(attributes[a].iri) for a in premise],
        "conclusion": names.short(attributes[conclusion].iri),
        "weight": weight,
    }
    return answer([label, text], pa.Table.from_pylist([row]))
