"""Subscribers from any source, as partitions of Cases."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ontomine.base.errors import InputError
from ontomine.base.partitions import Partitions, in_parallel
from ontomine.base.progress import log
from ontomine.base.terms import TYPE, Triple
from ontomine.base.text import listed
from ontomine.cases import baskets, graphs, mapping, tabular
from ontomine.cases.ids import Position, first_repeat, id_column
from ontomine.cases.lines import extension
from ontomine.cases.links import LinkColumn
from ontomine.cases.mapping import Mapper, Reader
from ontomine.cases.records import Cases, Naming
from ontomine.cases.schema import Schema
from ontomine.cases.settings import SubscriberSettings, TableSettings
from ontomine.cases.tables import TABLE_EXTENSIONS, find_files, open_table
from ontomine.cases.tabular import Loader, Maker, Mapped
from ontomine.cases.triples import Batch, batches, file_batches
from ontomine.ontology.model import Ontology
from ontomine.store.convert import graph_triples
from ontomine.store.files import RDF_EXTENSIONS, Download

_RDF = (*RDF_EXTENSIONS, ".n3", ".xml")


@dataclass(frozen=True)
class Source:
    find_loaders: Callable[[], Sequence[Loader]]
    naming: Naming
    properties: frozenset[str]  # that it supplies, rdf:type among them
    classes: frozenset[str]  # that it can assert
    catalogue: list[Triple] = field(default_factory=list)  # what it says of other things
    notes: list[str] = field(default_factory=list)
    reserved: tuple[str, ...] = ()  # ids whose IRIs are those of the ontology's own things

    @cached_property
    def cases(self) -> Partitions[Cases]:
        return Partitions(self.find_loaders())

    def check_ids(self, ids: Sequence[pa.Array]) -> None:
        """Refuses an id that repeats. `ids` are those of each partition."""
        if repeat := first_repeat(ids):
            id, first, second = repeat[0], self._place(repeat[1]), self._place(repeat[2])
            file, _, line = first.rpartition(", ")
            near = line if file and second.startswith(file + ", ") else first
            also = f", here and at {near}" if first != second else ""
            remedy = 'Delete one, or set layout = "long" if a subscriber may have several rows.'
            raise InputError(f"The id '{id}' occurs twice{also}. {remedy}", second)
        everyone = pa.chunked_array(ids, pa.string())
        taken = everyone.filter(pc.is_in(everyone, pa.array(self.reserved, pa.string())))
        if len(taken):
            problem = "Some subscribers have the IRI of an offer or class"
            remedy = 'Keep them apart in RDF with iri = ":subscriber-{id}".'
            log.warning(f"{problem}: {listed(taken.to_pylist())}. {remedy}")

    def _place(self, position: Position) -> str:
        origin = self.cases[position[0]].origin
        line = "" if origin.lines is None else f", {origin.unit} {origin.lines[position[1]]}"
        return origin.file + line


def source_files(
    settings: SubscriberSettings, folder: Path, given: str | Path | None = None
) -> list[Path]:
    """The files that the subscribers are read from."""
    tables = [_files(table.source, folder) for table in settings.join]
    return [path for paths in (_files(given or settings.source, folder), *tables) for path in paths]


def _files(source: str | Path | None, folder: Path) -> list[Path]:
    if source is None:
        raise InputError('No source is given. Add one, such as source = "subscribers.csv".')
    return find_files(
        source, folder, (*TABLE_EXTENSIONS, *baskets.BASKET_EXTENSIONS, *RDF_EXTENSIONS)
    )


def open_subscribers(
    settings: SubscriberSettings, ontology: Ontology, folder: Path, given: Any = None
) -> Source:
    """`given`, a path, a download, a frame or an rdflib graph, takes the place of the source."""
    if isinstance(given, Download):
        return _open_graph(file_batches([given.file]), given.place, settings, ontology)
    if hasattr(given, "triples") and not hasattr(given, "columns"):
        triples = sorted(graph_triples(given), key=lambda t: (t[0], t[1], str(t[2])))
        return open_triples(triples, "the graph", settings, ontology)
    if given is not None and not isinstance(given, str | Path):
        return _open_tables([given], settings, ontology, folder)
    paths = _files(given or settings.source, folder)
    place = str(folder / (given or settings.source or ""))
    in_rdf = [extension(path) in _RDF for path in paths]
    if all(in_rdf):
        return _open_graph(file_batches(paths), place, settings, ontology)
    if any(in_rdf):
        raise InputError("There are both tables and RDF files. Choose, as in data/*.csv.", place)
    return _open_tables(paths, settings, ontology, folder)


def open_triples(
    triples: Iterable[Triple], place: str, settings: SubscriberSettings, ontology: Ontology
) -> Source:
    """Subscribers from triples in any order, which are read once. `place` is for messages."""
    return _open_graph(batches(triples), place, settings, ontology)


def _open_graph(
    triples: Iterable[Batch], place: str, settings: SubscriberSettings, ontology: Ontology
) -> Source:
    if settings.join:
        raise InputError("Only a table can have tables joined to it. Leave out join.", place)
    schema, subject = Schema(ontology), ontology.resolve(settings.class_)
    graph = graphs.read_graph(
        triples, place, schema, subject, mapping.naming(settings.iri, schema, subject)
    )
    properties = frozenset(graph.maker.properties)
    return Source(
        graph.loaders.copy, graph.maker.naming, properties, graph.classes, graph.catalogue
    )


def _open_tables(
    sources: Sequence[Any], settings: SubscriberSettings, ontology: Ontology, folder: Path
) -> Source:
    schema, subject = Schema(ontology), ontology.resolve(settings.class_)
    mapper = Mapper(schema, subject, mapping.naming(settings.iri, schema, subject))
    if all(_is_basket_file(source, settings) for source in sources):
        main = _mapped_baskets(sources, settings, mapper)
    else:
        main = _mapped(sources, settings, mapper, settings.id)
    others: list[Mapped] = []
    for join in settings.join:
        others += _mapped(_files(join.source, folder), join, mapper, join.id or settings.id or "id")
    readers = [reader for _, reader in main + others]
    notes = list(dict.fromkeys(note for reader in readers for note in reader.notes))
    numbered, long = readers[0].id is None, settings.layout == "long"
    if numbered and long:
        raise InputError("A long table needs an id. Name its column with id.", main[0][0].file)
    naming = mapping.naming(settings.iri, schema, subject, numbered)
    properties = dict.fromkeys([TYPE, *(p for reader in readers for p in reader.origins)])
    maker = Maker(subject, naming, tuple(properties))
    links = (c for reader in readers for c in reader.columns if isinstance(c, LinkColumn))
    classes = frozenset({subject}).union(*(column.classes() for column in links))
    find = partial(tabular.wide, maker, main)
    if long or others:
        find = partial(tabular.joined, maker, main, others, long)
    things = ontology.classes | ontology.individuals - schema.members(subject)
    reserved = tuple(sorted(filter(None, map(naming.id, things))))
    return Source(find, naming, frozenset(properties), classes, [], notes, reserved)


def _is_basket_file(source: Any, settings: SubscriberSettings) -> bool:
    if not isinstance(source, Path):
        return False
    by_name = extension(source) in baskets.BASKET_EXTENSIONS
    return settings.layout == "basket" if settings.layout else by_name


def _mapped(
    sources: Sequence[Any], settings: TableSettings, mapper: Mapper, id: str | None
) -> list[Mapped]:
    """Tables that continue each other, so that a column missing from one is a mistake."""
    mapped: list[Mapped] = []
    for source in sources:
        table = open_table(source, settings, id)
        if mapped and table.columns == mapped[-1][0].columns:
            reader = replace(mapped[-1][1], dialect=table.dialect, notes=table.notes)
        else:
            reader = mapper.reader(table, id_column(table, id), settings.columns)
        if not reader.columns and (not reader.id or len(table.columns) != 1):
            found = f"The columns are {listed(table.columns) or 'missing'}."
            remedy = "Rename them, or map them under [subscribers.columns]."
            raise InputError(f"No column matches the ontology. {found} {remedy}", table.file)
        if mapped:
            _check_alike(mapped[0][1], reader)
        mapped.append((table, reader))
    return mapped


def _check_alike(one: Reader, other: Reader) -> None:
    def meanings(reader: Reader) -> dict[object, str]:
        columns = {(*c.properties(), getattr(c, "yes", None)): c.name for c in reader.columns}
        return dict[object, str](columns.items()) | ({"id": reader.id} if reader.id else {})

    for having, lacking in ((one, other), (other, one)):
        present = meanings(lacking)
        if missing := [name for key, name in meanings(having).items() if key not in present]:
            problem = f"{having.dialect.file} has {listed(missing)}, and this file does not."
            raise InputError(f"{problem} Add the columns, blank if need be.", lacking.dialect.file)


def _mapped_baskets(
    paths: Sequence[Path], settings: SubscriberSettings, mapper: Mapper
) -> list[Mapped]:
    """What the files supply is what they name, so they are read once for their names."""
    tables = [baskets.open_baskets(path, settings) for path in paths]
    column = mapper.basket(baskets.ITEMS, settings.columns.get(baskets.ITEMS))
    parts = (part for table in tables for part in table.split({}))
    found = in_parallel(lambda part: baskets.basket_items(part)[0], parts)
    links = map(column.meaning, {name for names in found for name in names})
    named = {link[1] for link in links if isinstance(link, tuple)}
    expected = {iri: p for iri, p in column.expected.items() if p != TYPE or iri in named}
    column = replace(column, expected=expected)
    return [(table, Reader(table.dialect, None, (column,))) for table in tables]
