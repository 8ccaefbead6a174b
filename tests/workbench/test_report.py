"""report.html as a file, without a browser."""

import json
import re
from pathlib import Path

import pyarrow as pa
import pytest

from ontomine.base.terms import Names
from ontomine.project import Project
from ontomine.workbench import page, rules, views
from tests.query.graphs import write_project


def content(folder):
    text = (folder / "results" / "report.html").read_text("utf-8")
    return json.loads(re.search(r'id="content">(.*)</script>', text)[1])


def test_no_subscriber_is_named_unless_asked(tmp_path, cli):
    with (write_project(tmp_path, 200) / "subscribers.csv").open("a") as table:
        table.write("private-1,small,secretflix,,,1,,\nprivate-2,small,,confidential,,1,,\n")
    cli("run", tmp_path)
    text = (tmp_path / "results" / "report.html").read_text("utf-8")
    assert not re.search(r"private-|secretflix|confidential|\bs1\d\b", text)
    assert str(tmp_path) not in text
    validation = content(tmp_path)["validation"]
    assert (validation["setAside"], {c["count"] for c in validation["causes"]}) == (2, {1})

    cli("report", tmp_path, "--samples", "-o", tmp_path / "copy.html")
    text = (tmp_path / "copy.html").read_text("utf-8")
    assert all(word in text for word in ("private-1", "secretflix", "confidential"))


def test_the_report_follows_the_results_and_leaves_out_stale_ones(tmp_path):
    project = Project.open(write_project(tmp_path, 200))
    project.lattice()
    project.report()
    assert [view["name"] for view in content(tmp_path)["analyses"]] == ["lattice"]
    mined = project.mine(keep="all", min_confidence=0.1).to_pandas()
    project.report()
    assert content(tmp_path)["rules"]["count"] == list(mined["count"])

    write_project(tmp_path, 100)
    project.report()
    shown = content(tmp_path)
    assert (shown["analyses"], shown["rules"]["size"]) == ([], 100)
    assert "lattice.ttl" in shown["stale"]


def test_a_context_query_may_add_attributes_and_is_not_quoted(tmp_path):
    made = "?subscriber :speed 2e0 FILTER(?subscriber != :s11) BIND(:Fast AS ?attribute)"
    both = f"{{ ?subscriber mine:has ?attribute }} UNION {{ {made} }}"
    query = f"SELECT ?subscriber ?attribute {{ {both} }}"
    Project.open(write_project(tmp_path, 200)).run(query=query)
    shown = content(tmp_path)
    assert ":Fast" in [attribute["term"] for attribute in shown["rules"]["attributes"]]
    assert "s11" not in json.dumps(shown)


def test_a_cut_list_keeps_its_total(tmp_path, monkeypatch):
    monkeypatch.setattr(rules, "MOST_RULES", 3)
    project = Project.open(write_project(tmp_path))
    total = len(project.mine(keep="all", min_confidence=0.1).to_pandas())
    project.report()
    shown = content(tmp_path)["rules"]
    assert (len(shown["count"]), shown["total"]) == (3, total)


def test_a_project_of_events_alone_has_a_report(example):
    events = {"source": "events.csv", "subscriber": "subscriber", "item": "item", "time": "time"}
    project = Project(folder=example, results=example / "results", events=events)
    project.sequences()
    project.report()
    assert [view["name"] for view in content(example)["analyses"]] == ["sequences"]


def test_a_table_has_labels_for_terms_and_json_for_every_number():
    names = Names({"": "urn:x:"}, {"urn:x:a": "Apple"})
    table = pa.table({"t": [[":a", "at 10:30"], None], "n": [float("inf"), float("nan")]})
    assert views.table_content("", table, names)["columns"] == [
        ["t", [["Apple", "at 10:30"], None]],
        ["n", ["Infinity", None]],
    ]


@pytest.mark.parametrize("word", ["dbpedia.org/sparql", "lov.linkeddata", "<script", "</script"])
def test_the_editor_has_no_endpoint_of_its_own_and_can_be_inlined(word):
    assert word not in (Path(page.__file__).parent / "yasqe" / "yasqe.min.js").read_text("utf-8")
