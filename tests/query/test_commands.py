import json
import re
from collections import defaultdict
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pyoxigraph as ox
import pytest

from ontomine.base.errors import InputError
from ontomine.base.terms import Names
from ontomine.cases.baskets import read_context
from ontomine.examples.writing import write_example
from ontomine.project import Project
from ontomine.query import reach
from ontomine.query.context import default_query, formal_context
from ontomine.query.context_files import context_table
from ontomine.query.parser import parse
from ontomine.query.syntax import Prologue
from tests.query.graphs import NS, Oracle, comparable, write_project

MANUAL = (Path(__file__).parents[2] / "docs" / "sparql.md").read_text("utf-8")
COOKBOOK = dict(re.findall(r"### ([^\n]*).*?```sparql\n(.*?)```", MANUAL, re.DOTALL))
DOCUMENTED = re.findall(r"```sparql\n(SELECT \?subscriber \?attribute.*?)```", MANUAL, re.DOTALL)


def edited(extra):
    return default_query().replace("?role }", f"?role . {extra} }}")


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("operator") / "project"
    write_example(folder, 1200)
    return Project.open(folder)


@pytest.fixture(scope="module")
def exported(operator):
    quads = (piece.encode() for piece in operator.export().pieces())
    return Oracle(quads, operator.workspace().names.prefixes)


def test_the_cookbook_has_a_dozen_questions():
    assert len(COOKBOOK) >= 12


@pytest.mark.parametrize("question", COOKBOOK)
def test_the_cookbook_equals_oxigraph(operator, exported, question, tmp_path):
    text = COOKBOOK[question]
    file = tmp_path / ("answer.nt" if "CONSTRUCT" in text else "answer.tsv")
    result = operator.query(query=text)
    result.write(file)
    if "CONSTRUCT" in text:
        ours = (quad.triple for quad in ox.parse(path=file))
    else:
        ours = ox.parse_query_results(path=file)
    assert comparable(ours, True) == comparable(exported.query(text), True)
    assert len(result.to_pandas()) > 0


def test_sparql_recounts_every_rule(operator):
    counts = operator.query(query=COOKBOOK["Do the stored counts match the data?"]).to_pandas()
    assert len(counts) == len(operator.mine().to_pandas())
    assert counts.stored.tolist() == counts.recounted.tolist()


def cells(context, names):
    rows = context_table(context, names).read_all().to_pylist()
    return {
        context.naming.iri(row["id"]): {names.expand(name) for name in row if row[name] is True}
        for row in rows
    }


def answered(oracle, text):
    found = defaultdict(set)
    for row in oracle.query(text):
        found[row["subscriber"].value] |= {row["attribute"].value} if row["attribute"] else set()
    return found


@pytest.mark.parametrize(
    "text",
    [
        edited("?subscriber a :RegularData"),
        edited("?subscriber :dataGb ?gb FILTER(?gb < 12.5)"),
        edited("VALUES ?attribute { :HeavyNightData :HasFreeNightData :HeavyVideo :HasVideo }"),
        DOCUMENTED[1],
    ],
    ids=["class", "value", "attributes", "bind"],
)
def test_an_edited_context_equals_oxigraph_and_changes_the_rules(operator, exported, text):
    work = operator.workspace()
    assert cells(work.context(text), work.names) == answered(exported, text)
    usual, changed = operator.mine().to_pandas(), operator.mine(query=text).to_pandas()
    assert len(changed) > 0
    assert changed[["conclusion", "count"]].to_dict() != usual[["conclusion", "count"]].to_dict()


def test_the_default_context_is_the_answer_to_the_documented_query(operator, exported):
    work = operator.workspace()
    assert cells(work.context(), work.names) == answered(exported, DOCUMENTED[0])
    assert work.context(DOCUMENTED[0]).identity == work.context().identity


@pytest.mark.parametrize(
    "where",
    [
        "?subscriber a :Subscriber OPTIONAL { ?subscriber mine:has ?attribute, :Talker }",
        "?subscriber a :Spender, ?attribute",
        "?subscriber !:fee 7 ; mine:has ?attribute",
        "?subscriber mine:has ?attribute ; :friend/:hasPlan :small",
        "?subscriber mine:has ?attribute ; :hasPlan ?plan FILTER(?attribute != ?plan)",
        "?subscriber mine:has ?attribute, :Talker . ?attribute mine:role mine:Offer",
    ],
)
def test_contexts_over_several_blocks(dataset, oracle, where):
    text = f"SELECT ?subscriber ?attribute {{ {where} }}"
    assert cells(formal_context(dataset, text), dataset.names) == answered(oracle, text)


def test_a_literal_is_an_attribute_with_that_label(dataset):
    context = formal_context(dataset, "SELECT * { ?subscriber :tag ?attribute }")
    assert {attribute.label for attribute in context.attributes} == {"new", "Vip", "a b", "x\ty"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT ?s { ?s a :Talker }", "has to SELECT"),
        ("SELECT * { ?subscriber mine:recommended ?attribute }", "cannot rest on them"),
        ("SELECT * { ?subscriber :fee ?attribute }", "not a subscriber"),
        ("SELECT * { ?subscriber :calls 99 ; mine:has ?attribute }", "no attribute"),
        ("SELECT * { ?subscriber mine:has ?attribute MINUS { ?subscriber a :Taker } }", ":Talker"),
        ("SELECT * { ?subscriber a :Subscriber BIND(:Talker AS ?attribute) }", "of its own"),
    ],
)
def test_a_context_query_that_cannot_be_right_is_refused(dataset, text, message):
    with pytest.raises(InputError, match=message):
        formal_context(dataset, text)


def test_every_context_format_has_the_same_cells(tmp_path, cli):
    write_project(tmp_path, 5000)
    for extension in ("parquet", "csv", "json", "cxt", "basket"):
        cli("context", tmp_path, "-o", tmp_path / f"out.{extension}")
    rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
    expected = [{name for name in row if row[name] is True} for row in rows]
    assert len(rows) == 5000
    assert json.loads((tmp_path / "out.json").read_text("utf-8")) == rows
    frame = pd.read_csv(tmp_path / "out.csv").drop(columns="id")
    assert [set(frame.columns[row]) for row in frame.to_numpy()] == expected
    for extension in ("cxt", "basket"):
        context = read_context(tmp_path / f"out.{extension}")
        labels = {attribute.iri: attribute.label for attribute in context.attributes}
        assert [set(map(labels.get, row)) for row in cells(context, Names()).values()] == expected


def test_query_writes_w3c_formats_and_prints_a_table(tmp_path, cli):
    write_project(tmp_path)
    (tmp_path / "plans.rq").write_text("SELECT * { ?plan a :Plan ; :fee ?fee } ORDER BY ?fee")
    ask = ("query", tmp_path, "--query", tmp_path / "plans.rq")
    assert cli(*ask).out.split() == ["fee", "plan", "1.5", ":small", "3", ":large"]
    cli(*ask, "-o", tmp_path / "a.csv")
    cli(*ask, "-o", tmp_path / "a.json")
    assert (
        tmp_path / "a.csv"
    ).read_bytes() == f"fee,plan\r\n1.5,{NS}small\r\n3,{NS}large\r\n".encode()
    first = json.loads((tmp_path / "a.json").read_text())["results"]["bindings"][0]
    assert first["plan"] == {"type": "uri", "value": NS + "small"}
    assert cli("query", tmp_path, "--query", "ASK { :s1 a :Plan }").out == "false\n"
    assert (
        "Did you mean :hasPlan?" in cli("query", tmp_path, "--query", "ASK { :s1 :hasplan [] }").err
    )
    assert not list((tmp_path / "results").rglob("rules.ttl"))
    (tmp_path / "plans.rq").write_text("SELECT *\n{ ?plan }")
    assert "plans.rq, line 2" in cli(*ask, status=2).err


def test_frames_have_prefixed_names_and_typed_columns(tmp_path):
    project = Project.open(write_project(tmp_path))
    text = (
        "SELECT * { ?s :hasPlan ?plan ; :fee ?fee ; :calls ?calls OPTIONAL { ?s :since ?since } }"
    )
    frame = project.query(query=text).to_pandas()
    assert set(frame.plan) == {":small", ":large"}
    assert [frame[name].dtype.kind for name in ("fee", "calls", "since")] == ["f", "i", "M"]
    assert len(project.query(query="DESCRIBE :films").to_rdflib()) >= 4


def test_a_project_without_subscribers_can_be_queried(tmp_path):
    project = Project(ontology=[write_project(tmp_path) / "ontology.ttl"])
    plans = project.query(query="SELECT ?p { ?p a/rdfs:subClassOf* :Plan } ORDER BY ?p")
    assert plans.to_pandas().p.tolist() == [":large", ":small", ":unsold"]


def test_export_is_the_same_to_a_file_or_piped(tmp_path, cli):
    write_project(tmp_path)
    cli("export", tmp_path, "-o", tmp_path / "all.nq")
    written = (tmp_path / "all.nq").read_bytes()
    assert written.decode() == cli("export", tmp_path).out
    assert f"<{NS}s1> <{NS}holds> ".encode() in written


@pytest.mark.parametrize(
    ("where", "rules", "recommendations"),
    [
        ("?s a :Talker ; mine:has ?a . ?a rdfs:label ?l", False, False),
        ("?p a :Plan OPTIONAL { ?p rdfs:label ?l }", False, False),
        ("?r a mine:Rule ; mine:conclusion/rdfs:label ?l", True, False),
        ("?r a mine:ScoringRule ; mine:premise ?p", False, True),
        ("?s mine:recommended ?o", False, True),
        (":s1 ?p ?o", False, True),
        ("?r mine:premise ?p", True, True),
        ("?s a :Talker FILTER EXISTS { ?x rdfs:label ?l }", True, True),
    ],
)
def test_only_results_that_a_query_can_see_are_computed(where, rules, recommendations):
    query = parse(f"ASK {{ {where} }}", Prologue({**Names().prefixes, "": NS}))
    assert (reach.sees_rules(query), reach.sees_recommendations(query)) == (rules, recommendations)


def test_the_context_of_the_workload_equals_its_generators(workload, tmp_path, cli):
    cli("context", workload, "--results", tmp_path / "results", "-o", tmp_path / "context.parquet")
    work = Project.open(workload, tmp_path / "results").workspace()
    groups = [work.names.short(a.iri) for a in work.signature.attributes if a.role == "Group"]
    frame = pd.read_parquet(tmp_path / "context.parquet").set_index("id").drop(columns=groups)
    names = frame.columns.str.removeprefix(":").to_numpy()
    baskets = (workload / "subscribers.basket").read_text().splitlines()
    assert frame.index.tolist() == [f"s{number}" for number in range(len(baskets))]
    assert [set(names[row]) for row in frame.to_numpy()] == [set(b.split(",")) for b in baskets]
