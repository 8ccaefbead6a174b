import pytest

from ontomine.query import dataset as roads
from ontomine.query import expressions, slices, tables
from tests.query.graphs import comparable
from tests.query.random_queries import Writer


def check_random_queries(dataset, oracle, seeds):
    answered = 0
    for seed in seeds:
        text, ordered = Writer(seed).query()
        if len(text) < 450:  # longer ones are mostly cross products
            answer = dataset.query(text)
            expected = comparable(oracle.query(text), ordered)
            assert comparable(answer.results(), ordered) == expected, (seed, text)
            answered += answer.size > 0
    assert answered > len(seeds) / 3


def test_random_queries_on_columns(dataset, oracle, monkeypatch):
    sliced, whole = [], slices.sliced
    monkeypatch.setattr(slices, "sliced", lambda *given: sliced.append(1) or whole(*given))
    check_random_queries(dataset, oracle, range(600))
    assert len(sliced) < 60


def test_random_queries_in_tiny_batches(dataset, oracle, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 64)
    monkeypatch.setattr(expressions, "SENT_ROWS", 3)
    check_random_queries(dataset, oracle, range(600, 750))


def test_random_queries_on_slices(dataset, oracle, monkeypatch):
    monkeypatch.setattr(roads, "is_supported", lambda select: False)
    check_random_queries(dataset, oracle, range(1000, 1200))


SUBSCRIBERS, ONTOLOGY = "<urn:ontomine:graph:subscribers>", "<urn:ontomine:graph:ontology>"
WRITTEN = [
    "select $s where{$s a :Talker;;:fee?f.filter(?f>1).}",
    "PREFIX x: <https://example.org/t#> BASE <https://example.org/t> ASK { <#s1> x:hasPlan [] }",
    "SELECT ?s { ?s :tag '''new''' , ?other # } a comment\n FILTER(?other != '}') }",
    "SELECT * { <https://example.org/t#%2B44%20%C3%A98> ?p ?o }",
    "SELECT * { :%2B44%20%C3%A917 :hasPlan _:plan . _:plan :fee ?fee }",
    "SELECT * { ?s a/owl:equivalentClass/owl:someValuesFrom/owl:withRestrictions ([?facet ?n]) }",
    "SELECT * { ?s :calls ?n FILTER(?n -1<2 && ?n<=+3) }",
    "SELECT * { ?s !(a|mine:has|^:friend) ?o }",
    "SELECT * { ?s :calls ?n FILTER(?n IN (0) && NOW() > '2020-01-01T00:00:00Z'^^xsd:dateTime) }",
    "SELECT ?s (EXISTS { ?s :tag ?t } AS ?tagged) { ?s a :Subscriber }",
    "SELECT ?high (COUNT(*) AS ?n) { ?s :fee ?f } GROUP BY (?f > 1.5 AS ?high)",
    "SELECT (COUNT(DISTINCT *) AS ?n) { ?s :fee ?f } GROUP BY STR(?f) HAVING (SUM(?f) > 3) (true)",
    "SELECT ?a (COUNT(DISTINCT ?s) AS ?n) { ?s mine:has ?a } GROUP BY ?a",
    "SELECT (COUNT(DISTINCT ?b) AS ?n) { ?s a :Subscriber BIND(BNODE() AS ?b) }",
    "SELECT (SUM(?n) AS ?sum) (AVG(?n) AS ?mean) (MIN(?n) AS ?least) { ?s :calls ?n, 99 }",
    "SELECT (xsd:integer(?f) AS ?whole) (?whole + 1 AS ?next) { ?s :fee ?f }",
    "SELECT * { ?s :calls ?n } VALUES (?n ?word) { (1 'one') (2 UNDEF) }",
    "SELECT * { VALUES () { () () } :s1 :hasPlan ?plan }",
    "SELECT (COUNT(*) AS ?n) { { SELECT ?s { ?s a :Subscriber } LIMIT 9 OFFSET 35 } }",
    "SELECT (COUNT(*) AS ?n) { { SELECT DISTINCT ?n { ?s :calls ?n } LIMIT 3 } }",
    "SELECT ?p (SUM(?n) AS ?a) (AVG(?n) AS ?b) (MAX(?n) AS ?c) (MIN(?n) AS ?d)"
    "{ ?s :hasPlan ?p OPTIONAL { ?s :calls ?n } } GROUP BY ?p",
    "SELECT (SUM(?t) AS ?sum) (MIN(?t) AS ?least) (AVG(?f) AS ?mean) { ?s :tag ?t ; :fee ?f }",
    "SELECT (GROUP_CONCAT(?t) AS ?all) (SAMPLE(?t) AS ?one) { ?s :tag ?t ; :calls 99 }",
    "SELECT ?p { ?s :hasPlan ?p } GROUP BY ?p HAVING EXISTS { ?p :provides [] }",
    "SELECT * { ?s :calls ?n BIND(IRI(CONCAT(STR(:), 's', STR(?n))) AS ?t) ?t :fee ?f }",
    "SELECT * { ?s a :Talker } LIMIT 0",
    "SELECT * { :s1 a :Subscriber }",
    "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g",
    "SELECT * { GRAPH ?g { } }",
    "SELECT * { GRAPH ?g { ?s :fee ?f OPTIONAL { ?s rdfs:label ?l } } }",
    f"SELECT * FROM {ONTOLOGY} {{ ?s :fee ?f }}",
    f"SELECT * FROM {SUBSCRIBERS} FROM NAMED {ONTOLOGY} {{ ?s ?p ?o GRAPH ?g {{ ?o a ?c }} }}",
    f"SELECT * FROM NAMED {SUBSCRIBERS} {{ ?s :fee ?f }}",
    f"SELECT * FROM {SUBSCRIBERS} {{ GRAPH {SUBSCRIBERS} {{ ?s :fee ?f }} }}",
    "CONSTRUCT WHERE { ?s :hasPlan :small ; :fee ?f }",
    "CONSTRUCT { ?s :pays ?f } WHERE { ?s :fee ?f } ORDER BY DESC(?f) ?s LIMIT 3",
    "DESCRIBE :s2 :Talker",
    "DESCRIBE ?s ?plan { ?s :calls 7 ; :hasPlan ?plan }",
    "DESCRIBE * { ?s !:fee 7 }",
    "SELECT * { " + " ".join(f"?s a :Subscriber . ?s :hasPlan ?p{n} ." for n in range(60)) + " }",
]


@pytest.mark.parametrize("text", WRITTEN, ids=lambda text: text[:60])
def test_queries_as_people_write_them(dataset, oracle, text, monkeypatch):
    monkeypatch.setattr(expressions, "SENT_ROWS", 3)
    assert comparable(dataset.query(text).results()) == comparable(oracle.query(text))


def test_equal_values_leave_the_order_to_the_next_key(dataset, oracle):
    text = "SELECT ?s { ?s :fee|:speed|:calls ?n } ORDER BY ?n DESC(?s)"
    assert comparable(dataset.query(text).results(), True) == comparable(oracle.query(text), True)


def test_triples_and_quads_are_one_graph(dataset, oracle):
    triples = list(dataset.triples())
    assert len(triples) == len(set(triples)) == len(oracle.store)
    assert len(triples) == b"".join(dataset.quads()).count(b"\n")
