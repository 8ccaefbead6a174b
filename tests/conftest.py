import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from ontomine import Project
from ontomine.cli import main
from ontomine.examples.writing import write_example

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


@pytest.fixture(scope="session")
def shared():
    """Public data and an independent workload, which are not part of the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def workload(shared, tmp_path_factory):
    """A project of 5,000 subscribers with known answers. Tests do not change its files."""
    folder = tmp_path_factory.mktemp("workload")
    script = shared / "workload" / "operator_month.py"
    options = ["--subscribers", "5000", "--seed", "7", "--also", "csv", "basket"]
    subprocess.run([sys.executable, script, folder, *options], check=True)
    return folder


@pytest.fixture
def example(tmp_path):
    """A fresh copy of the operator example."""
    write_example(tmp_path / "operator")
    return tmp_path / "operator"


@pytest.fixture(scope="module")
def lark_folder(tmp_path_factory):
    """The operator example, for tests that leave its inputs as they are."""
    folder = tmp_path_factory.mktemp("lark")
    write_example(folder)
    return folder


@pytest.fixture(scope="module")
def lark(lark_folder):
    return Project.open(lark_folder)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process. The exit status must be `status`, unless None."""

    def run(*arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        outcome = Outcome(ended.value.code or 0, *capsys.readouterr())
        assert status is None or outcome.status == status, outcome.err
        return outcome

    return run
