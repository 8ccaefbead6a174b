"""Reading subscribers: each format beside pandas, and the reference job from CSV and Parquet."""

import shutil
import sys
import tomllib
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.rules import options
from ontomine.cases.baskets import read_context
from ontomine.cases.ids import first_repeat, numbered_ids
from ontomine.cases.settings import SubscriberSettings
from ontomine.cases.sources import open_subscribers
from ontomine.ontology.loading import load
from ontomine.ontology.reading import read_ontology
from ontomine.store import files


def run(bench):
    project, copy = bench.project(1_000_000), bench.folder()
    rows, parquet = bench.size(1_000_000), project / "subscribers.parquet"
    _copy_with_csv(project, copy)
    _formats(bench, project, copy)

    bench.command("mine", bench.project(1_000), *options())  # compiles the kernels
    from_parquet, from_csv = (bench.command("mine", p, *options()) for p in (project, copy))
    ratio = f"{from_csv.seconds / from_parquet.seconds:.3g}× the time"
    bench.report(
        f"Reference job, {rows:,} rows", f"CSV {from_csv}; Parquet {from_parquet}; {ratio}"
    )
    drafted = bench.process(
        sys.executable, "-m", "ontomine", "init", bench.folder(), "--from", parquet
    )
    bench.report(f"init from {rows:,} rows", drafted)

    count = bench.size(10_000_000)
    ids = [numbered_ids(first, min(2**17, count - first)) for first in range(0, count, 2**17)]
    ours = bench.time(lambda: first_repeat(ids), 2)
    theirs = bench.time(lambda: pc.count_distinct(pa.chunked_array(ids)))
    bench.compare(f"Duplicates among {count:,} ids", ours, "Arrow count_distinct", theirs)

    if bench.data is None:
        return bench.skip("Baskets as a context", "needs the public data")
    timing = bench.time(lambda: read_context(bench.data / "baskets" / "retail.dat"), 2)
    return bench.report("Baskets as a context: retail, 88,162 × 16,470", timing)


def _copy_with_csv(project, copy):
    for file in project.glob("*.ttl"):
        shutil.copy(file, copy)
    text = (project / "ontomine.toml").read_text("utf-8")
    (copy / "ontomine.toml").write_text(text.replace("subscribers.parquet", "subscribers.csv"))
    with (copy / "subscribers.csv").open("wb") as file:
        for n, batch in enumerate(pq.ParquetFile(project / "subscribers.parquet").iter_batches()):
            options = pyarrow.csv.WriteOptions(include_header=n == 0, quoting_style="none")
            pyarrow.csv.write_csv(_flat(batch), file, options)


def _flat(batch):
    def flat(column):
        if not pa.types.is_list(column.type):
            return column
        return pc.binary_join(column.cast(pa.list_(pa.string())), "|")

    return pa.table(list(map(flat, batch.columns)), batch.schema.names)


def _formats(bench, project, copy):
    stated = tomllib.loads((project / "ontomine.toml").read_text("utf-8"))
    loaded = load([project / name for name in stated["ontology"]])
    ontology = read_ontology(loaded.triples, loaded.prefixes | stated.get("prefixes", {}))
    source = partial(open_subscribers, SubscriberSettings.parse(stated["subscribers"]), ontology)

    first = source(project).cases[0]
    first = first.select(np.arange(len(first)) < bench.size(20_000))
    files.write(copy / "subscribers.nt", first.triples(), {})
    batch = next(pq.ParquetFile(project / "subscribers.parquet").iter_batches(len(first)))
    batch.to_pandas().to_json(copy / "subscribers.jsonl", orient="records", lines=True)
    peers = {
        project / "subscribers.parquet": ("pandas", pd.read_parquet),
        copy / "subscribers.csv": ("pandas", pd.read_csv),
        copy / "subscribers.jsonl": ("pandas", partial(pd.read_json, lines=True)),
        copy / "subscribers.nt": (
            "Oxigraph, parsing alone,",
            lambda p: sum(1 for _ in files.stream(p)),
        ),
    }
    for path, (peer, read) in peers.items():
        ours = bench.time(lambda path=path: sum(source(project, path).cases.map(len)), 2)
        theirs = bench.time(lambda path=path, read=read: read(path) is None)
        bench.compare(f"Read {ours.value:,} subscribers from {path.suffix}", ours, peer, theirs)
