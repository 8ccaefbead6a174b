"""The finished clause set: ground clauses, with counters for all that is counted."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from ontomine.reasoning.concepts import MEANING
from ontomine.reasoning.grounding import (
    CONFLICT,
    GUESS,
    NEVER,
    TRUE,
    Atoms,
    Clause,
    Ground,
    OvergrownError,
    Tally,
)

# What a record can say: (rdf:type, class), (property, individual), or
# (data property, (region, rank)).
Input = tuple[str, str | tuple[int, int]]


class Theory:
    """Atoms may be added until `open` is first read."""

    def __init__(self, ground: Ground, subject: int, inputs: Mapping[Input, int]) -> None:
        self.ground, self.rules, self.subject, self.inputs = ground, ground.rules, subject, inputs
        self.size = ground.size
        self.clauses = ground.clauses.copy()
        self.tallied: dict[int, tuple[int, list[int]]] = {}  # head → how many of which atoms
        for tally, items in ground.tallies.items():
            if len(items) >= tally.count:
                self._count(tally, items)
        for (x, concept), picks in ground.picks.items():
            self._choose(x, concept, picks)
        self._choose_values()
        self._meet_choices()

    def fresh(self) -> int:
        self.size += 1
        return self.size - 1

    def add(self, body: Iterable[int], *heads: int, axiom: int = MEANING) -> None:
        self.clauses.append((tuple(body), heads or (CONFLICT,), axiom))

    def atom(self, concept: int, x: int | None = None) -> int:
        """For a concept of a node, by default the subscriber."""
        return self.ground.labels[self.subject if x is None else x].get(concept, NEVER)

    def all_of(self, atoms: Sequence[int]) -> int:
        if len(atoms) == 1:
            return atoms[0]
        self.add(atoms, head := self.fresh())
        return head

    def any_of(self, atoms: Sequence[int]) -> int:
        if len(atoms) < 2:
            return atoms[0] if atoms else NEVER
        head = self.fresh()
        self.clauses += [((atom,), (head,), MEANING) for atom in atoms]
        return head

    def at_least(self, count: int, atoms: Sequence[int], both_ways: bool = False) -> int:
        """An atom that follows from `count` of the atoms; with `both_ways` it demands them."""
        if len(atoms) < count:
            return NEVER
        if not both_ways and count == 1:
            return self.any_of(atoms)
        if not both_ways and count == 2:
            return self._two(atoms)
        return self._totals(count, atoms, both_ways)[count - 1]

    def _two(self, atoms: Sequence[int]) -> int:
        """Two cells of a grid lie in two rows or in two columns."""
        if len(atoms) <= 4:
            head = self.fresh()
            for number, atom in enumerate(atoms):
                self.clauses += [((other, atom), (head,), MEANING) for other in atoms[:number]]
            return head
        side = math.isqrt(len(atoms) - 1) + 1
        rows = [self.any_of(atoms[at : at + side]) for at in range(0, len(atoms), side)]
        columns = [self.any_of(atoms[at::side]) for at in range(side)]
        return self.any_of([self._two(rows), self._two(columns)])

    def _totals(self, count: int, atoms: Sequence[int], both_ways: bool) -> list[int]:
        """A totalizer: atoms for at least 1, 2, ... `count`."""
        if len(atoms) == 1:
            return list(atoms)
        if len(self.clauses) > self.ground.most_clauses:
            raise OvergrownError
        halves = atoms[: len(atoms) // 2], atoms[len(atoms) // 2 :]
        left, right = (self._totals(count, half, both_ways) for half in halves)
        totals = [self.fresh() for _ in range(min(count, len(atoms)))]
        for i in range(len(left) + 1):
            for j in range(min(len(right), len(totals) - i) + 1):
                if i + j:
                    self.add([*left[:i][-1:], *right[:j][-1:]], totals[i + j - 1])
                if both_ways and i + j < len(totals):
                    self.add([totals[i + j]], *left[i : i + 1], *right[j : j + 1])
        return totals

    def _count(self, tally: Tally, items: list[tuple[Atoms, int]]) -> None:
        nodes, x = self.ground.nodes, tally.node
        sure = {x}
        if tally.role is not None:
            pool, ends = (x, self.rules.pool[tally.role]), [y for _, y in items]
            sure = {y for y in ends if nodes[y].firm or nodes[y].pool == pool}
            # A witness's parent may be a copy of an individual that is counted too.
            if (made := nodes[x].pool) and not any(nodes[y].firm for y in ends):
                sure.add(made[0])
        atoms = [self.all_of(item if y in sure else (*item, GUESS)) for item, y in items]
        head = self.atom(tally.head, x)
        self.tallied[head] = tally.count, atoms
        self.add([self.at_least(tally.count, atoms)], head, axiom=tally.axiom)

    def _choose(self, x: int, concept: int, picks: Mapping[int, int]) -> None:
        ground, demand = self.ground, self.rules.demands[concept]
        body = [self.atom(concept, x), *[GUESS] * ((x, concept) in ground.cut)]
        self._demand(body, demand.count, list(picks.values()))
        if len(picks) > 1:  # A value that is there already meets the demand, with no case split.
            for y, pick in picks.items():
                edge, member = ground.edges[x][demand.role][y], self.atom(demand.recognised, y)
                if edge != pick and member != NEVER:
                    self.add([edge, member], pick)

    def _choose_values(self) -> None:
        held: dict[tuple[int, str], list[tuple[int, int]]] = defaultdict(list)
        for (x, property, region, _), atom in (
            self.ground.values.items() if self.ground.data_demands else ()
        ):
            held[x, property].append((region, atom))
        for x, concept in self.ground.data_demands:
            demand = self.rules.data_demands[concept]
            regions = self.rules.regions[demand.property]
            fitting = regions.bit[demand.range] | regions.unsampled
            options = [atom for region, atom in held[x, demand.property] if region & fitting]
            self._demand([self.atom(concept, x)], demand.count, options)
        for (_, property), values in held.items():
            for region, atom in values:
                if region & self.rules.regions[property].unsampled:
                    self.add([atom, GUESS])

    def _meet_choices(self) -> None:
        """An option that holds already meets its disjunction, with no case split."""
        rules = self.rules
        twins = {c: rules.recognised.get(expression, c) for expression, c in rules.demanded.items()}
        for x, concept in self.ground.options:
            if (held := self.atom(twins.get(concept, concept), x)) not in (
                NEVER,
                self.atom(concept, x),
            ):
                self.add([held], self.atom(concept, x))

    def _demand(self, body: list[int], count: int, options: list[int]) -> None:
        if len(options) < count:
            self.add(body)
        elif count == 1:
            self.add(body, *options)
        else:
            self.add(body, self.at_least(count, options, both_ways=True))

    @cached_property
    def open(self) -> "OpenClauses":
        return OpenClauses(self.clauses, self.ground.certain)


class OpenClauses:
    """The clauses that are left once all that holds for every case is taken out."""

    def __init__(self, clauses: Sequence[Clause], certain: set[int]) -> None:
        self.certain = certain
        self.definite: list[tuple[Atoms, int]] = []
        self.splits: list[tuple[Atoms, Atoms]] = []
        if self._keep(clauses):
            self.certain = certain | self.follow([])
            self.certain.discard(CONFLICT)
            del self.using
            self._keep(clauses)
        self.guesses = any(GUESS in body for body, _ in (*self.definite, *self.splits))

    def _keep(self, clauses: Sequence[Clause]) -> bool:
        """Whether a clause that is left has no body, so that more is certain."""
        certain, more = self.certain, False
        self.definite, self.splits = [], []
        for body, heads, _ in clauses:
            if certain.isdisjoint(heads) and NEVER not in body:
                if not certain.isdisjoint(body):
                    body = tuple([atom for atom in body if atom not in certain])
                if len(heads) > 1:
                    self.splits.append((body or (TRUE,), heads))
                else:
                    self.definite.append((body or (TRUE,), heads[0]))
                    more = more or not body
        return more

    @cached_property
    def using(self) -> dict[int, list[tuple[Atoms, int]]]:
        """The definite clauses that have each atom in their body."""
        using = defaultdict(list)
        for clause in self.definite:
            for atom in clause[0]:
                using[atom].append(clause)
        return dict(using)

    def follow(self, atoms: Iterable[int]) -> set[int]:
        """The atoms, and what definite clauses derive from them."""
        found = {TRUE, *atoms}
        pending, using = list(found), self.using
        while pending:
            for body, head in using.get(pending.pop(), ()):
                if head not in found and found.issuperset(body):
                    found.add(head)
                    pending.append(head)
        return found

    @cached_property
    def giving(self) -> dict[int, list[Atoms]]:
        """The bodies of the definite clauses that have each atom as their head."""
        giving = defaultdict(list)
        for body, head in self.definite:
            giving[head].append(body)
        return dict(giving)

    def sources(self, atom: int) -> list[int]:
        return [source for body in self.giving.get(atom, ()) for source in body]

    def results(self, atom: int) -> list[int]:
        """What the atom helps to derive, other than a contradiction."""
        return [head for _, head in self.using.get(atom, ()) if head != CONFLICT]

    def settled(self, atom: int) -> int:
        return TRUE if atom in self.certain else atom
