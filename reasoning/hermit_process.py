"""Runs owlready2's copy of HermiT, on many ontologies for each start of Java."""

import re
import shutil
import subprocess
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ontomine.base.errors import InputError, LimitError
from ontomine.ontology.axioms import THING, Axiom, SubPropertyOf
from ontomine.ontology.walk import entities
from ontomine.reasoning.hermit_input import Input, refusal
from ontomine.store import files

_FILES_A_START = 100
_CONSISTENT = "is satisfiable."  # HermiT's first line for each ontology
_RELATION = re.compile(r"(SubClassOf|EquivalentClasses)\( <(.*)> \)")


class Hierarchy:
    """The class hierarchy in HermiT's output."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._parents: dict[str, list[str]] = defaultdict(list)
        for found in filter(None, map(_RELATION.match, lines)):
            first, *others = found[2].split("> <")
            self._parents[first] += others
            for other in others if found[1] == "EquivalentClasses" else ():
                self._parents[other].append(first)

    def above(self, name: str) -> set[str]:
        found, pending = {name, THING}, [name, THING]
        while pending:
            new = set(self._parents[pending.pop()]) - found
            found |= new
            pending += new
        return found


GIVEN_UP = Hierarchy(())


def available() -> bool:
    import owlready2

    return shutil.which(owlready2.JAVA_EXE) is not None


def classify(
    inputs: Iterable[Input], hierarchies: bool = True, patience: float | None = None
) -> Iterator[Hierarchy | None]:
    """The hierarchy of each ontology; None if it is inconsistent, GIVEN_UP after `patience` s."""
    if not available():
        raise InputError("HermiT needs Java. Install a Java runtime, and put `java` on the PATH.")
    waiting = iter(inputs)
    while True:
        with TemporaryDirectory(prefix="ontomine-") as folder:
            jobs = []
            for number, given in enumerate(islice(waiting, _FILES_A_START)):
                path = Path(folder, f"{number}.nt")
                files.write(path, given.triples, {})
                jobs.append((path, Input(given.ontology, [])))
            if not jobs:
                return
            while jobs:  # an inconsistent ontology ends the process
                for hierarchy in _run(list(jobs), hierarchies, patience):
                    del jobs[0]
                    yield hierarchy


def _run(
    jobs: Sequence[tuple[Path, Input]], hierarchies: bool, patience: float | None
) -> Iterator[Hierarchy | None]:
    """The answers for the first jobs, at least one."""
    from owlready2 import JAVA_EXE, reasoning

    command = [
        JAVA_EXE, f"-Xmx{reasoning.JAVA_MEMORY}M", "-Xss16M", "-XX:+UseSerialGC",
        "-Dfile.encoding=UTF-8", "-cp", reasoning._HERMIT_CLASSPATH,
        "org.semanticweb.HermiT.cli.CommandLine", "-v", "-k", *(["-c"] if hierarchies else []),
        *(path.as_uri() for path, _ in jobs),
    ]  # fmt: skip
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        late = threading.Event()
        watch = threading.Timer(0, late.set)

        def give_up() -> None:
            late.set()
            process.kill()

        try:
            lines: list[str] = []
            done = 0
            for line in process.stdout or ():
                if line.startswith("Processing "):
                    watch.cancel()
                    if done:
                        yield _answer(lines, jobs[done - 1][1])
                    if patience:
                        (watch := threading.Timer(patience, give_up)).start()
                    lines, done = [], done + 1
                lines.append(line)
            failed = process.wait() != 0
            yield GIVEN_UP if late.is_set() else _answer(lines, jobs[max(done - 1, 0)][1], failed)
        finally:
            watch.cancel()
            process.kill()


def _answer(lines: list[str], given: Input, failed: bool = False) -> Hierarchy | None:
    output = "".join(lines)
    if _CONSISTENT in output and not failed:
        return Hierarchy(lines)
    if "InconsistentOntologyException" in output or "is not satisfiable." in output:
        return None
    if "OutOfMemoryError" in output:
        raise LimitError("HermiT ran out of memory. Rewrite the axioms that `inspect` lists.")
    if "Processing " not in output:
        said = " ".join(output.split())[:300].rstrip(".")
        raise InputError(f"Java could not start HermiT: {said}. Check the Java installation.")
    found = re.search(r"(?:Exception|Error|pear-shaped): (.*?)(?:\n\tat |\Z)", output, re.DOTALL)
    reason = " ".join((found[1] if found else output[-300:]).split())[:500].rstrip(".")
    raise refusal(reason or "Java stopped", _blamed(reason, given), given.ontology)


def _blamed(reason: str, given: Input) -> list[Axiom]:
    """The axioms that name the most of what HermiT's complaint names."""
    named = set(re.findall(r"\w+:[^\s<>'\"()]+", reason))
    if "not regular" in reason:
        chains = (a for a in given.ontology.axioms if isinstance(a, SubPropertyOf))
        return [axiom for axiom in chains if len(axiom.chain) > 1]
    scores = [(len(named.intersection(entities(a))), a) for a in given.ontology.axioms]
    best = max((score for score, _ in scores), default=0)
    return [axiom for score, axiom in scores if score == best > 0]
