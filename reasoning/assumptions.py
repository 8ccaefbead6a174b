"""What closure takes to hold of one subscriber, as assertions that a proof can cite."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from ontomine.cases import bits
from ontomine.cases.records import Cases
from ontomine.ontology import axioms as owl
from ontomine.reasoning.closure import Closure
from ontomine.reasoning.inputs import encode
from ontomine.reasoning.program import Columns

if TYPE_CHECKING:
    from ontomine.reasoning.reasoner import Reasoner


def assumed(reasoner: Reasoner, one: Cases, possible: Collection[str]) -> list[owl.ClassAssertion]:
    """Each `not`, `only` and `max` that holds in the row, whose other attributes are false."""
    encoded, row = encode(one, reasoner.catalogue), bits.everyone(1)
    model = reasoner.model_for(encoded.keys)
    theory, closables = model.theory, model.closure.closables
    if not closables:
        return []
    blank = model.blank(encoded, row)
    tests = {p: [theory.atom(test.concept) for test in theory.rules.tests[p]] for p in blank}
    closure = Closure(theory, [*model.atoms, *(each.atom for each in closables)], tests)
    given, first = model.given(encoded), len(model.atoms)
    known = [given, Columns(model.watched, model.solver.solve(given, row).true)]
    iris = [attribute.iri for attribute in reasoner.attributes]
    false = [n < first and iris[n] not in possible for n in closure.closed]
    numbers, holding, _ = closure.close(row, known, blank, np.array(false, np.uint64)[:, None])
    individual, nodes = one.naming.iri(one.ids[0].as_py()), theory.ground.nodes
    held = (
        closables[n - first]
        for n, has in zip(numbers, holding, strict=True)
        if n >= first and has.any()
    )
    return [
        owl.ClassAssertion(
            individual if each.node == theory.subject else str(nodes[each.node].name),
            each.closable.expression,
        )
        for each in held
    ]
