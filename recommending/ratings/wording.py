"""Rules and weights in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from ontomine.base.text import columns
from ontomine.recommending.ratings.concepts import Concept
from ontomine.recommending.ratings.design import Design, Encoded, Family
from ontomine.recommending.ratings.model import RatingModel


@dataclass(frozen=True)
class Sides:
    premise: tuple[Concept, ...]
    conclusion: Concept | None  # None for every item

    def __str__(self) -> str:
        product = self.conclusion.label if self.conclusion else "any item"
        return f"{' ∧ '.join(concept.label for concept in self.premise)} → {product}"


def sides(design: Design, rows: Encoded, family: Family, codes: Sequence[int]) -> Sides:
    concepts = [design.concept(rows, f, int(code)) for f, code in zip(family, codes, strict=True)]
    conclusion = concepts.pop() if family[-1][0] in ("item", "group") else None
    return Sides(tuple(concepts), conclusion)


def weights_text(model: RatingModel, now: Sequence[str] | None = None) -> str:
    """`now` adds each attribute's concept in some situation."""
    if not model.design.factors:
        return "No context varies between the ratings. Name a time or columns in [events.context]."
    entropies, lines = model.entropies, []
    for n in (-model.weights).argsort(kind="stable").tolist():
        factor, gain = model.design.factors[n], entropies.of_choice - entropies.given[n]
        figures = f"{model.weights[n]:.4f}", f"{entropies.given[n]:.4f}", f"{gain:.4f}"
        lines.append([factor.name, factor.question, *figures, *([now[n]] if now else [])])
    return columns(
        ["attribute", "question", "weight", "entropy", "gain"] + ["now"] * bool(now), lines
    )
