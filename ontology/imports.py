"""Where an imported ontology is: in the catalog, in a file beside the importer, or on the web."""

from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from ontomine.base.errors import InputError
from ontomine.base.terms import OWL, TYPE, local_name
from ontomine.ontology.reserved import ONTOLOGY
from ontomine.store.files import RDF_EXTENSIONS, Document
from ontomine.store.plain_xml import GuardedParser
from ontomine.store.syntax import read_bytes, read_limited

CATALOG = "catalog-v001.xml"
_EXTENSIONS = {*RDF_EXTENSIONS, ".owx", ".ofn", ".omn", ".xml"}
_MAX_SIBLING_BYTES = 32 * 2**20  # larger files are searched only if they have the import's name
_ACCEPT = "text/turtle, application/rdf+xml, application/owl+xml, */*;q=0.1"


def ontology_names(document: Document) -> set[str]:
    """The IRIs under which the document can be imported."""
    return {
        plain(subject if predicate == TYPE else str(value))
        for subject, predicate, value in document.triples
        if (predicate == TYPE and value == ONTOLOGY) or predicate == OWL + "versionIRI"
    }


def plain(iri: str) -> str:
    return iri.rstrip("#/")


class _Catalog(GuardedParser):
    """The `uri` entries of an XML catalog, as Protégé writes them."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.locations: dict[str, str] = {}
        self._bases = [path.resolve().as_uri()]
        self.feed(read_bytes(path))

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._bases.append(urljoin(self._bases[-1], attributes.get("xml:base", "")))
        if local_name(tag) == "uri" and "name" in attributes and "uri" in attributes:
            location = urljoin(self._bases[-1], attributes["uri"].replace("\\", "/"))
            self.locations.setdefault(
                plain(attributes["name"].removeprefix("duplicate:")), location
            )

    def end(self, tag: str) -> None:
        self._bases.pop()


class Finder:
    """Finds imports on disk. `read` parses a file, once."""

    def __init__(self, read: Callable[[Path], Document]) -> None:
        self._read = read
        self.catalogs: dict[Path, _Catalog] = {}
        self.unreadable: dict[Path, InputError] = {}

    def mapped(self, iri: str, folders: list[Path]) -> str:
        """The location that the nearest catalog gives, or else the IRI itself."""
        for path in (folder / CATALOG for folder in folders):
            if path not in self.catalogs and path.is_file():
                self.catalogs[path] = _Catalog(path)
            if path in self.catalogs and plain(iri) in self.catalogs[path].locations:
                return self.catalogs[path].locations[plain(iri)]
        return iri

    def sibling(self, iri: str, folders: list[Path]) -> Path | None:
        """The file in one of the folders that says it is this ontology."""
        for path in _candidates(iri, folders):
            try:
                if path not in self.unreadable and plain(iri) in ontology_names(self._read(path)):
                    return path
            except InputError as error:  # it matters only if the import is not found
                self.unreadable[path] = error
        return None


def _candidates(iri: str, folders: list[Path]) -> Iterator[Path]:
    paths = [path for folder in folders for path in sorted(folder.iterdir()) if path.is_file()]
    paths = [p for p in paths if p.suffix.lower() in _EXTENSIONS and p.name != CATALOG]
    stem = Path(unquote(local_name(plain(iri)))).stem.casefold()
    yield from (path for path in paths if path.stem.casefold() == stem)
    yield from (path for path in paths if path.stat().st_size <= _MAX_SIBLING_BYTES)


def local_path(location: str) -> Path | None:
    parts = urlsplit(location)
    if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
        return None
    from urllib.request import url2pathname

    return Path(url2pathname(parts.path))


def fetch(url: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    try:
        with urlopen(Request(url, headers={"Accept": _ACCEPT}), timeout=30) as response:
            return read_limited(response, url)
    except (OSError, HTTPException, ValueError) as error:
        message = f"The import cannot be fetched ({error}). Save it beside the ontology."
        raise InputError(message, url) from None
