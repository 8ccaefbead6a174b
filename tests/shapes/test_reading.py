"""Ill-formed shapes are refused with their place and a remedy, and odd ones are understood."""

import socket

import pytest

from ontomine.base import xsd
from ontomine.base.errors import InputError, LimitError
from ontomine.shapes.delegation import _prepared
from ontomine.shapes.graph import Graph
from ontomine.shapes.patterns import pattern
from ontomine.shapes.reading import ShapesGraph
from ontomine.shapes.report import Report
from ontomine.shapes.terms import in_order, order_key
from ontomine.shapes.validator import validate_graph
from tests.shapes.support import NAMES, turtle


def checked(shapes, data=""):
    return Report([validate_graph(turtle(shapes), Graph(turtle(data)), NAMES)])


@pytest.mark.parametrize(
    ("inside", "message"),
    [
        ("sh:mincount 1", "Did you mean sh:minCount?"),
        ('sh:minCount "1"', "without quotes"),
        ("sh:maxCount -1", "whole number from 0 up"),
        ("sh:maxCount 1, 2", "2 values for sh:maxCount"),
        ('sh:class "Plan"', "an IRI"),
        ("sh:in :a", "a list"),
        ('sh:pattern "("', "regular expression"),
        ('sh:pattern "a" ; sh:flags "g"', "not one of the flags"),
        ("sh:nodeKind sh:Iri", "sh:IRI"),
        ("sh:minInclusive :zero", "well-formed literal"),
        ("sh:node 3", "where a shape belongs"),
        ('sh:closed "true"', "true or false"),
        ("sh:property [ sh:minCount 1 ]", "no sh:path"),
        ("sh:expression :x", "not supported"),
    ],
)
def test_an_ill_formed_shape_is_refused_by_name(inside, message):
    with pytest.raises(InputError, match="for :age in :S") as raised:
        checked(f":S sh:targetClass :C ; sh:property [ sh:path :age ; {inside} ] .")
    assert message in str(raised.value)


def test_a_count_needs_a_path():
    with pytest.raises(InputError, match="The shape :S has sh:minCount but no sh:path"):
        checked(":S sh:targetClass :C ; sh:minCount 1 .")


def test_endless_nesting_is_refused():
    chain = "".join(f":S{n} sh:node :S{n + 1} . " for n in range(2000))
    from_the_end = "".join(f":S{n} sh:targetClass :C . " for n in range(2000, 0, -1)) + chain
    for text in (chain, from_the_end, ":S0 sh:path _:p . _:p sh:inversePath _:p ."):
        with pytest.raises(LimitError):
            ShapesGraph(turtle(text + " :S0 sh:targetClass :C ."), NAMES)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT $this {{ SERVICE <{0}> {{ ?s ?p ?o }} }}",
        "SELECT $this {{ FILTER EXISTS {{ SERVICE<{0}>{{ ?s ?p ?o }} }} }}",
        "SELECT $this {{ OPTIONAL {{ SERVICE SILENT <{0}> {{ ?s ?p ?o }} }} }}",
        "SELECT $this FROM <{0}> {{ ?s ?p ?o }}",
    ],
)
def test_a_query_opens_no_connection(query):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        with pytest.raises(InputError, match="cannot be checked"):
            checked(f':S sh:targetNode :a ; sh:sparql [ sh:select "{query.format(address)}" ] .')
        with pytest.raises(InputError, match="may not use SERVICE or FROM"):
            _prepared(query.format(address), ())  # even if pySHACL's own check lets it through
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_faulty_query_is_an_input_error():
    with pytest.raises(InputError, match="The shape :S cannot be checked"):
        checked(':S sh:targetNode :a ; sh:sparql [ sh:select "SELECT $this {" ] .')


def test_a_bound_that_columns_cannot_compare_goes_to_pyshacl():
    report = checked(
        ':S sh:targetSubjectsOf :term ; sh:path :term ; sh:maxInclusive "P30D"^^xsd:duration .',
        ':a :term "P2D"^^xsd:duration . :b :term "P45D"^^xsd:duration .',
    )
    assert report.table(NAMES).read_all()["subscriber"].to_pylist() == [":b"]
    assert "slow road" in report.text(NAMES)


@pytest.mark.parametrize(
    ("written", "flags", "matching", "other"),
    [
        (r"^\p{Lu}\p{Ll}+$", "", "Éva", "éva"),
        (r"^[\p{L} -]+$", "", "Jo-Ann Öz", "R2"),
        (r"^[a-z-[aeiou]]+$", "", "xyz", "xaz"),
        (r"^\d{3}-[0-9]$", "", "123-4", "123-4\n"),
        (r"^a b[ ]$", "x", "ab ", "a b "),
        ("a.b", "qi", "A.B", "axb"),
    ],
)
def test_patterns_are_those_of_xpath(written, flags, matching, other):
    assert pattern(written, flags).search(matching)
    assert not pattern(written, flags).search(other)


def test_a_time_without_a_zone_is_ordered_only_with_distant_times():
    def key(text):
        return order_key(xsd.literal(text, xsd.DATE_TIME))

    assert in_order(key("2020-01-01T00:00:00Z"), "<", key("2020-01-02T00:00:00"))
    assert not in_order(key("2020-01-01T00:00:00Z"), "<", key("2020-01-01T10:00:00"))
