"""The validate command, as people use it."""

import csv

import pytest
import rdflib

from ontomine.shapes import files
from tests.shapes.support import EX, HEAD

SH = rdflib.SH
ONTOLOGY = """
:Subscriber a owl:Class . :Offer a owl:Class . :ByBehaviour rdfs:subClassOf :Subscriber .
:Plan a owl:Class ; rdfs:subClassOf :Offer . :Service a owl:Class ; rdfs:subClassOf :Offer .
:ByBehaviour a owl:Class .
:plan a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:range :Plan .
:service a owl:ObjectProperty ; rdfs:range :Service .
:age a owl:DatatypeProperty ; rdfs:range xsd:integer .
:price a owl:DatatypeProperty ; rdfs:range xsd:integer .
:Basic a :Plan ; :price 5 . :Max a :Plan . :Video a :Service . :Music a :Service .
:Adult a owl:Class ; rdfs:subClassOf :ByBehaviour ; owl:equivalentClass [ a owl:Restriction ;
    owl:onProperty :age ; owl:someValuesFrom [ a rdfs:Datatype ; owl:onDatatype xsd:integer ;
    owl:withRestrictions ( [ xsd:minInclusive 18 ] ) ] ] .
"""
SHAPES = """
:S sh:targetClass :Subscriber ; sh:property [ sh:path :service ; sh:class :Service ],
    [ sh:path :age ; sh:datatype xsd:integer ; sh:minInclusive 0 ; sh:message "No such age" ] .
"""
PROJECT = """ontology = ["ontology.ttl"]
shapes = ["shapes.ttl"]
[subscribers]
source = "may.csv"
class = ":Subscriber"
id = "id"
[signature]
behaviour = [":ByBehaviour"]
offers = [":Offer"]
"""


@pytest.fixture
def project(tmp_path):
    def write(rows, shapes=SHAPES):
        (tmp_path / "ontology.ttl").write_text(HEAD + ONTOLOGY)
        (tmp_path / "shapes.ttl").write_text(HEAD + shapes)
        (tmp_path / "ontomine.toml").write_text(PROJECT)
        lines = [f"s{n},{row}\n" for n, row in enumerate(rows)]
        (tmp_path / "may.csv").write_text("id,plan,service,age\n" + "".join(lines))
        return tmp_path

    return write


def rows_of(file):
    with file.open(newline="", encoding="utf-8") as opened:
        return list(csv.DictReader(opened))


def test_clean_data_conforms_with_its_focus_nodes_counted(project, cli):
    said = cli("validate", project(["Basic,Video,30"] * 3)).err
    assert "The data conforms." in said
    assert said.split()[-2:] == [":S", "3"]


def test_a_misspelt_service_is_shown_once_with_the_nearest_name(project, cli):
    folder = project(["Basic,Video,30", "Basic,Music|Vidoe,30"])
    said = cli("validate", folder, "-o", folder / "aside.csv", status=1).err
    assert said.count("Violation,") == 1
    assert "Did you mean" in said
    assert "may.csv, line 3, column service" in said
    (row,) = rows_of(folder / "aside.csv")
    assert (row["subscriber"], row["line"]) == ("s1", "3")
    assert "Video" in row["message"]


def test_many_rows_with_one_defect_are_one_group(project, cli):
    folder = project(["Basic,,-1"] * 5000 + ["Basic,,old", "Basic,,4"])
    said = cli("validate", folder, "-o", folder / "report.ttl", status=1).err
    assert said.count("Violation,") == 2
    assert "5,000 subscribers: No such age" in said
    assert "s0: -1 (may.csv, line 2, column age)" in said
    assert len(said.splitlines()) < 20
    report = rdflib.Graph().parse(folder / "report.ttl")
    assert len(set(report.objects(None, SH.focusNode))) == 5001


def test_shapes_in_a_mistyped_namespace_are_flagged(project, cli):
    shapes = SHAPES.replace(":Subscriber", "<http://example.org/x#Subscriber>")
    said = cli("validate", project(["Basic,,-1"], shapes)).err
    assert "conforms" not in said
    assert "The shape :S targets nothing" in said
    assert f"did you mean <{EX}Subscriber>?" in said


def test_a_mistyped_shacl_namespace_is_flagged(project, cli):
    shapes = "@prefix sh: <https://www.w3.org/ns/shacl#> .\n" + SHAPES
    said = cli("validate", project(["Basic,,-1"], shapes)).err
    assert "conforms" not in said
    assert "nothing was checked" in said


def test_a_misspelt_path_is_flagged(project, cli):
    said = cli("validate", project(["Basic,,-1"], SHAPES.replace(":age", ":aeg"))).err
    assert ":aeg, which the ontology lacks. Did you mean :age?" in said


def test_a_path_that_only_inference_would_fill_is_flagged(project, cli):
    folder = project(["Basic,Video,30"], SHAPES.replace(":service", ":holds"))
    with (folder / "ontology.ttl").open("a") as file:
        file.write(":holds a owl:ObjectProperty . :service rdfs:subPropertyOf :holds .")
    assert "no values of its own. Name :service" in cli("validate", folder).err


@pytest.mark.parametrize(
    ("shapes", "remark"),
    [
        (SHAPES, "0 set aside."),
        (SHAPES.replace(":Subscriber", ":Subscribr"), "some shapes checked nothing (see"),
        (SHAPES.replace(":age", ":aeg"), "some shapes checked nothing (see"),
        ("@prefix sh: <https://www.w3.org/ns/shacl#> .\n" + SHAPES, "checked nothing (see"),
        (":P sh:targetClass :Plan ; sh:path :price ; sh:minCount 1 .", "1 catalogue node with"),
    ],
)
def test_mining_mentions_what_sets_nobody_aside_but_is_wrong(shapes, remark, project, cli):
    assert remark in cli("mine", project(["Basic,Video,30"], shapes)).err


def test_an_inconsistent_subscriber_fails_and_is_in_the_report(project, cli):
    folder = project(["Basic|Max,,30", "Max,,30"])
    assert "1 set aside" in cli("validate", folder, "-o", folder / "report.ttl", status=1).err
    report = rdflib.Graph().parse(folder / "report.ttl")
    assert set(report.objects(None, SH.focusNode)) == {rdflib.URIRef(EX + "s0")}


def test_the_catalogue_is_validated_and_sets_nobody_aside(project, cli):
    shapes = ":P sh:targetClass :Plan ; sh:property [ sh:path :price ; sh:minCount 1 ] ."
    said = cli("validate", project(["Max,,30"], shapes), status=1).err
    assert "0 set aside. 1 catalogue node with a violation." in said
    assert "  :Max" in said


def test_a_warning_is_reported_and_does_not_fail(project, cli):
    shapes = SHAPES.replace("sh:message", "sh:severity sh:Warning ; sh:message")
    said = cli("validate", project(["Max,,-1"], shapes)).err
    assert "0 set aside" in said
    assert "Warning, 1 subscriber" in said


def test_a_range_does_not_make_its_own_violation_true(tmp_path, cli):
    (tmp_path / "data.ttl").write_text(HEAD + ONTOLOGY + ":s a :Subscriber ; :service :Vidoe .")
    (tmp_path / "shapes.ttl").write_text(HEAD + SHAPES)
    files = "--data", tmp_path / "data.ttl", "--shapes", tmp_path / "shapes.ttl"
    assert ":s: :Vidoe" in cli("validate", *files, status=1).err
    assert "together" in cli("validate", *files[:2], status=2).err


def test_streamed_data_keeps_its_literals_as_written(tmp_path, monkeypatch):
    data, shapes = tmp_path / "data.ttl", tmp_path / "shapes.ttl"
    data.write_text(
        HEAD + ':a a :Subscriber ; :age 007, "7"^^xsd:int . [] a :Subscriber ; :age -1 .'
    )
    shapes.write_text(HEAD + SHAPES)
    monkeypatch.setattr(files, "_STREAM_FROM", 0)
    report, names = files.validate_files(data, shapes)
    assert report.table(names).read_all()["value"].to_pylist() == ["7", "-1"]
