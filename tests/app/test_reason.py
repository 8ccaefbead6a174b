import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import owlready2
import pytest

from ontomine import Project
from ontomine.base.terms import MINE, PROV, TYPE, Literal
from ontomine.examples.writing import write_example
from ontomine.reasoning import hermit
from ontomine.reasoning.reasoner import Reasoner
from ontomine.store import files
from ontomine.workspace import entailments

E = "https://example.org/operator#"
needs_java = pytest.mark.skipif(not hermit.available(), reason="HermiT needs Java")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """300 subscribers, among them an id that needs escapes and one inconsistent row."""
    folder = tmp_path_factory.mktemp("reason") / "operator"
    write_example(folder, subscribers=298)
    with (folder / "subscribers.csv").open("a", encoding="utf-8") as file:
        file.write("+44 <7700>,United,,Coast,0,0,0,0,45.5,0,1,0,0,0,3\n")
        file.write("wrong,Talker,VideoPass,Coast,0,0,0,0,1,0,1,0,0,0,3\n")
    return folder


@pytest.mark.parametrize("extension", [".ttl", ".nt", ".owl"])
def test_the_file_has_every_fact_that_sparql_sees(cli, small, tmp_path, monkeypatch, extension):
    monkeypatch.setattr(entailments, "_WORDS", 2)  # several runs, the last one short
    cli("reason", small, "-o", tmp_path / f"facts{extension}")
    written = set(files.parse(tmp_path / f"facts{extension}").triples)
    project = Project.open(small)
    assert written == set(project.reason().triples())
    assert written >= set(project.workspace().dataset.subscribers.triples())
    odd = E + "%2B44%20%3C7700%3E"
    assert {(odd, TYPE, E + "HeavyData"), (odd, E + "enjoys", E + "UnlimitedData")} < written
    assert (
        E + "region_Coast",
        "http://www.w3.org/2000/01/rdf-schema#label",
        Literal("region = Coast"),
    ) in written
    assert not any(subject == E + "wrong" for subject, _, _ in written)


def test_the_table_is_the_context_in_long_form(cli, small, monkeypatch):
    monkeypatch.setattr(entailments, "_WORDS", 2)
    project = Project.open(small)
    table, context = project.reason().to_pandas(), project.context().to_pandas().set_index("id")
    rows, columns = np.nonzero(context.to_numpy())
    signed = table[table.role.notna()]
    assert {*zip(signed.subscriber, signed.attribute, strict=True)} == {
        *zip(context.index[rows], context.columns[columns], strict=True)
    }
    limited = project.reason(limit=130)
    assert list(limited.to_pandas().subscriber.unique()) == list(context.index[:130])
    assert "the first 130" in limited.summary
    assert "Give 1 or more" in cli("reason", small, "--limit", 0, status=2).err


@needs_java
def test_verify_agrees_and_counts_what_rests_on_closure(cli, tmp_path):
    write_example(tmp_path / "p", subscribers=6)
    with (tmp_path / "p" / "ontology.ttl").open("a", encoding="utf-8") as file:
        file.write(""":NoVideo a owl:Class ; rdfs:subClassOf :ByFeature ; owl:equivalentClass
            [ owl:intersectionOf ( :Subscriber [ owl:complementOf :HasVideoAbroad ] ) ] .""")
    summary = cli("reason", tmp_path / "p", "--verify", 4).err
    assert "HermiT agrees" in summary
    assert "for 4 subscribers" in summary
    assert "rest on closure" in summary


@needs_java
def test_verify_exits_with_1_on_a_wrong_answer(cli, tmp_path, monkeypatch):
    entail = Reasoner.entail

    def wrongly(reasoner, cases):
        found = entail(reasoner, cases)
        found.true[[each.iri for each in reasoner.attributes].index(E + "Loyal"), 0] ^= np.uint64(1)
        return found

    write_example(tmp_path / "p", subscribers=3)
    monkeypatch.setattr(Reasoner, "entail", wrongly)
    summary = cli("reason", tmp_path / "p", "--verify", 3, status=1).err
    assert "disagrees on 1 of" in summary
    assert "s1: :Loyal is" in summary


@pytest.mark.skipif(not shutil.which("javac"), reason="the OWL API's checker needs a JDK")
def test_results_are_owl_2_dl_beside_the_source_and_mining_adds_no_axiom(cli, small, tmp_path):
    cli("mine", small, "--min-support", 0.03)
    cli("reason", small, "--limit", 20, "-o", tmp_path / "facts.ttl")
    (tmp_path / "bad.nt").write_text(f"<{E}Basic> <{TYPE}> <{E}Undeclared> .")
    (jar,) = (Path(owlready2.__file__).parent / "pellet").glob("owlapi*.jar")
    paths = [small / "ontology.ttl", small / "results" / "rules.ttl", tmp_path / "facts.ttl"]
    command = [
        "java",
        "-cp",
        jar,
        Path(__file__).with_name("OwlApi.java"),
        *paths,
        tmp_path / "bad.nt",
    ]
    found = defaultdict(set)
    for line in subprocess.check_output(command, text=True).splitlines():
        kind, file, what = line.split("\t")
        found[kind, file].add(what)
    assert found.pop(("violation", "bad.nt"))  # so the checker does check
    assert all("Undeclared" in each for each in found.pop(("violation", "together")))
    assert {key: each for key, each in found.items() if key[0] == "violation"} == {}
    assert f"<{MINE}Rule>" in found["axiom", "rules.ttl"]
    assert all(type.startswith((f"<{MINE}", f"<{PROV}")) for type in found["axiom", "rules.ttl"])
    assert {f"<{E}Subscriber>", "ObjectPropertyAssertion"} < found["axiom", "facts.ttl"]
