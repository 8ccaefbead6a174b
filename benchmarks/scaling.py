"""The whole job from 1M to 10M subscribers, run again, and on two Dask workers."""

import resource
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
    if not find_spec("distributed"):
        return bench.skip("On Dask", "needs the extra, dask")
    return _cluster(bench)


def _small(bench):
    program, example = (sys.executable, "-m", "ontomine"), bench.folder()
    helps = [bench.process(*program, "--help").seconds for _ in range(5)]
    bench.report("`--help`", Timing(min(helps)))
    bench.process(*program, "example", example)
    runs = [bench.command("run", example) for _ in range(3)]
    bench.report("`run` on the example", min(runs, key=lambda timing: timing.seconds))
    cold = ("env", f"NUMBA_CACHE_DIR={bench.folder()}", *program, "run", example)
    bench.report("`run` on the example, compiling the kernels", bench.process(*cold))


def _cluster(bench):
    """Traffic and memory at two sizes give what each further subscriber costs."""
    for job, arguments in {"The reference job": ("mine", *options()), "`run`": ("run",)}.items():
        small, large = (_on_workers(bench, size, arguments) for size in SIZES[:2])
        more = bench.size(SIZES[1]) - bench.size(SIZES[0])
        moved, held = ((b - a) / more for a, b in zip(small.value, large.value, strict=True))
        bench.report(
            f"{job} on two workers, {bench.size(SIZES[1]):,}",
            f"{large.seconds:.3g} s; {large.value[0] / 2**20:,.0f} MB moved, and "
            f"{large.value[1] / 2**20:,.0f} MB in both workers; each further subscriber moves "
            f"{moved:.0f} bytes and takes {held:.0f}",
        )


def _on_workers(bench, size, arguments):
    import psutil
    from distributed import Client, LocalCluster

    project = bench.project(size)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        before = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
        address = cluster.scheduler_address
        timing = bench.command(arguments[0], project, *arguments[1:], "--scheduler", address)
        moved = psutil.net_io_counters(pernic=True)["lo"].bytes_sent - before
        with Client(cluster) as client:
            peaks = client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)
    return Timing(timing.seconds, value=(moved, sum(peaks.values())))
