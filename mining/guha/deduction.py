"""When a rule follows from another in every data matrix (Rauch's deduction rules).

From one rule's table to another's, each row moves from a cell to a cell. A class of quantifiers is
the moves that can make a true rule false. The step is correct if no world makes such a move.
"""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from ontomine.mining.guha.formulas import Basic, Cedent, Rule
from ontomine.mining.guha.quantifiers import family
from ontomine.mining.guha.worlds import Worlds

Moves = frozenset[str]  # "ab" is from cell a to cell b

_EXAMPLE_LOST = frozenset({"ab", "ac", "ad"})
_DISAGREEMENT_GAINED = frozenset({"ab", "ac", "db", "dc"})
ANY_MOVE = frozenset(x + y for x, y in product("abcd", repeat=2) if x != y)
IMPLICATIONAL = _EXAMPLE_LOST | {"cb", "db"}
_HARMFUL = {
    "base": _EXAMPLE_LOST,
    "support": _EXAMPLE_LOST,
    "overall_support": _EXAMPLE_LOST,
    "implication": IMPLICATIONAL,
    "double_implication": _EXAMPLE_LOST | _DISAGREEMENT_GAINED,
    "equivalence": _DISAGREEMENT_GAINED,
}
_CELLS = {"a": (True, True), "b": (True, False), "c": (False, True), "d": (False, False)}


class Source(NamedTuple):
    """The rule cause ∧ rest ≈ effect."""

    cause: Basic | Cedent
    effect: Basic | Cedent
    rest: Cedent = Cedent()


def harmful(quantifiers: Iterable[str]) -> Moves:
    """For a conjunction of quantifiers. Those of no Σ-class carry over only to an equal table."""
    return frozenset[str]().union(*(_HARMFUL.get(family(name), ANY_MOVE) for name in quantifiers))


def is_symmetric(quantifiers: Iterable[str]) -> bool:
    """Whether φ ≈ ψ gives ψ ≈ φ."""
    return not {"implication", "e_quantifier"} & set(map(family, quantifiers))


def follows(source: Source, rule: Rule, moves: Moves, worlds: Worlds) -> bool:
    """Both under the rule's condition."""
    cause, effect, rest = source
    for move in sorted(moves):
        (phi, psi), (antecedent, succedent) = _CELLS[move[0]], _CELLS[move[1]]
        where = (
            rule.condition,
            effect if psi else effect.negated(),
            rule.antecedent if antecedent else rule.antecedent.negated(),
            rule.succedent if succedent else rule.succedent.negated(),
        )
        ways = [(cause, rest)] if phi else [(cause.negated(),), (rest.negated(),)]
        if any(worlds.possible(*where, *way) for way in ways):
            return False
    return True
