"""`ontomine ratings`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from ontomine.commands.options import MinCount, MinSupport
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    import pandas as pd

    from ontomine.workspace.stages import Workspace


def ratings(
    work: Workspace,
    *,
    predict: Annotated[
        Path | str | pd.DataFrame | None, "Rows like the events; each gets a `prediction`."
    ] = None,
    subscriber: Annotated[str | None, "Give the best items for this user.", "--user"] = None,
    context: Annotated[
        str | Mapping[str, object] | None, "That user's context: COLUMN=VALUE,COLUMN=VALUE."
    ] = None,
    top: Annotated[int | None, "How many items [10].", "-k"] = None,
    min_rating: Annotated[float | None, "Only items with at least this prediction."] = None,
    repeat: Annotated[bool, "Also items that the user has rated."] = False,
    feedback: Annotated[
        Path | str | pd.DataFrame | None, "New ratings to learn from, besides the events."
    ] = None,
    evaluate: Annotated[bool, "Compare with other methods on held-out ratings."] = False,
    shares: Annotated[
        str | Sequence[float] | None, "Of the training ratings, for --evaluate [0.1,0.3,0.5,0.7,1]."
    ] = None,
    pedigree: Annotated[bool, "Only give the 5W+1H ontology, for -o context.ttl."] = False,
    weights: Annotated[
        Literal["gain", "entropy", "share", "equal"] | None, "How entropies give weights [gain]."
    ] = None,
    choice: Annotated[
        Literal["verdict", "item", "class", "rating"] | None, "What the entropy is of [verdict]."
    ] = None,
    correct_entropy: Annotated[bool | None, "Take off what chance explains [yes]."] = None,
    combine: Annotated[
        Literal["sum", "average", "none"] | None, "How rules adjust the base prediction [sum]."
    ] = None,
    samples: Annotated[
        int | None, "Gibbs samples; more are slower and a little better [80]."
    ] = None,
    seed: Annotated[int | None, "Of the sampler and of the evaluation's split [0]."] = None,
    min_support: MinSupport = None,
    min_count: MinCount = None,
    min_confidence: Annotated[float | None, "The least confidence of a context rule [0]."] = None,
    max_length: Annotated[int | None, "The most concepts in a premise [3]."] = None,
    keep: Annotated[Literal["significant", "all"] | None, "Which rules [significant]."] = None,
) -> Result:
    """Learn how context changes ratings, write it to ratings.ttl, and predict."""
    options = {key: value for key, value in locals().items() if key != "work"}
    from ontomine.workspace import ratings

    return ratings.ratings(work, **options)
