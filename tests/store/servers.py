"""Triple stores on loopback: two real ones, and one whose faults a test chooses."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs
from urllib.request import Request, urlopen

import pyoxigraph as ox
import pytest

from ontomine.store.remote import Endpoint
from ontomine.store.remote_settings import StoreSettings

ROW_CAP = 10_000
VIRTUOSO = """[Database]
DatabaseFile = v.db
ErrorLogFile = v.log
LockFile = v.lck
TransactionFile = v.trx
xa_persistent_file = v.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = t.db
TransactionFile = t.trx
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
DirsAllowed = .
NumberOfBuffers = 10000
DefaultIsolation = 4
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 5
[SPARQL]
ResultSetMaxRows = {cap}
"""
JSON = "application/sparql-results+json"


@dataclass
class Server:
    query: str
    update: str
    load: object = None  # (Turtle, graph), by the server's own loader

    def endpoint(self, **settings):
        return Endpoint(StoreSettings(query=self.query, update=self.update, **settings))

    def section(self, **settings):
        return {"query": self.query, "update": self.update, **settings}

    def rows(self, query):
        return [
            tuple(term.value for term in row) for row in self.endpoint(retries=10).select(query)
        ]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    return found or pytest.skip(f"needs the program {name}")


@contextmanager
def running(command, folder, ready):
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 180
        while ready not in (said := (folder / "log").read_text()):
            assert process.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.05)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def oxigraph(folder):
    address = f"127.0.0.1:{free_port()}"

    def load(turtle, graph=None):
        url = f"http://{address}/store?" + (f"graph={graph}" if graph else "default")
        urlopen(Request(url, turtle.encode(), {"Content-Type": "text/turtle"})).close()

    command = [program("oxigraph"), "serve", "--location", "data", "--bind", address]
    with running(command, folder, "Listening"):
        yield Server(f"http://{address}/query", f"http://{address}/update", load)


@contextmanager
def virtuoso(folder):
    server, client, sql, http = program("virtuoso-t"), program("isql-vt"), free_port(), free_port()
    (folder / "v.ini").write_text(VIRTUOSO.format(sql=sql, http=http, cap=ROW_CAP))

    def execute(statements):
        command = [client, f"127.0.0.1:{sql}", "dba", "dba", f"exec={statements}"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "Error" not in done.stdout + done.stderr, done

    def load(turtle, graph="urn:test:unnamed"):
        (folder / "load.ttl").write_text(turtle, "utf-8")
        execute(f"DB.DBA.TTLP(file_to_string_output('load.ttl'), '', '{graph}');")

    with running([server, "+foreground", "+configfile", "v.ini"], folder, "Server online at"):
        execute(
            "GRANT SPARQL_UPDATE TO \"SPARQL\"; DB.DBA.RDF_DEFAULT_USER_PERMS_SET('nobody', 7);"
        )
        execute("USER_CREATE('miner', 'open-sesame'); GRANT SPARQL_UPDATE TO \"miner\";")
        url = f"http://127.0.0.1:{http}/sparql"
        yield Server(url, url, load)


class Faulty(Server):
    """`fault(text, answer)` gives (status, headers, body), or None to hang up.

    `answer()` runs the request and gives the right response.
    """

    def __init__(self, url):
        super().__init__(url, url, self._load)
        self.store, self.requests, self.union = ox.Store(), [], False
        self.fault = lambda text, answer: answer()

    def _load(self, turtle, graph=None):
        self.store.load(turtle, ox.RdfFormat.TURTLE, to_graph=graph and ox.NamedNode(graph))

    def answer(self, form):
        if "update" in form:
            self.store.update(form["update"][0])
            return 204, {}, b""
        text = form["query"][0]
        rows = self.store.query(text, use_default_graph_as_union=self.union and "FROM" not in text)
        return 200, {"Content-Type": JSON}, rows.serialize(format=ox.QueryResultsFormat.JSON)


@contextmanager
def faulty():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
            text = "".join(form.get("query", []) + form.get("update", []))
            server.requests.append((text, self.headers))
            if response := server.fault(text, lambda: server.answer(form)):
                status, headers, body = response
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        server = Faulty(f"http://127.0.0.1:{listener.server_port}/sparql")
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            listener.shutdown()
