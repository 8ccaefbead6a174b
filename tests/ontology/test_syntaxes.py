import shutil
import typing

import pytest
import rdflib

from ontomine.base.errors import InputError, LimitError
from ontomine.base.terms import XSD, Literal
from ontomine.ontology import axioms as owl
from ontomine.ontology.loading import load, read_document
from ontomine.ontology.manchester import render
from ontomine.ontology.reading import read_ontology
from ontomine.ontology.walk import parts
from ontomine.ontology.writing import axiom_triples, declarations
from ontomine.store import files
from tests.ontology.helpers import EVERY_CONSTRUCT, E, from_source, from_text

ALL = "https://example.org/all#"
FUNCTIONAL = f"Prefix(:=<{E}>)\nOntology(\n%s\n)"
MANCHESTER = f"Prefix: : <{E}>\nOntology:\n%s"
OWL_XML = '<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="%s">\n%s</Ontology>'


@pytest.fixture(scope="module")
def reference():
    return from_source(EVERY_CONSTRUCT / "functional.owl")


def test_the_reference_uses_every_construct(reference):
    used = {type(part) for axiom in reference.axioms for part in parts(axiom)}
    assert used >= {*typing.get_args(owl.Axiom), *typing.get_args(owl.Expression), owl.Inverse}
    assert len(reference.axioms) == 53
    fee = owl.PropertyAssertion(ALL + "Basic", ALL + "fee", Literal("007", XSD + "int"))
    assert fee in reference.axioms
    assert reference.names.label(ALL + "Plan") == 'A "plan" <b> & \\ more'


@pytest.mark.parametrize("syntax", ["turtle", "rdf_xml", "owl_xml", "manchester"])
def test_each_protege_syntax_gives_the_same_ontology(reference, syntax):
    ontology = from_source(EVERY_CONSTRUCT / f"{syntax}.owl")
    assert set(ontology.axioms) == set(reference.axioms)
    for entities in ("classes", "object_properties", "data_properties", "individuals", "iri"):
        assert getattr(ontology, entities) == getattr(reference, entities)
    assert ontology.annotation(ALL + "Offer", ALL + "note") == [Literal("two\nlines")]
    assert ontology.names.labels == reference.names.labels
    assert ontology.names.prefixes[""] == ALL


@pytest.mark.parametrize("extension", sorted(files.RDF_EXTENSIONS))
def test_written_axioms_read_back_whatever_the_extension(reference, extension, tmp_path):
    triples = [*declarations(reference), *axiom_triples(reference.axioms, reference)]
    files.write(tmp_path / f"a{extension}", triples, {"": ALL})
    renamed = shutil.copy(tmp_path / f"a{extension}", tmp_path / "b.owl")
    assert set(from_source(renamed).axioms) == set(reference.axioms)


@pytest.mark.parametrize("path", sorted(EVERY_CONSTRUCT.glob("*.owl")), ids=lambda path: path.stem)
def test_a_file_saved_on_windows_gives_the_same_axioms(reference, path, tmp_path):
    (tmp_path / "a.owl").write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert set(from_source(tmp_path / "a.owl").axioms) == set(reference.axioms)


def test_an_rdflib_graph_is_a_source(reference, monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    graph = rdflib.Graph().parse(EVERY_CONSTRUCT / "rdf_xml.owl", format="xml")
    ontology = from_source(graph)
    assert set(ontology.axioms) == set(reference.axioms)
    assert "brick" not in ontology.names.prefixes


def test_an_owlready2_ontology_is_a_source_with_its_imports():
    import owlready2

    world = owlready2.World()
    core, main = world.get_ontology("https://example.org/core#"), world.get_ontology(E)
    with core:
        offer = type("Offer", (owlready2.Thing,), {})
        service = type("Service", (offer,), {})
    with main:
        type("Video", (service,), {})
    main.imported_ontologies.append(core)
    ontology = from_source(main)
    assert owl.SubClassOf(E + "Video", service.iri) in ontology.axioms
    assert owl.SubClassOf(service.iri, offer.iri) in ontology.axioms
    assert ontology.resolve(":Video") == E + "Video"


def test_rendered_class_axioms_parse_back(reference):
    frames = list(declarations(reference))
    for axiom in reference.axioms:
        if isinstance(axiom, owl.SubClassOf):
            text = render(axiom, reference.names.short).replace("SubClassOf", "SubClassOf:")

            document = read_document(f"Prefix: : <{ALL}> Ontology: Class: {text}".encode(), "t")
            assert read_ontology(frames + document.triples, {}).axioms == (axiom,)


def test_a_cardinality_needs_no_filler_before_and():
    body = "ObjectProperty: p Class: A SubClassOf: p max 1 and B or not C"
    limit = owl.Cardinality("max", 1, E + "p", owl.THING)
    expected = owl.Or((owl.And((E + "B", limit)), owl.Not(E + "C")))
    assert from_text(MANCHESTER % body).axioms == (owl.SubClassOf(E + "A", expected),)


@pytest.mark.parametrize(
    "text", [FUNCTIONAL % "SubClassOf(: owl:Thing)", MANCHESTER % "Class: : SubClassOf: owl:Thing"]
)
def test_empty_local_names_and_undeclared_standard_prefixes_work(text):
    assert from_text(text).axioms == (owl.SubClassOf(E, owl.THING),)


@pytest.mark.parametrize(
    ("base", "written", "iri"),
    [
        ("https://e.org/o", "#A", "https://e.org/o#A"),
        ("https://e.org/o", "/A", "https://e.org/o/A"),
        ("https://e.org/o/", "A", "https://e.org/o/A"),
        ("https://e.org/o#", "A", "https://e.org/o#A"),
    ],
)
def test_owl_xml_iris_are_relative_to_the_base_as_protege_writes_them(base, written, iri):
    text = OWL_XML % (base, f'<Declaration><Class IRI="{written}"/></Declaration>')
    assert from_text(text).classes == {iri}


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("\n", None, "is empty"),
        (FUNCTIONAL % "SubclassOf(:A :B)", 3, "Did you mean SubClassOf"),
        (FUNCTIONAL % "SubClassOf(:A)", 3, "takes a class, then a class"),
        (FUNCTIONAL % 'SubClassOf(:A "B")', 3, "Expected a class"),
        (FUNCTIONAL % "SubClassOf(:A ex:B)", 3, "prefix of 'ex:B'"),
        (FUNCTIONAL % "SubClassOf(:A :B", 4, "closes Ontology of line 2"),
        (MANCHESTER % "Class: A\nSubclassOf: B", 4, "Did you mean SubClassOf:"),
        (MANCHESTER % "Class: A\nSubClassOf: B and and", 4, "Expected a name"),
        (MANCHESTER % "Class: A\nRule: A(?x) -> B(?x)", 4, "has no frame"),
        (OWL_XML % (E, '\n<SubClassOf><Class IRI="A"/></SubClassOf>'), 3, "takes a class"),
        (OWL_XML % (E, "<SubClassOf>\n"), 3, "mismatched tag"),
    ],
)
def test_a_syntax_error_gives_the_file_and_line(text, line, message):
    with pytest.raises(InputError, match=message) as caught:
        from_text(text)
    assert (caught.value.place, caught.value.line) == ("test.owl", line)


def nested(syntax, depth):
    document, opening, innermost, closing = {
        "functional": (FUNCTIONAL % "SubClassOf(:A %s)", "ObjectComplementOf(", ":B", ")"),
        "manchester": (MANCHESTER % "Class: A SubClassOf: %s", "not (", "B", ")"),
        "owl_xml": (
            OWL_XML % (E, '<SubClassOf><Class IRI="A"/>%s</SubClassOf>'),
            *("<ObjectComplementOf>", '<Class IRI="B"/>', "</ObjectComplementOf>"),
        ),
    }[syntax]
    return document % (opening * depth + innermost + closing * depth)


@pytest.mark.parametrize("syntax", ["functional", "manchester", "owl_xml"])
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(syntax):
    (axiom,) = from_text(nested(syntax, 50)).axioms
    assert render(axiom, str).count("not ") == 50
    for depth in (51, 10_000):
        with pytest.raises(LimitError, match="limit of 50"):
            from_text(nested(syntax, depth))


def test_every_shared_ontology_opens_but_the_invalid_one(shared):
    folder = shared / "data" / "ontologies"
    paths = [p for p in sorted(folder.rglob("*.*")) if p.suffix != ".xml"]
    assert len(paths) > 20
    for path in paths:
        if path.name == "primer.ttl":
            with pytest.raises(InputError, match=r"primer\.ttl, line 84"):
                load([path])
        else:
            assert from_source(path).axioms, path
    primer = [from_source(folder / "owl2-primer" / f"primer.{end}") for end in ("ofn", "owx")]
    assert len(primer[0].axioms) == 65
    assert set(primer[0].axioms) == set(primer[1].axioms)


@pytest.mark.parametrize(
    ("name", "syntax"), [("pizza-functional.owl", "ofn"), ("pizza.omn", "omn")]
)
def test_another_parser_finds_the_same_axioms(shared, name, syntax):
    horned = pytest.importorskip("pyhornedowl")
    path = shared / "data" / "ontologies" / "pizza" / name
    theirs = horned.open_ontology_from_file(str(path), syntax).save_to_string("owx")
    assert set(from_text(theirs).axioms) == set(from_source(path).axioms)
