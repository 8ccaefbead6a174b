"""The [guha.NAME] and [knowledge] sections."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ontomine.base.settings import Count, Settings, Share
from ontomine.mining.settings import Commas, Part

INFLUENCES = ("raises", "lowers", "influences", "independentOf")  # annotations that state beliefs

Probability = Annotated[float, Field(gt=0, le=1)]
Level = Annotated[float, Field(gt=0, lt=1)]
Margin = Annotated[float, Field(ge=0, le=1e9)]
Coefficient = Literal[
    "one_category", "subset", "interval", "cyclic_interval", "left_cut", "right_cut", "cut"
]
Keep = Literal["all", "prime", "significant", "new", "conflicting", "known"]


class LiteralSettings(Settings):
    """Which literals A(α) are made of an attribute."""

    coefficient: Coefficient = "subset"
    coefficient_length: Count = 1  # the most categories in α
    min_coefficient_length: Count = 1
    category: str | bool | int | float | None = None  # for one_category
    sign: Literal["positive", "negative", "both"] = "positive"


class AttributeSettings(LiteralSettings):
    attribute: str


def _as_table(given: Any) -> Any:
    return {"attribute": given} if isinstance(given, str) else given


class CedentSettings(LiteralSettings):
    """An antecedent, a succedent or a condition."""

    attributes: tuple[Annotated[AttributeSettings, BeforeValidator(_as_table)], ...] = ()
    roles: Annotated[tuple[Part, ...], Commas] = ()  # every attribute of the signature with these
    connective: Literal["conjunction", "disjunction"] = "conjunction"
    min_length: Annotated[int, Field(ge=0)] = 1
    max_length: Count = 1

    def of(self, entry: AttributeSettings) -> AttributeSettings:
        """The entry, with the cedent's settings where it has none of its own."""
        shared = {key: getattr(self, key) for key in LiteralSettings.model_fields}
        own = {key: getattr(entry, key) for key in entry.model_fields_set}
        return entry.model_copy(update=shared | own)

    @model_validator(mode="after")
    def _sensible(self) -> Self:
        if not self.attributes and not self.roles:
            raise ValueError("Give attributes, or roles.")
        if self.min_length > self.max_length:
            raise ValueError("min_length is over max_length. Raise max_length.")
        for entry in map(self.of, self.attributes):
            if entry.min_coefficient_length > entry.coefficient_length:
                raise ValueError("min_coefficient_length is over coefficient_length. Raise that.")
            if (entry.coefficient == "one_category") != (entry.category is not None):
                raise ValueError('Give coefficient = "one_category" and category together.')
        return self


class Quantifiers(Settings):
    """The tests that a rule must all pass, each with its parameter."""

    base: Count | None = None
    support: Share | None = None  # among those who meet the condition
    overall_support: Share | None = None  # among all subscribers
    founded_implication: Probability | None = None
    lower_critical_implication: Probability | None = None
    upper_critical_implication: Probability | None = None
    founded_double_implication: Probability | None = None
    lower_critical_double_implication: Probability | None = None
    upper_critical_double_implication: Probability | None = None
    founded_equivalence: Probability | None = None
    lower_critical_equivalence: Probability | None = None
    upper_critical_equivalence: Probability | None = None
    above_average: Margin | None = None
    below_average: Share | None = None
    outside_average: Margin | None = None
    fisher: Level | None = None
    chi_square: Level | None = None
    simple_deviation: Annotated[float, Field(ge=0, le=100)] | None = None
    e_quantifier: Annotated[float, Field(ge=0, lt=1)] | None = None
    alpha: Level = 0.05  # of the lower and upper critical quantifiers

    def chosen(self) -> dict[str, float]:
        given: dict[str, float] = self.model_dump(exclude={"alpha"}, exclude_none=True)
        return given

    @model_validator(mode="after")
    def _some(self) -> Self:
        if not self.chosen():
            raise ValueError("Give a quantifier, such as base = 100, founded_implication = 0.8.")
        return self


class TaskSettings(Settings):
    antecedent: CedentSettings
    succedent: CedentSettings
    condition: CedentSettings | None = None
    quantifiers: Quantifiers
    blanks: Literal["secured", "deleting", "optimistic"] = "secured"
    keep: Annotated[tuple[Keep, ...], Commas, Field(min_length=1)] = ("all",)
    max_rules: Count = 100_000
    max_candidates: Count = 10_000_000  # cedents of one side, or tables

    @model_validator(mode="after")
    def _has_sides(self) -> Self:
        if not (self.antecedent.min_length and self.succedent.min_length):
            raise ValueError("Only a condition may have min_length = 0. Raise it.")
        return self


class KnowledgeSettings(Settings):
    # Whether a rule that adds a conjunct to a believed one says nothing new.
    # "tested": only if the conjunct does not change the confidence significantly.
    agreed: Literal["tested", "always", "never"] = "tested"
    alpha: Level = 0.05
