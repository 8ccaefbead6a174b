"""The short cuts for taking an offer, against reasoning about the changed record."""

import numpy as np
import pytest

from ontomine import Project
from ontomine.base.errors import InputError
from ontomine.cases import bits
from ontomine.cases.records import Cases, Naming
from ontomine.ontology.walk import entities
from ontomine.reasoning.outcomes import Trials
from ontomine.reasoning.reasoner import Reasoner
from tests.reasoning.helpers import cases, operator, set_aside
from tests.reasoning.random_ontologies import ALIAS, CLOSED, SUBSCRIBER, E, problem


def compare(reasoner, records, naming, offers=slice(None)):
    size, signature = len(records), reasoner.signature
    before = Cases.of(records, naming)
    sound = ~set_aside(reasoner.entail(before), size)
    outcomes, iris = reasoner.outcomes(before), [a.iri for a in reasoner.attributes]
    for o, offer in list(enumerate(signature.offers.values()))[offers]:
        rivals = {r.iri for r in signature.offers.values() if r.exclusive == offer.exclusive}
        rivals = rivals if offer.exclusive else set()
        changed = {
            id: [*(cell for cell in record if cell[1] not in rivals), (offer.property, offer.iri)]
            for id, record in records.items()
        }
        after = reasoner.entail(Cases.of(changed, naming))
        blocked = set_aside(after, size)
        assert np.array_equal(bits.unpack(outcomes.blocked[o], size)[sound], blocked[sound]), offer
        predicted = outcomes.without[outcomes.kind[o]].copy()
        for iri in (offer.iri, *signature.projections[offer.iri]):
            predicted[iris.index(iri)] = bits.everyone(size)
        for (taken, a), column in outcomes.varying.items():
            if taken == o:
                predicted[a] = column
        wrong = bits.unpack(predicted ^ after.true, size)[
            : len(signature.attributes), sound & ~blocked
        ]
        assert not [iris[a] for a in np.flatnonzero(wrong.any(axis=1))], offer


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("seed", range(16))
def test_random_ontologies(seed, closed):
    given = problem(seed)
    for axiom in given.axioms:
        if not closed and set(CLOSED) & set(entities(axiom)):
            given = given.without(axiom)
    settings = given.settings.override(features=(":Tested",), behaviour=())
    try:
        reasoner = Reasoner(given.ontology(), settings, SUBSCRIBER)
    except InputError as error:
        assert "inconsistent" in str(error)
        return
    records = {id: [c for c in record if c[1] != ALIAS] for id, record in given.records.items()}
    compare(reasoner, records, Naming(E))


def test_the_operator_example(example):
    work = Project.open(example).workspace()
    given = work.source.cases.loaders[0]()
    records = {f"s{row}": list(given.record(row)) for row in range(70)}
    for id in ("s3", "s68"):
        records[id] = [cell for cell in records[id] if not cell[0].endswith("hasPlan")]
    compare(work.reasoner, records, given.naming)


@pytest.mark.parametrize(
    "limit",
    [
        "ObjectComplementOf(:HasVideo)",
        "ObjectComplementOf(ObjectComplementOf(:HasVideo))",
        "ObjectAllValuesFrom(:hasService ObjectHasValue(:provides :video))",
        "ObjectAllValuesFrom(:holds ObjectComplementOf(ObjectHasValue(:provides :video)))",
        "ObjectAllValuesFrom(:hasService"
        " ObjectIntersectionOf(:Service ObjectComplementOf(ObjectHasValue(:provides :video))))",
        "ObjectMaxCardinality(2 :holds)",
        "ObjectMinCardinality(3 :holds)",
    ],
)
def test_closure_and_a_missing_plan_need_no_entailment_for_each_offer(limit, monkeypatch):
    monkeypatch.delattr(Trials, "_in_full")
    reasoner = operator(
        f"EquivalentClasses(:Limited ObjectIntersectionOf(:Subscriber {limit}))"
        "SubClassOf(:Limited :ByFeature)"
        "SubClassOf(:Subscriber ObjectSomeValuesFrom(:hasPlan :Plan))"
    )
    plans, services = ([], "basic", "cinema"), ([], "tv", "radio", ["tv", "cloud"])
    given = cases(*({"hasPlan": p, "hasService": s} for p in plans for s in services))
    compare(reasoner, {f"s{row}": list(given.record(row)) for row in range(12)}, given.naming)
