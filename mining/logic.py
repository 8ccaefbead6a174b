"""What the axioms say about rules, whatever the data."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ontomine.cases.bits import Mask
from ontomine.cases.context import Context
from ontomine.mining.counting import PAD
from ontomine.mining.ruleset import Rules

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner


class Logic:
    """Entailment between a context's attributes. Without a reasoner, each entails only itself."""

    def __init__(self, context: Context, reasoner: "Reasoner | None") -> None:
        self.context, self.reasoner = context, reasoner

    def follows(self, premise: list[int]) -> set[int]:
        """The attributes that everyone with these has."""
        return self.follows_each([premise])[0]

    def follows_each(self, premises: list[list[int]]) -> list[set[int]]:
        """Many at once cost little more than one."""
        if self.reasoner is None:
            return list(map(set, premises))
        attributes, index = self.context.attributes, self.context.index
        asked = ({attributes[a].iri for a in premise} & self._known for premise in premises)
        return [
            {*premise, *(index[iri] for iri in found if iri in index)}
            for premise, found in zip(
                premises, self.reasoner.consequences_of_each(asked), strict=True
            )
        ]

    def entails(self, narrow: NDArray[np.int32], wide: NDArray[np.int32]) -> Mask:
        """Pair by pair, with broadcasting. Padding entails nothing, and nothing entails it."""
        if self.reasoner is None:
            return np.asarray((narrow == wide) & (narrow != PAD))
        present = np.zeros(len(self.context.attributes) + 1, np.bool_)
        present[narrow] = True
        row = np.where(present, present.cumsum() - 1, 0)
        table = np.zeros((present.sum() + 1, len(present)), np.bool_)
        for number, found in enumerate(self.follows_each(np.argwhere(present[:-1]).tolist())):
            table[number, list(found)] = True
        return np.asarray(table[row[narrow], wide])

    def entailed_by_a_part(self, rules: Rules) -> Mask:
        """The rules whose conclusion follows from one part of the premise, or from nothing."""
        if self.reasoner is None:
            return np.zeros(len(rules), np.bool_)
        found = np.isin(rules.conclusions, list(self.follows([])))
        sure = np.flatnonzero(rules.count == rules.premise_count)
        found[sure] |= self.entails(rules.premises[sure], rules.conclusions[sure, None]).any(axis=1)
        return found

    def entailed(self, rules: Rules) -> Mask:
        """The rules that hold by the axioms alone. Each with no exception costs a deduction."""
        found = np.zeros(len(rules), np.bool_)
        for rule in np.flatnonzero(rules.count == rules.premise_count).tolist():
            found[rule] = rules.conclusions[rule] in self.follows(rules.premise(rule))
        return found

    def redundant(self, rules: Rules) -> Mask:
        """The rules whose premise has a part that another part entails."""
        if self.reasoner is None:
            return np.zeros(len(rules), np.bool_)
        narrow, wide = np.nonzero(~np.eye(rules.premises.shape[1], dtype=np.bool_))
        pairs = self.entails(rules.premises[:, narrow], rules.premises[:, wide])
        return np.asarray(pairs.any(axis=1))

    def wider(self, attribute: int) -> list[int]:
        """The attributes that this one entails, and that do not entail it."""
        above = sorted(self.follows([attribute]))
        theirs = self.follows_each([[a] for a in above])
        return [a for a, found in zip(above, theirs, strict=True) if attribute not in found]

    @cached_property
    def _known(self) -> frozenset[str]:
        """A context query may add attributes of its own, which have no axioms."""
        return frozenset(a.iri for a in self.reasoner.attributes) if self.reasoner else frozenset()
