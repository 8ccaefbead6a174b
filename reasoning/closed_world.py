"""The clauses near the offers, with closure as rules, so that one pass reads a changed record.

The pass assumes each `not`, `only` and `max` whose opposite it has not derived, inner ones first.
If the result meets every clause it is a model: nothing more is entailed, no assumed class is ruled
out, and so it equals the well-founded reading. Whatever could spoil that is left as a disjunction
that the pass does not meet, and such rows are reasoned about in full.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from ontomine.reasoning.closure import Assumption
from ontomine.reasoning.concepts import MEANING, opposite
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.grounding import CONFLICT, NEVER, TRUE, Atoms
from ontomine.reasoning.model import Model
from ontomine.reasoning.theory import OpenClauses

_Clauses = list[tuple[Atoms, Atoms]]  # a disjunction that starts with NEVER is checked, not tried


class ClosedWorld:
    def __init__(self, model: Model, near: set[int], taken: Collection[int], asked: int) -> None:
        """`taken` has the input of each offer, and the first `asked` attributes are of interest."""
        self._model, self._near = model, near
        self.open = open = model.theory.open
        self.inputs = set(model.theory.inputs.values())
        self.assumptions: list[Assumption] = []  # those that depend on the record, in order
        self.unusual: set[int] = set()  # inputs, and
        self.blanks: list[str] = []  # missing values, with which a row is reasoned about in full
        closables = [each for each in model.closure.closables if each.atom in near]
        cone = set(reach([each.atom for each in closables], open.results))
        self.closed = cone.intersection(model.atoms[:asked])  # attributes that an offer may undo
        if not self.closed:
            return
        self.unusual = set(model.assumable).difference(taken, open.certain)
        self.inputs -= self.unusual
        clauses = self._clauses(closables, cone)
        loose = self._compiled(clauses)
        chosen = [*(c.atom for c in closables), *(heads[0] for _, heads in loose.splits)]
        possible = (loose.follow([*self.inputs, *chosen]) | loose.certain) - {NEVER}
        clauses = [clause for clause in clauses if possible.issuperset(clause[0])]
        clauses += [((c.marker,), (c.atom,)) for c in closables if c.opposite not in possible]
        self.open = self._compiled(clauses)
        following = defaultdict(list)
        for each in closables:
            following[each.marker].append(each.atom)

        def results(atom: int) -> list[int]:
            return [*open.results(atom), *following.get(atom, ())]

        opposites = {each.opposite for each in closables}
        self.blanks = [
            property
            for property, tests in model.closure.tests.items()
            if not opposites.isdisjoint(reach(set(tests) - open.certain, results))
        ]
        varying = [c for c in closables if c.opposite in possible and c.opposite != TRUE]
        opposed = defaultdict(list)
        before: dict[int, list[int]] = {number: [] for number in range(len(varying))}
        for number, each in enumerate(varying):
            opposed[each.opposite].append(number)
        for number, each in enumerate(varying):
            for atom in reach([each.atom], results):
                for later in opposed.get(atom, ()):
                    before[later].append(number)
        try:
            order = list(TopologicalSorter(before).static_order())
        except CycleError:  # a circular closure takes the alternating fixpoint
            self.open, order = self._compiled([*clauses, ((), (NEVER, NEVER))]), []
        settled = self.open.settled
        self.assumptions = [
            c._replace(marker=settled(c.marker), opposite=settled(c.opposite))
            for c in map(varying.__getitem__, order)
            if settled(c.atom) != TRUE
        ]

    def _compiled(self, clauses: _Clauses) -> OpenClauses:
        certain = self._model.theory.open.certain
        return OpenClauses([(body, heads, MEANING) for body, heads in clauses], certain)

    def _clauses(self, closables: Sequence[Assumption], cone: set[int]) -> _Clauses:
        open, imposing = self._model.theory.open, self._model.closure.imposing
        # "It holds, or its opposite is demanded" needs no demand once the opposite is known.
        pairs = {(c.atom, self._demanded(c)): c.opposite for c in closables}
        clauses: _Clauses = [
            (body, (NEVER, heads[0], pairs[heads]) if heads in pairs else heads)
            for body, heads in open.splits
        ]
        clauses += self._at_witnesses()
        options = {head for _, heads in clauses for head in heads}
        idle = {((known,), wanted) for (_, wanted), known in pairs.items() if wanted not in options}
        idle &= self._model.theory.short_cuts
        for body, head in open.definite:
            if head == CONFLICT and not cone.isdisjoint(body):  # closure contradicts nothing
                clauses.append((body, (NEVER, NEVER)))
            elif (body, head) not in idle:
                clauses.append((body, (head, NEVER) if head in imposing else (head,)))
        return clauses

    def _demanded(self, assumption: Assumption) -> int:
        """The atom that imposes the opposite."""
        theory = self._model.theory
        concept = theory.rules.demanded.get(opposite(assumption.closable.expression))
        return NEVER if concept is None else theory.atom(concept, assumption.node)

    def _at_witnesses(self) -> Iterator[tuple[Atoms, Atoms]]:
        """Closure says nothing of anonymous individuals, but a model has to."""
        for each in self._model.closure.anonymous:
            if not self._near.isdisjoint((each.marker, each.atom, each.opposite)):
                yield (each.marker,), (self._demanded(each), each.opposite, each.atom)
