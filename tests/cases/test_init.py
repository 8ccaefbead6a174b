import tomllib

import pandas as pd
import pytest

from ontomine import Project
from ontomine.base.errors import InputError

AWKWARD = pd.DataFrame(
    {
        "Customer No": ["007", "7", "+44 1", "12"],
        'Plan "name"': ["12", "A b", "A_b", "Offer"],
        "Add-ons": ["Tv|Music", "", "tv", "None"],
        "Roaming": ["yes", "no", "yes", "No"],
        "Data (GB)": ["1,5", "NA", "-3", "20"],
        "Joined": ["31.01.2024", "01.02.2023", "05.05.2020", "06.05.2020"],
        "Регион": ["NA", "Север", "NA", 'a "b" \\'],
        "Nothing": "",
    }
)


def held(project):
    context = project.workspace().population.context
    assert not project.workspace().population.report.set_aside
    return {a.label: n for a, n in zip(context.attributes, context.counts, strict=True) if a.role}


def test_a_draft_reads_its_own_table(tmp_path, cli):
    AWKWARD.to_csv(tmp_path / "export.csv", sep=";", index=False)
    offers = 'Plan "name",add-ons,Roaming'
    said = cli("init", tmp_path / "p", "--from", tmp_path / "export.csv", "--offers", offers).err
    assert "Id: Customer No" in said and "Nothing (empty)" in said and "guessed" not in said
    settings = tomllib.loads((tmp_path / "p/ontomine.toml").read_text("utf-8"))
    assert settings["subscribers"]["source"] == "../export.csv"
    counts = held(Project.open(tmp_path / "p"))
    expected = {"12": 1, "A b": 2, "Tv": 2, "Roaming": 2, "Data GB > 1.5": 1, "Регион = NA": 2}
    assert counts.items() >= (expected | {"Joined ≤ 2020-05-06": 2}).items()


def drafted(folder, **columns):
    pd.DataFrame(columns).to_csv(folder / "t.csv", sep=";", index=False)
    return Project.init(folder / "p", from_=folder / "t.csv").summary


def test_lists_between_commas_are_split_but_numbers_and_places_are_not(tmp_path):
    said = drafted(
        tmp_path,
        services=["Tv, Music", "Music,Tv", "Tv", "Music", "NULL"],
        fee=["1,5", "5,1", "1", "5", "1,1"],
        town=["Paris, Texas", "Paris", "Paris", "Rome", "Rome"],
    )
    assert "services (split at ',')" in said and said.count("split at") == 1
    counts = held(Project.open(tmp_path / "p"))
    assert counts.items() >= {"Tv": 3, "Music": 3, "Fee > 1.5": 2, "Town = Paris": 2}.items()
    assert "NULL" not in counts


def test_codes_and_flags_get_readable_labels(tmp_path):
    drafted(tmp_path, plan=[12, 7, 12], pack=[7, 7, 3], senior=["Y", "N", "N"])
    expected = {"Plan 12": 2, "Plan 7": 1, "Pack 7": 2, "Senior = no": 2}
    assert held(Project.open(tmp_path / "p")).items() >= expected.items()


def test_units_and_stray_repeats_are_pointed_out(tmp_path):
    said = drafted(tmp_path, id=[*range(29), 0], plan="a", fee=[f"${n}.50" for n in range(30)])
    assert "a repeated id in 1 row" in said
    assert "fee (take the unit off cells such as $0.50)" in said


def test_a_basket_file_is_drafted(tmp_path):
    (tmp_path / "shop.basket").write_text("tea,whole milk\ntea\n")
    Project.init(tmp_path / "p", from_=tmp_path / "shop.basket")
    counts = held(Project.open(tmp_path / "p"))
    assert (counts["tea"], counts["whole milk"]) == (2, 1)


def test_no_file_is_overwritten(tmp_path):
    (tmp_path / "t.csv").write_text("id,plan\n1,a\n")
    (tmp_path / "shapes.ttl").write_text("mine")
    with pytest.raises(InputError, match="never overwritten"):
        Project.init(tmp_path, from_=tmp_path / "t.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["shapes.ttl", "t.csv"]
    assert (tmp_path / "shapes.ttl").read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,plan\n1,a\n", ["--offers", "plam"], "Did you mean plan?"),
        ("id,x,y\n1,2.5,3\n2,4,5\n", [], "Name one with --offers: x, y"),
        ("id;plan;fee\n1;a;1.234\n", [], "--decimal ,"),
        ("id,plan\n", [], "no rows"),
        ("customer,item\n1,a\n1,b\n,c\n2,a\n", [], "'customer' has the ids, but is blank in 1 row"),
    ],
)
def test_what_cannot_be_drafted_leaves_nothing(text, options, message, tmp_path, cli):
    (tmp_path / "t.csv").write_text(text)
    assert (
        message in cli("init", tmp_path / "p", "--from", tmp_path / "t.csv", *options, status=2).err
    )
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize(
    ("table", "subscribers", "offer", "holders"),
    [
        ("ibm-telco/Telco-Customer-Churn.csv", 7043, "Fiber optic", 3096),
        ("mlc-churn/mlc_churn.csv", 5000, "Voice mail plan", 1323),
        ("groceries/transactions.csv", 9835, "whole milk", 2513),
    ],
)
def test_a_draft_of_public_data_runs_as_it_is(
    table, subscribers, offer, holders, shared, tmp_path, cli
):
    assert "guessed" in cli("init", tmp_path, "--from", shared / "data" / table).err
    project = Project.open(tmp_path)
    assert held(project)[offer] == holders
    assert project.workspace().population.context.size == subscribers
    cli("run", tmp_path)
    assert "mine:Run" in (tmp_path / "results/rules.ttl").read_text("utf-8")
    assert len(project.recommend().to_arrow()) > subscribers
