import bz2
import gzip
import json
import lzma
import random
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import rdflib

from ontomine.base.errors import InputError
from ontomine.base.terms import TYPE, XSD, Literal
from ontomine.cases.cells import Numbers
from ontomine.cases.fingerprint import fingerprint
from ontomine.cases.settings import SubscriberSettings
from ontomine.cases.sources import open_subscribers, source_files
from ontomine.ontology.loading import load
from ontomine.ontology.reading import read_ontology

NS = "https://example.org/#"
pytestmark = pytest.mark.usefixtures("tiny_partitions")

_random = random.Random(3)
ROWS = [
    {
        "id": f"s{n}",
        "hasPlan": _random.choice(["Basic", "Max"]),
        "hasService": _random.sample(["Tv", "Music"], _random.randrange(3)),
        "fee": _random.choice([None, 0.1, 12.5, 40.0]),
        "calls": _random.choice([None, 0, 7]),
    }
    for n in range(40)
]
EXPECTED = {
    row["id"]: {f"{key}={row[key]}" for key in ("hasPlan", "fee", "calls") if row[key] is not None}
    | {f"hasService={service}" for service in row["hasService"]}
    for row in ROWS
}
FRAME = pd.DataFrame(ROWS)
FLAT = FRAME.assign(hasService=FRAME.hasService.map("|".join))
CSV = FLAT.to_csv(index=False).encode()


def triples():
    datatypes = {"fee": "decimal", "calls": "nonNegativeInteger"}
    lines = [f"<{NS}{id}> <{TYPE}> <{NS}Subscriber> ." for id in EXPECTED]
    for id, facts in EXPECTED.items():
        for key, value in (fact.split("=") for fact in sorted(facts)):
            term = f'"{value}"^^<{XSD}{datatypes[key]}>' if key in datatypes else f"<{NS}{value}>"
            lines.append(f"<{NS}{id}> <{NS}{key}> {term} .")
    random.Random(1).shuffle(lines)
    return "\n".join(lines + lines[:5])


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("month.csv", CSV)


def folder(path):
    path.mkdir()
    FLAT[:13].to_csv(path / "a.csv", index=False)
    FRAME[13:].iloc[:, ::-1].to_parquet(path / "b.parquet")
    (path / "_SUCCESS").touch()
    (path / "README.md").write_text("Not a table.")


def yes_no(path):
    held = {name: FRAME.hasService.map(lambda had, n=name: n in had) for name in ("Tv", "Music")}
    wide = FRAME.drop(columns="hasService").assign(**held)
    wide.assign(Tv=wide.Tv.map({True: "Yes", False: "no"})).to_csv(path, index=False)


WRITERS = {
    "s.csv": lambda path: path.write_bytes(CSV),
    "s.tsv": lambda path: FLAT.to_csv(path, sep="\t", index=False),
    "s.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV)),
    "s.csv.bz2": lambda path: path.write_bytes(bz2.compress(CSV)),
    "s.csv.xz": lambda path: path.write_bytes(lzma.compress(CSV)),
    "s.csv.zst": lambda path: path.write_bytes(pa.compress(CSV, "zstd", asbytes=True)),
    "s.zip": zipped,
    "one-group.parquet": FRAME.to_parquet,
    "groups.parquet": lambda path: FRAME.to_parquet(path, row_group_size=3),
    "float32.parquet": lambda path: FLAT.astype({"fee": "float32"}).to_parquet(path),
    "s.xlsx": lambda path: FLAT.to_excel(path, index=False),
    "s.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "s.json": lambda path: path.write_text(json.dumps(ROWS, indent=2)),
    "s.nt": lambda path: path.write_text(triples()),
    "s.rdf": lambda path: rdflib.Graph().parse(data=triples()).serialize(path, "xml"),
    "folder": folder,
    "yes-no.csv": yes_no,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_subscribers(name, read, tmp_path):
    WRITERS[name](tmp_path / name)
    reading = read(name=name)
    assert reading.records == EXPECTED
    assert len(reading.parts) > 2
    assert not reading.findings


@pytest.mark.parametrize(
    "given",
    [
        FRAME,
        FLAT.set_index("id"),
        FLAT.astype({"hasPlan": "category", "calls": "Int64"}),
        FRAME.assign(hasService=FRAME.hasService.map(lambda had: had[0] if len(had) == 1 else had)),
        pa.Table.from_pylist(ROWS),
        pa.table(
            {name: pa.table(FLAT)[name].cast(pa.string()).cast(pa.string_view()) for name in FLAT}
        ),
        rdflib.Graph().parse(data=triples()),
    ],
)
def test_objects_give_the_same_subscribers(given, read):
    assert read(given).records == EXPECTED


def test_a_long_table_in_any_order_gives_the_same_subscribers(read):
    offers = FRAME.assign(offer=FRAME.hasService + FRAME.hasPlan.map(lambda plan: [plan]))
    long = offers.explode("offer")[["id", "offer", "fee", "calls"]].sample(frac=1, random_state=1)
    reading = read(long.to_csv(index=False), layout="long")
    assert reading.records == EXPECTED
    ids = [id for cases in reading.parts for id in cases.ids.to_pylist()]
    assert reading.lines == [long.id.tolist().index(id) + 2 for id in ids]


def test_joined_tables_add_to_the_main_one(read, tmp_path):
    services = FRAME.explode("hasService").dropna(subset="hasService")
    services[["id", "hasService"]].rename(columns={"id": "who"}).to_parquet(tmp_path / "j.parquet")
    join = [{"source": "j.parquet", "id": "who"}]
    main = FLAT.drop(columns="hasService")
    assert read(main.to_csv(index=False), join=join).records == EXPECTED
    settings = SubscriberSettings.parse({"source": "*.csv", "class": ":Subscriber", "join": join})
    assert source_files(settings, tmp_path) == [tmp_path / "s.csv", tmp_path / "j.parquet"]
    with pytest.raises(InputError, match=r"j.parquet, row \d+: No subscriber .* has the id"):
        read(main[:3].to_csv(index=False), join=join)
    with pytest.raises(InputError, match="'s0' occurs twice"):
        read(pd.concat([main, main[:1]]).to_csv(index=False), join=join)


def test_baskets_name_offers_and_classes(read):
    reading = read("Basic,Tv, Student\n\nmax plus,Musik\n\n", "s.basket")
    assert reading.records == {
        "1": {"hasPlan=Basic", "hasService=Tv", "type=Student"},
        "2": set(),
        "3": {"hasPlan=Max"},
    }
    assert reading.source.classes == {NS + "Subscriber", NS + "Student"}
    assert [(id, message[-19:]) for id, message in reading.findings] == [
        ("3", "Did you mean Music?")
    ]


def test_rows_without_an_id_column_are_numbered_across_files_and_gaps(read, tmp_path):
    (tmp_path / "a.csv").write_text("calls,remark\n" + "1,\n,\n" * 9 + ",kept\n")
    reading = read("calls\n\n2\n", "b.csv", source="*.csv")
    assert list(reading.records) == [str(n) for n in range(1, 12)]
    assert reading.records["10"] == set()
    assert reading.source.naming.iri("11") == NS + "row11"


def test_a_duplicate_id_names_both_places(read, tmp_path):
    (tmp_path / "a.csv").write_bytes(CSV)
    FRAME[30:31].to_parquet(tmp_path / "b.parquet")
    with pytest.raises(InputError, match=r"b.parquet, row 1: The id 's30' .*a.csv, line 32\."):
        read(source="*")


def test_a_file_that_lacks_a_column_of_the_others_is_refused(read, tmp_path):
    (tmp_path / "a.csv").write_bytes(CSV)
    with pytest.raises(InputError, match="has hasService, and this file does not"):
        read("id,hasPlan,fee,calls\nx,Max,1,1\n", "b.csv", source="*.csv")


def test_rdf_keeps_literals_as_written_and_sets_the_catalogue_apart(read):
    reading = read(
        """:a a :Student, owl:NamedIndividual ; :calls "007"^^xsd:int, 7 ; :region "a\\nb . c"@en .
        :b :hasPlan :New ; :fee "much"^^xsd:decimal .
        :New a :Plan ; :provides [ rdfs:label "video" ] .""",
        "s.ttl",
    )
    assert reading.records == {
        "a": {"type=Student", "calls=007", "calls=7", "region=a\nb . c"},
        "b": {"hasPlan=New", "fee=much"},
    }
    assert [id for id, _ in reading.findings] == ["b"]
    facts = {property[-5:]: (s, value) for s, property, value in reading.source.catalogue}
    assert facts["#type"] == (NS + "New", NS + "Plan")
    assert facts["label"] == (facts["vides"][1], Literal("video"))


def test_rdf_subscribers_of_another_namespace_keep_their_iris(read):
    reading = read("<urn:x:1> a :Subscriber . :b a :Subscriber .", "s.ttl")
    assert {reading.source.naming.iri(id) for id in reading.records} == {"urn:x:1", NS + "b"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.ttl", ":a a :Customer .", "Nothing here is a :Subscriber"),
        ("s.parquet", "id\n1", "no whole Parquet file"),
        ("s.xlsx", "id\n1", "workbook cannot be read"),
        ("s.csv.gz", gzip.compress(CSV)[:-20], "cannot be unpacked"),
        ("s.jsonl", '{"id": 1}\n{"id": \n', "line 2: This is not JSON"),
        ("s.jsonl", '{"id":' + "[" * 100_000, "nested too deeply"),
        ("s.csv", "", "is empty"),
        ("s.csv", "a,b\n1,2\n", "No column matches the ontology. The columns are a, b"),
    ],
    ids=range(8),
)
def test_a_file_that_is_not_what_it_should_be_is_refused(name, content, message, read):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_missing_file_suggests_its_neighbour(read):
    with pytest.raises(InputError, match=r"Did you mean month\.csv"):
        read(CSV, "month.csv", source="mont.csv")


def test_copies_on_disk_go_with_their_source(read, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    reading = read(gzip.compress(CSV), "s.csv.gz")
    assert list((tmp_path / "scratch").iterdir())
    del reading
    assert not list((tmp_path / "scratch").iterdir())


def test_the_workload_is_the_same_from_parquet_and_csv(workload, monkeypatch):
    monkeypatch.setattr("ontomine.cases.chunks.PARTITION_ROWS", 2600)
    loaded = load([workload / "ontology.ttl"])
    ontology = read_ontology(loaded.triples, loaded.prefixes)
    totals = []
    for name in ("subscribers.parquet", "subscribers.csv"):
        settings = SubscriberSettings.parse({"source": name, "class": ":Subscriber"})
        parts = list(open_subscribers(settings, ontology, workload).cases)
        totals.append(sum(map(fingerprint, parts)) % 2**64)
        (usage,) = parts[0].cells[ontology.resolve(":usage00")]
        assert isinstance(usage, Numbers) and usage.rows is None
        expected = pq.read_table(workload / "subscribers.parquet")["usage00"][: len(usage)]
        assert usage.values.tolist() == expected.to_pylist()
    assert totals[0] == totals[1]


@pytest.mark.parametrize("name", ["s.jsonl", "s.parquet", "frame"])
def test_a_nested_record_gives_a_column_for_each_field(name, read, tmp_path):
    usage = [{"calls": 3, "last": {"fee": 0.5, "other": 1}}, None]
    frame = pd.DataFrame({"id": ["a", "b"], "usage": usage})
    frame.to_json(tmp_path / "s.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "s.parquet")
    columns = {"usage.calls": {"property": ":calls"}, "usage.last.fee": {"property": ":fee"}}
    reading = read(frame if name == "frame" else None, name, columns=columns)
    assert reading.records == {"a": {"calls=3", "fee=0.5"}, "b": set()}
