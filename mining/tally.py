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
def list_bits(columns: Bits, used: Rows, ends: Rows, rows: Rows, starts: Rows, held: Rows) -> bool:
    """List the set bits by column and by row. False, and unfinished, if they outnumber `rows`.

    Column used[u] has rows[ends[u]:ends[u + 1]]. Row r has held[starts[r]:starts[r + 1]], which
    are ascending positions in `used`.
    """
    found = 0
    for u in range(len(used)):
        attribute = used[u]
        for w in range(columns.shape[1]):
            word = columns[attribute, w]
            while word:
                if found == len(rows):
                    return False
                rows[found] = w * 64 + lowest_bit(word)
                starts[rows[found] + 2] += 1
                found += 1
                word &= word - ONE
        ends[u + 1] = found
    for row in range(2, len(starts)):
        starts[row] += starts[row - 1]
    for u in range(len(used)):
        for at in range(ends[u], ends[u + 1]):
            held[starts[rows[at] + 1]] = u
            starts[rows[at] + 1] += 1
    return True


@kernel
def list_pairs(
    ends: Rows, rows: Rows, starts: Rows, held: Rows, least: int, together: Rows, pairs: Rows
) -> int:
    """Write the pairs (u, v < u) that `least` rows share, while there is room; say how many."""
    found = 0
    for u in range(len(ends) - 1):
        for at in range(ends[u], ends[u + 1]):
            member = starts[rows[at]]
            while held[member] < u:
                v = held[member]
                together[v] += 1
                if together[v] == least:
                    if found < len(pairs):
                        pairs[found, 0], pairs[found, 1] = u, v
                    found += 1
                member += 1
        for v in range(u):
            together[v] = 0
    return found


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
def count_anchored(
    columns: Bits,
    place: Rows,
    planes: Bits,
    starts: Rows,
    held: Rows,
    itemsets: Rows,
    counts: Rows,
    local: Bits,
    scratch: Rows,
    rows: Rows,
) -> None:
    """Count itemsets whose attributes are positions in `place`, which gives their columns.

    Rows are gathered from `planes` (for each 64 attributes, a word a row) or from the lists
    `starts` and `held`, whichever is not empty, unless copying whole columns is cheaper.
    """
    seen, needed, slot, plane_slot = scratch[0], scratch[1], scratch[2], scratch[3]
    depth, words, first = itemsets.shape[1], columns.shape[1], 0
    while first < len(itemsets):
        anchor, end, wanted, wanted_planes = place[itemsets[first, 0]], first, 0, 0
        for p in range(len(planes)):
            plane_slot[p] = -1
        while end < len(itemsets) and itemsets[end, 0] == itemsets[first, 0]:
            for d in range(1, depth):
                item = itemsets[end, d]
                if item >= 0 and seen[item] != first + 1:
                    seen[item], needed[wanted], slot[item] = first + 1, item, depth + wanted
                    wanted += 1
                    if len(planes) and plane_slot[item >> 6] < 0:
                        plane_slot[item >> 6] = depth + 64 * wanted_planes
                        wanted_planes += 1
            end += 1
        size = 0
        for w in range(words):
            size += popcount(columns[anchor, w])
        saving = (end - first + 2 * wanted) * (words - size // 64)
        effort = wanted_planes + 1 if len(planes) else 4 + 2 * len(held) // (64 * words)
        gather = len(planes) + len(held) > 0 and saving > GATHER_COST * size * effort
        for n in range(wanted if gather and len(planes) else 0):
            slot[needed[n]] = plane_slot[needed[n] >> 6] + (needed[n] & 63)

        start = 0
        while start < words and size:
            stop, taken = start, 0
            if gather:
                while stop < words and taken + 64 <= len(rows):
                    word = columns[anchor, stop]
                    while word:
                        rows[taken] = stop * 64 + lowest_bit(word)
                        taken += 1
                        word &= word - ONE
                    stop += 1
                width = (taken + 63) // 64
                width = (width + 7) & -8 if width > 4 else width  # whole vectors
                for p in range(len(planes)):
                    if plane_slot[p] >= 0:
                        target = Offset(plane_slot[p] * width)
                        for r in range(Offset(taken)):
                            local[target + r] = planes[p, Offset(rows[r])]
                        for r in range(Offset(taken), Offset(64 * width)):
                            local[target + r] = 0
                        transpose(local, plane_slot[p] * width, width)
                if len(held):
                    for r in range(Offset((depth + wanted) * width)):
                        local[r] = 0
                    for n in range(taken):
                        for member in range(starts[rows[n]], starts[rows[n] + 1]):
                            if seen[held[member]] == first + 1:
                                at = slot[held[member]] * width + (n >> 6)
                                local[at] |= ONE << np.uint64(n & 63)
            else:
                stop = min(words, start + LOCAL_WORDS)
                width, source = stop - start, Offset(start)
                for r in range(Offset(width)):
                    taken += popcount(columns[anchor, source + r])
                for n in range(wanted):
                    target, other = Offset((depth + n) * width), place[needed[n]]
                    for r in range(Offset(width)):
                        local[target + r] = columns[anchor, source + r] & columns[other, source + r]
            _count_local(local, width, taken, slot, itemsets[first:end], counts[first:end])
            start = stop
        first = end
