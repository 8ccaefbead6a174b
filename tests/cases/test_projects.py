"""Whole projects: one context from every source, and bad input that leaves the results alone."""

import pandas as pd
import pytest
import rdflib

from ontomine import Project
from tests.cases.conftest import ONTOLOGY, PREFIXES

DEFINITIONS = """
:ByBehaviour a owl:Class ; rdfs:subClassOf :Subscriber . :Student rdfs:subClassOf :ByBehaviour .
:Dear a owl:Class ; rdfs:subClassOf :ByBehaviour ; owl:equivalentClass [ a owl:Restriction ;
    owl:onProperty :fee ; owl:someValuesFrom [ a rdfs:Datatype ; owl:onDatatype xsd:decimal ;
    owl:withRestrictions ( [ xsd:minInclusive 29.9 ] ) ] ] .
:Recent a owl:Class ; rdfs:subClassOf :ByBehaviour ; owl:equivalentClass [ a owl:Restriction ;
    owl:onProperty :joined ; owl:someValuesFrom [ a rdfs:Datatype ; owl:onDatatype xsd:date ;
    owl:withRestrictions ( [ xsd:minInclusive "2024-01-31"^^xsd:date ] ) ] ] .
"""
PROJECT = """ontology = ["ontology.ttl"]
[subscribers]
source = "s.csv"
class = ":Subscriber"
[signature]
behaviour = [":ByBehaviour", ":region"]
offers = [":Plan", ":Service"]
"""
CSV = """id,hasPlan,hasService,Student,region,fee,joined
007,Basic,Tv|Music,yes,NA,29.9,2024-01-31
7,Max,,no,North,29.89,2024-01-30
x,Max,Tv,no,North,,
"""
TURTLE = """
:007 a :Subscriber, :Student ; :hasPlan :Basic ; :hasService :Tv, :Music ; :region "NA" ;
    :fee 29.9 ; :joined "2024-01-31"^^xsd:date .
:7 a :Subscriber ; :hasPlan :Max ; :region "North" ; :fee 29.89 ; :joined "2024-01-30"^^xsd:date .
:x :hasPlan :Max ; :hasService :Tv ; :region "North" ; a :Subscriber .
"""
CONTEXT = {
    "007": {":Basic", ":Tv", ":Music", ":Student", ":region_NA", ":Dear", ":Recent"},
    "7": {":Max", ":region_North"},
    "x": {":Max", ":Tv", ":region_North"},
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ontology.ttl").write_text(PREFIXES + ONTOLOGY + DEFINITIONS)
    (tmp_path / "ontomine.toml").write_text(PROJECT)
    (tmp_path / "s.csv").write_text(CSV)
    return tmp_path


def typed(folder):
    text = {"dtype": {"id": str}, "keep_default_na": False, "na_values": [""]}
    frame = pd.read_csv(folder / "s.csv", parse_dates=["joined"], **text)
    return frame.assign(Student=frame.Student == "yes")


def listed(folder):
    return typed(folder).assign(hasService=[["Tv", "Music"], [], ["Tv"]])


def written(name, write):
    def source(folder):
        write(folder, folder / name)
        return {"source": folder / name}

    return source


def joined(folder):
    typed(folder).drop(columns="hasService").to_csv(folder / "main.csv", index=False)
    (folder / "held.csv").write_text("id,Service\nx,Tv\n007,Music\n007,Tv\n")
    return {"source": folder / "main.csv", "join": [{"source": folder / "held.csv"}]}


SOURCES = {
    "csv": lambda folder: {"source": folder / "s.csv"},
    "tsv.gz": written("s.tsv.gz", lambda f, to: typed(f).to_csv(to, sep="\t", index=False)),
    "parquet": written("s.parquet", lambda f, to: listed(f).to_parquet(to)),
    "xlsx": written("s.xlsx", lambda f, to: typed(f).to_excel(to, index=False)),
    "jsonl": written(
        "s.jsonl",
        lambda f, to: listed(f).to_json(to, orient="records", lines=True, date_format="iso"),
    ),
    "turtle": written("s.ttl", lambda _, to: to.write_text(PREFIXES + TURTLE)),
    "frame": lambda folder: {"source": listed(folder)},
    "graph": lambda _: {"source": rdflib.Graph().parse(data=PREFIXES + TURTLE)},
    "long": lambda folder: {"source": listed(folder).explode("hasService"), "layout": "long"},
    "joined": joined,
}


@pytest.mark.parametrize("kind", SOURCES)
def test_every_source_gives_the_same_context(kind, folder):
    project = Project(
        ontology=[folder / "ontology.ttl"],
        subscribers={"class": ":Subscriber", **SOURCES[kind](folder)},
        signature={"behaviour": [":ByBehaviour", ":region"], "offers": [":Plan", ":Service"]},
    )
    context = project.context().to_pandas().set_index("id")
    assert {id: set(row.index[row]) for id, row in context.iterrows()} == CONTEXT


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("ontomine.toml", "s.csv", "z.csv", ["z.csv", "no such file"]),
        ("ontomine.toml", "ontology.ttl", "o.ttl", ["o.ttl"]),
        ("ontomine.toml", '"s.csv"', "s.csv", ["ontomine.toml", "line 3"]),
        ("ontomine.toml", "source", "sorce", ["ontomine.toml", "sorce", "source"]),
        ("ontomine.toml", ":Plan", ":Plam", ["ontomine.toml", ":Plam", ":Plan"]),
        ("ontomine.toml", '":Plan", ":Service"', "", ["[signature]", "no offers"]),
        ("ontomine.toml", "[sig", 'id = "ids"\n[sig', ["s.csv", "'ids'", "Did you mean id"]),
        ("ontomine.toml", "[sig", 'columns.fee.property = ":fea"\n[sig', [":fea", ":fee"]),
        ("ontology.ttl", ":Tv a :Service ;", ":Tv a :Service ; ,", ["ontology.ttl", "line 15"]),
        ("s.csv", "\nx,", "\n7,", ["s.csv, line 4", "line 3", "'7'"]),
        ("s.csv", "\nx,", "\n,", ["s.csv, line 4", "no id"]),
        ("s.csv", "29.89", "29,89", ["s.csv, line 3", "8 cells"]),
        ("s.csv", "fee", "price", [":fee"]),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_results(file, old, new, words, folder, cli):
    cli("mine", folder, "--keep", "all")
    rules = (folder / "results/rules.ttl").read_bytes()
    (folder / file).write_text((folder / file).read_text().replace(old, new))
    said = cli("mine", folder, status=2).err
    assert [word for word in words if word not in said] == [], said
    assert (folder / "results/rules.ttl").read_bytes() == rules
