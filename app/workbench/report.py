"""What the page shows of a project, and report.html as an entry of the results."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.terms import MINE
from ontomine.ontology.vocabulary import vocabulary
from ontomine.workbench import page, views

if TYPE_CHECKING:
    from ontomine.query.dataset import Dataset
    from ontomine.workspace.evaluations import Evaluated
    from ontomine.workspace.recommendations import Recommendations
    from ontomine.workspace.rules import Mined
    from ontomine.workspace.stages import Workspace

FILE = "report.html"


@dataclass
class Report:
    """With the analyses that are published and current. It publishes nothing itself."""

    work: Workspace
    mined: Mined | None = None
    recommendations: Recommendations | None = None
    evaluated: Evaluated | None = None
    samples: bool = False  # a few ids and values for each cause of setting aside

    @cached_property
    def html(self) -> Path:
        def build(folder: Path) -> None:
            (folder / FILE).write_text(page.page(self.content()), "utf-8", newline="\n")

        entries = [each and each.folder.name for each in (self.mined, self.recommendations)]
        key = [
            [*entries, *(entry.name for entry in self._analyses.values())],
            [self.evaluated and self.evaluated.summary, self._stale, self.samples, self._title],
        ]
        return self.work.entry("report", key, build) / FILE

    @property
    def summary(self) -> str:
        holds = "names some subscribers" if self.samples else "names no subscriber"
        return f"The report is {self.work.results.folder / FILE}. It works offline, and {holds}."

    def served(self, dataset: Dataset) -> str:
        """The page with the subscriber look-up and the SPARQL editor."""
        ontology, ids = self.work.ontology, dataset.subscribers.ids
        entities = ontology.classes | ontology.individuals
        entities |= ontology.object_properties | ontology.data_properties
        own = {subject for subject, _, _ in vocabulary() if subject.startswith(MINE)}
        served = {
            "prefixes": dict(ontology.names.prefixes),
            "terms": sorted(map(ontology.names.short, entities | own)),
            "subscriber": ids[0].as_py() if len(ids) else None,  # to start the look-up with
        }
        return page.page(self.content() | {"served": served})

    def content(self) -> dict[str, Any]:
        work = self.work
        stated = work.stated
        return {
            "title": self._title,
            "ontology": {"axioms": len(stated.axioms), "classes": len(stated.classes)},
            **(self._of_subscribers(self.mined) if self.mined else {}),
            "evaluation": self.evaluated and self.evaluated.rows,
            "analyses": [views.view(n, entry, work.names) for n, entry in self._analyses.items()],
            "stale": self._stale,
        }

    def _of_subscribers(self, mined: Mined) -> dict[str, Any]:
        from ontomine.workbench.rules import catalogue_content, rules_content

        work, checked = self.work, self.work.population.report
        causes = [asdict(group) for group in checked.groups(work.names)]
        context = mined.context if mined.query is None else work.population.context
        counts = self.recommendations.counts if self.recommendations else None
        return {
            "validation": {
                "subscribers": checked.subscribers,
                "setAside": checked.set_aside,
                "causes": causes if self.samples else [c | {"samples": None} for c in causes],
                "notes": [*checked.notes, *work.reasoner.notes],
            },
            "rules": rules_content(mined),
            "catalogue": catalogue_content(work.signature, work.names, context, counts),
            "scoring": self.recommendations and self.recommendations.model.summary,
        }

    @cached_property
    def _title(self) -> str:
        return self.work.inputs.folder.resolve().name

    @cached_property
    def _analyses(self) -> dict[str, Path]:
        return views.analyses(self.work.current())

    @cached_property
    def _stale(self) -> list[str]:
        """Files in the results folder that the page leaves out."""
        remade = [self.mined.turtle] if self.mined else []
        remade += self.recommendations.files if self.recommendations else []
        shown = {FILE, *self.work.current(), *(file.name for file in remade)}
        return sorted(self.work.results.published().keys() - shown)
