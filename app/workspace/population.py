"""Each partition of subscribers is read, validated and reasoned about once, and saved as bits."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ontomine.base.digest import digest
from ontomine.base.partitions import Partitions
from ontomine.cases import bits
from ontomine.cases.bits import Bits, Mask
from ontomine.cases.context import Block, Context, kept_cases
from ontomine.cases.fingerprint import MODULUS, fingerprint
from ontomine.cases.records import Cases
from ontomine.cases.sources import Source
from ontomine.ontology.signature import Attribute
from ontomine.reasoning.reasoner import Reasoner
from ontomine.shapes.report import Part, Report, summarise
from ontomine.shapes.validator import Validator


@dataclass(frozen=True)
class Population:
    context: Context  # every class and attribute, of the subscribers that were not set aside
    report: Report


@dataclass(frozen=True)
class Examined:
    block: Block
    ids: pa.Array  # of all rows, kept or not
    kept: Mask
    part: Part
    fingerprint: int


def examine(cases: Cases, validator: Validator, reasoner: Reasoner) -> Examined:
    checked, entailed = validator.check(cases), reasoner.entail(cases)
    findings = [*cases.findings, *checked.findings, *entailed.findings]
    kept = np.ones(len(cases), np.bool_)
    for finding in findings:
        if finding.cause.severity == "Violation":
            kept[finding.rows] = False
    block = Block(cases.ids, entailed.true, entailed.unknown).select(kept)
    part = summarise(cases, findings, checked.focus_counts)
    return Examined(block, cases.ids, kept, part, fingerprint(cases))


def save(source: Source, validator: Validator, reasoner: Reasoner, folder: Path) -> None:
    examined = source.cases.derive(examine, validator, reasoner)
    numbered = Partitions(
        [partial(_save, load, folder, n) for n, load in enumerate(examined.loaders)]
    )
    saved = list(numbered.map(lambda result: result, doing="Validating and reasoning"))
    source.check_ids([ids for ids, _ in saved])
    (folder / "population.json").write_text(json.dumps([facts for _, facts in saved]), "utf-8")


def _save(load: Callable[[], Examined], folder: Path, number: int) -> tuple[pa.Array, Any]:
    examined = load()
    block, stem = examined.block, folder / f"{number:05}"
    rows = pa.record_batch([examined.ids], ["id"])
    with pa.ipc.new_file(str(stem.with_suffix(".ids")), rows.schema) as file:
        file.write_batch(rows)
    unknown = np.array([*block.unknown.values()], np.uint64)
    for suffix, columns in (
        (".true", block.true), (".unknown", unknown), (".kept", bits.pack(examined.kept)),
    ):  # fmt: skip
        stem.with_suffix(suffix).write_bytes(pa.compress(columns.reshape(-1).view(np.uint8), "lz4"))
    examined.part.save(stem.with_suffix(".report"))
    facts = {"kept": len(block), "unknown": list(block.unknown), "sum": examined.fingerprint}
    return examined.ids, facts


def load(source: Source, attributes: tuple[Attribute, ...], folder: Path) -> Population:
    saved = json.loads((folder / "population.json").read_text("utf-8"))
    stems = [folder / f"{number:05}" for number in range(len(saved))]
    blocks = [
        partial(_load_block, stem, len(attributes), facts["unknown"], read)
        for stem, facts, read in zip(stems, saved, source.cases.loaders, strict=True)
    ]
    size = sum(facts["kept"] for facts in saved)
    identity = digest(sum(facts["sum"] for facts in saved) % MODULUS)
    context = Context(attributes, Partitions(blocks), size, identity, source.naming)
    return Population(context, Report([Part.load(stem.with_suffix(".report")) for stem in stems]))


def _load_block(
    stem: Path, attributes: int, unknown: Sequence[int], read: Callable[[], Cases]
) -> Block:
    def columns(suffix: str, count: int, rows: int) -> Bits:
        size = count * bits.words(rows) * 8
        data = pa.decompress(stem.with_suffix(suffix).read_bytes(), size, "lz4") if size else b""
        return np.frombuffer(data or bytearray(), np.uint64).reshape(count, bits.words(rows))

    ids = pa.ipc.open_file(pa.memory_map(str(stem.with_suffix(".ids")))).get_batch(0).column(0)
    kept = bits.unpack(columns(".kept", 1, len(ids))[0], len(ids))
    ids = ids if kept.all() else ids.filter(kept)
    doubtful = dict(zip(unknown, columns(".unknown", len(unknown), len(ids)), strict=True))
    return Block(
        ids, columns(".true", attributes, len(ids)), doubtful, partial(kept_cases, read, kept)
    )
