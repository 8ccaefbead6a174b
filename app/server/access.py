"""Who may ask: the Host header, other sites' pages, and the token."""

import base64
import ipaddress
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

TOKEN_VARIABLE = "ONTOMINE_TOKEN"
HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
Headers = dict[str, str]


def header_values(given: Iterable[tuple[bytes, bytes]]) -> Headers:
    """The values of a repeated header are joined, so two hosts or tokens are a wrong one."""
    found: Headers = {}
    for raw_name, raw_value in given:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        found[name] = f"{found[name]},{value}" if name in found else value
    return found


@lru_cache(16)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    token: str | None = None
    hosts: tuple[str, ...] | None = ()  # beside the loopback names; None is any
    origins: tuple[str, ...] = ()

    def refusal(self, headers: Headers) -> Response | None:
        if not self._knows(headers.get("host", "")):
            remedy = "Use localhost, or start it with --allow-host."
            return PlainTextResponse(f"The server does not go by that name. {remedy}\n", 403)
        if self._is_foreign(headers):
            remedy = "Start the server with --allow-origin."
            return PlainTextResponse(f"Pages of other sites may not ask. {remedy}\n", 403)
        if self.token and not secrets.compare_digest(_credential(headers), self.token.encode()):
            message = "Send the token as `Authorization: Bearer ...`, or as a Basic password.\n"
            return PlainTextResponse(message, 401, {"WWW-Authenticate": 'Basic realm="ontomine"'})
        return None

    def _knows(self, host: str) -> bool:
        """A page can point its own name at this machine, but cannot hide that name."""
        try:
            name = urlsplit("//" + host).hostname or ""
        except ValueError:
            return False
        return self.hosts is None or (
            "@" not in host and "," not in host and (is_loopback(name) or name in self.hosts)
        )

    def _is_foreign(self, headers: Headers) -> bool:
        if origin := headers.get("origin"):
            own = origin.partition("://")[2] == headers.get("host")
            return not (own or origin in self.origins)
        embedded = headers.get("sec-fetch-dest", "document") != "document"
        return embedded and headers.get("sec-fetch-site") in ("cross-site", "same-site")


def _credential(headers: Headers) -> bytes:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return given.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(given).partition(b":")[2]
    except ValueError:
        return b""


@dataclass(frozen=True)
class Guard:
    """Middleware in front of every route."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        refusal = self.access.refusal(header_values(scope["headers"]))
        await (refusal or self.app)(scope, receive, send_with_headers)
