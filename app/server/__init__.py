"""The HTTP server: the SPARQL protocol and a JSON API, answered by workers that can be killed."""
