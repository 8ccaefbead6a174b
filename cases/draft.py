"""A first ontology, shapes and column mapping for a table, as text that people can edit."""

import json
import re
from dataclasses import dataclass, field, replace

from ontomine.base import xsd
from ontomine.base.terms import XSD, Literal, local_name
from ontomine.cases.outline import Outline
from ontomine.cases.scaling import quantile_count, thresholds
from ontomine.cases.spelling import fold, truth
from ontomine.cases.survey import Survey, words

_BY_VALUE = (xsd.BOOLEAN, xsd.STRING)  # a class for each value, where others have bands
_PREFIXES = """@prefix : <{0}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""

_FRAME = '''
:Subscriber a owl:Class ; rdfs:label "Subscriber" .
:Offer a owl:Class ; rdfs:label "Offer" ; owl:disjointWith :Subscriber ;
    rdfs:comment "A class under a kind of offer is a group, which rules can conclude." .
:holds a owl:ObjectProperty ; rdfs:label "holds" ; rdfs:domain :Subscriber ; rdfs:range :Offer .
:ByBehaviour a owl:Class ; rdfs:label "By behaviour" ; rdfs:subClassOf :Subscriber ;
    rdfs:comment "The bands below are quantiles of the table. Move, add or delete them freely." .

# Features: the part that only you can write

:Benefit a owl:Class ; rdfs:label "Benefit" .
:provides a owl:ObjectProperty ; rdfs:label "provides" ; rdfs:domain :Offer ; rdfs:range :Benefit .
:ByFeature a owl:Class ; rdfs:label "By feature" ; rdfs:subClassOf :Subscriber ;
    rdfs:comment """Add features here. A feature is what several offers have in common. In Protégé:
1. Add an individual of Benefit, such as video.
2. On each offer that gives it, add the object property assertion: provides video.
3. Add a subclass of this class, such as HasVideo, equivalent to: holds some (provides value video).
4. Save, and take the # off the line for features in ontomine.toml.""" .
'''


def quoted(text: str) -> str:
    """A string of Turtle and of TOML alike."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


@dataclass
class Draft:
    outline: Outline
    statements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # name → its entry in the project file
    scaled: list[str] = field(default_factory=list)  # properties that go under behaviour
    kinds: list[str] = field(default_factory=list)  # classes that go under offers
    offers: int = 0
    bands: int = 0
    _taken: set[str] = field(default_factory=lambda: set(re.findall(r"^:(\w+)", _FRAME, re.M)))

    def __post_init__(self) -> None:
        self._taken |= {"SubscriberShape"}
        if flags := [c for c in self.outline.offers if c.datatype == xsd.BOOLEAN]:
            self._options(flags)
        for column in self.outline.offers:
            if column.datatype != xsd.BOOLEAN:
                self._named_offers(column)
        for column in self.outline.behaviour:
            self._behaviour(column)
        self.columns |= dict.fromkeys(self.outline.ignored, "{ ignore = true }")

    def ontology(self, namespace: str) -> str:
        header = f"\n<{namespace.rstrip('#/')}> a owl:Ontology .\n"
        return _PREFIXES.format(namespace) + header + _FRAME + "\n".join(self.statements) + "\n"

    def shapes(self, namespace: str) -> str:
        shape = ":SubscriberShape a sh:NodeShape ; sh:targetClass :Subscriber"
        lines = [shape, *(f"    sh:property [ {each} ]" for each in self.constraints)]
        remark = "\n# What the table was like. A row that breaks a shape is set aside.\n"
        return _PREFIXES.format(namespace) + remark + " ;\n".join(lines) + " .\n"

    def _name(self, wanted: str, avoid: frozenset[str] = frozenset()) -> str:
        """A prefixed name that is still free."""
        stem = "_".join(re.findall(r"[A-Za-z0-9À-ÖØ-öø-˿Ͱ-ͽͿ-῿ぁ-힣]+", wanted)) or "unnamed"
        name, number = stem, 1
        while name in self._taken or (name != wanted and name in avoid):
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return ":" + name

    def _declare(self, name: str, kind: str, label: str, *more: str) -> None:
        self.statements.append(
            " ; ".join([f"{name} a {kind}", f"rdfs:label {quoted(label)}", *more]) + " ."
        )

    def _kind_of_offer(self, title: str, single: bool) -> tuple[str, str]:
        """Declares a class of offers and the property to them."""
        self.statements.append(f"\n# Offers: {_label(title)}\n")
        kind = self._name(_camel(title))
        link = self._name("has" + kind[1:])
        self.kinds.append(kind)
        self._declare(kind, "owl:Class", _label(title), "rdfs:subClassOf :Offer")
        types = "owl:ObjectProperty" + ", owl:FunctionalProperty" * single
        self._declare(
            link,
            types,
            "has " + _label(title).lower(),
            "rdfs:subPropertyOf :holds",
            f"rdfs:range {kind}",
        )
        self.constraints.append(f"sh:path {link} ; sh:class {kind}" + " ; sh:maxCount 1" * single)
        return kind, link

    def _options(self, columns: list[Survey]) -> None:
        kind, link = self._kind_of_offer("Option", single=False)
        for column in columns:
            offer = self._name(_camel(column.name))
            self._declare(offer, f"owl:NamedIndividual, {kind}", _label(column.name))
            self.offers += 1
            nothing = dict.fromkeys([*_other_noes(column), *sorted(column.blanks)], "")
            self._map(column, f'offer = "{offer}", property = "{link}"', nothing)

    def _named_offers(self, column: Survey) -> None:
        title = re.sub(r"^has(?=[A-Z_ ])", "", column.name)
        kind, link = self._kind_of_offer(title, self._single(column))
        spellings: dict[str, str] = {}
        for text, _ in column.texts.most_common():
            spellings.setdefault(fold(text), text)
        cells = frozenset(column.texts)
        nothing = dict.fromkeys([*column.nothings, *sorted(column.blanks)], "")
        coded = column.datatype == xsd.INTEGER  # "Plan 12" reads better in a rule than "12"
        for text in sorted(spellings.values() - nothing.keys()):
            label = f"{_label(title)} {text}" if coded else text
            notation = [f"skos:notation {quoted(text)}"] * coded
            self._declare(
                self._name(label, cells), f"owl:NamedIndividual, {kind}", label, *notation
            )
            self.offers += 1
        self._map(column, f'property = "{link}"', nothing)

    def _behaviour(self, column: Survey) -> None:
        label, datatype = _label(column.name), column.datatype
        self.statements.append(f"\n# Behaviour: {label}\n")
        camel, single = _camel(column.name), self._single(column)
        name, range = self._name(camel[:1].lower() + camel[1:]), datatype.replace(XSD, "xsd:")
        types = "owl:DatatypeProperty" + ", owl:FunctionalProperty" * single
        self._declare(name, types, label, "rdfs:domain :Subscriber", f"rdfs:range {range}")
        constraint = f"sh:path {name} ; sh:datatype {range}" + " ; sh:maxCount 1" * single
        natural = datatype in xsd.NUMBERS and not column.negatives
        self.constraints.append(constraint + " ; sh:minInclusive 0" * natural)
        values = {} if datatype == xsd.STRING else dict.fromkeys(sorted(column.blanks), "")
        if datatype == xsd.BOOLEAN:
            values |= dict.fromkeys(_other_noes(column), "no")
        self._map(column, f'property = "{name}"', values)
        if datatype in _BY_VALUE:
            self.scaled.append(name)
            return
        tally = replace(column.tally, datatypes={datatype})
        measures = [c for c in self.outline.behaviour if c.datatype not in _BY_VALUE]
        for word, sign, text, facet, bound in thresholds(tally, quantile_count(len(measures))):
            digits = text.replace("-", "Minus" if datatype in xsd.NUMBERS else "")
            band = self._name(camel + _camel(word) + digits)
            more = "rdfs:subClassOf :ByBehaviour", _definition(name, facet, bound)
            self._declare(band, "owl:Class", f"{label} {sign} {text}", *more)
            self.bands += 1

    def _single(self, column: Survey) -> bool:
        return not column.lists and not self.outline.long

    def _map(self, column: Survey, meaning: str, values: dict[str, str]) -> None:
        meaning += f", list_separator = {quoted(column.separator)}" if column.separator else ""
        pairs = ", ".join(f"{quoted(cell)} = {quoted(to)}" for cell, to in values.items())
        self.columns[column.name] = f"{{ {meaning}{f', values = {{ {pairs} }}' if pairs else ''} }}"


def _other_noes(column: Survey) -> list[str]:
    return [text for text in column.nothings if truth(text) is None]


def _definition(property: str, facet: str, bound: Literal) -> str:
    datatype = "xsd:" + local_name(bound.datatype)
    return (
        f"owl:equivalentClass\n    [ a owl:Restriction ; owl:onProperty {property} ;"
        f" owl:someValuesFrom [ a rdfs:Datatype ;\n        owl:onDatatype {datatype} ;"
        f' owl:withRestrictions ( [ xsd:{local_name(facet)} "{bound.lexical}"^^{datatype} ] ) ] ]'
    )


def _camel(name: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in words(name)) or "Column"


def _label(name: str) -> str:
    text = " ".join(word if word.isupper() else word.lower() for word in words(name))
    return text[:1].upper() + text[1:] or "Column"
