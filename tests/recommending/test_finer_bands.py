import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from rdflib import OWL, Graph, URIRef

from ontomine import Project
from ontomine.base.terms import MINE, XSD, Literal
from ontomine.cases import bits
from ontomine.cases.cells import Numbers, Terms
from ontomine.cases.records import Cases
from ontomine.recommending.bands import Band
from ontomine.workspace.evaluations import trial_of


@pytest.fixture(scope="module")
def packs(tmp_path_factory):
    """Half pay exactly their pack's price. Minutes for each call tell cheap packs from dear."""
    folder, rng = tmp_path_factory.mktemp("packs"), np.random.default_rng(0)
    pack = rng.integers(30, size=2000)
    calls = np.ceil(rng.lognormal(3, 1.5, len(pack)))
    other = rng.uniform(4, 35, len(pack)).round(2)
    table = pd.DataFrame({
        "id": [f"s{n}" for n in range(len(pack))],
        "pack": [f"Pack{n}" for n in pack],
        "bill": np.where(rng.random(len(pack)) < 0.5, 4.5 + pack * 7 % 30, other),
        "calls": calls,
        "minutes": (calls * rng.lognormal(pack / 10, 0.3)).round(1),
    })  # fmt: skip
    table.loc[::20, "minutes"] = None
    table.to_csv(folder / "packs.csv", index=False)
    Project.init(folder / "project", from_=folder / "packs.csv")
    return Project.open(folder / "project"), table.set_index("id")


def test_finer_bands_and_trends_find_prices_and_ratios(packs):
    def hit_rate(**options):
        work = packs[0].workspace()
        trial = trial_of(work, work.settings.recommending.override(k=1, **options))
        return trial.judge(next(trial.methods())[1])["plans"]["hit_rate"]

    assert hit_rate() > hit_rate(finer_bands=False) + 0.08


def test_finer_bands_are_defined_beside_the_rules_and_true_of_the_cells(packs):
    project, table = packs
    result = project.recommend()
    assert "finer bands" in result.summary
    graph = Graph().parse(project.workspace().results.folder / "scoring-rules.ttl")
    finer = {band for band in graph.objects(None, URIRef(MINE + "premise")) if "_scoring_" in band}
    assert finer == set(graph.subjects(OWL.equivalentClass))
    scores, checked = result.to_pandas().set_index(["subscriber", "offer"]).score, 0
    for id in table.index[:3]:
        terms = project.explain(subscriber=id).to_pandas()
        for offer, total in terms.groupby("offer").contribution.sum().items():
            assert total == pytest.approx(scores[id, offer])
        for name in terms.premise.explode().dropna().unique():
            column, _, bounds = name[1:].partition("_scoring_")
            words = bounds.split("_")
            for word, bound in zip(words[::2], words[1::2], strict=False):
                value, checked = table.loc[id, column], checked + 1
                assert value > float(bound) if word == "over" else value <= float(bound)
    assert checked > 20


def test_a_band_compares_numbers_as_they_are_written():
    close = Literal("0.3" + "0" * 30 + "1", XSD + "decimal")
    terms = [close, Literal("0.2", XSD + "decimal"), Literal("0.2")]
    cells = (
        Numbers(np.array([0.1, 0.3, 0.31]), np.arange(3, dtype=np.int32), XSD + "decimal"),
        Terms(np.arange(3), np.arange(3, 6, dtype=np.int32), terms),
    )  # fmt: skip
    column = Band("p", XSD + "decimal", "0.1", "0.3", "").column(
        Cases(pa.array(list("abcdefg")), {"p": cells})
    )
    assert np.flatnonzero(bits.unpack(column, 7)).tolist() == [1, 4]


def test_the_ontologys_own_bands_stay_where_they_do_as_well(lark):
    assert "finer band" not in lark.recommend().summary
