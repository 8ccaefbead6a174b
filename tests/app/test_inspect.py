import csv
import json

import pytest

from ontomine import Project

E = "https://example.org/operator#"
SOME = "[ a owl:Restriction ; owl:onProperty :%s ; owl:someValuesFrom :%s ]"
VALUE = "[ a owl:Restriction ; owl:onProperty :%s ; owl:hasValue :%s ]"


def edit(example, added):
    """Adds to the ontology, and returns the file as it was."""
    file, old = example / "ontology.ttl", example / "old.ttl"
    old.write_text(file.read_text("utf-8"), "utf-8")
    file.write_text(file.read_text("utf-8") + added, "utf-8")
    return old


def as_json(cli, folder, *options):
    cli("inspect", folder, *options, "-o", folder / "out.json")
    return json.loads((folder / "out.json").read_text("utf-8"))


def test_the_example_has_its_projections_and_a_feature_of_two_offers(cli, example):
    found = as_json(cli, example)
    assert E + "HasVideo" in found["classes"]
    assert found["projections"][E + "BorderPass"] == [E + "HasRoaming", E + "WantsTiesAbroad"]
    assert list(found["combined"]) == [E + "HasVideoAbroad"]
    assert (found["unprovided"], found["impossible"], found["beyond"]) == ([], {}, [])
    assert "Border Pass    Roaming, Ties abroad" in cli("inspect", example).out
    frame = Project.open(example).inspect().to_pandas().set_index("offer")
    assert frame.projection[":Hotspot"] == [":HasTethering"]
    assert list(frame.index[frame.withdrawn]) == [":Classic"]


def test_what_nobody_can_have_comes_with_its_axioms(cli, example):
    edit(example, f"""
        :HasFax a owl:Class ; rdfs:subClassOf :ByFeature .
        :Odd a owl:Class ; rdfs:subClassOf :VoicePlan, :BundlePlan .
        {VALUE % ("hasService", "Hotspot")} owl:disjointWith :HasTethering .
        :code a owl:DatatypeProperty . :Shop a owl:Class ; owl:hasKey ( :code ) .""")  # fmt: skip
    found = as_json(cli, example)
    assert found["unprovided"] == [E + "HasFax"]
    assert found["beyond"] == [":Shop HasKey :code"]
    assert {iri: len(axioms) for iri, axioms in found["impossible"].items()} == {
        E + "Odd": 3,
        E + "Hotspot": 5,
    }
    assert "Odd SubClassOf 'Voice plan'" in cli("inspect", example).out


@pytest.mark.parametrize("command", ["inspect", "reason"])
def test_an_inconsistent_ontology_stops_with_a_minimal_set_of_axioms(cli, example, command):
    edit(example, ":Talker a :BundlePlan .")
    first, *axioms = cli(command, example, status=2).err.strip().splitlines()
    assert "inconsistent" in first
    assert sorted(line.strip() for line in axioms) == [
        "Plan DisjointUnionOf 'Bundle plan', 'Data-only plan', 'Voice plan'",
        "Talker Type 'Bundle plan'",
        "Talker Type 'Voice plan'",
    ]


def test_a_file_needs_no_project(cli, example, tmp_path):
    old = edit(example, ":Basic :provides :Video .")
    file = example / "ontology.ttl"
    found = as_json(cli, tmp_path, "--ontology", file, "--against", old)
    assert found["changes"]["axioms_added"] == [":Basic :provides :Video"]
    assert "same axioms" in cli("inspect", tmp_path, "--ontology", old, "--against", old).out
    assert "no such file" in cli("inspect", example, "--against", "gone.ttl", status=2).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["operator", "out.json"]


def test_an_edit_is_counted_as_the_table_and_two_contexts_say(cli, example):
    before = Project.open(example).context().to_pandas().set_index("id")
    old = edit(example, f"""
        :Smart10 :provides :Music .
        {VALUE % ("hasPlan", "Campus")} owl:disjointWith {SOME % ("hasService", "CareService")} .
    """)  # fmt: skip
    after = Project.open(example).context().to_pandas().set_index("id")
    changes = as_json(cli, example, "--against", old)["changes"]
    with (example / "subscribers.csv").open(encoding="utf-8") as file:
        campus = [row["hasService"] for row in csv.DictReader(file) if row["hasPlan"] == "Campus"]
    cared_for = sum("PhoneCare" in services or "CloudVault" in services for services in campus)
    assert changes["become_inconsistent"] == cared_for == len(before) - len(after) > 0
    assert changes["compared"] == len(after)
    gained = (after & ~before.loc[after.index]).sum()
    expected = {E + name[1:]: count for name, count in gained.items() if count}
    found = {iri: counts["gained"] for iri, counts in changes["attributes"].items()}
    assert found.pop(E + "ByInterest") > 0
    assert found.pop(E + "ByFeature", 0) == 0
    assert found == expected
    assert changes["projections"] == {
        E + "Smart10": {"gained": [E + "HasMusic", E + "WantsEntertainment"], "lost": []}
    }


def test_a_removed_offer_sets_its_holders_aside(cli, example):
    holders = Project.open(example).context().to_pandas()[":BorderPass"].sum()
    old = edit(example, "")
    text = old.read_text("utf-8").replace(":BorderPass a", ":EdgePass a")
    (example / "ontology.ttl").write_text(text.replace("Border Pass", "Edge Pass"), "utf-8")
    out = cli("inspect", example, "--against", old).out
    assert "Border Pass (removed)" in out
    assert "Edge Pass (new)" in out
    assert f"Set aside now by a shape or an unknown name: {holders}," in out


def test_the_old_file_takes_the_place_of_the_one_with_its_iri(cli, example):
    old = edit(example, ":Basic :provides :Video .")
    (example / "more.ttl").write_text(f"<{E}Talker> <{E}provides> <{E}Music> .")
    project = example / "ontomine.toml"
    project.write_text(project.read_text().replace('["ontology', '["more.ttl", "ontology'))
    changes = as_json(cli, example, "--against", old)["changes"]
    assert (len(changes["axioms_added"]), changes["axioms_removed"]) == (1, [])
    refused = cli("inspect", example, "--against", example / "more.ttl", status=2)
    assert "several ontology files" in refused.err
