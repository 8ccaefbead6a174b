"""What the beliefs say of each rule, as table columns, RDF and text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ontomine.base.terms import MINE, Literal, Term
from ontomine.base.text import columns
from ontomine.mining.counting import Counts
from ontomine.mining.descriptions import Column

STATUSES = ("conflicting", "new", "known")
SHOWN = 10
_SHOWN_CONFLICTS = 3  # with each belief
_KINDS = ("atomic", "agreed", "logical")


class Mark(NamedTuple):
    status: str = "new"
    item: str | None = None  # the belief's label
    consequence: str | None = None
    atomic_rule: str | None = None
    stated_by: str = ""


class Standing(NamedTuple):
    """How a belief fares. A rule counts for each belief that it bears on."""

    label: str
    tested: bool  # the search has attributes for both of its sides
    has_consequences: bool
    known: int
    conflicting: int

    def verdict(self) -> str:
        if self.conflicting:
            return "partly contradicted" if self.known else "contradicted"
        if self.known:
            return "supported"
        if not self.tested:
            return "not examined"
        return "unsupported" if self.has_consequences else "not contradicted"


@dataclass(frozen=True)
class Marks:
    distinct: Sequence[Mark]
    numbers: Counts  # of each rule's mark
    standings: Sequence[Standing]

    def take(self, chosen: Any) -> "Marks":
        return replace(self, numbers=self.numbers[chosen])

    def statuses(self) -> Counts:
        """Positions in STATUSES."""
        return np.array([STATUSES.index(mark.status) for mark in self.distinct])[self.numbers]

    def new(self) -> Counts:
        return np.flatnonzero(self.statuses() == STATUSES.index("new"))

    def table(self) -> pa.Table:
        texts = {name: [getattr(x, name) for x in self.distinct] for name in Mark._fields[:4]}
        return pa.table({k: pa.array(v, pa.string()) for k, v in texts.items()}).take(self.numbers)

    def properties(self) -> dict[str, Column]:
        def terms(mark: Mark) -> list[Term | None]:
            kind = mark.consequence and MINE + mark.consequence.capitalize()
            item, rule = (Literal(x) if x else None for x in (mark.item, mark.atomic_rule))
            return [MINE + mark.status.capitalize(), item, kind, rule, mark.stated_by]

        described = [[(x,) if x else () for x in terms(mark)] for mark in self.distinct]
        names, numbers = (
            ("status", "belief", "consequence", "atomicRule", "statedBy"),
            self.numbers.tolist(),
        )
        return {MINE + name: [described[n][at] for n in numbers] for at, name in enumerate(names)}

    def counts(self) -> str:
        """ "3 conflicting, 10 new, 5 known (2 atomic, 3 logical)"."""
        uses = list(zip(self.distinct, np.bincount(self.numbers).tolist(), strict=False))
        totals = [f"{sum(n for x, n in uses if x.status == s):,} {s}" for s in STATUSES]
        known = [(x.consequence, n) for x, n in uses if x.status == "known"]
        kinds = {kind: sum(n for each, n in known if each == kind) for kind in _KINDS}
        detail = ", ".join(f"{n:,} {kind}" for kind, n in kinds.items() if n)
        return ", ".join(totals) + (f" ({detail})" if detail else "")

    def text(
        self, header: Sequence[str], row: Callable[[int], Sequence[str]], new: Sequence[int]
    ) -> str:
        """What is contradicted, and these new rules. The rules are in order, the best first."""
        sections = []
        if len(new):
            sections += ["\nWhat is true here that we did not know, the best first:"]
            sections += [columns(header, map(row, new))]
        for standing in self.standings:
            its = [x.status == "conflicting" and x.item == standing.label for x in self.distinct]
            if len(against := np.flatnonzero(np.array(its)[self.numbers])):
                sections += [f"\nAgainst the belief {standing.label}:"]
                sections += [columns(header, map(row, against[:_SHOWN_CONFLICTS].tolist()))]
        if self.standings:
            rows = (
                (f"{x.known:,}", f"{x.conflicting:,}", x.verdict(), x.label) for x in self.standings
            )
            sections += ["\nOur beliefs, with the rules that bear on each:"]
            sections += [columns(("For", "Against", "Verdict", "Belief"), rows)]
        return "\n".join(sections)
