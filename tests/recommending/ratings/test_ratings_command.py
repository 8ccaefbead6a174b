import runpy
import shutil
from pathlib import Path

import pandas as pd
import pyshacl
import pytest
import rdflib

from benchmarks.rating_data import generated
from ontomine import Project
from ontomine.base.errors import InputError
from ontomine.base.terms import MINE
from ontomine.examples.writing import write_example
from ontomine.ontology.vocabulary import vocabulary
from ontomine.recommending.ratings import sampler
from tests.recommending.ratings.support import predictions, project

ROOT = Path(__file__).parents[3]
RATINGS = generated(4000, 100, 60, "genre")
FILE = """[events]\nsource = "ratings.csv"\nrating = "rating"
[events.context]\nwho = "company"\nwhat = "genre"\nwhere = "weather"\n"""


@pytest.fixture
def folder(tmp_path):
    RATINGS.to_csv(tmp_path / "ratings.csv", index=False)
    (tmp_path / "ontomine.toml").write_text(FILE)
    return tmp_path


def test_predict_gives_the_files_rows_in_order_as_they_were_written(folder, cli):
    (folder / "ask.csv").write_text("note;item;subscriber\n007;i2;u3\nNA;i1;\n1.50;i2;u3\n")
    cli("ratings", folder, "--predict", folder / "ask.csv", "-o", folder / "out.csv")
    found = pd.read_csv(folder / "out.csv", dtype=str, keep_default_na=False)
    assert list(found) == ["note", "item", "subscriber", "prediction"]
    assert found["note"].tolist() == ["007", "NA", "1.50"]
    assert found["prediction"][0] == found["prediction"][2]


def test_a_file_with_no_rows_gives_no_rows(folder):
    (folder / "ask.csv").write_text("subscriber,item,company\n")
    assert Project.open(folder).ratings(predict=folder / "ask.csv").to_pandas().empty


def test_rows_that_were_learnt_from_are_pointed_out(folder):
    assert (
        "no test of accuracy: 7 rows" in Project.open(folder).ratings(predict=RATINGS[:7]).summary
    )


def test_the_model_is_reused_until_the_ratings_change(folder, monkeypatch):
    fits, fit = [], sampler.fit
    monkeypatch.setattr(sampler, "fit", lambda *given: fits.append(1) or fit(*given))
    first = predictions(Project.open(folder), RATINGS[:50])
    assert (predictions(Project.open(folder), RATINGS[:50]) == first).all()
    assert len(fits) == 1
    RATINGS[1:].to_csv(folder / "ratings.csv", index=False)
    assert (predictions(Project.open(folder), RATINGS[:50]) != first).any()


def test_the_best_items_are_those_predicted_best_and_their_reasons_add_up():
    ours, context = project(RATINGS), {"company": "family", "day": "holiday", "weather": "sun"}
    result = ours.ratings(subscriber="u1", context=context, top=100)
    best = result.to_pandas()
    assert set(best["item"]) == set(RATINGS["item"]) - set(RATINGS.query("subscriber == 'u1'").item)
    assert best["prediction"].is_monotonic_decreasing
    assert predictions(ours, best[["subscriber", "item"]].assign(**context)) == pytest.approx(
        best["prediction"], abs=1e-5
    )
    total = best["base"] + best["adjustments"].map(sum)
    assert total.clip(1, 5).tolist() == pytest.approx(best["prediction"].tolist())
    horror = best[best["item"].str[1:].astype(int) % 4 == 2].iloc[0]
    assert horror["rules"][0] == "company = family → genre = horror"
    assert horror["adjustments"][0] < -0.4 and horror["weights"][0] > 0.7
    assert_in_vocabulary(result.to_rdflib())
    liked = ours.ratings(subscriber="u1", context=context, min_rating=3.5, repeat=True, top=100)
    assert liked.to_pandas()["prediction"].min() >= 3.5


def assert_in_vocabulary(graph):
    used = {str(term) for triple in graph for term in triple if str(term).startswith(MINE)}
    assert used and used <= {subject for subject, _, _ in vocabulary()}


def test_every_rule_has_its_true_counts():
    ours = project(RATINGS, {"who": "company", "what": "genre"})
    rules = ours.ratings(keep="all", min_count=40).to_pandas()
    verdict = RATINGS["rating"].map(
        lambda r: "Liked" if r > 3 else "Disliked" if r < 3 else "Indifferent"
    )
    premises = {"company": "company = " + RATINGS["company"], "verdict": "ctx:" + verdict}
    expected = {}
    for keys in (["company"], ["verdict"], ["company", "verdict"]):
        for product in ("genre = " + RATINGS["genre"], RATINGS["item"]):
            counts = pd.DataFrame(premises)[keys].assign(product=product).value_counts()
            expected |= {(frozenset(k[:-1]), k[-1]): n for k, n in counts.items() if n >= 40}
    found = {(frozenset(r.premise), r.conclusion): r[4] for r in rules.itertuples()}
    assert found == expected


def test_rules_and_weights_are_published_for_sparql(folder):
    ours = Project.open(folder)
    assert ours.ratings().to_pandas()["label"][0] == "company = family ∧ Disliked → genre = horror"
    graph = rdflib.Graph().parse(folder / "results" / "ratings.ttl")
    assert_in_vocabulary(graph)
    conforms, _, why = pyshacl.validate(graph, shacl_graph=str(ROOT / "shapes" / "mine.ttl"))
    assert conforms, why
    query = """SELECT ?context ?product { [] a mine:ContextRule ; mine:contextPremise ?context ;
        mine:effectPremise <urn:ontomine:context#Disliked> ; mine:conclusion ?product }"""
    assert ours.query(query=query).to_pandas().values.tolist() == [
        ["company = family", "genre = horror"]
    ]
    query = """SELECT ?name { [] a mine:ContextAttribute ; rdfs:label ?name ;
        mine:contextWeight ?w } ORDER BY DESC(?w)"""
    assert ours.query(query=query).to_pandas()["name"].tolist() == ["company", "weather"]


def test_the_evaluation_compares_the_papers_methods_by_share(folder):
    result = Project.open(folder).ratings(evaluate=True, shares="0.2,1")
    table = result.to_pandas()
    errors = table.pivot(index="method", columns="share", values="rmse")
    assert len(errors) == 6 and errors[1].idxmin() == "context rules"
    assert (errors[1] < errors[0.2]).all()
    assert errors[1]["weighted average"] < errors[1]["unweighted average"]
    assert (table["mae"] <= table["rmse"]).all() and set(table["count"]) == {560, 2800}
    assert_in_vocabulary(rdflib.Graph().parse(folder / "results" / "rating-errors.ttl"))


def test_the_moods_planted_in_the_operator_example_are_found(tmp_path, cli):
    write_example(tmp_path)
    summary = cli("ratings", tmp_path).err
    strongest = summary.partition("how ratings move")[2].splitlines()[2:5]
    assert {line.split("  ")[1] for line in strongest} == {
        "Evening → Video service",
        "Morning → Music service",
        "Weekend → Roaming service",
    }


def test_the_movielens_example_runs_on_files_in_grouplens_layout(tmp_path):
    example = ROOT / "examples" / "movielens"
    prepare = runpy.run_path(example / "prepare.py")["prepare"]
    for name in ("ontology.ttl", "ontomine.toml"):
        shutil.copy(example / name, tmp_path)
    genres = "|0|0|0|0|0|1|0|0|0|0|0|0|0|0|1|0|0|0|0"
    films = "".join(f"{n}|Café {n}|01-Jan-199{n}||x{genres}\n" for n in (1, 2, 7))
    (tmp_path / "u.item").write_text(films + f"9|unknown|||{'|0' * 19}\n", "latin-1")
    (tmp_path / "u.user").write_text("1|15|F|student|1\n2|60|M|engineer|2\n")
    (tmp_path / "u1.base").write_text(
        "1\t1\t5\t881250949\n2\t2\t3\t891717742\n2\t9\t1\t891717742\n"
    )
    (tmp_path / "u1.test").write_text("1\t7\t4\t881250950\n")
    prepare(tmp_path, tmp_path)
    ours = Project.open(tmp_path)
    assert set(ours.ratings(subscriber="1").to_pandas()["item"]) == {":film2", ":film7", ":film9"}
    assert len(predictions(ours, tmp_path / "test.csv")) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--user", "u1", "--context", "compny=alone"], "Did you mean company?"),
        (["--user", "u1", "--context", "rating=5"], "'rating' is no column of context"),
        (["--user", "u1", "--context", "alone"], "Write --context as COLUMN=VALUE"),
        (["--user", "u1", "-k", "0"], "-k is 1 or more"),
        (["--user", "u1", "--evaluate"], "not both"),
        (["--context", "company=alone"], "--context needs --subscriber"),
        (["--evaluate", "--shares", "50"], "less than or equal to 1"),
        (["--predict", "none.csv"], "There is no such file"),
        (["--samples", "0"], "samples"),
    ],
)
def test_bad_options_get_one_clear_message(folder, cli, options, message):
    assert message in cli("ratings", folder, *options, status=2).err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("u,i,good,a,b,c", "line 2: Column 'rating': 'good' is no number"),
        ("u,i,,a,b,c", "Column 'rating' is blank"),
        ("u,i,3,a,b,c\nu,j,1e300,a,b,c", "line 3: Column 'rating': ratings go up to"),
    ],
)
def test_bad_ratings_are_named(folder, cli, rows, message):
    (folder / "ratings.csv").write_text(f"subscriber,item,rating,company,genre,weather\n{rows}\n")
    assert message in cli("ratings", folder, status=2).err


def test_numbers_and_times_to_predict_are_read_as_those_learnt_from(tmp_path):
    frame = RATINGS.assign(km=RATINGS.index % 4 / 2, time="2025-08-02 20:00")
    frame["rating"] += frame["km"]
    ours = project(frame, {"where": "km"}, time="time")
    frame[:9].to_csv(tmp_path / "ask.csv", sep=";", decimal=",")
    assert (predictions(ours, tmp_path / "ask.csv") == predictions(ours, frame[:9])).all()
    with pytest.raises(InputError, match="plain numbers, but the ratings have dates"):
        ours.ratings(predict=frame[:9].assign(time=7.5))


def test_the_best_offers_are_those_that_the_subscriber_may_take(example, cli):
    with (example / "subscribers.csv").open("a", encoding="utf-8") as file:
        file.write("talker,Talker,,Coast,0,0,0,0,1,0,1,0,0,0,3\n")
        file.write("wrong,Talker,VideoPass,Coast,0,0,0,0,1,0,1,0,0,0,3\n")
    ours = Project.open(example)

    def best(user):
        return set(ours.ratings(subscriber=user, top=1000, samples=1).to_pandas()["item"])

    assert {":Talker", ":VideoPass"} <= best("stranger") - best("talker")
    assert ":PhoneCare" in best("talker")
    assert not best("wrong")
    told = cli("ratings", example, "--user", "stranger", "--samples", 1).err
    assert "eligibility is not checked" in told


def test_a_context_value_in_another_case_or_unicode_form_is_the_same_value():
    clean = RATINGS.replace({"company": {"family": "Café"}})
    typed = clean.copy()
    typed.loc[clean.index[clean["company"] == "Café"][:2], "company"] = ["CAFÉ", "Cafe\u0301"]
    expected = predictions(project(clean), clean[:99])
    assert (predictions(project(typed), clean[:99]) == expected).all()
    shouted = clean[:99].assign(company=clean["company"].str.upper())
    result = project(clean).ratings(predict=shouted)
    assert (result.to_pandas()["prediction"] == expected).all()
    assert "'CAFÉ' as 'Café'" in result.summary
