"""The [recommending] section, which is also the options of `recommend` and `evaluate`."""

from typing import Annotated, Literal

from pydantic import Field

from ontomine.base.settings import Count, Settings


class RecommendingSettings(Settings):
    k: Count = 3  # offers for each subscriber
    # "gain" weighs each offer's chance by its profit less its loss, which [mining] names.
    rank_by: Literal["score", "gain"] = "score"
    # The odds of a change of plan against those of a new service, which a snapshot cannot show.
    switching: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 0.1
    # The most held offers to learn from. More subscribers than give these are sampled.
    examples: Annotated[int, Field(ge=100, le=1_000_000)] = 100_000
    # Whether to try finer bands than the ontology's; by default, only in small jobs.
    finer_bands: bool | None = None
    # Of the hash that samples and splits subscribers.
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    # The share of subscribers that `evaluate` keeps out of training.
    test_share: Annotated[float, Field(gt=0, lt=1)] = 0.2
