"""Real servers on loopback, each in a process of its own."""

import logging
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
GRAPHS = "http://kasei.us/2009/09/sparql/data/data{}.rdf"


@contextmanager
def running(*arguments, token=None):
    """A client for the server that Python starts with these arguments."""
    paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
    environment = os.environ | {"PYTHONPATH": paths, "ONTOMINE_TOKEN": token or ""}
    command = [sys.executable, "-P", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            said = ""
            while not (address := re.search(r"Serving (\S+)", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            with httpx.Client(base_url=address[1], trust_env=False, timeout=60) as client:
                client.process = process
                yield client
        finally:
            process.terminate()
            said = process.communicate(timeout=30)[1]
    assert "Traceback" not in said, said


def serving(project, *options, token=None):
    return running("-m", "ontomine", "serve", project, "--port", 0, *options, token=token)


def serve_protocol_graphs(folder):
    """The W3C tests want three graphs by name, which no project has."""
    from ontomine.server import application, pool

    logging.basicConfig(level=logging.INFO)
    workers = pool.Pool(partial(_protocol_graphs, Path(folder)), int, 30)
    application.serve(application.listen("127.0.0.1", 0), workers, application.Access())


def _protocol_graphs(folder, file):
    from ontomine.base.terms import Names
    from ontomine.query.dataset import Dataset
    from ontomine.query.lookup import Served
    from ontomine.server.snapshot import Snapshot
    from ontomine.store import embedded, files

    store = embedded.Store()
    for number in (1, 2, 3):
        store.add(GRAPHS.format(number), files.parse(folder / f"data{number}.nt").triples)
    dataset = Dataset.without_subscribers(store, Names())
    return Snapshot(dataset, Served.of(dataset, file), None, None, "")
