import shutil

import pandas as pd
import pytest

from ontomine import Project
from ontomine.examples.writing import HERE

FILE = "Telco-Customer-Churn.csv"


@pytest.fixture(scope="module")
def folder(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("telco")
    shutil.copytree(HERE / "ibm-telco", folder, dirs_exist_ok=True)
    shutil.copy(shared / "data" / "ibm-telco" / FILE, folder)
    return folder


def test_the_file_runs_as_it_is_and_query_lists_its_rules(cli, folder):
    assert "7,043 subscribers, 0 set aside" in cli("run", folder).err
    query = "SELECT ?rule { [] a mine:Rule ; rdfs:label ?rule }"
    listed = Project.open(folder).query(query=query).to_pandas()
    assert 0 < len(listed) == len(Project.open(folder).mine().to_pandas())


def test_the_monthly_charge_is_leakage_and_prerequisites_are_no_findings(cli, folder):
    result = Project.open(folder).mine()
    assert "of the variance of monthlyCharges" in result.summary
    labels = set(result.to_pandas().label)
    assert "Under 2 years → Month-to-month" in labels
    assert not [label for label in labels if "charges" in label]
    assert not {"Streaming TV → Internet access", "Multiple lines → Phone line"} & labels
    assert "Fiber optic → Phone line" in labels  # it has no exception either, but no shape says so
    why = cli("explain", folder, "--rule", ":StreamingTV -> :InternetAccess")
    assert "the shapes let nobody take that offer without" in why.out + why.err


def test_features_equal_the_columns(folder):
    data, context = pd.read_csv(folder / FILE), Project.open(folder).context().to_pandas()
    streams = (data[["StreamingTV", "StreamingMovies"]] == "Yes").any(axis=1)
    assert context[":HasStreaming"].tolist() == streams.tolist()
    assert (
        context[":PaysAutomatically"].tolist() == data.PaymentMethod.str.contains("auto").tolist()
    )
    assert context[":Elderly"].tolist() == (data.SeniorCitizen == 1).tolist()


def test_nobody_is_offered_a_service_without_its_prerequisite(folder):
    data, offers = pd.read_csv(folder / FILE), Project.open(folder).recommend(k=3).to_pandas()
    rows = offers.merge(data, left_on="subscriber", right_on="customerID")
    online = rows.offer.str.match(":(Online|Streaming|Device|Tech)")
    assert online.any()
    assert not (online & (rows.InternetService == "No")).any()
    assert not ((rows.offer == ":MultipleLines") & (rows.PhoneService == "No")).any()
