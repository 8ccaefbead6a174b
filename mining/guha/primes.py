"""Prime rules: those that follow from no other rule found with the same antecedent."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ontomine.cases.bits import Mask
from ontomine.mining.guha.deduction import IMPLICATIONAL, Moves
from ontomine.mining.guha.formulas import Basic
from ontomine.mining.guha.search import Found
from ontomine.mining.guha.worlds import Worlds


def prime(found: Found, moves: Moves, worlds: Worlds) -> Mask:
    """Only an implicational quantifier carries over to a wider succedent.

    A succedent between two that are true is true too, so steps of one literal are enough.
    """
    kept = np.ones(len(found), np.bool_)
    if not moves <= IMPLICATIONAL:
        return kept
    succedents, places = found.cedents[2]
    number = {frozenset(cedent.literals): n for n, cedent in enumerate(succedents)}
    literals = list(dict.fromkeys(x for cedent in succedents for x in cedent.literals))

    @cache
    def wider(narrow: Basic) -> list[Basic]:
        near = (x for x in literals if worlds.related(narrow, x))
        return [
            x
            for x in near
            if not worlds.possible(narrow, x.negated()) and worlds.possible(x, narrow.negated())
        ]

    def steps() -> Iterator[tuple[frozenset[Basic], frozenset[Basic]]]:
        for whole in number:
            for literal in whole:
                rest = whole - {literal}
                yield (rest, whole) if found.sides[2].disjunction else (whole, rest)
                yield from ((whole, rest | {x}) for x in wider(literal) if x not in rest)

    keys = (found.numbers[0] * len(found.sides[1]) + found.numbers[1]) * len(succedents)
    order = np.argsort(places, kind="stable")
    groups = np.split(order, places[order].searchsorted(np.arange(1, len(succedents))))
    for narrow, wide in steps():
        if narrow in number and wide in number:
            rules = groups[number[wide]]
            kept[rules] &= ~np.isin(keys[rules], keys[groups[number[narrow]]])
    return kept
