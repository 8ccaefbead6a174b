"""Turns a property's values into classes: one a value, or quantile thresholds for numbers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeVar
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from ontomine.base import xsd
from ontomine.base.errors import InputError, LimitError
from ontomine.base.partitions import Partitions
from ontomine.base.progress import log
from ontomine.base.terms import LABEL, OWL, TYPE, XSD, Literal, Term, Triple, local_name
from ontomine.cases.cells import Numbers
from ontomine.cases.records import Cases
from ontomine.cases.spelling import fold
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology

MAX_VALUES = 10_000  # classes for one property
_FEW_MEASURES = 16
_DIGITS = 3  # significant, in a threshold that need not be whole
T = TypeVar("T", float, str)


@dataclass
class Tally:
    """How often each value occurs. Numbers are rounded up to a grid, so tallies stay small."""

    numbers: Counter[float] = field(default_factory=Counter)
    instants: Counter[str] = field(default_factory=Counter)  # by day
    terms: Counter[Term] = field(default_factory=Counter)
    datatypes: set[str] = field(default_factory=set)  # of the numbers and instants

    def add(self, other: "Tally") -> None:
        self.numbers.update(other.numbers)
        self.instants.update(other.instants)
        self.terms.update(other.terms)
        self.datatypes |= other.datatypes

    def count_numbers(self, values: NDArray[np.float64], times: NDArray[np.int64]) -> None:
        finite = np.isfinite(values)
        grid, at = np.unique(_on_grid(values[finite]), return_inverse=True)
        totals = np.bincount(at, times[finite], len(grid)).astype(np.int64)
        self.numbers.update(dict(zip(grid.tolist(), totals.tolist(), strict=True)))


def _on_grid(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Whole numbers stay, up to a million. Others keep a few digits, but all before the point."""
    with np.errstate(all="ignore"):
        magnitude = np.floor(np.log10(np.abs(values) + 1e-15)) + 1
        places = np.where(magnitude > 6, 6 - magnitude, np.maximum(_DIGITS - magnitude, 0))
        up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
        return np.asarray(np.ceil(np.round(values * up / down, 6)) * down / up + 0.0)


def tally(cases: Cases, properties: Sequence[str]) -> list[Tally]:
    tallies = [Tally() for _ in properties]
    for found, property in zip(tallies, properties, strict=True):
        for part in cases.cells.get(property, ()):
            if isinstance(part, Numbers):
                values, times = np.unique(part.values, return_counts=True)
                found.count_numbers(values.astype(np.float64), times)
                found.datatypes.add(part.datatype)
            else:
                uses = np.bincount(part.values, minlength=len(part.terms)).tolist()
                _count_terms(found, {t: n for t, n in zip(part.terms, uses, strict=True) if n})
    return tallies


def _count_terms(found: Tally, uses: Mapping[Term, int]) -> None:
    numbers, times = [], []
    for term, count in uses.items():
        if isinstance(term, str) or term.datatype not in xsd.NUMBERS | xsd.INSTANTS | {xsd.BOOLEAN}:
            found.terms[term] += count
        elif isinstance(value := xsd.value_of(term), bool):
            found.terms[xsd.literal(value)] += count
        elif isinstance(value, datetime):
            found.instants[value.date().isoformat()] += count
            found.datatypes.add(term.datatype)
        elif value is not None:
            numbers.append(float(term.lexical))
            times.append(count)
            found.datatypes.add(term.datatype)
    found.count_numbers(np.array(numbers, np.float64), np.array(times, np.int64))


def scale_root(property: str) -> str:
    """The class above all those of a scaled property."""
    return property + "_scale"


def scale(ontology: Ontology, properties: Sequence[str], cases: Partitions[Cases]) -> list[Triple]:
    """Declared, labelled and defined classes, each directly under its property's root."""
    from ontomine.ontology.writing import axiom_triples

    totals = [Tally() for _ in properties]
    for tallies in cases.map(tally, properties, doing="Scaling") if properties else ():
        for property, total, one in zip(properties, totals, tallies, strict=True):
            total.add(one)
            _check_size(ontology, property, total)
    parts = quantile_count(sum(bool(total.datatypes) for total in totals))
    triples: list[Triple] = []
    axioms: list[owl.Axiom] = []
    for property, total in zip(properties, totals, strict=True):
        root, name = scale_root(property), ontology.names.label(property)
        triples += [(root, TYPE, OWL + "Class"), (root, LABEL, Literal(f"By {name}"))]
        for suffix, label, definition in [
            *_bands(property, total, parts),
            *_values(ontology, property, total),
        ]:
            iri = f"{property}_{suffix}"
            iri += "_" if iri == root else ""
            if iri in ontology.classes:
                raise InputError(
                    f"Scaling would define {ontology.names.short(iri)} again. Rename that class."
                )
            triples += [(iri, TYPE, OWL + "Class"), (iri, LABEL, Literal(f"{name} {label}"))]
            axioms += [owl.SubClassOf(iri, root), owl.EquivalentClasses((iri, definition))]
    return triples + list(axiom_triples(axioms, ontology))


def _check_size(ontology: Ontology, property: str, total: Tally) -> None:
    if len(total.terms) > MAX_VALUES:
        problem = f"{ontology.names.short(property)} has over {MAX_VALUES:,} values, the limit"
        remedy = "If they are numbers, give it a range such as xsd:decimal. Else define classes."
        raise LimitError(f"{problem} for a property under behaviour. {remedy}")


def quantile_count(measures: int) -> int:
    """Deciles recommend better, but with many measures they would swamp the miner."""
    return 10 if measures <= _FEW_MEASURES else 4


def _cuts(counts: Mapping[T, int], parts: int) -> list[T]:
    """The quantiles that leave somebody above.

    If the least value, usually no use at all, fills two parts, they are those of the other values.
    """
    ordered = sorted(counts)
    if len(ordered) < 2:
        return []
    below = np.cumsum([counts[value] for value in ordered])
    idle = below[0] if below[0] * parts >= 2 * below[-1] else 0
    ranks = [idle - (-(below[-1] - idle) * n // parts) for n in range(0 if idle else 1, parts)]
    return [ordered[n] for n in np.unique(np.minimum(below.searchsorted(ranks), len(ordered) - 2))]


class Threshold(NamedTuple):
    word: str  # for a name
    sign: str  # for a label
    text: str  # the bound, for both
    facet: str
    bound: Literal


def thresholds(total: Tally, parts: int) -> Iterator[Threshold]:
    """Both sides of each quantile."""
    bounds = []
    if numeric := total.datatypes & xsd.NUMBERS:
        whole = numeric <= xsd.INTEGERS.keys()
        floating = min(numeric & {xsd.DOUBLE, xsd.FLOAT}, default=xsd.DECIMAL)
        for cut in _cuts(total.numbers, parts):
            text = np.format_float_positional(cut, trim="-")
            bounds.append((text, Literal(text, xsd.INTEGER if whole else floating)))
    for day in _cuts(total.instants, parts) if total.datatypes & xsd.INSTANTS else ():
        last = Literal(f"{day}T23:59:59.999999Z", xsd.DATE_TIME)
        bounds.append((day, Literal(day, xsd.DATE) if total.datatypes == {xsd.DATE} else last))
    for text, bound in bounds:
        yield Threshold("upTo", "≤", text, XSD + "maxInclusive", bound)
        yield Threshold("over", ">", text, XSD + "minExclusive", bound)


def _bands(property: str, total: Tally, parts: int) -> Iterator[tuple[str, str, owl.Expression]]:
    """The end of its name, the end of its label and the definition of each class."""
    for word, sign, text, facet, bound in thresholds(total, parts):
        within = owl.Facets(bound.datatype, ((facet, bound),))
        yield f"{word}_{text}", f"{sign} {text}", owl.Some(property, within)


def _values(
    ontology: Ontology, property: str, total: Tally
) -> Iterator[tuple[str, str, owl.Expression]]:
    known = (
        term for term in total.terms if not isinstance(term, str) or term in ontology.individuals
    )
    taken: set[str] = set()
    spellings: dict[str, str] = {}
    for term in sorted(known, key=lambda term: (isinstance(term, str), term)):
        text = ontology.names.label(term) if isinstance(term, str) else term.lexical
        first = spellings.setdefault(fold(text).rstrip("."), text)
        if first != text and isinstance(term, Literal):
            problem = f"{ontology.names.short(property)} has the two values '{first}' and '{text}'."
            log.warning(f"{problem} If they are one, say so under the column's values.")
        suffix = quote(
            local_name(term) if isinstance(term, str) else text.replace(" ", "_"), safe=""
        )
        while suffix in taken:
            suffix += "_"
        taken.add(suffix)
        if isinstance(term, Literal) and term.datatype == xsd.BOOLEAN:
            text = "yes" if text == "true" else "no"
        yield suffix, f"= {text}", owl.HasValue(property, term)
