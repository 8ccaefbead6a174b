"""The query tests of the W3C suite. A read-only server has to refuse all of its updates."""

import io

import rdflib
from rdflib.query import Result

from tests.server.running import running

MF = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = rdflib.Namespace("http://www.w3.org/2011/http#")
CNT = rdflib.Namespace("http://www.w3.org/2011/content#")


def send(client, manifest, request):
    value, body = manifest.value, manifest.value(request, HT.body)
    listed = value(request, HT.headers)
    headers = {
        str(value(header, HT.fieldName)): str(value(header, HT.fieldValue))
        for header in (manifest.items(listed) if listed else ())
    }
    content = body and str(value(body, CNT.chars)).encode(value(body, CNT.characterEncoding))
    path = value(request, HT.absolutePath).replace("/sparql/", "/sparql")
    return client.request(
        str(value(request, HT.methodName)), path, headers=headers, content=content
    )


def check(response, manifest, expected):
    statuses = {str(status)[-3] for status in manifest.objects(expected, MF.expectedStatus)}
    assert str(response.status_code)[0] in statuses, response.text
    media_type = response.headers["content-type"].partition(";")[0]
    format = str(manifest.value(expected, MF.expectedFormat))
    if format == "RDF":
        rdflib.Graph().parse(data=response.content, format=media_type)
    elif format in ("boolean", "tabular"):
        result = Result.parse(io.BytesIO(response.content), content_type=media_type)
        assert result.type == ("ASK" if format == "boolean" else "SELECT")
        if (truth := manifest.value(expected, MF.expectedBoolean)) is not None:
            assert result.askAnswer == truth.toPython()


def test_the_w3c_protocol_suite(shared):
    folder = shared / "data" / "w3c-sparql-protocol" / "protocol"
    manifest = rdflib.Graph().parse(folder / "manifest.ttl")
    program = "import sys, tests.server.running as r; r.serve_protocol_graphs(sys.argv[1])"
    passed = 0
    with running("-c", program, folder) as client:
        for test in manifest.items(next(manifest.objects(None, MF.entries))):
            request, *_ = manifest.items(
                manifest.value(manifest.value(test, MF.action), HT.requests)
            )
            response = send(client, manifest, request)
            if "update" in test.fragment:
                assert response.is_client_error, test
            else:
                check(response, manifest, manifest.value(request, HT.resp))
                passed += 1
    assert passed == 20
