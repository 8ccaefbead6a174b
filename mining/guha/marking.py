"""Marks each rule as known, conflicting or new, given the beliefs and the axioms."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ontomine.cases.bits import Mask
from ontomine.mining import counting
from ontomine.mining.counting import PAD, Counts, Itemsets
from ontomine.mining.guha import deduction
from ontomine.mining.guha.beliefs import Belief, Scale
from ontomine.mining.guha.consequences import Consequence, consequence
from ontomine.mining.guha.formulas import Rule
from ontomine.mining.guha.marks import Mark, Marks, Standing
from ontomine.mining.guha.quantifiers import Table, holds
from ontomine.mining.guha.search import Found
from ontomine.mining.guha.settings import KnowledgeSettings
from ontomine.mining.guha.tables import Side
from ontomine.mining.guha.worlds import Worlds

# The tables of the rules with these sides and numbers, among the rows without unknowns.
Recount = Callable[[Sequence[Side], Sequence[Counts]], Table]
_BY_AXIOMS = Mark("known", "the axioms", "logical")


@dataclass(frozen=True)
class Marker:
    found: Found
    quantifiers: Sequence[str]
    worlds: Worlds
    settings: KnowledgeSettings
    recount: Recount
    blanks: int = 0  # no more rows than this were completed

    def marks(self, beliefs: Sequence[Belief]) -> Marks:
        """The axioms come first, then direct consequences; among equals, a conflict wins."""
        numbers = {Mark(): 0, _BY_AXIOMS: 1}
        chosen = self._entailed().astype(np.int64)
        rank, standings = np.where(chosen, 0, 5), []
        for belief in beliefs:
            tallies = {status: np.zeros(len(rank), np.bool_) for status in ("known", "conflicting")}
            tested = False
            for swapped in (False, True)[: 1 + deduction.is_symmetric(self.quantifiers)]:
                trial = _Trial(self, belief, swapped)
                tested |= trial.in_scope()
                for status, rules, how in trial.matches(np.flatnonzero(rank > 0)):
                    tallies[status][rules] = True
                    order = 1 + 2 * how.through_agreed + (status == "known")
                    text = f"{how.cause.text()} {self._sign} {how.effect.text()}"
                    mark = Mark(status, belief.label, how.kind, text, belief.stated_by)
                    better = rules[rank[rules] > order]
                    chosen[better], rank[better] = numbers.setdefault(mark, len(numbers)), order
            counts = (int(tally.sum()) for tally in tallies.values())
            standings.append(Standing(belief.label, tested, bool(belief.blocks), *counts))
        return Marks(list(numbers), chosen, standings)

    @property
    def _sign(self) -> str:
        return "≈" if deduction.is_symmetric(self.quantifiers) else "⇒"

    def negative(self) -> Mask:
        """The rules that claim that ψ is rare with φ."""
        below = not {"below_average", "outside_average"}.isdisjoint(self.quantifiers)
        return np.asarray(below & (self.found.table.direction() < 0))

    def _entailed(self) -> Mask:
        found, negative = self.found, self.negative()
        entailed = np.zeros(len(found), np.bool_)
        exceptions = np.where(negative, found.table.a, found.table.b)
        sure = np.flatnonzero(exceptions <= self.blanks)
        entailed[sure] = ~negative[sure] & self._entailed_by_one_conjunct(sure)
        rest = sure[~entailed[sure]]
        exceptional = [
            (rule.condition, rule.antecedent, rule.succedent if rare else rule.succedent.negated())
            for rule, rare in zip(map(found.rule, rest.tolist()), negative[rest], strict=True)
        ]
        entailed[rest] = np.logical_not(self.worlds.possible_each(exceptional))
        return entailed

    def _entailed_by_one_conjunct(self, rules: Counts) -> Mask:
        """The usual case, in which few questions settle many rules."""
        _, antecedents, succedents = self.found.sides
        if antecedents.disjunction:
            return np.zeros(len(rules), np.bool_)
        members = antecedents.members[self.found.numbers[1][rules]]
        beside = np.repeat(self.found.numbers[2][rules], members.shape[1])
        pairs, pair = counting.distinct(np.column_stack([members.ravel(), beside]).astype(np.int32))
        enough = [
            literal != PAD
            and not self.worlds.possible(
                antecedents.literals[literal], succedents.cedent(number).negated()
            )
            for literal, number in pairs.tolist()
        ]
        return np.asarray(np.array(enough, np.bool_)[pair].reshape(members.shape).any(axis=1))


class _Trial:
    """One belief against all rules, read forwards or with their sides swapped."""

    def __init__(self, marker: Marker, belief: Belief, swapped: bool) -> None:
        self.marker, self.belief, self.worlds = marker, belief, marker.worlds
        self.order = (0, 2, 1) if swapped else (0, 1, 2)
        self.sides = [marker.found.sides[n] for n in self.order]
        self.numbers = [marker.found.numbers[n] for n in self.order]
        self.on_cause = [self._about(side, belief.cause) for side in self.sides[:2]]
        some = any(flags.any() for flags in self.on_cause)
        self.on_effect = (
            self._about(self.sides[2], belief.effect) if some else np.zeros(0, np.bool_)
        )

    def _about(self, side: Side, scale: Scale) -> Mask:
        """For each literal, and then for the padding."""
        related, categories = self.worlds.related, scale.categories()
        return np.array([*(any(related(x, y) for y in categories) for x in side.literals), False])

    def in_scope(self) -> bool:
        """Whether the search has the belief's own columns, or bands of them."""
        scales = (self.belief.cause, self.belief.effect)
        return all(
            self.worlds.meaning(scale.literal(1)).column
            in {self.worlds.meaning(x).column for x in side.literals}
            for scale, side in zip(scales, self.sides[1:], strict=True)
        )

    def matches(self, rules: Counts) -> Iterator[tuple[str, Counts, Consequence]]:
        """The rules among these that follow from the belief, or else from its opposite."""
        if not self.on_effect.any():
            return
        marker, belief = self.marker, self.belief
        flags = [*self.on_cause, self.on_effect]
        condition, antecedent, succedent = (
            np.any(about[side.members], axis=1).take(numbers[rules])
            for about, side, numbers in zip(flags, self.sides, self.numbers, strict=True)
        )
        rules = rules[(condition | antecedent) & succedent]
        table = marker.found.table.take(rules)
        negative = table.direction() < 0 if belief.is_boolean else marker.negative()[rules]
        forms, form = self._forms(rules, negative)
        moves = deduction.harmful(marker.quantifiers)
        known, opposed = [], []
        for rule, narrowed, flipped in forms:
            harm = deduction.ANY_MOVE if flipped else moves
            known.append(consequence(rule, belief, belief.blocks, harm, self.worlds, narrowed))
            harm = deduction.ANY_MOVE if belief.is_boolean else harm
            blocks = () if known[-1] else belief.opposite
            opposed.append(consequence(rule, belief, blocks, harm, self.worlds, narrowed))
        ways = [x or y for x, y in zip(known, opposed, strict=True)]
        conflict = np.array([bool(how) for how in opposed], np.bool_)[form]
        agreed = np.array([bool(how and how.through_agreed) for how in ways], np.bool_)[form]
        valid = np.array([bool(how) for how in ways], np.bool_)[form]
        # Only a real dependence contradicts a belief, and a confident rule need not be one.
        level = math.log(marker.settings.alpha / max(1, conflict.sum()))
        shown = np.where(negative, -1, 1)[conflict] == table.take(conflict).direction()
        valid[conflict] = shown & (table.take(conflict).dependence() <= level)
        if belief.min_confidence:
            claimed = Table(*np.where(negative, (table.b, table.a, table.d, table.c), table))
            valid &= holds("founded_implication", belief.min_confidence, claimed)
        valid[valid & agreed] = self._accepted(rules[valid & agreed])
        rules, form = rules[valid], form[valid]
        order = np.argsort(form, kind="stable")
        numbers, starts = np.unique(form[order], return_index=True)
        for number, group in zip(
            numbers.tolist(), np.split(rules[order], starts[1:]), strict=False
        ):
            if how := ways[number]:
                yield "known" if known[number] else "conflicting", group, how

    def _only(self, which: int, flags: Mask, rules: Counts) -> Itemsets:
        """The members of each rule's cedent that are flagged. A disjunction stays or goes whole."""
        side = self.sides[which]
        members = side.members[self.numbers[which][rules]]
        kept = flags[members].any(axis=1, keepdims=True) if side.disjunction else flags[members]
        return np.where(kept, members, np.int32(PAD))

    def _forms(self, rules: Counts, negative: Mask) -> tuple[list[tuple[Rule, bool, bool]], Counts]:
        """The distinct rules that are left without the conjuncts that bear on nothing here."""
        used = np.unique(self.sides[2].members[np.unique(self.numbers[2][rules])])
        effects = [self.sides[2].literals[n] for n in used.tolist() if n != PAD]
        effects += self.belief.effect.categories()
        parts, narrowed = [], np.zeros(len(rules), np.bool_)
        for which, side in enumerate(self.sides[:2]):
            flags = [any(self.worlds.related(x, y) for y in effects) for x in side.literals]
            kept = self._only(which, self.on_cause[which] | [*flags, False], rules)
            narrowed |= (kept != side.members[self.numbers[which][rules]]).any(axis=1)
            members, numbers = counting.distinct(np.sort(kept))
            parts.append((replace(side, members=members), numbers))
        keys = [parts[0][1], parts[1][1], self.numbers[2][rules], narrowed, negative]
        distinct, form = counting.distinct(np.column_stack(keys).astype(np.int32))
        forms = []
        for condition, antecedent, succedent, cut, flipped in distinct.tolist():
            effect = self.sides[2].cedent(succedent)
            effect = effect.negated() if flipped else effect
            rule = Rule(parts[1][0].cedent(antecedent), effect, parts[0][0].cedent(condition))
            forms.append((rule, bool(cut), bool(flipped)))
        return forms, form

    def _accepted(self, rules: Counts) -> Mask:
        """Whether what each adds to the cause leaves its confidence as it was, but for chance."""
        marker, settings = self.marker, self.marker.settings
        if settings.agreed != "tested" or not len(rules):
            return np.full(len(rules), settings.agreed == "always")
        sides, numbers = [*self.sides], [each[rules] for each in self.numbers]
        own = marker.recount(sides, numbers)
        for which in (0, 1):
            members, numbers[which] = counting.distinct(
                self._only(which, self.on_cause[which], rules)
            )
            sides[which] = replace(sides[which], members=members)
        wide = marker.recount(sides, numbers)
        change = Table(own.a, own.b, wide.a - own.a, wide.b - own.b).dependence()
        return np.asarray(change > math.log(settings.alpha / 2 / len(rules)))  # two-sided
