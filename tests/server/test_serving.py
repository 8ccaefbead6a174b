import json
import os
import re
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from ontomine.project import Project
from tests.query.graphs import NS, write_project
from tests.server.running import serving

PLANS = "SELECT ?plan { ?plan a :Plan } ORDER BY ?plan"
FACTS = "SELECT * { :s1 ?p ?o }"  # needs no worker
RULES = "SELECT (COUNT(*) AS ?n) { ?rule a mine:Rule }"
# Oxigraph evaluates this one by itself, and cannot be interrupted.
RUNAWAY = (
    "SELECT (COUNT(*) AS ?n) { "
    + " ".join(f"?a{n} rdfs:subClassOf ?b{n} ." for n in range(14))
    + "}"
)
TOKEN = "a long enough secret"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("served"), 200)


@pytest.fixture(scope="module")
def client(folder):
    with serving(folder, "--timeout", 3) as client:
        yield client


def ask(client, query, **headers):
    return client.get("/sparql", params={"query": query}, headers=headers)


def column(response):
    assert response.status_code == 200, response.text
    rows = response.json()["results"]["bindings"]
    return [cell["value"].removeprefix(NS) for row in rows for cell in row.values()]


def test_rdflib_sparqlwrapper_and_curl(client):
    endpoint = str(client.base_url.join("/sparql"))
    graph = rdflib.Graph(SPARQLStore(endpoint), identifier=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert (rdflib.URIRef(NS + "s1"), rdflib.RDF.type, rdflib.URIRef(NS + "Subscriber")) in graph
    assert len(graph.query(PLANS)) == 3
    assert len(graph.query("CONSTRUCT WHERE { ?s a :Subscriber }")) == 200
    wrapper = SPARQLWrapper(endpoint, returnFormat=JSON)
    wrapper.setMethod(POST)
    wrapper.setQuery(PLANS)
    assert len(wrapper.queryAndConvert()["results"]["bindings"]) == 3
    if not shutil.which("curl"):
        pytest.skip("needs curl")
    curl = ["curl", "-sS", "--noproxy", "*", endpoint, "--data-urlencode", f"query={PLANS}"]
    assert len(json.loads(subprocess.check_output(curl))["results"]["bindings"]) == 3


@pytest.mark.parametrize(
    ("query", "accept", "media_type"),
    [
        (PLANS, "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml"),
        (PLANS, "text/*", "text/csv"),
        (PLANS, "text/csv;q=0, text/*", "text/tab-separated-values"),
        ("DESCRIBE :s1", "*/*", "text/turtle"),
        ("DESCRIBE :s1", "application/ld+json, text/turtle", "application/ld+json"),
    ],
)
def test_the_format_is_negotiated(client, query, accept, media_type):
    response = ask(client, query, accept=accept)
    assert response.headers["content-type"].startswith(media_type)
    assert NS in response.text


def test_the_service_describes_itself(client):
    graph = rdflib.Graph().parse(data=client.get("/sparql").text)
    sd = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
    assert str(next(graph.objects(None, sd.endpoint))) == client.base_url.join("/sparql")
    assert (None, sd.name, rdflib.URIRef("urn:ontomine:graph:subscribers")) in graph


@pytest.mark.parametrize("id", ["s0", "s199", "+44 é8"])
def test_recommendations_are_those_of_the_run(client, folder, id):
    table = Project.open(folder).recommend().to_pandas()
    expected = table[table.subscriber == id]
    path = f"/api/subscribers/{quote(id)}/recommendations"
    found = client.get(path).json()["recommendations"]
    assert [(each["offer"], each["rules"]) for each in found] == list(
        zip(expected.offer, expected.rules, strict=True)
    )
    assert client.get(path + "?k=1").json()["recommendations"] == found[:1] != []
    linked = column(ask(client, f"SELECT ?o {{ <{NS}{quote(id)}> mine:recommended ?o }}"))
    assert sorted(":" + offer for offer in linked) == sorted(expected.offer)


def test_facts_are_those_of_the_graph(client):
    facts = client.get(f"/api/subscribers/{quote('+44 é8')}/facts").json()
    true = column(ask(client, f"SELECT ?a {{ <{facts['iri']}> mine:has ?a }}"))
    assert sorted(each["term"][1:] for each in facts["attributes"]) == sorted(true) != []
    speeds = column(ask(client, f"SELECT ?v {{ <{facts['iri']}> :speed ?v }}"))
    own = [float(each["value"]) for each in facts["values"] if each["term"] == ":speed"]
    assert own == list(map(float, speeds)) != []


def test_an_attribute_is_explained(client):
    (id,) = column(ask(client, "SELECT ?s { ?s :calls 7 FILTER(STRLEN(STR(?s)) < 27) } LIMIT 1"))
    response = client.get(f"/api/subscribers/{id}/explanation", params={"attribute": ":Talker"})
    assert "calls" in response.json()["explanation"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/subscribers/nobody/recommendations", 404),
        ("/api/subscribers/nobody/explanation", 404),
        ("/api/subscribers/s1/recommendations?k=-1", 400),
        ("/api/subscribers/s1/explanation?ofer=:films", 400),
        ("/api/subscribers/s1/explanation?offer=:flims", 400),
    ],
)
def test_a_bad_api_request_gets_its_reason_as_json(client, path, status):
    response = client.get(path)
    assert (response.status_code, list(response.json())) == (status, ["error"])


def test_bad_requests_are_refused(client):
    direct = {"content-type": "application/sparql-query"}
    assert ask(client, PLANS, accept="image/png").status_code == 406
    assert "read-only" in ask(client, "DROP ALL").text
    assert client.post("/sparql", data={"update": "DROP ALL"}).status_code == 403
    assert client.post("/sparql", content=b" " * (5 << 20), headers=direct).status_code == 413
    assert client.get("/sparql?query=ASK{}&default-graph-uri=a b").status_code == 400
    assert client.get("/sparql?query=%ff").status_code == 400


def test_nothing_is_fetched(client):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        assert ask(client, f"ASK {{ SERVICE <{url}> {{}} }}").status_code == 400
        assert column(ask(client, f"SELECT * FROM <{url}> {{ ?s ?p ?o }}")) == []
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_other_names_and_sites_are_refused(client):
    own = str(client.base_url).rstrip("/")
    assert client.base_url.host == "127.0.0.1"
    assert ask(client, PLANS, host="localhost:1", origin="http://localhost:1").status_code == 200
    assert "access-control-allow-origin" not in ask(client, PLANS, origin=own).headers
    for headers in (
        {"host": "example.org"},
        {"host": "localhost.example.org"},
        {"origin": "https://example.org"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
    ):
        assert ask(client, PLANS, **headers).status_code == 403
        assert ask(client, FACTS, **headers).status_code == 403


@pytest.mark.parametrize("accept", ["*/*", "text/csv", "application/sparql-results+xml"])
def test_a_look_up_is_the_same_by_every_way(client, accept):
    def seen(response):
        headers = map(response.headers.get, ("content-type", "cache-control"))
        return *headers, sorted(re.split(r'\n|<result>|</results>|,?\{"o"|\]', response.text))

    posted = client.post("/sparql", data={"query": FACTS}, headers={"accept": accept})
    by_a_worker = ask(client, FACTS + " LIMIT 1000", accept=accept)
    assert seen(ask(client, FACTS, accept=accept)) == seen(posted) == seen(by_a_worker)


def exchange(client, request):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60) as line:
        line.sendall(request)
        return line.makefile("rb").read()


def test_requests_in_one_packet_are_answered_in_order(client):
    queries = [FACTS, "ASK {}", "SELECT ?last { :s1 :speed ?last }", "ASK {}"]
    heads = [f"GET /sparql?query={quote(q)} HTTP/1.1\r\nHost: localhost\r\n" for q in queries]
    answers = exchange(client, "\r\n".join(heads).encode() + b"Connection: close\r\n\r\n")
    assert re.findall(rb'"vars":\["(\w+)|"boolean"', answers) == [b"o", b"", b"last", b""]


def test_an_offer_of_http_2_is_ignored(client):
    headers = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": ""}
    assert len(column(client.post("/sparql", data={"query": PLANS}, headers=headers))) == 3


def test_endless_headers_are_cut_off(client):
    with pytest.raises(ConnectionError):
        exchange(client, b"GET / HTTP/1.1\r\nX: " + b"x" * (40 << 20))


def test_a_token_and_the_names_and_sites_that_were_allowed(tmp_path):
    (write_project(tmp_path) / "ontomine.toml").write_text('ontology = ["ontology.ttl"]')
    options = ("--allow-origin", "https://example.org", "--allow-host", "mine.example.org")
    with serving(tmp_path, *options, token=TOKEN) as client:
        assert ask(client, PLANS).status_code == ask(client, FACTS).status_code == 401
        assert ask(client, PLANS, authorization="Bearer wrong").status_code == 401
        assert client.get("/sparql", auth=("anyone", TOKEN)).status_code == 200
        client.headers["authorization"] = f"Bearer {TOKEN}"
        response = ask(client, PLANS, origin="https://example.org", host="mine.example.org")
        assert response.headers["access-control-allow-origin"] == "https://example.org"
        assert len(column(response)) == 3
        assert ask(client, PLANS, origin="https://example.com").status_code == 403


def test_another_address_needs_a_token(monkeypatch):
    from ontomine.base.errors import InputError
    from ontomine.server.application import access_for

    monkeypatch.delenv("ONTOMINE_TOKEN", raising=False)
    for host in ("0.0.0.0", "::", "", "example.org"):
        with pytest.raises(InputError, match="ONTOMINE_TOKEN"):
            access_for(host, None, None)


def test_a_port_in_use_and_a_bad_project_are_explained(client, tmp_path, cli):
    assert (
        "--port"
        in cli("serve", write_project(tmp_path), "--port", client.base_url.port, status=2).err
    )
    (tmp_path / "ontology.ttl").unlink()
    assert "ontology.ttl" in cli("serve", tmp_path, "--port", 0, status=2).err


def test_a_runaway_query_is_stopped_while_twenty_clients_are_answered(client):
    with ThreadPoolExecutor(21) as threads:
        runaway = threads.submit(ask, client, RUNAWAY)
        queries = [f"SELECT ?id {{ :s{9 * n} a :Subscriber BIND({n} AS ?id) }}" for n in range(20)]
        answers = threads.map(lambda query: column(ask(client, query)), queries)
        assert list(answers) == [[str(n)] for n in range(20)]
        assert (runaway.result().status_code, "stopped" in runaway.result().text) == (503, True)
    assert len(column(ask(client, PLANS))) == 3


def test_a_new_run_is_picked_up_and_nothing_outlives_the_server(tmp_path):
    project = Project.open(write_project(tmp_path))
    with serving(tmp_path, token=TOKEN) as client:
        assert ask(client, FACTS).status_code == 401
        client.headers["authorization"] = f"Bearer {TOKEN}"
        before = column(ask(client, RULES))
        write_project(tmp_path, 60)
        assert len(column(ask(client, "SELECT ?s { ?s :speed [] }"))) == 40
        assert client.get("/api/subscribers/s1/explanation").status_code == 409
        after = [str(len(project.mine(keep="all").to_pandas()))]
        deadline = time.monotonic() + 60
        while (now := column(ask(client, RULES))) == before and time.monotonic() < deadline:
            time.sleep(0.1)
        assert now == after != before
        assert len(column(ask(client, "SELECT ?s { ?s :speed [] }"))) == 60
        assert len(column(ask(client, "SELECT * { :s59 :speed ?speed }"))) == 1
        os.kill(client.process.pid, 9)  # its log ends only when every process that shares it has
