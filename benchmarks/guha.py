"""GUHA against CleverMiner, and a task on many subscribers."""

import contextlib
import importlib.util
import io
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Bench
from ontomine import Project
from ontomine.base.terms import local_name
from ontomine.mining.guha.columns import Columns
from ontomine.mining.guha.task import Answer, solve
from ontomine.ontology.signature import Role

_TYPES = {"subset": "subset", "interval": "seq", "left_cut": "lcut", "right_cut": "rcut"}
_QUANTIFIERS = {
    "base": "Base", "overall_support": "RelBase", "founded_implication": "conf",
    "above_average": "aad", "below_average": "bad", "founded_double_implication": "dblpim",
    "founded_equivalence": "equiv",
}  # fmt: skip
_SIDES = {"antecedent": "ante", "succedent": "succ", "condition": "cond"}
MEASURES, FEATURES = 16, 12


def clever_task(task: Mapping[str, Any], frame: pd.DataFrame) -> dict[str, Any]:
    """A task's table as CleverMiner's keywords. Classes are Boolean columns of the frame."""

    def attribute(name: str, cedent: Mapping[str, Any]) -> dict[str, Any]:
        if list(frame[name].cat.categories) == ["no", "yes"]:
            return {"name": name, "type": "one", "value": "yes"}
        kind, longest = cedent.get("coefficient", "subset"), cedent.get("coefficient_length", 1)
        longest = min(longest, len(frame[name].cat.categories) - 1)
        return {"name": name, "type": _TYPES[kind], "minlen": 1, "maxlen": longest}

    keywords = {
        _SIDES[side]: {
            "attributes": [attribute(local_name(x), cedent) for x in cedent["attributes"]],
            "minlen": cedent.get("min_length", 1),
            "maxlen": cedent.get("max_length", 1),
            "type": cedent.get("connective", "conjunction")[:3],
        }
        for side, cedent in task.items()
        if side in _SIDES
    }
    quantifiers = {_QUANTIFIERS[name]: value for name, value in task["quantifiers"].items()}
    return {"proc": "4ftMiner", "quantifiers": quantifiers, **keywords}


def clever_miner(frame: pd.DataFrame) -> Any:
    """With the data loaded. It prints as it goes, so call it under `quietly`."""
    from cleverminer import cleverminer

    options = {"no_automatic_data_conversions": True, "disable_progressbar": True}
    return cleverminer(df=frame, opts=options)


def quietly() -> contextlib.AbstractContextManager[Any]:
    return contextlib.redirect_stdout(io.StringIO())


def run(bench: Bench) -> None:
    _against_cleverminer(bench)
    project, _ = _project(bench.project(1_000_000), bench.folder())
    size = project.workspace().population.context.size
    timing = bench.time(lambda: _solve(project))
    bench.report(f"The same task on {size:,} subscribers, from their saved context", timing)


def _against_cleverminer(bench: Bench) -> None:
    if importlib.util.find_spec("cleverminer") is None:
        bench.skip("GUHA", "needs the package cleverminer")
        return
    folder = bench.project(100_000)
    project, task = _project(folder, bench.folder())
    ours = bench.time(lambda: _solve(project), repeat=5)
    frame = _frame(
        project, folder, task["antecedent"]["attributes"], task["succedent"]["attributes"]
    )
    with quietly():
        loading = bench.time(lambda: clever_miner(frame))
        theirs = bench.time(lambda: loading.value.mine(**clever_task(task, frame)))
    found, rules = ours.value.found, loading.value.result["rules"]
    tables = Counter(map(tuple, np.column_stack(found.table).tolist()))
    if tables != Counter(tuple(rule["params"]["fourfold"]) for rule in rules):
        raise RuntimeError("The tables differ from CleverMiner's")
    job = f"{found.tested:,} tables of {len(frame):,} subscribers, {len(found):,} rules, in process"
    bench.compare(job, ours, "CleverMiner", theirs)
    bench.report("CleverMiner's loading of the frame, which is not counted above", loading)


def _project(folder: Path, results: Path) -> tuple[Project, dict[str, Any]]:
    sections = tomllib.loads((folder / "ontomine.toml").read_text("utf-8"))
    work = Project(folder=folder, results=results, **sections).workspace()
    columns = Columns(work.reasoner)
    measures = [
        p for p in sorted(work.source.properties) if columns.is_property(p) and columns.get(p).ends
    ]
    features = [x.iri for x in work.signature.attributes if x.role == Role.FEATURE]
    task = {
        "antecedent": {
            "attributes": measures[:MEASURES], "coefficient": "interval", "coefficient_length": 2,
            "max_length": 2,
        },
        "succedent": {"attributes": features[:FEATURES]},
        "quantifiers": {"base": 100, "above_average": 0.2},
    }  # fmt: skip
    return Project(folder=folder, results=results, guha={"job": task}, **sections), task


def _solve(project: Project) -> Answer:
    """From the saved context to marked rules, with the reading of categories."""
    work = project.workspace()
    task, knowledge = work.settings.guha["job"], work.settings.knowledge
    context = work.population.context
    return solve(task, knowledge, context, work.reasoner, work.source.properties, "benchmark")


def _frame(
    project: Project, folder: Path, measures: Sequence[str], features: Sequence[str]
) -> pd.DataFrame:
    """The categories, cut here from the numbers, and the features that the reasoner found."""
    work, context = project.workspace(), project.context().to_pandas().set_index("id")
    rows = pd.read_parquet(folder / "subscribers.parquet").set_index("id").loc[context.index]
    columns, frame = Columns(work.reasoner), {}
    for iri in measures:
        starts = [float(cut.value) for cut in columns.get(iri).ends if cut]
        frame[local_name(iri)] = np.searchsorted(starts, rows[local_name(iri)], "right").astype(str)
    for iri in features:
        frame[local_name(iri)] = np.where(context[work.names.short(iri)], "yes", "no")
    return pd.DataFrame(frame).astype("category")
