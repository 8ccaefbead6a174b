"""Random projects of very different forms, none like the paper's operator."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ontomine import Project, examples
from ontomine.examples.writing import write_tables
from ontomine.store import files

FEATURES, SEGMENTS, BATCH = 24, 12, 100_000
SKELETON = Path(examples.__file__).parent / "paper-size"
SECTIONS = """
[events]
source = "events.parquet"
subscriber = "subscriber"
item = "item"
time = "time"
rating = "rating"
element = "day"

[guha.task]
antecedent = { attributes = [":measure0", ":measure1", ":measure2"], max_length = 2 }
succedent = { attributes = [":Has0", ":Has1"] }
quantifiers = { base = 20, founded_implication = 0.5 }
"""


@dataclass(frozen=True)
class Form:
    measures: int
    in_use: float  # the share of measures that a subscriber uses
    plans: int
    services: int
    held: int  # services a subscriber, on average
    depth: int = 1  # of the classes between a plan and :Plan, and of the bands of a measure
    rdf: bool = False


FORMS = {
    "dense": Form(measures=12, in_use=0.9, plans=8, services=24, held=8),
    "sparse": Form(measures=20, in_use=0.05, plans=50, services=4_000, held=2),
    "wide": Form(measures=500, in_use=0.04, plans=100, services=60, held=2),
    "deep": Form(measures=4, in_use=0.7, plans=300, services=60, held=2, depth=30),
    "RDF": Form(measures=10, in_use=0.5, plans=40, services=40, held=2, rdf=True),
}


def write_project(folder, form, subscribers, seed):
    rng = np.random.default_rng(seed)
    shutil.copytree(SKELETON, folder)
    for name, lines in {
        "ontology.ttl": _axioms(form, rng),
        "shapes.ttl": _shapes(form),
        "ontomine.toml": [SECTIONS],
    }.items():
        with (folder / name).open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
    tastes = np.random.default_rng(seed + 1).random((SEGMENTS, form.measures + 2))
    runs = [range(n, min(n + BATCH, subscribers)) for n in range(0, subscribers, BATCH)]
    write_tables(folder / "subscribers.parquet", (_rows(form, r, tastes, rng) for r in runs))
    pq.write_table(_events(form, subscribers, rng), folder / "events.parquet")
    if form.rdf:
        cases = Project.open(folder).workspace().source.cases
        files.write(folder / "subscribers.nt", (t for part in cases for t in part.triples()), {})
        settings = folder / "ontomine.toml"
        text = settings.read_text("utf-8").replace("subscribers.parquet", "subscribers.nt")
        settings.write_text(text, "utf-8")


def _defined(name, parent, property, filler):
    some = f"[ a owl:Restriction ; owl:onProperty :{property} ; owl:someValuesFrom {filler} ]"
    return f":{name} a owl:Class ; rdfs:subClassOf :{parent} ; owl:equivalentClass {some} ."


def _axioms(form, rng):
    for m in range(form.measures):
        yield f":measure{m} a owl:DatatypeProperty, owl:FunctionalProperty ."
        yield f":measure{m} rdfs:range xsd:integer ."
        for least in np.linspace(1, 150, form.depth + 1).astype(int).tolist():
            facet = f"owl:withRestrictions ( [ xsd:minInclusive {least} ] )"
            values = f"[ a rdfs:Datatype ; owl:onDatatype xsd:integer ; {facet} ]"
            yield _defined(f"Measure{m}From{least}", "ByBehaviour", f"measure{m}", values)
    for f in range(FEATURES):
        yield f":Gives{f} a owl:Class ; rdfs:subClassOf :Offer ."
        yield _defined(f"Has{f}", "ByFeature", "holds", f":Gives{f}")
    yield _defined("Interested", "ByInterest", "hasService", ":Gives0")
    for branch in range(4):
        for level in range(form.depth):
            parent = f"Tier{branch}_{level - 1}" if level else "Plan"
            yield f":Tier{branch}_{level} a owl:Class ; rdfs:subClassOf :{parent} ."
    tiers = [f"Tier{rng.integers(4)}_{rng.integers(form.depth)}" for _ in range(form.plans)]
    for name, kinds in {"plan": tiers, "service": ["Service"] * form.services}.items():
        for number, kind in enumerate(kinds):
            gives = f":Gives{rng.integers(FEATURES)}"
            yield f":{name}{number} a owl:NamedIndividual, :{kind}, {gives} ; mine:profit 3 ."


def _shapes(form):
    for m in range(form.measures):
        yield f":SubscriberShape sh:property [ sh:path :measure{m} ; sh:minInclusive 0 ] ."


def _drawn(prefix, count, favourite, rng):
    """Offers near each row's favourite, which is a share of the catalogue."""
    numbers = (favourite * count + rng.zipf(1.4, len(favourite)) % count).astype(np.int64) % count
    return numbers, pa.array([f"{prefix}{n}" for n in range(count)])


def _rows(form, run, tastes, rng):
    taste = tastes[rng.integers(SEGMENTS, size=len(run))]
    plans, plan_names = _drawn("plan", form.plans, taste[:, -1], rng)
    holders = np.repeat(np.arange(len(run)), np.minimum(rng.poisson(form.held * 1.3, len(run)), 30))
    services, service_names = _drawn("service", form.services, taste[holders, -2], rng)
    holders, services = np.divmod(np.unique(holders * form.services + services), form.services)
    starts = np.searchsorted(holders, np.arange(len(run) + 1)).astype(np.int32)
    columns = {
        "id": [f"s{n}" for n in run],
        "hasPlan": plan_names.take(plans),
        "hasService": pa.ListArray.from_arrays(starts, service_names.take(services)),
    }
    for m in range(form.measures):
        used = rng.random(len(run)) < form.in_use * 2 * taste[:, m]
        columns[f"measure{m}"] = (used * rng.exponential(150 * taste[:, m])).astype(np.int32)
    return pa.table(columns)


def _events(form, count, rng):
    """As many events as subscribers, by a fifth of them."""
    who = rng.integers(count // 5, size=count)
    items, names = _drawn("service", form.services, who % SEGMENTS / SEGMENTS, rng)
    days = np.datetime64("2025-01-01") + rng.integers(365, size=count)
    ratings = (3 + items % 2 - who % 2 + rng.normal(size=count)).round().clip(1, 5)
    subscribers = [f"s{n}" for n in who.tolist()]
    return pa.table(
        {"subscriber": subscribers, "item": names.take(items), "time": days, "rating": ratings}
    )
