"""A project's evaluation, as an entry that is reused by content."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.partitions import Partitions
from ontomine.base.progress import counted
from ontomine.base.text import columns
from ontomine.recommending.settings import RecommendingSettings

if TYPE_CHECKING:
    from ontomine.recommending.evaluation import Trial
    from ontomine.workspace.stages import Workspace

FILE = "evaluation.json"
_MEASURES = ("hit_rate", "ndcg", "coverage")


class Evaluated:
    """`rows` has one for each kind of offer and each method. `file` holds them."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / FILE
        self.rows: list[dict[str, Any]] = json.loads(self.file.read_text("utf-8"))
        self.summary = (folder / "summary.txt").read_text("utf-8")


def evaluated(work: Workspace, settings: RecommendingSettings) -> Evaluated:
    def build(folder: Path) -> None:
        heading, trial = work.accept(work.population), trial_of(work, settings)
        judged = {method: trial.judge(scorer) for method, scorer in trial.methods()}
        rows = [
            {"offers": group, "method": method, "k": settings.k, **measures[group]}
            for group in trial.groups
            for method, measures in judged.items()
        ]
        text = f"{heading}.\n{_method(trial)}"
        (folder / FILE).write_text(json.dumps(rows, indent=1), "utf-8")
        (folder / "summary.txt").write_text(f"{text}\n\n{_table(rows, settings.k)}", "utf-8")

    sections = (settings, work.settings.mining, work.settings.validation)
    return Evaluated(work.entry("evaluation", [part.model_dump() for part in sections], build))


def trial_of(work: Workspace, settings: RecommendingSettings) -> Trial:
    """The project's subscribers split in two, with bands from the training part alone."""
    from ontomine.recommending.choices import Catalogue
    from ontomine.recommending.evaluation import Trial, split
    from ontomine.recommending.training import with_bands

    train, test = split(work.population.context, settings)
    ontology = work.scaled_on(Partitions.of([train]))
    same = ontology is work.ontology
    reasoner = work.reasoner if same else work.reasoner_for(ontology, work.source)
    catalogue = Catalogue(reasoner, work.validator)
    catalogue = with_bands(catalogue, work.population.context, train, settings, work.names)
    return Trial(catalogue, train, test, settings, work.settings.mining)


def _method(trial: Trial) -> str:
    asked = sum(map(len, trial.groups.values()))
    text = f"Trained on {len(trial.train):,}, and hid one offer of each of {asked:,} others."
    if left := len(trial.test) - asked:
        text += f" {counted(left, 'other')} held none, or could not take the hidden one again."
    return f"{text} Intervals are 95%."


def _table(rows: Sequence[Mapping[str, Any]], k: int) -> str:
    def figure(row: Mapping[str, Any], name: str) -> str:
        return f"{row[name]:.3f} ({row[f'{name}_low']:.3f} to {row[f'{name}_high']:.3f})"

    header = ("Hidden", "Method", "Subscribers", f"Hit rate at {k}", f"NDCG at {k}", "Coverage")
    lines = [
        (r["offers"], r["method"], f"{r['subscribers']:,}", *(figure(r, m) for m in _MEASURES))
        for r in rows
    ]
    return columns(header, lines)
