"""What is known of users and items apart from their ratings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ontomine.base.terms import Literal, Term
from ontomine.cases.bits import Rows
from ontomine.cases.lookup import Lookup
from ontomine.mining.sequential.items import Taxonomy
from ontomine.ontology.axioms import THING
from ontomine.recommending.ratings.concepts import BLANK, Bands, Concept, by_code, layers
from ontomine.recommending.ratings.membership import Nodes
from ontomine.recommending.ratings.pedigree import CTX, Pedigree

MOST_LAYERS = 16  # of traits that exclude one another; rules use these, and tastes use all traits
Extents = Mapping[Concept, Nodes]
# For subscribers' ids: the positions of those with each attribute of the signature.
Behaviour = Callable[[Sequence[str]], Extents]


class Describer:
    """Classes, the values of properties, and for offers all that holding them entails."""

    def __init__(
        self, pedigree: Pedigree, taxonomy: Taxonomy | None, behaviour: Behaviour | None = None
    ) -> None:
        self.membership, self.names = pedigree.membership, pedigree.ontology.names
        self.taxonomy, self.behaviour = taxonomy, behaviour

    def items(self, terms: Sequence[Term]) -> Extents:
        extents: dict[Concept, list[int]] = defaultdict(list)
        for number, term in enumerate(terms):
            for concept in dict.fromkeys(self._concepts(term) if isinstance(term, str) else ()):
                extents[concept].append(number)
        return {concept: np.array(numbers) for concept, numbers in extents.items()}

    def users(self, ids: Sequence[str]) -> Extents:
        found = dict(self.behaviour(ids)) if self.behaviour else {}
        if members := self.membership.schema.members(CTX + "User"):
            lookup = Lookup(self.membership.ontology, members)
            found |= self.items([next(iter(lookup.find(id)), Literal(id)) for id in ids])
        return found

    def _concepts(self, iri: str) -> Iterator[Concept]:
        label = self.names.label
        wider = {*self.membership.types(iri), *(self.taxonomy.wider(iri) if self.taxonomy else ())}
        yield from (Concept(name, label(name)) for name in sorted(wider - {iri, THING}))
        for property, value in sorted(self.membership.facts.get(iri, ()), key=repr):
            if isinstance(value, str):
                for name in (value, *sorted(self.membership.types(value))):
                    yield Concept(name, f"{label(property)} {label(name)}")
            elif (bands := self._bands[property]) and (band := bands.label(value.lexical)):
                yield Concept(Literal(f"{label(property)} {band}"), f"{label(property)} {band}")
            else:
                yield Concept.plain(label(property), value.lexical)

    @cached_property
    def _bands(self) -> dict[str, Bands | None]:
        texts: dict[str, list[str]] = defaultdict(list)
        for facts in self.membership.facts.values():
            for property, value in facts:
                texts[property] += [value.lexical] if isinstance(value, Literal) else []
        return {property: Bands.of(some) for property, some in texts.items()}


class Traits:
    """The concepts that tell the rated users, or the rated items, apart."""

    def __init__(self, extents: Extents, size: int) -> None:
        distinct = {e.tobytes(): c for c, e in reversed([*extents.items()]) if 1 < len(e) < size}
        self.concepts = sorted(distinct.values(), key=lambda c: (-len(extents[c]), c.label))
        self.known = self.matrix(extents, size)
        self.layers = layers([extents[concept] for concept in self.concepts], size, MOST_LAYERS)

    def matrix(self, extents: Extents, size: int) -> sparse.csr_array:
        members = [extents.get(concept, np.empty(0, np.int64)) for concept in self.concepts]
        rows = np.concatenate([np.empty(0, np.int32), *members]).astype(np.int32)
        columns = np.repeat(np.arange(len(members), dtype=np.int32), list(map(len, members)))
        shape = size, len(members)
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)

    def layer_codes(self, matrix: sparse.csr_array) -> Iterator[Rows]:
        """For each layer: the number of each row's trait in it, or -1."""
        for layer in self.layers:
            pairs, codes = matrix[:, layer].tocoo(), np.full(matrix.shape[0], -1, np.int32)
            codes[pairs.row] = np.array(layer)[pairs.col]
            yield codes


def of_owners(
    concepts: Iterable[Concept], codes: Rows, owners: Rows, size: int
) -> dict[Concept, Nodes] | None:
    """A factor's concepts as traits of the rows' users or items; None if one of them has two."""
    concepts, own = list(concepts), np.full(size, -1, np.int32)
    blank = np.array([concept.label.endswith(BLANK) for concept in concepts] + [True])
    told = ~blank[codes]
    own[owners[told]] = codes[told]
    if (own[owners[told]] != codes[told]).any():
        return None
    return {concepts[code]: members for code, members in by_code(own) if code >= 0}
