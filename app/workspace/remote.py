"""Inputs that live in a triple store. Each is read whole, once, so that its content names it."""

from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pyoxigraph as ox

from ontomine.base.digest import file_digest
from ontomine.base.errors import InputError
from ontomine.base.progress import log
from ontomine.cases.chunks import Scratch
from ontomine.store.files import Download
from ontomine.store.remote import Credentials, Endpoint, shown
from ontomine.store.remote_reading import MAX_TRIPLES, download
from ontomine.store.remote_settings import GRAPH, StoreSettings, checked_url, is_url
from ontomine.workspace.settings import ProjectSettings

MAX_ONTOLOGY_TRIPLES = 2_000_000
_DATASET = "default-graph-uri"


def endpoint_of(store: StoreSettings) -> Endpoint:
    credentials = Credentials.from_environment()
    readable = credentials.token or (credentials.user and store.authentication == "basic")
    for url in dict.fromkeys(map(urlsplit, filter(None, (store.query, store.update)))):
        if (
            readable
            and url.scheme == "http"
            and url.hostname not in ("localhost", "127.0.0.1", "::1")
        ):
            log.warning(f"The credentials go to {url.hostname} unencrypted. Prefer https.")
    return Endpoint(store, credentials)


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc


class RemoteInput:
    """`graph:IRI` in the project's [store], or an endpoint's URL with any default-graph-uri."""

    def __init__(self, name: str, settings: ProjectSettings, project: object) -> None:
        try:
            url, self._graphs = _address(name, settings.store)
        except ValueError as error:
            raise InputError(str(error), project) from None
        store = (settings.store or StoreSettings(query=url)).model_copy(update={"query": url})
        source = settings.subscribers.source if settings.subscribers else None
        # One account, so one host: that of the store, or else of the subscribers.
        trusted = (
            _origin(url) == _origin(settings.store.query) if settings.store else name == source
        )
        self._endpoint = endpoint_of(store) if trusted else Endpoint(store)
        self._most = MAX_TRIPLES if name == source else MAX_ONTOLOGY_TRIPLES
        self._scratch = Scratch()
        self._place = " ".join([shown(url), *(f"<{graph}>" for graph in self._graphs)])
        self.download = Download(self._download(), self._place)

    def unchanged(self) -> bool:
        """SPARQL has no way to ask, so the triples are read again."""
        again = self._download()
        same = file_digest(again) == file_digest(self.download.file)
        again.unlink()
        return same

    def _download(self) -> Path:
        file = self._scratch.new_file().with_suffix(".nt")
        try:
            download(self._endpoint, self._graphs, file, self._most)
        except InputError as error:
            error.place = self._place
            raise
        return file


def _address(name: str, store: StoreSettings | None) -> tuple[str, list[str]]:
    if not is_url(name) and store is None:
        raise ValueError(f"{name} needs a [store] section, with its query address. Add one.")
    parts = urlsplit(checked_url(store.query if store and not is_url(name) else name))
    parameters = parse_qsl(parts.query, keep_blank_values=True)
    graphs = [value for key, value in parameters if key == _DATASET]
    if not is_url(name):
        graphs = [name.removeprefix(GRAPH).strip("<> ")]
    elif graphs and parts.fragment:
        raise ValueError(f"Write # as %23 in a {_DATASET}.")
    for graph in graphs:
        try:
            ox.NamedNode(graph)
        except ValueError as error:
            raise ValueError(f"The graph '{graph}' is not a full IRI ({error}).") from None
    rest = urlencode([pair for pair in parameters if pair[0] != _DATASET])
    return parts._replace(query=rest, fragment="").geturl(), graphs
