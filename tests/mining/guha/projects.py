"""Small projects, written out in full."""

import numpy as np
import pandas as pd

from ontomine import Project

NS = "https://example.org/t#"
HEAD = f"""
@prefix : <{NS}> .
@prefix mine: <urn:ontomine:ns#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Subscriber a owl:Class .
:Habit a owl:Class ; rdfs:subClassOf :Subscriber .
:Feature a owl:Class ; rdfs:subClassOf :Subscriber .
"""


def measure(name, datatype="integer"):
    return f":{name} a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range xsd:{datatype} .\n"


def band(name, property, facet, bound, parent="Habit", datatype="integer"):
    return f""":{name} a owl:Class ; rdfs:subClassOf :{parent} ; owl:equivalentClass [
        a owl:Restriction ; owl:onProperty :{property} ; owl:someValuesFrom [ a rdfs:Datatype ;
        owl:onDatatype xsd:{datatype} ; owl:withRestrictions ( [ xsd:{facet} {bound} ] ) ] ] .\n"""


def flag(name, parent="Habit"):
    """A class that a column of 0, 1 and blanks decides."""
    return measure(f"{name}Flag") + band(name, f"{name}Flag", "minInclusive", 1, parent)


def project(folder, axioms, rows, **sections):
    """`rows` are columns by name, with NaN for a blank."""
    (folder / "ontology.ttl").write_text(HEAD + axioms, "utf-8")
    frame = pd.DataFrame(rows).convert_dtypes()
    frame.assign(id=[f"s{n}" for n in range(len(frame))]).to_csv(folder / "rows.csv", index=False)
    roots = {"behaviour": ":Habit", "features": ":Feature"}
    sections.setdefault("signature", {role: [x] for role, x in roots.items() if x in axioms})
    subscribers = {"source": "rows.csv", "class": ":Subscriber", "id": "id"}
    return Project(folder=folder, ontology=["ontology.ttl"], subscribers=subscribers, **sections)


def task(antecedent, succedent, quantifiers=None, **rest):
    sides = {"antecedent": antecedent, "succedent": succedent}
    sides = {k: v if isinstance(v, dict) else {"attributes": v} for k, v in sides.items()}
    return {**sides, "quantifiers": quantifiers or {"base": 1}, **rest}


def with_blanks(values, share, rng):
    return np.where(rng.random(len(values)) < share, np.nan, values)
