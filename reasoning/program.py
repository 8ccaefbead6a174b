"""Rules run on bit columns, 64 subscribers a word."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontomine.cases.bits import ONE, Bits, Mask, kernel, lowest_bit
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.grounding import TRUE, Atoms

Numbers = NDArray[np.int32]
Guarded = tuple[Atoms, int, Atoms]  # body → head, unless one of these holds

_BLOCK = 32  # words at a time, so that the atoms of a large ontology stay in cache


class Columns(NamedTuple):
    """The rows in which each atom is given."""

    atoms: Sequence[int]
    bits: Bits

    def only(self, keep: Sequence[bool] | Mask) -> "Columns":
        numbers = np.flatnonzero(keep)
        return Columns([self.atoms[number] for number in numbers.tolist()], self.bits[numbers])

    def plus(self, atoms: Sequence[int], rows: Bits) -> "Columns":
        """With these atoms given in all the rows."""
        added = np.tile(rows, (len(atoms), 1))
        return Columns([*self.atoms, *atoms], np.concatenate([self.bits, added]))


class Program:
    """Definite rules run to their fixpoint before each guarded rule, and those run in order."""

    def __init__(
        self,
        definite: Sequence[tuple[Atoms, int]],
        guarded: Sequence[Guarded],
        outputs: Sequence[int],
    ) -> None:
        bodies = [rule[0] for rule in definite] + [rule[0] for rule in guarded]
        guards = [rule[2] for rule in guarded]
        heads = _numbers([rule[1] for rule in definite] + [rule[1] for rule in guarded])
        body, unless = _numbers(list(chain(*bodies))), _numbers(list(chain(*guards)))
        wanted = _numbers(outputs)
        used = np.unique(np.concatenate([[0, TRUE], heads, body, unless, wanted]))
        self._slot = np.full(used[-1] + 2, -1, np.int32)
        self._slot[used] = np.arange(len(used))
        slot, sizes = self._slot, _numbers(list(map(len, bodies)))
        users = np.repeat(np.arange(len(bodies), dtype=np.int32), sizes)
        self._arrays = (
            _starts(sizes), slot[body], _starts(_numbers(list(map(len, guards)))), slot[unless],
            slot[heads], _starts(np.bincount(slot[body], minlength=len(used))),
            users[np.argsort(body, kind="stable")], slot[wanted],
        )  # fmt: skip

    def run(self, active: Bits, *given: Columns) -> Bits:
        """The output columns, which are empty outside the active rows."""
        given = tuple(columns for columns in given if len(columns.atoms))
        if len(given) > 1:  # they are joined, so leave out what no rule reads
            given = tuple(c.only(self._slot.take(c.atoms, mode="clip") >= 0) for c in given)
        atoms = _numbers([atom for columns in given for atom in columns.atoms])
        parts = [columns.bits for columns in given] or [np.zeros((0, len(active)), np.uint64)]
        inputs = np.require(
            parts[0] if len(parts) == 1 else np.concatenate(parts), None, ["C", "W"]
        )
        found = np.zeros((len(self._arrays[-1]), len(active)), np.uint64)
        state = np.zeros((len(self._arrays[5]), min(_BLOCK, len(active))), np.uint64)
        dirty = np.zeros(len(self._arrays[4]) // 64 + 1, np.uint64)
        slots = self._slot.take(atoms, mode="clip")
        _run(
            *self._arrays, slots, inputs, np.require(active, None, ["C", "W"]), state, dirty, found
        )
        return found


def needed_for(
    definite: Sequence[tuple[Atoms, int]], atoms: Iterable[int]
) -> list[tuple[Atoms, int]]:
    """The rules that can help to derive the atoms."""
    feeding: dict[int, list[int]] = defaultdict(list)
    for body, head in definite:
        feeding[head] += body
    wanted = set(reach(atoms, feeding.get))
    return [rule for rule in definite if rule[1] in wanted]


def _numbers(values: Sequence[int]) -> Numbers:
    return np.array(values, np.int32)


def _starts(sizes: NDArray[np.integer]) -> Numbers:
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)


@kernel
def _run(
    body_at: Numbers, body: Numbers, unless_at: Numbers, unless: Numbers, heads: Numbers,
    users_at: Numbers, users: Numbers, outputs: Numbers, slots: Numbers, inputs: Bits,
    active: Bits, state: Bits, dirty: Bits, found: Bits,
) -> None:  # fmt: skip
    """A rule is dirty from when an atom of its body grows until it next runs."""
    definite = len(heads) - (len(unless_at) - 1)
    spare = len(state) - 1
    for start in range(0, len(active), _BLOCK):
        width = min(_BLOCK, len(active) - start)
        live = np.uint64(0)
        for w in range(width):
            live |= active[start + w]
        if live == 0:
            continue
        for atom in range(spare):
            for w in range(width):
                state[atom, w] = 0
        # Each turn puts a column in the spare row and adds it to a head: TRUE, inputs, then rules.
        turn, rule, back = -1, 0, len(heads)
        while True:
            source = spare
            if turn < 0:
                head = TRUE
                for w in range(width):
                    state[spare, w] = active[np.uint64(start + w)]
            elif turn < len(slots):
                head = slots[turn]
                for w in range(width):
                    state[spare, w] = (
                        inputs[turn, np.uint64(start + w)] & active[np.uint64(start + w)]
                    )
            else:
                word = rule >> 6
                waiting = dirty[word] & ~((ONE << np.uint64(rule & 63)) - ONE)
                while waiting == 0 and word + 1 < len(dirty):
                    word += 1
                    waiting = dirty[word]
                rule = word * 64 + lowest_bit(waiting) if waiting else len(heads)
                if rule >= definite and back < rule:
                    rule, back = back, len(heads)
                    continue
                if rule == len(heads):
                    break
                dirty[rule >> 6] &= ~(ONE << np.uint64(rule & 63))
                head, first = heads[rule], body[body_at[rule]]
                if rule < definite and body_at[rule + 1] == body_at[rule] + 1:
                    source = first
                else:
                    for w in range(width):
                        state[spare, w] = state[first, w]
                for at in range(body_at[rule] + 1, body_at[rule + 1]):
                    other = body[at]
                    for w in range(width):
                        state[spare, w] &= state[other, w]
                if rule >= definite:
                    for at in range(unless_at[rule - definite], unless_at[rule - definite + 1]):
                        other = unless[at]
                        for w in range(width):
                            state[spare, w] &= ~state[other, w]
            turn += 1
            if head < 0:
                continue
            grown = np.uint64(0)
            for w in range(width):
                before = state[head, w]
                after = state[head, w] = before | state[source, w]
                grown |= before ^ after
            if grown:
                for at in range(users_at[head], users_at[head + 1]):
                    user = users[at]
                    dirty[user >> 6] |= ONE << np.uint64(user & 63)
                    if user < rule and user < back:
                        back = user
        for number in range(len(outputs)):
            atom = outputs[number]
            for w in range(width):
                found[number, np.uint64(start + w)] = state[atom, w]
