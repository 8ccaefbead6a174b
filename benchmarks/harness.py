"""What every benchmark uses: projects of a given size, timers, and a table of ratios."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A process inherits its parent's peak memory, so a small one starts it.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, ended, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - start, usage.ru_maxrss, end="")
sys.exit(os.waitstatus_to_exitcode(ended))
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float | None = None  # the peak, known only for a whole process
    value: Any = None

    def __str__(self) -> str:
        memory = "" if self.megabytes is None else f", {self.megabytes:,.0f} MB"
        return f"{self.seconds:.3g} s{memory}"


@dataclass
class Bench:
    scratch: Path  # generated projects stay here between runs
    scale: float = 1  # multiplies every size
    data: Path | None = None  # public data sets, one a folder; jobs that need one skip without it
    generator: Path | None = None  # a script that writes projects, in place of our generator
    seed: int = 1

    def size(self, rows: int) -> int:
        return max(1, round(rows * self.scale))

    def project(self, subscribers: int) -> Path:
        """A project of the paper's size with `size(subscribers)` rows in subscribers.parquet."""
        rows = self.size(subscribers)
        origin = self.generator.stem if self.generator else "paper"
        folder = self.scratch / f"{origin}-{rows}-seed{self.seed}"
        if not folder.exists():
            draft = self.folder() / "project"
            options = [draft, "--subscribers", rows, "--seed", self.seed]
            if self.generator:
                self.process(sys.executable, self.generator, *options)
            else:
                self.process(sys.executable, "-m", "ontomine", "example", *options, "--size=paper")
            draft.rename(folder)
        return folder

    def folder(self) -> Path:
        """An empty folder, which is deleted when the benchmark ends."""
        (self.scratch / f"temporary-{os.getpid()}").mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self.scratch / f"temporary-{os.getpid()}"))

    def clean(self) -> None:
        shutil.rmtree(self.scratch / f"temporary-{os.getpid()}", ignore_errors=True)

    def time(self, work: Callable[[], Any], repeat: int = 1) -> Timing:
        """The quickest of `repeat` calls in this process."""
        timings = []
        for _ in range(repeat):
            start = time.perf_counter()
            value = work()
            timings.append(Timing(time.perf_counter() - start, value=value))
        return min(timings, key=lambda timing: timing.seconds)

    def process(self, *arguments: object, status: int = 0) -> Timing:
        """A whole process. The value is what it printed."""
        measured = [sys.executable, "-S", "-c", _MEASURE, *map(str, arguments)]
        done = subprocess.run(measured, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        printed, _, figures = done.stdout.rpartition("\n")
        if done.returncode != status:
            raise RuntimeError(f"{arguments} ended with {done.returncode}:\n{printed}")
        seconds, kilobytes = map(float, figures.split())
        return Timing(seconds, kilobytes / 1024, printed)

    def command(self, *arguments: object, results: Path | None = None, status: int = 0) -> Timing:
        """An ontomine command as a whole process; without `results`, it finds none saved."""
        program = (sys.executable, "-m", "ontomine")
        return self.process(
            *program, *arguments, "--results", results or self.folder(), status=status
        )

    def compare(self, job: str, ours: Timing, peer: str, theirs: Timing) -> None:
        self.report(job, f"{ours}; {peer} {theirs}; {theirs.seconds / ours.seconds:.3g}× as fast")

    def report(self, job: str, figure: object) -> None:
        print(f"| {job} | {figure} |", flush=True)

    def skip(self, job: str, reason: str) -> None:
        self.report(job, f"skipped: {reason}")
