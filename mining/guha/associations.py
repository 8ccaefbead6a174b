"""Association rules as GUHA rules under founded implication, so that they can be marked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ontomine.mining import counting
from ontomine.mining.counting import PAD, Counts
from ontomine.mining.filters import Task
from ontomine.mining.guha.beliefs import read_beliefs
from ontomine.mining.guha.columns import Columns
from ontomine.mining.guha.formulas import Basic
from ontomine.mining.guha.marking import Marker
from ontomine.mining.guha.marks import SHOWN, Marks
from ontomine.mining.guha.quantifiers import Table
from ontomine.mining.guha.search import Found
from ontomine.mining.guha.settings import KnowledgeSettings
from ontomine.mining.guha.tables import Side
from ontomine.mining.guha.worlds import Worlds
from ontomine.mining.measures import measure
from ontomine.mining.ruleset import Rules
from ontomine.mining.search import all_rules

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner


def mark(
    rules: Rules, task: Task, reasoner: "Reasoner", settings: KnowledgeSettings
) -> tuple[Marks, str]:
    """The mark of each rule, and what a summary says of them and of the beliefs."""
    every = rules.followed_by(_simple_ones_left_out(rules, task))
    marks = _marks(every, task, reasoner, settings)
    own = marks.take(slice(len(rules)))

    def row(number: int) -> list[str]:
        rule = every.take(slice(number, number + 1))
        confidence, lift = (measure(rule, name)[0] for name in ("confidence", "lift"))
        return [f"{rule.count[0]:,}", f"{confidence:.1%}", f"{lift:.2f}", *rule.labels()]

    text = marks.text(("Count", "Confidence", "Lift", "Rule"), row, own.new()[:SHOWN].tolist())
    note = "\nFor and against include the rules with one premise that were not kept."
    note *= len(every) > len(rules)
    return own, f"\n\nHeld against the ontology's beliefs: {own.counts()}.\n{text}{note}"


def _simple_ones_left_out(rules: Rules, task: Task) -> Rules:
    """A filter may keep a narrower rule in place of the very one that a belief speaks of."""
    settings = task.settings.override(max_length=1)
    simple = all_rules(task.context, task.premises, task.conclusions, settings)
    kept = rules.take(rules.lengths() == 1)
    keys = [x.premises[:, 0] * np.int64(len(x.attributes)) + x.conclusions for x in (simple, kept)]
    simple = simple.take(~np.isin(keys[0], keys[1]))
    return simple.take(np.argsort(-measure(simple, "leverage"), kind="stable"))


def _marks(rules: Rules, task: Task, reasoner: "Reasoner", settings: KnowledgeSettings) -> Marks:
    columns, context, searched = Columns(reasoner), task.context, (task.premises, task.conclusions)
    sides, attributes = [Side((), False, counting.itemsets_of([[]]))], []
    used, premises = np.unique(rules.set_numbers, return_inverse=True)
    every = np.arange(len(rules.attributes), dtype=np.int32)[:, None]
    for allowed, members in zip(searched, (rules.sets[used], every), strict=True):
        position = np.full(len(rules.attributes) + 1, PAD, np.int32)
        position[list(allowed)] = np.arange(len(allowed))
        literals = [Basic(columns.get(rules.attributes[a].iri)) for a in allowed]
        sides.append(Side(literals, False, position[members]))
        attributes.append(np.array([*allowed, PAD], np.int32))

    def recount(sides: Sequence[Side], numbers: Sequence[Counts]) -> Table:
        premise, conclusion = (attributes[n - 1][sides[n].members[numbers[n]]] for n in (1, 2))
        both = np.column_stack([premise, conclusion])
        asked = [counting.padded(sets, both.shape[1]) for sets in (both, premise, conclusion)]
        return _table(context.size, *np.split(counting.count(context, np.concatenate(asked)), 3))

    numbers = [np.zeros(len(rules), np.int64), premises, rules.conclusions.astype(np.int64)]
    table = _table(rules.size, rules.count, rules.premise_count, rules.conclusion_count)
    found, worlds = Found(sides, numbers, table, len(rules)), Worlds(columns, reasoner)
    marker = Marker(found, ("base", "founded_implication"), worlds, settings, recount)
    return marker.marks(read_beliefs(columns))


def _table(size: int, a: Counts, premise: Counts, conclusion: Counts) -> Table:
    return Table(a, premise - a, conclusion - a, size - premise - conclusion + a)
