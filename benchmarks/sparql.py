"""Served queries beside Oxigraph's own server on the exported graph, and edited context queries."""

import csv
import http.client
import io
import re
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.harness import Bench, Timing
from ontomine.project import Project

REPEAT = 30
CLIENTS = 20
Paths = Callable[[int], str]  # of a job's nth request


def run(bench: Bench) -> None:
    _served(bench, 1_000_000, with_peer=False)
    _served(bench, 20_000, with_peer=True)  # few enough for the peer to load
    _contexts(bench, 1_000_000)


def _served(bench: Bench, subscribers: int, with_peer: bool) -> None:
    folder, results, size = bench.project(subscribers), bench.folder(), bench.size(subscribers)
    project = Project.open(folder, results)
    jobs = _jobs(project, size)
    with served(folder, results) as port:
        ours = {job: median(port, path, _repeat(job)) for job, path in jobs.items()}
        api = median(port, lambda n: f"/api/subscribers/{_id(size, -n)}/recommendations")
        bench.report(f"Served, {size:,} subscribers: recommendations as JSON", api)
        bench.report(f"Served, {size:,} subscribers: {CLIENTS} clients", _crowd(port, jobs))
    theirs = _peer(bench, project, jobs) if with_peer else {}
    for job, timing in ours.items():
        title = f"Served, {size:,} subscribers: {job}"
        if job not in theirs:
            bench.report(title, timing)
            continue
        if timing.value != theirs[job].value:
            raise RuntimeError(f"{job}: the answers differ.")
        bench.compare(title, timing, "Oxigraph", theirs[job])


@contextmanager
def served(folder: Path, results: Path) -> Iterator[int]:
    """The port of `ontomine serve`."""
    command = [sys.executable, "-m", "ontomine", "serve", folder, "--results", results, "--port=0"]
    with _server(command, r"Serving http://\S+:(\d+)") as ready:
        yield int(ready[1])


def _jobs(project: Project, size: int) -> dict[str, Paths]:
    prefixes = project.workspace().names.prefixes
    head = "".join(f"PREFIX {prefix}: <{prefixes[prefix]}> " for prefix in ("", "mine"))
    project.mine()
    rules = "?rule a mine:Rule ; mine:conclusion ?conclusion ; mine:premiseCount ?n"
    widest = project.query(query=f"SELECT * {{ {rules} }} ORDER BY DESC(?n) ?rule LIMIT 1")
    conclusion, _, rule = widest.to_pandas().iloc[0]
    premise = project.query(query=f"SELECT ?p {{ <{rule}> mine:premise ?p }}").to_pandas().p
    lacking = f"FILTER NOT EXISTS {{ ?s mine:has {conclusion} }}"
    missing = f"<{rule}> mine:premise ?p FILTER NOT EXISTS {{ ?s mine:has ?p }}"
    count = "SELECT (COUNT(*) AS ?n)"
    queries = {
        "one subscriber's facts": "SELECT * { :sN ?p ?o }",
        "one subscriber's recommendations": "SELECT * { :sN mine:recommended ?o }",
        "the widest rule's audience, by its attributes": (
            f"{count} {{ ?s mine:has {', '.join(premise)} {lacking} }}"
        ),
        "the widest rule's audience, by its IRI": (
            f"{count} {{ ?s a :Subscriber FILTER NOT EXISTS {{ {missing} }} {lacking} }}"
        ),
        "holders of each plan": f"{count} ?p {{ ?s :hasPlan ?p }} GROUP BY ?p",
    }
    return {job: partial(_path, head + query, size) for job, query in queries.items()}


def _repeat(job: str) -> int:
    """Look-ups are so short that a few would all fall within one disturbance."""
    return 30 * REPEAT if job.startswith("one subscriber") else REPEAT


def _path(query: str, size: int, number: int) -> str:
    return "/sparql?" + urlencode({"query": query.replace(":sN", ":" + _id(size, number))})


def _id(size: int, number: int) -> str:
    """Each request asks about another subscriber."""
    return f"s{1 + number * 104_729 % (size - 1)}"


def median(port: int, path: Paths, repeat: int = REPEAT, at: str = "/sparql") -> Timing:
    """Over one connection. The value is the last answer's rows."""
    seconds = []
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
        for number in range(repeat):
            start = time.perf_counter()
            connection.request(
                "GET", path(number).replace("/sparql", at, 1), headers={"Accept": "text/csv"}
            )
            response = connection.getresponse()
            body = response.read()
            seconds.append(time.perf_counter() - start)
            if response.status != 200:
                raise RuntimeError(f"{response.status}: {body.decode()}")
    return Timing(statistics.median(seconds), value=sorted(csv.reader(io.StringIO(body.decode()))))


def _crowd(port: int, jobs: dict[str, Paths]) -> str:
    """Any error ends the benchmark."""
    paths, start = list(jobs.values()), time.perf_counter()

    def client(first: int) -> Timing:
        return median(port, lambda n: paths[(first + n) % len(paths)](first * REPEAT + n), 10)

    with ThreadPoolExecutor(CLIENTS) as threads:
        requests = 10 * len(list(threads.map(client, range(CLIENTS))))
    return f"{requests} mixed requests in {time.perf_counter() - start:.3g} s, with no error"


def _peer(bench: Bench, project: Project, jobs: dict[str, Paths]) -> dict[str, Timing]:
    program = shutil.which("oxigraph", path=Path(sys.executable).parent) or shutil.which("oxigraph")
    if program is None:
        bench.skip("Served, beside Oxigraph", "needs the oxigraph package")
        return {}
    graph, location = bench.folder() / "graph.nq", bench.folder()
    export = bench.time(lambda: project.export().write(graph))
    bench.report(f"Export, {graph.stat().st_size >> 20:,} MB of N-Quads", export)
    bench.process(program, "load", "--location", location, "--file", graph)
    bench.process(program, "optimize", "--location", location)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--location", location, "--bind", f"127.0.0.1:{port}", "--union-default-graph"]
    with _server([program, "serve-read-only", *options], "Listening"):
        return {job: median(port, path, _repeat(job), "/query") for job, path in jobs.items()}


@contextmanager
def _server(command: Sequence[object], ready: str) -> Iterator[re.Match[str]]:
    """Waits for the line that says that it is ready."""
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            for line in process.stderr or ():
                said += line
                if found := re.search(ready, line):
                    yield found
                    return
            raise RuntimeError(f"{command} did not start:\n{said}")
        finally:
            process.terminate()


def _contexts(bench: Bench, subscribers: int) -> None:
    work = Project.open(bench.project(subscribers), bench.folder()).workspace()
    context = work.context()
    common = context.attributes[
        max(context.with_role(context.attributes[0].role), key=context.counts.item)
    ]
    number = min(work.source.properties & work.ontology.data_properties)
    for job, choice in {
        "by class": f"?subscriber a <{common.iri}>",
        "by value": f"?subscriber <{number}> ?n FILTER(?n > 0)",
        "by role": "FILTER(?role != mine:Offer)",
    }.items():
        where = f"?subscriber mine:has ?attribute . ?attribute mine:role ?role . {choice}"
        query = f"SELECT ?subscriber ?attribute {{ {where} }}"
        timing = bench.time(partial(work.context, query))
        bench.report(f"Context query {job}, {context.size:,} subscribers", timing)
