"""Raw context lifted through the 5W+1H pedigree: a timestamp to Evening and Weekend."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from ontomine.base import xsd
from ontomine.base.terms import Literal, Names, Term
from ontomine.base.text import listed
from ontomine.cases.bits import Rows
from ontomine.cases.event_settings import EventSettings
from ontomine.cases.events import Events
from ontomine.cases.lookup import Lookup
from ontomine.ontology.loading import PEDIGREE, PEDIGREE_FILE, load
from ontomine.ontology.model import Ontology
from ontomine.ontology.reading import read_ontology
from ontomine.ontology.walk import parts
from ontomine.recommending.ratings.concepts import (
    BLANK,
    Bands,
    Concept,
    Factor,
    Lifted,
    by_code,
    combinations,
    layers,
)
from ontomine.recommending.ratings.membership import Links, Membership, Nodes

CTX = PEDIGREE + "#"
QUESTIONS = {CTX + name.title(): name for name in ("how", "what", "where", "when", "who", "why")}
_Values = tuple[NDArray[np.integer], Sequence[Term]]  # each row's code, or -1, and the values


@cache
def module() -> Ontology:
    loaded = load([PEDIGREE_FILE])
    return read_ontology(loaded.triples, loaded.prefixes)


def with_pedigree(ontology: Ontology) -> Ontology:
    """A project that does not import the pedigree gets it all the same."""
    if CTX + "Situation" in ontology.classes and ontology.annotations.get(PEDIGREE):
        return ontology
    own, names = module(), ontology.names
    return replace(
        ontology,
        axioms=tuple(dict.fromkeys(ontology.axioms + own.axioms)),
        classes=ontology.classes | own.classes,
        data_properties=ontology.data_properties | own.data_properties,
        names=Names({"ctx": CTX, **names.prefixes}, {**own.names.labels, **names.labels}),
    )


class Pedigree:
    def __init__(self, ontology: Ontology, settings: EventSettings) -> None:
        self.stated, self.ontology, self.settings = ontology, with_pedigree(ontology), settings
        self.membership = Membership(self.ontology)
        self.schema = self.membership.schema
        own = {settings.subscriber, settings.item, settings.time, settings.rating}
        self.questions = {c: q for q, columns in settings.context for c in columns if c not in own}
        self.questions |= {c: "how" for c in settings.context.how if c not in own}

    def question(self, iri: str) -> str:
        """Of a class under the pedigree, or else empty."""
        return next((q for root, q in QUESTIONS.items() if root in self.schema.above(iri)), "")

    def notes(self) -> Iterator[str]:
        if after := [column for column, question in self.questions.items() if question == "how"]:
            yield (
                f"No prediction uses {listed(after)}, since `how` is the outcome. List a column "
                "under another question if it is known before the rating."
            )
        if vague := sorted(filter(self.question, self.membership.unfollowed())):
            names = listed([self.ontology.names.short(name) for name in vague])
            yield (
                f"The definition of {names} may miss situations. Write it with and, or, some and "
                "value, without not, only, counts or inverses."
            )

    def bands(self, events: Events) -> dict[str, Bands]:
        """Of the columns of numbers, from at most 10,000 evenly spaced rows."""
        found = {}
        for column in self.questions.keys() & events.context.keys():
            codes = (values := events.context[column]).codes[:: len(events) // 10_000 + 1]
            if bands := Bands.of(values.names.take(codes[codes >= 0]).to_pylist()):
                found[column] = bands
        return found

    def circumstances(self, events: Events, bands: Mapping[str, Bands]) -> Lifted:
        """All that is known before a rating is given."""
        columns = [c for c, q in self.questions.items() if q != "how" and c in events.context]
        lifted = self._lift(events, columns, _calendar(events), bands)
        before = {c: extent for c, extent in lifted.extents.items() if c.question != "how"}
        return replace(lifted, extents=before)

    def outcomes(self, events: Events, bands: Mapping[str, Bands]) -> Lifted:
        """The rating and the `how` columns, which only rules about the past may use."""
        assert events.rating is not None
        share = (events.rating - events.rating.min()) / (np.ptp(events.rating) or 1)
        levels = [Literal(f"{n / 100:.2f}", xsd.DECIMAL) for n in range(101)]
        given = {CTX + "satisfaction": (np.rint(100 * share).astype(np.int32), levels)}
        lifted = self._lift(
            events, [c for c, q in self.questions.items() if q == "how"], given, bands
        )
        after = {c: extent for c, extent in lifted.extents.items() if c.question == "how"}
        return replace(lifted, extents=after)

    def _lift(
        self,
        events: Events,
        columns: Sequence[str],
        given: Mapping[str, _Values],
        bands: Mapping[str, Bands],
    ) -> Lifted:
        given = {p: values for p, values in given.items() if p in self._used_properties}
        codes = [*(events.context[c].codes for c in columns), *(c for c, _ in given.values())]
        situation, examples = combinations(codes, len(events))
        links = []
        for name, (of_rows, values) in given.items():
            known = np.flatnonzero(of_rows[examples] >= 0)
            links.append(Links(name, known, of_rows[examples[known]], values))
        written: dict[Concept, list[Nodes]] = defaultdict(list)
        types: dict[str, list[Nodes]] = defaultdict(list)
        asked: dict[str, str] = {}  # for classes outside the pedigree, their column's question
        for column in columns:
            question, property = self.questions[column], self._property(column)
            subjects, terms = [], []
            for text, nodes in self._cells(events, column, examples):
                entity = None if text == BLANK else self._entity(text, property)
                for concept in _as_written(column, text, entity, question, bands.get(column)):
                    written[concept].append(nodes)
                for name in self.membership.types(entity) if entity else ():
                    types[name].append(nodes)
                    asked.setdefault(name, question)
                if term := None if text == BLANK else self._value(property, text, entity):
                    subjects.append(nodes)
                    terms.append(term)
            if property and terms:
                numbers = np.repeat(np.arange(len(terms)), list(map(len, subjects)))
                links.append(Links(property, np.concatenate(subjects), numbers, terms))
        extents = {c: np.sort(np.concatenate(some)) for c, some in written.items()}
        found = self.membership.classify({c: np.concatenate(n) for c, n in types.items()}, links)
        for name in sorted(found.keys() - self._abstract):
            if question := self.question(name) or asked.get(name, ""):
                label = self.ontology.names.label(name)
                extents[Concept(name, label, self._parent(name), question)] = found[name]
        return Lifted(situation, len(examples), extents)

    def _cells(self, events: Events, column: str, examples: Rows) -> Iterator[tuple[str, Nodes]]:
        values, separator = events.context[column], self.settings.list_separator
        texts = [*values.names.to_pylist(), BLANK]
        for code, nodes in by_code(values.codes[examples]):
            pieces = texts[code].split(separator) if separator else [texts[code]]
            yield from ((text, nodes) for text in dict.fromkeys(map(str.strip, pieces)) if text)

    def _property(self, column: str) -> str | None:
        found = self._properties.find(column)
        return found[0] if len(found) == 1 else None

    def _entity(self, text: str, property: str | None) -> str | None:
        """A bare number is a code of its column, and not the product that has it as its id."""
        found = self.schema.individuals.find(text) or self.schema.classes.find(text)
        if property in self.ontology.object_properties and self.schema.ranges(property):
            return next((iri for iri in found if iri in self.schema.in_range(property)), None)
        ours = [iri for iri in found if any(map(self.question, self.membership.types(iri)))]
        found = [iri for iri in ours if not iri.startswith(CTX)] or ours or found
        return found[0] if len(found) == 1 and (ours or not text.isdecimal()) else None

    def _value(self, property: str | None, text: str, entity: str | None) -> Term | None:
        if property in self.ontology.data_properties:
            return Literal(text, self.schema.datatype(property) or xsd.STRING)
        return entity

    def _parent(self, name: str) -> str:
        """The label of the narrowest class above, or its own if that is a mere question."""
        wider = [w for w in self.schema.above(name) if name not in self.schema.above(w)]
        parent = max(sorted(wider), key=lambda w: len(self.schema.above(w)), default=name)
        return self.ontology.names.label(name if parent in QUESTIONS else parent)

    @cached_property
    def _properties(self) -> Lookup:
        return Lookup(
            self.ontology, self.ontology.data_properties | self.ontology.object_properties
        )

    @cached_property
    def _abstract(self) -> frozenset[str]:
        """The pedigree's headings, such as When and Part of day."""
        return module().classes - {name for _, name in self.membership.definitions}

    @cached_property
    def _used_properties(self) -> set[object]:
        definitions = tuple(definition for definition, _ in self.membership.definitions)
        return {getattr(part, "property", None) for part in parts(definitions)}


def factors(lifted: Lifted) -> list[Factor]:
    """Each group's concepts, less factors that tell no rows apart or repeat an earlier one."""
    groups: dict[tuple[str, str], list[Concept]] = defaultdict(list)
    for concept in lifted.extents:
        groups[concept.question, concept.group].append(concept)
    found, seen, named = [], set[bytes](), Counter[str]()
    for (question, group), concepts in groups.items():
        extents = [lifted.extents[concept] for concept in concepts]
        for layer in layers(extents, lifted.size):
            contents = {extents[n].tobytes() for n in layer}
            if len(extents[layer[0]]) < lifted.size and not contents <= seen:
                seen |= contents
                name = group if len(layer) > 1 else concepts[layer[0]].label
                named[name] += 1
                name += f" ({named[name]})" * (named[name] > 1)
                found.append(Factor(name, question, tuple(concepts[n] for n in layer)))
    return found


def _as_written(
    column: str, text: str, entity: str | None, question: str, bands: Bands | None
) -> Iterator[Concept]:
    band = bands and bands.label(text)
    if not (band and bands and bands.alone):
        plain = Concept.plain(column, text, question)
        yield replace(plain, term=entity) if entity else plain
    if band:
        group = column if bands and bands.alone else f"{column} in bands"
        yield Concept(Literal(f"{column} {band}"), f"{column} {band}", group, question)


def _calendar(events: Events) -> dict[str, _Values]:
    if events.times is None or not events.times.dated:
        return {}
    local = events.times.local()
    day, month = local.astype("datetime64[D]"), local.astype("datetime64[M]")
    numbers = {
        "hour": local.astype("datetime64[h]").view(np.int64) % 24,
        "dayOfWeek": (day.view(np.int64) + 3) % 7 + 1,
        "dayOfMonth": (day - month).view(np.int64) + 1,
        "month": month.view(np.int64) % 12 + 1,
    }
    values, known = [xsd.literal(n) for n in range(32)], events.times.known
    return {CTX + name: (np.where(known, n, -1), values) for name, n in numbers.items()}
