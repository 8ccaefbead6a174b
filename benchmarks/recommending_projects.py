"""Public data sets as projects, for comparing recommenders."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from ontomine import Project
from ontomine.workspace.settings import read_project_file

_TELCO = Path(__file__).parent.parent / "examples" / "ibm-telco"
_SHOP = """
@prefix : <https://example.org/shop#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Customer a owl:Class . :Product a owl:Class .
:bought a owl:ObjectProperty ; rdfs:range :Product .
"""


def _telco(data: Path, scratch: Path) -> Project:
    sections = read_project_file(_TELCO / "ontomine.toml")
    sections["subscribers"]["source"] = str(data.resolve() / "Telco-Customer-Churn.csv")
    return Project(folder=_TELCO, results=scratch, **sections)


def _groceries(data: Path, scratch: Path) -> Project:
    """Each basket is a customer, and the two levels of the taxonomy are groups."""
    items, lines = (pd.read_csv(data / name) for name in ("items.csv", "transactions.csv"))
    groups = {item: (narrow, wide) for item, narrow, wide in items.itertuples(index=False)}
    return shop(lines["basket"], lines["item"], groups, scratch)


def _online_retail(data: Path, scratch: Path) -> Project:
    """Everything that each known customer bought. Returns are left out."""
    lines = pd.read_parquet(data / "online_retail.parquet")
    lines = lines[lines["CustomerID"].notna() & (lines["Quantity"] > 0)]
    products = lines["StockCode"].str.upper()
    return shop(lines["CustomerID"].astype(int), products, dict.fromkeys(products, ()), scratch)


def _invoices(data: Path, scratch: Path) -> Project:
    """Like a small operator's table: one of 64 offers a row, and nine heavy-tailed numbers.

    Each row is an invoice, and its offer is the product on which it spends most. The project is
    the one that `ontomine init` drafts.
    """
    lines = pd.read_parquet(data / "online_retail.parquet").query("Quantity > 0 and UnitPrice > 0")
    when = lines["InvoiceDate"]
    lines = lines.assign(
        spent=lines["Quantity"] * lines["UnitPrice"], day=(when - when.min()).dt.days,
        hour=when.dt.hour,
    )  # fmt: skip
    invoices = lines.groupby("InvoiceNo")
    table = invoices.agg(
        total=("spent", "sum"), largest=("spent", "max"), lines=("spent", "size"),
        units=("Quantity", "sum"), most_units=("Quantity", "max"), day=("day", "min"),
        hour=("hour", "min"), mean_price=("UnitPrice", "mean"), top_price=("UnitPrice", "max"),
    ).round(2)  # fmt: skip
    table["product"] = "p" + lines["StockCode"][invoices["spent"].idxmax()].to_numpy()
    table = table[table["product"].isin(table["product"].value_counts().index[:64])]
    table.sample(3000, random_state=0).to_csv(scratch / "invoices.csv", index_label="id")
    Project.init(scratch / "project", from_=scratch / "invoices.csv")
    return Project.open(scratch / "project")


def shop(
    customers: Iterable[object], products: Iterable[str], groups: Mapping[str, Sequence[str]],
    scratch: Path,
) -> Project:  # fmt: skip
    """`groups` has the classes of each product, from narrow to wide."""
    names = {product: f"p{number}" for number, product in enumerate(sorted(groups))}
    axioms = set()
    for product, path in groups.items():
        classes = [f":g{depth}{quote(group, safe='')}" for depth, group in enumerate(path)]
        classes.append(":Product")
        axioms.add(f":{names[product]} a owl:NamedIndividual, {classes[0]} .")
        for narrow, wide in pairwise(classes):
            axioms.add(f"{narrow} a owl:Class ; rdfs:subClassOf {wide} .")
    (scratch / "ontology.ttl").write_text(_SHOP + "\n".join(sorted(axioms)), "utf-8")
    lines = pd.DataFrame({"id": map(str, customers), "bought": map(names.get, products)})
    table = lines.drop_duplicates().groupby("id", as_index=False).agg(list)
    return Project(
        ontology=scratch / "ontology.ttl",
        subscribers={"source": table, "class": ":Customer", "id": "id"},
        signature={"offers": [":Product"]},
        results=scratch / "results",
    )


# By name: the folder under --data, and the project from that folder and an empty one.
PUBLIC: dict[str, tuple[str, Callable[[Path, Path], Project]]] = {
    "IBM Telco": ("ibm-telco", _telco),
    "groceries": ("groceries", _groceries),
    "online retail": ("online-retail", _online_retail),
    "3,000 invoices": ("online-retail", _invoices),
}
