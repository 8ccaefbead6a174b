import pytest

from ontomine.store import remote
from ontomine.store.remote_settings import PASSWORD, TOKEN, USER
from tests.store import servers


@pytest.fixture(autouse=True)
def _no_account_and_no_pauses(monkeypatch):
    monkeypatch.setattr(remote, "LONGEST_PAUSE", 0)
    for name in (USER, PASSWORD, TOKEN):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def oxigraph(tmp_path_factory):
    with servers.oxigraph(tmp_path_factory.mktemp("oxigraph")) as server:
        yield server


@pytest.fixture(scope="session")
def virtuoso(tmp_path_factory):
    with servers.virtuoso(tmp_path_factory.mktemp("virtuoso")) as server:
        yield server


@pytest.fixture(params=["oxigraph", "virtuoso"])
def real(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def faulty():
    with servers.faulty() as server:
        yield server
