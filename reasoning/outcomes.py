"""What would hold of each subscriber after taking each offer.

An offer's own consequences are known beforehand. It meets a record only in the clauses that need
both, and offers that enter those clauses alike share one renamed copy of them. Rows that would need
a case split or closure are reasoned about in full, once an offer.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.ontology.signature import Offer, Signature
from ontomine.reasoning.graphs import Components, reach
from ontomine.reasoning.grounding import CONFLICT, GUESS, NEVER, TRUE, Atoms
from ontomine.reasoning.inputs import Encoded
from ontomine.reasoning.model import Model
from ontomine.reasoning.program import Columns, Guarded, Program, needed_for


class Outcomes(NamedTuple):
    """After taking offer o, attribute a is `varying[o, a]` if there is such a column.

    Otherwise it is true if it is o or in o's projection, and else as in `without[kind[o]]`.
    """

    kind: NDArray[np.int32]  # of each offer: 0, or the number of its exclusive kind
    without: Bits  # kind × attribute × word, with that kind given up; kind 0 is the present
    varying: dict[tuple[int, int], Bits]
    blocked: Bits  # offer × word: taking it would contradict the axioms


class Trials:
    def __init__(self, model: Model, signature: Signature) -> None:
        self.model, self.offers = model, list(signature.offers.values())
        kinds = [None, *sorted({offer.exclusive for offer in self.offers if offer.exclusive})]
        self.kind = np.array([kinds.index(offer.exclusive) for offer in self.offers], np.int32)
        number = {iri: n for n, iri in enumerate(model.questions.attributes)}
        self.sure = [
            {number[iri] for iri in (offer.iri, *signature.projections[offer.iri])}
            for offer in self.offers
        ]
        self.taken = [model.theory.inputs[offer.property, offer.iri] for offer in self.offers]
        near = _near(model, self.taken)
        self.closed = any(each.atom in near for each in model.closure.closables)
        self.kinds = [_Kind(self, k, near) for k in range(len(kinds))]

    def outcomes(self, encoded: Encoded, size: int, present: Bits) -> Outcomes:
        model, rows = self.model, bits.everyone(size)
        given, blank = model.given(encoded), model.blank(encoded, rows)
        without = np.empty((len(self.kinds), *present.shape), np.uint64)
        without[:] = present
        found = Outcomes(self.kind, without, {}, np.zeros((len(self.offers), len(rows)), np.uint64))
        for k, kind in enumerate(self.kinds):
            rest = Columns([NEVER if a in kind.rivals else a for a in given.atoms], given.bits)
            rest = _only(rest, [atom != NEVER for atom in rest.atoms]) if kind.rivals else rest
            columns = kind.program.run(rows, rest)
            without[k, kind.changing] = columns[: len(kind.changing)]
            if k and self.closed:
                without[k] = model.answer(rest, rows, blank, lambda *_: None).true
            for offers, at, varying in kind.groups:
                found.blocked[offers] = columns[at]
                for n, attribute in enumerate(varying, at + 2):
                    column = columns[n] | without[k, attribute]
                    found.varying.update(
                        ((o, attribute), column) for o in offers if attribute not in self.sure[o]
                    )
                doubtful = rows if self.closed else columns[at + 1] & ~columns[at]
                if doubtful.any():
                    self._in_full(found, offers, rest, blank, doubtful, size)
        return found

    def _in_full(
        self,
        found: Outcomes,
        offers: Sequence[int],
        given: Columns,
        blank: Mapping[str, Bits],
        rows: Bits,
        size: int,
    ) -> None:
        words = np.flatnonzero(rows)
        rows, given = rows[words], Columns(given.atoms, given.bits[:, words])
        blank = {property: column[words] for property, column in blank.items()}
        for o in offers:
            answer = self.model.answer(given.plus([self.taken[o]], rows), rows, blank, lambda *_: None)
            found.blocked[o, words] |= answer.conflict
            before, open = found.without[self.kind[o]], rows & ~answer.conflict
            differing = ((answer.true ^ before[:, words]) & open).any(axis=1)
            for a in set(np.flatnonzero(differing).tolist()) - self.sure[o]:
                column = found.varying[o, a] = found.varying.get((o, a), before[a]).copy()
                column[words] = column[words] & ~open | answer.true[a] & open


def _only(given: Columns, keep: Sequence[bool]) -> Columns:
    numbers = np.flatnonzero(keep)
    return Columns([given.atoms[n] for n in numbers], given.bits[numbers])


def _near(model: Model, taken: Sequence[int]) -> set[int]:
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
    sides = [a for head in mixed for body in open.giving.get(head, ()) if len(body) > 1 for a in body]
    feeding = reach(sides, open.sources)
    roots = {root, *(parts.find(atom) for atom in feeding if atom > GUESS)}
    return {atom for atom in range(model.theory.size) if parts.find(atom) in roots}


class _Kind:
    """One program for all offers of a kind. It runs on the record without that kind."""

    def __init__(self, trials: Trials, kind: int, near: set[int]) -> None:
        model = trials.model
        theory, open = model.theory, model.theory.open
        members = np.flatnonzero(trials.kind == kind).tolist()
        self.rivals = _rivals(model, [trials.offers[o] for o in members]) if kind else set()
        self._open, self._size = open, theory.size
        self._possible = open.follow(set(theory.inputs.values()) - self.rivals)
        self._definite = [c for c in open.definite if self._possible.issuperset(c[0])]
        self._guarded: list[Guarded] = []
        guesses = [(body, (head,)) for body, head in open.definite if GUESS in body]
        self._splits = [
            (tuple(a for a in body if a != GUESS) or (TRUE,), frozenset(heads))
            for body, heads in (*open.splits, *guesses)
            if not near.isdisjoint((*body, *heads))
        ]
        lost = set(reach(self.rivals, open.results))
        self.changing = [n for n, atom in enumerate(model.atoms) if atom in lost or (kind and atom in near)]
        self._outputs = [open.settled(model.atoms[n]) for n in self.changing]
        self._attributes: dict[int, list[int]] = defaultdict(list)
        for number, atom in enumerate(model.atoms):
            self._attributes[atom].append(number)
        self._shared: dict[int, int] = {}
        alike: dict[object, list[int]] = defaultdict(list)
        for o in members:
            alike[self._meeting(open.follow([trials.taken[o]]))].append(o)
        self.groups = [(offers, *self._copy(*key)) for key, offers in alike.items()]  # type: ignore[misc]
        guards = [atom for body, _, unless in self._guarded for atom in (*body, *unless)]
        definite = needed_for(self._definite, [*self._outputs, *guards])
        self.program = Program(definite, self._guarded, self._outputs)

    def _meeting(self, own: set[int]) -> tuple[object, ...]:
        """What is left of the clauses in which the offer's own consequences meet the record."""
        using, possible = self._open.using, self._possible
        clauses, grown = set(), set()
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
        self, clauses: frozenset[tuple[Atoms, int]], splits: frozenset[tuple[int, Atoms]], void: bool
    ) -> tuple[int, list[int]]:
        """Adds outputs: a contradiction, an unmet disjunction, then the attributes that vary."""
        new = {head: self._fresh() for head in sorted({CONFLICT, *(head for _, head in clauses)})}
        self._definite += [((old,), atom) for old, atom in new.items() if old != CONFLICT]
        self._definite += [(tuple(new.get(a, a) for a in body), new[h]) for body, h in sorted(clauses)]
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


def _rivals(model: Model, offers: Sequence[Offer]) -> set[int]:
    """The inputs by which a record holds one of the offers, under any of its names."""
    theory, links = model.theory, model.questions.links
    named = theory.ground.named
    held = {named.get(o.iri, -1) if o.iri in links else o.iri: links.get(o.iri, [o.property]) for o in offers}
    return {
        atom
        for (property, value), atom in theory.inputs.items()
        if isinstance(value, str)
        and not set(held.get(value) or held.get(named.get(value, -2), ())).isdisjoint(
            theory.rules.properties_above(property)
        )
    }
