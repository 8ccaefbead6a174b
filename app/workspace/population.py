"""Each partition of subscribers is read, validated and reasoned about once, and kept as bits."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np
import pyarrow as pa

from ontomine.base.cluster import spread
from ontomine.base.digest import digest
from ontomine.base.errors import InputError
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

Reader = Callable[[], Cases]
# Is shown a partition's number, the number of partitions, its records and which of them are kept.
Observer = Callable[[int, int, Cases, Mask], None]
_DOING = "Validating and reasoning"


@dataclass(frozen=True)
class Population:
    context: Context  # every class and attribute, of the subscribers that were not set aside
    report: Report  # its first parts are those of the partitions
    source: Source
    ids: Partitions[pa.Array]  # of all rows, kept or not

    def find(self, id: str) -> tuple[Cases, Report]:
        """One subscriber's record and findings, also if it was set aside."""
        import pyarrow.compute as pc

        for number, row in enumerate(self.ids.map(pc.index, id)):
            if row.as_py() >= 0:
                cases = self.source.cases[number]
                own = np.arange(len(cases)) == row.as_py()
                return cases.select(own), Report([self.report.parts[number].about(id)])
        first = next((ids[0].as_py() for ids in self.ids if len(ids)), None)
        remedy = "" if first is None else f" Give it as in the table, such as {first}."
        raise InputError(f"There is no subscriber with the id '{id}'.{remedy}")


@dataclass(frozen=True)
class _Account:
    """What the whole needs to know of a partition."""

    ids: pa.Array  # of all rows, kept or not
    part: Part
    facts: dict[str, int]


@dataclass(frozen=True)
class _Examined:
    block: Block
    kept: Mask
    account: _Account


def _examine(
    read: Reader, validator: Validator, reasoner: Reasoner,
    observe: Callable[[Cases, Mask], None] | None = None,
) -> _Examined:  # fmt: skip
    cases = read()
    checked, entailed = validator.check(cases), reasoner.entail(cases)
    findings = [*cases.findings, *checked.findings, *entailed.findings]
    kept = np.ones(len(cases), np.bool_)
    for finding in findings:
        if finding.cause.severity == "Violation":
            kept[finding.rows] = False
    if observe:
        observe(cases, kept)
    block = Block(cases.ids, entailed.true, entailed.unknown).select(kept)
    facts = {"kept": len(block), "fingerprint": fingerprint(cases)}
    account = _Account(cases.ids, summarise(cases, findings, checked.focus_counts), facts)
    return _Examined(replace(block, read_cases=partial(kept_cases, read, kept)), kept, account)


def _context(
    source: Source,
    attributes: tuple[Attribute, ...],
    blocks: Partitions[Block],
    facts: Sequence[dict[str, int]],
) -> Context:
    identity = digest(sum(each["fingerprint"] for each in facts) % MODULUS)
    return Context(attributes, blocks, sum(each["kept"] for each in facts), identity, source.naming)


def on_cluster(source: Source, validator: Validator, reasoner: Reasoner, at: str) -> Population:
    """Each worker keeps the blocks that it computed."""
    examined = spread(source.cases.loaders, at).derive(_examine, validator, reasoner)
    examined = examined.persist(_DOING)
    accounts = list(examined.map(attrgetter("account")))
    source.check_ids([account.ids for account in accounts])
    blocks, facts = examined.derive(attrgetter("block")), [account.facts for account in accounts]
    report = Report([*(account.part for account in accounts), validator.check_catalogue()])
    ids = Partitions.of(account.ids for account in accounts)
    return Population(_context(source, reasoner.attributes, blocks, facts), report, source, ids)


def save(
    source: Source,
    validator: Validator,
    reasoner: Reasoner,
    folder: Path,
    observer: Observer | None = None,
) -> None:
    def one(numbered: tuple[int, Reader]) -> tuple[pa.Array, dict[str, int]]:
        observe = observer and partial(observer, numbered[0], len(source.cases))
        examined = _examine(numbered[1], validator, reasoner, observe)
        _save(examined, folder / f"{numbered[0]:05}")
        return examined.account.ids, examined.account.facts

    saved = list(Partitions.of(enumerate(source.cases.loaders)).map(one, doing=_DOING))
    source.check_ids([ids for ids, _ in saved])
    validator.check_catalogue().save(folder / "catalogue.report")
    (folder / "population.json").write_text(json.dumps([facts for _, facts in saved]), "utf-8")


def _save(examined: _Examined, stem: Path) -> None:
    block = examined.block
    rows = pa.record_batch([examined.account.ids], ["id"])
    schema = rows.schema.with_metadata({"unknown": json.dumps(list(map(int, block.unknown)))})
    with pa.ipc.new_file(str(stem.with_suffix(".ids")), schema) as file:
        file.write_batch(rows)
    unknown = np.array([*block.unknown.values()], np.uint64)
    files = {".true": block.true, ".unknown": unknown, ".kept": bits.pack(examined.kept)}
    for suffix, columns in files.items():
        stem.with_suffix(suffix).write_bytes(pa.compress(columns.ravel().view(np.uint8), "lz4"))
    examined.account.part.save(stem.with_suffix(".report"))


def load(source: Source, attributes: tuple[Attribute, ...], folder: Path) -> Population:
    facts = json.loads((folder / "population.json").read_text("utf-8"))
    stems = [folder / f"{number:05}" for number in range(len(facts))]
    blocks = [
        partial(_load_block, stem, len(attributes), read)
        for stem, read in zip(stems, source.cases.loaders, strict=True)
    ]
    parts = [stem.with_suffix(".report") for stem in (*stems, folder / "catalogue")]
    report = Report([Part.load(part) for part in parts])
    ids = Partitions.of(stems).derive(lambda stem: _open_ids(stem).get_batch(0).column(0))
    return Population(_context(source, attributes, Partitions(blocks), facts), report, source, ids)


def _open_ids(stem: Path) -> pa.ipc.RecordBatchFileReader:
    return pa.ipc.open_file(pa.memory_map(str(stem.with_suffix(".ids"))))


def _load_block(stem: Path, attributes: int, read: Reader) -> Block:
    def columns(suffix: str, count: int, rows: int) -> Bits:
        size = count * bits.words(rows) * 8
        if not size:
            return np.zeros((count, bits.words(rows)), np.uint64)
        data = pa.decompress(stem.with_suffix(suffix).read_bytes(), size, "lz4")
        return np.frombuffer(data, np.uint64).reshape(count, -1)

    file = _open_ids(stem)
    ids, doubtful = file.get_batch(0).column(0), json.loads(file.schema.metadata[b"unknown"])
    kept = bits.unpack(columns(".kept", 1, len(ids))[0], len(ids))
    ids = ids if kept.all() else ids.filter(kept)
    unknown = dict(zip(doubtful, columns(".unknown", len(doubtful), len(ids)), strict=True))
    true = columns(".true", attributes, len(ids))
    return Block(ids, true, unknown, partial(kept_cases, read, kept))
