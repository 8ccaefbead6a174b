import json

import numpy as np
import pyshacl
import pytest
import rdflib

from ontomine import Project
from ontomine.base.errors import InputError
from ontomine.base.terms import MINE
from ontomine.ontology.vocabulary import vocabulary
from tests.conftest import ROOT
from tests.mining.guha.projects import flag, measure, project, task


def test_the_example_has_a_known_a_conflicting_and_a_new_rule(example, cli, tmp_path):
    summary = cli("guha", example, "-o", tmp_path / "rules.json").err
    rules = {rule["label"]: rule for rule in json.loads((tmp_path / "rules.json").read_text())}
    known = rules["hours of video(≥ 15) ⇒ Video streaming"]
    assert (known["status"], known["item"]) == ("known", "hours of video ↑⁺ Video streaming")
    wider = rules["days abroad(≥ 5) ⇒ Ties abroad"]
    assert (wider["consequence"], wider["atomic_rule"]) == ("logical", "days abroad(≥ 5) ⇒ Roaming")
    assert rules["months as a subscriber(≤ 11) ⇒ Phone insurance"]["status"] == "conflicting"
    assert rules["night data (GB)(≥ 8) ⇒ Free night data"]["status"] == "new"
    assert "contradicted  months as a subscriber ↑⁺ Phone insurance" in summary

    opened = Project.open(example)
    recounted = opened.query(
        query="""SELECT ?a (COUNT(?s) AS ?n) {
        ?rule mine:status mine:Conflicting ; mine:a ?a ; mine:antecedent ?left ;
            mine:succedent/mine:literal/mine:attribute ?feature .
        ?left rdfs:label "months as a subscriber(≤ 11)" . ?s a :Newcomer, ?feature } GROUP BY ?a"""
    )
    assert recounted.to_pandas().values.tolist() == [[231, 231]]
    assert {*opened.guha(keep="new,conflicting").to_pandas().status} == {"new", "conflicting"}

    mined = opened.mine(keep="all", max_length=1, premise="behaviour")
    statuses = mined.to_pandas().set_index("label").status
    assert statuses["Newcomer → Phone insurance"] == "conflicting"
    assert (
        statuses["Heavy video → Entertainment"]
        == statuses["Many calls → 500 minutes or more"]
        == "known"
    )
    assert statuses["Heavy night data → Free night data"] == "new"
    marked = mined.to_rdflib().subjects(
        rdflib.URIRef(MINE + "status"), rdflib.URIRef(MINE + "Known")
    )
    assert len(set(marked)) == (statuses == "known").sum()
    # The filters keep narrower rules, and the summary still judges each belief.
    summary = opened.mine().summary
    assert "supported     hours of video ↑⁺" in summary and "Newcomer → Phone insurance" in summary


def test_the_graph_conforms_to_its_shapes_in_the_declared_vocabulary(tmp_path):
    rng = np.random.default_rng(0)
    rows = {name: rng.integers(0, 2, 50) for name in ("A", "PFlag", "QFlag", "RFlag")}
    either = {"attributes": [":A", ":P"], "connective": "disjunction", "max_length": 2}
    quantifiers = {"chi_square": 0.99, "upper_critical_equivalence": 0.1}
    settings = task(either, [":Q"], quantifiers, condition={"attributes": [":R"], "sign": "both"})
    axioms = measure("A") + flag("P") + flag("Q") + flag("R") + ":A mine:influences :Q ."
    result = project(tmp_path, axioms, rows, guha={"t": settings}).guha()
    graph = result.to_rdflib()
    rules = set(graph.subjects(rdflib.RDF.type, rdflib.URIRef(MINE + "GuhaRule")))
    assert {*map(str, rules)} == {*result.to_pandas().rule} and len(rules) > 2
    used = {str(term) for triple in graph for term in triple if term.startswith(MINE)}
    assert MINE + "Disjunction" in used and used <= {subject for subject, _, _ in vocabulary()}
    conforms, _, report = pyshacl.validate(graph, shacl_graph=str(ROOT / "shapes" / "mine.ttl"))
    assert conforms, report


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ({}, "no GUHA task"),
        ({"t": task([":P"], [":Q"]), "u": task([":P"], [":Q"])}, "--task: t, u"),
        ({"a/b": task([":P"], [":Q"])}, "cannot name its results"),
        ({"t": task([":Pp"], [":Q"])}, r"\[guha.t\] antecedent: :Pp is not in the ontology"),
        ({"t": task([":P"], [":P"])}, "Give them different attributes"),
        ({"t": task([":unused"], [":Q"])}, "No column of the subscribers supplies :unused"),
        ({"t": task([":A"], [":Q"])}, "over 100 values.*bands"),
        (
            {"t": task([":P"], [":Q"], {"founded_implicaton": 1})},
            "Did you mean founded_implication",
        ),
        ({"t": task([":P"], [":Q"], {"alpha": 0.1})}, "Give a quantifier"),
        ({"t": task({"roles": ["offers"]}, [":Q"])}, "has no offers"),
    ],
)
def test_a_task_that_cannot_run_is_refused(tmp_path, tasks, message):
    rows = {"A": range(200), "PFlag": [1] * 200, "QFlag": [1] * 200}
    axioms = measure("A") + measure("unused") + flag("P") + flag("Q")
    with pytest.raises(InputError, match=message):
        project(tmp_path, axioms, rows, guha=tasks).guha()


def test_a_task_with_no_true_rule_gives_an_empty_table(tmp_path):
    rows, tasks = {"PFlag": [1, 0], "QFlag": [0, 1]}, {"t": task([":P"], [":Q"], {"base": 5})}
    axioms = flag("P") + flag("Q", "Feature") + ":P mine:raises :Q ."
    opened = project(tmp_path, axioms, rows, guha=tasks)
    result = opened.guha(keep="prime,significant")
    assert result.to_pandas().empty and "unsupported" in result.summary
    assert opened.mine().to_pandas().empty
