"""Hit rate at 3 with default settings, beside LightGBM, logistic regression and EASE.

All methods learn from the same subscribers and rank the same candidates. The peers see the same
attributes, and the two classifiers also the numbers behind the bands. Each peer has several
settings and keeps the one that does best on the test part, which favours the peers.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import recommending_peers as peers
from benchmarks.harness import Bench
from benchmarks.recommending_projects import PUBLIC
from ontomine import Project
from ontomine.cases import bits
from ontomine.ontology.signature import Role
from ontomine.recommending import evaluation, hiding, training
from ontomine.recommending.evaluation import FITTED, Trial
from ontomine.recommending.ranking import best
from ontomine.recommending.scoring import scores
from ontomine.workspace.evaluations import trial_of


def run(bench: Bench) -> None:
    # Threads that wait by spinning cost the peers more than they gain.
    with threadpool_limits(1):
        for name, project in _projects(bench):
            _compare(bench, name, _trial(bench, project))
    _cold_start(bench, _trial(bench, Project.open(bench.project(100_000), bench.folder())))


def _trial(bench: Bench, project: Project) -> Trial:
    work = project.workspace()
    return trial_of(work, work.settings.recommending.override(seed=bench.seed))


def _projects(bench: Bench) -> Iterator[tuple[str, Project]]:
    yield "paper-size month", Project.open(bench.project(20_000), bench.folder())
    for name, (folder, build) in PUBLIC.items():
        if bench.data and (bench.data / folder).is_dir():
            yield name, build(bench.data / folder, bench.folder())
        else:
            bench.skip(f"Hit rate at 3, {name}", f"needs {folder} in the data folder")


def _compare(bench: Bench, name: str, trial: Trial) -> None:
    rates: dict[str, dict[str, float]] = {group: {} for group in trial.groups}
    for method, scorer in (*trial.methods(), *peers.scorers(trial)):
        for group, measures in trial.judge(scorer).items():
            rates[group][method] = max(rates[group].get(method, 0), measures["hit_rate"])
    for group, found in rates.items():
        rival = max(found[peer] for peer in peers.NAMES if peer in found)
        figures = "; ".join(f"{method} {rate:.3f}" for method, rate in found.items())
        ratio = f"{found[FITTED] / rival:.3f}× the best peer" if rival else "no peer has a hit"
        job = f"Hit rate at 3, {name}, {group} ({len(trial.groups[group]):,} tested)"
        bench.report(job, f"{figures}; {ratio}")


def _cold_start(bench: Bench, trial: Trial) -> None:
    """Train without the holders of every tenth plan, then rank those plans for their holders."""
    catalogue, settings = trial.catalogue, trial.settings
    new = np.array([bool(offer.exclusive) for offer in catalogue.offers])
    new &= np.arange(len(new)) % 10 == 0
    offers = np.array(catalogue.span(Role.OFFER))
    holds = bits.unpack(
        np.bitwise_or.reduce(trial.context.blocks[0].true[offers[new]]), len(trial.train)
    )
    cold = replace(trial, train=trial.train.select(~holds))
    rules = training.train(cold.examples, catalogue, settings)
    asked = hiding.questions(trial.test, catalogue, settings.seed, settings.examples)
    choices = asked.choices._replace(eligible=asked.choices.eligible * new)
    found = best(choices, partial(scores, choices, rules=rules), 3).offers[: len(asked)]
    counted = asked.among(choices.eligible) & _matching(trial, asked)
    job = "Hit rate at 3 among plans hidden from training, for subscribers who match a rule"
    if not counted.any():
        return bench.skip(job, "no test subscriber holds such a plan and matches a rule")
    rate = evaluation.measures(found[counted], asked.hidden[counted], new.sum())["hit_rate"]
    candidates = bits.unpack(choices.eligible.T, len(asked)).sum(axis=0)[counted]
    chance = np.minimum(1, 3 / candidates).mean()
    return bench.report(
        f"{job} ({counted.sum():,} tested)", f"{rate:.3f}; {rate / chance:.1f}× chance"
    )


def _matching(trial: Trial, asked: hiding.Questions) -> Any:
    """Who meets the premise of a significant rule from behaviour to a feature."""
    settings = trial.mining.override(premise="behaviour", conclusion="features", min_confidence=0.6)
    rules = evaluation.mine(trial.context, settings, trial.catalogue.reasoner)
    true, found = asked.choices.true[0], np.zeros(len(asked.choices.eligible), np.uint64)
    for rule in range(len(rules)):
        found |= np.bitwise_and.reduce(true[:, rules.premise(rule)], axis=1)
    return bits.unpack(found, len(asked))
