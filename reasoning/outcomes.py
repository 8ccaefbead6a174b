"""What would hold of each subscriber after taking each offer.

An offer's own consequences are known beforehand. It meets a record only in the clauses that need
both, and offers that enter those clauses alike share one renamed copy of them. Rows that would need
a case split or closure are reasoned about in full, once an offer.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.ontology.signature import Offer, Signature
from ontomine.reasoning.inputs import Encoded
from ontomine.reasoning.kinds import Kind, near_offers
from ontomine.reasoning.model import Model
from ontomine.reasoning.program import Columns


class Outcomes(NamedTuple):
    """After taking offer o, attribute a of the signature is `varying[o, a]` if there is one.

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
        near = near_offers(model, self.taken)
        self.asked = len(signature.attributes)
        self.closed = any(each.atom in near for each in model.closure.closables) and any(
            number < self.asked for number in model.closure.closed
        )
        self.kinds = []
        for k in range(len(kinds)):
            taken = {o: self.taken[o] for o in np.flatnonzero(self.kind == k).tolist()}
            rivals = _rivals(model, [self.offers[o] for o in taken]) if k else set()
            self.kinds.append(Kind(model, taken, rivals, near, self.asked))

    def outcomes(self, encoded: Encoded, size: int, present: Bits) -> Outcomes:
        model, rows = self.model, bits.everyone(size)
        given, blank = model.given(encoded), model.blank(encoded, rows)
        without = np.empty((len(self.kinds), *present.shape), np.uint64)
        without[:] = present
        found = Outcomes(self.kind, without, {}, np.zeros((len(self.offers), len(rows)), np.uint64))
        for k, kind in enumerate(self.kinds):
            rest = given.only([a not in kind.rivals for a in given.atoms]) if k else given
            columns = kind.program.run(rows, rest)
            without[k, kind.changing] = columns[: len(kind.changing)]
            if k and self.closed:
                without[k] = model.answer(rest, rows, blank, lambda *_: None).true
            doubts = (
                [rows] * len(kind.groups) if self.closed else kind.doubts(rest, columns, without[k])
            )
            for (offers, at, varying), doubtful in zip(kind.groups, doubts, strict=True):
                found.blocked[offers] = columns[at]
                for n, attribute in enumerate(varying, at + 2):
                    column = columns[n] | without[k, attribute]
                    found.varying.update(
                        ((o, attribute), column) for o in offers if attribute not in self.sure[o]
                    )
                if doubtful.any():
                    self._in_full(found, offers, rest, blank, doubtful)
        return found

    def _in_full(
        self,
        found: Outcomes,
        offers: Sequence[int],
        given: Columns,
        blank: Mapping[str, Bits],
        rows: Bits,
    ) -> None:
        words = np.flatnonzero(rows)
        rows, given = rows[words], Columns(given.atoms, given.bits[:, words])
        blank = {property: column[words] for property, column in blank.items()}
        for o in offers:
            answer = self.model.answer(
                given.plus([self.taken[o]], rows), rows, blank, lambda *_: None
            )
            found.blocked[o, words] |= answer.conflict
            before, open = found.without[self.kind[o]], rows & ~answer.conflict
            differing = ((answer.true ^ before[:, words])[: self.asked] & open).any(axis=1)
            for a in set(np.flatnonzero(differing).tolist()) - self.sure[o]:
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
