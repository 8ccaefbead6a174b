"""The support to use where none is given."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ontomine.base.errors import LimitError
from ontomine.cases.context import Context
from ontomine.mining.fca.rows import DistinctRows
from ontomine.mining.fca.settings import ImplicationSettings

S = TypeVar("S", bound=ImplicationSettings)
USUAL_CONCEPTS = 100_000
_HIGHER = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def workable(
    context: Context, settings: S, search: Callable[[DistinctRows, int, int], object]
) -> tuple[S, list[str]]:
    """The settings with a support that `search` gets through, and a note if that was raised."""
    if settings.support_given:
        return settings, []
    most = min(USUAL_CONCEPTS, settings.max_concepts)
    for support in (settings.min_support, *_HIGHER):
        tried = settings.override(min_support=support)
        least = tried.least_count(context.size)
        with suppress(LimitError):
            search(DistinctRows.of(context, least), least, most)
            break
    note = (
        f"The support is {support:g}, as lower ones give over {most:,} concepts. "
        "--min-support sets another."
    )
    return tried, [note] * (support > settings.min_support)
