import pytest

from ontomine import Project
from ontomine.examples.writing import write_example


@pytest.fixture(scope="session")
def lark_folder(tmp_path_factory):
    """The operator example. Tests leave its inputs as they are."""
    folder = tmp_path_factory.mktemp("lark")
    write_example(folder)
    return folder


@pytest.fixture(scope="session")
def lark(lark_folder):
    return Project.open(lark_folder)
