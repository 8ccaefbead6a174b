"""Proofs about random problems, each put to HermiT with nothing but its own axioms and cells.

python -m tests.reasoning.proof_oracle 200
"""

import argparse
import logging
import sys
from collections import Counter
from dataclasses import replace

from ontomine.base.errors import InputError
from ontomine.base.terms import TYPE
from ontomine.cases import bits
from ontomine.cases.records import Cases, Naming
from ontomine.ontology import axioms as owl
from ontomine.ontology.walk import entities
from ontomine.reasoning.hermit_input import prepared
from ontomine.reasoning.hermit_process import classify
from ontomine.reasoning.proofs import explain_attribute
from ontomine.reasoning.reasoner import Reasoner
from tests.reasoning.random_ontologies import E, problem

ANYONE = E + "anyone"


def proofs(given, cases):
    try:
        reasoner = Reasoner(given.ontology(), given.settings, E + "Subscriber")
    except InputError:
        return
    if reasoner.beyond:
        return
    records = Cases.of(given.records, Naming(E))
    true = bits.unpack(reasoner.entail(records).true, len(records))
    for row in range(cases):
        for number, attribute in enumerate(reasoner.signature.attributes):
            if not true[number, row] and (number + row) % 5:  # one in five of the others
                continue
            proof = explain_attribute(reasoner, records, attribute.iri, row)
            yield reasoner.ontology, proof
            if proof.verdict == "inconsistent":
                break


def check(problems, cases):
    """How many proofs of each kind there were, and those that HermiT does not accept."""
    checked, faults, jobs = Counter(), [], {}
    for given in problems:
        for ontology, proof in proofs(given, cases):
            text = f"seed {given.seed}: " + "\n".join(proof.lines(ontology.names))
            checked.update(
                [proof.verdict, *{step.source for step in proof.steps} - {"axiom", "cell"}]
            )
            cells = {(p, value) for p, value in given.records[proof.id]}
            if not {*proof.axioms} <= {*ontology.axioms} or not {*map(pair, proof.cells)} <= cells:
                faults.append(f"a premise is made up, in {text}")
            if proof.verdict in ("false", "unknown"):
                faults += [] if proof.missing else [f"nothing is missing, in {text}"]
            elif proof.steps[-1].source != "cell":
                jobs.setdefault(claim(proof), (ontology, text))
    checked["put to HermiT"] = len(jobs)
    answers = classify(question(ontology, *each) for each, (ontology, _) in jobs.items())
    for (_, text), ((_, fact), hierarchy) in zip(
        jobs.values(), zip(jobs, answers, strict=True), strict=True
    ):
        if hierarchy is None or owl.NOTHING not in hierarchy.above(E + "Denial"):
            faults.append(f"it does not follow, in {text}")
        elif fact is not None and owl.NOTHING in hierarchy.above(E + "Premises"):
            faults.append(f"the premises contradict each other, in {text}")
    return checked, faults


def pair(fact):
    return (
        (TYPE, fact.type) if isinstance(fact, owl.ClassAssertion) else (fact.property, fact.value)
    )


def claim(proof):
    """With one name for every subscriber, so that equal proofs are asked once."""
    premises = frozenset([*proof.axioms, *proof.cells, *proof.closure])
    return frozenset(renamed(p, proof.individual) for p in premises), renamed(
        proof.steps[-1].fact, proof.individual
    )


def renamed(node, individual):
    if isinstance(node, owl.ClassAssertion) and node.individual == individual:
        return replace(node, individual=ANYONE)
    if isinstance(node, owl.PropertyAssertion) and node.subject == individual:
        return replace(node, subject=ANYONE)
    return node


def question(ontology, premises, fact):
    """What is said of the subscriber is put as a class, since an inconsistency would end Java."""
    own = {p for p in premises if next(entities(p)) == ANYONE}
    axioms = [*sorted(premises - own, key=repr), owl.SubClassOf(E + "Denial", E + "Premises")]
    axioms += [
        owl.SubClassOf(E + "Premises", c) for c in (owl.OneOf((ANYONE,)), *map(as_class, own))
    ]
    axioms += [] if fact is None else [owl.SubClassOf(E + "Denial", owl.Not(as_class(fact)))]
    used = set(entities(tuple(axioms)))
    small = replace(
        ontology,
        axioms=tuple(axioms),
        classes=(ontology.classes | {E + "Denial", E + "Premises"}) & used,
        individuals=(ontology.individuals | {ANYONE}) & used,
    )
    return prepared(small, ())


def as_class(fact):
    return (
        fact.type
        if isinstance(fact, owl.ClassAssertion)
        else owl.HasValue(fact.property, fact.value)
    )


def main():
    parser = argparse.ArgumentParser(description="Check proofs with HermiT.")
    parser.add_argument("count", type=int, help="how many ontologies")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument(
        "--cases", type=int, default=3, help="how many subscribers of each, up to 12"
    )
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    checked, faults = check(
        [problem(options.first + n) for n in range(options.count)], options.cases
    )
    print(*faults, *(f"{count:,} {what}" for what, count in checked.items()), sep="\n")
    print(f"{len(faults):,} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
