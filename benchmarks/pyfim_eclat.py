"""The peer for the reference job: Borgelt's bit-vector Eclat, on a context already reasoned.

One run finds the premises, and one run on the holders of each conclusion finds its rules. That is
quicker than pyfim's own rule induction.

    pyfim_eclat.py BASKETS PREMISE_ITEMS MAX_LENGTH OUT.json

BASKETS is what `ontomine context` writes, in which behaviour comes first in each line.
"""

import gc
import json
import sys
from collections import defaultdict
from pathlib import Path

import fim


def read(path, premise_items):
    """Each row's behaviour, and the same for the holders of each other item."""
    rows, by_conclusion = [], defaultdict(list)
    behaviour = {item: item for item in premise_items}.get  # also makes equal items one object
    with path.open() as file:
        for line in file:
            items = line[:-1].split(",")
            row = tuple(filter(None, map(behaviour, items)))
            rows.append(row)
            for conclusion in items[len(row) :]:
                by_conclusion[conclusion].append(row)
    by_conclusion.pop("", None)
    return rows, by_conclusion


def reference_rules(rows, by_conclusion, max_length):
    """(premise, conclusion, count, premise count) at a support of 0.1% and a confidence of 60%."""
    least = (len(rows) + 999) // 1000

    def counts(baskets):
        baskets.append(())  # pyfim leaves out an item that is in every basket
        found = fim.eclat(baskets, supp=-least, zmax=max_length, algo="b")
        return ((frozenset(items), count) for items, count in found)

    covered = dict(counts(rows))
    return [
        (sorted(premise), conclusion, count, covered[premise])
        for conclusion, holders in by_conclusion.items()
        if len(holders) >= least
        for premise, count in counts(holders)
        if 10 * count >= 6 * covered[premise]
    ]


if __name__ == "__main__":
    gc.disable()
    baskets, items, length, out = sys.argv[1:]
    rules = reference_rules(*read(Path(baskets), Path(items).read_text().split()), int(length))
    Path(out).write_text(json.dumps(rules))
