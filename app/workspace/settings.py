"""The project file, ontomine.toml."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ontomine.base.errors import InputError
from ontomine.base.settings import Settings, Share
from ontomine.cases.event_settings import EventSettings
from ontomine.cases.settings import CatalogueSettings, SubscriberSettings
from ontomine.mining.fca.settings import ImplicationSettings, LatticeSettings
from ontomine.mining.guha.settings import KnowledgeSettings, TaskSettings
from ontomine.mining.sequential.settings import ChangeSettings, SequenceSettings
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import SignatureSettings
from ontomine.recommending.ratings.settings import RatingSettings
from ontomine.recommending.settings import RecommendingSettings
from ontomine.store.remote_settings import StoreSettings

Files = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class ValidationSettings(Settings):
    max_set_aside: Share = 0.05  # more than this is usually a wrong mapping


class ProjectSettings(Settings):
    ontology: Files = ()
    shapes: Files = ()
    fetch_imports: bool = False
    store: StoreSettings | None = None
    prefixes: dict[str, str] = Field(default_factory=dict)
    subscribers: SubscriberSettings | None = None
    catalogue: tuple[CatalogueSettings, ...] = ()
    signature: SignatureSettings = Field(default_factory=SignatureSettings)
    validation: ValidationSettings = Field(default_factory=ValidationSettings)
    mining: MiningSettings = Field(default_factory=MiningSettings)
    lattice: LatticeSettings = Field(default_factory=LatticeSettings)
    implications: ImplicationSettings = Field(default_factory=ImplicationSettings)
    guha: dict[str, TaskSettings] = Field(default_factory=dict)
    knowledge: KnowledgeSettings = Field(default_factory=KnowledgeSettings)
    events: EventSettings | None = None
    sequences: SequenceSettings = Field(default_factory=SequenceSettings)
    changes: ChangeSettings = Field(default_factory=ChangeSettings)
    ratings: RatingSettings = Field(default_factory=RatingSettings)
    recommending: RecommendingSettings = Field(default_factory=RecommendingSettings)

    @property
    def rdf_sources(self) -> tuple[str | None, ...]:
        """The names that may stand for graphs in a remote store."""
        return (*self.ontology, *self.shapes, self.subscribers.source if self.subscribers else None)


def read_project_file(file: Path) -> dict[str, Any]:
    if not file.is_file():
        remedy = "Name a project's folder or file, or write one with `ontomine example DIR`."
        raise InputError(f"There is no such project file. {remedy}", file)
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("The file is not UTF-8. Save it as UTF-8.", file) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Write paths with /, or in 'single quotes'." if "\\" in str(error) else ""
        raise InputError(f"{error}. Correct the TOML there.{hint}", file) from None
