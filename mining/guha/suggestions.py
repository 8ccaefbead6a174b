"""Beliefs that nobody stated, and that several new rules would be atomic consequences of."""

import math
from collections import Counter
from functools import cache

import numpy as np

from ontomine.mining.guha.beliefs import formula, levels
from ontomine.mining.guha.formulas import Basic, Column
from ontomine.mining.guha.task import Answer

LEAST = 2  # rules


def suggestions(answer: Answer, alpha: float) -> list[tuple[int, str]]:
    """(rules, formula), the best supported first. No rule speaks for the opposite of any."""
    found, level = answer.found, math.log(alpha / 2 / max(1, answer.found.tested))
    lengths = [
        np.array([len(x.literals) for x in cedents], int)[at] for cedents, at in found.cedents
    ]
    simple = (lengths[0] == 0) & (lengths[1] == 1) & (lengths[2] == 1)
    simple = np.intersect1d(np.flatnonzero(simple), answer.marks.new())
    simple = simple[found.table.take(simple).dependence() <= level]

    @cache
    def end(literal: Basic) -> int:
        """1 if it lies in the high categories, -1 if in the low ones."""
        column, mask, positive = literal
        if column.is_class or not column.ordered:
            return column.is_class * (1 if positive else -1)
        mask, named = (
            mask if positive else column.everything & ~mask,
            levels(column, answer.columns),
        )
        return (not mask & ~named["high"]) - (not mask & ~named["low"])

    votes: Counter[tuple[Column, Column, int]] = Counter()
    for number, direction in zip(
        simple.tolist(), found.table.direction()[simple].tolist(), strict=True
    ):
        rule = found.rule(number)
        cause, effect = rule.antecedent.literals[0], rule.succedent.literals[0]
        votes[cause.column, effect.column, end(cause) * end(effect) * direction] += 1
    stated = {(x.cause.column, x.effect.column) for x in answer.beliefs}
    return [
        (count, formula("raises" if sign > 0 else "lowers", a, b))
        for (a, b, sign), count in votes.most_common()
        if sign and count >= LEAST and not votes[a, b, -sign] and (a, b) not in stated
    ]
