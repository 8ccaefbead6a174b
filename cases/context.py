"""The formal context: which attributes are true of which subscribers, as bit columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base.partitions import Partitions
from ontomine.cases import bits
from ontomine.cases.bits import Bits, Mask
from ontomine.cases.cells import Terms
from ontomine.cases.records import Cases, Naming
from ontomine.ontology.signature import Attribute, Role


@dataclass(frozen=True)
class Block:
    """A run of the context's rows."""

    ids: pa.Array
    true: Bits  # attribute × word
    unknown: Mapping[int, Bits] = field(default_factory=dict)  # of the attributes that have any
    read_cases: Callable[[], Cases] | None = None  # None if the context came from a plain file
    # Links that results add to the subscriber graph, such as mine:recommended.
    derived: Mapping[str, Terms] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    def cases(self) -> Cases:
        """The records of exactly these rows, read again from their source."""
        return self.read_cases() if self.read_cases else Cases(self.ids, {})

    def select(self, keep: Mask) -> "Block":
        if keep.all():
            return self
        unknown = {a: bits.select(column[None], keep)[0] for a, column in self.unknown.items()}
        read = self.read_cases and partial(kept_cases, self.read_cases, keep)
        renumbered = np.cumsum(keep, dtype=np.int32) - np.int32(1)
        derived = {link: part.select(keep, renumbered) for link, part in self.derived.items()}
        return Block(self.ids.filter(keep), bits.select(self.true, keep), unknown, read, derived)

    def project(self, attributes: Sequence[int]) -> "Block":
        """Only these attributes, in this order."""
        unknown = {new: self.unknown[a] for new, a in enumerate(attributes) if a in self.unknown}
        leading = list(attributes) == list(range(len(attributes)))  # a view will do
        true = self.true[: len(attributes)] if leading else self.true[list(attributes)]
        return replace(self, true=true, unknown=unknown)


def kept_cases(read: Callable[[], Cases], keep: Mask) -> Cases:
    return read().select(keep)


@dataclass(frozen=True)
class Context:
    attributes: tuple[Attribute, ...]
    blocks: Partitions[Block]
    size: int  # subscribers
    identity: str  # names the population in the IRIs of rules
    naming: Naming = field(default_factory=Naming)

    @cached_property
    def index(self) -> dict[str, int]:
        return {attribute.iri: number for number, attribute in enumerate(self.attributes)}

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How many subscribers have each attribute."""
        return sum(self.blocks.map(_counts), np.zeros(len(self.attributes), np.int64))

    def with_role(self, *roles: Role) -> list[int]:
        return [n for n, attribute in enumerate(self.attributes) if attribute.role in roles]

    def project(self, attributes: Sequence[int]) -> "Context":
        chosen = tuple(self.attributes[a] for a in attributes)
        blocks = self.blocks.derive(Block.project, attributes)
        return replace(self, attributes=chosen, blocks=blocks)


def _counts(block: Block) -> NDArray[np.int64]:
    return bits.count(block.true)
