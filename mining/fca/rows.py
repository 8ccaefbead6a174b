"""A formal context turned on its side: each distinct row once, as a set of attributes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base.errors import InputError, LimitError, suggest
from ontomine.base.terms import Names
from ontomine.cases import bits
from ontomine.cases.bits import ONE, Bits, kernel, lowest_bit
from ontomine.cases.context import Block, Context
from ontomine.mining.fca.settings import ImplicationSettings
from ontomine.ontology.signature import Role

Counts = NDArray[np.int64]
MOST_WORDS = 1 << 28  # 2 GB, for the rows and again for the sets found
PARTS = {
    "behaviour": Role.BEHAVIOUR, "offers": Role.OFFER, "groups": Role.GROUP,
    "features": Role.FEATURE, "interests": Role.INTEREST,
}  # fmt: skip


@dataclass(frozen=True)
class DistinctRows:
    attributes: NDArray[np.intp]  # the context's number for each bit; the rarest comes first
    sets: Bits  # row × word
    weights: Counts

    @classmethod
    def of(cls, context: Context, least_count: int) -> "DistinctRows":
        """Attributes rarer than `least_count` are in no intent that counts, and are left out."""
        order = np.argsort(context.counts, kind="stable")
        attributes = order[context.counts[order] >= least_count]
        parts = [(np.zeros((0, len(attributes) // 64 + 1), np.uint64), np.zeros(0, np.int64))]
        for part in context.blocks.map(_rows, attributes):
            parts.append(part)
            if sum(sets.size for sets, _ in parts) > MOST_WORDS:
                raise LimitError("The distinct rows pass 2 GB. Choose fewer --attributes.")
        return cls(attributes, *_merge(*map(np.concatenate, zip(*parts, strict=True))))

    def everything(self) -> Bits:
        return bits.pack(np.arange(self.sets.shape[1] * 64) < len(self.attributes))

    def columns(self) -> Bits:
        """The rows that have each attribute, and then all rows."""
        columns = np.zeros((len(self.attributes) + 1, bits.words(len(self.sets))), np.uint64)
        _transpose(self.sets, np.arange(len(self.sets)), columns)
        columns[-1] = bits.everyone(len(self.sets))
        return columns

    def members(self, sets: Bits) -> pa.ListArray:
        """Each set as a list of the context's attribute numbers, ascending."""
        offsets = np.concatenate([[0], np.cumsum(bits.count(sets))])
        found = np.empty(offsets[-1], np.int32)
        _members(np.ascontiguousarray(sets), self.attributes, found)
        return pa.ListArray.from_arrays(offsets.astype(np.int32), found)


def choose(context: Context, settings: ImplicationSettings, names: Names | None) -> Context:
    """The context over the attributes that the settings name. A plain file has no `names`."""
    known = {names.short(a.iri) if names else a.label: n for n, a in enumerate(context.attributes)}
    chosen = set() if settings.attributes else set(known.values())
    for name in settings.attributes:
        if name in known:
            chosen.add(known[name])
        elif names and name in PARTS:
            chosen.update(context.with_role(PARTS[name]))
        elif names and ":" in name and names.expand(name) in context.index:
            chosen.add(context.index[names.expand(name)])
        else:
            remedy = suggest(name, [*known, *PARTS]) or " `ontomine context` lists them."
            raise InputError(f"{name} is not an attribute of the context.{remedy}", "attributes")
    if not settings.disjunctions:
        chosen.difference_update(context.with_role(Role.GROUP, Role.FEATURE, Role.INTEREST))
    if settings.attributes and not chosen:
        remedy = "Name others" + ", or leave out --no-disjunctions" * (not settings.disjunctions)
        raise InputError(f"This leaves no attribute. {remedy}.", "attributes")
    return context.project(sorted(chosen))


def too_many(most: int, asked: int) -> LimitError:
    """`most` is under the cap that was `asked` for if the concepts would not fit in memory."""
    remedy = "Raise --min-support, choose fewer --attributes, or raise --max-concepts."
    if most < asked:
        remedy = "They pass 2 GB. Raise --min-support, or choose fewer --attributes."
    return LimitError(f"There are more than {most:,} concepts. {remedy}")


def _rows(block: Block, attributes: Sequence[int]) -> tuple[Bits, Counts]:
    sets = np.zeros((len(block), len(attributes) // 64 + 1), np.uint64)  # a bit to spare
    _transpose(np.ascontiguousarray(block.true), np.asarray(attributes), sets)
    return _merge(sets, np.ones(len(sets), np.int64))


def _merge(sets: Bits, weights: Counts) -> tuple[Bits, Counts]:
    data, kind = pa.py_buffer(np.ascontiguousarray(sets)), pa.binary(sets.shape[1] * 8)
    encoded = pa.Array.from_buffers(kind, len(sets), [None, data]).dictionary_encode()
    codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(sets))
    distinct = np.empty((len(encoded.dictionary), sets.shape[1]), np.uint64)
    distinct[codes] = sets
    return distinct, np.bincount(codes, weights, len(distinct)).astype(np.int64)


@kernel
def _transpose(columns: Bits, attributes: NDArray[np.intp], sets: Bits) -> None:
    for w in range(columns.shape[1]):
        for bit in range(len(attributes)):
            word = columns[attributes[bit], w]
            while word:
                sets[w * 64 + lowest_bit(word), bit >> 6] |= ONE << np.uint64(bit & 63)
                word &= word - ONE


@kernel
def _members(sets: Bits, attributes: NDArray[np.intp], found: NDArray[np.int32]) -> None:
    end = 0
    for row in range(len(sets)):
        start = end
        for w in range(sets.shape[1]):
            word = sets[row, w]
            while word:
                attribute, place = attributes[w * 64 + lowest_bit(word)], end
                while place > start and found[place - 1] > attribute:
                    found[place] = found[place - 1]
                    place -= 1
                found[place] = attribute
                end += 1
                word &= word - ONE


@kernel
def first_added(before: Bits, old: int, after: Bits, new: int) -> int:
    """The least attribute that is in `after[new]` and not in `before[old]`, or -1."""
    for w in range(before.shape[1]):
        added = after[new, w] & ~before[old, w]
        if added:
            return w * 64 + lowest_bit(added)
    return -1
