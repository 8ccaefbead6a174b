"""`ontomine evaluate`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from ontomine.base.progress import counted
from ontomine.base.text import columns
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.recommending.evaluation import Trial
    from ontomine.recommending.settings import RecommendingSettings
    from ontomine.workspace.stages import Workspace

_MEASURES = ("hit_rate", "ndcg", "coverage")


def evaluate(
    work: Workspace,
    *,
    k: Annotated[int | None, "How many offers count as recommended [3].", "-k"] = None,
    test_share: Annotated[float | None, "The share of subscribers to test on [0.2]."] = None,
    seed: Annotated[int | None, "Another number gives another split [0]."] = None,
) -> Result:
    """Measure recommendations on unseen subscribers, beside simpler rankings."""
    import pyarrow as pa

    settings = work.settings.recommending.override(k=k, test_share=test_share, seed=seed)

    def build(folder: Path) -> None:
        heading, trial = work.accept(work.population), trial_of(work, settings)
        judged = {method: trial.judge(scorer) for method, scorer in trial.methods()}
        rows = [
            {"offers": group, "method": method, "k": settings.k, **measures[group]}
            for group in trial.groups
            for method, measures in judged.items()
        ]
        saved = json.dumps([rows, f"{heading}.\n{_summary(trial, rows)}"])
        (folder / "evaluation.json").write_text(saved, "utf-8")

    key = [part.model_dump() for part in (settings, work.settings.mining, work.settings.validation)]
    saved = work.entry("evaluation", key, build) / "evaluation.json"
    rows, summary = json.loads(saved.read_text("utf-8"))
    return Result(pa.Table.from_pylist(rows), summary)


def trial_of(work: Workspace, settings: RecommendingSettings) -> Trial:
    """The project's subscribers split in two, with bands from the training part alone."""
    from ontomine.base.partitions import Partitions
    from ontomine.recommending.choices import Catalogue
    from ontomine.recommending.evaluation import Trial, split

    train, test = split(work.population.context, settings)
    ontology = work.scaled_on(Partitions.of([train]))
    same = ontology is work.ontology
    reasoner = work.reasoner if same else work.reasoner_for(ontology, work.source)
    return Trial(Catalogue(reasoner, work.validator), train, test, settings, work.settings.mining)


def _summary(trial: Trial, rows: list[dict[str, Any]]) -> str:
    def figure(row: Mapping[str, Any], name: str) -> str:
        return f"{row[name]:.3f} ({row[f'{name}_low']:.3f} to {row[f'{name}_high']:.3f})"

    asked, k = sum(map(len, trial.groups.values())), trial.settings.k
    text = f"Trained on {len(trial.train):,}, and hid one offer of each of {asked:,} others."
    if left := len(trial.test) - asked:
        text += f" {counted(left, 'other')} held none, or could not take the hidden one again."
    header = ("Hidden", "Method", "Subscribers", f"Hit rate at {k}", f"NDCG at {k}", "Coverage")
    lines = [
        (r["offers"], r["method"], f"{r['subscribers']:,}", *(figure(r, m) for m in _MEASURES))
        for r in rows
    ]
    return f"{text} Intervals are 95%.\n\n{columns(header, lines)}"
