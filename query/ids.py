"""From a subscriber's id to its place."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.query.tables import Codes


@dataclass(frozen=True)
class IdIndex:
    ids: pa.Array
    order: Codes
    starts: list[int]  # the number of each block's first subscriber

    @staticmethod
    def of(ids: pa.Array, starts: Codes) -> "IdIndex":
        return IdIndex(ids, np.asarray(pc.sort_indices(ids), np.int64), starts.tolist())

    def number(self, id: str) -> int:
        """-1 for an id that nobody has."""
        if not len(self.order):
            return -1
        (offsets, text), order, wanted = self._buffers, self.order.data, id.encode()

        def spelt(number: int) -> bytes:
            return text[offsets[number] : offsets[number + 1]].tobytes()

        found = order[bisect_left(order, wanted, hi=len(order) - 1, key=spelt)]
        return found if spelt(found) == wanted else -1

    def locate(self, id: str) -> tuple[int, int] | None:
        """The subscriber's block and row."""
        number = self.number(id)
        block = bisect_right(self.starts, number) - 1
        return None if number < 0 else (block, number - self.starts[block])

    @cached_property
    def _buffers(self) -> tuple[memoryview, memoryview]:
        _, offsets, text = (memoryview(buffer or b"") for buffer in self.ids.buffers())
        return offsets.cast("B").cast("i")[self.ids.offset :], text
