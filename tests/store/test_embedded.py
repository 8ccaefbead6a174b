from ontomine.base.terms import XSD, Literal
from ontomine.store.embedded import Store

FIRST, SECOND = ("urn:a", "urn:p", "urn:b"), ("urn:a", "urn:p", "urn:c")


def union(store):
    rows = store.oxigraph.query("SELECT ?o { ?s ?p ?o }", use_default_graph_as_union=True)
    return sorted(row["o"].value for row in rows)


def test_literals_come_back_as_written_and_sparql_sees_their_values():
    store, triple = Store(), ("urn:a", "urn:p", Literal("007", XSD + "int"))
    store.add("urn:g", [triple])
    assert store.oxigraph.query("ASK { GRAPH <urn:g> { ?s ?p ?o FILTER(?o = 7) } }")
    assert store.triples("urn:g") == [triple]


def test_a_triple_of_two_graphs_is_once_in_the_union_until_both_drop_it():
    store = Store()
    store.add("urn:g", [FIRST])
    store.add("urn:h", [FIRST, SECOND])
    assert union(store) == ["urn:b", "urn:c"]
    assert store.triples("urn:h") == [FIRST, SECOND]
    store.replace("urn:g", [])
    assert union(store) == ["urn:b", "urn:c"]
    store.replace("urn:h", [SECOND])
    assert union(store) == ["urn:c"]
