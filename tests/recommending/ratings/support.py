import numpy as np

from benchmarks.rating_data import CONTEXT
from ontomine import Project
from ontomine.recommending.ratings.settings import RatingSettings
from ontomine.workspace.ratings import Ratings

PREFIXES = """
@prefix : <https://example.org/t#> . @prefix ctx: <urn:ontomine:context#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
<https://example.org/t> a owl:Ontology ; owl:imports <urn:ontomine:context> .
"""
WITH_GENRE = CONTEXT | {"what": ["genre"]}


def project(frame, context=WITH_GENRE, ontology=(), **keys):
    events = {"source": frame, "rating": "rating", "context": context, **keys}
    return Project(ontology=ontology, events=events)


def model(project, **settings):
    return Ratings(project.workspace(), RatingSettings(**settings)).model


def predictions(project, rows, **options):
    return project.ratings(predict=rows, **options).to_pandas()["prediction"].to_numpy()


def rmse(project, rows, **options):
    return np.sqrt(((predictions(project, rows, **options) - rows["rating"]) ** 2).mean())


def split(frame, seed=0):
    test = frame.sample(frac=0.3, random_state=seed)
    return frame.drop(test.index), test


def ontology_file(folder, text):
    (folder / "ontology.ttl").write_text(PREFIXES + text, "utf-8")
    return folder / "ontology.ttl"
