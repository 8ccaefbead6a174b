import json
import re
import threading

import pyoxigraph as ox
import pytest

from ontomine.base.errors import InputError, LimitError
from ontomine.base.terms import XSD
from ontomine.store.remote_reading import download
from tests.store.servers import JSON, ROW_CAP, free_port

HTML = (200, {"Content-Type": "text/html"}, b"<html>Please sign in</html>")


def numbered(count):
    return "".join(f"<urn:s{n}> <urn:p{n % 2}> {n} .\n" for n in range(count))


def lists(count):
    return "".join(f"<urn:c{n}> <urn:p> [ <urn:of> ( {n} <urn:x> ) ] .\n" for n in range(count))


def canonical(turtle):
    graph = ox.Dataset(ox.parse(turtle, ox.RdfFormat.TURTLE))
    graph.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(graph)


@pytest.fixture
def read(tmp_path):
    def run(server, *graphs, **settings):
        download(server.endpoint(**settings), graphs, tmp_path / "copy.nt")
        return (tmp_path / "copy.nt").read_text("utf-8")

    return run


def capped(rows, relabel=False):
    def fault(text, answer):
        status, headers, body = answer()
        results, labels = json.loads(body), {}
        del results["results"]["bindings"][rows:]
        for term in (term for row in results["results"]["bindings"] for term in row.values()):
            if relabel and term["type"] == "bnode":
                term["value"] = labels.setdefault(term["value"], f"b{len(labels)}")
        return status, headers, json.dumps(results).encode()

    return fault


def test_every_row_comes_past_virtuosos_cap(virtuoso, read):
    turtle = "".join(f"<urn:s{n}> <urn:p> {n} .\n" for n in range(ROW_CAP + 500)) + lists(1700)
    virtuoso.load(turtle, "urn:test:long")
    assert len(virtuoso.rows("SELECT ?s FROM <urn:test:long> { ?s ?p ?o }")) == ROW_CAP
    assert canonical(read(virtuoso, "urn:test:long")) == canonical(turtle)


def test_lists_that_straddle_pages_stay_whole(real, read):
    real.load(lists(9) + numbered(20), "urn:test:lists")
    assert canonical(read(real, "urn:test:lists", page_rows=7)) == canonical(
        lists(9) + numbered(20)
    )


def test_values_keep_their_digits_and_letters(real, read):
    turtle = f"""<urn:s> <urn:a> "0.880341880342"^^<{XSD}double> ; <urn:b> "0.1"^^<{XSD}float> ;
        <urn:c> "1234567.25"^^<{XSD}double> ; <urn:d> 19.99 ;
        <urn:e> "é → \\"bnode\\", \\"value\\": \\"nodeID://x\\n😀"@fr ; <urn:f> <urn:é> ."""
    real.load(turtle, "urn:test:values")
    assert canonical(read(real, "urn:test:values")) == canonical(turtle)


def test_graphs_are_merged(real, read):
    real.load(numbered(5), "urn:test:one")
    real.load(numbered(8), "urn:test:two")
    assert len(read(real, "urn:test:one", "urn:test:two").splitlines()) == 8


def test_a_cap_that_nothing_announces_is_paged_past(faulty, read):
    faulty.load(numbered(40) + lists(5))
    faulty.fault = capped(6)
    assert canonical(read(faulty)) == canonical(numbered(40) + lists(5))


def test_labels_that_last_for_one_answer_are_never_joined_across_pages(faulty, read):
    faulty.load(numbered(100) + lists(5))
    faulty.fault = capped(30, relabel=True)
    assert canonical(read(faulty)) == canonical(numbered(100) + lists(5))
    for cap in (5, 6, 12, 29):
        faulty.fault = capped(cap, relabel=True)
        with pytest.raises(InputError, match="names them anew"):
            read(faulty)


def test_a_store_that_ignores_offsets_is_refused(faulty, read):
    faulty.load(numbered(40))
    faulty.fault = lambda text, _: faulty.answer({"query": [re.sub(r"OFFSET \d+", "", text)]})
    with pytest.raises(InputError, match="counts 20 triples, and its pages gave 6"):
        read(faulty, page_rows=6)


def test_a_write_between_pages_is_noticed(faulty, read):
    def fault(text, answer):
        if "OFFSET 6" in text and "p1" in text:
            faulty.load("<urn:new> <urn:p0> 1 .")
        return answer()

    faulty.load(numbered(40))
    faulty.fault = fault
    with pytest.raises(InputError, match="nothing writes"):
        read(faulty, page_rows=6)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (HTML, "a web page, not SPARQL results"),
        ((200, {"Content-Type": JSON}, b'{"head": {"vars": ["n"]}, "res'), "not valid SPARQL"),
        ((200, {"Content-Type": JSON}, b'{"head": {}, "boolean": true}'), "not valid SPARQL"),
        ((200, {"Content-Type": JSON}, b""), "is empty"),
        ((200, {"Content-Type": "text/turtle"}, b"<a> <b> <c> ."), "text/turtle, not SPARQL"),
        ((200, {"Content-Type": JSON, "X-SQL-State": "S1TAT"}, b"{}"), "partial answer"),
        ((404, {}, b"No such dataset\nat line 3"), r"404 \(No such dataset\). Check the path"),
        ((401, {"WWW-Authenticate": "Digest realm=x"}, b""), 'authentication = "digest"'),
    ],
)
def test_an_answer_that_is_no_result_is_one_error_without_retries(faulty, read, response, message):
    faulty.fault = lambda *_: response
    with pytest.raises(InputError, match=message):
        read(faulty)
    assert len(faulty.requests) == 1


@pytest.mark.parametrize(
    "response",
    [(503, {"Retry-After": "9999"}, b""), None, (200, {"Content-Length": 500}, b'{"head"')],
    ids=["busy", "hung up", "cut short"],
)
def test_passing_faults_are_retried_a_bounded_number_of_times(faulty, read, response):
    faulty.load(numbered(4))
    faulty.fault = lambda _, answer: response if len(faulty.requests) % 3 else answer()
    assert canonical(read(faulty, retries=2)) == canonical(numbered(4))
    faulty.requests.clear()
    with pytest.raises(InputError, match="Tried 2 times"):
        read(faulty, retries=1)
    assert len(faulty.requests) == 2


def test_a_silent_or_absent_store_is_given_up_on(faulty, read):
    over = threading.Event()
    faulty.fault = lambda *_: over.wait() and None
    with pytest.raises(InputError, match=r"silent for 0\.05 s"):
        read(faulty, timeout=0.05, retries=0)
    over.set()
    faulty.query = f"http://127.0.0.1:{free_port()}/query"
    with pytest.raises(InputError, match="that the store runs"):
        read(faulty)


def test_an_empty_graph_is_an_error_that_lists_the_others(faulty, read):
    faulty.load(numbered(4), "urn:test:march")
    with pytest.raises(InputError, match="The store has urn:test:march"):
        read(faulty, "urn:test:marhc")


def test_a_graph_past_the_limit_is_refused_before_it_is_read(faulty, tmp_path):
    faulty.load(numbered(4))
    with pytest.raises(LimitError, match="4 triples"):
        download(faulty.endpoint(), [], tmp_path / "copy.nt", most=3)
    assert all("COUNT" in text for text, _ in faulty.requests)
