"""JSON about one subscriber."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ontomine.base.errors import InputError, suggest
from ontomine.server.asking import ask

if TYPE_CHECKING:
    from ontomine.server.snapshot import Snapshot


async def recommendations(request: Request) -> Response:
    k = _options(request, "k").get("k")
    if k is not None and not (k.isdecimal() and len(k) < 9 and int(k)):
        raise InputError(f"k has to be a whole number from 1 up, not '{k}'.")
    id = request.path_params["id"]
    found = await ask(request, partial(_recommendations, id))
    return JSONResponse({"subscriber": id, "recommendations": found[: int(k) if k else None]})


async def explanation(request: Request) -> Response:
    options, id = _options(request, "offer", "attribute"), request.path_params["id"]
    found = await ask(request, partial(_explanation, id, options))
    return JSONResponse({"subscriber": id, **options, **found})


def _options(request: Request, *known: str) -> dict[str, str]:
    for name in request.query_params:
        if name not in known:
            remedy = suggest(name, known) or f" Use {' or '.join(known)}."
            raise InputError(f"The parameter '{name}' is unknown.{remedy}")
    return dict(request.query_params)


def _recommendations(id: str, snapshot: Snapshot) -> list[dict[str, Any]]:
    return snapshot.recommendations(id)


def _explanation(id: str, options: dict[str, str], snapshot: Snapshot) -> dict[str, Any]:
    snapshot.locate(id)
    result = snapshot.commands["explain"](snapshot.work, subscriber=id, **options)
    return {"explanation": "".join(result.pieces())}


ROUTES = [
    Route("/api/subscribers/{id:path}/recommendations", recommendations),
    Route("/api/subscribers/{id:path}/explanation", explanation),
]
