"""Changes as a table, a summary and RDF."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base.digest import digest
from ontomine.base.progress import counted
from ontomine.base.terms import LABEL, MINE, PROV, Literal
from ontomine.base.text import columns
from ontomine.mining import rdf
from ontomine.mining.descriptions import Column, Descriptions, Graph
from ontomine.mining.fisher import Floats
from ontomine.mining.sequential.changes import (
    EMERGING,
    NONE,
    UNEXPECTED,
    Changes,
    Comparison,
    Periods,
)
from ontomine.mining.sequential.data import Int64s
from ontomine.mining.sequential.distance import trait_bits
from ontomine.mining.sequential.items import Alphabet
from ontomine.mining.sequential.report import describe
from ontomine.mining.sequential.settings import KINDS, ChangeSettings

SHOWN = 5  # of each kind
_TRENDS = ("grew", "replaced", "appeared", "vanished", "faded")  # by kind, then a decline


@dataclass(frozen=True)
class ChangeReport:
    periods: Periods
    alphabet: Alphabet
    settings: ChangeSettings
    identity: str  # a digest of the inputs
    lines: Sequence[str]  # about the data and the thresholds
    worth: Floats | None = None  # of each pattern: the net value of one subscriber's following it
    premise_counts: Int64s | None = None  # where the patterns are association rules

    @cached_property
    def _comparison(self) -> Comparison:
        related = self.settings.ontology_similarity
        related = self.settings.method == "tested" if related is None else related
        traits = trait_bits(self.alphabet.traits() if related else [()] * len(self.alphabet.terms))
        return Comparison(self.periods, traits, self.settings)

    @cached_property
    def changes(self) -> Changes:
        return self._comparison.reported()

    def measures(self, changes: Changes) -> dict[str, NDArray[Any]]:
        """A pattern with no partner is compared with itself in the other period."""
        periods, (old, new) = self.periods, _sides(changes)
        found: dict[str, NDArray[Any]] = {
            "degree": changes.degree,
            "dissimilarity": changes.dissimilarity,
        }
        figures = {"count": periods.counts, "support": periods.support}
        if self.premise_counts is not None:
            premises = np.where(self.premise_counts, self.premise_counts, np.nan)
            figures["confidence"] = periods.counts / premises
        for name, figure in figures.items():
            found |= {f"{name}_before": figure[0, old], f"{name}_after": figure[1, new]}
        found["p_value"] = np.exp(np.maximum(periods.log_p[old], periods.log_p[new]))
        if self.worth is not None:
            money = np.diff(periods.support, axis=0)[0] * periods.sizes[1] * self.worth
            found["money"] = (money[old] + np.where(old == new, 0, money[new])).round(2)
        return found

    def trends(self, changes: Changes) -> Int64s:
        (was, now), (old, _) = self.periods.strength, _sides(changes)
        return np.where(
            (changes.kind == EMERGING) & (now[old] < was[old]), len(KINDS), changes.kind
        )

    def table(self) -> pa.Table:
        changes, named = self.changes, self.periods.patterns.nested(self.alphabet.names)
        before, after = (
            named.take(pa.array(s, mask=s == NONE)) for s in (changes.before, changes.after)
        )
        measures = {k: pa.array(v, from_pandas=True) for k, v in self.measures(changes).items()}
        kind, trend = (
            pa.array(KINDS).take(changes.kind),
            pa.array(_TRENDS).take(self.trends(changes)),
        )
        return pa.table(
            {"kind": kind, "before": before, "after": after, **measures, "trend": trend}
        )

    def labels(self, changes: Changes) -> list[str]:
        joint = " + " if self.premise_counts is None else " ∧ "
        old, new = (
            [
                self.alphabet.label(p, joint)
                for p in self.periods.patterns.take(s).nested().to_pylist()
            ]
            for s in _sides(changes)
        )
        pairs = zip(changes.kind == UNEXPECTED, old, new, strict=True)
        return [f"{x}, now {y}" if replaced else x for replaced, x, y in pairs]

    def summary(self) -> str:
        changes, tested = self.changes, self.settings.method == "tested"
        tally = np.bincount(changes.kind, minlength=len(KINDS))
        kinds = ", ".join(f"{n:,} {kind}" for n, kind in zip(tally, KINDS, strict=True))
        method = f"significant at {self.settings.alpha:g} over all tests" if tested else "untested"
        lines = [*self.lines, f"{counted(len(changes), 'change')}, {method}: {kinds}."]
        if least := self.settings.min_degree:
            lines.append(f"Changes under these degrees are left out: {_by_kind(least.items())}.")
        if len(changes):
            lines += ["", self._best(), "", *self._suggestions()]
        return "\n".join(lines)

    def _best(self) -> str:
        changes = self._first_of_each_kind(SHOWN)
        measures = self.measures(changes)
        cells = {"": [_TRENDS[trend] for trend in self.trends(changes)]}
        cells["degree"] = [f"{degree:.3f}" for degree in changes.degree]
        for name in ("support", "confidence"):
            if f"{name}_before" in measures:
                pairs = zip(measures[f"{name}_before"], measures[f"{name}_after"], strict=True)
                cells[name] = [f"{a:.1%} to {b:.1%}".replace("nan%", "none") for a, b in pairs]
        if "money" in measures:
            cells["money"] = [f"{money:+,.0f}" for money in measures["money"]]
        cells["pattern" if self.premise_counts is None else "rule"] = self.labels(changes)
        return columns(list(cells), zip(*cells.values(), strict=True))

    def _suggestions(self) -> Iterator[str]:
        if beta := self._comparison.suggested_dissimilarity():
            yield f"For 100 or more patterns with no near partner: --max-dissimilarity {beta}."
        else:
            yield "No --max-dissimilarity from 0.1 to 0.5 leaves 100 patterns with no near partner."
        if degrees := self._comparison.suggested_degrees():
            yield f"For the ten greatest of each kind: --min-degree {_by_kind(degrees.items())}."
        else:
            yield "No kind has ten changes, so none needs a --min-degree."

    def _first_of_each_kind(self, most: int | None) -> Changes:
        kind = self.changes.kind
        rank = np.arange(len(kind)) - kind.searchsorted(kind)
        return self.changes if most is None else self.changes.take(rank < most)

    def graph(self, most: int | None = None) -> Graph:
        changes = self._first_of_each_kind(most and most // len(KINDS))
        options = self.settings.model_dump(mode="json")
        run = rdf.run_iri("changes", self.identity, options)
        caps = rdf.cut_note(len(changes), len(self.changes), "changes")
        size = self.periods.sizes[1]
        head = rdf.run_triples(run, "changes", size, options, caps, (), self.identity)

        used = np.unique(np.concatenate(_sides(changes)))
        kind = MINE + ("ComparedPattern" if self.premise_counts is None else "ComparedRule")
        described = describe(self.periods.patterns.take(used), self.alphabet, kind, run, {})
        links = {n: (iri,) for n, iri in zip(used.tolist(), described[0].subjects, strict=True)}
        before, after = (
            [links.get(n, ()) for n in s.tolist()] for s in (changes.before, changes.after)
        )
        kinds, trends = [(MINE + k.title(),) for k in KINDS], [(Literal(t),) for t in _TRENDS]
        trend = self.trends(changes).tolist()
        labels = zip(trend, self.labels(changes), strict=True)
        properties: dict[str, Column] = {
            LABEL: [(Literal(f"{_TRENDS[n].title()}: {label}"),) for n, label in labels],
            MINE + "changeKind": [kinds[n] for n in changes.kind.tolist()],
            MINE + "trend": [trends[n] for n in trend],
            MINE + "before": before,
            MINE + "after": after,
            **{rdf.property_of(name): values for name, values in self.measures(changes).items()},
            PROV + "wasGeneratedBy": [(run,)] * len(changes),
        }
        subjects = [
            "urn:ontomine:change:" + digest(*pair) for pair in zip(before, after, strict=True)
        ]
        return Graph([*head], [Descriptions(MINE + "Change", subjects, properties), *described])


def _by_kind(degrees: Iterable[tuple[str, float]]) -> str:
    return ",".join(f"{kind}={degree:g}" for kind, degree in degrees)


def _sides(changes: Changes) -> tuple[Int64s, Int64s]:
    before, after = changes.before, changes.after
    return np.where(before == NONE, after, before), np.where(after == NONE, before, after)
