"""Times ontomine beside other tools. Run `python -m benchmarks --help`."""
