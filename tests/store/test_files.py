import gzip

import pytest

from ontomine.base.errors import InputError, LimitError
from ontomine.base.terms import RDF, XSD, Literal
from ontomine.store import files, syntax

E = "https://example.org/t#"
TRIPLES = [
    (E + "a", E + "p", Literal("007", XSD + "int")),
    (E + "a", E + "p", Literal(repr(2 / 3), XSD + "double")),
    (E + "a", E + "p", Literal(' "é" <b>\n\t& ', RDF + "langString", "fr")),
    (E + "a", E + "p", E + "b"),
]
XML = f"""<?xml version="1.0" encoding="%s"?>
<!DOCTYPE rdf:RDF [ %s ]>
<rdf:RDF xmlns:rdf="{RDF}" xmlns="{E}">
%s
</rdf:RDF>"""


def parse(content):
    return files.parse_bytes(content if isinstance(content, bytes) else content.encode(), "f.owl")


@pytest.mark.parametrize("extension", sorted(files.RDF_EXTENSIONS))
def test_literals_survive_writing_and_reading(extension, tmp_path):
    path = tmp_path / f"a{extension}"
    files.write(path, iter(TRIPLES), {"": E})
    assert files.parse(path).triples == TRIPLES
    assert len(list(files.stream(path))) == len(TRIPLES)


def test_a_compressed_file_streams(tmp_path):
    (tmp_path / "a.nt.gz").write_bytes(gzip.compress(b"<urn:a> <urn:p> <urn:b> .\n"))
    assert [quad.object.value for quad in files.stream(tmp_path / "a.nt.gz")] == ["urn:b"]


@pytest.mark.parametrize(
    "text",
    [
        "<urn:a> <urn:p> <urn:b> .\n<urn:a> <urn:p> <urn:c> <urn:g> .",
        "# named graphs\n<urn:g> { <urn:a> <urn:p> <urn:b>, <urn:c> }",
        "<urn:a> <urn:p> <urn:b> .\nPREFIX u: <urn:>\nu:a u:p u:c .",
        '[{"@id": "urn:a", "urn:p": [{"@id": "urn:b"}, {"@id": "urn:c"}]}]',
    ],
)
def test_the_content_decides_the_syntax(text):
    assert parse(text).triples == [("urn:a", "urn:p", "urn:b"), ("urn:a", "urn:p", "urn:c")]


def test_blank_nodes_are_the_same_on_each_run_and_apart_between_files():
    text = "_:x <urn:p> [] ."
    assert parse(text) == parse(text)
    assert parse(text).triples[0][0] != parse(text + " _:x <urn:p> 1 .").triples[0][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_xml_in_any_declared_encoding_with_proteges_entities(encoding):
    entities = f"<!ENTITY t '{E}'> <!ENTITY a '&t;a'>"
    text = XML % (encoding, entities, '<rdf:Description rdf:about="&a;"><p>é</p></rdf:Description>')
    document = parse(text.encode(encoding))
    assert document.triples == [(E + "a", E + "p", Literal("é"))]
    assert document.prefixes[""] == E


def test_an_entity_bomb_is_refused():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(LimitError, match="expands past"):
        parse(XML % ("utf-8", '<!ENTITY e0 "ha">' + levels, "<A><p>&e9;</p></A>"))


def test_an_external_entity_is_refused(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    entity = f'<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">'
    with pytest.raises(InputError, match="external"):
        parse(XML % ("utf-8", entity, "<A><p>&e;</p></A>"))


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("<urn:a> <urn:p> 1 .\n\n<urn:a> <urn:p> .", 3, "not valid Turtle"),
        (XML % ("utf-8", "", '<A/>\n<A rdf:about="urn:a b"/>\n<A/>'), 5, "not valid RDF/XML"),
        (XML % ("utf-8", "", "<A>\n</B>"), 5, "mismatched tag"),
        ('{"@id": "urn:a",\n"urn:p": }', 2, "not valid JSON-LD"),
        ('\n<urn:a> <urn:p> "é" .'.encode("latin-1"), 2, "not UTF-8"),
        ("<!DOCTYPE html>\n<html lang='en'></html>", None, "web page"),
        ("<urn:a> <urn:p> <<( <urn:a> <urn:p> 1 )>> .", None, "RDF 1.2"),
    ],
)
def test_an_error_gives_the_file_and_line(content, line, message):
    with pytest.raises(InputError, match=message) as caught:
        parse(content)
    assert (caught.value.place, caught.value.line) == ("f.owl", line)


@pytest.mark.parametrize(
    "content",
    [
        '{"urn:p":' * 50_000 + "1" + "}" * 50_000,
        XML % ("utf-8", "", "<A><p>" * 50_000 + "</p></A>" * 50_000),
        "<urn:a> <urn:p> " + "<<( <urn:a> <urn:p> " * 50_000 + "1" + " )>>" * 50_000 + " .",
    ],
    ids=["JSON-LD", "RDF/XML", "triple terms"],
)
def test_deep_nesting_is_refused(content):
    with pytest.raises(LimitError, match="nest"):
        parse(content)


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(syntax, "MAX_BYTES", 1_000)
    (tmp_path / "a.ttl.gz").write_bytes(gzip.compress(b" " * 1_001))
    with pytest.raises(LimitError, match="past the limit"):
        files.parse(tmp_path / "a.ttl.gz")


def test_a_missing_file_suggests_the_nearest(tmp_path):
    (tmp_path / "ontology.ttl").touch()
    with pytest.raises(InputError, match=r"Did you mean ontology\.ttl"):
        files.parse(tmp_path / "ontolgy.ttl")
