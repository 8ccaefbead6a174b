"""An ontology as HermiT needs it, and the axioms that HermiT cannot take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import datetime
from typing import Any

from ontomine.base import xsd
from ontomine.base.errors import InputError
from ontomine.base.terms import OWL, RDF, TYPE, XSD, Literal, Term, Triple, is_blank
from ontomine.ontology import axioms as owl
from ontomine.ontology import reserved
from ontomine.ontology.manchester import render
from ontomine.ontology.model import Ontology
from ontomine.ontology.reserved import terms
from ontomine.ontology.walk import parts
from ontomine.ontology.writing import axiom_triples, declarations

OWN = "urn:ontomine:hermit:"
_SHORT = 4
_UNKNOWN_DATATYPES = terms(RDF, "HTML JSON") | terms(
    XSD,
    "time duration dayTimeDuration yearMonthDuration gYear gYearMonth gMonth gMonthDay gDay "
    "QName NOTATION ID IDREF ENTITY anyType anySimpleType",
)
_UNKNOWN_FACETS = terms(XSD, "totalDigits fractionDigits")
_RESPELT: dict[Term, str] = {xsd.DATE: xsd.DATE_TIME, RDF + "langString": RDF + "PlainLiteral"}


@dataclass(frozen=True)
class Input:
    ontology: Ontology  # as the user wrote it, for messages
    triples: list[Triple]


def prepared(ontology: Ontology, case_axioms: Iterable[owl.Axiom]) -> Input:
    """The ontology and the cases, with different names made different things."""
    added = list(case_axioms)
    individuals, classes = set(ontology.individuals), set(ontology.classes)
    for axiom in added:
        match axiom:
            case owl.SubClassOf(str(case), owl.OneOf((str(name),)) | owl.HasValue(_, str(name))):
                classes.add(case)
                individuals.add(name)
            case owl.SubClassOf(_, str(type)):
                classes.add(type)
    things = _distinct_things(sorted(n for n in individuals if not is_blank(n)), ontology.axioms)
    digits = [f"{OWN}digit{place}" for place in range(max(len(things) - 1, 0).bit_length())]
    # Each thing gets its number in binary, which takes far fewer facts than owl:AllDifferent.
    added += [
        owl.ClassAssertion(thing, digit if number >> place & 1 else owl.Not(digit))
        for number, thing in enumerate(things)
        for place, digit in enumerate(digits)
    ]
    whole = replace(
        ontology, classes=frozenset({*classes, *digits}), individuals=frozenset(individuals)
    )
    axioms = (*map(_spelt_out, ontology.axioms), *added)
    triples = [(OWN + "ontology", TYPE, OWL + "Ontology"), *declarations(whole)]
    triples += [(s, p, _respelt(o)) for s, p, o in axiom_triples(axioms, whole)]
    return Input(ontology, triples)


def _distinct_things(names: Sequence[str], axioms: Iterable[owl.Axiom]) -> list[str]:
    """One name for each thing, where owl:sameAs gives it several."""
    aliases = {name: {name} for name in names}
    for axiom in axioms:
        if isinstance(axiom, owl.SameIndividuals):
            merged = set().union(*(aliases.get(name, {name}) for name in axiom.members))
            aliases.update(dict.fromkeys(merged, merged))
    return [name for name in names if name == min(aliases[name], key=lambda n: (is_blank(n), n))]


def _spelt_out(node: Any) -> Any:
    """With each short range of integers as a list, since HermiT misses what such a range forces."""
    if isinstance(node, owl.Facets) and node.datatype == xsd.INTEGER:
        bounds = {name.removeprefix(XSD): xsd.value_of(bound) for name, bound in node.facets}
        lows, highs = (
            [b + step * name.endswith("Exclusive") for name, b in bounds.items()
             if name.startswith(end) and type(b) is int]
            for end, step in (("min", 1), ("max", -1))
        )  # fmt: skip
        if len(lows) == len(highs) == 1 and len(node.facets) == 2:
            values = range(lows[0], min(highs[0], lows[0] + _SHORT) + 1)
            return owl.OneOf(tuple(map(xsd.literal, values))) if 0 < len(values) <= _SHORT else node
    if type(node) is tuple:
        return tuple(map(_spelt_out, node))
    if is_dataclass(node) and not isinstance(node, type | Literal):
        return type(node)(*(_spelt_out(getattr(node, part.name)) for part in fields(node)))
    return node


def _respelt(term: Term) -> Term:
    """OWL 2 has no xsd:date, and no default time zone: every instant is an xsd:dateTime in UTC."""
    if isinstance(term, Literal) and term.datatype in xsd.INSTANTS:
        instant = xsd.value_of(term)
        if isinstance(instant, datetime):
            return Literal(instant.isoformat().replace("+00:00", "Z"), xsd.DATE_TIME)
    return _RESPELT.get(term, term)


def check_supported(ontology: Ontology) -> None:
    for reason, is_at_fault in (
        ("SWRL built-ins", _is_built_in),
        ("datatypes and facets outside OWL 2", _is_outside_owl),
    ):
        if faulty := [axiom for axiom in ontology.axioms if any(map(is_at_fault, parts(axiom)))]:
            raise refusal(f"it lacks {reason}", faulty, ontology)


def _is_built_in(part: object) -> bool:
    return isinstance(part, str) and part.startswith(reserved.BUILT_INS)


def _is_outside_owl(part: object) -> bool:
    if isinstance(part, owl.Facets):
        return any(facet in _UNKNOWN_FACETS for facet, _ in part.facets)
    return (part.datatype if isinstance(part, Literal) else part) in _UNKNOWN_DATATYPES


def refusal(reason: str, axioms: Sequence[owl.Axiom], ontology: Ontology) -> InputError:
    lines = [render(axiom, ontology.names.short) for axiom in axioms[:10]]
    lines += [f"and {len(axioms) - 10:,} more"] if len(axioms) > 10 else []
    remedy = "Rewrite or remove these axioms:" if lines else "Check the ontology in Protégé."
    return InputError("\n  ".join([f"HermiT cannot take the ontology: {reason}. {remedy}", *lines]))
