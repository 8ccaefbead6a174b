"""Ontologies and shapes from files, rdflib graphs and owlready2 ontologies, with their imports."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ontomine.base.errors import InputError, LimitError
from ontomine.base.memory import uncollected
from ontomine.base.progress import log
from ontomine.base.terms import SH, Triple
from ontomine.ontology import imports
from ontomine.ontology.reserved import IMPORTS
from ontomine.store import files
from ontomine.store.convert import graph_triples
from ontomine.store.files import Document
from ontomine.store.syntax import Syntax, read_bytes, syntax_of

MAX_DOCUMENTS = 1_000
# The 5W+1H context pedigree. A copy beside the importer takes its place.
PEDIGREE, PEDIGREE_FILE = "urn:ontomine:context", Path(__file__).parent / "context.ttl"
Source = Any  # a path, a Download, an rdflib.Graph or an owlready2.Ontology
# Tools import these for their annotation properties. They hold no logic, so no file is needed.
_ANNOTATION_VOCABULARIES = {
    imports.plain(SH),
    "http://purl.org/dc/elements/1.1",
    "http://protege.stanford.edu/plugins/owl/dc/protege-dc.owl",
    "http://swrl.stanford.edu/ontologies/3.3/swrla.owl",
    "http://www.purl.org/ontolink/tawny",
}


@dataclass(frozen=True)
class Loaded:
    triples: list[Triple]
    prefixes: dict[str, str]
    files: tuple[Path, ...]  # all that was read, catalogs included
    documents: dict[str, Document] = field(default_factory=dict, repr=False)  # by place

    def locate(self, triple: Triple) -> str | None:
        """The file that states a triple."""
        return next((place for place, d in self.documents.items() if triple in d.triples), None)


@uncollected()
def load(sources: Sequence[Source], *, fetch_imports: bool = False) -> Loaded:
    """The sources and all that they import. Where prefixes clash, the earlier source wins."""
    loader = _Loader(fetch_imports)
    for source in sources:
        loader.add_source(source)
    loader.close_imports()
    documents = {place: document for place, document, _ in loader.found}
    prefixes: dict[str, str] = {}
    for document in documents.values():
        prefixes = document.prefixes | prefixes
    triples = dict.fromkeys(t for document in documents.values() for t in document.triples)
    return Loaded(list(triples), prefixes, (*loader.files, *loader.finder.catalogs), documents)


def read_document(content: bytes, place: object, base: str | None = None) -> Document:
    """One document in any syntax, without its imports."""
    if not content.strip():
        raise InputError("The file is empty. Save or export it again.", place)
    match syntax_of(content, place):
        case Syntax.OWL_XML:
            from ontomine.ontology.owl_xml import parse
        case Syntax.FUNCTIONAL:
            from ontomine.ontology.functional import parse
        case Syntax.MANCHESTER:
            from ontomine.ontology.manchester_frames import parse
        case _:
            return files.parse_bytes(content, place, base)
    return parse(content, place)


def _read_file(path: Path) -> Document:
    return read_document(read_bytes(path), path, path.resolve().as_uri())


class _Loader:
    def __init__(self, fetch_imports: bool) -> None:
        self.found: list[tuple[str, Document, list[Path]]] = []  # place, content, folders to search
        self.files: list[Path] = []
        self._read = cache(_read_file)
        self.finder = imports.Finder(self._read)
        self._fetch_imports = fetch_imports
        self._known: set[str] = set()

    def add_source(self, source: Source) -> None:
        if isinstance(source, str | os.PathLike):
            self._add_file(Path(source), [])
        elif isinstance(source, files.Download):
            self._add(source.place, source.document(), [])
        elif hasattr(source, "imported_ontologies"):
            self._add_owlready(source)
        elif hasattr(source, "namespace_manager"):
            self._add(f"rdflib graph {len(self.found) + 1}", _from_rdflib(source), [])
        else:
            kind = type(source).__name__
            raise InputError(
                f"Give a path, an rdflib graph or an owlready2 ontology, not a {kind}."
            )

    def close_imports(self) -> None:
        for place, document, folders in self.found:  # grows meanwhile
            for _, predicate, iri in document.triples:
                if predicate == IMPORTS and imports.plain(str(iri)) not in self._known:
                    self._import(str(iri), place, folders)
                    self._known.add(imports.plain(str(iri)))

    def _import(self, iri: str, place: str, folders: list[Path]) -> None:
        location = self.finder.mapped(iri, folders)
        # A document from the web may not name local files.
        local = None if place.startswith(("http:", "https:")) else imports.local_path(location)
        path = local if local and local.is_file() else self.finder.sibling(iri, folders)
        if path:
            self._add_file(path, folders)
        elif location == iri and imports.plain(iri) == PEDIGREE:
            self._add_file(PEDIGREE_FILE, folders)
        elif location == iri and imports.plain(iri) in _ANNOTATION_VOCABULARIES:
            log.info("%s: the import <%s> has only annotation terms, and is not read.", place, iri)
        elif self._fetch_imports and location.startswith(("http://", "https://")):
            self._add(location, read_document(imports.fetch(location), location, location), folders)
        else:
            missing = f" It should be at {local}, which does not exist." if local else ""
            unreadable = "".join(f"\nNot readable: {e}" for e in self.finder.unreadable.values())
            raise InputError(
                f"The import <{iri}> was not found.{missing} Put its file beside this one, map it "
                f"in {imports.CATALOG}, or allow the network with fetch_imports.{unreadable}",
                place,
            )

    def _add_file(self, path: Path, folders: list[Path]) -> None:
        if (uri := path.resolve().as_uri()) not in self._known:
            self._known.add(uri)
            self._add(str(path), self._read(path), list(dict.fromkeys([*folders, path.parent])))
            self.files.append(path)

    def _add_owlready(self, ontology: Any) -> None:
        if (name := imports.plain(ontology.base_iri)) not in self._known:
            saved = io.BytesIO()
            ontology.save(saved, format="ntriples")
            triples = files.parse_bytes(saved.getvalue(), name).triples
            self._known.add(name)
            self._add(f"owlready2 ontology {name}", Document(triples, {"": ontology.base_iri}), [])
            for imported in ontology.imported_ontologies:
                self._add_owlready(imported)

    def _add(self, place: str, document: Document, folders: list[Path]) -> None:
        if len(self.found) == MAX_DOCUMENTS:
            raise LimitError(f"Imports go past the limit of {MAX_DOCUMENTS:,}. Merge them.", place)
        self.found.append((place, document, folders))
        self._known |= imports.ontology_names(document)


def _from_rdflib(graph: Any) -> Document:
    """Its triples sorted, as rdflib keeps no order, and only the prefixes that they use."""
    triples = sorted(graph_triples(graph), key=lambda t: (t[0], t[1], str(t[2])))
    iris = {term for triple in triples for term in triple if isinstance(term, str)}
    bound = sorted((prefix, str(namespace)) for prefix, namespace in graph.namespaces())
    return Document(triples, {p: ns for p, ns in bound if any(i.startswith(ns) for i in iris)})
