import threading
from collections import Counter
from itertools import count

import pytest

from ontomine.base.errors import InputError, LimitError
from ontomine.base.terms import MINE, TYPE, Literal
from ontomine.store import files, remote_publishing
from ontomine.store.remote import Endpoint
from ontomine.store.remote_publishing import publish
from ontomine.store.remote_reading import download
from tests.store.test_remote_reading import HTML, canonical, lists, numbered

RULES = "SELECT ?v (COUNT(*) AS ?n) { GRAPH ?g { ?r a <%sRule> ; <urn:%s> ?v } } GROUP BY ?v"


def edition(name, size=12, project="t"):
    """Two graphs. Editions share some triples and differ in others."""
    rules = [(f"urn:rule{n}", TYPE, MINE + "Rule") for n in range(size)]
    marks = [(f"urn:rule{n}", f"urn:{project}", Literal(name)) for n in range(size)]
    return {"rules": rules + marks, "signature": [("_:b", "urn:edition", Literal(name))]}


def seen(server, project="t"):
    """What a reader of all graphs finds."""
    return tuple(sorted(server.rows(RULES % (MINE, project))))


def test_blank_nodes_sent_in_batches_are_isomorphic_to_the_source(real, tmp_path):
    long = "<urn:all> <urn:members> ( " + " ".join(f"<urn:m{n}>" for n in range(250)) + " ) ."
    turtle = lists(20) + long + '<urn:s> <urn:p> "a \\"} ; DROP ALL #\\\\u0022\\n é😀"@en, 1.5 .'
    triples = files.parse_bytes(turtle.encode(), "test").triples
    publish(real.endpoint(name="blank", batch_triples=50), {"ontology": triples})
    download(real.endpoint(), ["urn:ontomine:graph:blank:ontology"], tmp_path / "copy.nt")
    assert canonical((tmp_path / "copy.nt").read_text("utf-8")) == canonical(turtle)


def test_a_reader_running_meanwhile_never_sees_a_mix(real):
    endpoint, answers, over = real.endpoint(name="live", retries=10), Counter(), threading.Event()
    editions = {"old": edition("old", 900, "live"), "new": edition("new", 700, "live")}

    def read():
        while not over.wait(0.02):
            answers[seen(real, "live")] += 1

    publish(endpoint, editions["old"])
    reader = threading.Thread(target=read)
    reader.start()
    try:
        for name in ("new", "old", "new"):
            publish(endpoint, editions[name])
    finally:
        over.set()
        reader.join()
    answers[seen(real, "live")] += 1
    assert set(answers) == {(("old", "900"),), (("new", "700"),)}


@pytest.mark.parametrize("arrives", [False, True], ids=["request lost", "answer lost"])
def test_a_publish_cut_off_at_any_update_leaves_one_whole_set(real, arrives, monkeypatch):
    endpoint, outcomes = real.endpoint(name="cut", batch_triples=20), []
    send = Endpoint.update
    for last in count():
        publish(endpoint, edition("old", 12, "cut"))
        assert not endpoint.count("GRAPH <urn:ontomine:graph:cut:staging> { ?s ?p ?o }")
        sent = count()

        def update(self, *arguments, sent=sent, last=last, **options):
            number = next(sent)
            if number < last + arrives:
                send(self, *arguments, **options)
            if number >= last:
                raise InputError("Cut off.")

        with monkeypatch.context() as patch:
            patch.setattr(Endpoint, "update", update)
            try:
                publish(endpoint, edition("new", 9, "cut"))
                break
            except InputError:
                outcomes.append(seen(real, "cut"))
    assert set(outcomes[:-2]) == {(("old", "12"),)}
    assert set(outcomes[-2:]) <= {(("old", "12"),), (("new", "9"),)}


def test_every_request_may_arrive_twice(faulty):
    def fault(text, answer):
        response = answer()
        return None if len(faulty.requests) % 2 else response

    faulty.fault = fault
    for name in ("old", "new"):
        counts = publish(faulty.endpoint(batch_triples=7), edition(name))
    assert seen(faulty) == (("new", "12"),)
    assert counts["urn:ontomine:graph:signature"] == 1


def test_other_graphs_are_never_touched_and_ours_are_withdrawn(faulty):
    for graph in (None, "urn:theirs", "urn:ontomine:graph:facts", "urn:ontomine:graph:b:rules"):
        faulty.load(numbered(3), graph)
    theirs = set(faulty.store)
    publish(faulty.endpoint(), edition("old") | {"recommendations": [("urn:s", "urn:p", "urn:o")]})
    assert publish(faulty.endpoint(), edition("new"))["urn:ontomine:graph:recommendations"] == 0
    with pytest.raises(InputError, match="facts> has triples that `publish` did not write"):
        publish(faulty.endpoint(), {"facts": []})
    added = {quad.graph_name.value.split(":")[-1] for quad in set(faulty.store) - theirs}
    assert theirs <= set(faulty.store) and added == {"rules", "signature", "publication"}


@pytest.mark.parametrize("moment", ["#batch> 2", "UNION"], ids=["upload", "swap"])
def test_of_two_publishers_the_later_wins_whole(faulty, moment):
    def fault(text, answer):
        if moment in text:
            faulty.fault = lambda _, answer: answer()
            publish(faulty.endpoint(), edition("later", 5))
        return answer()

    faulty.fault = fault
    with pytest.raises(InputError, match="Another publish"):
        publish(faulty.endpoint(batch_triples=7), edition("earlier"))
    assert seen(faulty) == (("later", "5"),)


def test_an_update_answered_with_a_web_page_succeeds_if_it_had_effect(faulty):
    faulty.fault = lambda text, answer: answer() if text[:6] == "SELECT" else answer() and HTML
    publish(faulty.endpoint(), edition("old"))
    faulty.fault = lambda text, answer: answer() if text[:6] == "SELECT" else HTML
    with pytest.raises(InputError, match="no effect"):
        publish(faulty.endpoint(), edition("new"))
    faulty.fault = lambda text, answer: HTML if "#batch> 2" in text else answer()
    with pytest.raises(InputError, match="Nothing was replaced"):
        publish(faulty.endpoint(batch_triples=7), edition("new"))
    assert seen(faulty) == (("old", "12"),)


def test_too_much_for_a_transaction_is_refused_and_cleared_away(faulty, monkeypatch):
    monkeypatch.setattr(remote_publishing, "MAX_TRIPLES", 10)
    with pytest.raises(LimitError, match="ontomine export"):
        publish(faulty.endpoint(batch_triples=7), edition("new"))
    assert not len(faulty.store)
