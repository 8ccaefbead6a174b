"""The [sequences] and [changes] sections, which are also the options of those commands."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from ontomine.base.settings import Count, Support
from ontomine.mining.settings import Commas

KINDS = ("emerging", "unexpected", "added", "perished")


class PatternSettings(Support):
    over: Annotated[
        tuple[Literal["items", "groups", "features", "interests"], ...], Commas, Field(min_length=1)
    ] = ("items",)
    level: Count = 1  # of groups: 1 for the nearest, 2 for their parents, and so on
    max_gap: Count | None = None  # between neighbouring elements, in their unit
    max_length: Count | None = None  # items
    max_patterns: Annotated[int, Field(ge=1, le=100_000_000)] = 5_000_000

    @property
    def has_support(self) -> bool:
        """Without a threshold, one is chosen that gives a readable number of patterns."""
        return bool({"min_support", "min_count"} & self.model_fields_set)


class SequenceSettings(PatternSettings):
    closed: bool = False


def _by_kind(given: Any) -> Any:
    """One number for all kinds, or text such as "emerging=0.4,added=0.03"."""
    if isinstance(given, str) and "=" in given:
        pairs = (part.partition("=") for part in given.split(","))
        return {kind.strip(): degree.strip() for kind, _, degree in pairs}
    return given if isinstance(given, dict) else dict.fromkeys(KINDS, given)


class ChangeSettings(PatternSettings):
    max_patterns: Annotated[int, Field(ge=1, le=100_000_000)] = 50_000  # all pairs are compared
    method: Literal["tested", "literal"] = "tested"
    # Tsai and Shieh's β. The default lets the last of two elements change (1/3), and not the first.
    max_dissimilarity: Annotated[float, Field(gt=0, le=1)] = 0.35
    min_degree: Annotated[
        dict[Literal["emerging", "unexpected", "added", "perished"], Annotated[float, Field(ge=0)]],
        BeforeValidator(_by_kind),
    ] = Field(default_factory=dict)
    # The chance of reporting any change where there is none.
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.01
    # Whether offers that the ontology relates count as alike; by default, unless literal.
    ontology_similarity: bool | None = None
