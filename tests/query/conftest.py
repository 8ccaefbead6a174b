import pytest

from tests.query.graphs import Oracle, awkward_dataset


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    return awkward_dataset(tmp_path_factory.mktemp("awkward"))


@pytest.fixture(scope="session")
def oracle(dataset):
    return Oracle(dataset.quads(), dataset.names.prefixes)
