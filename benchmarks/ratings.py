"""Ratings in context against myFM: errors and time, and growth with the number of ratings.

--data names a folder with ml-100k/ (GroupLens's files) and depaul-movie/ratings.txt. myFM needs
setuptools<80, so MYFM_PYTHON may name the Python of another environment.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Bench, Timing
from benchmarks.rating_data import CONTEXT, generated
from ontomine import Project

HERE = Path(__file__).parent
MYFM_PYTHON = os.environ.get("MYFM_PYTHON", sys.executable)
DEPAUL = {"when": ["Time"], "where": ["Location"], "who": ["Companion"]}
SPLITS = 5


def run(bench: Bench) -> None:
    for effect in ("taste", "none"):  # the first also compiles the kernels
        ratings = generated(bench.size(100_000), 1_000, 1_000, effect, bench.seed)
        folder = _project(bench, ratings, CONTEXT, bench.seed)
        bench.command("ratings", folder, "--predict", folder / "test.csv", "--samples", 1)
        job = f"{len(ratings):,} generated ratings, effect of context: {effect}"
        _compare(bench, job, folder, 10, ["subscriber", "item", "day", "company", "weather"])
    _movielens(bench)
    _depaul(bench)
    for size in map(bench.size, (200_000, 2_000_000)):
        ratings = generated(size, size // 50 + 1, size // 200 + 1, "taste", bench.seed)
        folder = _project(bench, ratings, CONTEXT, bench.seed)
        timing = bench.command("ratings", folder, "--predict", folder / "test.csv")
        bench.report(f"{size:,} ratings: learn from 70%, predict the rest", timing)


def _movielens(bench: Bench) -> None:
    if bench.data is None or not (bench.data / "ml-100k").is_dir():
        return bench.skip("MovieLens 100K", "needs ml-100k under --data")
    folder, example = bench.folder(), HERE.parent / "examples" / "movielens"
    for name in ("ontology.ttl", "ontomine.toml"):
        shutil.copy(example / name, folder)
    bench.process(sys.executable, example / "prepare.py", bench.data / "ml-100k", folder)
    genres = pd.read_csv(folder / "films.csv").rename(columns={"id": "film"})[["film", "type"]]
    for table in (folder / "ratings.csv", folder / "test.csv"):
        pd.read_csv(table).merge(genres, how="left").to_csv(table, index=False)
    columns = ["user", "film", "age", "gender", "occupation", "type", "time"]
    _compare(bench, "MovieLens 100K u1, the example", folder, 10, columns)
    keys = 'source = "ratings.csv"\nsubscriber = "user"\nitem = "film"\nrating = "rating"\n'
    (folder / "ontomine.toml").write_text(f"[events]\n{keys}")
    return _compare(bench, "MovieLens 100K u1, ids alone", folder, 10, ["user", "film"])


def _depaul(bench: Bench) -> None:
    if bench.data is None or not (file := bench.data / "depaul-movie" / "ratings.txt").exists():
        return bench.skip("DePaulMovie", "needs depaul-movie under --data")
    ratings = pd.read_csv(file, keep_default_na=False)
    ratings = ratings.rename(columns={"userid": "subscriber", "itemid": "item"})
    columns = ["subscriber", "item", "Time", "Location", "Companion"]
    for seed in range(bench.seed, bench.seed + SPLITS):
        folder = _project(bench, ratings, DEPAUL, seed)
        _compare(bench, f"DePaulMovie, 70/30 split {seed}", folder, 32, columns)
    return None


def _project(bench: Bench, ratings: pd.DataFrame, context: dict, seed: int) -> Path:
    folder, test = bench.folder(), ratings.sample(frac=0.3, random_state=seed)
    ratings.drop(test.index).to_csv(folder / "ratings.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    lines = ["[events]", 'source = "ratings.csv"', 'rating = "rating"', "[events.context]"]
    lines += [f"{question} = {json.dumps(columns)}" for question, columns in context.items()]
    (folder / "ontomine.toml").write_text("\n".join(lines))
    return folder


def _compare(bench: Bench, job: str, folder: Path, rank: int, columns: Sequence[str]) -> None:
    """From files to predictions, without the start of Python and its imports."""
    test = folder / "test.csv"
    ours = bench.time(lambda: Project.open(folder, bench.folder()).ratings(predict=test), repeat=2)
    errors = ours.value.to_pandas()["prediction"] - pd.read_csv(test)["rating"]
    job += f": RMSE {np.sqrt((errors**2).mean()):.4f}"
    if subprocess.run([MYFM_PYTHON, "-c", "import myfm"], capture_output=True).returncode:
        return bench.report(job, f"{ours}; myFM is not installed")
    program = MYFM_PYTHON, HERE / "myfm_ratings.py"
    printed = bench.process(*program, folder / "ratings.csv", test, rank, *columns).value
    rmse, seconds = map(float, printed.splitlines()[-1].split())
    return bench.compare(job, ours, f"myFM (rank {rank}, RMSE {rmse:.4f})", Timing(seconds))
