from collections import Counter

import pytest

from ontomine.reasoning import hermit
from tests.reasoning import oracle
from tests.reasoning.random_ontologies import problem

pytestmark = pytest.mark.skipif(not hermit.available(), reason="HermiT needs Java")


def test_random_ontologies_agree_with_hermit_and_brute_force():
    problems = [problem(seed) for seed in (*range(28), 613, 644, 678, 946, 1029)]
    verdicts = oracle.check(problems)
    assert not [
        oracle.describe(given, *verdict.disagreements[0])
        for given, verdict in zip(problems, verdicts, strict=True)
        if verdict.disagreements
    ]
    assert sum(bool(verdict.declined) for verdict in verdicts) <= 3
    compared = sum((verdict.compared for verdict in verdicts), Counter())
    assert compared["consistent cases"] > 200
    assert compared["inconsistent cases"] > 20
    assert compared["closed facts"] > 500
