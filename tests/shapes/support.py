"""A small catalogue, random subscribers and random shapes, and pySHACL as the oracle."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pyshacl

from ontomine.base import xsd
from ontomine.base.partitions import Partitions
from ontomine.base.terms import SH, STANDARD_PREFIXES, TYPE, Literal, Names, is_blank
from ontomine.cases.cells import Numbers
from ontomine.cases.records import Cases, Naming
from ontomine.shapes.report import Report, summarise
from ontomine.shapes.validator import Validator
from ontomine.store.convert import graph_triples, to_graph
from ontomine.store.files import parse_bytes

EX = "https://example.org/x#"
NAMES = Names(STANDARD_PREFIXES | {"": EX})
HEAD = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in NAMES.prefixes.items())


def turtle(text):
    return parse_bytes((HEAD + text).encode(), "test.ttl").triples


CATALOGUE = turtle("""
:Gold rdfs:subClassOf :Subscriber . :Plan rdfs:subClassOf :Offer .
:Service rdfs:subClassOf :Offer . :Premium rdfs:subClassOf :Plan .
:plan rdfs:range :Plan . :service rdfs:range :Service . :friend rdfs:range :Subscriber .
:needs rdfs:range :Offer .
:age a owl:DatatypeProperty . :fee a owl:DatatypeProperty . :cap a owl:DatatypeProperty .
:name a owl:DatatypeProperty . :price a owl:DatatypeProperty .
:p0 a :Plan ; :price 1 . :p1 a :Premium ; :price 4 ; :needs :v0 . :p2 a :Premium ; :price 4, 2.5 .
:p3 a :Plan ; :price 1 .
:v0 a :Service ; :needs :v1 . :v1 a :Service ; :price 2 ; :needs :v0 . :v2 a :Service ; :price 4 .
:v3 a :Service ; :price 4 .
""")
SUPPLIED = frozenset(EX + p for p in ("plan", "service", "friend", "age", "fee", "cap", "name"))
NAMED = [Literal("Ann"), Literal("bo"), Literal("3")] + [
    Literal(text, STANDARD_PREFIXES["rdf"] + "langString", language)
    for text, language in [("Ann", "en"), ("Anne", "en"), ("Anna", "de-at")]
]


def random_records(rng, size):
    def some(property, choices, counts):
        return [(EX + property, value) for value in rng.sample(choices, rng.choice(counts))]

    return {
        f"s{n}": [
            (TYPE, EX + "Subscriber"),
            *[(TYPE, EX + "Gold")] * (rng.random() < 0.4),
            *some("plan", [EX + name for name in ("p0", "p1", "p2", "v0")], [0, 1, 1, 1, 2]),
            *some("service", [EX + name for name in ("v0", "v1", "v2", "typo")], [0, 1, 2, 3]),
            *some("friend", [f"{EX}s{other}" for other in range(size)], [0, 0, 1, 2]),
            *some("age", [*map(xsd.literal, range(5)), Literal("old")], [0, 1, 1, 2]),
            *some("fee", [Literal(fee, xsd.DECIMAL) for fee in ("0.5", "2.5", "4.0")], [0, 1]),
            *some("cap", list(map(xsd.literal, range(5))), [1]),
            *some("name", NAMED, [0, 1, 2, 3]),
        ]
        for n in range(size)
    }


def as_cases(records):
    """With numbers in columns of numbers, as a table's reader gives them."""
    cases = Cases.of(records, Naming(EX))
    cells = dict(cases.cells)
    for property, (part,) in cases.cells.items():
        for datatype, dtype in ((xsd.INTEGER, np.int16), (xsd.DECIMAL, np.float64)):
            typed = part.test(lambda term: getattr(term, "datatype", None) == datatype)  # noqa: B023
            if typed.any():
                values = [float(part.term(n).lexical) for n in np.flatnonzero(typed)]
                rows = part.rows[typed]
                dense = np.array_equal(rows, np.arange(len(cases)))
                numbers = Numbers(np.array(values, dtype), None if dense else rows, datatype)
                cells[property] = (numbers, part.where(~typed))
    return Cases(cases.ids, cells, cases.naming)


def partitioned(records, size):
    items = list(records.items())
    return [as_cases(dict(items[start : start + size])) for start in range(0, len(items), size)]


def validator_for(shapes, partitions):
    classes = frozenset({EX + "Subscriber", EX + "Gold"})
    source = SimpleNamespace(cases=Partitions.of(partitions), properties=SUPPLIED, classes=classes)
    return Validator(shapes, CATALOGUE, NAMES, EX + "Subscriber", source)


def report_on(shapes, partitions):
    validator = validator_for(shapes, partitions)
    checks = [(cases, validator.check(cases)) for cases in partitions]
    parts = [summarise(cases, c.findings, c.focus_counts) for cases, c in checks]
    return Report([*parts, validator.check_catalogue()])


def results_in(triples):
    """The results of a report, counted, without their messages and the inside of their paths."""
    triples, said = list(triples), {}
    for subject, property, value in triples:
        said.setdefault(subject, {})[property.removeprefix(SH)] = value
    keys = ("focusNode", "value", "sourceShape", "sourceConstraintComponent", "resultSeverity")
    return Counter(
        (*map(result.get, keys), None if is_blank(path := result.get("resultPath")) else path)
        for result in (said[value] for _, property, value in triples if property == SH + "result")
    )


def by_pyshacl(shapes, records):
    data = to_graph([*CATALOGUE, *Cases.of(records, Naming(EX)).triples()])
    return results_in(graph_triples(pyshacl.validate(data, shacl_graph=to_graph(shapes))[1]))


LOCAL_PATHS = [
    ":plan", ":plan", ":service", ":service", ":age", ":fee", ":cap", ":name", ":price", "rdf:type",
    "(:plan :price)", "(:service :needs :price)", "[sh:alternativePath (:plan :service)]",
    "[sh:alternativePath (:age :cap :fee)]", "(:service [sh:zeroOrMorePath :needs])",
    "(:plan [sh:oneOrMorePath :needs])", "(:service [sh:inversePath :needs])",
]  # fmt: skip
CROSSING_PATHS = [
    ":friend", "[sh:inversePath :friend]", "(:friend :age)", "[sh:zeroOrMorePath :friend]",
    "(:plan [sh:inversePath :plan])", "[sh:zeroOrOnePath :plan]", "(:age [sh:inversePath :cap])",
]  # fmt: skip
LOCAL_TARGETS = ["Class :Subscriber", "Class :Gold", "SubjectsOf :service", "Class :Offer"]
CROSSING_TARGETS = ["Node :s1, :p1, :nobody", "ObjectsOf :plan", "ObjectsOf :friend"]
ANYWHERE = [
    "class :Plan", "class :Offer", "class :Premium", "datatype xsd:integer", "datatype xsd:string",
    "nodeKind sh:IRI", "nodeKind sh:Literal", "minInclusive 2", "maxExclusive 2.5", "minLength 3",
    "minExclusive 0.5", "maxInclusive 3", "maxLength 1", 'pattern "^a|1$" ; sh:flags "i"',
    'languageIn ("de")', 'in (:p0 :v0 :v2 :s2 1 2.5 "bo")', "hasValue :v0", "hasValue 4",
]  # fmt: skip
ON_PATHS = [
    "minCount 1", "minCount 2", "maxCount 1", "maxCount 2", "uniqueLang true", "equals :cap",
    "equals :service", "disjoint :cap", "disjoint :service",
]  # fmt: skip


def random_shapes(rng, crossing, count=4):
    """Where `crossing` is false, every shape is about one subscriber and the catalogue."""
    paths = LOCAL_PATHS + CROSSING_PATHS * (2 * crossing)

    def constraint(depth, path, linked):
        def inner():
            return shape(depth - 1, rng.random() < 0.4, linked or bool(path))

        kind = rng.randrange(12 if depth else 5)
        if kind < 5:
            if path in (":age", ":fee") and kind == 0:
                return rng.choice(["lessThan :cap", "lessThanOrEquals :cap"])
            own = ON_PATHS if crossing or not linked else ON_PATHS[:5]
            return rng.choice(own if path and kind > 2 else ANYWHERE + ["class :Gold"] * crossing)
        if kind == 5:
            return f"not {inner()}"
        if kind == 6:
            return f"node {shape(depth - 1, False, linked or bool(path))}"
        if kind == 7:
            return f"{rng.choice(['and', 'or', 'xone'])} ({inner()} {inner()})"
        if kind == 8 and path:
            bound = rng.choice(["MinCount 1", "MinCount 2", "MaxCount 1", "MaxCount 0"])
            disjoint = rng.choice(["true", "false"])
            return (
                f"qualifiedValueShape {inner()} ; sh:qualified{bound} ; "
                f"sh:qualifiedValueShapesDisjoint {disjoint}"
            )
        if kind == 9:
            return "closed true ; sh:ignoredProperties (rdf:type :cap :plan :price :age :name)"
        return f"property {shape(depth - 1, True, linked or bool(path))}"

    def shape(depth, with_path, linked):
        choices = paths if crossing or not linked else [":price", ":needs", "(:needs :price)"]
        path = rng.choice(choices) if with_path else ""
        severity = "sh:severity sh:Warning ; " * (rng.random() < 0.1)
        return f"[ {severity}{path and f'sh:path {path} ; '}sh:{constraint(depth, path, linked)} ]"

    return turtle(
        "".join(
            f":S{n} sh:target{rng.choice(LOCAL_TARGETS + CROSSING_TARGETS * crossing)} ; "
            f"sh:{constraint(2, '', False)} ; "
            f"sh:property {shape(2, True, False)}, "
            f"{shape(1, True, False)}, {shape(0, True, False)} .\n"
            for n in range(count)
        )
    )
