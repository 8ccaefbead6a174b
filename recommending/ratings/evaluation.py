"""The paper's experiment: errors and time on 30% of the ratings, by the share of the rest used."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from pydantic import Field

from ontomine.base.errors import InputError
from ontomine.base.progress import counted
from ontomine.base.settings import Settings
from ontomine.base.terms import LABEL, MINE, Literal
from ontomine.base.text import columns
from ontomine.cases.events import Events
from ontomine.mining.descriptions import Column, Descriptions, Graph
from ontomine.mining.rdf import property_of, run_iri, run_triples
from ontomine.mining.settings import Commas
from ontomine.recommending.ratings import baselines
from ontomine.recommending.ratings.factorisation import Floats
from ontomine.recommending.ratings.model import RatingModel
from ontomine.recommending.ratings.report import generated

HELD_OUT = 0.3
FEWEST = 10
MOST_USERS_COMPARED = 20_000  # by collaborative filtering, whose time is quadratic in them
_FORMATS = {
    "method": "",
    "share": ".0%",
    "count": ",",
    "mae": ".4f",
    "rmse": ".4f",
    "seconds": ".2f",
}


class Shares(Settings):
    shares: Annotated[
        tuple[Annotated[float, Field(gt=0, le=1)], ...], Commas, Field(min_length=1)
    ] = (0.1, 0.3, 0.5, 0.7, 1)


class Evaluation:
    def __init__(self, model: RatingModel, shares: Sequence[float], identity: str) -> None:
        self.model, self.identity, events = model, identity, model.design.events
        if len(events) < FEWEST:
            raise InputError(f"An evaluation needs {FEWEST} ratings or more. Give more.")
        place = np.random.default_rng(model.settings.seed).permutation(len(events))
        self.held = round(HELD_OUT * len(events))
        self.compared = len(model.design.users) <= MOST_USERS_COMPARED
        test, truth = events.select(place < self.held), model.design.rating[place < self.held]
        self.rows: list[dict[str, Any]] = []
        for share in sorted(set(shares)):
            size = math.ceil(share * (len(events) - self.held))
            training = events.select((place >= self.held) & (place < self.held + size))
            for method, predictions, seconds in self._predictions(training, test):
                errors = predictions - truth
                mae, rmse = float(abs(errors).mean()), math.sqrt((errors**2).mean())
                figures = {"mae": mae, "rmse": rmse, "seconds": seconds}
                self.rows.append({"method": method, "share": share, "count": size} | figures)

    def _predictions(self, training: Events, test: Events) -> Iterator[tuple[str, Floats, float]]:
        """The seconds of a method include those of all that it rests on."""

        def timed(work: Callable[[], Any]) -> tuple[Any, float]:
            start = time.perf_counter()
            return work(), time.perf_counter() - start

        model, lifting = timed(lambda: self.model.on(training, combine="sum"))
        rows, encoding = timed(lambda: model.design.encode(test))

        def method(name: str, work: Callable[[], Floats], before: float = 0) -> Any:
            predictions, seconds = timed(work)
            return name, predictions, lifting + encoding + before + seconds

        yield method("context rules", lambda: model.fitted.predict(rows))
        fitting = timed(lambda: model.base)[1]
        yield method("no context", lambda: model.base.predict(rows), fitting)
        fitting += timed(lambda: model.residuals)[1]
        for name, weights in (
            ("weighted average", model.weights),
            ("unweighted average", model.entropies.weights("equal")),
        ):
            yield method(name, lambda: model.averaged(weights).predict(rows), fitting)  # noqa: B023 (called at once)
        if self.compared:
            yield method(
                "collaborative filtering", lambda: baselines.collaborative(model.design, rows)
            )
        yield method("content filtering", lambda: baselines.content(model.design, rows))

    def table(self) -> pa.Table:
        return pa.Table.from_pylist(self.rows)

    def summary(self) -> str:
        lines = [[format(row[name], form) for name, form in _FORMATS.items()] for row in self.rows]
        head = f"Errors on {counted(self.held, 'held-out rating')}, by the share of the rest used."
        left = f"\nCollaborative filtering is left out above {MOST_USERS_COMPARED:,} users."
        table = columns(["method", "share", "ratings", "MAE", "RMSE", "seconds"], lines)
        return f"{head}\n{table}{'' if self.compared else left}"

    def graph(self, most: int | None = None) -> Graph:
        """Without the times, so that the same inputs give the same file."""
        settings, table = self.model.settings.model_dump(mode="json"), self.table()
        run = run_iri("rating-errors", self.identity, settings, table["share"].to_pylist())
        described: dict[str, Column] = {
            LABEL: [(Literal(row["method"]),) for row in self.rows],
            MINE + "trainingShare": table["share"].to_numpy().astype(float),
        }
        described |= {property_of(n): table[n].to_numpy() for n in ("count", "mae", "rmse")}
        subjects = [f"{run}:{n + 1}" for n in range(len(table))]
        users = len(self.model.design.users)
        head = run_triples(run, "ratings --evaluate", users, settings, (), ["ontology"])
        return Graph(
            list(head), [generated(Descriptions(MINE + "RatingError", subjects, described), run)]
        )
