"""A plan that nobody held in training is ranked through its features."""

import json
import runpy

import numpy as np
import pandas as pd

from ontomine import Project
from ontomine.workspace.settings import read_project_file


def test_holders_of_hidden_plans_get_them_far_more_often_than_by_chance(shared, workload):
    operator = runpy.run_path(str(shared / "workload" / "operator_month.py"))["Operator"](7)
    table, hidden = pd.read_parquet(workload / "subscribers.parquet"), operator.plans[::10]
    usage = table[operator.measures].to_numpy().T
    planted = json.loads((workload / "truth.json").read_text())["planted"]
    premises = [[operator.band(band, usage) for band in rule["premise"]] for rule in planted]
    holds = table.hasPlan.isin(hidden)
    asked = table[holds & np.any([np.all(premise, axis=0) for premise in premises], axis=0)]
    bare = ~operator.plan_benefit.any(axis=1) & ~operator.barred[operator.family].any(axis=1)
    other = np.setdiff1d(operator.plans[bare], hidden)[0]

    sections = read_project_file(workload / "ontomine.toml")
    sections["subscribers"]["source"] = table[~holds]
    project = Project(folder=workload, **sections)
    ranked = project.recommend(subscribers=asked.assign(hasPlan=other), k=2_000).to_arrow()
    ranked = ranked.select(["subscriber", "offer"]).to_pandas()
    among = ranked[ranked.offer.str[1:].isin(hidden)].groupby("subscriber")
    top = among.head(3).merge(asked, left_on="subscriber", right_on="id")
    hit_rate, chance = (
        (top.offer.str[1:] == top.hasPlan).sum() / len(asked),
        (3 / among.size()).mean(),
    )
    assert len(asked) > 50
    assert hit_rate > 3 * chance
