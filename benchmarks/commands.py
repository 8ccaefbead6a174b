"""Every command on every form of project: as a process, from Python, and over HTTP.

The commands run in order on one results folder, so `validate` pays for reading, validating and
reasoning, and `run` only for what is still missing.
"""

from functools import partial
from urllib.parse import urlencode

from benchmarks.forms import FORMS, write_project
from benchmarks.sparql import median, served
from ontomine import Project

SIZES = (5_000, 200_000)
QUERY = "SELECT ?plan (COUNT(*) AS ?n) { ?s mine:has :Has0 ; :hasPlan ?plan } GROUP BY ?plan"
COMMANDS = {
    "inspect": {},
    "validate": {},
    "context": {},
    "mine": {},
    "recommend": {},
    "run": {},
    "explain": {"subscriber": "s7"},
    "evaluate": {},
    "query": {"query": QUERY},
    "reason": {},
    "guha": {"task": "task"},
    "lattice": {"attributes": "features"},
    "implications": {"attributes": "features"},
    "sequences": {"min_support": 0.01},
    "changes": {"before": "2025-01..2025-06", "after": "2025-07..2025-12", "min_support": 0.01},
    "ratings": {},
}


def run(bench):
    _timings(bench, _project(bench, "dense", 1_000))  # compiles the kernels
    for size in SIZES:
        found = {form: _timings(bench, _project(bench, form, size)) for form in FORMS}
        print(f"\n| {bench.size(size):,} subscribers | {' | '.join(found)} |")
        print("|---" * (1 + len(found)) + "|")
        for job in found["dense"]:
            bench.report(job, " | ".join(timings[job] for timings in found.values()))


def _project(bench, form, size):
    folder = bench.scratch / f"{form}-{bench.size(size)}-seed{bench.seed}"
    if not folder.exists():
        draft = bench.folder() / "project"
        write_project(draft, FORMS[form], bench.size(size), bench.seed)
        draft.rename(folder)
    return folder


def _timings(bench, folder):
    """Seconds as a process and, in brackets, from Python; milliseconds over HTTP."""
    results, project, found = bench.folder(), Project.open(folder, bench.folder()), {}
    for name, options in COMMANDS.items():
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
        process = bench.command(name, folder, *flags, results=results)
        call = bench.time(partial(getattr(project, name), **options))
        found[f"`{name}`"] = f"{process.seconds:.1f} ({call.seconds:.2f})"
    head = f"PREFIX : <{project.workspace().names.prefixes['']}> "
    requests = {
        "query": lambda _: "/sparql?" + urlencode({"query": head + QUERY}),
        "recommendations": lambda n: f"/api/subscribers/s{n}/recommendations",
        "explanation": lambda n: f"/api/subscribers/s{n}/explanation",
    }
    with served(folder, results) as port:
        for job, path in requests.items():
            found[f"HTTP {job}"] = f"{median(port, path, 5).seconds * 1000:.0f} ms"
    return found
