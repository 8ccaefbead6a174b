"""Association rules as columns, with what the search has to say about them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontomine.base.partitions import in_parallel
from ontomine.cases.bits import Rows
from ontomine.mining.counting import PAD, Counts, Itemsets, padded
from ontomine.ontology.signature import Attribute, Role


@dataclass(frozen=True)
class Account:
    """What was searched, removed and cut."""

    found: int = 0  # rules over the thresholds
    skipped: int = 0  # pairs, one entailing the other, whose longer rules were not searched
    removed: Mapping[str, int] = field(default_factory=dict)  # by each filter, in their order
    caps: Sequence[str] = ()  # a sentence for each cap that took effect
    leaks: Mapping[str, str] = field(default_factory=dict)  # attribute → why it was left out
    prerequisites: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by offer
    unknown: Mapping[str, int] = field(default_factory=dict)  # conclusion → subscribers


@dataclass(frozen=True)
class Rules:
    attributes: tuple[Attribute, ...]  # the context's, which the numbers below refer to
    size: int  # subscribers
    identity: str  # the context's
    sets: Itemsets  # the premises, each ascending; many rules share one
    set_numbers: Rows
    conclusions: Rows
    count: Counts  # of premise and conclusion together
    premise_count: Counts
    conclusion_count: Counts
    # Measures that do not follow from the counts above, such as the audience.
    extra: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    account: Account = field(default_factory=Account)
    # Rows of (rule, offer's attribute number, those of `count` who hold it), by rule, most first.
    shares: Counts = field(default_factory=lambda: np.empty((0, 3), np.int64))

    def __len__(self) -> int:
        return len(self.conclusions)

    @cached_property
    def premises(self) -> Itemsets:
        return self.sets.take(self.set_numbers, axis=0)

    @cached_property
    def real_counts(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The three counts, converted once for all the measures."""
        return self.count + 0.0, self.premise_count + 0.0, self.conclusion_count + 0.0

    def premise(self, rule: int) -> list[int]:
        return [a for a in self.sets[self.set_numbers[rule]].tolist() if a != PAD]

    def lengths(self) -> Counts:
        few = len(self) < len(self.sets)
        lengths = np.count_nonzero((self.premises if few else self.sets) != PAD, axis=1)
        return np.asarray(lengths if few else lengths[self.set_numbers])

    def labels(self) -> list[str]:
        text = self.attributes
        pairs = zip(self.premises.tolist(), self.conclusions.tolist(), strict=True)
        return [
            f"{' ∧ '.join(text[a].label for a in p if a != PAD)} → {text[c].label}"
            for p, c in pairs
        ]

    def first(self, most: int) -> "Rules":
        return self.take(slice(most))

    def offer_counts(self, rule: int) -> list[tuple[int, int]]:
        start, stop = self.shares[:, 0].searchsorted([rule, rule + 1])
        return [(offer, count) for _, offer, count in self.shares[start:stop].tolist()]

    def take(self, chosen: NDArray[Any] | slice) -> "Rules":
        """The rules with these numbers, in this order, or those of a mask or slice."""
        if not isinstance(chosen, slice) and chosen.dtype == np.bool_:
            chosen = np.flatnonzero(chosen)
        shares = self.shares
        if len(shares):
            renumbered = np.full(len(self), -1)
            renumbered[chosen] = np.arange(len(renumbered[chosen]))
            shares = np.column_stack([renumbered[shares[:, 0]], shares[:, 1:]])
            shares = shares[shares[:, 0] >= 0]
            shares = shares[np.argsort(shares[:, 0], kind="stable")]
        each = in_parallel if len(self) > _MANY and not isinstance(chosen, slice) else map
        taken = each(lambda name: getattr(self, name)[chosen], _COLUMNS)
        columns = dict(zip(_COLUMNS, taken, strict=True))
        extra = {name: column[chosen] for name, column in self.extra.items()}
        return replace(self, **columns, extra=extra, shares=shares)

    def followed_by(self, others: "Rules") -> "Rules":
        """Both lots of rules, with only their counts."""
        width = max(self.premises.shape[1], others.premises.shape[1])
        lots = (self, others)
        sets = np.concatenate([padded(lot.premises, width) for lot in lots])
        columns: Any = {n: np.concatenate([getattr(lot, n) for lot in lots]) for n in _COLUMNS}
        columns["set_numbers"] = np.arange(len(sets), dtype=np.int32)
        return replace(self, **columns, sets=sets, extra={}, shares=self.shares[:0])

    def adding(self, **columns: NDArray[Any]) -> "Rules":
        return replace(self, extra={**self.extra, **columns})

    def noting(self, **changes: Any) -> "Rules":
        return replace(self, account=replace(self.account, **changes))

    def save(self, folder: Path) -> None:
        used, numbers = np.unique(self.set_numbers, return_inverse=True)
        arrays = {name: getattr(self, name) for name in (*_COLUMNS, "shares")}
        arrays |= {"sets": self.sets[used], "set_numbers": numbers.astype(np.int32)}
        np.savez(folder / "rules.npz", allow_pickle=False, **arrays, **self.extra)
        attributes = [(a.iri, a.role, a.label) for a in self.attributes]
        rest = [attributes, self.size, self.identity, asdict(self.account)]
        (folder / "rules.json").write_text(json.dumps(rest), "utf-8")

    @staticmethod
    def load(folder: Path) -> "Rules":
        listed, size, identity, account = json.loads((folder / "rules.json").read_text("utf-8"))
        attributes = tuple(Attribute(iri, role and Role(role), text) for iri, role, text in listed)
        with np.load(folder / "rules.npz") as saved:
            extra = dict(saved)
        arrays = {name: extra.pop(name) for name in (*_COLUMNS, "sets", "shares")}
        return Rules(attributes, size, identity, **arrays, extra=extra, account=Account(**account))


_MANY = 100_000  # rules, from which reordering them is worth several threads
_COLUMNS = ("set_numbers", "conclusions", "count", "premise_count", "conclusion_count")
