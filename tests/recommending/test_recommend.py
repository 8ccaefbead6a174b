import numpy as np
import pandas as pd
import pytest

from ontomine import Project
from ontomine.base.errors import InputError
from ontomine.cases import chunks
from ontomine.examples.lark import LARK
from ontomine.recommending import sampling
from tests.conftest import ROOT


def add(file, text):
    file.write_text(file.read_text("utf-8") + text, "utf-8")


def test_the_command_writes_the_table_and_every_rule_that_it_cites(cli, lark_folder, tmp_path):
    told = cli("recommend", lark_folder, "-k", 2, "-o", tmp_path / "out.csv").err
    assert "3,000 subscribers, 4 set aside" in told
    assert "5,992 recommendations" in told
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table)[:5] == ["subscriber", "rank", "offer", "score", "rules"]
    assert table.groupby("subscriber").score.is_monotonic_decreasing.all()
    query = "SELECT ?rule { ?rule a mine:ScoringRule ; mine:weight ?w ; mine:conclusion ?c }"
    stored = Project.open(lark_folder).query(query=query).to_pandas()
    assert set(table.rules.str.split("|").explode()) <= set(stored.rule)


def test_the_scoring_rules_conform_to_their_shapes(cli, lark, lark_folder):
    lark.recommend()
    data, shapes = lark_folder / "results" / "scoring-rules.ttl", ROOT / "shapes" / "mine.ttl"
    assert "No violations" in cli("validate", "--data", data, "--shapes", shapes).err


def test_sparql_sees_the_recommendations(lark):
    table = lark.recommend().to_pandas()
    asked = lark.query(query="SELECT ?offer { :s7 mine:recommended ?offer }").to_pandas()
    assert set(asked.offer) == set(table.offer[table.subscriber == "s7"])


def test_a_fallback_to_popularity_says_so(lark):
    table = lark.recommend(k=20).to_pandas()
    query = "SELECT DISTINCT ?rule { ?rule a mine:ScoringRule ; mine:premise ?premise }"
    with_premise = set(lark.query(query=query).to_pandas().rule)
    assert set(table.basis) == {"rules", "popularity"}
    assert (table.rules.map(with_premise.issuperset) == (table.basis == "rules")).all()


def test_results_depend_on_neither_threads_nor_partitions_nor_order(example, lark, monkeypatch):
    expected = lark.recommend().to_pandas().set_index(["subscriber", "rank"]).sort_index()
    header, *lines = (example / "subscribers.csv").read_text().splitlines()
    (example / "subscribers.csv").write_text("\n".join([header, *lines[::-1]]))
    for threads, rows in [(1, 1_111), (5, 333)]:
        monkeypatch.setenv("ONTOMINE_THREADS", str(threads))
        monkeypatch.setattr(chunks, "PARTITION_ROWS", rows)
        project = Project.open(example, example / f"results{threads}")
        found = project.recommend().to_pandas().set_index(["subscriber", "rank"]).sort_index()
        assert len(project.workspace().population.context.blocks) > 2
        pd.testing.assert_frame_equal(found, expected)


def test_a_sample_that_is_put_aside_is_the_one_that_is_read_again(example, monkeypatch):
    monkeypatch.setattr(chunks, "PARTITION_ROWS", 700)
    work = Project.open(example).workspace()
    work.reserve = sampling.Reserve(seed=0, wanted=900)
    context = work.population.context
    assert work.reserve.covering(len(context.blocks), 0, 0.2)
    for seed, high in [(0, 0.2), (0, 0.6), (1, 0.2)]:
        aside, read = (sampling.sample(context, seed, 0, high, r) for r in (work.reserve, None))
        assert aside.ids == read.ids
        assert all(set(aside.record(row)) == set(read.record(row)) for row in range(0, 400, 9))


def test_another_table_is_scored_with_the_projects_rules(lark, lark_folder, tmp_path):
    expected = lark.recommend().to_pandas().head(30)
    lines = (lark_folder / "subscribers.csv").read_text().splitlines()
    (tmp_path / "ten.csv").write_text("\n".join(lines[:11]))
    pd.testing.assert_frame_equal(
        lark.recommend(subscribers=tmp_path / "ten.csv").to_pandas(), expected
    )
    frame = pd.read_csv(tmp_path / "ten.csv")
    pd.testing.assert_frame_equal(lark.recommend(subscribers=frame).to_pandas(), expected)
    assert len(pd.read_parquet(lark_folder / "results" / "recommendations.parquet")) > 30
    with pytest.raises(InputError, match="videoHours"):
        lark.recommend(subscribers=frame.drop(columns="videoHours"))


def test_an_offer_that_nobody_holds_is_reached_through_its_features(example):
    add(example / "ontology.ttl", "\n:Matinee a owl:NamedIndividual, :VideoService .")
    table = Project.open(example).recommend().to_pandas()
    hours = pd.read_csv(example / "subscribers.csv").set_index("id").videoHours
    new = table[table.offer == ":Matinee"]
    assert (hours[new.subscriber] >= 15).sum() > 30
    assert (hours[new.subscriber] >= 15).mean() > 2 * (hours >= 15).mean()


def test_switching_sets_how_often_a_plan_is_proposed(lark):
    def plans(odds):
        return lark.recommend(switching=odds).to_pandas().offer.str[1:].isin(LARK.plans).mean()

    assert plans(0.001) < plans(0.1) < plans(10)


def test_ranking_by_gain_prefers_what_pays(lark, lark_folder):
    few = pd.read_csv(lark_folder / "subscribers.csv").head(5)
    query = "SELECT ?offer (?p - ?l AS ?net) { ?offer mine:profit ?p ; mine:loss ?l }"
    nets = lark.query(query=query).to_pandas().set_index("offer").net.astype(float)
    usual, paying = (lark.recommend(rank_by=way).to_pandas() for way in ("score", "gain"))
    assert paying.groupby("subscriber").expected_gain.diff().max() < 1e-5
    everything = lark.recommend(k=42, subscribers=few).to_pandas().query("subscriber == 's2'")
    chances = np.exp(everything.score) / np.exp(everything.score).sum()
    replaced = everything.offer.str[1:].isin(LARK.plans) * nets[":Smart10"]
    gains = (nets[everything.offer].to_numpy() - replaced) * chances
    own = paying.query("subscriber == 's2'")
    assert own.offer.tolist() == everything.offer[gains.nlargest(3).index].tolist()
    assert own.expected_gain.tolist() == pytest.approx(gains.nlargest(3).tolist(), rel=1e-4)
    assert nets[paying.offer].mean() > nets[usual.offer].mean()


def test_a_shape_that_is_checked_late_is_backfilled(example):
    lines = (example / "subscribers.csv").read_text().splitlines()[:201]
    (example / "subscribers.csv").write_text("\n".join(lines))
    holders = sum("PhoneCare" in line for line in lines)
    assert ":PhoneCare" in set(Project.open(example).recommend().to_pandas().offer)
    path = "sh:path [ sh:inversePath :hasService ]"
    add(
        example / "shapes.ttl",
        f":SoldOut sh:targetNode :PhoneCare ; sh:property [ {path} ; sh:maxCount {holders} ] .",
    )
    project = Project.open(example)
    table = project.recommend().to_pandas()
    assert len(table) == 600
    assert ":PhoneCare" not in set(table.offer)
    assert "break a shape" in project.explain(subscriber="s1", offer=":PhoneCare").text


@pytest.mark.parametrize("rows", [1, 2, 64, 65])
def test_a_few_subscribers_are_enough(example, rows):
    lines = (example / "subscribers.csv").read_text().splitlines()
    (example / "subscribers.csv").write_text("\n".join(lines[: rows + 1]))
    assert len(Project.open(example).recommend().to_pandas()) == 3 * rows


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["-k", "0"], "k"),
        (["--switching", "0"], "switching"),
        (["--subscribers", "no.csv"], "no.csv"),
    ],
)
def test_bad_options_are_refused(cli, lark_folder, options, named):
    assert named in cli("recommend", lark_folder, *options, status=2).err
