from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyoxigraph
import pytest

from ontomine.base import xsd
from ontomine.base.errors import InputError
from ontomine.base.terms import LABEL, OWL, TYPE, Literal
from ontomine.cases.catalogue import read_catalogue
from ontomine.cases.settings import CatalogueSettings

NS = "https://example.org/#"


def test_cells_are_not_typed_by_their_looks(read):
    reading = read("id,hasPlan,hasService,region\n007,12,12,NA\n7,,,007\n")
    assert reading.records == {
        "007": {"hasPlan=Basic", "hasService=Tv", "region=NA"},
        "7": {"region=007"},
    }


def test_a_code_beside_a_blank_in_a_frame_has_no_point(read):
    frame = pd.DataFrame({"id": [447700900123.0, 2.0], "hasPlan": [12, None]})
    assert read(frame).records == {"447700900123": {"hasPlan=Basic"}, "2": set()}


def test_an_id_that_is_the_name_of_an_offer_is_pointed_out(read, caplog):
    read("id,region\nMax,ID\n", iri=":s{id}")
    assert not caplog.text
    read("id,region\nMax,ID\n")
    assert "IRI of an offer or class: Max" in caplog.text


def test_a_cell_is_not_taken_for_a_header(read):
    assert read("region,calls\nID,1\n").records == {"1": {"region=ID", "calls=1"}}


def test_any_id_has_a_valid_iri_of_its_own(read):
    ids = ["+44 7700", "44 7700", "+44%207700", "<script>", "=1+1", "é/#"]
    naming = read(pd.DataFrame({"id": ids, "calls": 1}), iri=":customer-{id}").source.naming
    iris = [pyoxigraph.NamedNode(naming.iri(id)).value for id in ids]
    assert [naming.id(iri) for iri in iris] == ids
    assert iris[1] == NS + "customer-44%207700"


@pytest.mark.parametrize("kind", [pa.string(), pa.float32(), pa.float64(), pa.decimal128(9, 4)])
def test_a_number_on_a_boundary_is_the_number_that_was_written(kind, read):
    fees = pa.array(["0.1", "29.99", "30"]).cast(kind)
    (cells,) = read(pa.table({"fee": fees})).parts[0].cells[NS + "fee"]
    assert cells.compare("<=", Decimal("0.1")).tolist() == [True, False, False]
    assert cells.compare(">=", Decimal("29.99")).tolist() == [False, True, True]


def test_numbers_too_long_for_a_float_keep_every_digit(read):
    reading = read("id,fee,calls\na,0.10000000000000000001,9007199254740993\nb,0.5,12.0\n")
    assert reading.records == {
        "a": {"fee=0.10000000000000000001", "calls=9007199254740993"},
        "b": {"fee=0.5", "calls=12"},
    }


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("calls", "-1"),
        ("calls", "1.5"),
        ("calls", "0x10"),
        ("fee", "n/a"),
        ("fee", "NaN"),
        ("fee", "inf"),
        ("joined", "2023-02-30"),
        ("senior", "maybe"),
    ],
)
def test_a_cell_outside_its_range_is_kept_and_found(column, cell, read):
    reading = read(f"id,{column}\na,\nb,{cell}\n")
    ((id, message),) = reading.findings
    assert id == "b" and f"Column '{column}'" in message
    assert reading.records == {"a": set(), "b": {f"{column}={cell}"}}
    assert xsd.value_of(dict(reading.parts[0].record(1))[NS + column]) is None
    assert read(f"id,{column}\nb,{cell}\n", missing=[cell]).records == {"b": set()}


def test_a_misspelt_service_is_found_with_the_nearest_name(read):
    reading = read("id,hasService\na,Tv|Tv\nb,Musik| Tv\n")
    assert reading.records == {"a": {"hasService=Tv"}, "b": {"hasService=Musik", "hasService=Tv"}}
    ((id, message),) = reading.findings
    assert id == "b" and message.endswith("Did you mean Music?")


def test_a_name_that_fits_two_offers_is_not_guessed(read):
    ((_, message),) = read("id,holds\na,12\n").findings
    assert "may mean Basic or Tv" in message


def test_columns_map_as_the_project_file_says(read):
    columns = {
        "Cost": {"property": ":fee", "values": {"free": "0"}},
        "TV": {"property": ":hasService", "values": {"Yes": ":Tv", "No": "", "No line": ""}},
        "Songs": {"offer": ":Music"},
        "Pupil": {"class": ":Student"},
        "calls": {"ignore": True},
    }
    text = "id,Cost,TV,Songs,Pupil,calls,Other\na,free,TRUE,x,1,9,\nb,2,No line,,0,9,\n"
    reading = read(text, columns=columns)
    assert reading.records == {
        "a": {"fee=0.0", "hasService=Tv", "hasService=Music", "type=Student"},
        "b": {"fee=2.0"},
    }
    assert reading.source.properties == {TYPE, NS + "fee", NS + "hasService"}
    assert reading.source.notes == ["Ignored 1 column with no match in the ontology: Other."]
    assert reading.parts[0].origin.columns[NS + "hasService"] == "TV, Songs"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"Cots": {"property": ":fee"}}, "no column 'Cots'. Did you mean Cost"),
        ({"Cost": {"property": ":fe"}}, "Column 'Cost': :fe is not in the ontology. Did you mean"),
        ({"Cost": {"property": ":Plan"}}, ":Plan is no property"),
        ({"Cost": {"values": {"a": "b"}}}, "Give its property"),
    ],
)
def test_a_wrong_mapping_is_refused(entry, message, read):
    with pytest.raises(InputError, match=message):
        read("id,Cost\na,1\n", columns=entry)


def test_offers_may_be_classes_of_subscribers(read):
    more = """:Tariff a owl:Class ; rdfs:subClassOf :Subscriber .
    :Night a owl:Class ; rdfs:subClassOf :Tariff . :Day a owl:Class ; rdfs:subClassOf :Tariff ."""
    reading = read("id,tariff,Student\na,night,yes\nb,Day,no\nc,,perhaps\n", more=more)
    assert reading.records == {"a": {"type=Night", "type=Student"}, "b": {"type=Day"}, "c": set()}
    assert reading.source.classes >= {NS + "Night", NS + "Day", NS + "Student"}
    assert "neither yes nor no" in dict(reading.findings)["c"]


def test_a_property_with_no_range_is_typed_by_its_use_or_else_text(read):
    more = """:age a owl:DatatypeProperty . :code a owl:DatatypeProperty .
    :Student rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :age ; owl:someValuesFrom
      [ a rdfs:Datatype ; owl:onDatatype xsd:integer ;
        owl:withRestrictions ( [ xsd:maxInclusive 30 ] ) ] ] ."""
    reading = read("id,age,code\na,020,020\n", more=more)
    values = dict(reading.parts[0].record(0))
    assert (values[NS + "age"], values[NS + "code"]) == (xsd.literal(20), Literal("020"))
    assert "no range: code" in reading.source.notes[0]


def test_text_takes_the_spelling_that_the_axioms_use(read):
    more = ':Student rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :region ; owl:hasValue "North" ] .'  # noqa: E501 (one axiom)
    records = read("id,region\na, NORTH\nb,SOUTH\n", more=more).records
    assert records == {"a": {"region=North"}, "b": {"region=SOUTH"}}


def test_a_catalogue_is_a_row_an_offer(tmp_path, small_ontology):
    settings = CatalogueSettings.parse({"source": "c.csv", "class": ":Offer"})
    path = tmp_path / "c.csv"
    path.write_text("code;name;group;Monthly fee\nNew 5;A|B;plan;9,5\nMax;;Plan|Service;\n")
    triples = set(read_catalogue(settings, small_ontology(), tmp_path))
    new = NS + "New%205"
    assert triples >= {
        (new, TYPE, OWL + "NamedIndividual"),
        (new, TYPE, NS + "Offer"),
        (new, TYPE, NS + "Plan"),
        (new, LABEL, Literal("A|B")),
        (new, NS + "fee", Literal("9.5", xsd.DECIMAL)),
        (NS + "Max", TYPE, NS + "Service"),
    }
    path.write_text("code,group\nNew,Plan\nOld,Plann\n")
    with pytest.raises(InputError, match=r"line 3: .*Did you mean Plan\? The cell is 'Plann'"):
        read_catalogue(settings, small_ontology(), tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("code,fee\nA,1\nB,2\nTotal,3\n", "line 4: This last row seems to hold totals"),
        ("code,fee\nA,1\nB,2\nA,3\n", "line 4: The id 'A' is also at line 2"),
        ("code,fee\n", "no rows"),
    ],
)
def test_a_catalogue_with_rows_that_are_no_offers_is_refused(
    text, message, tmp_path, small_ontology
):
    (tmp_path / "c.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_catalogue(CatalogueSettings(source="c.csv"), small_ontology(), tmp_path)


def test_a_catalogue_of_links_alone_may_repeat_an_id(tmp_path, small_ontology):
    (tmp_path / "c.csv").write_text("code,group\nA,Plan\nA,Service\n")
    triples = read_catalogue(CatalogueSettings(source="c.csv"), small_ontology(), tmp_path)
    assert {(NS + "A", TYPE, NS + "Plan"), (NS + "A", TYPE, NS + "Service")} <= set(triples)
