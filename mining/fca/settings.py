"""The [lattice] and [implications] sections, which are also the options of those commands."""

from typing import Annotated

from ontomine.base.settings import Count, Share, Support
from ontomine.mining.settings import Commas

# Not Turtle, which SPARQL would see: a candidate is no axiom until an engineer adopts it.
CANDIDATES = "candidate-axioms.owl"


class ImplicationSettings(Support):
    min_support: Share = 0.05
    # Attributes, and parts of the signature such as "offers". By default, all of them.
    attributes: Annotated[tuple[str, ...], Commas] = ()
    disjunctions: bool = True  # groups, features and interests: the ontology's unions of offers
    max_concepts: Count = 1_000_000


class LatticeSettings(ImplicationSettings):
    order: bool = True  # with stability and distributivity, which rest on it
