"""The clauses in which the offers of one kind meet a record, as one program for them all."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ontomine.cases.bits import Bits
from ontomine.reasoning.graphs import Components, reach
from ontomine.reasoning.grounding import CONFLICT, GUESS, NEVER, TRUE, Atoms
from ontomine.reasoning.model import Model
from ontomine.reasoning.program import Columns, Guarded, Program, needed_for
from ontomine.reasoning.solver import union

# What is left of definite clauses, and of disjunctions by number; and whether nobody can hold it.
_Meeting = tuple[frozenset[tuple[Atoms, int]], frozenset[tuple[int, Atoms]], bool]


def near_offers(model: Model, taken: Sequence[int]) -> set[int]:
    """The atoms that clauses connect to an offer. No offer can change the others."""
    open, parts = model.theory.open, Components[int]()
    clauses = [(*body, head) for body, head in open.definite]
    clauses += [(*body, *heads) for body, heads in open.splits]
    clauses += [(c.marker, c.atom, c.opposite) for c in model.closure.closables]
    # An atom that leads nowhere, such as the class above all features, connects nothing.
    leading = {atom for body, heads in open.splits for atom in (*body, *heads)}
    leading |= {atom for c in model.closure.closables for atom in (c.marker, c.atom, c.opposite)}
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
        self, model: Model, taken: Mapping[int, int], rivals: set[int], near: set[int], asked: int
    ) -> None:
        """`taken` has the input of each offer, and the first `asked` attributes are of interest."""
        theory, open = model.theory, model.theory.open
        self.rivals = rivals
        self._open, self._size = open, theory.size
        guesses = [(body, (head,)) for body, head in open.definite if GUESS in body]
        splits = [
            (tuple(a for a in body if a != GUESS) or (TRUE,), heads)
            for body, heads in (*open.splits, *guesses)
            if not near.isdisjoint((*body, *heads))
        ]
        self._splits = [(body, frozenset(heads)) for body, heads in splits]
        own = {o: open.follow([atom]) for o, atom in taken.items()}
        # With this atom given, first options are tried, where the offers leave a disjunction unmet.
        self._trying = self._fresh()
        self._guarded: list[Guarded] = [
            ((self._trying, *body), heads[0], heads)
            for (body, heads), (_, options) in zip(splits, self._splits, strict=True)
            if any(map(options.isdisjoint, own.values()))
        ]
        tried = [head for _, head, _ in self._guarded]
        self._possible = open.follow([*(set(theory.inputs.values()) - self.rivals), *tried])
        self._definite = [c for c in open.definite if self._possible.issuperset(c[0])]
        lost = set(reach(self.rivals, open.results))
        self.changing = [
            n for n, atom in enumerate(model.atoms) if atom in lost or (rivals and atom in near)
        ]
        self._outputs = [open.settled(model.atoms[n]) for n in self.changing]
        gained, atoms = set(reach(tried, open.results)), model.atoms[:asked]
        self._gained = [number for number, atom in enumerate(atoms) if atom in gained]
        self._outputs += [CONFLICT, *(atoms[number] for number in self._gained)]
        self._attributes: dict[int, list[int]] = defaultdict(list)
        for number, atom in enumerate(atoms):
            self._attributes[atom].append(number)
        self._shared: dict[int, int] = {}
        alike: dict[_Meeting, list[int]] = defaultdict(list)
        for o in taken:
            alike[self._meeting(own[o])].append(o)
        self.groups = [(offers, *self._copy(*key)) for key, offers in alike.items()]
        guards = [atom for body, _, unless in self._guarded for atom in (*body, *unless)]
        definite = needed_for(self._definite, [*self._outputs, *guards])
        self.program = Program(definite, self._guarded, self._outputs)

    def doubts(self, given: Columns, columns: Bits, without: Bits) -> list[Bits]:
        """For each group, the rows that need a case split.

        An unmet disjunction needs none if its first option gives a model with no more attributes.
        """
        unmet = [columns[at + 1] & ~columns[at] for _, at, _ in self.groups]
        if not unmet or not (rows := union(np.array(unmet))).any():
            return unmet
        tried, first = (
            self.program.run(rows, given, Columns([self._trying], rows[None])),
            len(self.changing),
        )
        gained = tried[first + 1 : first + 1 + len(self._gained)] & ~without[self._gained]
        failed = tried[first] | union(gained)
        for doubtful, (_, at, varying) in zip(unmet, self.groups, strict=True):
            span = slice(at + 2, at + 2 + len(varying))
            more = union(tried[span] & ~columns[span] & ~without[varying])
            doubtful &= failed | tried[at] | tried[at + 1] | more
        return unmet

    def _meeting(self, own: set[int]) -> _Meeting:
        """What is left of the clauses in which the offer's own consequences meet the record."""
        using, possible = self._open.using, self._possible
        clauses: set[tuple[Atoms, int]] = set()
        grown: set[int] = set()
        pending = list(own)
        while pending:
            for body, head in using.get(pending.pop(), ()):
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
        return frozenset(clauses), splits, CONFLICT in own

    def _fresh(self) -> int:
        self._size += 1
        return self._size - 1

    def _copy(
        self,
        clauses: frozenset[tuple[Atoms, int]],
        splits: frozenset[tuple[int, Atoms]],
        void: bool,
    ) -> tuple[int, list[int]]:
        """Adds outputs: a contradiction, an unmet disjunction, then the attributes that vary."""
        new = {head: self._fresh() for head in sorted({CONFLICT, *(head for _, head in clauses)})}
        self._definite += [((old,), atom) for old, atom in new.items() if old != CONFLICT]
        self._definite += [
            (tuple(new.get(a, a) for a in body), new[h]) for body, h in sorted(clauses)
        ]
        unmet = self._fresh()
        for number, body in sorted(splits):
            whole, heads = self._splits[number]
            live = tuple(new.get(a, a) for a in heads if a in new or a in self._possible)
            if body == whole and new.keys().isdisjoint((*body, *heads)):
                if number not in self._shared:
                    self._shared[number] = self._fresh()
                    self._guarded.append((body, self._shared[number], live))
                self._definite.append(((self._shared[number],), unmet))
            else:
                self._guarded.append((tuple(new.get(a, a) for a in body) or (TRUE,), unmet, live))
        varying = [(number, new[old]) for old in new for number in self._attributes.get(old, ())]
        at = len(self._outputs)
        self._outputs += [TRUE if void else new[CONFLICT], unmet, *(atom for _, atom in varying)]
        return at, [number for number, _ in varying]
