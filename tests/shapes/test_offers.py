"""What taking an offer would break, against really taking it."""

import pickle
import random

import numpy as np
import pytest

from ontomine.base.terms import TYPE
from ontomine.cases import bits
from ontomine.ontology.signature import Offer
from ontomine.shapes.offers import Trials
from tests.shapes.support import (
    EX,
    as_cases,
    partitioned,
    random_records,
    random_shapes,
    turtle,
    validator_for,
)

OFFERS = [
    *(Offer(f"{EX}p{n}", EX + "plan", EX + "Plan") for n in range(4)),
    *(Offer(f"{EX}v{n}", EX + "service") for n in range(4)),
    Offer(EX + "Gold", TYPE),
]


def taking(record, offer):
    rivals = [(o.property, o.iri) for o in OFFERS if offer.exclusive and o.exclusive]
    return [*(pair for pair in record if pair not in rivals), (offer.property, offer.iri)]


def violating(validator, records):
    found = np.zeros(len(records), bool)
    for finding in validator.check(as_cases(records)).findings:
        found[finding.rows] |= finding.cause.severity == "Violation"
    return found


def test_would_violate_equals_taking_each_offer():
    blocked = 0
    for seed in range(40):
        rng = random.Random(seed)
        shapes, records = random_shapes(rng, crossing=False, count=1), random_records(rng, 70)
        validator = validator_for(shapes, [])
        valid = ~violating(validator, records)
        foreseen = bits.unpack(validator.would_violate(as_cases(records), OFFERS), len(records))
        for offer, ours in zip(OFFERS, foreseen, strict=True) if valid.any() else ():
            after = violating(validator, {id: taking(r, offer) for id, r in records.items()})
            assert (ours == after)[valid].all(), (seed, offer)
            blocked += after[valid].sum()
    assert blocked > 300


def test_offers_that_shapes_cannot_tell_apart_are_tried_once():
    shapes = turtle(""":S sh:targetClass :Subscriber ; sh:property [ sh:path :age ; sh:maxCount 1 ],
        [ sh:path :plan ; sh:maxCount 1 ; sh:class :Premium ] .""")
    validator = validator_for(shapes, [])
    ((_, (touched,), groups),) = Trials(
        validator.shapes, validator.graph, validator.local, OFFERS[:8]
    ).kinds
    assert groups == [[0, 3], [1, 2]]
    assert len(touched.constraints) == 1


def test_a_shape_on_the_objects_of_a_property_blocks_the_offers_that_fail_it():
    shapes = turtle(
        ":S sh:targetObjectsOf :service ; sh:property [ sh:path :price ; sh:minCount 1 ] ."
    )
    cases = as_cases({"s0": [(TYPE, EX + "Subscriber")]})
    blocked = validator_for(shapes, [cases]).would_violate(cases, OFFERS)
    assert np.flatnonzero(blocked).tolist() == [4]


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (
            "sh:targetClass :Plan ; sh:path [ sh:inversePath :plan ] ; sh:maxCount 1",
            [True, False, False, False],
        ),
        (
            f'''sh:targetClass :Subscriber ; sh:sparql [ sh:select """SELECT $this {{
                $this <{EX}plan> <{EX}p0> ; <{EX}service> <{EX}v0> }}""" ]''',
            [False, False, True, False],
        ),
    ],
)
def test_the_late_check_covers_shapes_that_are_not_local(shape, expected):
    records = {f"s{n}": [(TYPE, EX + "Subscriber"), (EX + "plan", f"{EX}p{n}")] for n in range(2)}
    partitions = partitioned(records, 1)
    validator = pickle.loads(pickle.dumps(validator_for(turtle(f":S {shape} ."), partitions)))
    offers = [OFFERS[n] for n in (1, 2, 4, 5)]
    assert validator.checks_late
    assert validator.violates(partitions[0], np.zeros(4, int), offers, OFFERS).tolist() == expected
