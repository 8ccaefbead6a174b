"""Random shapes and tables give pySHACL's results, however the rows are partitioned."""

import random

import pytest

from ontomine.shapes import delegation
from ontomine.shapes.report import Part, Report
from ontomine.shapes.validator import delegating
from tests.shapes.support import (
    NAMES,
    by_pyshacl,
    partitioned,
    random_records,
    random_shapes,
    report_on,
    results_in,
    turtle,
    validator_for,
)


@pytest.mark.parametrize("crossing", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_compiled_results_are_those_of_pyshacl(seed, crossing, monkeypatch):
    monkeypatch.delattr(delegation, "delegate")  # the slow road is closed
    rng = random.Random(seed)
    shapes, records = random_shapes(rng, crossing), random_records(rng, 12)
    whole, split = (report_on(shapes, partitioned(records, size)) for size in (12, 5))
    assert results_in(whole.triples()) == by_pyshacl(shapes, records)
    assert results_in(split.triples()) == results_in(whole.triples())
    assert split.table(NAMES).read_all() == whole.table(NAMES).read_all()
    assert (split.set_aside, split.focus_counts) == (whole.set_aside, whole.focus_counts)


@pytest.mark.parametrize("seed", range(6))
def test_a_saved_report_says_the_same(seed, tmp_path):
    rng = random.Random(seed)
    report = report_on(random_shapes(rng, True), partitioned(random_records(rng, 12), 5))
    for number, part in enumerate(report.parts):
        part.save(tmp_path / str(number))
    loaded = Report([Part.load(tmp_path / str(n)) for n in range(len(report.parts))])
    assert loaded.text(NAMES) == report.text(NAMES)
    assert list(loaded.triples()) == list(report.triples())
    assert loaded.table(NAMES).read_all() == report.table(NAMES).read_all()


def test_shapes_about_one_subscriber_never_need_the_whole_graph():
    for seed in range(40):
        validator = validator_for(random_shapes(random.Random(seed), crossing=False), [])
        assert not validator.crossing
        assert not delegating(validator.shapes)


SLOW = {
    "unique": '''sh:sparql [ sh:message "{?value} has the same fee" ; sh:select """
        SELECT $this ?value { $this <https://example.org/x#fee> ?f .
            ?value <https://example.org/x#fee> ?f FILTER (?value != $this) }""" ]''',
    "in a disjunction": '''sh:or ([ sh:class :Gold ] [ sh:sparql [ sh:select """
        SELECT $this { $this ?p 3 }""" ] ])''',
    "recursive": "sh:property [ sh:path :friend ; sh:node :S ; sh:maxCount 1 ]",
    "recursive by property": "sh:property :F . :F sh:path :plan ; sh:class :Plan ; sh:property :F",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SLOW)
def test_the_slow_road_is_named_and_sees_all_partitions(name):
    shapes = turtle(f":S sh:targetClass :Subscriber ; sh:class :Gold ; {SLOW[name]} .")
    records = random_records(random.Random(1), 8)
    report = report_on(shapes, partitioned(records, 3))
    assert results_in(report.triples()) == by_pyshacl(shapes, records)
    assert "slow road" in report.text(NAMES)


def test_one_query_leaves_the_rest_of_its_shape_compiled():
    shapes = turtle(f":S sh:targetClass :Subscriber ; sh:class :Gold ; {SLOW['unique']} .")
    validator = validator_for(shapes, [])
    assert [constraint.kind for constraint in validator.local[0].constraints] == ["class"]
    assert [shape.node for shape in delegating(validator.shapes)] == [NAMES.expand(":S")]
