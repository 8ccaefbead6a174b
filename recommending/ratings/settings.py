"""The [ratings] section, which is also the options of `ratings`."""

from typing import Annotated, Literal

from pydantic import Field

from ontomine.base.settings import Count, Share, Support

Formula = Literal["gain", "entropy", "share", "equal"]
Choice = Literal["verdict", "item", "class", "rating"]
Combine = Literal["sum", "average", "none"]


class RatingSettings(Support):
    # How entropies become weights, and what a user is taken to choose.
    weights: Formula = "gain"
    choice: Choice = "verdict"
    correct_entropy: bool = True  # for what an attribute with many values explains by chance

    # How rules join the base predictor: fitted with it, as a weighted average, or not at all.
    combine: Combine = "sum"
    shrinkage: Annotated[float, Field(gt=0)] = 10  # λ of the average
    samples: Annotated[int, Field(ge=1, le=10_000)] = 80
    seed: Annotated[int, Field(ge=0)] = 0

    # Of the rules context ∧ user ∧ effect → product.
    min_support: Share = 0.002
    min_confidence: Share = 0
    max_length: Count = 3
    keep: Literal["significant", "all"] = "significant"

    def of_fit(self) -> dict[str, object]:
        """The settings that predictions depend on."""
        of_rules = {"min_confidence", "max_length", "keep"}
        of_rules |= set() if self.combine == "average" else {"min_support", "min_count"}
        return self.model_dump(mode="json", exclude=of_rules)
