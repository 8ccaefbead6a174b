"""Questions with known answers: a subscriber less one offer, and all that followed from it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ontomine.base.terms import Term
from ontomine.cases import bits
from ontomine.cases.bits import ONE, Bits, Mask
from ontomine.cases.cells import Cells, Terms
from ontomine.cases.records import Cases
from ontomine.recommending import sampling
from ontomine.recommending.choices import Catalogue, held, replacing
from ontomine.recommending.lanes import LANES, members
from ontomine.recommending.rules import NONE
from ontomine.recommending.scoring import Choices

Index = NDArray[np.intp]


@dataclass(frozen=True)
class Questions:
    choices: Choices  # of the subscribers as they are without the offer; none replaces another
    hidden: Index
    subscribers: Index  # rows of the cases that were given
    holdings: Index  # how many offers each had
    held: Bits  # offer × word, of the cases that were given

    def __len__(self) -> int:
        return len(self.hidden)

    def among(self, candidates: Bits) -> Mask:
        """Where the hidden offer is one of the candidates. It is not if the rest implies it."""
        rows = np.arange(len(self))
        word = candidates[rows // LANES, self.hidden]
        return np.asarray((word >> (rows % LANES).astype(np.uint64)) & ONE, np.bool_)


def questions(cases: Cases, catalogue: Catalogue, seed: int, most: int) -> Questions:
    """About `most` questions, spread evenly over the subscribers, and at least one of each."""
    offers = slice(catalogue.first, catalogue.first + len(catalogue.offers))
    columns = catalogue.reasoner.entail(cases).true[offers]
    hidden, rows = members(columns)
    holdings = np.bincount(rows, minlength=len(cases))
    order = np.lexsort((sampling.mixed(sampling.lots(cases.ids, seed)[rows], hidden), rows))
    hidden, rows = hidden[order], rows[order]
    turn = np.arange(len(rows)) - np.searchsorted(rows, rows)
    asked = turn < max(1, int(np.bincount(turn).cumsum().searchsorted(most, "right")))
    # Words in which all hide the same kind have fewer candidates between them.
    kinds = np.unique([offer.exclusive or "" for offer in catalogue.offers], return_inverse=True)[1]
    order = np.argsort(kinds[hidden[asked]], kind="stable")
    hidden, rows = hidden[asked][order], rows[asked][order]
    choices = catalogue.choices(without(sampling.taken(cases, rows), hidden, catalogue))
    choices = choices._replace(eligible=choices.eligible & ~replacing(choices))
    return Questions(choices, hidden, rows, holdings[rows], columns)


def with_withdrawn(asked: Questions, catalogue: Catalogue) -> Bits:
    """The candidates with the withdrawn offers, whose holders still tell what people want."""
    choices = asked.choices
    withdrawn = np.array([offer.withdrawn for offer in catalogue.offers], np.bool_)
    free = ~held(choices) & ~replacing(choices) & bits.everyone(len(asked))[:, None]
    return np.where(withdrawn, free, choices.eligible)


def without(cases: Cases, offers: Index, catalogue: Catalogue) -> Cases:
    """Each row less its offer, by whichever property it was held."""
    number: dict[Term, int] = {offer.iri: o for o, offer in enumerate(catalogue.offers)}

    def rest(part: Cells) -> Cells:
        if not isinstance(part, Terms):
            return part
        named = np.array([number.get(term, NONE) for term in part.terms], np.intp)
        gone = named[part.values] == offers[part.row_numbers()]
        return part.where(~gone) if gone.any() else part

    return replace(cases, cells={p: tuple(map(rest, parts)) for p, parts in cases.cells.items()})
