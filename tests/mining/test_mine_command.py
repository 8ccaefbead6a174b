"""`mine` on projects and plain files, as users run it."""

import json
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
import rdflib

from ontomine import Project
from ontomine.base.errors import InputError
from ontomine.commands.mine import published_rules
from ontomine.mining import filters, itemsets, rdf, verdicts
from ontomine.mining.rules import mine
from ontomine.mining.settings import MiningSettings
from ontomine.mining.summary import summary
from ontomine.ontology.vocabulary import as_owl, vocabulary
from ontomine.store import files as rdf_files
from ontomine.store.embedded import graph_name

NS = "https://example.org/t#"
MINE = rdflib.Namespace("urn:ontomine:ns#")


def some(property, filler):
    return f"[ a owl:Restriction ; owl:onProperty :{property} ; owl:someValuesFrom {filler} ]"


def value(property, individual):
    return f"[ a owl:Restriction ; owl:onProperty :{property} ; owl:hasValue :{individual} ]"


def over(property, bound):
    facet = f"owl:onDatatype xsd:integer ; owl:withRestrictions ( [ xsd:minInclusive {bound} ] )"
    return some(property, f"[ a rdfs:Datatype ; {facet} ]")


def defined(name, root, definition):
    return f":{name} a owl:Class ; rdfs:subClassOf :{root} ; owl:equivalentClass {definition} ."


ONTOLOGY = f"""
@prefix : <{NS}> . @prefix mine: <urn:ontomine:ns#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Subscriber a owl:Class . :Offer a owl:Class . :Benefit a owl:Class .
:Behaviour a owl:Class ; rdfs:subClassOf :Subscriber .
:Feature a owl:Class ; rdfs:subClassOf :Subscriber .
:Plan a owl:Class ; rdfs:subClassOf :Offer . :Service a owl:Class ; rdfs:subClassOf :Offer .
:holds a owl:ObjectProperty . :gives a owl:ObjectProperty .
:plan a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:subPropertyOf :holds ; rdfs:range :Plan .
:service a owl:ObjectProperty ; rdfs:subPropertyOf :holds ; rdfs:range :Service .
:usage a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range xsd:integer .
:bill a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range xsd:integer .
:data a :Benefit . :video a :Benefit .
:Unlimited a :Plan ; :gives :data ; mine:profit 10 ; mine:loss 2 .
:United a :Plan ; :gives :data ; mine:profit 6 .
:Online a :Plan ; :gives :data ; mine:profit 4 .
:Basic a :Plan ; mine:profit 2 .
:Voice a :Plan ; mine:profit 1 .
:Films a :Service ; :gives :video ; mine:profit 3 ; mine:loss 1 .
{value("plan", "Voice")} owl:disjointWith {value("service", "Films")} .
{defined("Heavy", "Behaviour", over("usage", 50))}
{defined("VeryHeavy", "Behaviour", over("usage", 90))}
{defined("BigBill", "Behaviour", over("bill", 40))}
{defined("HasData", "Feature", some("holds", value("gives", "data")))}
{defined("HasVideo", "Feature", some("holds", value("gives", "video")))}
{defined("HasBoth", "Feature", "[ a owl:Class ; owl:intersectionOf ( :HasData :HasVideo ) ]")}
:Heavy rdfs:label "=Heavy \\"night\\"\\n<script>" .
"""
PRICES = {"Unlimited": 50, "United": 45, "Online": 40, "Basic": 15, "Voice": 10}


def project(folder, rows, ontology=ONTOLOGY):
    """From (usage, plan, service) rows. The bill is the sum of the prices."""
    frame = pd.DataFrame(rows, columns=["usage", "plan", "service"])
    frame["bill"] = frame["plan"].map(PRICES) + 7 * (frame["service"] != "")
    (folder / "ontology.ttl").write_text(ontology)
    return Project(
        folder=folder,
        results=folder / "results",
        ontology=["ontology.ttl"],
        subscribers={"source": frame.reset_index(names="id"), "class": ":Subscriber", "id": "id"},
        signature={"behaviour": [":Behaviour"], "offers": [":Offer"], "features": [":Feature"]},
    )


@pytest.fixture(scope="module")
def rows():
    """Heavy users tend to have unlimited data, and films where their plan allows them."""
    rng, rows = np.random.default_rng(0), []
    for usage in rng.integers(100, size=3000).tolist():
        heavy = usage >= 50
        odds = [0.38, 0.28, 0.19, 0.03, 0.12] if heavy else [0.05, 0.05, 0.05, 0.45, 0.4]
        plan = rng.choice(list(PRICES), p=odds)
        films = plan != "Voice" and rng.random() < (0.7 if heavy else 0.1)
        rows.append((usage, str(plan), "Films" if films else ""))
    return rows


@pytest.fixture(scope="module")
def operator(rows, tmp_path_factory):
    return project(tmp_path_factory.mktemp("operator"), rows)


def by_sides(result):
    return {(*r["premise"], r["conclusion"]): r for r in result.to_arrow().to_pylist()}


def test_a_feature_gathers_offers_that_are_each_too_weak(tmp_path):
    heavy = [(60, plan, "") for plan in ("Unlimited", "Unlimited", "United", "Online", "Basic")]
    small = project(tmp_path, heavy + [(1, plan, "") for plan in ["Basic"] * 4 + ["Online"]])
    rules = by_sides(small.mine(keep="all", min_confidence=0))
    for conclusion, expected in {
        ":Unlimited": (0.2, 0.4, 2), ":United": (0.1, 0.2, 2),
        ":Online": (0.1, 0.2, 1), ":HasData": (0.4, 0.8, 1.6),
    }.items():  # fmt: skip
        rule = rules[":Heavy", conclusion]
        assert (rule["support"], rule["confidence"], rule["lift"]) == expected
    assert rules[":Heavy", ":HasData"]["offers"] == [":Online", ":United", ":Unlimited"]
    summary = small.mine(keep="all", premise="behaviour", conclusion="features").summary
    assert "80.0%" in summary and "best single offer 40.0% (Unlimited)" in summary


@pytest.mark.parametrize(
    ("premise", "conclusion", "reason", "words"),
    [
        ("Heavy", "HasData", None, "Kept"),
        ("Unlimited", "HasData", "entailed", "axioms entail it"),
        ("Films Online", "HasBoth", "entailed", "axioms entail it"),
        ("BigBill", "HasData", "leakage", "variance of bill"),
        ("Heavy VeryHeavy", "HasData", "redundant", "VeryHeavy entails"),
        ("VeryHeavy", "HasData", "insignificant", "among the others with =Heavy"),
        ("Heavy", "Service", "echo", "echoes"),
    ],
)
def test_each_filter_removes_its_kind_and_says_why(operator, premise, conclusion, reason, words):
    sides = [f":{name}" for name in (*premise.split(), conclusion)]
    assert tuple(sides) in by_sides(operator.mine(keep="all"))
    assert (tuple(sides) in by_sides(operator.mine())) == (reason is None)
    work = operator.workspace()
    mined, iris = published_rules(work), [NS + side[1:] for side in sides]
    found = verdicts.why(
        iris[:-1], iris[-1], mined.kept, mined.context, mined.settings, work.reasoner
    )
    assert found.dropped_by == reason and words in found.text
    assert reason is None or mined.kept.account.removed[reason] > 0


def test_a_bill_that_is_the_sum_of_the_offers_is_named_and_left_out(operator):
    result = operator.mine()
    assert "leakage" in result.summary and "BigBill" in result.summary
    assert set(result.to_rdflib().objects(None, MINE.leaking)) == {rdflib.URIRef(NS + "BigBill")}
    assert any(":BigBill" in sides for sides in by_sides(operator.mine(leakage="keep")))


def test_audience_and_lift_leave_out_those_who_may_not_take_the_conclusion(operator, rows):
    rule = by_sides(operator.mine(keep="all", audience=True))[":Heavy", ":HasVideo"]
    frame = pd.DataFrame(rows, columns=["usage", "plan", "service"]).query("plan != 'Voice'")
    films, heavy = frame["service"] != "", frame["usage"] >= 50
    assert rule["audience"] == (heavy & ~films).sum() < rule["premise_count"] - rule["count"]
    assert rule["eligible_lift"] == pytest.approx(films[heavy].mean() / films.mean())
    assert rule["expected_gain"] == pytest.approx(rule["audience"] * rule["confidence"] * (3 - 1))


def test_a_plan_gains_only_what_it_adds_to_the_plan_that_it_replaces(operator, rows):
    rule = by_sides(operator.mine())[":Heavy", ":HasData"]
    held = pd.Series([plan for usage, plan, _ in rows if usage >= 50]).value_counts()
    shares = held[["Unlimited", "United", "Online"]] / rule["count"]
    assert rule["share_offers"] == [":Unlimited", ":United", ":Online"]
    assert rule["shares"] == pytest.approx(shares.tolist())
    gain = (
        (held["Basic"] + held["Voice"]) * (shares @ [8, 6, 4]) - 2 * held["Basic"] - held["Voice"]
    )
    assert rule["expected_gain"] == pytest.approx(rule["confidence"] * gain)


def test_a_feature_that_needs_two_offers_has_one_disjunction_a_part(operator):
    result = operator.mine(keep="all")
    rule, graph = by_sides(result)[":Heavy", ":Films", ":HasBoth"], result.to_rdflib()
    assert rule["offers"] == []
    assert sorted(rule["requires"]) == [[":Films"], [":Online", ":United", ":Unlimited"]]
    parts = graph.objects(rdflib.URIRef(rule["rule"]), MINE.requires)
    assert sorted(len(set(graph.objects(part, MINE.offer))) for part in parts) == [1, 3]


def test_rules_ttl_keeps_every_digit_and_passes_our_shapes(operator):
    import pyshacl

    result = operator.mine(keep="all", audience=True, top=40, sort="euw_score")
    graph = rdflib.Graph().parse(operator.workspace().results.folder / "rules.ttl")
    for rule in by_sides(result).values():
        for name in ("count", "confidence", "lift", "conviction", "euw_score", "label"):
            property = rdflib.RDFS.label if name == "label" else rdf.property_of(name)
            assert (
                graph.value(rdflib.URIRef(rule["rule"]), rdflib.URIRef(property)).value
                == rule[name]
            )
    shapes = rdflib.Graph().parse(data=(files("ontomine.shapes") / "mine.ttl").read_text("utf-8"))
    conforms, _, report = pyshacl.validate(graph, shacl_graph=shapes)
    assert conforms, report
    graph.set((rdflib.URIRef(rule["rule"]), MINE.premiseCount, rdflib.Literal(0)))
    assert not pyshacl.validate(graph, shacl_graph=shapes)[0]


def test_the_quick_turtle_is_the_plain_graph_in_the_declared_vocabulary(operator):
    operator.mine(where="lift > 0", top=99, max_rules=2)
    work = operator.workspace()
    mined = published_rules(work)
    plain = rdf.graph(mined.rules, mined.settings, work.signature, work.basis).triples()
    written = rdf_files.parse(mined.turtle).triples
    assert set(written) == set(as_owl(plain, graph_name("rules"), work.ontology))
    used = {term for triple in written for term in triple if str(term).startswith(MINE)}
    assert str(MINE.cap) in used and "The cap of 2 rules took effect" in mined.summary
    assert used <= {subject for subject, _, _ in vocabulary()}


def test_a_rule_keeps_its_iri_on_the_same_population_only(operator, rows, tmp_path):
    def iri(result):
        return by_sides(result)[":Heavy", ":HasData"]["rule"]

    assert iri(operator.mine()) == iri(operator.mine(keep="all", max_length=1))
    assert iri(operator.mine()) != iri(project(tmp_path, rows[1:]).mine())


def test_another_order_or_choice_needs_no_new_search(operator, monkeypatch):
    every = operator.mine().to_pandas()
    monkeypatch.delattr("ontomine.mining.rules.mine")
    best = operator.mine(sort="audience", where="lift > 1", top=2).to_pandas()
    assert best.audience.tolist() == sorted(every.audience, reverse=True)[:2]


def test_no_rules_is_an_empty_table_with_advice(operator):
    result = operator.mine(min_support=1, premise="behaviour")
    assert result.to_pandas().empty and "Lower --min-support" in result.summary


def test_a_profit_that_is_no_number_is_refused(tmp_path, rows):
    broken = project(tmp_path, rows[:50], ONTOLOGY.replace("mine:profit 6", 'mine:profit "six"'))
    with pytest.raises(InputError, match=":United needs one number as its mine:profit"):
        broken.mine()


def test_the_reference_job_equals_pyfim(shared, workload, cli, tmp_path):
    pytest.importorskip("fim")
    script, baskets = shared / "workload" / "pyfim_rules.py", workload / "subscribers.basket"
    subprocess.run([sys.executable, script, baskets, tmp_path / "theirs.json", "2"], check=True)
    job = "--min-confidence 0.6 --max-length 2 --premise behaviour --keep all"
    roles = ("--conclusion", "offers,features,interests")
    cli("mine", workload, *job.split(), *roles, "--results", tmp_path, "-o", tmp_path / "ours.json")

    def read(name):
        rules = json.loads((tmp_path / name).read_text("utf-8").replace('":U', '"U'))
        return sorted(
            (sorted(r["premise"]), r["conclusion"].lstrip(":"), r["count"], r["premise_count"])
            for r in rules
        )

    assert read("ours.json") == read("theirs.json") != []


@pytest.mark.parametrize("extension", [".csv", ".json", ".parquet", ".ttl"])
def test_a_basket_file_needs_no_project(cli, tmp_path, monkeypatch, extension):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.basket").write_text(
        "tea,milk\n" * 40 + "tea\n" * 5 + "bread\n" * 60 + "jam\n"
    )
    done = cli("mine", "--input", "shop.basket", "--min-count", 2, "-o", "rules" + extension)
    assert "106 rows, 4 items" in done.err and "milk → tea" in done.err
    assert b"milk" in (tmp_path / f"rules{extension}").read_bytes()
    assert not (tmp_path / "results").exists()


def test_a_table_is_not_taken_for_baskets_without_a_word(cli, tmp_path):
    (tmp_path / "sales.csv").write_text("order,item\n1,tea\n1,milk\n")
    assert "for a table with a header" in cli("mine", "--input", tmp_path / "sales.csv").err


def test_options_about_the_ontology_are_refused_with_a_plain_file(cli):
    assert "--premise needs" in cli("mine", "--input", "x.dat", "--premise", "offers", status=2).err


def test_the_shortcuts_of_large_searches_keep_the_same_rules(operator, monkeypatch):
    work, settings = operator.workspace(), MiningSettings(premise="behaviour,offers,groups")
    plain = mine(work.context(), settings, work.reasoner, work.validator)
    monkeypatch.setattr(itemsets, "MANY_FUTILE", 0)
    monkeypatch.setattr(itemsets, "BATCH", 3)
    monkeypatch.setattr(filters, "MANY_TO_TEST", 0)
    quick = mine(work.context(), settings, work.reasoner, work.validator)
    assert quick.labels() == plain.labels() != []
    assert quick.extra["p_value"].tolist() == plain.extra["p_value"].tolist()
    assert quick.account.removed["insignificant"] == plain.account.removed["insignificant"]
    assert quick.account.found < plain.account.found
    assert "Not searched" in summary(quick, settings)
    assert "Not searched" not in summary(plain, settings)


def test_use_that_only_an_optional_offers_holders_have_is_leakage(tmp_path):
    rng = np.random.default_rng(0)
    mailbox, line = rng.random(2000) < 0.3, rng.random(2000) < 0.9
    table = {
        "id": range(2000),
        "mailbox": np.where(mailbox, "yes", "no"),
        "line": np.where(line, "yes", "no"),
        "messages": mailbox * rng.geometric(0.2, 2000) * (rng.random(2000) < 0.6),
        "minutes": line * rng.integers(1, 500, 2000),
        "visits": rng.integers(0, 20, 2000) + 15 * mailbox,
    }
    pd.DataFrame(table).to_csv(tmp_path / "people.csv", index=False)
    Project.init(tmp_path / "p", from_=tmp_path / "people.csv")
    result = Project.open(tmp_path / "p").mine()
    assert "messages is 0 or blank for everyone without" in result.summary
    premises = str(result.to_arrow()["premise"].to_pylist()).lower()
    assert "messages" not in premises and "visits" in premises and "minutes" in premises
