"""Entailment, projection beside Konclude and rustdl, and an ontology ten times as large.

Projection is timed from the ontology's file, for everyone, and leaves out starting Python. The
peers classify the same axioms with a class for the holders of each offer, whose superclasses are
its projection. Konclude's answer is compared with ours.
"""

import shutil
import xml.etree.ElementTree as ET
from collections import defaultdict
from dataclasses import fields, is_dataclass, replace
from importlib.util import find_spec

from ontomine import Project
from ontomine.base.terms import OWL, Literal
from ontomine.ontology import axioms as owl
from ontomine.ontology.loading import load
from ontomine.ontology.reading import read_ontology
from ontomine.ontology.signature import Role
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.reasoner import Reasoner

HOLDER = "urn:ontomine:holder:"
SHARED = {
    "Subscriber", "Offer", "Plan", "Service", "holds", "hasPlan", "hasService", "provides",
    "ByBehaviour", "ByFeature", "ByInterest",
}  # fmt: skip


def run(bench):
    work = Project.open(bench.project(1_000_000), bench.folder()).workspace()
    reasoner, runs = work.reasoner, [read() for read in work.source.cases.loaders]
    rows = sum(map(len, runs))
    for job, method in (
        ("Entailment", reasoner.entail),
        ("Outcomes of all offers", reasoner.outcomes),
    ):
        method(runs[0])
        timing = bench.time(lambda method=method: [method(cases) and None for cases in runs], 3)
        bench.report(
            f"{job}, {rows:,} subscribers, one core",
            f"{timing}; {rows / timing.seconds:,.0f} a second",
        )
    _projection(bench, work)

    def build(ontology):
        return Reasoner(ontology, work.settings.signature, work.subscriber_class)

    large = _tenfold(work.ontology)
    one, ten = (bench.time(lambda o=o: build(o), 2) for o in (work.ontology, large))
    bench.report(
        f"Building, {len(large.axioms):,} axioms against {len(work.ontology.axioms):,}",
        f"{ten} against {one}; {ten.seconds / one.seconds:.3g}× as long",
    )


def _projection(bench, work):
    def project():
        loaded = load([work.path(name) for name in work.settings.ontology])
        ontology = read_ontology(loaded.triples, work.names.prefixes)
        return Reasoner(ontology, work.settings.signature, work.subscriber_class).signature

    ours, folder = bench.time(project, 3), bench.folder()
    signature, file = ours.value, folder / "holders.ofn"
    holders = [
        owl.SubClassOf(
            HOLDER + str(n), owl.And((work.subscriber_class, owl.HasValue(o.property, o.iri)))
        )
        for n, o in enumerate(signature.offers.values())
    ]
    file.write_text(_functional(work.ontology, [*work.ontology.axioms, *holders]))
    job = f"Projection of {len(holders):,} offers"
    if shutil.which("Konclude"):
        command = ("Konclude", "classification", "-w", "2", "-i", file, "-o", folder / "out.xml")
        theirs = min((bench.process(*command) for _ in range(3)), key=lambda t: t.seconds)
        asked = {a.iri for a in signature.attributes if a.role in (Role.FEATURE, Role.INTEREST)}
        above = _hierarchy(folder / "out.xml")
        for n, offer in enumerate(signature.offers):
            assert (
                asked.intersection(reach([HOLDER + str(n)], above.get))
                == asked & signature.projections[offer]
            )
        bench.compare(job, ours, "Konclude", theirs)
    else:
        bench.skip(f"{job}, beside Konclude", "needs Debian's konclude")
    if find_spec("rustdl"):
        import rustdl

        bench.compare(job, ours, "rustdl", bench.time(lambda: rustdl.classify(str(file))))
    else:
        bench.skip(f"{job}, beside rustdl", "needs the PyPI package rustdl")


def _hierarchy(file):
    above = defaultdict(list)
    for axiom in ET.parse(file).getroot():
        names = [part.get("IRI") for part in axiom]
        if axiom.tag.endswith("SubClassOf"):
            above[names[0]].append(names[1])
        elif axiom.tag.endswith("EquivalentClasses"):
            for name in names:
                above[name] += names
    return above


def _functional(ontology, axioms):
    """The constructs that the generators use, in the syntax that both peers read fastest."""

    def call(name, *arguments):
        return f"{name}({' '.join(map(text, arguments))})"

    def text(node):
        side = "Data" if getattr(node, "property", None) in ontology.data_properties else "Object"
        match node:
            case str():
                return f"<{node}>"
            case Literal(lexical, datatype):
                return f'"{lexical}"^^<{datatype}>'
            case owl.And(operands) | owl.Or(operands):
                return call(
                    "ObjectUnionOf" if isinstance(node, owl.Or) else "ObjectIntersectionOf",
                    *operands,
                )
            case owl.Some(property, filler):
                return call(side + "SomeValuesFrom", property, filler)
            case owl.HasValue(property, value):
                return call(side + "HasValue", property, value)
            case owl.Facets(datatype, facets):
                return call(
                    "DatatypeRestriction", datatype, *(p for facet in facets for p in facet)
                )
            case owl.SubClassOf(narrow, wide):
                return call("SubClassOf", narrow, wide)
            case owl.EquivalentClasses(operands) | owl.DisjointClasses(operands):
                return call(type(node).__name__, *operands)
            case owl.SubPropertyOf((narrow,), wide):
                return call("SubObjectPropertyOf", narrow, wide)
            case owl.Domain(property, bound) | owl.Range(property, bound):
                return call(f"{side}Property{type(node).__name__}", property, bound)
            case owl.Characteristic(kind, property):
                return call(f"{kind}{side}Property", property)
            case owl.ClassAssertion(individual, class_):
                return call("ClassAssertion", class_, individual)
            case owl.PropertyAssertion(subject, property, value, False):
                return call(side + "PropertyAssertion", property, subject, value)
        raise ValueError(node)

    return "\n".join(["Ontology(<urn:ontomine:holders>", *map(text, axioms), ")"])


def _tenfold(ontology):
    """Ten copies of all offers, features and measures, under the same roots and properties."""
    kinds = ("classes", "individuals", "object_properties", "data_properties")
    own = {iri for kind in kinds for iri in getattr(ontology, kind)}
    own = {iri for iri in own if iri.rpartition("#")[2] not in SHARED and not iri.startswith(OWL)}

    def renamed(node, copy):
        if isinstance(node, tuple):
            return tuple(renamed(part, copy) for part in node)
        if is_dataclass(node):
            return type(node)(*(renamed(getattr(node, f.name), copy) for f in fields(node)))
        return f"{node}_{copy}" if node in own else node

    axioms = dict.fromkeys(renamed(axiom, copy) for copy in range(10) for axiom in ontology.axioms)
    names = {
        kind: frozenset(renamed(iri, copy) for copy in range(10) for iri in getattr(ontology, kind))
        for kind in kinds
    }
    return replace(ontology, axioms=tuple(axioms), **names)
