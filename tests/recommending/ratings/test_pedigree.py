import shutil

import numpy as np
import pandas as pd
import pytest

from benchmarks.rating_data import generated
from ontomine.ontology.loading import PEDIGREE_FILE, load
from tests.recommending.ratings.support import model, ontology_file, predictions, project


def lifted(ours):
    """The labels of each row's context."""
    design = model(ours).design
    columns = zip(design.factors, design.training.context, strict=True)
    labels = [[f.concepts[c].label if c >= 0 else None for c in codes] for f, codes in columns]
    return [set(row) - {None} for row in zip(*labels, strict=True)]


def rows(**columns):
    return pd.DataFrame(columns).assign(subscriber="u", item="i", rating=3)


def test_times_are_lifted_in_the_projects_zone_as_the_calendar_says():
    seconds = np.random.default_rng(0).integers(9e8, 18e8, 500)
    found = lifted(project(rows(time=seconds), {}, time="time", zone="Asia/Tokyo"))
    local = pd.to_datetime(seconds, unit="s", utc=True).tz_convert("Asia/Tokyo")
    parts = ["Night", "Morning", "Afternoon", "Evening"]
    assert found == [
        {parts[t.hour // 6], "Weekend" if t.weekday() > 4 else "Weekday"} for t in local
    ]


def test_a_when_column_of_timestamps_is_the_time_and_a_blank_one_is_unknown():
    frame = rows(at=["2025-08-02 20:00", "2025-08-04 07:00", "2025-08-04 22:00", None])
    assert lifted(project(frame, {"when": "at"})) == [
        {"Evening", "Weekend"},
        {"Morning", "Weekday"},
        {"Evening", "Weekday"},
        set(),
    ]


EXTENSION = """
:Out a owl:Class ; rdfs:subClassOf ctx:Place .
:cinema a owl:NamedIndividual, :Out . :theatre a owl:NamedIndividual, :Out .
:drivein a owl:NamedIndividual, :Out .
:degrees a owl:DatatypeProperty ; rdfs:range xsd:decimal .
:Hot a owl:Class ; rdfs:subClassOf ctx:Weather ; owl:equivalentClass [ a owl:Restriction ;
  owl:onProperty :degrees ; owl:someValuesFrom [ a rdfs:Datatype ; owl:onDatatype xsd:decimal ;
  owl:withRestrictions ( [ xsd:minInclusive 25.1 ] ) ] ] .
:NightOut a owl:Class ; rdfs:subClassOf ctx:Occasion ;
  owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( :Out ctx:Evening ) ] .
"""


def test_a_project_extends_the_pedigree_with_individuals_facets_and_definitions(tmp_path):
    frame = rows(
        time=["2025-08-04 20:00", "2025-08-04 09:00", "2025-08-04 21:00", "2025-08-04 21:00"],
        place=["cinema", "Theatre", "home", "home"],
        degrees=[25.1, 25.09, 30, 2],
    )
    ontology = ontology_file(tmp_path, EXTENSION)
    found = lifted(project(frame, {"where": ["place", "degrees"]}, ontology, time="time"))
    assert [row & {"Out", "Hot"} for row in found] == [{"Out", "Hot"}, {"Out"}, {"Hot"}, set()]
    frame = pd.concat([frame, frame.head(1).assign(time="2025-08-04 09:00")])
    found = lifted(project(frame, {"where": ["place", "degrees"]}, ontology, time="time"))
    assert ["NightOut" in row for row in found] == [True, False, False, False, False]


def test_a_place_never_seen_counts_through_its_class(tmp_path):
    frame = generated(3000, 80, 40)
    frame["place"] = np.random.default_rng(0).choice(["cinema", "theatre", "home", "bed"], 3000)
    frame["rating"] += frame["place"].isin(["cinema", "theatre"])
    ours = project(frame, {"where": "place"}, ontology_file(tmp_path, EXTENSION))
    out, home = (
        predictions(ours, frame.head(200).assign(place=place)).mean()
        for place in ("drivein", "home")
    )
    assert out > home + 0.7


def test_items_have_their_classes_defined_classes_and_values(tmp_path):
    ontology = ontology_file(
        tmp_path,
        """:Scary a owl:Class . :Horror a owl:Class ; rdfs:subClassOf :Scary .
        :by a owl:ObjectProperty . :Hitchcock a owl:NamedIndividual .
        :Suspense a owl:Class ; owl:equivalentClass
          [ a owl:Restriction ; owl:onProperty :by ; owl:hasValue :Hitchcock ] .
        :psycho a owl:NamedIndividual, :Horror ; :by :Hitchcock .""",
    )
    describer = model(project(rows(day=[1]), {}, ontology)).describer
    found = describer.items(["https://example.org/t#psycho"])
    assert {c.label for c in found} == {"Scary", "Horror", "Suspense", "by Hitchcock"}


def test_a_who_column_is_a_trait_only_if_it_never_differs_for_a_user():
    frame = generated(500, 20, 20)
    frame["job"] = frame["subscriber"].str.len()
    design = model(project(frame, {"who": ["job", "company"]})).design
    assert [factor.name for factor in design.factors] == ["company"]
    assert {trait.label for trait in design.users.traits.concepts} == {"job = 2", "job = 3"}


def test_many_numbers_count_by_fifths():
    found = lifted(project(rows(km=np.arange(1000)), {"where": "km"}))
    assert [found[n] for n in (0, 200, 999)] == [
        {"km below 200"},
        {"km from 200 below 400"},
        {"km from 800"},
    ]


def test_a_definition_that_is_not_followed_is_reported(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("ontomine.base.progress.log.propagate", True)
    text = """:Day a owl:Class ; rdfs:subClassOf ctx:When ;
        owl:equivalentClass [ a owl:Class ; owl:complementOf ctx:Night ] ."""
    model(project(rows(day=[1]), {}, ontology_file(tmp_path, text)))
    assert "The definition of :Day may miss situations" in caplog.text


def test_a_copy_beside_the_ontology_takes_the_place_of_the_module(tmp_path, cli):
    ontology = ontology_file(tmp_path, "")
    assert PEDIGREE_FILE in load([ontology]).files
    cli("ratings", tmp_path, "--pedigree", "-o", tmp_path / "context.ttl")
    text = (tmp_path / "context.ttl").read_text("utf-8")
    text = text.replace("maxInclusive 17", "maxInclusive 16").replace(
        "Inclusive 18", "Inclusive 17"
    )
    (tmp_path / "context.ttl").write_text(text, "utf-8")
    frame = rows(time=["2025-08-04 17:00", "2025-08-04 16:00"])
    assert lifted(project(frame, {}, ontology, time="time")) == [{"Evening"}, {"Afternoon"}]


@pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
def test_classes_of_individuals_equal_hermits(tmp_path):
    import owlready2
    import rdflib

    rng, text = np.random.default_rng(0), EXTENSION
    for n in range(12):
        text += f""":s{n} a owl:NamedIndividual, {":Out" if n % 2 else "ctx:Situation"} ;
            ctx:hour {rng.integers(24)} ; ctx:dayOfWeek {rng.integers(1, 8)} ;
            :degrees {24 + n / 5} ."""
    ontology = ontology_file(tmp_path, text)
    membership = model(project(rows(day=[1]), {}, ontology)).design.pedigree.membership
    graph = rdflib.Graph().parse(ontology).parse(PEDIGREE_FILE)
    graph.remove((None, rdflib.OWL.imports, None))
    graph.serialize(tmp_path / "whole.nt", "nt", encoding="utf-8")
    world = owlready2.World()
    with world.get_ontology((tmp_path / "whole.nt").as_uri()).load():
        owlready2.sync_reasoner_hermit(world, debug=0)
    for iri in (f"https://example.org/t#s{n}" for n in range(12)):
        named = (c for c in world[iri].INDIRECT_is_a if isinstance(c, owlready2.ThingClass))
        assert {c.iri for c in named} == {*membership.types(iri), str(rdflib.OWL.Thing)}
