import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from benchmarks.guha import clever_miner, clever_task, quietly
from ontomine.base.errors import InputError, LimitError
from ontomine.mining.guha import search
from tests.mining.guha.projects import band, flag, measure, project, task, with_blanks

AXIOMS = "".join([
    measure("x"), band("X3", "x", "minInclusive", 3), band("X6", "x", "minExclusive", 5),
    measure("y"), measure("z"), measure("colour", "string"), flag("P"), flag("Q", "Feature"),
])  # fmt: skip
CATEGORIES = {
    "x": {"≤ 2": {0, 1, 2}, "3 to 5": {3, 4, 5}, "≥ 6": {6, 7, 8}},
    "y": {str(n): {n} for n in (2, 9, 10, 11)},
    "z": {str(n): {n} for n in range(3)},
}


def rows(blanks=0.0, size=300):
    rng = np.random.default_rng(3)
    x = rng.integers(0, 9, size)
    found = {
        "x": x,
        "y": np.array([2, 9, 10, 11])[(x // 3 + rng.integers(0, 2, size))],
        "z": rng.integers(0, 3, size),
        "PFlag": rng.integers(0, 2, size),
        "QFlag": (x + rng.integers(0, 5, size) > 6) * 1,
    }
    return {name: with_blanks(values, blanks, rng) for name, values in found.items()} | {
        "colour": rng.choice(["red", "green", "blue"], size)
    }


def cedents(cedent, data):
    """(attributes, Kleene values 0, 0.5 and 1) for each, with intervals as coefficients."""

    def literals(name):
        values = data.get(name, data.get(f"{name}Flag"))
        listed = [*CATEGORIES.get(name, {"yes": {1}, "no": {0}}).values()]
        spans = itertools.product(
            range(len(listed)), range(1, cedent.get("coefficient_length", 1) + 1)
        )
        sets = [set().union(*listed[i : i + j]) for i, j in spans if i + j <= len(listed) > j]
        for inside in sets if name in CATEGORIES else [{1}]:
            truth = np.where(np.isnan(values), 0.5, np.isin(values, list(inside)))
            sign = cedent.get("sign", "positive")
            yield from [truth] * (sign != "negative") + [1 - truth] * (sign != "positive")

    join = np.max if cedent.get("connective") == "disjunction" else np.min
    for length in range(cedent.get("min_length", 1), cedent.get("max_length", 1) + 1):
        for names in itertools.combinations([x[1:] for x in cedent["attributes"]], length):
            for chosen in itertools.product(*map(literals, names)):
                yield names, join(chosen, axis=0) if chosen else np.ones(len(data["x"]))


def by_brute_force(settings, data):
    none = {"attributes": [], "min_length": 0, "max_length": 0}
    sides = (cedents(settings.get(side, none), data) for side in search.SIDES)
    for (u, chi), (v, phi), (w, psi) in itertools.product(*sides):
        if len({*u, *v, *w}) < len(u + v + w):
            continue
        a, d = ((chi == 1) & (phi == 1) & (psi == 1)), ((chi == 1) & (phi == 0) & (psi == 0))
        b, c = ((chi == 1) & (phi == 1) & (psi == 0)), ((chi == 1) & (phi == 0) & (psi == 1))
        if settings["blanks"] == "secured":
            b = (chi > 0) & (phi > 0) & (psi < 1)
            c = (chi > 0) & (phi < 1) & (psi > 0) & ~b
        elif settings["blanks"] == "optimistic":
            a = (chi > 0) & (phi > 0) & (psi > 0)
            d = (chi > 0) & (phi < 1) & (psi < 1) & ~a
        if a.sum() >= 12 and 5 * a.sum() >= 2 * (a.sum() + b.sum()):
            yield tuple(int(cell.sum()) for cell in (a, b, c, d))


def tables(result):
    return Counter(map(tuple, result.to_pandas()[list("abcd")].to_numpy().tolist()))


@pytest.mark.parametrize("share", [0, 0.08])
def test_random_tasks_equal_brute_force(tmp_path, monkeypatch, share):
    monkeypatch.setattr(search, "_CHUNK", 700)
    rng, data, tasks = np.random.default_rng(5), rows(share), {}
    for number in range(9):
        sides = [
            {
                "attributes": rng.choice([":x", ":y", ":z", ":P", ":Q"], 2, replace=False).tolist(),
                "coefficient": "interval", "coefficient_length": int(rng.integers(1, 3)),
                "sign": str(rng.choice(["positive", "negative", "both"], p=[0.5, 0.3, 0.2])),
                "connective": str(rng.choice(["conjunction", "disjunction"])),
                "max_length": int(rng.integers(1, 3)),
            }
            for _ in range(3)
        ]  # fmt: skip
        rest = (
            {"condition": sides[2] | {"min_length": 0, "coefficient_length": 1}}
            if number % 2
            else {}
        )
        rest["blanks"] = ("secured", "deleting", "optimistic")[number % 3]
        tasks[f"t{number}"] = task(*sides[:2], {"base": 12, "founded_implication": 0.4}, **rest)
    opened = project(tmp_path, AXIOMS, data, guha=tasks)
    for name, settings in tasks.items():
        assert tables(opened.guha(task=name)) == Counter(by_brute_force(settings, data)) != {}


def test_cleverminer_finds_the_same_rules(tmp_path):
    with quietly():
        pytest.importorskip("cleverminer")
    data = rows()
    codes = {"x": data["x"] // 3, "y": np.searchsorted([2, 9, 10, 11], data["y"]), "z": data["z"]}
    frame = {k: v.astype(int).astype(str) for k, v in codes.items()}
    frame |= {name: np.where(data[f"{name}Flag"], "yes", "no") for name in "PQ"}
    frame = pd.DataFrame(frame).astype("category")
    quantifiers = [
        {"founded_implication": 0.501}, {"above_average": 0.101}, {"below_average": 0.101},
        {"founded_double_implication": 0.301}, {"founded_equivalence": 0.551},
        {"overall_support": 0.101},
    ]  # fmt: skip
    kinds, tasks = itertools.cycle(["subset", "interval", "left_cut", "right_cut"]), {}
    for number, quantifier in enumerate(quantifiers * 2):
        joined = "disjunction" if number >= 6 else "conjunction"
        shared = {"coefficient": next(kinds), "coefficient_length": 2, "max_length": 2}
        antecedent = {"attributes": [":x", ":P"], "connective": joined, **shared}
        condition = {"condition": {"attributes": [":z"]}} if number % 3 == 1 else {}
        succedent = {"attributes": [":y", ":Q"], **shared}
        tasks[f"t{number}"] = task(antecedent, succedent, {"base": 5, **quantifier}, **condition)
    opened = project(tmp_path, AXIOMS, data, guha=tasks)
    for name, settings in tasks.items():
        with quietly():
            miner = clever_miner(frame)
            miner.mine(**clever_task(settings, frame))
        theirs = Counter(tuple(rule["params"]["fourfold"]) for rule in miner.result["rules"])
        assert tables(opened.guha(task=name)) == theirs != {}, settings


def antecedents(tmp_path, axioms, data, cedent):
    opened = project(tmp_path, axioms, data, guha={"t": task(cedent, [":Q"])})
    found = opened.guha().to_pandas()
    return {row.antecedent[0]: row.a + row.b for row in found.itertuples()}


def test_numbers_are_ordered_by_size_and_words_as_the_ontology_says(tmp_path):
    cedent = {"attributes": [":y", ":colour"], "coefficient": "left_cut", "coefficient_length": 2}
    with pytest.raises(InputError, match=r":colour have no order.*mine:order"):
        antecedents(tmp_path, AXIOMS, rows(), cedent)
    found = antecedents(
        tmp_path, AXIOMS + ':colour mine:order "red | green | blue" .', rows(), cedent
    )
    assert {*found} == {":y(2, 9)", ":colour(red)", ":colour(red, green)"}
    with pytest.raises(InputError, match="leaves out the value 'blue'"):
        antecedents(tmp_path, AXIOMS + ':colour mine:order "red | green" .', rows(), cedent)


@pytest.mark.parametrize("functional", [", owl:FunctionalProperty", ""])
def test_a_value_on_a_boundary_is_in_the_interval_that_the_facet_says(tmp_path, functional):
    axioms = flag("Q", "Feature") + measure("fee", "decimal").replace(
        ", owl:FunctionalProperty", functional
    )
    for name, facet, bound in [
        ("A", "maxInclusive", 0.1),
        ("B", "minInclusive", 0.3),
        ("C", "minExclusive", 0.3),
    ]:
        axioms += band(name, "fee", facet, bound, datatype="decimal")
    data = {"fee": [0.05, 0.1, 0.1, 0.2, 0.3, 0.3, 0.31, np.nan], "QFlag": [1] * 8}
    found = antecedents(tmp_path, axioms, data, [":fee"])
    assert found == {":fee(≤ 0.1)": 3, ":fee(> 0.1 and < 0.3)": 1, ":fee(0.3)": 2, ":fee(> 0.3)": 1}


def test_one_category_goes_by_its_value_or_its_band(tmp_path):
    chosen = {":colour": "red", ":x": ":X3", ":y": 10}
    entries = [
        {"attribute": k, "coefficient": "one_category", "category": v} for k, v in chosen.items()
    ]
    assert {*antecedents(tmp_path, AXIOMS, rows(), entries)} == {
        ":colour(red)",
        ":x(≥ 3)",
        ":y(10)",
    }
    with pytest.raises(InputError, match=r"'rad' is no category of colour\. Did you mean red"):
        antecedents(tmp_path, AXIOMS, rows(), [entries[0] | {"category": "rad"}])


def test_a_subscriber_may_hold_several_offers_or_none(tmp_path):
    axioms = (
        flag("Q", "Feature")
        + """:Offer a owl:Class . :Tv a :Offer . :Radio a :Offer .
        :has a owl:ObjectProperty ; rdfs:domain :Subscriber ; rdfs:range :Offer ."""
    )
    data = {"has": ["Tv|Radio", "Tv", "Tv", "Radio", "", ""], "QFlag": [1] * 6}
    cedent = {"attributes": [":has"], "coefficient_length": 2, "sign": "both"}
    signature = {"offers": [":Offer"], "features": [":Feature"]}
    opened = project(tmp_path, axioms, data, guha={"t": task(cedent, [":Q"])}, signature=signature)
    assert {row.antecedent[0]: row.a for row in opened.guha().to_pandas().itertuples()} == {
        ":has(Tv)": 3, ":has(Radio)": 2, ":has(Radio, Tv)": 4,
        "¬:has(Tv)": 3, "¬:has(Radio)": 4, "¬:has(Radio, Tv)": 2,
    }  # fmt: skip


def test_prime_rules_are_those_with_no_true_narrower_succedent(tmp_path):
    succedent = {"attributes": [":y", ":z"], "coefficient_length": 3, "max_length": 2}
    quantifiers = {"base": 5, "founded_implication": 0.3}
    opened = project(tmp_path, AXIOMS, rows(), guha={"t": task([":x"], succedent, quantifiers)})

    def extents(keep):
        for row in opened.guha(keep=keep).to_pandas().itertuples():
            given = {text[1]: text[3:-1].split(", ") for text in row.succedent}
            cells = itertools.product(*(given.get(name, CATEGORIES[name]) for name in "yz"))
            yield row.antecedent[0], frozenset(cells)

    every = set(extents("all"))
    expected = {(x, y) for x, y in every if not any(x == u and v < y for u, v in every)}
    assert set(extents("prime")) == expected != every


def test_an_exploding_task_is_stopped_with_the_setting_to_change(tmp_path):
    wide = {"attributes": [":x", ":y", ":z"], "coefficient_length": 3, "max_length": 3}
    opened = project(tmp_path, AXIOMS, rows(), guha={"t": task(wide, [":P", ":Q"])})
    with pytest.raises(LimitError, match=r"cap of 50 rules.*raise max_rules"):
        opened.guha(max_rules=50)
    with pytest.raises(LimitError, match=r"antecedent: .*cap of 100 candidates.*max_candidates"):
        opened.guha(max_candidates=100)
    with pytest.raises(LimitError, match="tables to count"):
        opened.guha(max_candidates=900)
    many = {"y": np.arange(90), "QFlag": [1] * 90}
    cedent = {"attributes": [":y"], "coefficient_length": 40}
    with pytest.raises(LimitError, match=r"over 5,000 literals.*coefficient_length"):
        antecedents(tmp_path, measure("y") + flag("Q", "Feature"), many, cedent)


def test_dates_are_cut_by_their_facets_and_the_range_leaves_no_empty_category(tmp_path):
    axioms = flag("Q", "Feature") + measure("since", "date").replace(", owl:FunctionalProperty", "")
    axioms += band("Recent", "since", "minInclusive", '"2025-01-01"^^xsd:date', datatype="date")
    axioms += measure("n", "nonNegativeInteger") + band("Any", "n", "minInclusive", 0)
    axioms += band("Many", "n", "minInclusive", 2)
    data = {"since": ["2024-12-31", "2025-01-01", "2025-06-01"], "n": [0, 1, 2], "QFlag": [1] * 3}
    cedent = {"attributes": [":since", ":n"], "coefficient": "cut"}
    assert antecedents(tmp_path, axioms, data, cedent) == {
        ":since(< 2025-01-01)": 1, ":since(≥ 2025-01-01)": 2, ":n(0 to 1)": 2, ":n(≥ 2)": 1,
    }  # fmt: skip
