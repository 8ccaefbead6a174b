import numpy as np
import pandas as pd
import pytest

from ontomine.base.errors import InputError
from ontomine.base.terms import LABEL, Literal, Names
from ontomine.cases.event_settings import EventSettings
from ontomine.cases.events import read_events
from ontomine.ontology.model import Ontology

NS = "https://example.org/#"
ONTOLOGY = Ontology(
    individuals=frozenset({NS + "NightOwl", NS + "Basic"}),
    annotations={NS + "NightOwl": {LABEL: [Literal("Owl of the night")]}},
    names=Names({"": NS}),
)


@pytest.fixture
def read(tmp_path):
    def read(text, ontology=ONTOLOGY, **keys):
        (tmp_path / "events.csv").write_text(text)
        return read_events(
            EventSettings.parse({"source": "events.csv", **keys}), ontology, tmp_path
        )

    return read


def times(read, *cells, **keys):
    rows = "".join(f"s,Basic,{cell}\n" for cell in cells)
    return read("subscriber,item,when\n" + rows, time="when", **keys).times


def test_spellings_of_one_offer_are_one_item_and_a_stranger_keeps_its_name(read):
    events = read("subscriber,item\n007,NightOwl\n7,Owl of the night\n7,:NightOwl\n7,Basik\n")
    assert events.terms == [NS + "NightOwl", Literal("Basik")]
    assert events.item.codes.tolist() == [0, 0, 0, 1]
    assert events.subscriber.names.to_pylist() == ["007", "7"]
    assert "Basik. Did you mean Basic?" in events.notes[0]


def test_quantities_are_net_of_returns_and_rows_with_holes_are_counted(read):
    text = "subscriber,item,n\na,Basic,3\nb,Basic,-1\nb,NightOwl,\n,Basic,9\nc,,9\n"
    events = read(text, quantity="n")
    assert events.quantities() == {NS + "Basic": 2, NS + "NightOwl": 1}
    assert events.notes == ["Left out for a blank subscriber or item: 2 events."]
    assert read(text).quantities() == {NS + "Basic": 2, NS + "NightOwl": 1}


def test_a_frame_with_ratings_and_context():
    frame = pd.DataFrame(
        {"u": [1, 2], "film": [10.0, 12.0], "stars": [4, 5], "place": ["NA", None]}
    )
    keys = {"subscriber": "u", "item": "film", "rating": "stars", "context": {"where": "place"}}
    events = read_events(EventSettings.parse({"source": "", **keys}), Ontology(), given=frame)
    assert events.terms == [Literal("10"), Literal("12")]
    assert events.rating.tolist() == [4, 5]
    assert events.context["place"].codes.tolist() == [0, -1]


def test_one_instant_in_several_zones_is_one_element(read):
    found = times(read, "2025-03-01T23:30:00Z", "2025-03-02T01:30:00+02:00", "2025-03-01 23:30")
    assert len(set(found.ordinals("instant"))) == 1


def test_days_begin_at_midnight_in_the_zone_and_bare_times_are_local(read):
    cells = ("2025-01-31T23:30:00Z", "2025-02-01 00:30", "2025-02-01")
    berlin, utc = times(read, *cells, zone="Europe/Berlin"), times(read, *cells)
    assert berlin.instants[0] == berlin.instants[1]
    assert len(set(berlin.ordinals("day"))) == len(set(berlin.ordinals("month"))) == 1
    assert np.diff(utc.ordinals("month")).tolist() == [1, 0]
    assert berlin.within("2025-02").all()


def test_weeks_begin_on_monday(read):
    found = times(read, "2025-01-05", "2025-01-06", "2025-01-12")
    assert np.diff(found.ordinals("week")).tolist() == [1, 0]


@pytest.mark.parametrize("cell", ["1735732800", "1735732800000", "2025-01-01T12:00:00Z"])
def test_unix_times(read, cell):
    assert str(times(read, cell, "").local()[0]) == "2025-01-01T12:00:00.000000"


def test_eight_digits_are_a_date_and_small_numbers_only_an_order(read):
    assert np.diff(times(read, "20250131", "20250201").ordinals("day")).tolist() == [1]
    steps = times(read, "10", "9", "")
    assert steps.within("..9").tolist() == [False, True, False]
    with pytest.raises(InputError, match="plain numbers"):
        steps.ordinals("day")


@pytest.mark.parametrize(
    ("period", "inside"),
    [
        ("2025-01-01..2025-06-30", [1, 1, 0]),
        ("2025-06/2025-07", [0, 1, 1]),
        ("2025-07..", [0, 0, 1]),
        ("..2025-01-01", [1, 0, 0]),
        ("2025", [1, 1, 1]),
    ],
)
def test_a_range_includes_both_its_ends(read, period, inside):
    found = times(read, "2025-01-01 00:00", "2025-06-30 23:59", "2025-07-01 00:00")
    assert found.within(period).tolist() == inside


def test_bad_input_names_its_place(read):
    with pytest.raises(InputError, match=r"events\.csv, line 3: Column 'when': 'soon'"):
        times(read, "2025-01-01", "soon")
    with pytest.raises(InputError, match="no range"):
        times(read, "2025-01-01").within("2025-13..")
    with pytest.raises(InputError, match="no time zone"):
        times(read, "2025-01-01", zone="Berlin")
    with pytest.raises(InputError, match="no column 'subscriber'"):
        read("user,item\na,b\n")


def test_spellings_of_a_context_value_are_one_under_the_commonest(read):
    places = ["HOME", "Home", "Cafe\u0301", "", "Home", "Caf\u00e9", "1-2", "12"]
    rows = "".join(f"s,Basic,{place}\n" for place in places)
    found = read("subscriber,item,place\n" + rows, context={"where": "place"}).context["place"]
    names = [*found.names.to_pylist(), ""]
    expected = ["Home", "Home", "Café", "", "Home", "Café", "1-2", "12"]
    assert [names[code] for code in found.codes] == expected
    assert len(names) == len(set(expected))


def test_a_spreadsheets_day_numbers_are_not_taken_for_an_order(read):
    with pytest.raises(InputError, match=r"line 3: .* 45658\.5 looks like .* for 2025-01-01"):
        times(read, "", "45658.5", "45700")
    assert not times(read, "1", "45700").dated
