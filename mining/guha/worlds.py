"""Which Boolean attributes can be true together, whatever the data.

A world gives each column a category, and has every class that the axioms then entail.
"""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from ontomine.mining.guha.columns import Columns
from ontomine.mining.guha.formulas import Basic, Cedent, Column, members

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner

Classes = frozenset[str]


class Worlds:
    def __init__(self, columns: Columns, reasoner: "Reasoner") -> None:
        self._reasoner = reasoner
        self._known = frozenset(attribute.iri for attribute in reasoner.attributes)
        self.meaning = cache(columns.meaning)
        self._entailed = cache(self._consequences)
        self._inputs = cache(self._properties)
        self._outcomes = cache(_outcomes)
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

    def _related(self, one: Basic, other: Basic) -> bool:
        """Whether either tells anything of the other."""
        if self._inputs(one.column).isdisjoint(self._inputs(other.column)):
            return False
        pairs = ((x, y) for x in (one, one.negated()) for y in (other, other.negated()))
        return not all(self.possible(*pair) for pair in pairs)

    def _properties(self, column: Column) -> frozenset[str]:
        inputs = (self._reasoner.inputs(iri) for iri in column.classes if iri in self._known)
        return frozenset([column.iri]).union(*inputs)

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
        demands, false = [], set[str]()
        for column, masks in wanted.items():
            allowed = column.everything & ~barred[column]
            if column.single:
                for mask in masks:
                    allowed &= mask
                masks = [allowed] * bool(masks or not column.optional)
            demands += [self._outcomes(column, mask & allowed) for mask in masks]
            false.update(iri for iri, mask in column.classes.items() if not mask & allowed)
        return self._meet(sorted(demands, key=len), frozenset(), frozenset(false))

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

    def _consequences(self, true: Classes) -> Classes | None:
        """None if nobody can have them all."""
        known = true & self._known  # a context query may add attributes without axioms
        if not self._reasoner.possible(known):
            return None
        return true.union(self._reasoner.consequences(known))


def _outcomes(column: Column, mask: int) -> list[tuple[Classes, Classes]]:
    """The classes that a category makes true and false, for each in the mask that differs."""
    trues = {
        frozenset(iri for iri, inside in column.classes.items() if inside >> number & 1): None
        for number in members(mask)
    }
    return [
        (true, frozenset(column.classes) - true if column.single else frozenset()) for true in trues
    ]
