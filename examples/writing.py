"""Write an example project into a folder."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from pydantic import Field

from ontomine.base.errors import InputError, as_input_errors
from ontomine.base.progress import track
from ontomine.base.settings import Count, Settings
from ontomine.base.text import listed
from ontomine.examples import paper_turtle
from ontomine.examples.lark import LARK, SHOP, with_mistakes
from ontomine.examples.market import BATCH, Batch, Market
from ontomine.examples.paper import PaperOperator

HERE = Path(__file__).parent
PROJECT_FILE = "ontomine.toml"
USUAL_SUBSCRIBERS = {"small": 3_000, "paper": 100_000}
MOST_IN_CSV = 50_000


class _Request(Settings):
    subscribers: Count | None
    size: Literal["small", "paper"]
    seed: Annotated[int, Field(ge=0)]


def write_example(
    folder: str | Path, subscribers: int | None = None, size: str = "small", seed: int = 1
) -> list[Path]:
    """The files written: all of them, or none if one is there already."""
    _Request.parse({"subscribers": subscribers, "size": size, "seed": seed})
    folder, subscribers = Path(folder), subscribers or USUAL_SUBSCRIBERS[size]
    suffix = ".csv" if size == "small" and subscribers <= MOST_IN_CSV else ".parquet"
    write, extra = (_small, f"events{suffix}") if size == "small" else (_paper, "truth.json")
    names = ["ontology.ttl", "shapes.ttl", f"subscribers{suffix}", extra, PROJECT_FILE]
    with as_input_errors():
        _refuse_to_overwrite(folder, names)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as draft:
            write(Path(draft), suffix, subscribers, seed)
            _refuse_to_overwrite(folder, names)
            return [Path(draft, name).rename(folder / name) for name in names]


def _refuse_to_overwrite(folder: Path, names: list[str]) -> None:
    if folder.is_file():
        raise InputError("This is a file. Name a folder for the example.", folder)
    if taken := [name for name in names if os.path.lexists(folder / name)]:
        raise InputError(f"The example would overwrite {listed(taken)}. Name a new folder.", folder)


def _small(folder: Path, suffix: str, subscribers: int, seed: int) -> None:
    _copy_project("operator", folder, suffix)
    tables = map(LARK.table, _batches(LARK, subscribers, seed))
    write_tables(folder / f"subscribers{suffix}", chain([with_mistakes(next(tables))], tables))
    write_tables(folder / f"events{suffix}", SHOP.tables(subscribers, seed))


def _paper(folder: Path, suffix: str, subscribers: int, seed: int) -> None:
    operator = PaperOperator(seed)
    market = operator.market
    _copy_project(
        "paper-size", folder, suffix, paper_turtle.axioms(operator), paper_turtle.shapes(operator)
    )
    counts = [Counter[str]() for _ in market.habits]

    def tallied(batch: Batch) -> pa.Table:
        for habit, tally in zip(market.habits, counts, strict=True):
            premise = habit.applies(batch.usage)
            both = premise & market.has(habit.feature, batch)
            tally.update(premise_count=int(premise.sum()), count=int(both.sum()))
        return market.table(batch)

    write_tables(folder / f"subscribers{suffix}", map(tallied, _batches(market, subscribers, seed)))
    planted = [
        {"premise": [band.name for band in habit.premise], "conclusion": habit.feature, **tally}
        for habit, tally in zip(market.habits, counts, strict=True)
    ]
    truth = {"subscribers": subscribers, "seed": seed, "planted": planted}
    (folder / "truth.json").write_text(json.dumps(truth, indent=1) + "\n", "utf-8")


def _batches(market: Market, subscribers: int, seed: int) -> Iterable[Batch]:
    return track(market.batches(subscribers, seed), "Drawing subscribers", -(-subscribers // BATCH))


def _copy_project(
    source: str, folder: Path, suffix: str, axioms: Iterable[str] = (), shapes: Iterable[str] = ()
) -> None:
    for name, lines in (("ontology.ttl", axioms), ("shapes.ttl", shapes)):
        text = (HERE / source / name).read_text("utf-8") + "".join(f"{line}\n" for line in lines)
        (folder / name).write_text(text, "utf-8")
    project = (HERE / source / PROJECT_FILE).read_text("utf-8")
    (folder / PROJECT_FILE).write_text(project.replace('.csv"', f'{suffix}"'), "utf-8")


def write_tables(path: Path, tables: Iterator[pa.Table]) -> None:
    """Generated tables, one after another, as Parquet or as CSV with no need of quotes."""
    first = next(tables)
    if path.suffix == ".parquet":
        with pq.ParquetWriter(path, first.schema) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
        return
    plain = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        file.write(",".join(first.column_names).encode() + b"\n")
        for table in chain([first], tables):
            flat = pa.table(list(map(_flat, table.columns)), table.column_names)
            pyarrow.csv.write_csv(flat, file, plain)


def _flat(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join(column, "|") if pa.types.is_list(column.type) else column
