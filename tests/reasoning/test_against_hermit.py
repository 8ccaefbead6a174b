from collections import Counter

import pytest

from ontomine.reasoning import hermit
from tests.reasoning import oracle
from tests.reasoning.random_ontologies import problem

pytestmark = pytest.mark.skipif(not hermit.available(), reason="HermiT needs Java")


def test_random_ontologies_agree_with_hermit_and_brute_force():
    # HermiT is very slow on 25 and 28. The large seeds once disagreed.
    seeds = (*range(25), 26, 27, 29, 30, 31, 613, 644, 678, 889, 946)
    problems = [problem(seed) for seed in seeds]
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
