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
        self._whichever: list[tuple[int, int, int]] = []  # a node's demand, and what it may give
        for tally, items in ground.tallies.items():
            if len(items) >= tally.count:
                self._count(tally, items)
        for (x, concept), picks in ground.picks.items():
            self._choose(x, concept, picks)
        self._choose_values()
        self.short_cuts: set[tuple[Atoms, int]] = set()  # clauses that only save a case split
        if ground.options:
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

    def at_least(self, count: int, atoms: Sequence[int]) -> int:
        """An atom that follows from `count` of the atoms."""
        if len(atoms) < count:
            return NEVER
        if count == 1:
            return self.any_of(atoms)
        return self._two(atoms) if count == 2 else self._totals(count, atoms)[-1]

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

    def _totals(self, count: int, atoms: Sequence[int], demand: Sequence[int] = ()) -> list[int]:
        """A totalizer: atoms for at least 1, 2, ... `count`, which bind where `demand` holds."""
        if len(atoms) == 1:
            return list(atoms)
        if len(self.clauses) > self.ground.most_clauses:
            raise OvergrownError
        halves = atoms[: len(atoms) // 2], atoms[len(atoms) // 2 :]
        left, right = (self._totals(count, half, demand) for half in halves)
        return self._sum(count, left, right, demand)

    def _sum(
        self, count: int, left: list[int], right: list[int], demand: Sequence[int] = ()
    ) -> list[int]:
        totals = [self.fresh() for _ in range(min(count, len(left) + len(right)))]
        for i in range(len(left) + 1):
            for j in range(min(len(right), len(totals) - i) + 1):
                if i + j:
                    self.add([*left[:i][-1:], *right[:j][-1:]], totals[i + j - 1])
                if demand and i + j < len(totals):
                    self.add([*demand, totals[i + j]], *left[i : i + 1], *right[j : j + 1])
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
        counted = {y: atom for (_, y), atom in zip(items, atoms, strict=True)}
        self.add([self._enough(tally, atoms, counted)], head, axiom=tally.axiom)

    def _enough(self, tally: Tally, atoms: list[int], counted: dict[int, int]) -> int:
        """The candidates of a demand are counted apart: one of them counts, whichever it is."""
        x, count = tally.node, tally.count
        if tally.role is not None and len(counted) == len(atoms):
            for concept in self.ground.demands.get((x, self.rules.pool[tally.role]), ()):
                filler = self.rules.demands[concept].filler
                picks = [
                    y
                    for y in self.ground.picks[x, concept]
                    if self.atom(filler, y) in self.ground.certain or not self.ground.nodes[y].name
                ]
                if len(picks) > 1 and set(picks) < counted.keys():
                    among = self._totals(count, [counted.pop(y) for y in picks])
                    self._whichever.append((x, concept, among[0]))
                    return self._sum(count, among, self._totals(count, [*counted.values()]))[-1]
        return self.at_least(count, atoms)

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
        stated = {(body, heads[0]) for body, heads, _ in self.clauses if len(body) == 1}
        for x, concept in self.ground.options:
            held, option = self.atom(twins.get(concept, concept), x), self.atom(concept, x)
            if held not in (NEVER, option):
                self.add([held], option)
                self.short_cuts.add(((held,), option))
        self.short_cuts -= stated

    def _demand(self, body: list[int], count: int, options: list[int]) -> None:
        if len(options) < count:
            self.add(body)
        elif count == 1:
            self.add(body, *options)
        else:
            self.add(body, self._totals(count, options, body)[-1])

    @cached_property
    def open(self) -> "OpenClauses":
        open = OpenClauses(self.clauses, self.ground.certain)
        lemmas: list[Clause] = [
            ((self.atom(concept, x),), (head,), MEANING)
            for x, concept, head in self._whichever
            if (x, concept) not in self.ground.cut
            and all(
                open.follow([pick]) & {head, CONFLICT}
                for pick in self.ground.picks[x, concept].values()
            )
        ]
        return OpenClauses([*self.clauses, *lemmas], self.ground.certain) if lemmas else open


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
