"""Damaged files give a result or a message, and never a traceback.

FUZZ_ROUNDS=2000 runs for longer.
"""

import os
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest

from ontomine import OntomineError, Project
from ontomine.examples.writing import write_example
from ontomine.store import files

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 12))
CONSTRUCTS = Path(__file__).parent.parent / "ontology" / "every_construct"
SPLINTERS = [
    *(bytes([sign]) for sign in b"\"'<>()[]{},;:|.#&\\\n\r\t -0\x00\xff"),
    *(b"-1", b"1e999", b"NaN", b"9" * 30, b"null", b"owl:Nothing", b"rdf:nil", b"\xef\xbb\xbf"),
]
QUERY = b"""SELECT ?plan (AVG(?gb) AS ?mean) { ?s :hasPlan ?plan ; :dataGb ?gb .
OPTIONAL { ?s :hasService/a ?kind } FILTER (?gb > 2.5) } GROUP BY ?plan ORDER BY DESC(?mean)"""
PLAIN = {
    "shop.basket": b'tea,milk\n"a,b",milk\n\ntea\n',
    "shop.cxt": b"B\n\n2\n3\n\none\ntwo\na\nb\nc\nX.X\n.XX\n",
    "visits.txt": b"1 2 -1 3 -1 -2\n2 -1 3 4 -1 -2\n",
    "question.rq": QUERY,
}
COMMANDS = {
    "ontomine.toml": lambda project, _: project.validate(),
    "ontology.ttl": lambda project, _: project.validate(),
    "shapes.ttl": lambda project, _: project.validate(),
    "events.csv": lambda project, _: project.sequences(min_support=0.2),
    "question.rq": lambda project, file: project.query(query=file),
    "shop.basket": lambda project, file: project.mine(input=file, keep="all"),
    "shop.cxt": lambda project, file: project.lattice(input=file),
    "visits.txt": lambda project, file: project.sequences(input=file, min_count=1),
    **{
        f"subscribers.{extension}": lambda project, _: project.validate()
        for extension in ("csv", "csv.gz", "jsonl", "parquet", "xlsx", "nt")
    },
    **{
        file.name: lambda project, file: project.inspect(ontology=file)
        for file in CONSTRUCTS.iterdir()
    },
}


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, 1, 5, 40])
        patch = rng.choice([b"", rng.choice(SPLINTERS), content[other : other + 30]])
        content = content[:start] + patch + content[end:]
    return content[: rng.randrange(len(content) + 1)] if rng.random() < 0.1 else content


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    write_example(folder, 20)
    shutil.copytree(CONSTRUCTS, folder, dirs_exist_ok=True)
    for name, content in PLAIN.items():
        (folder / name).write_bytes(content)
    frame = pd.read_csv(folder / "subscribers.csv")
    frame.to_csv(
        folder / "subscribers.csv.gz", index=False, compression={"method": "gzip", "mtime": 0}
    )
    frame.to_json(folder / "subscribers.jsonl", orient="records", lines=True)
    frame.to_parquet(folder / "subscribers.parquet")
    frame.to_excel(folder / "subscribers.xlsx", index=False)
    files.write(
        folder / "subscribers.nt", Project.open(folder).workspace().source.cases[0].triples(), {}
    )
    return folder


@pytest.mark.parametrize("name", COMMANDS)
def test_a_damaged_file_gives_no_traceback(samples, tmp_path, name):
    folder = Path(shutil.copytree(samples, tmp_path / "project"))
    if name.startswith("subscribers."):
        settings = folder / "ontomine.toml"
        settings.write_text(settings.read_text().replace("subscribers.csv", name))
    whole = (folder / name).read_bytes()
    assert COMMANDS[name](Project.open(folder), folder / name) is not None
    for seed in range(ROUNDS):
        (folder / name).write_bytes(damaged(whole, random.Random(f"{name} {seed}")))
        try:
            "".join(COMMANDS[name](Project.open(folder), folder / name).pieces())
        except OntomineError as error:
            assert error.message
        except Exception as error:
            error.add_note(f"Round {seed}, in {folder / name}")
            raise
