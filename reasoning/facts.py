"""The signature as triples."""

from collections.abc import Iterator

from ontomine.base.terms import MINE, Triple
from ontomine.ontology.signature import Signature


def signature_triples(signature: Signature) -> Iterator[Triple]:
    for attribute in signature.attributes:
        yield attribute.iri, MINE + "role", f"{MINE}{attribute.role}"
    for offer, projection in signature.projections.items():
        yield from ((offer, MINE + "projection", iri) for iri in sorted(projection))
