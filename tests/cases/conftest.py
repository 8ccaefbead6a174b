import pickle
from collections import defaultdict
from dataclasses import dataclass

import pytest

from ontomine.base.terms import TYPE, local_name
from ontomine.cases import chunks
from ontomine.cases.settings import SubscriberSettings
from ontomine.cases.sources import Source, open_subscribers
from ontomine.ontology.reading import read_ontology
from ontomine.store.files import parse_bytes

PREFIXES = """
@prefix : <https://example.org/#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
ONTOLOGY = """
:Subscriber a owl:Class . :Offer a owl:Class .
:Student a owl:Class ; rdfs:subClassOf :Subscriber .
:Plan a owl:Class ; rdfs:subClassOf :Offer . :Service a owl:Class ; rdfs:subClassOf :Offer .
:holds a owl:ObjectProperty ; rdfs:domain :Subscriber ; rdfs:range :Offer .
:hasPlan a owl:ObjectProperty ; rdfs:subPropertyOf :holds ; rdfs:range :Plan .
:hasService a owl:ObjectProperty ; rdfs:subPropertyOf :holds ; rdfs:range :Service .
:Basic a :Plan ; skos:notation "12" . :Max a :Plan ; rdfs:label "Max Plus" .
:Tv a :Service ; skos:notation "12" . :Music a :Service .
:region a owl:DatatypeProperty ; rdfs:range xsd:string .
:fee a owl:DatatypeProperty ; rdfs:range xsd:decimal ; rdfs:label "Monthly fee" .
:calls a owl:DatatypeProperty ; rdfs:range xsd:nonNegativeInteger .
:joined a owl:DatatypeProperty ; rdfs:range xsd:date .
:senior a owl:DatatypeProperty ; rdfs:range xsd:boolean .
"""


@dataclass
class Reading:
    source: Source
    parts: list

    @property
    def records(self):
        """id → {"hasPlan=Basic", ...}, but for the class that every row has."""
        found = defaultdict(set)
        for cases in self.parts:
            for row, id in enumerate(cases.ids.to_pylist()):
                pairs = [
                    (p, getattr(v, "lexical", None) or local_name(v)) for p, v in cases.record(row)
                ]
                assert len(set(pairs)) == len(pairs)
                pairs.remove((TYPE, "Subscriber"))
                found[id] = {f"{local_name(property)}={value}" for property, value in pairs}
        return dict(found)

    @property
    def lines(self):
        return [line for cases in self.parts for line in cases.origin.lines.tolist()]

    @property
    def findings(self):
        return [
            (cases.ids[row].as_py(), finding.cause.message)
            for cases in self.parts
            for finding in cases.findings
            for row in finding.rows.tolist()
        ]


@pytest.fixture(scope="session")
def small_ontology():
    def build(more=""):
        document = parse_bytes((PREFIXES + ONTOLOGY + more).encode(), "small.ttl")
        return read_ontology(document.triples, document.prefixes)

    return build


@pytest.fixture
def read(tmp_path, small_ontology):
    """Reads text or bytes as a file of that name, or else a path or object, in pickled parts."""

    def run(content=None, name="s.csv", more="", **settings):
        if isinstance(content, str) and name.endswith(".ttl"):
            content = PREFIXES + content
        if isinstance(content, str | bytes):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            content = None
        stated = SubscriberSettings.parse({"source": name, "class": ":Subscriber", **settings})
        source = open_subscribers(stated, small_ontology(more), tmp_path, content)
        parts = [pickle.loads(pickle.dumps(load))() for load in source.cases.loaders]
        source.check_ids([cases.ids for cases in parts])
        return Reading(source, parts)

    return run


@pytest.fixture
def tiny_partitions(monkeypatch):
    monkeypatch.setattr(chunks, "PARTITION_ROWS", 7)
