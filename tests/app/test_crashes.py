"""A run that is killed, interrupted or out of space leaves the last good results."""

import errno
import os
import random
import resource
import shutil
import signal
import sys
from functools import partial
from itertools import count
from pathlib import Path

import pytest

from ontomine import Project
from ontomine.cli import main
from ontomine.examples.writing import write_example

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and file size limits")
FILES = ("rules.ttl", "scoring-rules.ttl", "recommendations.parquet", "report.html")
CHANGING = {"os.rename", "os.mkdir", "os.remove", "os.rmdir", "shutil.copyfile"}


def shown(project):
    return {name: (project / "results" / name).read_bytes() for name in FILES}


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    """A project with last month's results and this month's data; the old and the new files."""
    project, other = (tmp_path_factory.mktemp("month") / "operator" for _ in range(2))
    for seed, folder in enumerate((project, other)):
        write_example(folder, 400, seed=seed)
        Project.open(folder).run()
    shutil.copy(other / "subscribers.csv", project)
    shutil.copy(other / "events.csv", project)
    return project, shown(project), shown(other)


def run_in_child(project, prepare):
    """The exit status, or minus the signal."""
    if not (child := os.fork()):
        try:
            prepare()
            main(["run", str(project)])
        except SystemExit as ended:
            os._exit(ended.code or 0)
        finally:
            os._exit(99)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def at_changes(project, act):
    """Calls `act` with its number just before each change that the run makes to the results."""
    numbers = count()

    def hook(event, arguments):
        creating = event == "open" and arguments[2] & os.O_CREAT
        if (creating or event in CHANGING) and str(project) in str(arguments):
            act(next(numbers), creating)

    return lambda: sys.addaudithook(hook)


@pytest.fixture(scope="module")
def changes(months, tmp_path_factory):
    """How many a whole run makes."""
    project = shutil.copytree(months[0], tmp_path_factory.mktemp("counted") / "operator")
    last = tmp_path_factory.mktemp("count") / "last"
    assert run_in_child(project, at_changes(project, lambda n, _: last.write_text(str(n)))) == 0
    return int(last.read_text()) + 1


def send(number, moment, now, _):
    if now == moment:
        os.kill(os.getpid(), number)


def refuse(moment, now, creating):
    if now >= moment and creating:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def check(project, old, new):
    """Each file is whole, the committed originals are of one run, and the next run completes."""
    assert all(content in (old[name], new[name]) for name, content in shown(project).items())
    results = Project.open(project).workspace().results
    originals = {
        n: (results.entries / f.source).read_bytes() for n, f in results.published().items()
    }
    assert originals in (old, new)
    Project.open(project).run()
    assert shown(project) == new


@pytest.mark.parametrize("seed", range(12))
def test_a_run_is_cut_at_any_moment(months, changes, tmp_path, seed):
    template, old, new = months
    project = shutil.copytree(template, tmp_path / "operator")
    act, status = [
        (partial(send, signal.SIGKILL), -signal.SIGKILL),
        (partial(send, signal.SIGINT), 130),
        (refuse, 2),
    ][seed % 3]
    # The last changes commit the run, so they get half of the tries.
    moments = range(changes - 20) if act is refuse or seed < 6 else range(changes - 14, changes)
    moment = random.Random(seed).choice(moments)
    assert run_in_child(project, at_changes(project, partial(act, moment))) == status
    check(project, old, new)


@pytest.mark.parametrize("room", [0, 2_000, 20_000, 100_000])
def test_the_disk_fills_while_a_file_is_written(months, tmp_path, room):
    template, old, new = months
    project = shutil.copytree(template, tmp_path / "operator")

    def limit():
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115 (until the process ends)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert run_in_child(project, limit) == 2
    assert shown(project) == old
    check(project, old, new)
