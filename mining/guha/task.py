"""One GUHA task, from its settings to its marked rules."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ontomine.base.errors import InputError
from ontomine.cases.context import Context
from ontomine.mining.counting import Counts
from ontomine.mining.filters import ROLES
from ontomine.mining.guha import coefficients, completion, deduction
from ontomine.mining.guha.beliefs import Belief, read_beliefs
from ontomine.mining.guha.columns import Columns
from ontomine.mining.guha.marking import Marker
from ontomine.mining.guha.marks import STATUSES, Marks
from ontomine.mining.guha.matrix import Matrix
from ontomine.mining.guha.primes import prime
from ontomine.mining.guha.quantifiers import Table
from ontomine.mining.guha.search import SIDES, Found, search
from ontomine.mining.guha.settings import (
    AttributeSettings,
    CedentSettings,
    KnowledgeSettings,
    TaskSettings,
)
from ontomine.mining.guha.tables import Side
from ontomine.mining.guha.worlds import Worlds

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner


@dataclass(frozen=True)
class Answer:
    found: Found  # those kept: conflicting, then new, then known, each by leverage
    marks: Marks
    counts: str  # of the marks of all true rules
    true: int
    matrix: Matrix
    columns: Columns
    beliefs: Sequence[Belief]


def solve(
    task: TaskSettings,
    knowledge: KnowledgeSettings,
    context: Context,
    reasoner: "Reasoner",
    supplied: Collection[str],
    place: str,
) -> Answer:
    """`supplied` are the properties that the source of the subscribers has."""
    columns, readable = Columns(reasoner), {*supplied, *reasoner.linked}
    entries = {
        side: _entries(cedent, context, columns, readable, f"{place} {side}")
        for side in SIDES
        if (cedent := getattr(task, side))
    }
    matrix = Matrix(
        context, list({iri: 0 for x in entries.values() for iri in x}), columns, reasoner
    )
    beliefs = read_beliefs(columns)
    literals = {s: coefficients.literals(x, columns, f"{place} {s}") for s, x in entries.items()}
    found, counter = search(matrix, literals, task, place)

    def recount(sides: Sequence[Side], numbers: Sequence[Counts]) -> Table:
        return completion.deleting(counter.tables(sides, numbers))

    names, worlds = list(task.quantifiers.chosen()), Worlds(columns, reasoner)
    blanks = 0 if task.blanks == "deleting" else sum(matrix.blanks.values())
    marks = Marker(found, names, worlds, knowledge, recount, blanks).marks(beliefs)
    kept, statuses, (a, b, c, d) = np.ones(len(found), np.bool_), marks.statuses(), found.table
    if wanted := [n for n, status in enumerate(STATUSES) if status in task.keep]:
        kept &= np.isin(statuses, wanted)
    if "prime" in task.keep:
        kept &= prime(found, deduction.harmful(names), worlds)
    if "significant" in task.keep:  # by Bonferroni's inequality, over all tables
        negative = "below_average" in names
        kept &= ("outside_average" in names) | (found.table.direction() == (-1 if negative else 1))
        kept &= found.table.dependence() <= math.log(knowledge.alpha / 2 / max(1, found.tested))
    leverage = (a * d - b * c) / (a + b + c + d)
    either = not {"below_average", "outside_average"}.isdisjoint(names)
    order = np.lexsort((-(np.abs(leverage) if either else leverage), statuses))
    order = order[kept[order]]
    return Answer(
        found.take(order), marks.take(order), marks.counts(), len(found), matrix, columns, beliefs
    )


def _entries(
    cedent: CedentSettings,
    context: Context,
    columns: Columns,
    readable: Collection[str],
    place: str,
) -> dict[str, AttributeSettings]:
    found = {}
    for entry in map(cedent.of, cedent.attributes):
        iri = columns.ontology.resolve(entry.attribute, place)
        if iri in found:
            raise InputError(f"{entry.attribute} is listed twice. Remove one.", place)
        if columns.is_property(iri) and iri not in readable:
            problem = f"No column of the subscribers supplies {entry.attribute}."
            raise InputError(f"{problem} Map one to it, or leave it out.", place)
        if not columns.is_property(iri) and iri not in context.index:
            problem = f"{entry.attribute} is no property, offer or class of subscribers."
            raise InputError(f"{problem} Name one of those.", place)
        found[iri] = entry
    for number in context.with_role(*(ROLES[role] for role in cedent.roles)):
        iri = context.attributes[number].iri
        found.setdefault(iri, cedent.of(AttributeSettings(attribute=iri)))
    if not found:
        remedy = "Change roles, or the [signature] section."
        raise InputError(f"The signature has no {' or '.join(cedent.roles)}. {remedy}", place)
    if cedent.min_length > len(found):
        raise InputError("min_length is over the number of attributes. Lower it.", place)
    return found
