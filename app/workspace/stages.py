"""The stages that rest on the subscribers, and the results that they lead to."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.digest import digest
from ontomine.base.errors import CheckFailedError, InputError
from ontomine.base.progress import counted, log
from ontomine.base.terms import RDFS
from ontomine.ontology.vocabulary import vocabulary
from ontomine.store import files
from ontomine.store.embedded import Store, graph_name
from ontomine.workspace.events import events_digest
from ontomine.workspace.inputs import Inputs
from ontomine.workspace.knowledge import Knowledge
from ontomine.workspace.results import Results

if TYPE_CHECKING:
    from ontomine.cases.context import Context
    from ontomine.cases.sources import Source
    from ontomine.query.dataset import Dataset
    from ontomine.recommending.sampling import Reserve
    from ontomine.workspace.population import Population


class Workspace(Knowledge):
    def __init__(
        self,
        definition: Path | Mapping[str, Any],
        folder: Path,
        results: Results | Path | None = None,
        scheduler: str | None = None,
    ) -> None:
        if results is None:
            results = Results(Path(tempfile.mkdtemp(prefix="ontomine-")))
            weakref.finalize(results, shutil.rmtree, results.folder, ignore_errors=True)
        results = Results(results) if isinstance(results, Path) else results
        super().__init__(Inputs(definition, folder), results)
        self.scheduler = scheduler
        self.reserve: Reserve | None = None  # set by a command that will sample the subscribers

    @cached_property
    def basis(self) -> str:
        """A digest of all inputs. A result is stale if it came from another basis."""
        others = self.annotations(lambda property: property != RDFS + "comment")
        return digest(self.key, others, events_digest(self))

    def entry(
        self, kind: str, options: object, build: Callable[[Path], None], inputs: str | None = None
    ) -> Path:
        """The folder that `build` fills from the inputs and options, unless it has already.

        `inputs` is `key` for what rests on neither prices, beliefs nor events.
        """

        def steadily(folder: Path) -> None:
            build(folder)
            self.inputs.check_steady()

        return self.results.entry(kind, digest(inputs or self.basis, options), steadily)

    @cached_property
    def population(self) -> Population:
        return self._population(self.source, self.key)

    def population_of(self, given: Any) -> Population:
        """Other subscribers, from a file or frame, under the project's mapping and signature."""
        given = Path(given).absolute() if isinstance(given, str | Path) else given
        source = self.open_source(given)
        _ = self.reasoner_for(self.ontology, source)  # refuses a table that lacks a property
        return self._population(source, digest(self.key, self.digest_of(given)))

    def digest_of(self, given: Any) -> str:
        """Of the content of a file, folder or frame."""
        given = Path(given) if isinstance(given, str) else given
        whole = isinstance(given, Path) and given.is_dir()
        return self.inputs.digest(*(sorted(given.rglob("*.*")) if whole else [given]))

    def _population(self, source: Source, key: str) -> Population:
        from ontomine.workspace import population

        def build(folder: Path) -> None:
            observer = self.reserve.add if self.reserve and source is self.source else None
            population.save(source, self.validator.on(source), self.reasoner, folder, observer)

        if self.scheduler:
            return population.on_cluster(
                source, self.validator.on(source), self.reasoner, self.scheduler
            )
        folder = self.entry("population", None, build, key)
        return population.load(source, self.reasoner.attributes, folder)

    def accept(self, population: Population) -> str:
        """How many subscribers count, for a summary. Stops if too many were set aside."""
        kept, aside = population.context.size, population.report.set_aside
        total, limit = counted(kept + aside, "subscriber"), self.settings.validation.max_set_aside
        if aside > limit * (kept + aside) + 1e-9:
            raise CheckFailedError(
                f"{aside:,} of {total} would be set aside, which is over {limit * 100:g}% and "
                "usually means a wrong mapping. Correct the causes below, or raise max_set_aside "
                f"under [validation].\n\n{population.report.text(self.names)}"
            )
        if not kept:
            raise InputError("There are no subscribers. Check the source.", self.subscribers.source)
        return f"{total}, {aside:,} set aside{population.report.remark}"

    @cached_property
    def store(self) -> Store:
        """The ontology, shapes, vocabulary and signature. `load_results` adds the results."""
        from ontomine.reasoning.facts import signature_triples

        _ = self.ontology, self.settings.subscribers and self.validator
        self._store.add(graph_name("vocabulary"), vocabulary())
        if self.settings.subscribers:
            self._store.add(graph_name("signature"), signature_triples(self.signature))
        return self._store

    @cached_property
    def dataset(self) -> Dataset:
        from ontomine.query.dataset import Dataset

        return Dataset(self.store, self.population.context, self.reasoner, self.names, self.source)

    def query_text(self, query: str | Path) -> str:
        """A query, given as text or as its file."""
        if isinstance(query, str) and ("{" in query or "<" in query or " :" in query):
            return query
        path = Path(query) if Path(query).exists() else self.inputs.folder / query
        if not path.is_file():
            raise InputError("This is neither a SPARQL query nor a file. Check the path.", query)
        try:
            return path.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError("The file is not UTF-8. Save it as UTF-8.", path) from None

    def context(self, query: str | Path | None = None) -> Context:
        """The formal context that a query chooses; by default, everyone and the whole signature."""
        from ontomine.query.context import formal_context

        return formal_context(self.dataset, None if query is None else self.query_text(query))

    def publish(self, *files: Path, options: Mapping[str, Any] = {}) -> None:
        """Show these files of entries in the results folder, together. SPARQL sees each .ttl."""
        self.publish_together(dict.fromkeys(files, options))

    def publish_together(self, files: Mapping[Path, Mapping[str, Any]]) -> None:
        """The same, for files that were made with different options."""
        self.inputs.check_steady()
        self.results.publish({f.name: (f, options) for f, options in files.items()}, self.basis)

    def current(self) -> dict[str, Path]:
        """The published files that are not stale, by name."""
        published = self.results.published().items()
        sources = {
            n: self.results.entries / f.source for n, f in published if f.basis == self.basis
        }
        return {name: path for name, path in sources.items() if self.results.holds(path.parent)}

    def load_results(self, remade: Collection[str] = ()) -> None:
        """Put each current .ttl result into the store. The caller sees to those `remade`."""
        current = self.current()
        for name in self.results.published():
            if name.endswith(".ttl"):
                if name not in current and name not in remade:
                    log.warning(f"{name} is left out: the inputs have changed since it was made.")
                triples = files.parse(current[name]).triples if name in current else []
                self.store.replace(graph_name(Path(name).stem), triples)
