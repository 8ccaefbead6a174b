import base64
import json
import tomllib

import pytest

from ontomine.base.errors import InputError
from ontomine.examples.writing import write_example
from ontomine.project import Project
from ontomine.store.remote_publishing import publish
from ontomine.store.remote_settings import PASSWORD, TOKEN, USER
from ontomine.workspace.remote import endpoint_of
from tests.query.graphs import NS, write_project
from tests.store import servers

OPERATOR = "https://example.org/operator#"
SECRET = "open-sesame"
FEW = f"@prefix : <{NS}> .\n" + "".join(
    f":s{n} a :Subscriber ; :calls {n % 6} ; :hasPlan :{'large' if n % 6 > 2 else 'small'} .\n"
    for n in range(60)
)
FEW += ":s1 :fee 2.5 ; :hasService :films ."


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    """The example's sections, with its subscribers as Turtle too."""
    folder = tmp_path_factory.mktemp("operator") / "project"
    write_example(folder, 900)
    sections = tomllib.loads((folder / "ontomine.toml").read_text("utf-8"))
    del sections["events"]
    header, *rows = (
        line.split(",") for line in (folder / "subscribers.csv").read_text().split("\n")
    )
    turtle = [f"@prefix : <{OPERATOR}> ."]
    for id, *cells in filter(any, rows):
        turtle.append(f":{id} a :Subscriber .")
        for name, cell in zip(header[1:], cells, strict=True):
            for value in filter(None, cell.split("|")):
                whole = name.endswith("Gb") and "." not in value
                term = f":{value}" if value[0].isalpha() else value + ".0" * whole
                turtle.append(f":{id} :{name} {term} .")
    (folder / "subscribers.ttl").write_text("\n".join(turtle), "utf-8")
    return folder, sections


def small(folder, server, **sections):
    sections = tomllib.loads((write_project(folder) / "ontomine.toml").read_text()) | sections
    sections["subscribers"] = {"source": server.query, "class": ":Subscriber"}
    return Project(folder=folder, results=folder / "results", **sections)


def with_store(folder, server):
    with (write_project(folder) / "ontomine.toml").open("a") as file:
        file.write(f'\n[store]\nquery = "{server.query}"\nupdate = "{server.update}"\n')
    return folder


def test_a_store_gives_the_same_rules_as_files(real, operator):
    folder, sections = operator
    for name in ("ontology", "shapes", "subscribers"):
        real.load((folder / f"{name}.ttl").read_text("utf-8"), f"urn:test:{name}")
    assert real.endpoint().count("?s ?p ?o", "FROM <urn:test:subscribers>") > servers.ROW_CAP
    source = f"{real.query}?default-graph-uri=urn:test:subscribers"
    remote = sections | {
        "ontology": ["graph:urn:test:ontology"],
        "shapes": ["graph:urn:test:shapes"],
        "prefixes": {"": OPERATOR},
        "subscribers": {"source": source, "class": ":Subscriber"},
        "store": real.section(name="operator"),
    }
    projects = Project(folder=folder, **sections), Project(**remote)
    expected, found = (project.mine().to_pandas() for project in projects)
    assert len(expected) > 3
    assert found.equals(expected)
    projects[1].publish()
    stored = real.rows(
        "SELECT ?n (STR(?c) AS ?confidence) FROM <urn:ontomine:graph:operator:rules>"
        "{ ?r <urn:ontomine:ns#count> ?n ; <urn:ontomine:ns#confidence> ?c }"
    )
    written = zip(expected["count"], expected["confidence"].round(9), strict=True)
    assert sorted((int(n), round(float(c), 9)) for n, c in stored) == sorted(written)


def test_a_change_in_the_store_is_never_answered_from_saved_results(faulty, tmp_path):
    def talkers(project):
        return len(project.query(query="SELECT ?s { ?s a :Talker }").to_pandas())

    faulty.load(FEW)
    project = small(tmp_path, faulty)
    assert talkers(project) == talkers(small(tmp_path, faulty)) == 30
    assert len(list(tmp_path.glob("results/*/entries/population-*"))) == 1
    faulty.store.update(
        f"PREFIX : <{NS}> DELETE DATA {{:s0 :calls 0}}; INSERT DATA {{:s0 :calls 9}}"
    )
    assert talkers(project) == talkers(small(tmp_path, faulty)) == 31
    faulty.fault = lambda *_: (500, {}, b"")
    with pytest.raises(InputError, match="HTTP 500"):
        talkers(project)


@pytest.mark.parametrize("union", [False, True])
def test_what_was_published_does_not_come_back_as_data(faulty, tmp_path, union):
    faulty.load(FEW, "urn:test:subscribers" if union else None)
    faulty.union = union
    project = small(tmp_path, faulty, store=faulty.section())
    before = sorted(project.workspace().inputs.given(faulty.query).file.read_text().split("\n"))
    project.publish(facts=True, ontology=True)
    after = project.workspace().inputs.given(faulty.query).file.read_text().split("\n")
    assert sorted(after) == before


def test_virtuosos_own_graphs_are_no_part_of_its_default_graph(virtuoso, tmp_path):
    virtuoso.load(FEW)
    publish(virtuoso.endpoint(name="own"), {"facts": [("urn:ours", "urn:p", "urn:o")]})
    work = small(tmp_path, virtuoso).workspace()
    copy = work.inputs.given(virtuoso.query).file.read_text()
    assert f"<{NS}s59>" in copy and "openlinksw" not in copy and "urn:ours" not in copy


def test_subscribers_are_sent_only_when_asked(faulty, tmp_path, cli):
    def about_one():
        return {
            p.split("#")[-1] for (p,) in faulty.rows(f"SELECT ?p {{GRAPH ?g {{<{NS}s4> ?p ?o}}}}")
        }

    assert "Would send" in cli("publish", with_store(tmp_path, faulty), "--dry-run").err
    assert not faulty.requests
    assert "graph:signature" in cli("publish", tmp_path).err
    assert not any(f"{NS}s4>" in text for text, _ in faulty.requests)
    assert faulty.rows("SELECT * { GRAPH ?g { ?offer <urn:ontomine:ns#projection> ?feature } }")
    cli("publish", tmp_path, "--facts")
    assert {"type", "has", "holds"} <= about_one() and "speed" not in about_one()
    cli("publish", tmp_path, "--recommendations")
    assert about_one() == {"recommended"}
    cli("publish", tmp_path)
    assert not about_one()
    assert (
        "no current result lattice.ttl" in cli("publish", tmp_path, "--also=lattice", status=2).err
    )
    cli("lattice", tmp_path)
    assert "graph:lattice" in cli("publish", tmp_path, "--also=lattice").err


@pytest.mark.parametrize("account", [{USER: "miner", PASSWORD: SECRET}, {TOKEN: SECRET}])
def test_credentials_reach_the_store_alone(faulty, tmp_path, cli, monkeypatch, account):
    for name, value in account.items():
        monkeypatch.setenv(name, value)
    encoded = base64.b64encode(f"miner:{SECRET}".encode()).decode()
    header = f"Basic {encoded}" if USER in account else f"Bearer {SECRET}"
    said = cli("publish", with_store(tmp_path, faulty)).err
    assert {headers["Authorization"] for _, headers in faulty.requests} == {header}
    with servers.faulty() as other:
        for status in (301, 302, 303, 307, 308):
            faulty.fault = lambda *_, s=status: (s, {"Location": f"{other.query}?k={SECRET}"}, b"")
            said += cli("publish", tmp_path, status=2).err
        assert f"redirects to {other.query}." in said and not other.requests
        other.load(FEW)
        small(tmp_path, other, store=faulty.section()).context()
        assert {headers["Authorization"] for _, headers in other.requests} == {None}
    faulty.fault = lambda *_: (503, {}, f"Busy: {header} {SECRET}".encode())
    said += cli("publish", with_store(tmp_path, faulty), status=2).err
    saved = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    everything = said + saved.decode("latin-1") + "".join(text for text, _ in faulty.requests)
    assert "Busy" in said and SECRET not in everything and encoded not in everything


def test_virtuoso_takes_digest_authentication(virtuoso, monkeypatch):
    guarded = servers.Server(virtuoso.query + "-auth", virtuoso.update + "-auth")
    monkeypatch.setenv(USER, "miner")
    monkeypatch.setenv(PASSWORD, SECRET)
    with pytest.raises(InputError, match='authentication = "digest"'):
        endpoint_of(guarded.endpoint().settings).count("?s ?p ?o")
    settings = guarded.endpoint(authentication="digest", name="guarded").settings
    assert publish(endpoint_of(settings), {"rules": [("urn:s", "urn:p", "urn:o")]})
    monkeypatch.setenv(PASSWORD, "wrong")
    with pytest.raises(InputError, match=f"Check {USER}"):
        endpoint_of(settings).count("?s ?p ?o")


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"store": {"query": f"http://miner:{SECRET}@HOST/"}}, "out of the URL"),
        ({"ontology": [f"http://miner:a/{SECRET}@HOST/"]}, "out of the URL"),
        ({"ontology": [f"http://HOST/?key={SECRET}"]}, "no triples"),
        ({"store": {"query": "HOST/query"}}, "no HTTP address"),
        ({"ontology": ["graph:urn:test:ontology"]}, r"needs a \[store\]"),
        ({"ontology": ["graph:onto logy"], "store": {"query": "http://HOST/"}}, "not a full IRI"),
        ({"ontology": ["http://HOST/?default-graph-uri=urn:a#b"]}, "%23"),
    ],
)
def test_a_wrong_address_gets_a_message_without_its_secret(faulty, sections, message):
    sections = json.loads(json.dumps(sections).replace("HOST", faulty.query.split("/")[2]))
    with pytest.raises(InputError, match=message) as raised:
        Project(**sections).query(query="ASK {}")
    assert SECRET not in str(raised.value)


def test_publish_needs_an_address_for_updates(tmp_path, cli):
    assert "Add a [store] section" in cli("publish", write_project(tmp_path), status=2).err
