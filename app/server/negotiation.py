"""Choosing the format of an answer (https://www.rfc-editor.org/rfc/rfc9110#name-accept)."""

import re
from functools import lru_cache
from typing import Any

import pyoxigraph as ox

from ontomine.server.errors import NotAcceptableError

# The first is for clients that do not mind.
RESULT_FORMATS: dict[str, Any] = {
    "application/sparql-results+json": ox.QueryResultsFormat.JSON,
    "application/sparql-results+xml": ox.QueryResultsFormat.XML,
    "text/csv": ox.QueryResultsFormat.CSV,
    "text/tab-separated-values": ox.QueryResultsFormat.TSV,
    "application/json": ox.QueryResultsFormat.JSON,
    "application/xml": ox.QueryResultsFormat.XML,
}
GRAPH_FORMATS: dict[str, Any] = {
    "text/turtle": ox.RdfFormat.TURTLE,
    "application/n-triples": ox.RdfFormat.N_TRIPLES,
    "application/rdf+xml": ox.RdfFormat.RDF_XML,
    "application/ld+json": ox.RdfFormat.JSON_LD,
    "text/n3": ox.RdfFormat.TURTLE,
    "application/json": ox.RdfFormat.JSON_LD,
    "application/xml": ox.RdfFormat.RDF_XML,
}


@lru_cache(16)
def negotiate(accept: str, is_graph: bool) -> tuple[str, Any]:
    """The media type that the client likes best, with its format."""
    formats = GRAPH_FORMATS if is_graph else RESULT_FORMATS
    liking: dict[str, tuple[float, int]] = {}
    for place, entry in enumerate((accept.strip() or "*/*").lower().split(",")):
        weight = re.search(r";\s*q\s*=\s*([01](?:\.\d*)?|\.\d+)", entry)
        liking[entry.partition(";")[0].strip()] = float(weight[1]) if weight else 1, -place

    def liked(media_type: str) -> tuple[float, int]:
        ranges = (media_type, media_type.partition("/")[0] + "/*", "*/*")
        return next((liking[each] for each in ranges if each in liking), (0, 0))

    best = max(formats, key=liked)
    if not liked(best)[0]:
        raise NotAcceptableError(f"Accept one of {', '.join(formats)}.")
    return best, formats[best]
