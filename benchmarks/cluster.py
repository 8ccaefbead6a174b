"""Two Dask workers. Traffic and memory at two sizes give what each further subscriber costs."""

from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import Timing
from benchmarks.rules import options

SIZES = (1_000_000, 3_000_000)


def run(bench):
    if not find_spec("distributed"):
        bench.skip("On Dask", "needs the extra, dask")
        return
    bench.command("run", bench.project(100_000))  # compiles the kernels
    for job, arguments in {"The reference job": ("mine", *options()), "`run`": ("run",)}.items():
        small, large = (_on_workers(bench, size, arguments) for size in SIZES)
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
            reports = client.run(Path("/proc/self/status").read_text).values()
    peaks = [int(report.partition("VmHWM:")[2].split()[0]) * 1024 for report in reports]
    return Timing(timing.seconds, value=(moved, sum(peaks)))
