"""HermiT, which owlready2 ships: the oracle, and the fallback for axioms beyond the fragment.

Each distinct case is put as a class: Case ⊑ {subscriber} ⊓ its facts. The superclasses of Case are
then what the ontology entails for that subscriber alone, and Case is empty if it is inconsistent.
Nothing says that such a class has a member, so the cases of one batch cannot affect each other.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from ontomine.base.progress import counted, log, track
from ontomine.base.terms import TYPE, Term
from ontomine.cases.records import Cases
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.reasoning.hermit_input import OWN, check_supported, prepared
from ontomine.reasoning.hermit_process import GIVEN_UP, Hierarchy, available, classify

__all__ = ["available", "consistent", "entailed", "entailed_each"]

Facts = frozenset[str] | None
_SUBSCRIBER = OWN + "subscriber"
_LEAST_BATCH = 50


@dataclass(frozen=True)
class _Case:
    individual: str
    facts: frozenset[tuple[str, Term]]


def consistent(ontology: Ontology) -> bool:
    """Whether the ontology has a model in which different names are different things."""
    check_supported(ontology)
    return next(classify([prepared(ontology, ())], hierarchies=False)) is not None


def entailed(ontology: Ontology, cases: Cases, classes: Iterable[str]) -> list[Facts]:
    """The classes that each case is in, with all names different; None if it is inconsistent."""
    return entailed_each([(ontology, cases, classes)])[0]


def entailed_each(
    jobs: Sequence[tuple[Ontology, Cases, Iterable[str]]], patience: float | None = None
) -> list[list[Facts]]:
    """`entailed` for each of many ontologies, at the cost of starting Java once.

    The list is empty for one on which a batch takes more than `patience` seconds.
    """
    rows = [list(_records(ontology, cases)) for ontology, cases, _ in jobs]
    batches: list[tuple[int, list[_Case]]] = []
    for job, (ontology, _, _) in enumerate(jobs):
        check_supported(ontology)
        distinct = list(dict.fromkeys(rows[job]))
        size = max(_LEAST_BATCH, len(ontology.classes))  # each batch classifies those again
        batches += [(job, distinct[at : at + size]) for at in range(0, len(distinct), size)]

    asked = [frozenset(classes) for _, _, classes in jobs]
    inputs = (prepared(jobs[job][0], _case_axioms(batch)) for job, batch in batches)
    hierarchies = _with_progress(
        classify(inputs, True, patience), [len(batch) for _, batch in batches]
    )
    answers: dict[tuple[int, _Case], Facts] = {}
    for (job, batch), hierarchy in zip(batches, hierarchies, strict=True):
        if hierarchy is GIVEN_UP:
            rows[job] = []
        for number, case in enumerate(batch):
            above = hierarchy.above(_case_class(number)) if hierarchy else {owl.NOTHING}
            answers[job, case] = None if owl.NOTHING in above else asked[job] & above
    return [[answers[job, case] for case in cases] for job, cases in enumerate(rows)]


def _records(ontology: Ontology, cases: Cases) -> Iterator[_Case]:
    """What each row says that axioms can see. Its own name matters only if the ontology has it."""
    logical = {TYPE, *ontology.object_properties, *ontology.data_properties}
    for row, id in enumerate(cases.ids.to_pylist()):
        iri = cases.naming.iri(id)
        name = iri if iri in ontology.individuals else _SUBSCRIBER
        facts = ((p, name if v == iri else v) for p, v in cases.record(row) if p in logical)
        yield _Case(name, frozenset(facts))


def _case_class(number: int) -> str:
    return f"{OWN}case{number}"


def _case_axioms(batch: Sequence[_Case]) -> Iterator[owl.Axiom]:
    for number, case in enumerate(batch):
        yield owl.SubClassOf(_case_class(number), owl.OneOf((case.individual,)))
        for property, value in sorted(case.facts, key=str):
            fact = str(value) if property == TYPE else owl.HasValue(property, value)
            yield owl.SubClassOf(_case_class(number), fact)


def _with_progress(
    hierarchies: Iterator[Hierarchy | None], sizes: Sequence[int]
) -> Iterator[Hierarchy | None]:
    """A bar on a terminal. Anywhere, a line with the time left, each time that the wait doubles."""
    started, patience, done, total = time.monotonic(), 10.0, 0, sum(sizes)
    doing = f"HermiT, on {counted(total, 'distinct case')}"
    for size, hierarchy in zip(sizes, track(hierarchies, doing, len(sizes)), strict=True):
        done += size
        if (spent := time.monotonic() - started) > patience and done < total:
            patience = 2 * spent
            left = timedelta(seconds=round(spent * (total - done) / done))
            log.info("%s: %s done, about %s left.", doing, f"{done:,}", left)
        yield hierarchy
