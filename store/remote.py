"""A SPARQL 1.1 Protocol endpoint: https://www.w3.org/TR/sparql11-protocol/."""

import base64
import mmap
import os
import re
import shutil
import ssl
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.client import HTTPException, IncompleteRead
from itertools import count
from typing import IO, Any
from urllib import request as http
from urllib.error import HTTPError
from urllib.parse import quote, urljoin, urlsplit

import pyoxigraph as ox
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from ontomine.base.errors import InputError
from ontomine.base.progress import log
from ontomine.base.text import printable
from ontomine.store.remote_settings import PASSWORD, TOKEN, USER, StoreSettings

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0  # seconds between attempts
_PASSING = (408, 429, 502, 503, 504)
_DEADLOCK = "Virtuoso 40001"
_REMEDIES = {
    401: f"Check {USER} and {PASSWORD}, or {TOKEN}. They go only to the host of the [store].",
    403: "Check the account's permissions.",
    404: "Check the path, such as /query, /update or /sparql.",
    405: "Check that this is the address of a SPARQL endpoint.",
}
_FORMATS = {"json": ox.QueryResultsFormat.JSON, "xml": ox.QueryResultsFormat.XML}
# A transaction, not a commit a row; and joins as written, as a new graph misleads its planner.
_VIRTUOSO_UPDATE = 'DEFINE sql:log-enable 1 DEFINE sql:select-option "order"\n'
_VIRTUOSO_BLANK = re.compile(rb'"bnode",\s*"value":\s*"nodeID(://)')


@dataclass(frozen=True)
class Credentials:
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    token: str = field(default="", repr=False)

    @staticmethod
    def from_environment() -> "Credentials":
        user, password, token = (os.environ.get(name, "") for name in (USER, PASSWORD, TOKEN))
        if bool(user) != bool(password) or (user and token):
            raise InputError(f"Set both {USER} and {PASSWORD}, or else {TOKEN} alone.")
        if not re.fullmatch(r"[!-~]*", token := token.strip()):
            raise InputError(f"{TOKEN} has a space or a letter beyond ASCII. Give the token alone.")
        return Credentials(user, password, token)

    def hidden_in(self, text: str) -> str:
        """A server may repeat a request's headers in its error page."""
        basic = self.user and base64.b64encode(f"{self.user}:{self.password}".encode()).decode()
        for secret in filter(None, (basic, self.token, self.password, quote(self.password))):
            text = text.replace(secret, "***")
        return text


class _NoRedirects(http.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        """urllib would send the Authorization header to any host, and the POST as an empty GET."""


def shown(url: str) -> str:
    """For messages: without a user or parameters, which may hold a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


@dataclass
class Endpoint:
    settings: StoreSettings
    credentials: Credentials = Credentials()
    is_virtuoso: bool = False  # known from the first answer on

    @property
    def place(self) -> str:
        return shown(self.settings.query)

    def select(self, query: str) -> Iterator[ox.QuerySolution]:
        """The rows that the server gave, which a cap may have cut without a word."""
        with tempfile.TemporaryFile() as file:
            headers = self._exchange(self.settings.query, query, file)
            if headers.get("X-SQL-State"):
                remedy = "Raise MaxQueryExecutionTime on the server."
                raise InputError(f"The store gave up with a partial answer. {remedy}", self.place)
            kind = headers.get_content_type()
            format = _FORMATS.get(re.split("[/+]", kind)[-1])
            if format is None or "html" in kind or not file.tell():
                what = "a web page" if "html" in kind else kind if file.tell() else "empty"
                remedy = "Check that this is the address for queries, and that it needs no login."
                raise InputError(f"The answer is {what}, not SPARQL results. {remedy}", self.place)
            if self.is_virtuoso:
                _mend_blank_labels(file)
            file.seek(0)
            try:
                rows = ox.parse_query_results(file, format)
                if not isinstance(rows, ox.QuerySolutions):
                    raise SyntaxError("a Boolean in place of rows")
                yield from rows
            except SyntaxError as error:
                problem = f"The answer is not valid SPARQL results: {self._quoted(error.msg)}."
                raise InputError(f"{problem} Check the address and data.", self.place) from None

    def count(self, where: str, dataset: str = "") -> int:
        rows = list(self.select(f"SELECT (COUNT(*) AS ?n) {dataset} WHERE {{ {where} }}"))
        number = getattr(rows[0]["n"], "value", "") if len(rows) == 1 else ""
        if not number.isdecimal():
            raise InputError("The store cannot COUNT. It has to support SPARQL 1.1.", self.place)
        return int(number)

    def update(self, text: str) -> None:
        """It may be sent twice, so it has to be idempotent. Any 2xx answer is success."""
        assert self.settings.update
        pragma = _VIRTUOSO_UPDATE if self.is_virtuoso else ""
        with tempfile.TemporaryFile() as file:
            self._exchange(self.settings.update, text, file, pragma)

    def _exchange(self, url: str, text: str, file: IO[bytes], pragma: str = "") -> Message:
        for attempt in count():
            pause = FIRST_PAUSE * 2**attempt
            try:
                return self._send(url, text, file, pragma)
            except HTTPError as error:
                problem, passing = self._refusal(error, url)
                asked = error.headers.get("Retry-After", "")
                pause = int(asked) if asked.isdecimal() else pause
            except (OSError, HTTPException, ValueError) as error:
                problem, passing = self._failure(getattr(error, "reason", error))
            if not passing or attempt == self.settings.retries:
                break
            log.info(f"{shown(url)}: {problem.partition('. ')[0]}. Trying again.")
            time.sleep(min(pause, LONGEST_PAUSE))
        raise InputError(problem + (f" Tried {attempt + 1} times." if attempt else ""), shown(url))

    def _send(self, url: str, text: str, file: IO[bytes], pragma: str) -> Message:
        user, password = self.credentials.user, self.credentials.password
        client = SPARQLWrapper(
            quote(url, safe="%/:?=&#[]+@,;"), returnFormat=JSON, agent="ontomine"
        )
        client.setMethod(POST)
        client.setOnlyConneg(True)
        client.setQuery(text)
        client.queryString = pragma + text  # afterwards, or the form would not be recognised
        handlers: list[Any] = [_NoRedirects]
        if self.credentials.token:
            client.addCustomHttpHeader("Authorization", f"Bearer {self.credentials.token}")
        elif user and self.settings.authentication == "basic":
            client.setCredentials(user, password)
        elif user:
            passwords = http.HTTPPasswordMgrWithDefaultRealm()
            passwords.add_password(None, client.endpoint, user, password)
            handlers.append(http.HTTPDigestAuthHandler(passwords))
        # Its own query() goes through the process's shared opener, which follows redirects.
        request = client._createRequest()
        file.seek(0)
        file.truncate()
        with http.build_opener(*handlers).open(request, timeout=self.settings.timeout) as answer:
            shutil.copyfileobj(answer, file)
            if answer.length:
                raise IncompleteRead(b"", answer.length)
            headers: Message = answer.headers
        file.flush()
        self.is_virtuoso = self.is_virtuoso or headers.get("Server", "").startswith("Virtuoso")
        return headers

    def _refusal(self, error: HTTPError, url: str) -> tuple[str, bool]:
        """What to say, and whether another attempt may succeed."""
        headers = error.headers
        if 300 <= error.code < 400:
            target = self._quoted(re.split("[?#;]", headers.get("Location", ""))[0])
            target = re.sub("//.*@", "//", urljoin(url, target) if target[:1] == "/" else target)
            return f"It redirects to {target}. If you trust that address, name it instead.", False
        try:
            with error:
                body = error.read(1 << 16).decode(errors="replace")
        except (OSError, HTTPException):
            body = ""
        said = "" if "html" in headers.get_content_type() else self._quoted(body)
        remedy = _REMEDIES.get(error.code, "See the store's log.")
        # Virtuoso gives no challenge to a request that has Basic credentials.
        challenge = headers.get("WWW-Authenticate") or headers.get("Server", "")
        digest = error.code == 401 and challenge.lower().startswith(("digest", "virtuoso"))
        if digest and self.settings.authentication != "digest":
            remedy = f'Set authentication = "digest" under [store], with {USER} and {PASSWORD}.'
        problem = f"The store answered HTTP {error.code}" + (f" ({said})" if said else "")
        return f"{problem}. {remedy}", error.code in _PASSING or _DEADLOCK in said

    def _failure(self, reason: object) -> tuple[str, bool]:
        if isinstance(reason, TimeoutError):
            silence = f"The store was silent for {self.settings.timeout:g} s."
            return f"{silence} Raise timeout under [store].", True
        if isinstance(reason, ssl.SSLError):
            remedy = "Check the scheme, or name your authority's certificate in SSL_CERT_FILE."
            return f"TLS failed ({self._quoted(str(reason))}). {remedy}", False
        problem = f"The connection failed ({self._quoted(str(reason))})."
        return f"{problem} Check the address, and that the store runs.", True

    def _quoted(self, text: str) -> str:
        first = self.credentials.hidden_in(text).strip().partition("\n")[0]
        return printable(first.strip()[:200]).rstrip(".")


def _mend_blank_labels(file: IO[bytes]) -> None:
    """Virtuoso's `nodeID://b1` is no valid label."""
    with mmap.mmap(file.fileno(), 0) as content:
        for start in [found.start(1) for found in _VIRTUOSO_BLANK.finditer(content)]:
            content[start : start + 3] = b"___"
