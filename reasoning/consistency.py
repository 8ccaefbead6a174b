"""Whether an ontology has a model, by the built-in reasoner alone."""

from ontomine.base.errors import LimitError
from ontomine.ontology.model import Ontology
from ontomine.reasoning.catalogue import Catalogue


def consistent(ontology: Ontology, unique_names: bool = True) -> bool | None:
    """None if it declines. Without `unique_names`, two names may be one thing, as in plain OWL."""
    try:
        catalogue = Catalogue(ontology, unique_names)
    except LimitError:
        return None
    return None if catalogue.consistent and catalogue.rules.beyond else catalogue.consistent
