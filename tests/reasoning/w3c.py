"""The built-in reasoner on the consistency cases of the OWL 2 conformance suite.

python -m tests.reasoning.w3c PATH/all.rdf
"""

import logging
import sys
from collections import Counter
from pathlib import Path

import rdflib

from ontomine.base.errors import InputError
from ontomine.ontology.loading import read_document
from ontomine.ontology.reading import read_ontology
from ontomine.reasoning.consistency import consistent

TEST = rdflib.Namespace("http://www.w3.org/2007/OWL/testOntology#")


def cases(path):
    """The name, documents and verdict of each OWL 2 DL case under the direct semantics."""
    graph = rdflib.Graph().parse(path, format="xml")
    for kind, expected in ((TEST.ConsistencyTest, True), (TEST.InconsistencyTest, False)):
        for case in sorted(graph.subjects(rdflib.RDF.type, kind)):
            if (case, TEST.semantics, TEST.DIRECT) in graph and (
                case,
                TEST.species,
                TEST.DL,
            ) in graph:
                premise = graph.value(case, TEST.rdfXmlPremiseOntology)
                texts = [premise or graph.value(case, TEST.fsPremiseOntology)]
                texts += graph.objects(case, TEST.importedOntology / TEST.rdfXmlInputOntology)
                yield str(graph.value(case, TEST.identifier)), texts, expected


def verdict(texts, expected):
    try:
        documents = [read_document(t.encode(), "case", "http://example.org/") for t in texts]
        ontology = read_ontology([triple for each in documents for triple in each.triples], {})
    except InputError:
        return "refused by the reader"
    answer = consistent(ontology, unique_names=False)
    return "declined" if answer is None else "right" if answer == expected else "wrong"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    verdicts = {name: verdict(*rest) for name, *rest in cases(Path(sys.argv[1]))}
    print(*(f"{v}: {name}" for name, v in verdicts.items() if v != "right"), sep="\n")
    print(*(f"{n} {v}" for v, n in Counter(verdicts.values()).most_common()), sep="\n")
    sys.exit("wrong" in verdicts.values())
