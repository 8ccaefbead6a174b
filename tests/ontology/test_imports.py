from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from ontomine.base.errors import InputError
from ontomine.ontology import axioms as owl
from ontomine.ontology.loading import load
from tests.ontology.helpers import HEADER, E, from_source

CATALOG = """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
  <group xml:base=""><uri name="%s" uri="%s"/></group></catalog>"""
IMPORTED = owl.SubClassOf(E + "B", E + "C")


def save(path, iri, imports=None, body=":B rdfs:subClassOf :C ."):
    path.parent.mkdir(exist_ok=True)
    link = f"; owl:imports <{imports}>" if imports else ""
    path.write_text(f"{HEADER} <{iri}> a owl:Ontology {link} . {body}")
    return path


@pytest.fixture
def web(tmp_path):
    """The address of a local server for the folder `web`, and the paths asked of it."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "web")) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_the_catalog_maps_an_import_and_a_deleted_file_is_an_error(tmp_path, web):
    iri, asked = web[0] + "/b", web[1]
    main = save(tmp_path / "a.ttl", "urn:a", iri, body="")
    imported = save(tmp_path / "my modules" / "b.ttl", iri)
    (tmp_path / "catalog-v001.xml").write_text(CATALOG % (iri, "my%20modules/b.ttl"))
    assert from_source(main).axioms == (IMPORTED,)
    assert load([main]).files == (main, imported, tmp_path / "catalog-v001.xml")
    imported.unlink()
    with pytest.raises(InputError, match=f"a.ttl: The import <{iri}> was not found"):
        load([main])
    assert not asked


def test_a_sibling_is_found_by_its_ontology_iri_and_cycles_end(tmp_path):
    main = save(tmp_path / "a.ttl", "urn:a", "urn:b", body="")
    save(tmp_path / "b.ttl", "urn:other", body=":X rdfs:subClassOf :Y .")
    (tmp_path / "broken.ttl").write_text("not Turtle")
    (tmp_path / "z.owl").write_text(f"Ontology(<urn:b> Import(<urn:a>) SubClassOf(<{E}B> <{E}C>))")
    ontology = from_source(main)
    assert (ontology.iri, ontology.axioms) == ("urn:a", (IMPORTED,))


def test_a_broken_sibling_is_named_when_the_import_is_not_found(tmp_path):
    main = save(tmp_path / "a.ttl", "urn:a", "urn:b")
    save(tmp_path / "b.ttl", "urn:b", body="\n:B :C .")
    with pytest.raises(InputError, match=r"(?s)<urn:b> was not found.*b\.ttl, line 2"):
        load([main])


def test_the_network_is_used_only_on_request(tmp_path, web):
    address, asked = web
    main = save(tmp_path / "a.ttl", "urn:a", address + "/b.ttl", body="")
    save(tmp_path / "web" / "b.ttl", "urn:b")
    with pytest.raises(InputError, match="fetch_imports"):
        load([main])
    assert not asked
    assert from_source(main, fetch_imports=True).axioms == (IMPORTED,)


def test_a_fetched_import_cannot_read_local_files(tmp_path, web):
    main = save(tmp_path / "a.ttl", "urn:a", web[0] + "/b.ttl")
    private = save(tmp_path / "private" / "c.ttl", "urn:c")
    save(tmp_path / "web" / "b.ttl", "urn:b", private.as_uri())
    with pytest.raises(InputError, match="was not found"):
        load([main], fetch_imports=True)


def test_a_remote_json_ld_context_is_not_fetched(tmp_path, web):
    address, asked = web
    (tmp_path / "a.jsonld").write_text(f'{{"@context": "{address}/context", "@id": "urn:a"}}')
    with pytest.raises(InputError, match="not fetched"):
        load([tmp_path / "a.jsonld"], fetch_imports=True)
    assert not asked
