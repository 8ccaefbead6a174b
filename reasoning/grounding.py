"""Rules applied to the catalogue and to one subscriber, as propositional clauses.

An atom exists only if some case could derive it; any other is false in the models that matter.
Nodes are individuals and the *witnesses* of existentials, and they stand for different things.
Where that is only a guess, the clause has the atom GUESS in its body: the clauses without GUESS
follow from the axioms, and each model of them all is a model of the axioms.
"""

import copy
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any, NamedTuple

from ontomine.base.terms import Literal, is_blank
from ontomine.reasoning.concepts import MEANING, NOTHING, THING, DataCount
from ontomine.reasoning.datatypes import LITERAL, Value, value
from ontomine.reasoning.rules import Rules

CONFLICT, TRUE, NEVER, GUESS = range(4)

Atoms = tuple[int, ...]
Clause = tuple[Atoms, Atoms, int]  # all of the body → one of the heads; and its axiom
Pool = tuple[int, int]  # a node, and a pool of roles or the negated concept of one demand


class OvergrownError(Exception):
    """The ground clauses have passed their budget."""


class Node(NamedTuple):
    name: str | None = None  # None for a witness
    firm: bool = False  # known to differ from every other firm node
    depth: int = 0
    pool: Pool | None = None  # that made the witness
    path: Atoms = ()  # the demands that led to it


class Tally(NamedTuple):
    """If `count` of the items hold, so does the head."""

    count: int  # type: ignore[assignment]  # hides tuple.count
    head: int
    node: int
    role: int | None
    axiom: int


class Ground:
    def __init__(self, rules: Rules, depth: int, firm: Collection[str] | None = None) -> None:
        self.rules, self.depth, self.firm = rules, depth, firm
        self.size = 4
        self.most_witnesses = 2000 + 8 * (len(rules.types) + len(rules.names))
        self.most_clauses = 400_000 + 100 * len(rules.axioms)
        self.witnesses = 0
        self.nodes: list[Node] = []
        self.named: dict[str, int] = {}
        self.labels: list[dict[int, int]] = []  # node → concept → atom
        self.edges: list[dict[int, dict[int, int]]] = []  # node → role → node → atom
        self.values: dict[tuple[int, str, int, int], int] = {}  # node, property, region, rank
        self.certain = {TRUE}
        self.reasons: list[Clause] = []  # one for each certain atom
        self.clauses: list[Clause] = []
        self.tallies: dict[Tally, list[tuple[Atoms, int]]] = {}  # each item with its node
        self.demands: dict[Pool, list[int]] = {}
        self.candidates: dict[Pool, dict[int, None]] = {}
        self.picks: dict[tuple[int, int], dict[int, int]] = {}  # node, demand → candidate → atom
        self.cut: set[tuple[int, int]] = set()  # demands that got no witness of their own
        self.data_demands: list[tuple[int, int]] = []
        self.options: dict[tuple[int, int], None] = {}  # node, concept: the heads of disjunctions
        self._made: dict[Hashable, int] = {}
        self._pools_of: dict[int, list[Pool]] = {}
        self._queue: deque[tuple[int, Any, int, int]] = deque()
        # Choices wait until all that is certain is known, which makes many of them needless.
        self._later: deque[tuple[Callable[..., object], tuple[Any, ...]]] = deque()

    def fork(self, depth: int) -> "Ground":
        other = copy.copy(self)
        for name, part in vars(self).items():
            if isinstance(part, list | dict | set | deque):
                setattr(other, name, part.copy())
        other.labels = [label.copy() for label in self.labels]
        other.edges = [{role: ends.copy() for role, ends in out.items()} for out in self.edges]
        for name in ("tallies", "demands", "candidates", "picks", "_pools_of"):
            setattr(other, name, {key: part.copy() for key, part in vars(self)[name].items()})
        other.depth, other.most_witnesses = depth, self.most_witnesses + self.witnesses
        return other

    def assert_catalogue(self, individuals: Iterable[str]) -> None:
        rules, node = self.rules, self.individual
        for name in (*individuals, *rules.names):
            node(name)
        for name, concept, axiom in rules.types:
            self.conclude(concept, node(name), (), axiom)
        seen: dict[tuple[str, Literal], tuple[Value, int]] = {}
        ranks: dict[tuple[int, str, int], dict[Value, int]] = {}
        for assertion, axiom in rules.assertions:
            x, property, given = node(assertion.subject), assertion.property, assertion.value
            if isinstance(given, str):
                self.connect(rules.roles[property], x, node(given), (), axiom)
            elif property in rules.regions:
                if (known := seen.get((property, given))) is None:
                    known = seen[property, given] = (
                        value(given),
                        rules.regions[property].of(value(given)),
                    )
                ranked = ranks.setdefault((x, property, known[1]), {})
                atom = self.value(x, property, known[1], ranked.setdefault(known[0], len(ranked)))
                self._derive((), atom, axiom)

    def individual(self, name: str, depth: int = 0) -> int:
        x = self.named.get(name)
        if x is None:
            if (first := self.rules.same.find(name)) != name:
                x = self.individual(first)
            else:
                firm = not is_blank(name) if self.firm is None else name in self.firm
                x = self._node(Node(name, firm, depth))
                self._derive((), self.labels[x][THING], MEANING)
            self.named[name] = x
            for concept in self.rules.names.get(name, ()):
                self.conclude(concept, x, (), MEANING)
        return x

    def _node(self, node: Node) -> int:
        self.nodes.append(node)
        self.labels.append({})
        self.edges.append({})
        self.label(THING, len(self.nodes) - 1)
        return len(self.nodes) - 1

    def fresh(self) -> int:
        self.size += 1
        return self.size - 1

    def label(self, concept: int, x: int) -> int:
        atom = self.labels[x].get(concept)
        if atom is None:
            atom = self.labels[x][concept] = self.fresh()
            self._queue.append((atom, concept, x, -1))
        return atom

    def edge(self, role: int, x: int, y: int) -> int:
        ends = self.edges[x].setdefault(role, {})
        atom = ends.get(y)
        if atom is None:
            atom = ends[y] = self.edges[y].setdefault(role ^ 1, {})[x] = self.fresh()
            self._queue.append((atom, role, x, y))
        return atom

    def value(self, x: int, property: str, region: int, rank: int) -> int:
        """The atom for: x has more than `rank` values in the region."""
        atom = self.values.get((x, property, region, rank))
        if atom is None:
            atom = self.values[x, property, region, rank] = self.fresh()
            self._queue.append((atom, self.rules.passed(property, region), x, -2))
        return atom

    def conclude(self, concept: int, x: int, body: Atoms, axiom: int) -> None:
        self._derive(body, self.labels[x].get(concept) or self.label(concept, x), axiom)

    def connect(self, role: int, x: int, y: int, body: Atoms, axiom: int) -> None:
        self._derive(body, self.edge(role, x, y), axiom)

    def _derive(self, body: Atoms, head: int, axiom: int) -> None:
        certain = self.certain
        if head in certain:
            return
        if certain.issuperset(body):
            certain.add(head)
            self.reasons.append((body, (head,), axiom))
        else:
            self.clauses.append((body, (head,), axiom))

    def saturate(self) -> None:
        """Apply each rule once for each set of premises, when the newest of them has its turn."""
        queue, clauses = self._queue, self.clauses
        while queue or self._later:
            if len(clauses) > self.most_clauses:
                raise OvergrownError
            if not queue:
                choose, arguments = self._later.popleft()
                choose(*arguments)
                continue
            atom, what, x, y = queue.popleft()
            if y == -1:
                self._on_label(atom, what, x)
            elif y == -2:
                self._on_value(atom, what, x)
            else:
                self._on_edge(atom, what, x, y)
                self._on_edge(atom, what ^ 1, y, x)

    def _on_value(self, atom: int, tests: list[DataCount], x: int) -> None:
        for test in tests:
            if test.count == 1:
                self.conclude(test.concept, x, (atom,), MEANING)
            else:
                self._tally(Tally(test.count, test.concept, x, None, MEANING), (atom,), x)

    def _on_label(self, atom: int, concept: int, x: int) -> None:
        rules, label = self.rules, self.labels[x]
        for needed, heads, axiom in rules.local.get(concept, ()):
            body: Atoms = (atom,)
            if len(needed) > 1:
                body = tuple([label.get(other, atom + 1) for other in needed])
                if max(body) > atom:
                    continue
            if len(heads) == 1:
                self._derive(body, label.get(heads[0]) or self.label(heads[0], x), axiom)
            elif heads:
                self._later.append((self._branch, (body, heads, x, axiom)))
            else:
                self.clauses.append((body, (CONFLICT,), axiom))
        if concept != THING:  # which is older than any edge of its node
            for role, head, axiom in rules.along.get(concept, ()):
                for y, edge in self.edges[x].get(role, {}).items():
                    if edge < atom:
                        self.conclude(head, y, (atom, edge), axiom)
        if concept in rules.special:
            self._on_special(atom, concept, x)

    def _on_special(self, atom: int, concept: int, x: int) -> None:
        rules = self.rules
        for axiom in rules.exclusions.get(concept, ()):
            self._tally(Tally(2, NOTHING, x, None, axiom), (atom,), x)
        for count, role, _, head in rules.counts_by_filler.get(concept, ()):
            for y, edge in self.edges[x].get(role ^ 1, {}).items():
                if edge < atom:
                    self._tally(Tally(count, head, y, role, MEANING), (edge, atom), x)
        if concept in rules.links:
            role, name = rules.links[concept]
            self.connect(role, x, x if name is None else self.individual(name), (atom,), MEANING)
        elif concept in rules.nominals:
            self._be_one_of(atom, [self.individual(name) for name in rules.nominals[concept]], x)
        elif concept in rules.demands:
            self._later.append((self._satisfy, (concept, x)))
        elif concept in rules.data_demands:
            self._later.append((self._satisfy_data, (concept, x)))
        elif concept in rules.closable:
            self._later.append((self.label, (rules.closable[concept].concept, x)))

    def _on_edge(self, atom: int, role: int, x: int, y: int) -> None:
        rules, label = self.rules, self.labels[x]
        if along := rules.along_role.get(role):
            fewer: Iterable[int] = along if len(along) <= len(label) else label
            for concept in [c for c in fewer if c in along and c in label]:
                if label[concept] < atom:
                    body = (atom,) if concept == THING else (label[concept], atom)
                    for head, axiom in along[concept]:
                        self.conclude(head, y, body, axiom)
        if role % 2 == 0:
            for wide, axiom in rules.wider.get(role, ()):
                self.connect(wide, x, y, (atom,), axiom)
        for second, whole, axiom in rules.chains.get(role, ()):
            for z, edge in list(self.edges[y].get(second, {}).items()):
                if edge <= atom:
                    self.connect(whole, x, z, (atom, edge), axiom)
        for other, axiom in rules.apart.get(role, ()):
            if (edge := self.edges[x].get(other, {}).get(y, atom + 1)) <= atom:
                self.clauses.append(((atom, edge), (CONFLICT,), axiom))
        if x == y and role in rules.loops:
            self.conclude(rules.loops[role], x, (atom,), MEANING)
        if role in rules.counted:
            for count, _, filler, head in rules.counts_by_role.get(role, ()):
                if (member := self.labels[y].get(filler, atom)) < atom:
                    item = (atom,) if filler == THING else (atom, member)
                    self._tally(Tally(count, head, x, role, MEANING), item, y)
            if (x, rules.pool[role]) in self.demands:
                self._later.append((self._offer, ((x, rules.pool[role]), y)))

    def _tally(self, tally: Tally, item: Atoms, y: int) -> None:
        items = self.tallies.setdefault(tally, [])
        items.append((item, y))
        if len(items) == tally.count:
            self.label(tally.head, tally.node)

    def _branch(self, body: Atoms, heads: Atoms, x: int, axiom: int) -> None:
        if not any(self.labels[x].get(head) in self.certain for head in heads):
            self.clauses.append((body, tuple([self.label(head, x) for head in heads]), axiom))
            self.options.update(dict.fromkeys((x, head) for head in heads))

    def _be_one_of(self, atom: int, members: list[int], x: int) -> None:
        if x in members:
            return
        node = self.nodes[x]
        different = node.name is None or all(self.nodes[y].firm for y in (x, *members))
        self.clauses.append(((atom,) if different else (atom, GUESS), (CONFLICT,), MEANING))
        # A witness is none of them, so whoever wanted it must be able to take one of them instead.
        for pool in self._pools_of.get(x, ()):
            self._later.extend((self._offer, (pool, y)) for y in members)

    def _satisfy(self, concept: int, x: int) -> None:
        """Give a demand its candidates: new witnesses, and all that they might be equal to."""
        rules, demand = self.rules, self.rules.demands[concept]
        certain, out = self.certain, self.edges[x]
        ends = out.get(demand.role, {}).items()
        if demand.count == 1 and any(
            edge in certain and self.labels[y].get(demand.filler) in certain for y, edge in ends
        ):
            return
        pool = (x, rules.pool.get(demand.role, -concept))
        self.picks[x, concept] = {}
        self.demands.setdefault(pool, []).append(concept)
        for y in list(self.candidates.setdefault(pool, {})):
            self._pick(concept, x, y)
        for number in range(demand.count):
            self._offer(pool, self._witness(concept, pool, number))
        for role in [r for r in out if r in rules.counted and rules.pool[r] == pool[1]]:
            for y in list(out[role]):
                self._offer(pool, y)

    def _witness(self, concept: int, pool: Pool, number: int) -> int:
        x, role = pool[0], self.rules.demands[concept].role
        parent = self.nodes[x]
        key: Hashable = (x, concept, number)
        node = Node(None, False, parent.depth + 1, pool, (*parent.path, concept))
        if role in self.rules.single:
            key = (x, self.rules.single[role])
        if key not in self._made and (parent.depth >= self.depth or concept in parent.path):
            # An endless or very deep chain: guess that it can be tied into a loop.
            self.cut.add((x, concept))
            key, node = ("shared", concept, number), Node(depth=1 << 30)
        if key not in self._made:
            self.witnesses += 1
            if self.witnesses > self.most_witnesses:
                raise OvergrownError
            self._made[key] = self._node(node)
        self._pools_of.setdefault(self._made[key], []).append(pool)
        return self._made[key]

    def _offer(self, pool: Pool, y: int) -> None:
        if y not in self.candidates[pool]:
            self.candidates[pool][y] = None
            for concept in self.demands[pool]:
                self._pick(concept, pool[0], y)

    def _pick(self, concept: int, x: int, y: int) -> None:
        demand = self.rules.demands[concept]
        if self.labels[y].get(demand.filler) in self.certain:
            self.picks[x, concept][y] = self.edge(demand.role, x, y)
            return
        pick = self.picks[x, concept][y] = self.fresh()
        self.connect(demand.role, x, y, (pick,), MEANING)
        self.conclude(demand.filler, y, (pick,), MEANING)
        self.conclude(THING, y, (pick,), MEANING)

    def _satisfy_data(self, concept: int, x: int) -> None:
        demand = self.rules.data_demands[concept]
        regions = self.rules.regions[demand.property]
        self.data_demands.append((x, concept))
        for region, size in regions.sizes.items():
            if region & regions.bit[demand.range]:
                for rank in range(min(size, demand.count)):
                    self.value(x, demand.property, region, rank)
        anything = sum(bit for each, bit in regions.bit.items() if each.expression == LITERAL)
        for rank in range(demand.count if regions.patterns else 0):
            self.value(x, demand.property, regions.unsampled | anything, rank)
