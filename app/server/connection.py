"""uvicorn's quick HTTP parser, with a short way for look-ups and the checks that it lacks."""

import re
from binascii import a2b_qp

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ontomine.server.access import HEADERS, header_values
from ontomine.server.protocol import MAX_REQUEST, looked_up

_UPGRADE = re.compile(rb"\r\nupgrade:[^\r]*", re.IGNORECASE)
_ONE_QUERY = re.compile(rb"/sparql\?query=((?:[\w.~*+:/?$-]++|%[0-7][0-9A-Fa-f])++)")
_AS_QUOTED_PRINTABLE = bytes.maketrans(b"%+", b"= ")  # which is decoded in C
_NOT_PLAIN = frozenset(["origin", "content-length", "transfer-encoding", "upgrade"])
_OK = b"HTTP/1.1 200 OK\r\ncontent-type: %b\r\ncontent-length: %d\r\n%b\r\n%b"
_HEADERS = b"".join(b"%b: %b\r\n" % header for header in HEADERS)


class Connection(HttpToolsProtocol):
    received = 0  # bytes of the request being read
    answered = False  # the short way

    def data_received(self, data: bytes | memoryview) -> None:
        if not self.received:
            # Java's client offers HTTP/2 in this header, and the parser would drop the body.
            head, end, body = bytes(data).partition(b"\r\n\r\n")
            data = _UPGRADE.sub(b"", head) + end + body
        self.received += len(data)
        if self.received > 2 * MAX_REQUEST:  # the parser would hold headers of any length
            self.transport.close()
        else:
            super().data_received(data)

    def on_headers_complete(self) -> None:
        response = self._look_up()
        self.answered = response is not None
        if response is None:
            self._unset_keepalive_if_required()  # which a look-up in the same packet has set
            super().on_headers_complete()
        else:
            self.transport.write(response)
            self.on_response_complete()

    def on_message_complete(self) -> None:
        self.received = 0
        if not self.answered:
            super().on_message_complete()

    def _look_up(self) -> bytes | None:
        """The application's way costs more than a look-up does. All refusals are left to it."""
        parser, query = self.parser, _ONE_QUERY.fullmatch(self.url)
        if not query or (parser.get_method(), parser.get_http_version()) != (b"GET", "1.1"):
            return None
        is_busy = self.flow.write_paused or (self.cycle and not self.cycle.response_complete)
        if is_busy or not parser.should_keep_alive():
            return None
        headers, state = header_values(self.headers), self.config.app.state  # type: ignore[union-attr]  # it is our Starlette
        if not _NOT_PLAIN.isdisjoint(headers) or state.access.refusal(headers):
            return None
        text = a2b_qp(query[1].translate(_AS_QUOTED_PRINTABLE)).decode()
        if not (found := looked_up(state.pool.lookups, text, headers.get("accept", ""))):
            return None
        body, media_type = found
        charset = "; charset=utf-8" if media_type.startswith("text/") else ""
        return _OK % ((media_type + charset).encode(), len(body), _HEADERS, body)
