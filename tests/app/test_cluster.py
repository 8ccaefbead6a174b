"""Results do not depend on how the rows are split, or on who works on them."""

import os
import signal
import threading

import pytest

from ontomine import InputError, Project
from ontomine.cases import chunks
from ontomine.examples.writing import write_example

FILES = ("rules.ttl", "scoring-rules.ttl")


def outcome(folder, results, scheduler=None):
    project = Project.open(folder, results, scheduler)
    project.run()
    tables = [project.recommend(), project.validate(), project.lattice(attributes="features")]
    tables.append(project.guha())
    rows = [table.to_arrow().to_pylist() for table in tables]
    return [*((results / name).read_text("utf-8") for name in FILES), *rows]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    write_example(folder)
    return folder, outcome(folder, folder / "results")


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed", reason="needs the extra, dask")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize(("rows", "threads"), [(700, 1), (192, 5)])
def test_any_partitions_and_threads(whole, tmp_path, monkeypatch, rows, threads):
    monkeypatch.setattr(chunks, "PARTITION_ROWS", rows)
    monkeypatch.setenv("ONTOMINE_THREADS", str(threads))
    assert len(Project.open(whole[0], tmp_path).workspace().source.cases) > 3
    assert outcome(whole[0], tmp_path) == whole[1]


def test_two_workers_of_which_one_is_killed_midway(whole, cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "PARTITION_ROWS", 512)
    workers, done, killed = cluster.run(os.getpid), threading.Event(), []

    def kill_one_that_holds_partitions():
        while not killed and not done.wait(0.02):
            for address, keys in cluster.has_what().items():
                if len(keys) >= 3 and not killed:
                    os.kill(workers[address], signal.SIGKILL)
                    killed.append(address)

    killer = threading.Thread(target=kill_one_that_holds_partitions)
    killer.start()
    try:
        assert outcome(whole[0], tmp_path, cluster.scheduler.address) == whole[1]
    finally:
        done.set()
        killer.join()
    assert killed


def test_a_wrong_address_is_named(whole, tmp_path):
    pytest.importorskip("distributed", reason="needs the extra, dask")
    with pytest.raises(InputError, match="Check the address"):
        Project.open(whole[0], tmp_path, "nonsense://here").mine()
