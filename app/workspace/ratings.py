"""A project's ratings in context. The fitted model is an entry, reused while nothing changes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ontomine.base.digest import digest
from ontomine.base.errors import InputError
from ontomine.base.progress import counted, log
from ontomine.base.text import columns
from ontomine.cases import bits
from ontomine.cases.tables import read_table
from ontomine.ontology.loading import PEDIGREE_FILE, load
from ontomine.ontology.signature import Role
from ontomine.recommending.ratings import ranking, reading
from ontomine.recommending.ratings.concepts import Concept
from ontomine.recommending.ratings.fitted import Fitted
from ontomine.recommending.ratings.model import RatingModel
from ontomine.recommending.ratings.pedigree import Pedigree
from ontomine.recommending.ratings.settings import RatingSettings
from ontomine.recommending.ratings.traits import Describer, Extents
from ontomine.workspace import analyses
from ontomine.workspace.events import event_settings, events_digest, source_digest, taxonomy_of
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace

_PREVIEW = 20


def ratings(work: Workspace, **options: Any) -> Result:
    given = {
        key: value for key, value in options.items() if value is not None and value is not False
    }
    modes = [key for key in ("predict", "subscriber", "evaluate", "pedigree") if key in given]
    if len(modes) > 1:
        raise InputError(f"Give --{modes[0]} or --{modes[1]}, not both.")
    needs = dict.fromkeys(("context", "top", "min_rating", "repeat"), "subscriber")
    for key, needed in (needs | {"shares": "evaluate"}).items():
        if key in given and needed not in given:
            raise InputError(f"--{key.replace('_', '-')} needs --{needed}. Add it.")
    if "pedigree" in given:
        module, text = load([PEDIGREE_FILE]), PEDIGREE_FILE.read_text("utf-8")
        writers = {".ttl": lambda to: analyses.copy(PEDIGREE_FILE, to)}
        return Result(None, "", lambda: module.triples, module.prefixes, writers, text)
    own = {key: value for key, value in options.items() if key in RatingSettings.model_fields}
    task = Ratings(work, work.settings.ratings.override(**own), given.get("feedback"))
    if "predict" in given:
        return task.predict(given["predict"])
    if "subscriber" in given:
        asked = {key: given[key] for key in needs if key in given}
        return task.best(str(given["subscriber"]), **asked)
    return task.evaluate(given.get("shares")) if "evaluate" in given else task.report()


class Ratings:
    def __init__(self, work: Workspace, settings: RatingSettings, feedback: Any = None) -> None:
        self.work, self.settings, self.feedback = work, settings, feedback
        self.events = event_settings(work)
        if self.events.rating is None:
            message = '[events] names no column of ratings. Add rating = "COLUMN".'
            raise InputError(message, work.inputs.place)
        new = None if feedback is None else source_digest(work, feedback)
        self.identity = digest(work.basis, events_digest(work), new)

    @cached_property
    def model(self) -> RatingModel:
        work, settings = self.work, self.events
        given = work.inputs.given(settings.source)
        sources = [(settings.source if given is None else given, work.inputs.folder)]
        sources += [] if self.feedback is None else [(self.feedback, Path())]
        sheets = [read_table(s, settings, reading.columns(settings), at) for s, at in sources]
        settings, taxonomy = reading.with_time(settings, sheets[0]), taxonomy_of(work)
        pedigree = Pedigree(taxonomy.ontology, settings)
        events = reading.rated(sheets, settings, taxonomy.ontology)
        for note in (*events.notes, *pedigree.notes()):
            log.warning(note)
        profiled = work.settings.subscribers and work.settings.signature.behaviour
        describer = Describer(pedigree, taxonomy, self._behaviour if profiled else None)
        return RatingModel(events, pedigree, describer, self.settings)

    def _behaviour(self, ids: Sequence[str]) -> Extents:
        """The behaviour of the users who are subscribers of the project."""
        import pyarrow.compute as pc

        context, wanted = self.work.population.context, pa.array(ids, pa.string())
        found: dict[int, list[Any]] = {a: [] for a in context.with_role(Role.BEHAVIOUR)}
        for block in context.blocks if ids else ():
            row = pc.index_in(wanted, block.ids.cast(pa.string())).fill_null(-1).to_numpy()
            users = np.flatnonzero(row >= 0)
            for a, some in found.items():
                some.append(users[bits.unpack(block.true[a], len(block))[row[users]]])
        named = ((context.attributes[a], some) for a, some in found.items() if some)
        return {Concept(a.iri, a.label): np.sort(np.concatenate(some)) for a, some in named}

    @cached_property
    def fitted(self) -> RatingModel:
        model, key = self.model, [self.identity, self.settings.of_fit()]
        folder = self.work.entry("rating-model", key, lambda to: model.fitted.save(to / "fit.npz"))
        model.fitted = Fitted.load(folder / "fit.npz")
        return model

    def report(self) -> Result:
        from ontomine.recommending.ratings.report import RatingReport

        key = [self.identity, self.settings.model_dump(mode="json")]
        return analyses.saved(
            self.work,
            "ratings",
            key,
            lambda: RatingReport(self.fitted, self.identity),
            extras=RatingReport.extras,
        )

    def evaluate(self, shares: str | Sequence[float] | None) -> Result:
        from ontomine.recommending.ratings.evaluation import Evaluation, Shares

        chosen = Shares().override(shares=shares).shares
        key = [self.identity, self.settings.of_fit(), chosen]
        return analyses.saved(
            self.work, "rating-errors", key, lambda: Evaluation(self.model, chosen, self.identity)
        )

    def predict(self, source: Any) -> Result:
        sheet = read_table(source, self.events)
        table = reading.as_given(sheet, source)
        if "prediction" in table.column_names:
            message = "There is a column 'prediction' already. Rename or remove it."
            raise InputError(message, sheet.tables[0].file)
        model = self.fitted
        events = reading.queries(sheet, model.design)
        rows = model.design.encode(events)
        notes = [*events.notes, *reading.unknown(model.design, events, rows)]
        table = table.append_column("prediction", pa.array(model.fitted.predict(rows)))
        summary = f"Predicted {counted(len(table), 'rating')} from {len(model.design.rating):,}."
        return Result(table, "\n".join([*notes, summary]), text=lambda: [_preview(table)])

    def best(
        self,
        user: str,
        context: str | Mapping[str, object] = "",
        top: int = 10,
        min_rating: float | None = None,
        repeat: bool = False,
    ) -> Result:
        if top < 1:
            raise InputError(f"-k is 1 or more, not {top}.")
        sheet = reading.situation(user, context, self.events)
        model = self.fitted
        try:
            asked = reading.queries(sheet, model.design)
        except InputError as error:
            raise InputError(error.message, "--context") from None
        barred = self._barred("".join(asked.subscriber.names.to_pylist()))
        best = ranking.Ranking(model, asked, top, min_rating, repeat, barred, self.identity)
        prefixes = model.design.pedigree.ontology.names.prefixes
        return Result(best.table(), best.summary(), best.triples, prefixes, text=best.text())

    def _barred(self, user: str) -> set[str]:
        """The project's offers that `recommend` would not give this user either."""
        from ontomine.reasoning.eligibility import eligible, forbidden

        work = self.work
        if not (work.settings.subscribers and work.settings.signature.offers):
            return set()
        population, offers = work.population, list(work.signature.offers)
        try:
            case, report = population.find(user)
        except InputError:
            log.warning(f"{user} is not among the subscribers, so eligibility is not checked.")
            return set()
        if report.set_aside:
            log.warning(f"{user} is set aside, so gets no offer. `ontomine validate` says why.")
            return set(offers)
        judges = work.reasoner, work.validator
        allowed = np.flatnonzero(eligible(case, *judges)[0][:, 0])
        allowed = allowed[~forbidden(case, np.zeros_like(allowed), allowed, *judges)]
        return set(offers) - {offers[number] for number in allowed}


def _preview(table: pa.Table) -> str:
    def cell(name: str, value: object) -> str:
        return f"{value:.3f}" if name == "prediction" else "" if value is None else str(value)

    rows = ([cell(*pair) for pair in row.items()] for row in table.slice(0, _PREVIEW).to_pylist())
    more = f"\nThese are the first {_PREVIEW} rows. -o FILE writes all." * (len(table) > _PREVIEW)
    return columns(table.column_names, rows) + more
