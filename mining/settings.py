"""The [mining] section, which is also the options of `mine`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from ontomine.base.settings import Count, Share, Support


def _at_commas(given: Any) -> Any:
    """A list may be typed as one text: "behaviour,offers"."""
    if isinstance(given, str):
        return tuple(word.strip() for word in given.split(",") if word.strip())
    return given


Commas = BeforeValidator(_at_commas)
Part = Literal["behaviour", "offers", "groups", "features", "interests"]
Parts = Annotated[tuple[Part, ...], Commas, Field(min_length=1)]


class MiningSettings(Support):
    min_confidence: Share = 0.5
    max_length: Count = 3  # of the premise
    premise: Parts = ("behaviour", "offers")
    conclusion: Parts = ("offers", "groups", "features", "interests")
    keep: Literal["significant", "all"] = "significant"
    # The chance of any false discovery, over the whole search.
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05
    # By what share of a generalisation's confidence a rule must exceed it.
    min_improvement: Annotated[float, Field(ge=0)] = 0.01
    # What to do with behaviour that merely reveals the offers held.
    leakage: Literal["drop", "keep"] = "drop"
    max_rules: Count = 1_000_000
    max_candidates: Count = 20_000_000  # held at a time, which bounds the memory of the search

    # The properties that give an offer's profit and loss.
    profit: str = "mine:profit"
    loss: str = "mine:loss"
    utility: Literal["net", "product", "discount", "money"] = "net"
    # Whether to count audiences and offers' shares; by default, only for significant rules.
    audience: bool | None = None

    sort: str | None = None  # a measure; the greatest first
    where: Annotated[tuple[str, ...], Commas] = ()  # conditions such as "lift >= 2"
    top: Count | None = None
