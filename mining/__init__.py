"""Rules, GUHA, lattices, sequences, change and utility, with their RDF form."""
