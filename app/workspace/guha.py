"""A project's GUHA tasks, and the beliefs that its rules are held against."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ontomine.base.errors import InputError, suggest
from ontomine.base.progress import log
from ontomine.base.terms import MINE, local_name
from ontomine.mining.guha.settings import INFLUENCES
from ontomine.ontology.vocabulary import vocabulary
from ontomine.workspace.analyses import saved
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.mining.guha.report import Report
    from ontomine.ontology.model import Ontology
    from ontomine.workspace.stages import Workspace


def run_task(work: Workspace, given: str | None, options: Mapping[str, Any]) -> Result:
    """Publishes guha-NAME.ttl."""
    name, knowledge = _task_name(work, given), work.settings.knowledge
    task = work.settings.guha[name].override(**options)

    def analyse() -> Report:
        from ontomine.mining.guha.report import Report
        from ontomine.mining.guha.task import solve

        states_beliefs(work.ontology)
        heading, place = work.accept(work.population), f"{work.inputs.place}, [guha.{name}]"
        context, supplied = work.population.context, work.source.properties
        answer = solve(task, knowledge, context, work.reasoner, supplied, place)
        return Report(name, task, knowledge, answer, heading, work.basis)

    key = [each.model_dump(mode="json") for each in (task, knowledge, work.settings.validation)]
    # An attribute's own keys override the cedent's, even with the default's value.
    return saved(work, f"guha-{name}", [key, task.model_dump(exclude_unset=True)], analyse)


def states_beliefs(ontology: Ontology) -> bool:
    """Also warns of each annotation in our namespace that is misspelt."""
    used = {p for said in ontology.annotations.values() for p in said if p.startswith(MINE)}
    known = {subject for subject, _, _ in vocabulary()} if used else set()
    for name in sorted(map(local_name, used - known)):
        near = suggest(name, map(local_name, known))
        log.warning(f"The annotation mine:{name} is unknown, and has no effect.{near}")
    return any(MINE + name in used for name in (*INFLUENCES, "cause"))


def _task_name(work: Workspace, name: str | None) -> str:
    tasks, place = work.settings.guha, work.inputs.place
    if not tasks:
        remedy = "Add a [guha.NAME] section with antecedent, succedent and quantifiers."
        raise InputError(f"The project has no GUHA task. {remedy}", place)
    if name is None and len(tasks) > 1:
        raise InputError(f"Choose a task with --task: {', '.join(tasks)}.", place)
    name = next(iter(tasks)) if name is None else name
    if name not in tasks:
        remedy = suggest(name, tasks) or f" The tasks are {', '.join(tasks)}."
        raise InputError(f"There is no task '{name}'.{remedy}", place)
    if not re.fullmatch(r"[\w-]{1,60}", name):
        remedy = "Use up to 60 letters, digits, - and _."
        raise InputError(f"The task's name '{name}' cannot name its results. {remedy}", place)
    return name
