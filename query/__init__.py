"""SPARQL over the store and the columns; the formal context."""
