import pandas as pd
import pytest

from ontomine import Project


@pytest.fixture(scope="module")
def table(lark):
    return lark.recommend().to_pandas()


@pytest.fixture
def explain(cli, lark_folder, table):
    return lambda *options: cli("explain", lark_folder, *options).out


@pytest.fixture(scope="module")
def subscribers(lark_folder):
    return pd.read_csv(lark_folder / "subscribers.csv", keep_default_na=False)


def test_the_terms_add_up_to_the_scores_in_the_table(lark, table):
    plans = table.subscriber[table.lost.map(len) > 0].unique()[:3]
    for id in ["s1", "s2", "s3000", *plans]:
        terms, rows = lark.explain(subscriber=id).to_pandas(), table[table.subscriber == id]
        totals = terms.groupby(["rank", "offer"]).contribution.sum()
        assert list(totals.index) == list(zip(rows["rank"], rows.offer, strict=True))
        assert totals.tolist() == pytest.approx(rows.score.tolist())
        assert set(rows.rules.explode()) <= set(terms.rule)


def test_a_recommendation_comes_with_weights_cells_and_axioms(explain, table, subscribers):
    viewers = subscribers[subscribers.videoHours >= 15].set_index("id")
    row = table[(table.offer == ":VideoPass") & table.subscriber.isin(viewers.index)].iloc[0]
    text = explain("--subscriber", row.subscriber)
    assert f"{row['rank']}. Video Pass, score {row.score:.2f}" in text
    assert "Heavy video → Video streaming" in text
    assert f"Heavy video: videoHours = {viewers.videoHours[row.subscriber]}" in text
    assert "It gives Video streaming, by these axioms:" in text
    assert "Video service" in text


def test_why_not_an_offer(explain, table, subscribers):
    def why(id, offer):
        return explain("--subscriber", id, "--offer", offer)

    assert "held already" in why("s1", ":CloudArcade")
    assert "withdrawn" in why("s1", "Classic")
    talker = subscribers["id"][subscribers.hasPlan == "Talker"].iloc[0]
    assert "contradict the axioms" in why(talker, "Video Pass")
    assert "DisjointWith" in why(talker, ":VideoPass")
    assert "is recommended: it ranks 1 of" in why("s1", table.offer[0])
    plan = why("s2", ":Smart2")
    assert "is not in the top 3" in plan
    assert "Replaces Smart 10." in plan
    assert "Loses 5 GB or more." in plan


def test_a_shape_that_forbids_an_offer_is_quoted(example):
    shapes = example / "shapes.ttl"
    ban = "sh:not [ sh:path :hasService ; sh:hasValue :Matinee ] ; sh:message 'Not on sale yet.'"
    shapes.write_text(f"{shapes.read_text()} :Ban sh:targetClass :Subscriber ; {ban} .")
    with (example / "ontology.ttl").open("a") as ontology:
        ontology.write("\n:Matinee a owl:NamedIndividual, :VideoService .")
    text = Project.open(example).explain(subscriber="s1", offer=":Matinee").text
    assert "not eligible: taking it would break a shape" in text
    assert "Not on sale yet." in text


@pytest.mark.parametrize(
    ("id", "reason"), [("s500", "NightOwel"), ("s1000", "-12"), ("s1500", "Voice plan")]
)
def test_a_subscriber_who_is_set_aside_gets_the_reasons(explain, id, reason):
    text = explain("--subscriber", id)
    assert text.startswith(f"{id} is set aside")
    assert reason in text


def test_an_attribute_is_proved_from_the_cells(explain):
    assert "World Roam" in explain("--subscriber", "s2", "--attribute", ":HasRoaming")
    assert "20.6" in explain("--subscriber", "s2", "--attribute", ":HeavyData")


def test_an_offer_or_attribute_alone(explain):
    assert "Premiere gives Video streaming:" in explain("--offer", ":Premiere")
    text = explain("--attribute", ":HasVideoAbroad")
    assert "of 2,996 subscribers" in text
    assert "And one of" in text


def test_a_subscriber_of_another_table(lark, subscribers, table):
    other = subscribers.head(1).assign(id="new")
    terms = lark.explain(subscriber="new", subscribers=other).to_pandas()
    assert terms.offer.unique().tolist() == table.offer.head(3).tolist()


def test_a_rule_by_its_terms_or_its_iri(lark, explain, table):
    kept = lark.mine().to_pandas().iloc[0]
    written = f"{', '.join(kept.premise)} -> {kept.conclusion}"
    assert "Kept:" in explain("--rule", written)
    assert explain("--rule", kept.rule) == explain("--rule", written)
    assert "the axioms entail it" in explain("--rule", ":Smart10 → :Has5Gb")
    assert lark.explain(rule=":Loyal -> :HomeAir").to_pandas().dropped_by.item() == "support"
    assert "A scoring rule of weight +" in explain(
        "--rule", table.rules[table.basis == "rules"].iloc[0][0]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Say what to explain"),
        (["--subscriber", "nobody"], "no subscriber with the id 'nobody'"),
        (["--subscriber", "s1", "--offer", ":NightOwel"], "Did you mean :NightOwl?"),
        (["--subscriber", "s1", "--offer", ":HasVideo"], "is not an offer"),
        (["--subscriber", "s1", "--attribute", "x:y"], "is not an attribute"),
        (["--offer", ":Basic", "--attribute", ":HasVideo"], "not both"),
        (["--rule", ":HeavyData"], "is not a rule"),
        (["--rule", "-> :HasVideo"], "is not a rule"),
        (["--rule", "urn:ontomine:rule:00"], "No current rule"),
        (["--rule", ":A -> :B", "--subscriber", "s1"], "Give it alone"),
    ],
)
def test_bad_questions_are_refused(cli, lark_folder, options, message):
    assert message in cli("explain", lark_folder, *options, status=2).err
