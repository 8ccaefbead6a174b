import json

import pyarrow.parquet as pq
import pytest

from ontomine import Project
from ontomine.examples.writing import HERE, write_example


def test_the_files_in_the_repository_are_the_default_example(example):
    for file in example.iterdir():
        assert file.read_text("utf-8") == (HERE / "operator" / file.name).read_text("utf-8")


def test_no_file_is_overwritten_and_nothing_is_half_written(cli, tmp_path):
    (tmp_path / "shapes.ttl").write_text("mine")
    assert "would overwrite shapes.ttl" in cli("example", tmp_path, status=2).err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    assert "is a file" in cli("example", tmp_path / "shapes.ttl", status=2).err


@pytest.mark.parametrize("option", ["--subscribers=0", "--seed=-1", "--size=huge"])
def test_bad_options_are_refused(cli, tmp_path, option):
    cli("example", tmp_path / "new", option, status=2)
    assert not (tmp_path / "new").exists()


def test_another_seed_gives_other_subscribers(cli, tmp_path):
    for seed in (1, 2):
        cli("example", tmp_path / str(seed), "--subscribers", 7, "--seed", seed)
    one, two = ((tmp_path / seed / "subscribers.csv").read_text().splitlines() for seed in "12")
    assert len(one) == len(two) == 8
    assert one != two


def test_a_large_example_is_parquet_in_batches(tmp_path):
    write_example(tmp_path, subscribers=140_000)
    ids = pq.read_table(tmp_path / "subscribers.parquet")["id"]
    assert len(ids) == len(ids.unique()) == 140_000
    settings = Project.open(tmp_path).workspace().settings
    assert (tmp_path / settings.subscribers.source).exists()
    assert (tmp_path / settings.events.source).exists()


def test_at_the_papers_size_the_planted_rules_are_mined_with_their_true_counts(tmp_path):
    write_example(tmp_path, subscribers=5_000, size="paper", seed=3)
    project = Project.open(tmp_path)
    assert not project.validate().failed
    assert len(project.workspace().signature.offers) == 1_200 + 90
    options = {"premise": "behaviour", "conclusion": "features", "min_confidence": 0.7}
    rules = project.mine(keep="all", min_count=15, **options).to_arrow().to_pylist()
    mined = {
        (*sorted(r["premise"]), r["conclusion"]): (r["premise_count"], r["count"]) for r in rules
    }
    planted = json.loads((tmp_path / "truth.json").read_text())["planted"]
    strong = [r for r in planted if r["count"] >= max(15, 0.71 * r["premise_count"])]
    assert len(planted) == 20
    assert len(strong) >= 15
    for rule in strong:
        key = tuple(f":{name}" for name in (*rule["premise"], rule["conclusion"]))
        assert mined[key] == (rule["premise_count"], rule["count"])
