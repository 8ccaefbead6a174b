"""A small, awkward project, and Oxigraph on its exported graph as the oracle."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pyoxigraph as ox

from ontomine.base.partitions import Partitions
from ontomine.cases.cells import Terms
from ontomine.project import Project
from ontomine.query.dataset import Dataset
from ontomine.query.reach import RECOMMENDED

NS = "https://example.org/t#"
ONTOLOGY = f"""@prefix : <{NS}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Subscriber a owl:Class . :Offer a owl:Class . :Benefit a owl:Class .
:Plan a owl:Class ; rdfs:subClassOf :Offer . :Service a owl:Class ; rdfs:subClassOf :Offer .
:ByBehaviour a owl:Class ; rdfs:subClassOf :Subscriber .
:ByFeature a owl:Class ; rdfs:subClassOf :Subscriber .
:holds a owl:ObjectProperty . :provides a owl:ObjectProperty .
:friend a owl:AnnotationProperty .
:hasPlan a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:subPropertyOf :holds ;
    rdfs:range :Plan .
:hasService a owl:ObjectProperty ; rdfs:subPropertyOf :holds ; rdfs:range :Service .
:calls a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range xsd:int .
:fee a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range xsd:decimal .
:speed a owl:DatatypeProperty ; rdfs:range xsd:double .
:tag a owl:DatatypeProperty ; rdfs:range xsd:string .
:since a owl:DatatypeProperty ; rdfs:range xsd:date .
:Talker a owl:Class ; rdfs:label "Talker"@en ; rdfs:subClassOf :ByBehaviour ; owl:equivalentClass
    [ a owl:Restriction ; owl:onProperty :calls ; owl:someValuesFrom [ a rdfs:Datatype ;
      owl:onDatatype xsd:integer ; owl:withRestrictions ( [ xsd:minInclusive 3 ] ) ] ] .
:Spender a owl:Class ; rdfs:subClassOf :ByBehaviour ; owl:equivalentClass
    [ a owl:Restriction ; owl:onProperty :fee ; owl:someValuesFrom [ a rdfs:Datatype ;
      owl:onDatatype xsd:decimal ; owl:withRestrictions ( [ xsd:minExclusive 2.0 ] ) ] ] .
:HasVideo a owl:Class ; rdfs:label "Video" ; rdfs:subClassOf :ByFeature ; owl:equivalentClass
    [ a owl:Restriction ; owl:onProperty :holds ; owl:someValuesFrom
      [ a owl:Restriction ; owl:onProperty :provides ; owl:hasValue :video ] ] .
:video a :Benefit . :music a :Benefit .
:small a :Plan ; :fee 1.50 ; rdfs:label "Small" . :large a :Plan ; :fee 3.0 ; :provides :video .
:unsold a :Plan . :films a :Service ; :provides :video, :music ; rdfs:label "Films" .
:radio a :Service ; :provides :music ; :friend :s1 .
:s2 rdfs:label "A subscriber whom the ontology names" ; :friend :s3 .
"""


def write_project(folder, rows=40):
    """Offers have a :fee as subscribers do, cells are blank or lists, and ids need escapes."""
    rng = random.Random(1)

    def some(*choices):
        return "|".join(rng.sample(choices, rng.randint(0, 2)))

    lines = ["id,hasPlan,hasService,calls,fee,speed,tag,since"]
    for number in range(rows):
        cells = [
            f"s{number}" if number % 9 != 8 else f"+44 é{number}",
            rng.choice(["small", "large"]),
            some("films", "radio"),
            rng.choice(["", "0", "1", "2", "3", "007"]),
            rng.choice(["", "1.5", "1.50", "2", "3.0", "0.25"]),
            rng.choice(["0.5", "2", "1e1"]),
            some("new", "Vip", "a b", "x\ty"),
            rng.choice(["", "2024-01-31", "2025-06-01"]),
        ]
        lines.append(",".join(cells))
    (folder / "subscribers.csv").write_text("\n".join(lines) + "\n", "utf-8")
    (folder / "ontology.ttl").write_text(ONTOLOGY, "utf-8")
    (folder / "ontomine.toml").write_text("""ontology = ["ontology.ttl"]
        [subscribers]
        source = "subscribers.csv"
        class = ":Subscriber"
        id = "id"
        [signature]
        behaviour = [":ByBehaviour"]
        offers = [":Offer"]
        features = [":ByFeature"]""")
    return folder


def awkward_dataset(folder):
    """In several blocks, one of them empty, with links to offers and to other subscribers."""
    work = Project.open(write_project(folder)).workspace()
    (whole,), rng = work.population.context.blocks, np.random.default_rng(1)

    def links(*names):
        rows = np.flatnonzero(rng.random(len(whole)) < 0.6).astype(np.int32)
        return Terms(rng.integers(len(names), size=len(rows)), rows, [NS + n for n in names])

    derived = {RECOMMENDED: links("films", "radio"), NS + "friend": links("s1", "s2", "s30", "x")}
    whole, rows = replace(whole, derived=derived), np.arange(len(whole))
    spans = [(0, 7), (7, 7), (7, 29), (29, len(whole))]
    blocks = Partitions.of(whole.select((rows >= low) & (rows < high)) for low, high in spans)
    population = replace(work.population.context, blocks=blocks)
    return Dataset(work.store, population, work.reasoner, work.names, work.source)


class Oracle:
    def __init__(self, quads, prefixes):
        self.store, self.prefixes = ox.Store(), dict(prefixes)
        self.store.extend(ox.parse(b"".join(quads), ox.RdfFormat.N_QUADS))

    def query(self, text):
        union = "FROM" not in text
        return self.store.query(text, prefixes=self.prefixes, use_default_graph_as_union=union)


def comparable(results, ordered=False):
    if isinstance(results, ox.QueryBoolean):
        return bool(results)
    if not isinstance(results, ox.QuerySolutions):
        return set(map(str, results))
    rows = [tuple(map(_rounded, row)) for row in results]
    return results.variables, rows if ordered else Counter(rows)


def _rounded(term):
    """Sums of doubles depend on the order of adding."""
    if isinstance(term, ox.Literal) and term.datatype.value.endswith("#double"):
        return f"{float(term.value):.10e}"
    return str(term)
