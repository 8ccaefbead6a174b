"""A project's scoring rules and recommendations, as entries that are reused by content."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base.errors import InputError
from ontomine.base.partitions import Partitions
from ontomine.base.progress import counted
from ontomine.base.terms import MINE, Names, Triple
from ontomine.base.text import columns, listed
from ontomine.ontology.signature import Role, Signature
from ontomine.recommending.rules import NONE, ScoringRules, compacted
from ontomine.recommending.settings import RecommendingSettings

if TYPE_CHECKING:
    from ontomine.cases.context import Block, Context
    from ontomine.recommending.choices import Catalogue
    from ontomine.recommending.table import Recommender
    from ontomine.workspace.population import Population
    from ontomine.workspace.stages import Workspace

TABLE, OTHERS, TURTLE = "recommendations.parquet", "scored.parquet", "scoring-rules.ttl"
RECOMMENDED = MINE + "recommended"
SHOWN = 8


def reserve_sample(work: Workspace, settings: RecommendingSettings) -> None:
    """Have subscribers to train on put aside, if the population is yet to be read."""
    from ontomine.recommending.sampling import Reserve

    # Enough if nearly everyone holds an offer. Otherwise the source is read again.
    work.reserve = work.reserve or Reserve(settings.seed, settings.examples * 5 // 4)


class Model:
    """`turtle` and `summary` are read from the entry, and need neither reasoner nor subscribers."""

    def __init__(self, work: Workspace, settings: RecommendingSettings) -> None:
        self.work, self.settings = work, settings
        self.key: dict[str, Any] = settings.model_dump(
            include={"seed", "examples", "switching", "finer_bands"}, exclude_none=True
        )
        self.key |= {
            "leakage": work.settings.mining.leakage,
            **work.settings.validation.model_dump(),
        }
        self.folder = work.entry("scoring", self.key, self._build, work.key)
        self.turtle = self.folder / TURTLE
        self.summary = (self.folder / "summary.txt").read_text("utf-8")

    @cached_property
    def catalogue(self) -> Catalogue:
        from ontomine.recommending.bands import Band
        from ontomine.recommending.choices import Catalogue

        bands = json.loads((self.folder / "bands.json").read_text("utf-8"))
        return Catalogue(self.work.reasoner, self.work.validator, (Band(*band) for band in bands))

    @cached_property
    def rules(self) -> ScoringRules:
        with np.load(self.folder / "rules.npz") as saved:
            return ScoringRules(saved["premises"], saved["conclusions"], saved["weights"])

    @cached_property
    def iris(self) -> list[str]:
        return (self.folder / "iris.txt").read_text("utf-8").split()

    def recommender(self) -> Recommender:
        from ontomine.recommending.table import Recommender

        names = [self.work.names.short(attribute.iri) for attribute in self.catalogue.attributes]
        nets = self._nets() if self.settings.rank_by == "gain" else None
        return Recommender(self.catalogue, self.rules, self.settings.k, nets, self.iris, names)

    def _nets(self) -> NDArray[np.float64]:
        from ontomine.mining.utility import prices

        mining = self.work.settings.mining
        found = prices(self.work.ontology, self.work.signature, mining)
        if found is None:
            remedy = "Give offers that property, or name another as `profit` under [mining]."
            raise InputError(f"Ranking by gain needs {mining.profit}, which no offer has. {remedy}")
        return np.array([found.net(offer.iri) for offer in self.catalogue.offers], np.float64)

    def _build(self, folder: Path) -> None:
        from ontomine.mining.leakage import leaks
        from ontomine.recommending import bands, hiding, rdf, sampling, training
        from ontomine.recommending.choices import Catalogue

        work, settings = self.work, self.settings
        reserve_sample(work, settings)
        work.accept(work.population)
        context, catalogue = work.population.context, Catalogue(work.reasoner, work.validator)
        share = training.sample_share(context, settings)
        cases, work.reserve = sampling.sample(context, settings.seed, 0, share, work.reserve), None
        leaking = leaks(context, work.reasoner) if self.key["leakage"] == "drop" else {}
        catalogue = training.with_bands(catalogue, context, cases, settings, work.names)
        asked = hiding.questions(cases, catalogue, settings.seed, settings.examples)
        rules, used = compacted(
            training.train(asked, catalogue, settings, leaking), catalogue.stated
        )
        finer = [catalogue.bands[a - catalogue.stated] for a in used]
        (folder / "bands.json").write_text(json.dumps(finer), "utf-8")
        attributes = [*work.signature.attributes, *(band.attribute() for band in finer)]
        iris = rdf.iris(rules, attributes, context.identity)
        np.savez(
            folder / "rules.npz",
            premises=rules.premises, conclusions=rules.conclusions, weights=rules.weights,
        )  # fmt: skip
        (folder / "iris.txt").write_text("\n".join(iris), "utf-8")
        defined = bands.definitions(finer, work.ontology)
        graph = rdf.graph(rules, iris, attributes, len(cases), self.key, work.key, defined)
        graph.write(folder / TURTLE, work.ontology)
        whom = "a sample of " * (len(cases) < context.size) + counted(len(cases), "subscriber")
        text = f"{counted(len(rules), 'scoring rule')} in {TURTLE}, fitted on {whom}."
        if finer:
            text += f" They use {counted(len(finer), 'finer band')}, defined in the same file."
        if leaking:
            labels = listed([work.names.label(iri) for iri in leaking], 3)
            text += f" Left out, as they reveal the offers held: {labels}."
        (folder / "summary.txt").write_text(text, "utf-8")


class Recommendations:
    """Of the project's subscribers, or of `others`. Nothing is published until `files` are."""

    def __init__(self, work: Workspace, settings: RecommendingSettings, others: Any = None) -> None:
        self.work, self.model = work, Model(work, settings)
        usual = work.settings.recommending
        self.options = {"overrides": {k: v for k, v in settings if v != getattr(usual, k)}}
        self._name = TABLE if others is None else OTHERS
        self._others = None if others is None else work.population_of(others)
        prices = work.settings.mining.model_dump(include={"profit", "loss"})
        key = [self.model.key, settings.k, settings.rank_by, prices]
        key.append(None if others is None else work.digest_of(others))
        inputs = work.basis if settings.rank_by == "gain" else work.key
        self.folder = work.entry("recommendations", key, self._build, inputs)
        self.parquet = self.folder / self._name
        self.files = (self.parquet, self.model.turtle)
        self.summary = (self.folder / "summary.txt").read_text("utf-8")

    @property
    def counts(self) -> dict[str, int]:
        """How often each offer is recommended, by IRI, most often first."""
        return dict(json.loads((self.folder / "counts.json").read_text("utf-8")))

    def table(self) -> pa.RecordBatchReader:
        import pyarrow.parquet as pq

        file = pq.ParquetFile(self.parquet)
        return pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())

    def triples(self) -> Iterator[Triple]:
        context = (self._others or self.work.population).context
        for block in with_recommended(context, self.work.signature, self.folder).blocks:
            links, ids = block.derived[RECOMMENDED], block.ids.to_pylist()
            for place, row in enumerate(links.row_numbers().tolist()):
                yield context.naming.iri(ids[row]), RECOMMENDED, links.term(place)

    def _build(self, folder: Path) -> None:
        import pyarrow.parquet as pq

        from ontomine.recommending.table import recommend

        population: Population = self._others or self.work.population
        heading, by = self.work.accept(population), self.model.recommender()
        counts, short, fallbacks = np.zeros(len(by.catalogue.offers), np.int64), 0, 0
        parts = population.context.blocks.map(recommend, by, doing="Recommending")
        coded = [
            f"{f.name}.list.element" if pa.types.is_list(f.type) else f.name for f in by.schema
        ]
        with pq.ParquetWriter(
            folder / self._name, by.schema, store_schema=False, write_statistics=False,
            use_dictionary=[name for name in coded if name not in ("subscriber", "score")],
        ) as writer:  # fmt: skip
            for number, (table, offers, by_popularity) in enumerate(parts):
                writer.write_table(table)
                np.save(folder / f"{number:05}.npy", offers)
                counts += np.bincount(offers[offers != NONE], minlength=len(counts))
                short += int(((offers != NONE).sum(axis=1) < by.k).sum())
                fallbacks += by_popularity
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        tally = {by.catalogue.offers[o].iri: int(counts[o]) for o in order}
        (folder / "counts.json").write_text(json.dumps(tally), "utf-8")
        lines = [f"{heading}.", self.model.summary]
        lines.append(_summary(tally, self._name, fallbacks, short, by.k, self.work.names))
        (folder / "summary.txt").write_text("\n".join(lines), "utf-8")


def _summary(
    tally: dict[str, int], file: str, fallbacks: int, short: int, k: int, names: Names
) -> str:
    text = f"{counted(sum(tally.values()), 'recommendation')} of {counted(len(tally), 'offer')}"
    text += f" in {file}; {fallbacks:,} rest on popularity alone."
    if short:
        text += f" {counted(short, 'subscriber')} may take fewer than {counted(k, 'offer')}."
    rows = [(names.label(iri), f"{count:,}") for iri, count in list(tally.items())[:SHOWN]]
    return f"{text}\n\n{columns(('Offer', 'Recommended'), rows)}" if rows else text


def with_recommended(context: Context, signature: Signature, folder: Path) -> Context:
    """The population, with mine:recommended from this entry in each block."""
    offers = [a.iri for a in signature.attributes if a.role == Role.OFFER]
    loaders = [
        partial(_linked, load, folder / f"{number:05}.npy", offers)
        for number, load in enumerate(context.blocks.loaders)
    ]
    return replace(context, blocks=Partitions(loaders))


def _linked(load: Callable[[], Block], file: Path, terms: Sequence[str]) -> Block:
    from ontomine.cases.cells import Terms

    block, offers = load(), np.load(file)
    given = offers != NONE
    links = Terms(offers[given], np.nonzero(given)[0].astype(np.int32), terms)
    return replace(block, derived={**block.derived, RECOMMENDED: links})
