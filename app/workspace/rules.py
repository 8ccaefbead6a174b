"""A project's rules, as an entry of the results that is reused while nothing changes."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.progress import log
from ontomine.base.terms import Triple

if TYPE_CHECKING:
    import pyarrow as pa

    from ontomine.cases.context import Context
    from ontomine.mining.descriptions import Column
    from ontomine.mining.ruleset import Rules
    from ontomine.mining.settings import MiningSettings
    from ontomine.workspace.stages import Workspace

_MARKS = "marks.feather"


class Mined:
    """`turtle` and `summary` are read from the entry, and need neither reasoner nor subscribers."""

    def __init__(self, work: Workspace, settings: MiningSettings, query: str | None) -> None:
        self.work, self.settings, self.query = work, settings, query
        given = settings.model_dump(mode="json", exclude_unset=True)
        self.options: dict[str, Any] = {"settings": given, "query": query}  # to publish with
        self._key = [settings.model_dump(mode="json"), query, work.settings.validation.model_dump()]
        self._key.append(work.settings.knowledge.model_dump())
        self.folder = work.entry("rules", self._key, self._build)
        self.turtle = self.folder / "rules.ttl"
        self.summary = (self.folder / "summary.txt").read_text("utf-8")

    @cached_property
    def context(self) -> Context:
        return self.work.context(self.query)

    @cached_property
    def rules(self) -> Rules:
        """As reported: chosen and sorted."""
        from ontomine.mining.measures import select

        return select(self.kept, self.settings)

    @cached_property
    def kept(self) -> Rules:
        """All that passed the filters, before --where and --top."""
        from ontomine.mining.ruleset import Rules

        return Rules.load(self.folder)

    @cached_property
    def marks(self) -> pa.Table | None:
        """Status, item, consequence and atomic_rule for each of `rules`; None without beliefs."""
        from pyarrow import feather

        file = self.folder / _MARKS
        return feather.read_table(file) if file.exists() else None

    @property
    def prefixes(self) -> Mapping[str, str]:
        return self.work.stated.names.prefixes

    def table(self) -> pa.RecordBatchReader:
        from ontomine.mining.table import rules_table

        return rules_table(self.rules, self.work.signature, self.work.names, self.marks)

    def triples(self) -> Iterator[Triple]:
        from ontomine.store import files
        from ontomine.store.convert import from_oxigraph

        for quad in files.stream(self.turtle):
            yield str(from_oxigraph(quad.subject)), quad.predicate.value, from_oxigraph(quad.object)

    def copy_turtle(self, path: Path) -> None:
        shutil.copyfile(self.turtle, path)

    def _quantities(self) -> Mapping[str, float] | None:
        from ontomine.workspace.events import events_of

        if (settings := self.work.settings.events) is None:
            return None
        events = events_of(self.work, settings=settings.without("time", "rating"))
        for note in events.notes:
            log.warning(note)
        return events.quantities()

    def _mark(self, folder: Path) -> tuple[Mapping[str, Column], str]:
        """What the beliefs add to the graph and to the summary."""
        from ontomine.workspace.guha import states_beliefs

        if not states_beliefs(self.work.ontology):
            return {}, ""
        from pyarrow import feather

        from ontomine.mining.filters import Task
        from ontomine.mining.guha.associations import mark

        task = Task(self.context, self.settings, self.work.reasoner)
        marks, text = mark(self.rules, task, self.work.reasoner, self.work.settings.knowledge)
        feather.write_feather(marks.table(), folder / _MARKS)
        return marks.properties(), text

    def _search(self, folder: Path) -> None:
        from ontomine.mining.rules import mine
        from ontomine.mining.valuing import valued

        work, context, settings = self.work, self.context, self.settings
        reasoner, validator = work.reasoner, work.validator
        found = mine(context, settings, reasoner, validator)
        found = valued(
            found, context, settings, work.ontology, reasoner, validator, self._quantities
        )
        found.save(folder)

    def _build(self, folder: Path) -> None:
        from ontomine.mining import offers, rdf, summary, valuing
        from ontomine.mining.ruleset import Rules

        work, settings = self.work, self.settings
        audience = valuing.wants_audience(settings)  # refuses a misspelt measure before the work
        heading = work.accept(work.population)
        if self.context.size != work.population.context.size:
            heading += f"; the query chose {self.context.size:,}"
        # Another order or choice of the same rules needs no new search.
        searched = settings.model_dump(mode="json", exclude={"sort", "where", "top", "audience"})
        self.kept = Rules.load(work.entry("search", [searched, audience, self.query], self._search))
        self.kept.save(folder)
        marked, beliefs = self._mark(folder)
        graph = rdf.graph(self.rules, settings, work.signature, work.basis, self.query, marked)
        graph.write(folder / "rules.ttl", work.ontology)
        best = self.rules.first(summary.SHOWN)
        if not len(best.shares):
            best = offers.with_shares(best, self.context, work.signature)
        text = summary.summary(self.rules, settings, work.signature, best)
        (folder / "summary.txt").write_text(f"{heading}.\n{text}{beliefs}", "utf-8")
