"""Concepts, order, stability and the basis against their definitions."""

from itertools import combinations, product

import numpy as np
import pytest

from ontomine.base.errors import LimitError
from ontomine.mining.fca.basis import canonical_basis
from ontomine.mining.fca.lattice import lattice
from ontomine.mining.fca.rows import DistinctRows
from ontomine.mining.fca.settings import LatticeSettings
from tests.mining.contexts import context_of

SEEDS = range(40)


def random_matrix(seed, most_attributes=7):
    rng = np.random.default_rng(seed)
    attributes, rows = rng.integers(1, most_attributes + 1), rng.integers(1, 10)
    return rng.random((attributes, rows)) < rng.uniform(0.2, 0.8)


def subsets(size):
    return [frozenset(c) for k in range(size + 1) for c in combinations(range(size), k)]


def extent(matrix, attributes):
    return frozenset(np.flatnonzero(matrix[list(attributes)].all(axis=0)).tolist())


def intent(matrix, rows):
    return frozenset(np.flatnonzero(matrix[:, list(rows)].all(axis=1)).tolist())


def found(matrix, **settings):
    context = context_of(matrix, cuts=[matrix.shape[1] // 2])
    result = lattice(context, LatticeSettings(**settings or {"min_support": 0}))
    return result, [frozenset(each) for each in result.rows.members(result.intents).to_pylist()]


def extents(matrix):
    return {extent(matrix, each) for each in found(matrix)[1]}


def brute_distributive(matrix):
    sets = extents(matrix)

    def join(a, b):
        return extent(matrix, intent(matrix, a | b))

    return all(a & join(b, c) == join(a & b, a & c) for a, b, c in product(sets, repeat=3))


def with_all_disjunctions(matrix):
    return np.array([matrix[list(chosen)].any(axis=0) for chosen in subsets(len(matrix))[1:]])


@pytest.mark.parametrize("seed", SEEDS)
def test_concepts_are_the_definable_sets_with_all_that_is_true_of_them(seed):
    """Proposition 1 of Palchunov, Yakhyaeva and Dolgusheva (2016)."""
    matrix = random_matrix(seed)
    result, intents = found(matrix)
    definable = {extent(matrix, chosen) for chosen in subsets(len(matrix))}
    assert len(intents) == len(definable)
    assert dict(zip(intents, result.counts, strict=True)) == {
        intent(matrix, rows): len(rows) for rows in definable
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_is_inclusion_of_the_definable_sets(seed):
    """Proposition 2."""
    matrix = random_matrix(seed)
    result, intents = found(matrix)
    sets = [extent(matrix, each) for each in intents]
    covers = [
        [upper, lower]
        for (upper, a), (lower, b) in product(enumerate(sets), repeat=2)
        if b < a and not any(b < between < a for between in sets)
    ]
    assert result.edges.tolist() == covers
    assert result.distributive == brute_distributive(matrix)


@pytest.mark.parametrize("seed", SEEDS)
def test_attributes_closed_under_disjunction_give_a_distributive_lattice(seed):
    """Propositions 3 and 4."""
    matrix = with_all_disjunctions(random_matrix(seed, 4))
    assert found(matrix)[0].distributive
    assert brute_distributive(matrix)


@pytest.mark.parametrize("seed", range(10))
def test_all_formulas_give_a_distributive_lattice(seed):
    """Proposition 5. Up to equivalence, a formula is a disjunction of complete descriptions."""
    matrix = random_matrix(seed, 2)
    descriptions = [(row == matrix.T).all(axis=1) for row in np.unique(matrix.T, axis=0)]
    formulas = np.vstack([with_all_disjunctions(np.array(descriptions)), matrix[0] & ~matrix[0]])
    result, _ = found(formulas)
    assert result.distributive
    assert len(result.counts) == 2 ** len(descriptions)


@pytest.mark.parametrize("seed", range(10))
def test_a_conjunction_changes_nothing_and_any_attribute_keeps_the_old_extents(seed):
    matrix = random_matrix(seed)
    assert extents(np.vstack([matrix, matrix[0] & matrix[-1]])) == extents(matrix)
    assert extents(np.vstack([matrix, matrix[0] ^ matrix[-1]])) >= extents(matrix)


def test_one_disjunction_does_not_make_a_lattice_distributive():
    bare = np.eye(3, dtype=bool)
    matrices = [bare, np.vstack([bare, bare[0] | bare[1]]), with_all_disjunctions(bare)]
    results = [found(matrix)[0] for matrix in matrices]
    assert [(len(r.counts), r.distributive) for r in results] == [(5, False), (6, False), (8, True)]


@pytest.mark.parametrize("seed", SEEDS)
def test_stability_is_the_share_of_subsets_with_the_same_intent(seed):
    matrix = random_matrix(seed)
    least = 1 + seed % 3
    result, intents = found(matrix, min_count=least)
    assert set(intents) == {i for i in found(matrix)[1] if len(extent(matrix, i)) >= least}
    for each, stability in zip(intents, result.stability, strict=True):
        rows = sorted(extent(matrix, each))
        same = [intent(matrix, [rows[r] for r in part]) == each for part in subsets(len(rows))]
        assert stability == pytest.approx(np.mean(same))


def basis_of(matrix, least=0):
    rows = DistinctRows.of(context_of(matrix), least)
    basis = canonical_basis(rows, least, 10_000)
    premises, conclusions = (
        rows.members(s).to_pylist() for s in (basis.premises, basis.conclusions)
    )
    assert basis.counts.tolist() == [len(extent(matrix, premise)) for premise in premises]
    return {frozenset(p): frozenset(c) for p, c in zip(premises, conclusions, strict=True)}


def closure(attributes, implications):
    grown = attributes.union(*(c for p, c in implications.items() if p <= attributes))
    return grown if grown == attributes else closure(grown, implications)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_basis_is_sound_complete_and_minimal(seed):
    matrix = random_matrix(seed)
    basis, pseudo_intents = basis_of(matrix), {}
    for chosen in subsets(len(matrix)):
        closed = intent(matrix, extent(matrix, chosen))
        assert closure(chosen, basis) == closed
        if closed != chosen and all(c <= chosen for p, c in pseudo_intents.items() if p < chosen):
            pseudo_intents[chosen] = closed
    # No complete set is smaller than the pseudo-intents (Guigues and Duquenne 1986).
    assert basis == {premise: closed - premise for premise, closed in pseudo_intents.items()}
    assert basis_of(matrix, 2) == {p: c for p, c in basis.items() if len(extent(matrix, p)) >= 2}


def test_more_attributes_than_a_word_holds():
    matrix = np.random.default_rng(1).random((150, 8)) < 0.5
    assert set(found(matrix)[1]) == {intent(matrix, rows) for rows in subsets(8)}


def test_too_many_concepts_stop_the_search_and_name_the_settings():
    with pytest.raises(LimitError, match=r"more than 1,000 concepts.*--max-concepts"):
        found(~np.eye(30, dtype=bool), min_support=0, max_concepts=1000)


@pytest.mark.parametrize("seed", range(5))
def test_the_basis_over_several_words_of_rows_and_of_attributes(seed):
    rng = np.random.default_rng(seed)
    narrow = rng.random((9, 600)) < rng.uniform(0.1, 0.6, (9, 1))
    narrow[0] |= narrow[1] & narrow[2]
    wide = np.vstack([narrow, *[narrow[3:]] * 11])
    basis = basis_of(wide, 3)
    for chosen in subsets(9):
        if len(rows := extent(wide, chosen)) >= 3:
            assert closure(chosen, basis) == intent(wide, rows)
