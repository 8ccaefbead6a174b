"""The [lattice] and [implications] sections, which are also the options of those commands."""

from typing import Annotated

from ontomine.base.settings import Count, Share, Support
from ontomine.mining.settings import Commas

# Not Turtle, which SPARQL would see: a candidate is no axiom until an engineer adopts it.
CANDIDATES = "candidate-axioms.owl"


class ImplicationSettings(Support):
    min_support: Share = 0.05  # raised where that gives too many concepts, unless it is given
    # Attributes, and parts of the signature such as "offers". By default, all of them.
    attributes: Annotated[tuple[str, ...], Commas] = ()
    disjunctions: bool = True  # groups, features and interests: the ontology's unions of offers
    max_concepts: Count = 1_000_000

    @property
    def support_given(self) -> bool:
        return "min_support" in self.model_fields_set or self.min_count is not None


class LatticeSettings(ImplicationSettings):
    order: bool = True  # with stability and distributivity, which rest on it
