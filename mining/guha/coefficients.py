"""The literals that a task asks for."""

from collections.abc import Iterator, Mapping
from itertools import combinations, islice

from ontomine.base.errors import InputError, LimitError
from ontomine.mining.guha.columns import Columns
from ontomine.mining.guha.formulas import Basic, Column
from ontomine.mining.guha.settings import AttributeSettings

MAX_LITERALS = 5_000  # of one cedent; each is a bit column


def coefficients(kind: str, categories: int, length: int) -> Iterator[int]:
    """The sets of this type and length, as bit masks.

    >>> [f"{mask:04b}" for mask in coefficients("cyclic_interval", 4, 2)]
    ['0011', '0110', '1100', '1001']
    """
    first, spare = (1 << length) - 1, categories - length
    match kind:
        case "subset":
            for chosen in combinations(range(categories), length):
                yield sum(1 << category for category in chosen)
        case "interval" | "cyclic_interval":
            for start in range(spare + 1 if kind == "interval" else categories):
                yield (first << start | first << start >> categories) & ((1 << categories) - 1)
        case _:
            yield from [first] * (kind != "right_cut") + [first << spare] * (kind != "left_cut")


def literals(entries: Mapping[str, AttributeSettings], columns: Columns, place: str) -> list[Basic]:
    """Those of each column together."""
    every = (
        Basic(column, mask, positive)
        for iri, entry in entries.items()
        for column in [columns.get(iri)]
        for mask in _masks(column, entry, columns, place)
        for positive in (True, False)
        if entry.sign != ("negative" if positive else "positive")
    )
    if len(found := list(islice(every, MAX_LITERALS + 1))) > MAX_LITERALS:
        raise LimitError(
            f"It has over {MAX_LITERALS:,} literals, which is the limit, once "
            f"{found[-1].column.label} is included. Lower coefficient_length, or name fewer "
            "attributes.",
            place,
        )
    return found


def _masks(column: Column, entry: AttributeSettings, columns: Columns, place: str) -> Iterator[int]:
    if column.is_class:
        yield 1
        return
    if entry.category is not None:
        text = str(entry.category)
        yield columns.categories(
            column, text.lower() if isinstance(entry.category, bool) else text, place
        )
        return
    size = len(column.categories)
    # All categories together are true of everyone, unless a row can have none.
    longest = min(entry.coefficient_length, size if column.optional else size - 1)
    if longest < entry.min_coefficient_length:
        raise InputError(
            f"{entry.attribute} has too few categories ({size}) for a coefficient that tells "
            "subscribers apart. Leave it out, or lower min_coefficient_length.",
            place,
        )
    needs_order = entry.coefficient.endswith("cut") or (
        longest > 1 and entry.coefficient != "subset"
    )
    if needs_order and not column.ordered:
        raise InputError(
            f"The values of {entry.attribute} have no order, which {entry.coefficient} needs. "
            f'Annotate it with mine:order "{" | ".join(column.categories[:3])}", listing all its '
            'values in their order, or use coefficient = "subset".',
            place,
        )
    for length in range(entry.min_coefficient_length, longest + 1):
        kind = entry.coefficient if length < size else "subset"
        yield from coefficients(kind, size, length)
