"""JSON about one subscriber."""

from operator import methodcaller

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ontomine.base.errors import InputError, suggest
from ontomine.server.asking import ask


async def recommendations(request: Request) -> Response:
    k = _options(request, "k").get("k")
    if k is not None and not (k.isdecimal() and len(k) < 9 and int(k)):
        raise InputError(f"k has to be a whole number from 1 up, not '{k}'.")
    id = request.path_params["id"]
    found = await ask(request, methodcaller("recommendations", id))
    return JSONResponse({"subscriber": id, "recommendations": found[: int(k) if k else None]})


async def facts(request: Request) -> Response:
    _options(request)
    id = request.path_params["id"]
    return JSONResponse({"subscriber": id, **await ask(request, methodcaller("facts", id))})


async def explanation(request: Request) -> Response:
    options, id = _options(request, "offer", "attribute"), request.path_params["id"]
    found = await ask(request, methodcaller("explanation", id, options))
    return JSONResponse({"subscriber": id, **options, "explanation": found})


def _options(request: Request, *known: str) -> dict[str, str]:
    for name in request.query_params:
        if name not in known:
            remedy = suggest(name, known) or (f" Use {' or '.join(known)}." if known else "")
            raise InputError(f"The parameter '{name}' is unknown.{remedy}")
    return dict(request.query_params)


ROUTES = [
    Route("/api/subscribers/{id:path}/facts", facts),
    Route("/api/subscribers/{id:path}/recommendations", recommendations),
    Route("/api/subscribers/{id:path}/explanation", explanation),
]
