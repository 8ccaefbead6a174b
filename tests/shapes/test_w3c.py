"""The W3C test suite, through the command, comparing whole reports."""

from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
import rdflib
from rdflib.compare import isomorphic

from ontomine.store import files
from ontomine.store.convert import to_graph
from tests.conftest import SHARED

SH = rdflib.SH
MF = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
SHT = rdflib.Namespace("http://www.w3.org/ns/shacl-test#")
SUITE = SHARED / "data" / "w3c-shacl"
TESTS = sorted(file for file in SUITE.rglob("*.ttl") if "sht:Validate" in file.read_text("utf-8"))

pytestmark = pytest.mark.filterwarnings("ignore:Parsing weird boolean")


def report_of(graph, report, messages):
    """The report with its results and their paths, and only the messages that the test states."""
    kept = rdflib.Graph()

    def copy(node):
        twin = rdflib.BNode()
        for property, value in graph.predicate_objects(node):
            if property == SH.resultMessage and value not in messages:
                continue
            if isinstance(value, rdflib.BNode):
                named = property in (SH.focusNode, SH.value, SH.sourceShape, SH.sourceConstraint)
                value = value if named else copy(value)
            kept.add((twin, property, value))
        return twin

    copy(report)
    return kept


def test_the_suite_is_whole(shared):
    assert sum("core" in file.relative_to(SUITE).parts for file in TESTS) == 98


@pytest.mark.parametrize("file", TESTS, ids=lambda file: file.relative_to(SUITE).as_posix())
def test_report_is_the_expected_one(file, cli, tmp_path, request):
    if file.stem == "shapesGraph-001":
        request.applymarker(pytest.mark.xfail(reason="pySHACL lacks the optional $shapesGraph"))
    manifest = to_graph(files.parse(file).triples)
    test = manifest.value(None, rdflib.RDF.type, SHT.Validate)
    action, expected = manifest.value(test, MF.action), manifest.value(test, MF.result)
    data, shapes = (
        Path(url2pathname(urlparse(manifest.value(action, role)).path))
        for role in (SHT.dataGraph, SHT.shapesGraph)
    )
    output = tmp_path / "report.ttl"
    outcome = cli("validate", "--data", data, "--shapes", shapes, "-o", output, status=None)
    if expected == SHT.Failure:
        assert outcome.status == 2
        return
    assert outcome.status in (0, 1), outcome.err
    assert outcome.status == (
        (expected, SH.result, None) in manifest
        and any(
            manifest.value(result, SH.resultSeverity) not in (SH.Warning, SH.Info)
            for result in manifest.objects(expected, SH.result)
        )
    )
    if "core" in file.relative_to(SUITE).parts:
        assert "slow road" not in outcome.err
    ours = to_graph(files.parse(output).triples)
    report = ours.value(None, rdflib.RDF.type, SH.ValidationReport)
    messages = set(manifest.objects(None, SH.resultMessage))
    assert isomorphic(report_of(ours, report, messages), report_of(manifest, expected, messages))
