"""Finer bands than the ontology's, drawn for scoring alone.

An ontology's bands are few, so that rules can be read. But spending piles up at prices and usage
at allowances, and on small data it is these exact places that tell offers apart.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.base import xsd
from ontomine.base.terms import LABEL, OWL, TYPE, XSD, Literal, Names, Term, Triple
from ontomine.cases import bits, scaling
from ontomine.cases.bits import Bits, Mask
from ontomine.cases.cells import COMPARISONS, Cells, Numbers
from ontomine.cases.records import Cases
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.ontology.signature import Attribute

RUNGS = 16  # quantiles of a number, by which a trend rises
PARTS = 64  # quantiles of a number
MOST_PARTS = 640  # of all numbers together
PILE = 5  # subscribers at least, for a value to be cut out on both sides
_FACETS = {">": XSD + "minExclusive", "<=": XSD + "maxInclusive"}


class Band(NamedTuple):
    """Those with a value of the property that is over `low` and at most `high`, where given."""

    property: str
    datatype: str
    low: str
    high: str
    label: str
    # Summed over the bands that hold, `step` is the number's logarithm less that of its median,
    # and `middle` is whether it is known.
    step: float = 0
    middle: bool = False

    def attribute(self) -> Attribute:
        name = f"_over_{self.low}" * bool(self.low) + f"_upTo_{self.high}" * bool(self.high)
        return Attribute(f"{self.property}_scoring{name}", None, self.label)

    def bounds(self) -> list[tuple[str, Literal]]:
        sides = (">", self.low), ("<=", self.high)
        return [(sign, Literal(text, self.datatype)) for sign, text in sides if text]

    def column(self, cases: Cases) -> Bits:
        true = np.zeros(len(cases), np.bool_)
        for part in cases.cells.get(self.property, ()):
            sides = [_passing(part, *side) for side in self.bounds()]
            true |= part.any(sides[0] & sides[-1], len(cases))
        return bits.pack(true)


def _passing(part: Cells, sign: str, bound: Literal) -> Mask:
    limit = _number(bound)
    assert limit is not None
    if isinstance(part, Numbers):
        return part.compare(sign, limit)
    return part.test(lambda term: (x := _number(term)) is not None and COMPARISONS[sign](x, limit))


def _number(term: Term) -> xsd.Number | None:
    value = None if isinstance(term, str) else xsd.value_of(term)
    return value if isinstance(value, xsd.Number) and not isinstance(value, bool) else None


def draw(cases: Cases, properties: Sequence[str], names: Names) -> Iterator[Band]:
    """For each number, both sides of each cut, and what lies between one cut and the next.

    The cuts are at quantiles, and on both sides of each frequent value.
    """
    tallies = zip(properties, scaling.tally(cases, properties), strict=True)
    numeric = {property: tally for property, tally in tallies if len(tally.numbers) > 2}
    parts = max(2, min(PARTS, MOST_PARTS // max(1, len(numeric))))
    for property, tally in numeric.items():
        values, counts = map(np.array, zip(*sorted(tally.numbers.items()), strict=True))
        piles = np.flatnonzero(counts >= max(PILE, counts.sum() / parts / 4))
        middle = _quantiles(counts, 2)
        rungs = np.union1d(_quantiles(counts, min(RUNGS, parts)), middle)
        cuts = np.unique(np.concatenate([rungs, _quantiles(counts, parts), piles - 1, piles]))
        cuts = cuts[(cuts >= 0) & (cuts < len(values) - 1)]
        steps = dict(zip(rungs.tolist(), _steps(values, counts, rungs).tolist(), strict=True))
        # Where each value occurs once, each but the last is a quantile.
        each = replace(tally, numbers=Counter([*values[cuts].tolist(), np.inf]), instants=Counter())
        bounds = [side.bound for side in scaling.thresholds(each, len(cuts) + 1)][::2]
        band, name, low = partial(Band, property, bounds[0].datatype), names.label(property), ""
        for cut, text in zip(cuts.tolist(), (bound.lexical for bound in bounds), strict=True):
            step, above = steps.get(cut, 0.0), bool(cut >= middle[0])
            yield band("", text, f"{name} ≤ {text}", -step * (not above), cut in middle)
            yield band(text, "", f"{name} > {text}", step * above, cut in middle)
            if low:
                yield band(low, text, f"{low} < {name} ≤ {text}")
            low = text


def _quantiles(counts: NDArray[np.int64], parts: int) -> NDArray[np.intp]:
    """The places of the values that end each part but the last."""
    places = counts.cumsum().searchsorted(counts.sum() * np.arange(1, parts) / parts)
    return np.unique(np.minimum(places, len(counts) - 2))


def _steps(
    values: NDArray[np.float64], counts: NDArray[np.int64], cuts: NDArray[np.intp]
) -> NDArray[np.float64]:
    """How far the mean logarithm rises at each cut. Near zero it is linear, so zero has one."""
    sizes = np.sort(np.abs(values[values != 0]).repeat(counts[values != 0]))
    logarithms = np.arcsinh(values / sizes[len(sizes) // 20])
    starts = np.concatenate([[0], cuts + 1])
    return np.diff(np.add.reduceat(logarithms * counts, starts) / np.add.reduceat(counts, starts))


def definitions(bands: Sequence[Band], ontology: Ontology) -> Iterator[Triple]:
    """Each band as a defined class."""
    from ontomine.ontology.writing import axiom_triples

    axioms: list[owl.Axiom] = []
    for band in bands:
        iri = band.attribute().iri
        yield from ((iri, TYPE, OWL + "Class"), (iri, LABEL, Literal(band.label)))
        facets = tuple((_FACETS[sign], bound) for sign, bound in band.bounds())
        within = owl.Some(band.property, owl.Facets(band.datatype, facets))
        axioms.append(owl.EquivalentClasses((iri, within)))
    yield from axiom_triples(axioms, ontology)
