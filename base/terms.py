"""RDF terms as plain, picklable values, and the names by which people know them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ontomine.base.errors import InputError, suggest

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SH = "http://www.w3.org/ns/shacl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
PROV = "http://www.w3.org/ns/prov#"
MINE = "urn:ontomine:ns#"
TYPE = RDF + "type"
LABEL = RDFS + "label"

STANDARD_PREFIXES = {
    "rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD,
    "sh": SH, "skos": SKOS, "prov": PROV, "mine": MINE,
}  # fmt: skip


@dataclass(frozen=True, slots=True, order=True)
class Literal:
    """A literal exactly as it was written."""

    lexical: str
    datatype: str = XSD + "string"
    language: str = ""


# A string is an IRI, or a blank node if it starts with "_:".
Term = str | Literal
Triple = tuple[str, str, Term]

_PLAIN_LOCAL_NAME = re.compile(r"\w(?:[\w.-]*[\w-])?")
_ABSOLUTE = re.compile(r"[a-zA-Z][\w+.-]*://|(?:urn|tag|mailto|file):")


def is_blank(term: Term) -> bool:
    return isinstance(term, str) and term.startswith("_:")


def local_name(iri: str) -> str:
    """What follows the last `#`, `/` or `:`."""
    return iri[max(iri.rfind("#"), iri.rfind("/"), iri.rfind(":")) + 1 :] or iri


@dataclass(frozen=True)
class Names:
    """A project's prefixes and labels."""

    prefixes: Mapping[str, str] = field(default_factory=STANDARD_PREFIXES.copy)
    labels: Mapping[str, str] = field(default_factory=dict)

    def expand(self, name: str, place: object = None) -> str:
        """The IRI that a prefixed name or a full IRI stands for."""
        if name.startswith("<") and name.endswith(">"):
            return name[1:-1]
        if _ABSOLUTE.match(name):
            return name
        prefix, colon, local = name.partition(":")
        if not colon:
            raise InputError(f"'{name}' has no prefix. Write :{name}, or a full IRI.", place)
        if prefix not in self.prefixes:
            near = suggest(prefix + ":", (known + ":" for known in self.prefixes))
            remedy = near or " Declare it under [prefixes] in the project file."
            raise InputError(f"The prefix of '{name}' is unknown.{remedy}", place)
        return self.prefixes[prefix] + local

    def short(self, iri: str) -> str:
        """The prefixed name, or the full IRI where no prefix fits."""
        for prefix, namespace in self._most_specific_first:
            if iri.startswith(namespace) and _PLAIN_LOCAL_NAME.fullmatch(iri, len(namespace)):
                return f"{prefix}:{iri[len(namespace) :]}"
        return iri

    def label(self, iri: str) -> str:
        return self.labels.get(iri) or local_name(iri)

    @cached_property
    def _most_specific_first(self) -> list[tuple[str, str]]:
        return sorted(self.prefixes.items(), key=lambda item: (-len(item[1]), item[0]))
