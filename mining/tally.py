"""The machine code behind `counting`: AND and popcount, on the rows of one attribute at a time.

The first attribute of an itemset is its *anchor*. Only the anchor's rows can count, so they are
gathered into short local columns that stay in cache. Offsets are unsigned, which spares the test
for a negative index and lets the compiler emit vector instructions.
"""

import numpy as np

from ontomine.cases.bits import ONE, Bits, Rows, kernel, lowest_bit, popcount

Offset = np.uint64
LOCAL_WORDS = 256  # the greatest length of a local column
GATHER_COST = 10  # of one row of one plane, in words that could be counted meanwhile


@kernel
def transpose(flat: Bits, start: int, width: int) -> None:
    """Swap the column number and the bit number in 64 columns of `width` words, in place."""
    half, mask = 32, np.uint64(0xFFFFFFFF)
    while half:
        run, shift = Offset(half * width), np.uint64(half)
        for pair in range(32 // half):
            low = Offset(start + 2 * pair * half * width)
            for w in range(run):
                swapped = ((flat[low + w] >> shift) ^ flat[low + run + w]) & mask
                flat[low + w] ^= swapped << shift
                flat[low + run + w] ^= swapped
        half >>= 1
        mask ^= mask << np.uint64(half)


@kernel
def list_bits(columns: Bits, place: Rows, ends: Rows, rows: Rows, starts: Rows, held: Rows) -> bool:
    """List the set bits by item and by row. False, and unfinished, if they may outnumber `rows`.

    Item u has rows[ends[u]:ends[u + 1]], and row r has held[starts[r]:starts[r + 1]], ascending.
    """
    found = Offset(0)
    for u in range(len(place)):
        column = Offset(place[u])
        for base in range(0, columns.shape[1], 64):
            filled = np.uint64(0)  # which of 64 words have a bit, found without a branch
            for w in range(Offset(min(64, columns.shape[1] - base))):
                filled |= np.uint64(columns[column, Offset(base) + w] != 0) << w
            while filled:
                at = Offset(base + lowest_bit(filled))
                word, filled = columns[column, at], filled & (filled - ONE)
                if np.int64(found) + 64 > len(rows):
                    return False
                while word:
                    rows[found] = np.int64(at) * 64 + lowest_bit(word)
                    found, word = found + ONE, word & (word - ONE)
        ends[u + 1] = found
    for n in range(found):
        starts[Offset(rows[n] + 2)] += 1
    for row in range(2, len(starts)):
        starts[row] += starts[row - 1]
    for u in range(len(place)):
        for n in range(Offset(ends[u]), Offset(ends[u + 1])):
            after = Offset(rows[n] + 1)
            held[Offset(starts[after])] = u
            starts[after] += 1
    return True


@kernel
def list_pairs(
    ends: Rows, rows: Rows, starts: Rows, held: Rows, anchors: Rows, least: int, together: Rows,
    pairs: Rows,
) -> int:  # fmt: skip
    """Write (u, v > u, count) where `least` rows have both, while there is room; say how many."""
    found = 0
    for u in anchors:
        for at in range(Offset(ends[u]), Offset(ends[u + 1])):
            member = Offset(starts[Offset(rows[at] + 1)] - 1)
            while held[member] > u:
                together[Offset(held[member])] += 1
                member -= ONE
        for base in range(u + 1, len(ends) - 1, 64):  # `together` has 64 spare places
            reached = np.uint64(0)
            for v in range(Offset(64)):
                reached |= np.uint64(together[Offset(base) + v] >= least) << v
            while reached:
                partner, reached = base + lowest_bit(reached), reached & (reached - ONE)
                if found < len(pairs):
                    pairs[found, 0], pairs[found, 1], pairs[found, 2] = (
                        u,
                        partner,
                        together[partner],
                    )
                found += 1
        for v in range(Offset(u), Offset(len(together))):
            together[v] = 0
    return found


@kernel
def _wanted(itemsets: Rows, first: int, slot: Rows, needed: Rows) -> tuple[int, int]:
    """Give a local column to each item of the itemsets with the first one's anchor.

    Returns where those end, and how many items there are. Other items keep slot 0.
    """
    depth, end, wanted = itemsets.shape[1], first, 0
    while end < len(itemsets) and itemsets[end, 0] == itemsets[first, 0]:
        for d in range(1, depth):
            item = itemsets[end, d]
            if item >= 0 and slot[item] == 0:
                needed[wanted], slot[item] = item, depth + wanted
                wanted += 1
        end += 1
    return end, wanted


@kernel
def _count_local(
    local: Bits, width: int, taken: int, slot: Rows, itemsets: Rows, counts: Rows
) -> None:
    """Add the counts of itemsets with one anchor. Local column d holds the AND of items 1 to d."""
    words, depth = Offset(width), itemsets.shape[1]
    ready = 0  # how many items the itemset before had in its prefix
    for i in range(len(itemsets)):
        last = depth - 1
        while itemsets[i, last] < 0:
            last -= 1
        if last == 0:
            counts[i] += taken
            ready = 0
            continue
        prefix = Offset(slot[itemsets[i, 1]] * width)
        same = ready > 1 and itemsets[i, 1] == itemsets[i - 1, 1]
        for d in range(2, last):
            target = Offset(d * width)
            same = same and d < ready and itemsets[i, d] == itemsets[i - 1, d]
            if not same:
                column = Offset(slot[itemsets[i, d]] * width)
                for w in range(words):
                    local[target + w] = local[prefix + w] & local[column + w]
            prefix = target
        ready = last
        column, total = Offset(slot[itemsets[i, last]] * width), 0
        for w in range(words):
            total += popcount(local[prefix + w] & local[column + w])
        counts[i] += total


@kernel
def count_sparse(
    ends: Rows, rows: Rows, starts: Rows, held: Rows, itemsets: Rows, counts: Rows, local: Bits,
    slot: Rows, needed: Rows,
) -> None:  # fmt: skip
    """Count itemsets by scattering the items of each anchor's rows into local columns."""
    first = 0
    while first < len(itemsets):
        end, wanted = _wanted(itemsets, first, slot, needed)
        anchor, lowest = itemsets[first, 0], len(slot)
        for n in range(wanted):
            lowest = min(lowest, needed[n])
        for start in range(ends[anchor], ends[anchor + 1], 64 * LOCAL_WORDS):
            taken = min(64 * LOCAL_WORDS, ends[anchor + 1] - start)
            width = (taken + 63) // 64
            for w in range(Offset((itemsets.shape[1] + wanted) * width)):
                local[w] = 0
            for n in range(taken):
                row, bit = Offset(rows[Offset(start + n)]), ONE << np.uint64(n & 63)
                for member in range(starts[row + ONE] - 1, starts[row] - 1, -1):
                    item = held[Offset(member)]
                    if item < lowest:
                        break
                    local[Offset(slot[Offset(item)] * width + (n >> 6))] |= bit
            _count_local(local, width, taken, slot, itemsets[first:end], counts[first:end])
        for n in range(wanted):
            slot[needed[n]] = 0
        first = end


@kernel
def count_dense(
    columns: Bits, place: Rows, planes: Bits, rows: Rows, itemsets: Rows, counts: Rows, local: Bits,
    slot: Rows, needed: Rows,
) -> None:  # fmt: skip
    """Count itemsets whose items have their columns at `place`.

    Rows are gathered from the planes (for each 64 items, a word a row), unless there are none or
    it is cheaper to take whole columns.
    """
    depth, words, first = itemsets.shape[1], columns.shape[1], 0
    plane_slot = needed[len(place) :]
    while first < len(itemsets):
        end, wanted = _wanted(itemsets, first, slot, needed)
        anchor, size, wanted_planes = Offset(place[itemsets[first, 0]]), 0, 0
        for w in range(words):
            size += popcount(columns[anchor, w])
        for n in range(wanted):
            if plane_slot[needed[n] >> 6] == 0:
                plane_slot[needed[n] >> 6] = depth + 64 * wanted_planes
                wanted_planes += 1
        saving = (end - first + 2 * wanted) * (words - size // 64)
        gather = len(planes) > 0 and saving > GATHER_COST * size * (wanted_planes + 1)
        for n in range(wanted if gather else 0):
            slot[needed[n]] = plane_slot[needed[n] >> 6] + (needed[n] & 63)
        stop = 0
        while stop < words and size:
            start, taken = Offset(stop), 0
            if gather:
                while stop < words and taken + 64 <= len(rows):
                    word = columns[anchor, Offset(stop)]
                    while word:
                        rows[Offset(taken)] = stop * 64 + lowest_bit(word)
                        taken, word = taken + 1, word & (word - ONE)
                    stop += 1
                width = (taken + 511) // 512 * 8 if taken > 256 else (taken + 63) // 64
                for p in range(len(planes)):
                    if plane_slot[p]:
                        target = Offset(plane_slot[p] * width)
                        for r in range(Offset(taken)):
                            local[target + r] = planes[p, Offset(rows[r])]
                        for r in range(Offset(taken), Offset(64 * width)):
                            local[target + r] = 0
                        transpose(local, plane_slot[p] * width, width)
            else:
                width = min(words - stop, LOCAL_WORDS)
                stop += width
                for r in range(Offset(width)):
                    taken += popcount(columns[anchor, start + r])
                for n in range(wanted):
                    target, other = Offset((depth + n) * width), Offset(place[needed[n]])
                    for r in range(Offset(width)):
                        local[target + r] = columns[anchor, start + r] & columns[other, start + r]
            _count_local(local, width, taken, slot, itemsets[first:end], counts[first:end])
        for n in range(wanted):
            slot[needed[n]] = plane_slot[needed[n] >> 6] = 0
        first = end
