import random

import pandas as pd
import pytest

from ontomine.base.errors import LimitError
from ontomine.base.terms import LABEL, RDFS
from ontomine.cases import scaling
from ontomine.cases.scaling import scale, scale_root
from ontomine.ontology.axioms import EquivalentClasses
from ontomine.ontology.reading import read_ontology

NS = "https://example.org/#"


def labels(reading, ontology, name):
    triples = scale(ontology, [NS + name], reading.source.cases)
    classes = {s for s, p, o in triples if (p, o) == (RDFS + "subClassOf", scale_root(NS + name))}
    axioms = read_ontology(triples, {}).axioms
    assert classes == {a.operands[0] for a in axioms if isinstance(a, EquivalentClasses)}
    return [o.lexical for s, p, o in triples if p == LABEL and s in classes]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("calls", range(1, 101), [f"calls {s} {n}" for n in range(10, 100, 10) for s in "≤>"]),
        ("calls", [0] * 97 + [5, 6, 7], [f"calls {s} {n}" for n in (0, 5, 6) for s in "≤>"]),
        ("calls", [1] + [9] * 99, ["calls ≤ 1", "calls > 1"]),
        ("calls", [3, 3, "many"], []),
        ("fee", [1.2341, 99.5], ["Monthly fee ≤ 1.24", "Monthly fee > 1.24"]),
        ("joined", ["2020-01-05", "2024-01-01"], ["joined ≤ 2020-01-05", "joined > 2020-01-05"]),
        ("region", ["N/A", "Far North"], ["region = Far North", "region = N/A"]),
        ("senior", ["yes", "0", "TRUE"], ["senior = no", "senior = yes"]),
        ("hasPlan", ["Max", "Unheard"], ["hasPlan = Max Plus"]),
    ],
)
def test_a_property_becomes_defined_classes(name, cells, expected, read, small_ontology):
    reading = read(pd.DataFrame({name: list(map(str, cells))}))
    assert labels(reading, small_ontology(), name) == expected


def test_many_measures_are_cut_at_quartiles(read, small_ontology, monkeypatch):
    monkeypatch.setattr(scaling, "_FEW_MEASURES", 0)
    found = labels(read(pd.DataFrame({"calls": range(1, 101)})), small_ontology(), "calls")
    assert found[::2] == ["calls ≤ 25", "calls ≤ 50", "calls ≤ 75"]


def test_scales_do_not_depend_on_order_or_partitions(read, small_ontology, monkeypatch):
    chance = random.Random(2)
    frame = pd.DataFrame({"fee": [chance.lognormvariate(3, 2) - 5 for _ in range(200)]})
    whole = scale(small_ontology(), [NS + "fee"], read(frame).source.cases)
    monkeypatch.setattr("ontomine.cases.chunks.PARTITION_ROWS", 7)
    assert scale(small_ontology(), [NS + "fee"], read(frame[::-1]).source.cases) == whole


def test_two_spellings_of_a_value_are_pointed_out(read, small_ontology, caplog):
    labels(read("region\nNorth\nnorth\n"), small_ontology(), "region")
    assert "'North' and 'north'" in caplog.text


def test_too_many_values_are_refused(read, small_ontology, monkeypatch):
    monkeypatch.setattr(scaling, "MAX_VALUES", 2)
    with pytest.raises(LimitError, match=":region has over 2 values"):
        labels(read("region\na\nb\nc\n"), small_ontology(), "region")
