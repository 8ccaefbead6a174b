"""After an edit, only what depends on it is computed again, and nothing stale is served."""

import re

import pytest

from ontomine import Project
from ontomine.examples.writing import write_example

MINING = {"search", "rules", "report"}
EVERYTHING = {"scales", "population", "scoring", "recommendations", *MINING}
EDITS = {
    "comment": ("ontology.ttl", "One SIM card", "A SIM card", set()),
    "layout": ("ontology.ttl", r"\n\n", "\n# a note\n\n", set()),
    "threshold": ("ontomine.toml", "min_confidence = 0.5", "min_confidence = 0.7", MINING),
    "price": ("ontology.ttl", r"mine:profit (\d)", r"mine:profit 1\1", MINING),
    "events": ("events.csv", r"(:\d\d),1\b", r"\1,2", MINING),
    "axiom": ("ontology.ttl", r"minInclusive (\d+) ", r"minInclusive 1\1 ", EVERYTHING),
    "shape": ("shapes.ttl", "sh:minInclusive 0", "sh:minExclusive -1", EVERYTHING),
    "cell": ("subscribers.csv", r"\ns1,", "\nfirst,", EVERYTHING),
}
RULES = "SELECT * { ?rule a mine:Rule ; mine:count ?n ; mine:uGain ?gain } ORDER BY ?rule"
FILES = ("rules.ttl", "scoring-rules.ttl", "recommendations.parquet", "report.html")


def entries(folder):
    return {entry.name for entry in (folder / "results" / ".ontomine" / "entries").iterdir()}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_gives_the_results_of_a_fresh_run(edit, tmp_path):
    folder, (name, old, new, computed) = tmp_path / "operator", EDITS[edit]
    write_example(folder, 400)
    project = Project.open(folder)
    project.run()
    before = entries(folder)
    text, edits = re.subn(
        old, new, (folder / name).read_text("utf-8"), count=0 if edit in ("price", "events") else 1
    )
    assert edits
    (folder / name).write_text(text, "utf-8")

    fresh = Project.open(folder, tmp_path / "fresh")
    fresh.run()
    if edit != "threshold":  # the rules are then still true, and say which thresholds they have
        assert project.query(query=RULES).to_arrow() == fresh.query(query=RULES).to_arrow()
    project.run()
    assert {entry.rpartition("-")[0] for entry in entries(folder) - before} == computed
    for file in FILES:
        assert (folder / "results" / file).read_bytes() == (tmp_path / "fresh" / file).read_bytes()
