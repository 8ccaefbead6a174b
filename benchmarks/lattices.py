"""Concepts beside pyfim's closed sets; the order and the basis; a project's lattice."""

from importlib.util import find_spec

import numpy as np

from ontomine import Project
from ontomine.cases import bits
from ontomine.cases.baskets import read_context
from ontomine.mining.fca.lattice import lattice
from ontomine.mining.fca.settings import LatticeSettings


def run(bench):
    project = bench.project(1_000_000)
    for command in ("lattice", "implications"):
        bench.command(command, bench.project(10_000), "--attributes", "features")  # compiles
        timing = bench.command(command, project, "--attributes", "features")
        bench.report(f"`{command}` over features, {bench.size(1_000_000):,} subscribers", timing)
    if bench.data is None or not (file := bench.data / "contexts" / "mushroom.cxt").exists():
        return bench.skip("Mushroom", "needs contexts/mushroom.cxt under --data")
    for job, command in (("order and stability", "lattice"), ("basis", "implications")):
        timing = bench.time(lambda name=command: getattr(Project(), name)(input=file).to_arrow(), 2)
        bench.report(f"Mushroom's {job}, {len(timing.value):,} rows", timing)
    if not find_spec("fim"):
        return bench.skip("Beside pyfim", "needs the peers")
    import fim

    context, settings = read_context(file), LatticeSettings(min_count=1, order=False)
    rows = [
        np.flatnonzero(r).tolist() for b in context.blocks for r in bits.unpack(b.true, len(b)).T
    ]
    ours = bench.time(lambda: lattice(context, settings), 5)
    peers = {
        name: bench.time(lambda f=name: getattr(fim, f)(rows, target="c", supp=-1, zmin=0), 3)
        for name in ("eclat", "fpgrowth")
    }
    best = min(peers, key=lambda name: peers[name].seconds)
    # pyfim leaves out the set that every row has.
    assert sorted(n for _, n in peers[best].value) == sorted(ours.value.counts[1:])
    return bench.compare("Mushroom's concepts", ours, f"pyfim's {best}", peers[best])
