"""From what a cell or a column is called to what the ontology calls it."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from ontomine.base.errors import suggest
from ontomine.base.terms import LABEL, SKOS, Literal, local_name
from ontomine.cases.spelling import fold
from ontomine.ontology.model import Ontology

_LABELS = (LABEL, SKOS + "prefLabel", SKOS + "altLabel")


class Lookup:
    """Entities by IRI, prefixed name, local name, skos:notation or label."""

    def __init__(self, ontology: Ontology, entities: Iterable[str]) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)
        self._labels: dict[str, list[str]] = defaultdict(list)
        self._folded: dict[str, list[str]] = defaultdict(list)
        self._spelling: dict[str, list[str]] = {}
        for iri in sorted(entities):
            names = [local_name(iri), *_texts(ontology, iri, [SKOS + "notation"])]
            labels = _texts(ontology, iri, _LABELS)
            self._spelling[iri] = names + labels
            for name in {iri, ontology.names.short(iri), *names}:
                self._names[name].append(iri)
            for label in set(labels):
                self._labels[label].append(iri)
            for folded in set(map(fold, names + labels)):
                self._folded[folded].append(iri)

    def find(self, text: str, expected: Collection[str] = ()) -> list[str]:
        """The best matches: expected entities before others, exact names before like ones."""
        exact = self._names.get(text, [])
        if len(exact) == 1 and (exact[0] in expected or not expected):
            return exact
        tiers = [exact, self._labels.get(text, []), self._folded.get(fold(text), [])]
        preferred = [[iri for iri in tier if iri in expected] for tier in tiers]
        return next(filter(None, preferred + tiers), [])

    def suggest(self, text: str, expected: Collection[str] = ()) -> str:
        among = [iri for iri in expected if iri in self._spelling] or self._spelling
        return suggest(text, (name for iri in among for name in self._spelling[iri]))


def _texts(ontology: Ontology, iri: str, properties: Iterable[str]) -> list[str]:
    values = (value for property in properties for value in ontology.annotation(iri, property))
    return [value.lexical for value in values if isinstance(value, Literal)]
