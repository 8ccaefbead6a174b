"""Behaviour that merely reveals the offers held, such as a bill that is their sum.

A rule from it says only that people pay for what they have. A number leaks if a price list, fitted
by least squares, explains nearly all of its variance, or if it is the use of one optional offer:
0 or blank for everyone else. A class leaks if it rests on such numbers, or on the links to offers
alone. Behaviour given as categories is not examined.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ontomine.base.terms import TYPE, local_name
from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.cases.cells import Numbers
from ontomine.cases.context import Block, Context
from ontomine.mining import counting
from ontomine.mining.fisher import Floats
from ontomine.ontology.signature import Role

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner

SAMPLE = 20_000  # the first rows, so that the verdict does not depend on the partitioning
EXPLAINED = 0.95  # the share of its variance from which a number leaks
_SUSPECT = 0.3  # a number is read only if offers explain this much of one of its bands
_MOST_OFFERS = 2000
_LEAST_FREEDOM = 30
_LEAST_USERS = 30  # by chance, so many all hold an optional offer once in a billion times at most


def leaks(context: Context, reasoner: "Reasoner") -> dict[str, str]:
    """Each leaking attribute, with the reason."""
    known = {attribute.iri for attribute in reasoner.attributes}
    behaviour = [a for a in context.with_role(Role.BEHAVIOUR) if context.attributes[a].iri in known]
    inputs = {a: reasoner.inputs(context.attributes[a].iri) - {TYPE} for a in behaviour}
    reasons = dict(_leaking_numbers(context, inputs))
    links = {offer.property for offer in reasoner.signature.offers.values()}
    found = {}
    for attribute, properties in inputs.items():
        if leaking := sorted(properties & reasons.keys()):
            found[context.attributes[attribute].iri] = reasons[leaking[0]]
        elif properties and properties <= links:
            found[context.attributes[attribute].iri] = "it is defined by the offers held"
    return found


def _leaking_numbers(
    context: Context, inputs: dict[int, frozenset[str]]
) -> Iterator[tuple[str, str]]:
    """Each leaking property, with the reason."""
    offers = sorted(context.with_role(Role.OFFER), key=lambda a: -context.counts[a])[:_MOST_OFFERS]
    bands = [attribute for attribute, properties in inputs.items() if properties]
    sample = list(leading(context)) if offers and bands else []
    if not sample:
        return
    held, banded = (_joined(sample, attributes) for attributes in (offers, bands))
    rows = sum(map(len, sample))
    held = np.vstack([bits.everyone(rows), held])
    totals, shared = bits.count(banded).astype(np.float64), _products(held, banded)
    # Use of what most people hold, such as calls on a phone line, tells its holders apart.
    optional = np.flatnonzero(2 * bits.count(held) <= rows)
    confined = (shared[optional] == totals).any(axis=0) & (totals >= _LEAST_USERS)
    suspect = confined | (_fitted(held, shared, totals) >= _SUSPECT)
    suspects = {p for number in np.flatnonzero(suspect) for p in inputs[bands[number]]}
    for property, values in _numbers(sample, sorted(suspects)).items():
        name = local_name(property)
        if len(np.unique(values[np.isfinite(values)])) < 3:
            continue  # a flag that goes with an offer is a finding, not a sum
        users = bits.pack(np.nan_to_num(values) != 0)
        needed = optional[~(users & ~held[optional]).any(axis=1)]
        if len(needed) and bits.count(users) >= _LEAST_USERS:
            offer = context.attributes[offers[needed[-1] - 1]].label
            yield property, f"{name} is 0 or blank for everyone without {offer}"
        elif (share := _share(held, values)) >= EXPLAINED:
            yield property, f"the offers held explain {share:.1%} of the variance of {name}"


def _numbers(sample: list[Block], properties: list[str]) -> dict[str, Floats]:
    values: dict[str, list[Floats]] = defaultdict(list)
    for cases in (block.cases() for block in sample if properties):
        for property in properties:
            values[property].append(np.full(len(cases), np.nan))
            for part in cases.cells.get(property, ()):
                if isinstance(part, Numbers):
                    values[property][-1][part.row_numbers()] = part.values
    return {property: np.concatenate(parts) for property, parts in values.items()}


def _share(held: Bits, values: Floats) -> float:
    given = np.isfinite(values)
    values, held = values[given], bits.select(held, given)
    values = values - values.mean()
    sums = np.array([[values[bits.unpack(column, len(values))].sum()] for column in held])
    return float(_fitted(held, sums, np.array([values @ values]))[0])


def _fitted(held: Bits, sums: Floats, squares: Floats) -> Floats:
    """Adjusted R² of targets, from their sums over each column. Column 0 is everyone."""
    holders = bits.count(held)
    rows, present = int(holders[0]), np.flatnonzero(holders)
    freedom = rows - len(present)
    if freedom < _LEAST_FREEDOM:
        return np.zeros(len(squares))
    gram = _products(held[present], None)
    gram[np.diag_indices_from(gram)] += 1e-6  # the plans add up to everyone
    residual = squares - (np.linalg.solve(gram, sums[present]) * sums[present]).sum(axis=0)
    spread = squares - sums[0] ** 2 / rows
    unexplained = np.divide(residual, spread, np.ones(len(spread)), where=spread > 1e-12)
    return np.asarray(1 - unexplained * (rows - 1) / freedom)


def _products(left: Bits, right: Bits | None) -> Floats:
    """How many rows each left column shares with each right one, or with each left one."""
    wanted = np.ones((len(left), len(left if right is None else right)), np.bool_)
    i, j = np.nonzero(np.tril(wanted) if right is None else wanted)
    columns, start = (left, 0) if right is None else (np.vstack([left, right]), len(left))
    products = np.zeros(wanted.shape)
    products[i, j] = counting.count_columns(columns, np.column_stack([i, j + start]))
    return np.maximum(products, products.T) if right is None else products


def leading(context: Context) -> Iterator[Block]:
    """The sample: the first rows."""
    wanted = SAMPLE
    for number in range(len(context.blocks)):
        if wanted > 0 and len(block := context.blocks[number]):
            yield block.select(np.arange(len(block)) < wanted)
            wanted -= len(block)


def _joined(blocks: list[Block], attributes: list[int]) -> Bits:
    return bits.pack(np.hstack([bits.unpack(b.true[attributes], len(b)) for b in blocks]))
