"""The query operation of the SPARQL 1.1 Protocol (https://www.w3.org/TR/sparql11-protocol/)."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

import pyoxigraph as ox
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from ontomine.base.errors import InputError
from ontomine.query.algebra import Scope
from ontomine.query.answers import Bounded
from ontomine.query.lookup import Lookups
from ontomine.server.asking import ask
from ontomine.server.errors import NotAcceptableError
from ontomine.server.negotiation import GRAPH_FORMATS, RESULT_FORMATS, negotiate

if TYPE_CHECKING:
    from ontomine.server.snapshot import Snapshot

MAX_REQUEST = 4 << 20
MAX_RESPONSE = 256 << 20
_FORM, _DIRECT = "application/x-www-form-urlencoded", "application/sparql-query"
_NO_GRAPH = ("", "urn:x-rdflib:default")  # rdflib sends its own name for the default graph
_READ_ONLY = "This server is read-only: it answers queries, and takes no updates."


async def sparql(request: Request) -> Response:
    try:
        given = await _parameters(request)
    except UnicodeDecodeError:
        raise InputError("The request is not UTF-8. Send it as UTF-8.") from None
    accept, endpoint = ",".join(request.headers.getlist("accept")), _endpoint(request)
    if "update" in given:
        raise HTTPException(403, _READ_ONLY)
    if request.method != "POST" and not given:
        found = await ask(request, partial(_description, endpoint, accept))
    elif len(given.get("query", ())) == 1:
        text, scope = given["query"][0], _scope(given)
        quick = None if scope else looked_up(request.app.state.pool.lookups, text, accept)
        found = quick or await ask(request, partial(_answer, text, scope, endpoint, accept))
    else:
        raise InputError("Send exactly one `query` parameter.")
    return Response(found[0], media_type=found[1], headers={"Vary": "Accept"})


def looked_up(lookups: Lookups, text: str, accept: str) -> tuple[bytes, str] | None:
    """The answer and its media type, if the query needs no worker."""
    try:
        media_type, format = negotiate(accept, False)
    except NotAcceptableError:
        return None
    body = lookups.answer(text, format)
    return None if body is None else (body, media_type)


async def _parameters(request: Request) -> dict[str, list[str]]:
    encoded, queries = request.scope["query_string"], []
    if request.method == "POST":
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type == "application/sparql-update":
            raise HTTPException(403, _READ_ONLY)
        if media_type not in (_FORM, _DIRECT):
            raise HTTPException(415, f"Send the query as {_DIRECT} or {_FORM}.")
        body = await _body(request)
        if media_type == _FORM:
            encoded += b"&" + body
        else:
            queries.append(body.decode("utf-8-sig"))
    given = parse_qs(encoded.decode(), keep_blank_values=True, errors="strict")
    return given | {"query": given.get("query", []) + queries} if queries else given


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST:
            raise HTTPException(413, f"A request can have {MAX_REQUEST >> 20} MB. Split the query.")
    return bytes(body)


def _endpoint(request: Request) -> str:
    host = request.headers.get("host", "localhost")
    return _iri(f"{request.scope['scheme']}://{host}{request.scope['path']}")[1:-1]


def _scope(given: dict[str, list[str]]) -> Scope | None:
    default, named = (
        tuple(_iri(name) for name in given.get(f"{kind}-graph-uri", ()) if name not in _NO_GRAPH)
        for kind in ("default", "named")
    )
    return Scope(default, named) if default or named else None


def _iri(text: str) -> str:
    try:
        return str(ox.NamedNode(text))
    except ValueError as error:
        raise InputError(f"'{text}' is not an IRI: {error}.") from None


def _answer(
    text: str, scope: Scope | None, base: str, accept: str, snapshot: Snapshot
) -> tuple[bytes, str]:
    dataset = snapshot.dataset
    query = dataset.parse(text, scope, base)
    media_type, format = negotiate(accept, query.form in ("CONSTRUCT", "DESCRIBE"))
    dataset.query(query).write(body := Bounded(MAX_RESPONSE), format, dict(dataset.names.prefixes))
    return body.getvalue(), media_type


def _description(endpoint: str, accept: str, snapshot: Snapshot) -> tuple[bytes, str]:
    """https://www.w3.org/TR/sparql11-service-description/"""
    media_type, format = negotiate(accept, is_graph=True)
    formats = dict.fromkeys([*RESULT_FORMATS.values(), *GRAPH_FORMATS.values()])
    graphs = (f"[ a sd:NamedGraph ; sd:name <{name}> ]" for name in snapshot.dataset.graphs())
    prefixes = {"sd": "http://www.w3.org/ns/sparql-service-description#"}
    turtle = f"""PREFIX sd: <{prefixes["sd"]}>
        [] a sd:Service ; sd:endpoint <{endpoint}> ;
            sd:supportedLanguage sd:SPARQL11Query ; sd:feature sd:UnionDefaultGraph ;
            sd:resultFormat {", ".join(f"<{each.iri}>" for each in formats)} ;
            sd:defaultDataset [
                a sd:Dataset ; sd:defaultGraph [ a sd:Graph ] ; sd:namedGraph {", ".join(graphs)}
            ] ."""
    triples = ox.parse(turtle, ox.RdfFormat.TURTLE)
    return ox.serialize(triples, format=format, prefixes=prefixes) or b"", media_type
