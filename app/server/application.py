"""The routes, and the server that listens for them."""

import asyncio
import os
import socket
from contextlib import suppress
from operator import attrgetter

import uvicorn
import uvloop
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from ontomine.base.errors import InputError, OntomineError
from ontomine.base.progress import log
from ontomine.server import api, protocol
from ontomine.server.access import TOKEN_VARIABLE, Access, Guard, is_loopback
from ontomine.server.asking import ask
from ontomine.server.connection import Connection
from ontomine.server.errors import STATUS
from ontomine.server.pool import Pool

SHORTEST_TOKEN = 16


def routes() -> list[BaseRoute]:
    return [
        Route("/sparql", protocol.sparql, methods=["GET", "POST"]),
        Route("/sparql/", protocol.sparql, methods=["GET", "POST"]),
        *api.ROUTES,
        Route("/", _workbench),
    ]


async def _workbench(request: Request) -> Response:
    headers = {"X-Frame-Options": "DENY", "Referrer-Policy": "same-origin"}
    return HTMLResponse(await ask(request, attrgetter("page")), headers=headers)


def application(pool: Pool, access: Access) -> Starlette:
    cors = Middleware(
        CORSMiddleware,
        allow_origins=access.origins,
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
    )
    app = Starlette(
        routes=routes(),
        middleware=[*([cors] if access.origins else []), Middleware(Guard, access)],
        exception_handlers=dict.fromkeys([OntomineError, HTTPException], _refusal),
    )
    app.state.pool, app.state.access = pool, access
    return app


async def _refusal(request: Request, error: Exception) -> Response:
    status, message, headers = STATUS.get(type(error), 400), str(error), None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    return PlainTextResponse(message + "\n", status, headers)


def access_for(host: str, allow_host: str | None, allow_origin: str | None) -> Access:
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    if (token or not is_loopback(host)) and len(token or "") < SHORTEST_TOKEN:
        reason = "The token is too short" if token else f"Other machines can reach '{host}'"
        raise InputError(
            f"{reason}. Set {TOKEN_VARIABLE} to a secret of at least {SHORTEST_TOKEN} characters, "
            "which clients then send."
        )
    hosts, origins = (
        tuple(name.rstrip("/") for name in (names or "").lower().replace(",", " ").split())
        for names in (allow_host, allow_origin)
    )
    for origin in origins:
        if "://" not in origin or "*" in origin or origin.count("/") > 2:
            raise InputError(f"'{origin}' is not an origin. Write one as https://example.org.")
    return Access(token, hosts if hosts or is_loopback(host) else None, origins)


def listen(host: str, port: int) -> socket.socket:
    """Before loading, so that a port in use is reported at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError, TypeError) as error:
        message = f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        raise InputError(message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(listener: socket.socket, pool: Pool, access: Access) -> None:
    """Until interrupted."""
    with suppress(RuntimeError):  # there is no loop, as there should not be
        asyncio.get_running_loop()
        listener.close()
        raise InputError("A notebook cannot wait for the server. Run `ontomine serve` beside it.")
    host, port = listener.getsockname()[:2]
    config = uvicorn.Config(
        application(pool, access),
        http=Connection,
        access_log=False,
        lifespan="off",
        ws="none",
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=2,
    )

    async def run() -> None:
        async with pool:
            name = f"[{host}]" if ":" in host else host
            log.info(f"Serving http://{name}:{port}/ with SPARQL at /sparql. Ctrl-C stops it.")
            await uvicorn.Server(config).serve([listener])

    with listener, suppress(KeyboardInterrupt):
        uvloop.run(run())
