"""Association rules beside pyfim, and how well the filters recover planted rules."""

import gc
import json
import math
import sys
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ontomine import Project
from ontomine.base.terms import local_name
from ontomine.cases import bits
from ontomine.mining.rules import mine
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import Role

REFERENCE = {
    "min_support": 0.001, "min_confidence": 0.6, "max_length": 3,
    "premise": "behaviour", "conclusion": "offers,features,interests", "keep": "all",
}  # fmt: skip
WITHOUT_GROUPS = """SELECT ?subscriber ?attribute WHERE {
  ?subscriber mine:has ?attribute . ?attribute mine:role ?role FILTER (?role != mine:Group) }"""
# File, least support, least confidence, longest premise.
BASKET_JOBS = [
    ("chess", 0.6, 0.9, 36),
    ("chess", 0.7, 0.9, 36),
    ("chess", 0.1, 0.9, 3),
    ("retail", 0.001, 0.5, 3),
    ("retail", 0.0001, 0.5, 3),
]
ROWS, SHUFFLES = 1_000_000, 20


def run(bench):
    project = bench.project(ROWS)
    bench.command("mine", bench.project(100_000))  # compiles the kernels
    planted_rules(bench, project)
    bench.report(f"The default job, {bench.size(ROWS):,}", bench.command("mine", project))
    if not find_spec("fim"):
        bench.skip("Beside pyfim", "needs the peers")
        return
    basket_files(bench)
    for length in (3, 4):
        reference_job(bench, project, length)


def options(**changes):
    return [f"--{key.replace('_', '-')}={value}" for key, value in (REFERENCE | changes).items()]


def peer(bench, project, length=3):
    """pyfim on the exported context, as a whole process. The value is its rules."""
    baskets, items = project.with_suffix(".basket"), project.with_suffix(".items")
    if not items.exists():
        opened = Project.open(project, bench.folder())
        opened.context(query=WITHOUT_GROUPS).write(baskets)
        work = opened.workspace()
        behaviour = (a for a in work.signature.attributes if a.role is Role.BEHAVIOUR)
        items.write_text("\n".join(work.names.short(a.iri) for a in behaviour))
    out, script = bench.folder() / "rules.json", Path(__file__).with_name("pyfim_eclat.py")
    timing = bench.process(sys.executable, script, baskets, items, length, out)
    return replace(timing, value=json.loads(out.read_text()))


def reference_job(bench, project, length):
    theirs, results = peer(bench, project, length), bench.folder()
    ours = bench.command("mine", project, *options(max_length=length), results=results)
    table = Project.open(project, results).mine(**REFERENCE | {"max_length": length}).to_arrow()
    columns = table.select(["premise", "conclusion", "count", "premise_count"]).to_pydict().values()
    found = sorted([sorted(premise), *rest] for premise, *rest in zip(*columns, strict=True))
    assert found == sorted(theirs.value), "the rules differ from pyfim's"
    job = f"The reference job, {bench.size(ROWS):,}, premises up to {length}"
    bench.compare(f"{job}: {len(found):,} rules, as pyfim's", ours, "pyfim", theirs)


def planted_rules(bench, project):
    opened = Project.open(project, bench.folder())
    job = REFERENCE | {"keep": "significant"}
    table = opened.mine(**job).to_arrow()
    work, truth = opened.workspace(), json.loads((project / "truth.json").read_text())

    def key(rule):
        return frozenset(map(local_name, rule["premise"])), local_name(rule["conclusion"])

    least = MiningSettings(**job).least_count(work.context().size)
    planted = {key(rule) for rule in truth["planted"] if rule["count"] >= least}
    found = planted & set(map(key, table.select(["premise", "conclusion"]).to_pylist()))
    figure = f"{len(found)} of the {len(planted)} that reach the support, among {len(table)} rules"
    bench.report(f"Planted rules that are significant, {bench.size(ROWS):,}", figure)

    context = work.context()
    behaviour, empty = context.with_role(Role.BEHAVIOUR), 0
    for seed in range(SHUFFLES):
        blocks = context.blocks.derive(shuffled, behaviour, seed).persist()
        empty += not len(
            mine(replace(context, blocks=blocks), MiningSettings(**job), work.reasoner)
        )
    bench.report("Shuffles of offers across subscribers with no rule", f"{empty} of {SHUFFLES}")


def shuffled(block, behaviour, seed):
    """Each row keeps its offers, and gets the behaviour of another row."""
    order, true = np.random.default_rng(seed).permutation(len(block)), block.true.copy()
    true[behaviour] = bits.pack(bits.unpack(true[behaviour], len(block)).take(order, axis=1))
    return replace(block, true=true)


def basket_files(bench):
    """In process, from the file to all the rules in memory."""
    for name, support, confidence, length in BASKET_JOBS:
        job = f"{name}, support {support:.2%}, confidence {confidence:.0%}, premises up to {length}"
        path = bench.data and bench.data / "baskets" / f"{name}.dat"
        if not path or not path.exists():
            bench.skip(job, f"needs baskets/{name}.dat under --data")
            continue
        least = math.ceil(support * len(path.read_text().splitlines()))
        ours = bench.time(partial(our_rules, path, least, confidence, length), repeat=5)
        theirs = bench.time(partial(pyfim_rules, path, least, confidence, length), repeat=5)
        assert ours.value == theirs.value, "the number of rules differs from pyfim's"
        bench.compare(f"{job}: {ours.value:,} rules", ours, "pyfim", theirs)


def our_rules(path, least, confidence, length):
    settings = {"min_count": least, "min_confidence": confidence, "max_length": length}
    return len(Project().mine(input=path, keep="all", max_rules=10**7, **settings).to_arrow())


def pyfim_rules(path, least, confidence, length):
    import fim

    gc.disable()
    try:
        baskets = [line.split() for line in path.read_text().splitlines()]
        limits = {"supp": -least, "conf": 100 * confidence, "zmin": 2, "zmax": length + 1}
        return len(fim.eclat(baskets, target="r", mode="o", report="ab", **limits))
    finally:
        gc.enable()
