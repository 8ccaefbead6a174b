import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import owlready2
import pytest
import rdflib

from ontomine import Project
from ontomine.base.errors import InputError

BASKETS = "tea,milk\ntea,milk,<b>&jam\ntea\ncoffee,milk\n"


@pytest.fixture
def baskets(tmp_path):
    (tmp_path / "shop.basket").write_text(BASKETS)
    return tmp_path / "shop.basket"


@pytest.mark.parametrize(
    ("name", "concepts", "edges"),
    [("liveinwater", 19, 32), ("digits", 48, None), ("mushroom", 238_710, 1_370_991)],
)
def test_published_counts(shared, name, concepts, edges):
    table = Project().lattice(input=shared / "data" / "contexts" / f"{name}.cxt").to_arrow()
    assert len(table) == concepts
    assert edges in (None, len(table["parents"].combine_chunks().flatten()))


def test_a_plain_file_needs_no_project(cli, baskets, tmp_path):
    cli("implications", "--input", baskets, "--min-count", 1, "-o", tmp_path / "basis.json")
    rows = json.loads((tmp_path / "basis.json").read_text())
    assert {(*row["premise"], "→", *row["conclusion"]) for row in rows} == {
        ("<b>&jam", "→", "milk", "tea"),
        ("coffee", "→", "milk"),
    }


def test_a_written_cxt_file_gives_the_same_lattice(cli, baskets, tmp_path):
    cli("lattice", "--input", baskets, "-o", tmp_path / "shop.cxt")
    first, again = (Project().lattice(input=f).to_arrow() for f in (baskets, tmp_path / "shop.cxt"))
    assert first == again


def test_the_diagram_has_each_concept_and_edge_and_keeps_labels_as_text(cli, baskets, tmp_path):
    cli("lattice", "--input", baskets, "-o", tmp_path / "lattice.svg")
    svg = ElementTree.parse(tmp_path / "lattice.svg")
    table = Project().lattice(input=baskets).to_pandas()
    assert len(svg.findall("{*}g")) == len(table)
    assert len(svg.findall("{*}line")) == table.parents.map(len).sum()
    assert "<b>&jam" in [text.text for text in svg.findall(".//{*}text")]


def test_a_misspelt_attribute_gets_the_nearest(baskets):
    with pytest.raises(InputError, match="Did you mean milk"):
        Project().lattice(input=baskets, attributes="tea,mlik")


def test_sparql_sees_the_lattice(example):
    project = Project.open(example)
    table = project.lattice(attributes="features").to_pandas()
    edges = project.query(query="SELECT * { ?c a mine:Concept ; mine:parent/mine:count ?n }")
    assert len(edges.to_pandas()) == table.parents.map(len).sum() > 0
    assert (example / "results" / "lattice.svg").exists()


def test_without_disjunctions_only_behaviour_and_offers_are_left(example):
    project = Project.open(example)
    bare = project.lattice(disjunctions=False, order=False).to_arrow()
    assert bare == project.lattice(attributes="behaviour,offers", order=False).to_arrow()
    assert len(bare) < len(project.lattice(order=False).to_arrow())


def test_adopting_the_candidates_makes_the_whole_basis_entailed(example):
    before = Project.open(example).implications().to_pandas()
    assert before.entailed.any()
    assert not before.entailed.all()
    candidates = shutil.copy(example / "results" / "candidate-axioms.owl", example)
    supports = (
        rdflib.Graph().parse(candidates).objects(None, rdflib.URIRef("urn:ontomine:ns#support"))
    )
    assert len(list(supports)) == before.candidate.nunique()
    file = example / "ontomine.toml"
    file.write_text(
        file.read_text().replace('["ontology.ttl"', '["candidate-axioms.owl", "ontology.ttl"')
    )
    after = Project.open(example).implications().to_pandas()
    assert after.entailed.all()
    assert after[["premise", "conclusion", "count"]].equals(
        before[["premise", "conclusion", "count"]]
    )


@pytest.mark.skipif(not shutil.which("javac"), reason="the OWL API's checker needs a JDK")
def test_the_candidates_are_owl_2_dl_beside_the_ontology(example):
    table = Project.open(example).implications(min_support=0.02).to_pandas()
    assert table.candidate.str.contains("region = ").any()  # a class that only a run defines
    (jar,) = (Path(owlready2.__file__).parent / "pellet").glob("owlapi*.jar")
    checker = Path(__file__).parents[2] / "app" / "OwlApi.java"
    paths = [example / "ontology.ttl", example / "results" / "candidate-axioms.owl"]
    lines = subprocess.check_output(["java", "-cp", jar, checker, *paths], text=True).splitlines()
    assert [line for line in lines if line.startswith("violation")] == []
    assert lines.count("axiom\tcandidate-axioms.owl\tSubClassOf") == table.candidate.nunique()


@pytest.mark.parametrize("command", ["lattice", "implications"])
def test_only_a_support_that_was_not_given_is_raised_to_fit(cli, example, command):
    raised = cli(command, example, "--max-concepts", 500).err
    assert "The support is 0.2, as lower ones give over 500 concepts" in raised
    assert "with a count of 600 or more" in raised
    given = cli(command, example, "--max-concepts", 500, "--min-support", 0.05, status=2).err
    assert "more than 500 concepts" in given
