"""The clauses in which the offers of one kind meet a record, as one program for them all."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ontomine.cases.bits import Bits
from ontomine.reasoning.closed_world import ClosedWorld
from ontomine.reasoning.closure import Assumption
from ontomine.reasoning.graphs import Components, reach
from ontomine.reasoning.grounding import CONFLICT, GUESS, NEVER, TRUE, Atoms
from ontomine.reasoning.model import Model
from ontomine.reasoning.program import Columns, Guarded, Program, needed_for
from ontomine.reasoning.solver import union


class _Meeting(NamedTuple):
    """What is left of the clauses once an offer is held."""

    definite: frozenset[tuple[Atoms, int]]
    splits: frozenset[tuple[int, Atoms]]  # each by its number, with its body
    assumptions: tuple[tuple[int, Atoms], ...]  # likewise
    void: bool  # nobody can hold it


class Group(NamedTuple):
    """Offers that meet a record alike, and where their outputs are."""

    offers: list[int]
    conflict: int
    unmet: int
    attributes: dict[int, int]  # those that vary, by number
    opposites: range  # of what closure may assume


def near_offers(model: Model, taken: Sequence[int], asked: int) -> set[int]:
    """The atoms that clauses connect to an offer. No offer can change the others."""
    open, parts = model.theory.open, Components[int]()
    clauses = [(*body, head) for body, head in open.definite]
    clauses += [(*body, *heads) for body, heads in open.splits]
    clauses += [(c.marker, c.atom, c.opposite) for c in model.closure.closables]
    # An atom that leads nowhere, such as the class above all features, connects nothing.
    leading = {atom for body, heads in open.splits for atom in (*body, *heads)}
    leading |= {atom for c in model.closure.closables for atom in (c.marker, c.atom, c.opposite)}
    leading |= {model.atoms[number] for number in model.closure.closed if number < asked}
    leading = set(reach([*leading, CONFLICT], open.sources))
    parts.join(taken)
    for atoms in clauses:
        if atoms[-1] in leading:
            parts.join(atom for atom in atoms if atom > GUESS)
    root = parts.find(taken[0]) if taken else NEVER
    near = {atom for atom in range(model.theory.size) if parts.find(atom) == root}
    # What is derived from both sides needs each side to be exact.
    mixed = set(reach(near, open.results))
    sides = [
        a for head in mixed for body in open.giving.get(head, ()) if len(body) > 1 for a in body
    ]
    feeding = reach(sides, open.sources)
    roots = {root, *(parts.find(atom) for atom in feeding if atom > GUESS)}
    return {atom for atom in range(model.theory.size) if parts.find(atom) in roots}


class Kind:
    """One program for all offers of a kind. It runs on the record without that kind."""

    def __init__(
        self, model: Model, world: ClosedWorld, taken: Mapping[int, int], rivals: set[int],
        near: set[int], asked: int,
    ) -> None:  # fmt: skip
        """`taken` has the input of each offer, and the first `asked` attributes are of interest."""
        open = world.open
        self.rivals, self._world = rivals, world
        self._open, self._size = open, model.theory.size
        guesses = [(body, (head,)) for body, head in open.definite if GUESS in body]
        splits = [
            (tuple(a for a in body if a != GUESS) or (TRUE,), heads)
            for body, heads in (*open.splits, *guesses)
            if not near.isdisjoint((*body, *heads)) or heads == (NEVER, NEVER)
        ]
        self._splits = [(body, frozenset(heads)) for body, heads in splits]
        own = {o: open.follow([atom]) for o, atom in taken.items()}
        # With this atom given, first options are tried, where the offers leave a disjunction unmet.
        self._trying = self._fresh()
        self._guarded: list[Guarded] = [
            ((self._trying, *body), heads[0], heads)
            for (body, heads), (_, options) in zip(splits, self._splits, strict=True)
            if heads[0] != NEVER and any(map(options.isdisjoint, own.values()))
        ]
        tried = [head for _, head, _ in self._guarded]
        self._possible = open.follow([*(world.inputs - self.rivals), *tried])
        self._definite = [c for c in open.definite if self._possible.issuperset(c[0])]
        lost = set(reach(self.rivals, open.results))
        self.changing = [
            n for n, atom in enumerate(model.atoms) if atom in lost or (rivals and atom in near)
        ]
        self._outputs = [open.settled(model.atoms[n]) for n in self.changing]
        gained, atoms = set(reach(tried, open.results)) - world.closed, model.atoms[:asked]
        self._gained = [number for number, atom in enumerate(atoms) if atom in gained]
        self._outputs += [CONFLICT, *(atoms[number] for number in self._gained)]
        self._attributes: dict[int, list[int]] = defaultdict(list)
        for number, atom in enumerate(atoms):
            self._attributes[atom].append(number)
        self._shared: dict[int, int] = {}
        self._marked: dict[int, list[int]] = defaultdict(list)  # the assumptions that an atom asks
        for number, each in enumerate(world.assumptions):
            self._marked[TRUE if each.marker in self._possible else each.marker].append(number)
        self._assuming: list[Guarded] = []
        self._undone = [n for n, atom in enumerate(atoms) if atom in world.closed]
        alike: dict[_Meeting, list[int]] = defaultdict(list)
        for o in taken:
            alike[self._meeting(own[o])].append(o)
        self.groups = [self._copy(meeting, offers) for meeting, offers in alike.items()]
        self._guarded[:0] = self._assuming
        guards = [atom for body, _, unless in self._guarded for atom in (*body, *unless)]
        definite = needed_for(self._definite, [*self._outputs, *guards])
        self.program = Program(definite, self._guarded, self._outputs)

    def doubts(self, given: Columns, columns: Bits, without: Bits) -> list[Bits]:
        """For each group, the rows that need a case split.

        An unmet disjunction needs none if its first option gives a model with no more attributes.
        """
        unmet = [columns[group.unmet] & ~columns[group.conflict] for group in self.groups]
        if not unmet or not (rows := union(np.array(unmet))).any():
            return unmet
        tried = self.program.run(rows, given, Columns([self._trying], rows[None]))
        first, without = len(self.changing), without.copy()
        without[self._undone] = 0
        gained = tried[first + 1 : first + 1 + len(self._gained)] & ~without[self._gained]
        failed = tried[first] | union(gained)
        for doubtful, group in zip(unmet, self.groups, strict=True):
            at, opposites = list(group.attributes.values()), group.opposites
            more = union(tried[at] & ~columns[at] & ~without[list(group.attributes)])
            more |= union(tried[opposites] & ~columns[opposites])
            doubtful &= failed | tried[group.conflict] | tried[group.unmet] | more
        return unmet

    def _meeting(self, own: set[int]) -> _Meeting:
        """What is left of the clauses in which the offer's own consequences meet the record."""
        using, possible = self._open.using, self._possible
        clauses: set[tuple[Atoms, int]] = {((), atom) for atom in self._world.closed & own}
        assumed: dict[int, Assumption] = {}
        grown: set[int] = set()
        pending = list(own)
        while pending:
            atom = pending.pop()
            for number in self._marked.get(atom, ()):
                each = self._world.assumptions[number]
                if own.isdisjoint((each.atom, each.opposite)):
                    assumed[number] = each
                    pending += {each.atom} - grown
                    grown.add(each.atom)
            for body, head in using.get(atom, ()):
                if head not in own and all(a in possible or a in own or a in grown for a in body):
                    clauses.add((tuple(a for a in body if a not in own), head))
                    if head not in grown:
                        grown.add(head)
                        pending.append(head)
        splits = frozenset(
            (number, tuple(a for a in body if a not in own))
            for number, (body, heads) in enumerate(self._splits)
            if heads.isdisjoint(own) and all(a in possible or a in own or a in grown for a in body)
        )
        asked = sorted((n, () if c.marker in own else (c.marker,)) for n, c in assumed.items())
        return _Meeting(frozenset(clauses), splits, tuple(asked), CONFLICT in own)

    def _fresh(self) -> int:
        self._size += 1
        return self._size - 1

    def _copy(self, meeting: _Meeting, offers: list[int]) -> Group:
        """Adds the clauses and their outputs, with a new atom for each one that they derive."""
        assumed = [(self._world.assumptions[n], body) for n, body in meeting.assumptions]
        heads = {CONFLICT, *self._world.closed, *(head for _, head in meeting.definite)}
        new = {head: self._fresh() for head in sorted(heads.union(c.atom for c, _ in assumed))}

        def renamed(atoms: Atoms) -> Atoms:
            return tuple([new.get(atom, atom) for atom in atoms]) or (TRUE,)

        settled = self._open.settled
        self._definite += [((settled(old),), atom) for old, atom in new.items() if old != CONFLICT]
        self._definite += [(renamed(body), new[head]) for body, head in sorted(meeting.definite)]
        self._assuming += [(renamed(b), new[c.atom], renamed((c.opposite,))) for c, b in assumed]
        unmet = self._fresh()
        for number, body in sorted(meeting.splits):
            whole, options = self._splits[number]
            live = tuple(new.get(a, a) for a in options if a in new or a in self._possible)
            if body == whole and new.keys().isdisjoint((*body, *options)):
                if number not in self._shared:
                    self._shared[number] = self._fresh()
                    self._guarded.append((body, self._shared[number], live))
                self._definite.append(((self._shared[number],), unmet))
            else:
                self._guarded.append((renamed(body), unmet, live))
        varying = {n: atom for old, atom in new.items() for n in self._attributes.get(old, ())}
        at = len(self._outputs)
        self._outputs += [TRUE if meeting.void else new[CONFLICT], unmet, *varying.values()]
        attributes, end = {n: i for i, n in enumerate(varying, at + 2)}, len(self._outputs)
        self._outputs += [new.get(c.opposite, c.opposite) for c, _ in assumed]
        return Group(offers, at, at + 1, attributes, range(end, len(self._outputs)))
