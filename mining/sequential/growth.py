"""Kernels that grow all frequent patterns from one first item, depth first.

This is PrefixSpan (Pei et al. 2001) with two of LCM's devices (Uno et al. 2004): one pass delivers
the occurrences of every extension, and a branch scans a copy without the items that it cannot use.

`pool` holds suffixes of sequences as (item, element) pairs, each suffix closed by END. An
occurrence is the place in the pool of a pattern's last item. Extensions are coded as in Patterns.
"""

import numpy as np

from ontomine.cases.bits import kernel
from ontomine.mining.sequential.data import NO_GAP, Int32s, Int64s

END = -1
# Why growth stopped.
DONE, TOO_MANY, TOO_DEEP = 0, 1, 2
# A pattern waiting on the stack: its last code, length and count, the span of its occurrences, and
# how much of the pool and of the occurrences it and its waiting siblings need.
_CODE, _LENGTH, _COUNT, _FIRST, _LAST, _POOL, _HELD, _FRAME = range(8)
# For each code: sequences counted, the last of them, and its occurrences or their next place.
_SUPPORT, _SEEN, _SLOT, _TALLY = range(4)


@kernel
def _room(array: Int32s, size: int) -> Int32s:
    larger = np.empty(max(size, 2 * len(array)), np.int32)
    for n in range(len(array)):
        larger[n] = array[n]
    return larger


@kernel
def _project(items: Int32s, elements: Int32s, owners: Int32s, firsts: Int32s) -> Int32s:
    """A pool with the rest of each sequence from these entries on."""
    pool, used = np.empty(1024, np.int32), 0
    for first in firsts:
        last, owner = int(first), owners[elements[first]]
        while last < len(items) and owners[elements[last]] == owner:
            last += 1
        if used + 2 * (last - first + 1) > len(pool):
            pool = _room(pool, used + 2 * (last - first + 1))
        for entry in range(first, last):
            pool[used], pool[used + 1] = items[entry], elements[entry]
            used += 2
        pool[used] = pool[used + 1] = END
        used += 2
    return pool[:used]


@kernel
def _count(
    pool: Int32s,
    held: Int32s,
    owners: Int32s,
    times: Int64s,
    gap: int,
    tally: Int32s,
    touched: Int32s,
) -> tuple[int, int]:
    """Tally the extensions of the occurrences `held`. Returns their number and the pool scanned."""
    found = scanned = reached = 0
    for occurrence in held:
        element, place = pool[occurrence + 1], occurrence + 2
        sequence = owners[element] + 1
        while pool[place] != END:
            opens = pool[place + 1] != element
            if opens and place < reached:  # an earlier occurrence has seen these
                place = reached
                continue
            if opens and gap != NO_GAP and times[pool[place + 1]] - times[element] > gap:
                break
            code = 2 * pool[place] + opens
            row = code * _TALLY
            if tally[row + _SEEN] != sequence:
                if not tally[row + _SEEN]:
                    touched[found] = code
                    found += 1
                tally[row + _SEEN] = sequence
                tally[row + _SUPPORT] += 1
            tally[row + _SLOT] += 1
            place += 2
        if occurrence >= reached:
            scanned += place - occurrence
        reached = max(reached, place)
    return found, scanned


@kernel
def _keep_frequent(tally: Int32s, touched: Int32s, found: int, least: int) -> int:
    """Forget the rare extensions, and leave the others in `touched`, the greatest code first."""
    kept = 0
    for n in range(found):
        code = touched[n]
        if tally[code * _TALLY + _SUPPORT] < least:
            _forget(tally, code)
            continue
        place, kept = kept, kept + 1
        while place and touched[place - 1] < code:
            touched[place] = touched[place - 1]
            place -= 1
        touched[place] = code
    return kept


@kernel
def _forget(tally: Int32s, code: int) -> None:
    for field in range(_TALLY):
        tally[code * _TALLY + field] = 0


@kernel
def _deliver_within_gap(
    pool: Int32s, held: Int32s, times: Int64s, gap: int, tally: Int32s, into: Int32s
) -> None:
    """Every occurrence of each frequent extension, since any may be in reach of the next."""
    reached = 0
    for occurrence in held:
        element, place = pool[occurrence + 1], occurrence + 2
        while pool[place] != END:
            opens = pool[place + 1] != element
            if opens and place < reached:
                place = reached
                continue
            if opens and times[pool[place + 1]] - times[element] > gap:
                break
            row = (2 * pool[place] + opens) * _TALLY
            if tally[row + _SUPPORT]:
                into[tally[row + _SLOT]] = place
                tally[row + _SLOT] += 1
            place += 2
        reached = max(reached, place)


@kernel
def _deliver_reduced(pool: Int32s, used: int, held: Int32s, tally: Int32s, into: Int32s) -> int:
    """Copy the frequent extensions alone to the top of the pool, and note their occurrences."""
    n = 0
    while n < len(held):
        place = held[n] + 2
        first = last = pool[place - 1]
        n += 1
        while pool[place] != END:
            item, element = pool[place], pool[place + 1]
            joining, opening = 2 * item * _TALLY, (2 * item + 1) * _TALLY
            joins = element == last and tally[joining + _SUPPORT] > 0
            opens = element != first and tally[opening + _SUPPORT] > 0
            if joins:
                into[tally[joining + _SLOT]] = used
                tally[joining + _SLOT] += 1
            if opens:
                into[tally[opening + _SLOT]] = used
                tally[opening + _SLOT] += 1
            if joins or opens:
                pool[used], pool[used + 1] = item, element
                used += 2
            if n < len(held) and held[n] == place:
                last = element
                n += 1
            place += 2
        pool[used] = pool[used + 1] = END
        used += 2
    return used


@kernel
def grow(
    items: Int32s,
    elements: Int32s,
    owners: Int32s,
    times: Int64s,
    firsts: Int32s,
    kin_offsets: Int64s,
    kin: Int32s,
    least: int,
    gap: int,
    longest: int,
    most: int,
    most_memory: int,
) -> tuple[int, Int32s, Int32s]:
    """The frequent patterns that begin with the item at the entries `firsts`, in order of codes.

    Items that are kin never share an element. Returns why growth stopped, the patterns' codes, and
    a (length, count) pair for each.
    """
    root, pool = items[firsts[0]], _project(items, elements, owners, firsts)
    held, holding = np.empty(len(pool) // 2, np.int32), 0
    for place in range(0, len(pool), 2):
        if pool[place] == root:
            held[holding] = place
            holding += 1
    extensions = 2 * (len(kin_offsets) - 1)
    tally, touched = np.zeros(extensions * _TALLY, np.int32), np.empty(extensions, np.int32)
    path, stack = np.empty(len(pool) // 2, np.int32), np.zeros(_FRAME, np.int32)
    stack[_CODE], stack[_LENGTH], stack[_COUNT] = 2 * root + 1, 1, len(firsts)
    stack[_LAST], stack[_POOL], stack[_HELD] = holding, len(pool), holding
    codes, figures = np.empty(64, np.int32), np.empty(64, np.int32)
    top, written, patterns = _FRAME, 0, 0

    while top:
        top -= _FRAME
        length, first, last = stack[top + _LENGTH], stack[top + _FIRST], stack[top + _LAST]
        used, holding = int(stack[top + _POOL]), int(stack[top + _HELD])
        path[length - 1] = stack[top + _CODE]
        if patterns == most or written + holding + used > most_memory:
            return TOO_MANY if patterns == most else TOO_DEEP, codes[:0], figures[:0]
        if written + length > len(codes):
            codes = _room(codes, written + length)
        if 2 * patterns == len(figures):
            figures = _room(figures, 4 * patterns)
        for n in range(length):
            codes[written + n] = path[n]
        figures[2 * patterns], figures[2 * patterns + 1] = length, stack[top + _COUNT]
        written, patterns = written + length, patterns + 1
        if length == longest:
            continue

        found, scanned = _count(pool, held[first:last], owners, times, gap, tally, touched)
        for n in range(length - 1, -1, -1):
            for k in range(kin_offsets[path[n] >> 1], kin_offsets[(path[n] >> 1) + 1]):
                tally[2 * kin[k] * _TALLY + _SUPPORT] = 0
            if path[n] & 1:
                break
        found = _keep_frequent(tally, touched, found, least)
        if top + found * _FRAME > len(stack):
            stack = _room(stack, top + found * _FRAME)
        children = top
        for n in range(found):
            row = touched[n] * _TALLY
            stack[top + _CODE], stack[top + _LENGTH] = touched[n], length + 1
            stack[top + _COUNT], stack[top + _FIRST] = tally[row + _SUPPORT], holding
            holding += tally[row + _SLOT]
            stack[top + _LAST], tally[row + _SLOT] = holding, stack[top + _FIRST]
            top += _FRAME
        if found and length + 1 != longest:
            if holding > len(held):
                held = _room(held, holding)
            if gap != NO_GAP:
                _deliver_within_gap(pool, held[first:last], times, gap, tally, held)
            else:
                if used + scanned > len(pool):
                    pool = _room(pool, used + scanned)
                used = _deliver_reduced(pool, used, held[first:last], tally, held)
        for child in range(children, top, _FRAME):
            stack[child + _POOL], stack[child + _HELD] = used, holding
        for n in range(found):
            _forget(tally, touched[n])
    return DONE, codes[:written], figures[: 2 * patterns]
