"""Triples: RDF files, embedded Oxigraph and remote endpoints."""
