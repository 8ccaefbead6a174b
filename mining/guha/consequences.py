"""Whether a rule is a consequence of a belief. This is about its form, not about the data."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ontomine.mining.guha.beliefs import Belief, Block, Scale
from ontomine.mining.guha.deduction import ANY_MOVE, Moves, Source, follows
from ontomine.mining.guha.formulas import Basic, Cedent, Rule, members
from ontomine.mining.guha.worlds import Worlds


class Consequence(NamedTuple):
    kind: str  # atomic, agreed or logical
    through_agreed: bool
    cause: Basic  # of the atomic rule behind it
    effect: Basic


def consequence(
    rule: Rule, belief: Belief, blocks: Sequence[Block], moves: Moves, worlds: Worlds,
    narrowed: bool = False,
) -> Consequence | None:  # fmt: skip
    """The most direct way in which it follows from an atomic rule of the blocks.

    An agreed rule adds a conjunct or a condition to an atomic one. `narrowed` says that the rule
    had more of those, which bear on nothing here and were left out.
    """
    atomic = list(_atomic(rule, belief, blocks, worlds))
    for agreed in (True,) if narrowed or rule.condition.literals else (False, True):
        rest = rule.antecedent if agreed else Cedent()
        sources = [(x, y) for x, y in atomic if worlds.possible(x, y, rest, rule.condition)]
        for kind, harm in (("agreed" if agreed else "atomic", ANY_MOVE), ("logical", moves)):
            for cause, effect in sources:
                if follows(Source(cause, effect, rest), rule, harm, worlds):
                    return Consequence(kind, agreed, cause, effect)
    return None


def _atomic(
    rule: Rule, belief: Belief, blocks: Sequence[Block], worlds: Worlds
) -> Iterator[tuple[Basic, Basic]]:
    """The few atomic rules that are worth a trial.

    α must cover the counterexamples, and should cover no more than the antecedent. β must hold no
    counterexample; if any such β will do, one category of it will.
    """

    def met(scale: Scale, *formulas: Cedent) -> int:
        possible = (worlds.possible(x, rule.condition, *formulas) for x in scale.categories())
        return sum(flag << number for number, flag in enumerate(possible))

    a, b, failing = belief.cause, belief.effect, (rule.antecedent, rule.succedent.negated())
    for alpha in dict.fromkeys([met(a, rule.antecedent), met(a, *failing)] if blocks else ()):
        if alpha in (0, a.everything):
            continue
        cause = a.literal(alpha)
        # Whatever excludes a class would else be an agreed consequence of its absence.
        if not cause.positive and cause not in (
            *rule.antecedent.literals,
            *rule.condition.literals,
        ):
            continue
        for inside in (effects for causes, effects in blocks if not alpha & ~causes):
            safe = inside & ~met(b, *failing)
            betas = [met(b, rule.succedent), safe, *(1 << number for number in members(safe))]
            for beta in dict.fromkeys(betas):
                if beta not in (0, b.everything) and not beta & ~inside:
                    yield cause, b.literal(beta)
