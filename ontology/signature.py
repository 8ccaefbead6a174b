"""The signature: the attributes that rules are about, and the role of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from ontomine.base.settings import Settings


class Role(StrEnum):
    """Each value is a local name in the mine: vocabulary."""

    BEHAVIOUR = "Behaviour"
    OFFER = "Offer"
    GROUP = "Group"
    FEATURE = "Feature"
    INTEREST = "Interest"


class SignatureSettings(Settings):
    """The [signature] section."""

    behaviour: tuple[str, ...] = ()
    offers: tuple[str, ...] = ()
    exclusive: tuple[str, ...] | None = None
    features: tuple[str, ...] = ()
    interests: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Attribute:
    """A yes/no question about a subscriber. Without a role, it is just a class of subscribers."""

    iri: str
    role: Role | None
    label: str


@dataclass(frozen=True, slots=True)
class Offer:
    """How a subscriber comes to hold an offer."""

    iri: str
    property: str  # rdf:type where offers are classes of subscribers
    exclusive: str | None = None  # the kind of which one is held at a time
    withdrawn: bool = False


@dataclass(frozen=True)
class Signature:
    attributes: tuple[Attribute, ...]  # in the order of Role, then by IRI
    offers: Mapping[str, Offer] = field(default_factory=dict)
    # offer → the groups, features and interests that holding it entails
    projections: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # attribute → parts; one offer from each part gives it. An attribute that single offers give has
    # those as its only part, and one that no offers can supply has no parts.
    rewritings: Mapping[str, tuple[tuple[str, ...], ...]] = field(default_factory=dict)
