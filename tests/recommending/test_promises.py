"""Nothing held, withdrawn or forbidden; no rule for what one has; k wherever k are eligible."""

import shutil

import pytest

from ontomine import Project
from ontomine.examples.writing import HERE
from tests.recommending import terms_of_sale
from tests.recommending.terms_of_sale import audit


@pytest.mark.parametrize("options", [{"k": 3}, {"k": 25}, {"k": 3, "rank_by": "gain"}])
def test_on_the_operator_example(lark, lark_folder, options):
    table = lark.recommend(**options).to_pandas()
    terms = terms_of_sale.lark(lark_folder)
    if options["k"] > 3:
        terms.holdings = dict(list(terms.holdings.items())[:300])
        table = table[table.subscriber.isin(terms.holdings)]
        assert table.groupby("subscriber").size().min() < options["k"]
        assert table.lost.map(len).any()
    audit(terms, table, options["k"], lark_folder, lark_folder / "results")


def test_on_the_paper_size_example(tmp_path):
    Project.example(tmp_path, subscribers=1_000, seed=4, size="paper")
    table = Project.open(tmp_path).recommend().to_pandas()
    audit(terms_of_sale.paper(tmp_path, 4), table, 3, tmp_path, tmp_path / "results")


def test_on_the_workload(shared, workload, tmp_path):
    table = Project.open(workload, tmp_path).recommend(switching=1).to_pandas()
    assert set(table.offer.str[1:5]) == {"plan", "serv"}
    audit(terms_of_sale.workload(shared, workload, 7), table, 3, workload, tmp_path)


def test_on_ibm_telco(shared, tmp_path):
    shutil.copytree(HERE / "ibm-telco", tmp_path, dirs_exist_ok=True)
    shutil.copy(shared / "data" / "ibm-telco" / "Telco-Customer-Churn.csv", tmp_path)
    table = Project.open(tmp_path).recommend(k=4).to_pandas()
    audit(terms_of_sale.telco(tmp_path), table, 4, tmp_path, tmp_path / "results")
