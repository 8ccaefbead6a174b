"""Writes GroupLens's MovieLens 100K as tables with headers: python prepare.py ML-100K [FOLDER]."""

import sys
from pathlib import Path

import pandas as pd

GENRES = [
    "Unknown", "Action", "Adventure", "Animation", "Children", "Comedy", "Crime", "Documentary",
    "Drama", "Fantasy", "FilmNoir", "Horror", "Musical", "Mystery", "Romance", "SciFi", "Thriller",
    "War", "Western",
]  # fmt: skip


def prepare(source: Path, folder: Path) -> None:
    def read(name: str, separator: str, columns: list[str]) -> pd.DataFrame:
        return pd.read_csv(source / name, sep=separator, names=columns, encoding="latin-1")

    films = read("u.item", "|", ["id", "name", "released", "video", "url", *GENRES])
    films["year"] = films["released"].str[-4:]
    films["type"] = ["|".join(g for g in GENRES[1:] if film[g]) for _, film in films.iterrows()]
    films[["id", "name", "year", "type"]].to_csv(folder / "films.csv", index=False)
    users = read("u.user", "|", ["user", "age", "gender", "occupation", "zip"]).drop(columns="zip")
    for name, table in (("u1.base", "ratings.csv"), ("u1.test", "test.csv")):
        ratings = read(name, "\t", ["user", "film", "rating", "time"])
        ratings.merge(users, how="left").to_csv(folder / table, index=False)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    prepare(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else Path(__file__).parent)
