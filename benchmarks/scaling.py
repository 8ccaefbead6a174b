"""The whole job from 1M to 10M subscribers, and run again."""

import sys
from importlib.util import find_spec

from benchmarks.harness import Timing
from benchmarks.rules import options, peer

SIZES = (1_000_000, 3_000_000, 10_000_000)


def run(bench):
    bench.command("run", bench.project(100_000))  # compiles the kernels
    _small(bench)
    theirs = peer(bench, bench.project(SIZES[0])) if find_spec("fim") else None
    for size in SIZES:
        project, results, rows = bench.project(size), bench.folder(), f"{bench.size(size):,}"
        for job, ours in {
            "The reference job": bench.command("mine", project, *options()),
            "`run`": bench.command("run", project, results=results),
        }.items():
            if theirs:
                bench.compare(f"{job}, {rows}", ours, "pyfim on 1M", theirs)
            else:
                bench.report(f"{job}, {rows}", ours)
        bench.report(f"`run` again, {rows}", bench.command("run", project, results=results))
        bench.clean()


def _small(bench):
    program, example = (sys.executable, "-m", "ontomine"), bench.folder()
    helps = [bench.process(*program, "--help").seconds for _ in range(5)]
    bench.report("`--help`", Timing(min(helps)))
    bench.process(*program, "example", example)
    runs = [bench.command("run", example) for _ in range(3)]
    bench.report("`run` on the example", min(runs, key=lambda timing: timing.seconds))
    cold = ("env", f"NUMBA_CACHE_DIR={bench.folder()}", *program, "run", example)
    bench.report("`run` on the example, compiling the kernels", bench.process(*cold))
