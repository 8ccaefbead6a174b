"""What would hold of each subscriber after taking each offer.

An offer's own consequences are known beforehand. It meets a record only in the clauses that need
both, and offers that enter those clauses alike share one renamed copy of them. Rows that would need
a case split are reasoned about in full, once an offer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.cases.records import Cases
from ontomine.ontology.signature import Offer, Signature
from ontomine.reasoning.closed_world import ClosedWorld
from ontomine.reasoning.inputs import Encoded
from ontomine.reasoning.kinds import Group, Kind, near_offers
from ontomine.reasoning.model import Model
from ontomine.reasoning.program import Columns
from ontomine.reasoning.solver import union


class Outcomes(NamedTuple):
    """After taking offer o, attribute a of the signature is `varying[o, a]` if there is one.

    Otherwise it is true if it is o or in o's projection, and else as in `without[kind[o]]`.
    """

    kind: NDArray[np.int32]  # of each offer: 0, or the number of its exclusive kind
    without: Bits  # kind × attribute × word, with that kind given up; kind 0 is the present
    varying: dict[tuple[int, int], Bits]
    blocked: Bits  # offer × word: taking it would contradict the axioms
    undecided: dict[int, Bits]  # by offer, the rows of which the clauses cannot tell that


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
        self.asked = len(signature.attributes)
        near = near_offers(model, self.taken, self.asked)
        self.world = world = ClosedWorld(model, near, self.taken, self.asked)
        self.kinds = []
        for k in range(len(kinds)):
            taken = {o: self.taken[o] for o in np.flatnonzero(self.kind == k).tolist()}
            rivals = _rivals(model, [self.offers[o] for o in taken]) if k else set()
            self.kinds.append(Kind(model, world, taken, rivals, near, self.asked))

    def outcomes(self, encoded: Encoded, size: int, present: Bits) -> Outcomes:
        model, rows = self.model, bits.everyone(size)
        given, blank = model.given(encoded), model.blank(encoded, rows)
        without = np.empty((len(self.kinds), *present.shape), np.uint64)
        without[:] = present
        blocked = np.zeros((len(self.offers), len(rows)), np.uint64)
        found = Outcomes(self.kind, without, {}, blocked, {})
        closed = self.world.closed
        unusual = union(given.only([atom in self.world.unusual for atom in given.atoms]).bits)
        for property in blank.keys() & self.world.blanks:
            unusual |= blank[property]
        for k, kind in enumerate(self.kinds):
            rest = given.only([a not in kind.rivals for a in given.atoms]) if k else given
            columns = kind.program.run(rows, rest)
            without[k, kind.changing] = columns[: len(kind.changing)]
            if k and closed:
                without[k] = model.answer(rest, rows, blank).true
            doubts = kind.doubts(rest, columns, without[k])
            for group, doubtful in zip(kind.groups, doubts, strict=True):
                found.blocked[group.offers] = columns[group.conflict]
                for a, at in group.attributes.items():
                    column = columns[at] | (0 if model.atoms[a] in closed else without[k, a])
                    found.varying.update(
                        ((o, a), column) for o in group.offers if a not in self.sure[o]
                    )
                if (doubtful := doubtful | unusual & ~columns[group.conflict]).any():
                    self._in_full(found, group, rest, blank, doubtful)
        return found

    def changed(self, cases: Cases, rows: Sequence[int], offers: Sequence[int]) -> Cases:
        """Each of the rows as it is after taking its offer."""
        inputs, records = self.model.theory.inputs, {}
        for number, (row, o) in enumerate(zip(rows, offers, strict=True)):
            offer, rivals = self.offers[o], self.kinds[self.kind[o]].rivals
            kept = [(p, v) for p, v in cases.record(row) if inputs.get((p, str(v))) not in rivals]
            records[str(number)] = [*kept, (offer.property, offer.iri)]
        return replace(Cases.of(records, cases.naming), ids=cases.ids.take(rows))

    def _in_full(
        self,
        found: Outcomes,
        group: Group,
        given: Columns,
        blank: Mapping[str, Bits],
        rows: Bits,
    ) -> None:
        words = np.flatnonzero(rows)
        rows, given = rows[words], Columns(given.atoms, given.bits[:, words])
        blank = {property: column[words] for property, column in blank.items()}
        for o in group.offers:
            answer = self.model.answer(given.plus([self.taken[o]], rows), rows, blank)
            found.blocked[o, words] |= answer.conflict
            if answer.undecided.any():
                found.undecided[o] = np.zeros_like(found.blocked[o])
                found.undecided[o][words] = answer.undecided
            before, open = found.without[self.kind[o]], rows & ~answer.conflict
            differing = ((answer.true ^ before[:, words])[: self.asked] & open).any(axis=1)
            for a in {*np.flatnonzero(differing).tolist(), *group.attributes} - self.sure[o]:
                column = found.varying[o, a] = found.varying.get((o, a), before[a]).copy()
                column[words] = column[words] & ~open | answer.true[a] & open


def _rivals(model: Model, offers: Sequence[Offer]) -> set[int]:
    """The inputs by which a record holds one of the offers, under any of its names."""
    theory, links = model.theory, model.questions.links
    named = theory.ground.named
    held = {
        named.get(o.iri, -1) if o.iri in links else o.iri: links.get(o.iri, [o.property])
        for o in offers
    }
    return {
        atom
        for (property, value), atom in theory.inputs.items()
        if isinstance(value, str)
        and not set(held.get(value) or held.get(named.get(value, -2), ())).isdisjoint(
            theory.rules.properties_above(property)
        )
    }
