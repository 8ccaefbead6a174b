from itertools import product
from tempfile import TemporaryFile

import pyoxigraph as ox
import pytest

from ontomine.query.dataset import Dataset
from ontomine.query.lookup import Lookups, Served
from tests.query.graphs import NS, comparable
from tests.query.test_answers_equal_oxigraphs import check_random_queries

JSON = ox.QueryResultsFormat.JSON
SHAPES = [
    "SELECT * {{ {} ?p ?o }}",
    "select $o ?none ?p where{{{} $p $o.}}\n",
    "SELECT ?p {{ {} ?p ?o }}",
    "SELECT ?none {{ {} :tag ?o }}",
    "PREFIX m: <urn:ontomine:ns#>\nSELECT * WHERE {{\n  {} m:recommended ?o .\n}}",
    *(
        f"SELECT * {{{{ {{}} {predicate} ?o }}}}"
        for predicate in ("a", "mine:has", ":calls", f"<{NS}fee>", ":holds", ":nothing")
    ),
]


@pytest.fixture(scope="module")
def moved(dataset):
    return Dataset(
        dataset.store, dataset.population, dataset.reasoner, dataset.names, dataset.source
    )


@pytest.fixture(scope="module")
def lookups(moved):
    with TemporaryFile() as file:
        return Lookups(Served.of(moved, file.fileno()), file.fileno())


def test_every_subscriber_is_looked_up_as_oxigraph_does(dataset, lookups, oracle):
    iris = [dataset.population.naming.iri(id) for id in dataset.subscribers.ids.to_pylist()]
    iris.remove(NS + "s2")  # the ontology says more of it
    for shape, iri in product(SHAPES, iris):
        for name in (f"<{iri}>", iri.replace(NS, ":")):
            text = shape.format(name)
            answer = ox.parse_query_results(lookups.answer(text, JSON), JSON)
            assert comparable(answer) == comparable(oracle.query(text)), text


@pytest.mark.parametrize(
    "text",
    [
        *(f"SELECT * {{ {name} ?p ?o }}" for name in (":s2", ":large", ":s40", "x:s1", "<s1>")),
        "SELECT * { :s1 ?same $same }",
        "SELECT * { :s1 ^:friend ?o }",
        "SELECT * { :s1 A ?o }",
        "SELECT * { :s1 x:p ?o }",
        "SELECT * { :s1 ?p ?o } LIMIT 1",
        "SELECT DISTINCT ?p { :s1 ?p ?o }",
        "SELECT * FROM <urn:ontomine:graph:ontology> { :s1 ?p ?o }",
        "PREFIX : <urn:other:> SELECT * { :s1 ?p ?o }",
    ],
)
def test_anything_else_is_left_to_the_dataset(lookups, text):
    assert lookups.answer(text, JSON) is None


def test_random_queries_on_the_mapped_file(moved, lookups, oracle):
    check_random_queries(moved, oracle, range(2000, 2150))
