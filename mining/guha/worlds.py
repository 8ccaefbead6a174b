"""Which Boolean attributes can be true together, whatever the data.

A world gives each column a category, and has every class that the axioms then entail.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

from ontomine.mining.guha.columns import Columns
from ontomine.mining.guha.formulas import Basic, Cedent, Column, members
from ontomine.ontology.signature import Role

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner

Classes = frozenset[str]


class _UnaskedError(Exception):
    """Puts a search off until the reasoner has been asked about the classes in `args`."""


class Worlds:
    def __init__(self, columns: Columns, reasoner: "Reasoner") -> None:
        self._reasoner = reasoner
        self._known = frozenset(attribute.iri for attribute in reasoner.attributes)
        held = (x.iri for x in reasoner.attributes if x.role in (Role.OFFER, Role.GROUP))
        self._offers = frozenset(held)
        self.meaning = cache(columns.meaning)
        self._answers: dict[Classes, Classes | None] = {}
        self._batching = False
        self._classes = cache(self._classes_of)
        self._outcomes, self._excluded = cache(_outcomes), cache(_excluded)
        self.related = cache(self._related)

    def possible(self, *formulas: Basic | Cedent) -> bool:
        literals: list[Basic] = []
        choices = []
        for formula in formulas:
            if isinstance(formula, Basic):
                literals.append(formula)
            elif formula.disjunction:
                choices.append(formula.literals)
            else:
                literals += formula.literals
        return self._choose(literals, choices)

    def possible_each(self, questions: Sequence[Sequence[Basic | Cedent]]) -> list[bool]:
        """In rounds, since the reasoner answers many at once for little more than one."""
        found: dict[int, bool] = {}
        self._batching = True
        while len(found) < len(questions):
            unasked: set[Classes] = set()
            for number, formulas in enumerate(questions):
                try:
                    found[number] = found[number] if number in found else self.possible(*formulas)
                except _UnaskedError as error:
                    unasked.update(error.args)
            self._ask(list(unasked))
        self._batching = False
        return [found[number] for number in range(len(questions))]

    def _related(self, one: Basic, other: Basic) -> bool:
        """Whether they share a column, or a class of one entails or excludes one of the other.

        What an offer excludes is not asked: there are too many, and each question is slow.
        """
        if self.meaning(one).column is self.meaning(other).column:
            return True
        (own, wider), (others, their_wider) = self._classes(one), self._classes(other)
        if not (own.isdisjoint(their_wider) and others.isdisjoint(wider)):
            return True
        pairs = product(own - self._offers, others - self._offers)
        return any(self._entailed(frozenset(pair)) is None for pair in pairs)

    def _classes_of(self, literal: Basic) -> tuple[Classes, Classes]:
        """Those that its categories give, and all that any of those entails."""
        column, mask, _ = literal  # an interval also tells which bands are false
        own = frozenset(iri for iri, x in column.classes.items() if x & mask or column.ends)
        entailed = (self._entailed(frozenset([iri])) or () for iri in own)
        return own, own.union(*entailed)

    def _choose(self, literals: list[Basic], choices: Sequence[Sequence[Basic]]) -> bool:
        if not self._together(literals):
            return False
        return not choices or any(self._choose([*literals, x], choices[1:]) for x in choices[0])

    def _together(self, literals: Sequence[Basic]) -> bool:
        wanted: dict[Column, list[int]] = {}
        barred: dict[Column, int] = {}
        for column, mask, positive in map(self.meaning, literals):
            wanted.setdefault(column, []).extend([mask] * positive)
            barred[column] = barred.get(column, 0) | (0 if positive else mask)
        demands, false = [], frozenset[str]()
        for column, masks in wanted.items():
            allowed = column.everything & ~barred[column]
            if column.single:
                for mask in masks:
                    allowed &= mask
                masks = [allowed] * bool(masks or not column.optional)
            demands += [self._outcomes(column, mask & allowed) for mask in masks]
            false |= self._excluded(column, allowed)
        return self._meet(sorted(demands, key=len), frozenset(), false)

    def _meet(
        self, demands: Sequence[Sequence[tuple[Classes, Classes]]], true: Classes, false: Classes
    ) -> bool:
        """Whether one outcome of each demand can be had. Forced ones are taken without a test."""
        if not demands or len(demands[0]) > 1:
            entailed = self._entailed(true)
            if entailed is None or not false.isdisjoint(entailed):
                return False
        return not demands or any(
            self._meet(demands[1:], true | has, false | lacks) for has, lacks in demands[0]
        )

    def _entailed(self, true: Classes) -> Classes | None:
        """None if nobody can have them all."""
        if true not in self._answers:
            if self._batching:
                raise _UnaskedError(true)
            self._ask([true])
        return self._answers[true]

    def _ask(self, sets: Sequence[Classes]) -> None:
        known = [true & self._known for true in sets]  # a query's own attributes have no axioms
        found = self._reasoner.consequences_of_each(known)
        for true, asked, entailed in zip(sets, known, found, strict=True):
            self._answers[true] = true | entailed if self._reasoner.possible(asked) else None


def _excluded(column: Column, allowed: int) -> Classes:
    return frozenset(iri for iri, mask in column.classes.items() if not mask & allowed)


def _outcomes(column: Column, mask: int) -> list[tuple[Classes, Classes]]:
    """The classes that a category makes true and false, for each in the mask that differs."""
    trues = {
        frozenset(iri for iri, inside in column.classes.items() if inside >> number & 1): None
        for number in members(mask)
    }
    return [
        (true, frozenset(column.classes) - true if column.single else frozenset()) for true in trues
    ]
