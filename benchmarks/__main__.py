"""Runs benchmarks, and prints their figures as Markdown tables."""

import argparse
import importlib
import os
import platform
from pathlib import Path

from benchmarks.harness import Bench


def topics() -> list[str]:
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [file.stem for file in files if "\ndef run(bench" in file.read_text("utf-8")]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"all by default: {', '.join(topics())}")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, help="a folder of public data sets")
    parser.add_argument("--generator", type=Path, help="another script that writes projects")
    scratch = Path(__file__).parent.parent / "build" / "benchmarks"
    parser.add_argument("--scratch", type=Path, default=scratch, help="for generated projects")
    options = vars(parser.parse_args())
    chosen = options.pop("topics") or topics()
    if unknown := set(chosen) - set(topics()):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    bench = Bench(**options)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for topic in chosen:
        print(f"\n## {topic}\n\n| Job | Figure |\n|---|---|", flush=True)
        try:
            importlib.import_module(f"benchmarks.{topic}").run(bench)
        finally:
            bench.clean()


main()
