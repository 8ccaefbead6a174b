"""The stages that come before any subscriber is examined: ontology, shapes, source, reasoner."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.digest import digest
from ontomine.base.errors import InputError
from ontomine.base.progress import log
from ontomine.base.terms import MINE, RDFS, SH, Names, Triple
from ontomine.ontology.loading import Loaded, load
from ontomine.ontology.model import Ontology
from ontomine.ontology.reading import read_ontology
from ontomine.store import files
from ontomine.store.embedded import Store, graph_name
from ontomine.workspace.inputs import Inputs
from ontomine.workspace.results import Results

if TYPE_CHECKING:
    from ontomine.base.partitions import Partitions
    from ontomine.cases.records import Cases
    from ontomine.cases.settings import SubscriberSettings
    from ontomine.cases.sources import Source
    from ontomine.ontology.signature import Signature
    from ontomine.reasoning.reasoner import Reasoner
    from ontomine.shapes.validator import Validator
    from ontomine.workspace.settings import ProjectSettings

ONTOLOGY, SHAPES = graph_name("ontology"), graph_name("shapes")


class Knowledge:
    """Each stage is computed when first needed, from the stages before it."""

    def __init__(self, inputs: Inputs, results: Results) -> None:
        self.inputs = inputs
        self.results = results
        self._store = Store()

    @property
    def settings(self) -> ProjectSettings:
        return self.inputs.settings

    def path(self, name: str) -> Any:
        """The path, or the object given from Python, that a name in the settings stands for."""
        return self.inputs.get(name)

    def load(self, sources: Sequence[Any], fetch_imports: bool = False) -> Loaded:
        """Ontology or shapes files with their imports, which are watched for changes from now."""
        self.inputs.watch(source for source in sources if isinstance(source, Path))
        loaded = load(sources, fetch_imports=fetch_imports)
        self.inputs.watch(loaded.files)
        return loaded

    def _load_section(self, names: Sequence[str]) -> Loaded:
        return self.load([self.path(name) for name in names], self.settings.fetch_imports)

    @cached_property
    def stated(self) -> Ontology:
        """The ontology of the project's files and catalogue tables, before any subscriber data."""
        loaded = self._load_section(self.settings.ontology)
        self._store.add(ONTOLOGY, loaded.triples)
        prefixes = {**loaded.prefixes, **self.settings.prefixes}
        ontology = read_ontology(self._store.triples(ONTOLOGY), prefixes, loaded.locate)
        for table in self.settings.catalogue:
            from ontomine.cases.catalogue import read_catalogue

            self.inputs.watch([self.inputs.folder / table.source])
            ontology = self._extend(ontology, read_catalogue(table, ontology, self.inputs.folder))
        return ontology

    def _extend(self, ontology: Ontology, triples: Sequence[Triple]) -> Ontology:
        if not triples:
            return ontology
        self._store.add(ONTOLOGY, triples)
        return read_ontology(self._store.triples(ONTOLOGY), ontology.names.prefixes)

    @cached_property
    def _shapes(self) -> Loaded:
        return self._load_section(self.settings.shapes)

    @property
    def subscribers(self) -> SubscriberSettings:
        if self.settings.subscribers is None:
            message = "This command needs a [subscribers] section, with source and class. Add one."
            raise InputError(message, self.inputs.place)
        return self.settings.subscribers

    @cached_property
    def subscriber_class(self) -> str:
        if not self.settings.ontology:
            message = 'This command needs an ontology. Add ontology = ["FILE"] at the top.'
            raise InputError(message, self.inputs.place)
        return self.stated.resolve(self.subscribers.class_, f"{self.inputs.place}, [subscribers]")

    def open_source(self, given: Any) -> Source:
        """Subscribers by the project's mapping: `given`, or else those of the project."""
        from ontomine.cases.sources import open_subscribers

        _ = self.subscriber_class
        source = open_subscribers(self.subscribers, self.stated, self.inputs.folder, given)
        for note in source.notes:
            log.warning(note)
        return source

    @cached_property
    def source(self) -> Source:
        _ = self._source_digest  # from here on, a change to the files is noticed
        return self.open_source(self.inputs.given(self.subscribers.source))

    @cached_property
    def _source_digest(self) -> str:
        from ontomine.cases.sources import source_files

        if (given := self.inputs.given(self.subscribers.source)) is not None:
            return self.inputs.digest(given)
        paths = source_files(self.subscribers, self.inputs.folder)
        if paths != [self.path(self.subscribers.source or "")]:  # a folder or a glob may gain files
            self.inputs.watch_folders({path.parent for path in paths}, {p.suffix for p in paths})
        return self.inputs.digest(*paths)

    @cached_property
    def key(self) -> str:
        """A digest of all that the population depends on.

        Comments, prices and beliefs are not in it, unless the shapes may look at them.
        """
        stated, shapes = self.stated, self._shapes.triples
        named = {term for _, predicate, value in shapes for term in (predicate, value)}
        sees_all = not named.isdisjoint((SH + "closed", SH + "select", SH + "ask"))

        def matters(property: str) -> bool:
            idle = property == RDFS + "comment" or property.startswith(MINE)
            return sees_all or property in named or not idle

        entities = (stated.classes, stated.individuals, stated.object_properties)
        return digest(
            sorted(map(repr, stated.axioms)),
            self.annotations(matters),
            [sorted(kind) for kind in (*entities, stated.data_properties)],
            dict(stated.names.prefixes),
            repr(shapes),
            self.settings.model_dump(mode="json", include={"subscribers", "signature"}),
            self.settings.subscribers and self._source_digest,
        )

    def annotations(self, chosen: Callable[[str], bool]) -> list[str]:
        """Those of the chosen properties, as text for a digest."""
        return sorted(
            repr((subject, property, values))
            for subject, properties in self.stated.annotations.items()
            for property, values in properties.items()
            if chosen(property)
        )

    @cached_property
    def _scaled_properties(self) -> dict[str, str]:
        """The properties under `behaviour`, by the names that the project gives them."""
        stated, place = self.stated, f"{self.inputs.place}, [signature]"
        iris = {name: stated.resolve(name, place) for name in self.settings.signature.behaviour}
        properties = stated.object_properties | stated.data_properties
        return {name: iri for name, iri in iris.items() if iri in properties}

    def _scales(self, cases: Partitions[Cases]) -> list[Triple]:
        from ontomine.cases.scaling import scale

        return scale(self.stated, list(self._scaled_properties.values()), cases)

    @cached_property
    def ontology(self) -> Ontology:
        """With what the source says of the catalogue, and the classes of scaled properties."""
        if self.settings.subscribers is None:
            return self.stated

        def build(folder: Path) -> None:
            files.write(folder / "scales.nt", self._scales(self.source.cases), {})
            self.inputs.check_steady()

        added = list(self.source.catalogue)
        self._unscaled = [*self._store.triples(ONTOLOGY), *added]
        if self._scaled_properties:
            added += files.parse(
                self.results.entry("scales", self.key, build) / "scales.nt"
            ).triples
        return self._extend(self.stated, added)

    @property
    def names(self) -> Names:
        return self.ontology.names

    @cached_property
    def validator(self) -> Validator:
        from ontomine.shapes.validator import Validator

        names = Names({**self._shapes.prefixes, **self.names.prefixes}, self.names.labels)
        self._store.add(SHAPES, self._shapes.triples)
        shapes, catalogue = self._store.triples(SHAPES), self._store.triples(ONTOLOGY)
        return Validator(shapes, catalogue, names, self.subscriber_class, source=self.source)

    def reasoner_for(self, ontology: Ontology, source: Source | None = None) -> Reasoner:
        """A reasoner with the project's signature, for this ontology and these subscribers."""
        from ontomine.cases.scaling import scale_root
        from ontomine.reasoning.reasoner import Reasoner

        signature, scaled = self.settings.signature, self._scaled_properties
        roots = (f"<{scale_root(scaled[n])}>" if n in scaled else n for n in signature.behaviour)
        known = [root for root in roots if ontology.names.expand(root) in ontology.classes]
        signature = signature.override(behaviour=known) if scaled else signature
        subscriber = self.subscriber_class if self.settings.subscribers else None
        supplied = source.properties if source else None
        single = self.validator.single_valued if source else ()
        try:
            return Reasoner(ontology, signature, subscriber, supplied, single)
        except InputError as error:
            error.place = error.place or str(self.inputs.place)
            raise

    def scaled_on(self, cases: Partitions[Cases]) -> Ontology:
        """The ontology with bands from these subscribers alone, for an evaluation."""
        ontology = self.ontology
        if not self._scaled_properties:
            return ontology
        return read_ontology([*self._unscaled, *self._scales(cases)], ontology.names.prefixes)

    @cached_property
    def reasoner(self) -> Reasoner:
        source = self.source if self.settings.subscribers else None
        reasoner = self.reasoner_for(self.ontology, source)
        for note in reasoner.notes:
            log.warning(note)
        return reasoner

    @property
    def signature(self) -> Signature:
        return self.reasoner.signature
