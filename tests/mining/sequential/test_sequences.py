import random
from itertools import chain, combinations, pairwise

import numpy as np
import pytest

from ontomine.base.errors import LimitError
from ontomine.mining.sequential.data import Patterns, Sequences
from ontomine.mining.sequential.patterns import Miner, closed, readable_support
from ontomine.mining.sequential.settings import SequenceSettings

ITEMS = 4


def random_database(seed):
    """Each sequence is a list of (time, items)."""
    rng = random.Random(seed)
    widest = rng.choice([1, 2, 3])
    return [
        [
            (time, tuple(sorted(rng.sample(range(ITEMS), rng.randint(1, widest)))))
            for time in sorted(rng.sample(range(9), rng.randint(0, 5)))
        ]
        for _ in range(rng.randint(3, 9))
    ]


def miner_of(database, gap=None, kin=((),) * ITEMS):
    events = [
        (s, t, i) for s, elements in enumerate(database) for t, items in elements for i in items
    ]
    events += events[:3]  # an item bought twice at once is there once
    random.Random(0).shuffle(events)
    return Miner(Sequences.of(*np.array(events).reshape(-1, 3).T, len(database)), kin, gap)


def contained(sequence, gap):
    """Every pattern in one sequence, by listing them."""
    found = set()

    def extend(pattern, last):
        for time, items in sequence:
            if last is None or (time > last and (gap is None or time - last <= gap)):
                for element in chain(*(combinations(items, n + 1) for n in range(len(items)))):
                    found.add((*pattern, element))
                    extend((*pattern, element), time)

    extend((), None)
    return found


def brute_force(database, least, gap=None):
    counts = {}
    for sequence in database:
        for pattern in contained(sequence, gap):
            counts[pattern] = counts.get(pattern, 0) + 1
    return {pattern: count for pattern, count in counts.items() if count >= least}


def as_dict(patterns):
    listed = [tuple(map(tuple, pattern)) for pattern in patterns.nested().to_pylist()]
    assert len(set(listed)) == len(listed)
    return dict(zip(listed, patterns.counts.tolist(), strict=True))


@pytest.mark.parametrize("gap", [None, 1, 3])
def test_patterns_equal_brute_force(gap):
    for seed in range(40):
        database = random_database(seed)
        found = miner_of(database, gap).mine(SequenceSettings(min_count=2))
        assert as_dict(found) == brute_force(database, 2, gap), seed
        assert all(a >= b for a, b in pairwise(found.counts))


@pytest.mark.parametrize("gap", [None, 2])
def test_counting_given_patterns_equals_brute_force(gap):
    for seed in range(10):
        database = random_database(seed)
        truth, asked = (
            brute_force(database, 1, gap),
            sorted(brute_force(random_database(seed + 1), 2)),
        )
        counts = miner_of(database, gap).count(Patterns.of(asked))
        assert counts.tolist() == [truth.get(pattern, 0) for pattern in asked]


def test_closed_patterns_have_no_longer_pattern_with_their_count():
    for seed in range(25):
        database = random_database(seed)
        truth = brute_force(database, 3)
        absorbed = {
            part
            for whole, count in truth.items()
            for part in contained(list(enumerate(whole)), None)
            if part != whole and truth[part] == count
        }
        found = closed(miner_of(database).mine(SequenceSettings(min_count=3)), gapped=False)
        assert as_dict(found) == {p: n for p, n in truth.items() if p not in absorbed}, seed


def test_under_a_gap_a_pattern_is_not_absorbed_by_one_from_other_sequences():
    a, b, c = (0,), (1,), (2,)
    database = [[(0, a), (1, b), (2, c)], [(0, a), (1, c)]]
    found = closed(miner_of(database, gap=1).mine(SequenceSettings(min_count=1)), gapped=True)
    assert as_dict(found) == {(a,): 2, (c,): 2, (a, c): 1, (a, b, c): 1}


def test_length_is_capped_and_kin_never_share_an_element():
    for seed in range(20):
        database = random_database(seed)
        miner = miner_of(database, kin=[[2], [], [0], []])
        assert as_dict(miner.mine(SequenceSettings(min_count=2, max_length=3))) == {
            pattern: count
            for pattern, count in brute_force(database, 2).items()
            if sum(map(len, pattern)) <= 3 and not any({0, 2} <= set(e) for e in pattern)
        }


def test_support_is_compared_exactly():
    database = [[(0, (0,))]] * 7 + [[(0, (1,))]] * 18
    assert len(miner_of(database).mine(SequenceSettings(min_support=0.28))) == 2


def test_an_explosion_is_refused_with_the_setting_to_change():
    database = [[(time, (time % ITEMS,)) for time in range(200)]] * 2
    with pytest.raises(LimitError, match=r"over 1,000 frequent patterns\. Raise --min-support"):
        miner_of(database).mine(SequenceSettings(min_count=2, max_patterns=1000))


def test_the_chosen_support_is_the_lowest_with_a_readable_number_of_patterns():
    long = [(time, (time % ITEMS,)) for time in range(30)]
    database = [long] * 6 + [[(0, (0,))]] * 94
    assert readable_support([miner_of(database)], SequenceSettings()) == 0.07
