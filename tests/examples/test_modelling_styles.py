"""One domain twice: with offers as individuals, and with offers as classes of subscribers."""

import numpy as np
import pandas as pd
import pytest

from ontomine import Project

PLANS, SERVICES = ["Basic", "Smart", "Max", "Cinema"], ["VideoPass", "Boost", "Roam"]
COMMON = """
@prefix : <https://example.org/styles#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Subscriber a owl:Class . :Offer a owl:Class .
:Plan a owl:Class ; rdfs:subClassOf :Offer . :Service a owl:Class ; rdfs:subClassOf :Offer .
:BigPlan a owl:Class ; rdfs:subClassOf :Plan .
:ByBehaviour a owl:Class ; rdfs:subClassOf :Subscriber .
:ByFeature a owl:Class ; rdfs:subClassOf :Subscriber .
:HasData a owl:Class ; rdfs:subClassOf :ByFeature .
:HasVideo a owl:Class ; rdfs:subClassOf :ByFeature .
:HasVideoAbroad a owl:Class ; rdfs:subClassOf :ByFeature ;
    owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( :HasVideo :HasRoaming ) ] .
:HasRoaming a owl:Class ; rdfs:subClassOf :ByFeature .
""" + "".join(
    f""":{measure} a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range xsd:integer .
    :Heavy{measure.title()} a owl:Class ; rdfs:subClassOf :ByBehaviour ; owl:equivalentClass
        [ a owl:Restriction ; owl:onProperty :{measure} ; owl:someValuesFrom [ a rdfs:Datatype ;
          owl:onDatatype xsd:integer ; owl:withRestrictions ( [ xsd:minInclusive 7 ] ) ] ] .
    """
    for measure in ("data", "video", "travel")
)
INDIVIDUALS = """
:holds a owl:ObjectProperty . :provides a owl:ObjectProperty .
:hasPlan a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:subPropertyOf :holds ;
    rdfs:range :Plan .
:hasService a owl:ObjectProperty ; rdfs:subPropertyOf :holds ; rdfs:range :Service .
:BigPlan rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :provides ; owl:hasValue :Data ] .
:Basic a :Plan . :Smart a :Plan . :Max a :BigPlan . :Cinema a :BigPlan ; :provides :Video .
:VideoPass a :Service ; :provides :Video .
:Boost a :Service ; :provides :Data .
:Roam a :Service ; :provides :Roaming .
[ a owl:Restriction ; owl:onProperty :hasPlan ; owl:hasValue :Basic ] owl:disjointWith
    [ a owl:Restriction ; owl:onProperty :hasService ; owl:hasValue :VideoPass ] .
""" + "".join(
    f""":Has{benefit} owl:equivalentClass [ a owl:Restriction ; owl:onProperty :holds ;
        owl:someValuesFrom [ a owl:Restriction ; owl:onProperty :provides ;
        owl:hasValue :{benefit} ] ] .
    """
    for benefit in ("Data", "Video", "Roaming")
)
CLASSES = """
:Offer rdfs:subClassOf :Subscriber .
:BigPlan rdfs:subClassOf :HasData .
:Basic a owl:Class ; rdfs:subClassOf :Plan ; owl:disjointWith :VideoPass .
:Smart a owl:Class ; rdfs:subClassOf :Plan .
:Max a owl:Class ; rdfs:subClassOf :BigPlan .
:Cinema a owl:Class ; rdfs:subClassOf :BigPlan, :HasVideo .
:VideoPass a owl:Class ; rdfs:subClassOf :Service, :HasVideo .
:Boost a owl:Class ; rdfs:subClassOf :Service, :HasData .
:Roam a owl:Class ; rdfs:subClassOf :Service, :HasRoaming .
[] a owl:AllDisjointClasses ; owl:members ( :Basic :Smart :Max :Cinema ) .
"""


@pytest.fixture(scope="module")
def styles(tmp_path_factory):
    rng, size = np.random.default_rng(5), 1_500
    usage = pd.DataFrame(rng.integers(10, size=(size, 3)), columns=["data", "video", "travel"])
    wants = (usage >= 7) & (rng.random((size, 3)) < 0.85) | (rng.random((size, 3)) < 0.05)
    big = wants.data & (rng.random(size) < 0.6)
    plan = np.where(big, rng.choice(PLANS[2:], size), rng.choice(PLANS[:2], size, p=[0.2, 0.8]))
    held = pd.DataFrame({name: plan == name for name in PLANS}).assign(
        VideoPass=wants.video & np.isin(plan, ["Smart", "Max"]),
        Boost=wants.data & ~big,
        Roam=wants.travel,
    )
    services = [[name for name in SERVICES if row[name]] for row in held.to_dict("records")]
    usage["id"] = [f"s{number}" for number in range(size)]

    def project(axioms, table, **signature):
        file = tmp_path_factory.mktemp("style") / "ontology.ttl"
        file.write_text(COMMON + axioms)
        signature |= {
            "behaviour": [":ByBehaviour"],
            "offers": [":Offer"],
            "features": [":ByFeature"],
        }
        subscribers = {"source": table, "class": ":Subscriber", "id": "id"}
        return Project(ontology=file, subscribers=subscribers, signature=signature)

    return (
        project(INDIVIDUALS, usage.assign(hasPlan=plan, hasService=services)),
        project(CLASSES, usage.join(held), exclusive=[":Plan"]),
    )


@pytest.mark.parametrize("keep", ["significant", "all"])
def test_both_styles_give_the_same_rules(styles, keep):
    one, other = (project.mine(keep=keep).to_pandas() for project in styles)
    assert {":HasData", ":HasVideo", ":HasVideoAbroad"} & set(one.conclusion)
    columns = [column for column in one if column != "rule"]
    pd.testing.assert_frame_equal(one[columns], other[columns])


def test_both_styles_give_the_same_recommendations(styles):
    columns = ["subscriber", "rank", "offer", "score"]
    one, other = (project.recommend(k=2).to_pandas()[columns] for project in styles)
    assert one.offer.nunique() > 4
    pd.testing.assert_frame_equal(one, other)
