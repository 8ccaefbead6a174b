"""The paper's reasoning rules: context ∧ user ∧ effect → product.

They say what was chosen and liked where, and by whom. A premise may hold the rating, so no
prediction uses them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ontomine.base.partitions import Partitions
from ontomine.cases import bits
from ontomine.cases.bits import Mask, Rows
from ontomine.cases.context import Block, Context
from ontomine.mining import filters, search
from ontomine.mining.ruleset import Rules
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import Attribute, Role
from ontomine.recommending.ratings.concepts import BLANK, Concept
from ontomine.recommending.ratings.design import Design
from ontomine.recommending.ratings.pedigree import factors
from ontomine.recommending.ratings.settings import RatingSettings
from ontomine.recommending.ratings.traits import Traits

# The four concept sets of a record, which the paper calls CI, UI, EI and PI.
CONTEXT, USER, EFFECT, PRODUCT = "context", "user", "effect", "product"


@dataclass(frozen=True)
class Part:
    concept: Concept
    kind: str
    factor: int | None = None  # of a context concept


@dataclass(frozen=True)
class ContextRules:
    rules: Rules
    parts: list[Part]  # for each attribute of `rules`

    @classmethod
    def mine(cls, design: Design, settings: RatingSettings, identity: str) -> "ContextRules":
        size = len(design.rating)
        least = max(1, settings.least_count(size))
        parts, columns = [], [np.empty((0, bits.words(size)), np.uint64)]
        for part, rows in _frequent(design, least):
            if not part.concept.label.endswith(BLANK):
                parts.append(part)
                columns.append(bits.pack(rows)[None])
        attributes = tuple(
            Attribute(str(n), Role.GROUP if p.kind == PRODUCT else Role.BEHAVIOUR, p.concept.label)
            for n, p in enumerate(parts)
        )
        block = Block(pa.nulls(size), np.concatenate(columns))
        context = Context(attributes, Partitions.of([block]), size, identity)
        shared = settings.model_dump(include={"min_confidence", "max_length", "keep"})
        mining = MiningSettings(min_count=least, **shared)
        premises, products = context.with_role(Role.BEHAVIOUR), context.with_role(Role.GROUP)
        rules = search.all_rules(context, premises, products, mining)
        if settings.keep == "significant" and len(rules):
            rules = filters.significant(rules, filters.Task(context, mining))
        # Those with context come first: they are what the others could not have said.
        situated = np.array([part.kind == CONTEXT for part in parts] + [False])
        lift = rules.count / rules.premise_count / rules.conclusion_count
        order = np.lexsort((-rules.count, -lift, ~situated[rules.premises].any(axis=1)))
        return cls(rules.take(order), parts)


def _frequent(design: Design, least: int) -> Iterator[tuple[Part, Mask]]:
    def often(codes: Rows) -> list[int]:
        return np.flatnonzero(np.bincount(codes[codes >= 0]) >= least).tolist()

    def having(traits: Traits, owners: Rows, kind: str) -> Iterator[tuple[Part, Mask]]:
        matrix, ratings = traits.known.tocsc(), np.bincount(owners)
        for n in np.flatnonzero(ratings @ matrix >= least).tolist():
            yield Part(traits.concepts[n], kind), (matrix[:, [n]].toarray()[:, 0] > 0)[owners]

    rows = design.training
    for number, (factor, codes) in enumerate(zip(design.factors, rows.context, strict=True)):
        yield from ((Part(factor.concepts[c], CONTEXT, number), codes == c) for c in often(codes))
    yield from having(design.users.traits, rows.users.codes, USER)
    outcomes = design.pedigree.outcomes(design.events, design.bands)
    for factor in factors(outcomes):
        codes = factor.codes(outcomes)
        yield from ((Part(factor.concepts[c], EFFECT), codes == c) for c in often(codes))
    yield from having(design.items.traits, rows.items.codes, PRODUCT)
    for code in often(rows.items.codes):
        yield Part(design.item(design.items.terms[code]), PRODUCT), rows.items.codes == code
