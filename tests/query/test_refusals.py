import socket

import pytest

from ontomine.base.errors import InputError, LimitError
from ontomine.query import answers, matching, paths, slices, subscribers, tables


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"http://127.0.0.1:{server.getsockname()[1]}/"
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "text",
    [
        "ASK { SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { ?s :hasService ?o OPTIONAL { service silent <URL> { ?s ?p ?o } } }",
        "PREFIX : <URL> ASK { SERVICE:x{} }",
        "PREFIX : <URL> ASK { BIND(1<2AS?b)SERVICE:x#>\n{} }",
        "ASK { FILTER NOT EXISTS { VALUES ?e { <URL> } SERVICE ?e {} } }",
    ],
)
def test_service_is_refused_and_fetches_nothing(dataset, listener, text):
    with pytest.raises(InputError):
        dataset.query(text.replace("URL", listener))


def test_from_fetches_nothing(dataset, listener):
    assert dataset.query(f"SELECT * FROM <{listener}> {{ ?s ?p ?o }}").size == 0


def test_the_word_service_is_fine_elsewhere(dataset):
    text = """PREFIX service: <https://example.org/t#> # SERVICE
        SELECT DISTINCT ?service { ?s service:hasService ?service FILTER("SERVICE" != "") }"""
    assert dataset.query(text).size == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT *\n{ ?s ?p }", "line 2: This is not SPARQL"),
        (
            "ASK {\n\n?s mien:has ?o }",
            "line 3: The prefix of mien:has is unknown. Did you mean mine:",
        ),
        ("INSERT DATA { :a :b :c }", "read-only"),
        ("ASK { SERVICE :x {} }", "SERVICE is switched off"),
        ("ASK { FILTER(:unknown(1)) }", "cannot be evaluated"),
        ("ASK { << ?s ?p ?o >> ?q ?r }", "Only SPARQL 1.1"),
        ("", "not SPARQL"),
        ("ASK { ?s a:Talker }", "space missing"),
        ("ASK " + "{" * 5000 + "}" * 5000, "brackets deep"),
        ("ASK { FILTER(" + "1+" * 50_000 + "1) }", "VALUES"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_query_is_explained(dataset, text, message):
    with pytest.raises(InputError) as refusal:
        dataset.query(text)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("module", "limit", "text"),
    [
        (slices, "MAX_TRIPLES", "SELECT * { ?s !:fee ?o }"),
        (slices, "MAX_TRIPLES", "DESCRIBE ?s { ?s a :Subscriber }"),
        (tables, "MAX_HELD_ROWS", "SELECT * { ?s mine:has ?o } ORDER BY ?o"),
        (paths, "MAX_SUBSCRIBERS_AS_NODES", "SELECT * { ?a rdfs:subClassOf* ?b }"),
        (matching, "MAX_JOINED", "SELECT (COUNT(*) AS ?n) { ?a :hasPlan ?p . ?b :hasPlan ?p }"),
        (matching, "MAX_JOINED", "SELECT * { { ?a a :Talker } { ?b a :Talker } }"),
        (answers, "MAX_BYTES", "SELECT * { ?a rdfs:subClassOf ?b }"),
    ],
)
def test_a_query_past_a_limit_is_refused_with_advice(dataset, monkeypatch, module, limit, text):
    monkeypatch.setattr(module, limit, 30)
    monkeypatch.setattr(matching, "MAX_JOINED_EACH", 1)
    with pytest.raises(LimitError, match=r"LIMIT|export|bind one end"):
        dataset.query(text)


def test_counts_and_limits_hold_few_rows(dataset, monkeypatch):
    monkeypatch.setattr(tables, "MAX_HELD_ROWS", 30)
    monkeypatch.setattr(matching, "MAX_JOINED", 30)
    assert dataset.query("SELECT ?p (COUNT(*) AS ?n) { ?s :holds ?p } GROUP BY ?p").size == 4
    assert dataset.query("SELECT * { ?a :hasPlan ?p . ?b :hasPlan ?p } LIMIT 5").size == 5


def test_classes_and_attributes_are_answered_without_reading_records(dataset, monkeypatch):
    monkeypatch.setattr(subscribers.SubscriberGraph, "cells", None)
    assert dataset.query("SELECT ?s { ?s a :Talker ; mine:has :HasVideo }").size > 0
