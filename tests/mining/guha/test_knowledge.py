import itertools
from collections import Counter

import numpy as np
import pytest

from ontomine.base import xsd
from ontomine.base.errors import InputError
from ontomine.mining.guha.beliefs import read_beliefs
from ontomine.mining.guha.columns import Columns, Seen
from ontomine.mining.guha.consequences import consequence
from ontomine.mining.guha.deduction import IMPLICATIONAL, Source, follows, harmful
from ontomine.mining.guha.formulas import Basic, Cedent, Rule
from ontomine.mining.guha.quantifiers import Table, holds
from ontomine.mining.guha.worlds import Worlds
from tests.mining.guha.projects import NS, band, flag, measure, project, task

SCALES = measure("A") + measure("B") + flag("C")
LOGIC = (
    """:P a owl:Class ; rdfs:subClassOf :Habit, :Q . :Q a owl:Class ; rdfs:subClassOf :Habit .
    :R a owl:Class ; rdfs:subClassOf :Habit ; owl:disjointWith :Q .
    :Both a owl:Class ; rdfs:subClassOf :Feature ;
        owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( :Q :High ) ] .
"""
    + measure("x")
    + band("Some", "x", "minInclusive", 1)
    + band("High", "x", "minInclusive", 2)
)


def stage(folder, axioms, rows):
    reasoner = project(folder, axioms, rows).workspace().reasoner
    columns = Columns(reasoner)
    return columns, Worlds(columns, reasoner)


def literal(columns, name, *values):
    return Basic(columns.get(NS + name), sum(1 << value - 1 for value in values) or 1)


@pytest.fixture(scope="module")
def scales(tmp_path_factory):
    """A and B have the values 1 to 5, and the belief is A ↑↑ B."""
    rows = {"A": [1], "B": [1], "CFlag": [1]}
    columns, worlds = stage(tmp_path_factory.mktemp("t"), SCALES + ":A mine:raises :B .", rows)
    for name in "AB":
        columns.learn(NS + name, Seen(frozenset(map(xsd.literal, range(1, 6)))))
    return columns, worlds, read_beliefs(columns)[0]


def rule_of(columns, antecedent, succedent):
    """From "A45 C" and "B345"."""
    sides = (
        Cedent(tuple(literal(columns, word[0], *map(int, word[1:])) for word in side.split()))
        for side in (antecedent, succedent)
    )
    return Rule(*sides)


@pytest.mark.parametrize(
    ("antecedent", "succedent", "stated", "opposite"),
    [
        ("A45", "B45", ("atomic", False), None),
        ("A45", "B345", ("logical", False), None),
        ("A45 C", "B45", ("agreed", True), None),
        ("A45 C", "B345", ("logical", True), None),
        ("A5", "B234", ("logical", False), ("logical", False)),
        ("A5", "B1", None, ("atomic", False)),
        ("C", "B5", None, None),
    ],
)
def test_the_worked_consequences(scales, antecedent, succedent, stated, opposite):
    columns, worlds, belief = scales
    rule = rule_of(columns, antecedent, succedent)
    found = [
        consequence(rule, belief, x, IMPLICATIONAL, worlds)
        for x in (belief.blocks, belief.opposite)
    ]
    assert [how and how[:2] for how in found] == [stated, opposite]


def test_a_rising_influence_has_19_atomic_consequences(scales):
    columns, worlds, belief = scales
    kinds = Counter()
    for masks in itertools.product(range(1, 31), repeat=2):
        sides = (Cedent((Basic(columns.get(NS + x), m),)) for x, m in zip("AB", masks, strict=True))
        how = consequence(Rule(*sides), belief, belief.blocks, IMPLICATIONAL, worlds)
        kinds[how and how.kind] += 1
    # 23 coefficients of B meet its low or its high categories, and 15 have the medium one.
    assert kinds["atomic"] == 19 and kinds["atomic"] + kinds["logical"] == 2 * 3 * 23 + 15


def test_steps_that_are_correct_and_steps_that_are_not(scales):
    columns, worlds, _ = scales
    a, b, c = literal(columns, "A", 4, 5), literal(columns, "B", 4, 5), literal(columns, "C")
    either = Rule(Cedent((a,)), Cedent((b, c), True))
    assert follows(Source(a, b), either, IMPLICATIONAL, worlds)
    assert follows(Source(a, b, Cedent((c.negated(),))), either, IMPLICATIONAL, worlds)
    for antecedent in ("A45 C", "A5", "A345"):
        assert not follows(Source(a, b), rule_of(columns, antecedent, "B45"), IMPLICATIONAL, worlds)
    for name in ("above_average", "fisher", "chi_square"):
        assert not follows(Source(a, b), either, harmful([name]), worlds)


def test_deduction_equals_a_search_for_a_refuting_matrix(tmp_path):
    columns, worlds = stage(tmp_path, LOGIC, {"x": [1], "P": [True], "Q": [True], "R": [False]})
    everyone = [
        {"x": x, "P": p, "Q": q, "R": r, "Some": x > 0, "High": x > 1, "Both": q and x > 1}
        for x, p, q, r in itertools.product(range(3), *[(False, True)] * 3)
        if p <= q and not (q and r)
    ]
    literals = [Basic(columns.get(NS + name)) for name in ("P", "Q", "R", "Some", "High")]
    literals += [Basic(columns.get(NS + "x"), mask) for mask in (1, 2, 5)]
    literals += [x.negated() for x in literals]
    rng = np.random.default_rng(2)

    def truth(cedent, world):
        values = (
            (world[x.column.label] if x.column.is_class else x.mask >> world["x"] & 1) == x.positive
            for x in cedent.literals
        )
        return any(values) if cedent.disjunction else all(values)

    def cells(sides):
        return np.eye(4, dtype=int)[
            [3 - 2 * truth(sides[0], w) - truth(sides[1], w) for w in everyone]
        ]

    def changed(cedent):
        more = literals[rng.integers(len(literals))]
        kept = cedent.literals[rng.random() < 0.15 :]
        return Cedent((*kept, more), rng.random() < 0.5) if rng.random() < 0.7 else cedent

    # Each matrix has rows of at most three kinds.
    matrices = np.array([
        np.bincount(kinds, counts, len(everyone)).astype(int)
        for kinds in itertools.combinations(range(len(everyone)), 3)
        for counts in itertools.product((0, 1, 3), repeat=3)
    ])  # fmt: skip
    outcomes = Counter()
    for _ in range(300):
        source = [Cedent((literals[n],)) for n in rng.integers(len(literals), size=2)]
        target = [changed(cedent) for cedent in source]
        if not cells(source)[:, 0].any():
            continue
        for names in (["implication"], ["double_implication"], ["equivalence"]):
            names = [f"founded_{names[0]}"]
            before, after = (
                holds(names[0], 0.75, Table(*(matrices @ cells(x)).T)) for x in (source, target)
            )
            correct = follows(Source(*source), Rule(*target), harmful(names), worlds)
            assert correct == (before <= after).all(), (source, target, names)
            outcomes[names[0], correct] += 1
    assert len(outcomes) == 6 and min(outcomes.values()) > 30
    both, q, high = (literal(columns, name) for name in ("Both", "Q", "High"))
    assert not worlds.possible(q, literal(columns, "x", 3), both.negated())
    assert not worlds.possible(both, high.negated()) and worlds.possible(q, both.negated())


def planted(size=4000):
    """B follows A. C changes nothing, and D makes the high values of B surer."""
    rng = np.random.default_rng(4)
    a, c, d = rng.integers(1, 6, size), rng.integers(0, 2, size), rng.integers(0, 2, size)
    b = np.where(rng.random(size) < 0.6 + 0.35 * d, a, rng.integers(1, 6, size))
    return {"A": a, "B": b, "CFlag": c, "DFlag": d}


def marks(folder, beliefs, quantifiers=None, condition=None, **knowledge):
    intervals = {"coefficient": "interval", "coefficient_length": 3}
    antecedent = {"attributes": [":A", ":C", ":D"], "max_length": 2, **intervals}
    settings = task(
        antecedent,
        {"attributes": [":B"], **intervals},
        quantifiers or {"founded_implication": 0.6},
        condition=condition,
    )
    opened = project(
        folder, SCALES + flag("D") + beliefs, planted(), guha={"t": settings}, knowledge=knowledge
    )
    result = opened.guha()
    rows = result.to_arrow().to_pylist()
    return {row["label"]: (row["status"], row["consequence"]) for row in rows}, result.summary


def test_a_conjunct_that_changes_the_confidence_makes_a_rule_new(tmp_path):
    found, summary = marks(tmp_path, ":A mine:raises :B .")
    assert found["A(4, 5) ⇒ B(4, 5)"] == ("known", "atomic")
    assert found["A(4, 5) ∧ C ⇒ B(4, 5)"] == ("known", "agreed")
    assert found["A(4, 5) ∧ C ⇒ B(3, 4, 5)"] == ("known", "logical")
    assert found["A(4, 5) ∧ D ⇒ B(4, 5)"] == ("new", None)
    assert "supported  A ↑↑ B" in summary
    always, _ = marks(tmp_path, ":A mine:raises :B .", agreed="always")
    assert always["A(4, 5) ∧ D ⇒ B(4, 5)"] == ("known", "agreed")
    never, _ = marks(tmp_path, ":A mine:raises :B .", agreed="never")
    assert never["A(4, 5) ∧ C ⇒ B(4, 5)"] == ("new", None)


def test_a_condition_counts_as_a_conjunct(tmp_path):
    found, _ = marks(tmp_path, ":A mine:raises :B .", condition={"attributes": [":C", ":D"]})
    assert found["A(4, 5) ⇒ B(4, 5) / C"] == ("known", "agreed")
    assert found["A(4, 5) ⇒ B(4, 5) / D"] == ("new", None)


def test_a_wrong_belief_is_contradicted_but_not_by_what_also_follows_from_it(tmp_path):
    found, summary = marks(tmp_path, ":A mine:lowers :B .")
    assert found["A(5) ⇒ B(5)"] == ("conflicting", "atomic")
    assert found["A(4) ⇒ B(2, 3, 4)"] == ("known", "logical")
    assert "Against the belief A ↑↓ B" in summary


def test_symmetric_quantifiers_read_both_ways_and_do_not_widen(tmp_path):
    found, _ = marks(tmp_path, ":B mine:raises :A .", {"above_average": 0.2})
    assert found["A(4, 5) ≈ B(4, 5)"] == ("known", "atomic")
    assert found["A(4, 5) ≈ B(3, 4, 5)"] == ("new", None)
    found, _ = marks(tmp_path, ":A mine:raises :B .", {"below_average": 0.2})
    assert found["A(4, 5) ≈ B(1, 2, 3)"] == ("known", "atomic")


def test_a_named_belief_with_its_own_levels_pairs_and_confidence(tmp_path):
    belief = """:A mine:high 5 . :Top a owl:NamedIndividual ; rdfs:label "Top" ; mine:cause :A ;
        mine:raises :B ; mine:pair "high -> high" ; mine:minConfidence 0.87 ."""
    found, summary = marks(tmp_path, belief, agreed="never")
    known = {label for label, (status, _) in found.items() if status == "known"}
    assert known == {"A(5) ⇒ B(3, 4, 5)"} and "Top (A ↑↑ B)" in summary
    assert found["A(5) ⇒ B(4, 5)"] == found["A(4) ⇒ B(3, 4, 5)"] == ("new", None)


def test_influence_without_direction_independence_and_suggestions(tmp_path):
    assert marks(tmp_path, ":A mine:influences :B .")[0]["A(2, 3) ⇒ B(2, 3)"][0] == "known"
    found, _ = marks(tmp_path, ":A mine:independentOf :B .")
    assert found["A(2, 3) ⇒ B(2, 3)"][0] == "conflicting"
    assert "A ↑↑ B" in marks(tmp_path, "")[1].partition("the new rules suggest")[2]


@pytest.mark.parametrize(("belief", "status"), [("raises", "conflicting"), ("lowers", "known")])
def test_between_classes_the_lift_decides_and_not_the_confidence(tmp_path, belief, status):
    rows = {"CFlag": [1] * 100 + [0] * 100, "DFlag": [1] * 70 + [0] * 30 + [1] * 100}
    axioms = flag("C") + flag("D", "Feature") + f":C mine:{belief} :D ."
    opened = project(
        tmp_path, axioms, rows, guha={"t": task([":C"], [":D"], {"founded_implication": 0.6})}
    )
    for result in (opened.guha(), opened.mine(keep="all")):
        assert result.to_pandas()[["status", "consequence"]].values.tolist() == [[status, "atomic"]]


def test_what_the_axioms_entail_is_known_without_any_belief(tmp_path):
    rows = {"x": [0, 1, 2, 2], "P": [True, False] * 2, "Q": [True] * 4, "R": [False] * 4}
    opened = project(tmp_path, LOGIC, rows, guha={"t": task([":x"], [":Some", ":Q"])})
    found = opened.guha(keep="known").to_pandas()
    assert {*found.label} == {"x(1) ≈ Some", "x(≥ 2) ≈ Some"} and {*found.item} == {"the axioms"}
    assert "status" not in opened.mine(keep="all").to_pandas()


@pytest.mark.parametrize(
    ("belief", "message"),
    [
        (":A mine:raises :Dd .", "mine:raises of :A: :Dd is no property.*Did you mean :D"),
        (":A mine:raises :A .", "are the same"),
        (":X mine:cause :A .", "no effect"),
        (":A mine:raises :B ; mine:high 7 .", "'7' is no category of A"),
        (":A mine:raises :B ; mine:high 5 ; mine:low 5 .", "in two of"),
        (':A mine:raises :B ; mine:pair "hi, lo" .', "no pair of levels"),
        (':A mine:raises :B ; mine:minConfidence "80%" .', "from 0 to 1"),
    ],
)
def test_a_malformed_belief_is_refused(tmp_path, belief, message):
    with pytest.raises(InputError, match=message):
        marks(tmp_path, belief)


def test_a_misspelt_annotation_is_named(tmp_path, caplog):
    marks(tmp_path, ":A mine:raise :B .")
    assert "mine:raise is unknown, and has no effect. Did you mean raises?" in caplog.text


def test_a_belief_reaches_wider_and_negated_classes_through_the_axioms(tmp_path):
    x = np.arange(300) % 3
    rows = {"x": x, "P": x == 2, "Q": (x == 2) | (np.arange(300) % 7 == 1), "R": [False] * 300}
    succedent = {"attributes": [":P", ":Q", ":R"], "sign": "both"}
    tasks = {"t": task([":High"], succedent, {"founded_implication": 0.9})}
    found = project(tmp_path, LOGIC + ":x mine:raises :P .", rows, guha=tasks).guha().to_pandas()
    assert dict(zip(found.label, found.consequence, strict=True)) == {
        "High ⇒ P": "atomic", "High ⇒ Q": "logical", "High ⇒ ¬R": "logical",
    }  # fmt: skip


def test_a_belief_about_ordered_individuals_marks_the_rules_of_mine(tmp_path):
    axioms = (
        flag("D", "Feature")
        + """:Size a owl:Class . :S a :Size . :M a :Size . :L a :Size .
        :size a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:range :Size ;
            mine:order "S | M | L" ; mine:raises ":D" ."""
    )
    rows = {"size": ["S", "M", "L"] * 40, "DFlag": [0, 1, 1] * 40}
    signature = {"behaviour": [":size"], "features": [":Feature"]}
    found = project(tmp_path, axioms, rows, signature=signature).mine(keep="all").to_pandas()
    assert dict(zip(found.label, found.status, strict=True)) == {
        "size = L → D": "known", "size = M → D": "new",
    }  # fmt: skip
