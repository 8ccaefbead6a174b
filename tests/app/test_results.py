"""The results folder: all or nothing, reused by content, and never harmful to other files."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ontomine.base.errors import InputError
from ontomine.workspace.results import SPARE_ENTRIES, Results


def publish(results, key, text):
    def build(folder):
        for name in ("a.txt", "b.txt"):
            (folder / name).write_text(text)

    entry = results.entry("texts", key, build)
    results.publish({name: (entry / name, {}) for name in ("a.txt", "b.txt")}, key)


def shown(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.is_file()}


def test_an_entry_is_built_once_for_a_key(tmp_path):
    publish(Results(tmp_path), "k", "first")
    publish(Results(tmp_path), "k", "second")
    assert shown(tmp_path) == {"a.txt": "first", "b.txt": "first"}


def test_a_failed_build_leaves_nothing(tmp_path):
    def build(folder):
        (folder / "a.txt").write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Results(tmp_path).entry("texts", "k", build)
    assert not list(Results(tmp_path).entries.iterdir())


def test_files_that_we_did_not_write_are_kept(tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "a.txt").write_text("theirs")
    publish(Results(tmp_path), "1", "first")
    (tmp_path / "b.txt").write_text("edited")
    publish(Results(tmp_path), "2", "second")
    assert sorted(shown(tmp_path).values()) == ["edited", "notes", "second", "second", "theirs"]


def test_old_entries_go_unless_they_are_in_use(tmp_path):
    reader = Results(tmp_path)
    publish(reader, "held", "held")
    for key in range(10):
        publish(Results(tmp_path), str(key), "text")
    assert len(list(reader.entries.iterdir())) <= SPARE_ENTRIES + 2
    assert (reader.find("texts", "held") / "a.txt").read_text() == "held"


def test_runs_at_the_same_time_leave_the_files_of_one(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: publish(Results(tmp_path), str(key), str(key)), range(40)))
    assert shown(tmp_path) == dict.fromkeys(("a.txt", "b.txt"), shown(tmp_path)["a.txt"])


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    results = Results(tmp_path)
    publish(results, "1", "first")
    results.manifest.write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        publish(Results(tmp_path), "2", "second")
    assert shown(tmp_path)["a.txt"] == "first"
