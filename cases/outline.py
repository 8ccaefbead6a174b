"""The part that each column of a table plays in a first ontology."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ontomine.base import xsd
from ontomine.base.errors import InputError, LimitError
from ontomine.base.progress import counted
from ontomine.base.text import listed
from ontomine.cases.survey import MAX_TEXTS, Survey, is_key_name

MAX_CATEGORIES = 100  # in a column of behaviour; more is usually a name or free text
_LONG = 0.9  # ids a row, at most, in a long table; a few repeats are a mistake in a wide one
_WITH_UNIT = re.compile(r"[$€£¥₽] ?-?[\d., ]+|-?\d[\d., ]*[^\d\s]{1,4}")
_FEW_SIZES = 20  # 4G and 10 GB name categories, as long as there are few
_OFFER_WORDS = frozenset({
    "addon", "article", "bundle", "contract", "item", "offer", "option", "pack", "package", "plan",
    "product", "service", "sku", "subscription", "tariff",
})  # fmt: skip


@dataclass(frozen=True)
class Outline:
    rows: int
    id: Survey | None
    long: bool
    offers: list[Survey]
    behaviour: list[Survey]
    ignored: dict[str, str]  # column → why
    guessed: bool  # which columns are offers

    def choices(self) -> list[str]:
        """For the user to check."""
        if self.id is None:
            ids = "none found, so rows are numbered. Name a column with --id."
        elif self.long:
            ids = f"{self.id.name}, with {counted(self.id.distinct, 'subscriber')} in a long table"
        elif repeats := self.rows - self.id.distinct:
            remedy = 'Delete them, or add layout = "long" under [subscribers].'
            ids = f"{self.id.name}, with a repeated id in {counted(repeats, 'row')}. {remedy}"
        else:
            ids = self.id.name
        guess = " (guessed; choose with --offers COLUMN,...)" if self.guessed else ""
        ignored = [f"{name} ({why})" for name, why in self.ignored.items()]
        return [
            f"Id: {ids}",
            f"Offers{guess}: {_names(self.offers)}",
            f"Behaviour: {_names(self.behaviour) or 'none'}",
            *([f"Ignored: {listed(ignored, 30)}"] if ignored else []),
        ]


def _names(columns: Sequence[Survey]) -> str:
    split = ((c.name, f" (split at '{c.separator}')" if c.separator else "") for c in columns)
    return listed([name + how for name, how in split], 30)


def outline(
    columns: Sequence[Survey], id: str | None, offers: Sequence[str], place: str
) -> Outline:
    rest = [column for column in columns if column.name not in offers]
    key = next((c for c in columns if c.name == id), None) or _guess_id(rest, len(columns))
    if key and (blank := key.rows - key.filled):
        problem = f"Column '{key.name}' has the ids, but is blank in {counted(blank, 'row')}."
        raise InputError(f"{problem} Fill or delete them, or name another with --id.", place)
    others = [column for column in columns if column is not key]
    held = [c for c in others if c.name in offers] if offers else _guess_offers(others)
    if not held or not any(column.values for column in held):
        names = listed([column.name for column in others], 30)
        raise InputError(f"No column of offers was found. Name one with --offers: {names}.", place)
    for column in held:
        if len(column.texts) > MAX_TEXTS:
            problem = f"Column '{column.name}' has over {MAX_TEXTS:,} offers, the limit of a draft."
            raise LimitError(f"{problem} Check --offers.", place)
    taken = {column.name for column in held}
    reasons = {c.name: _why_ignored(c) for c in others if c.name not in taken}
    behaviour = [column for column in others if reasons.get(column.name) == ""]
    ignored = {name: why for name, why in reasons.items() if why}
    long = key is not None and key.distinct <= _LONG * key.rows
    return Outline(columns[0].rows, key, long, held, behaviour, ignored, not offers)


def _guess_id(columns: Sequence[Survey], width: int) -> Survey | None:
    single = [c for c in columns if c.keys and not c.lists and width > 1]
    single = [column for column in single if column.datatype != xsd.BOOLEAN]
    whole = [column for column in single if column.filled == column.rows]
    named = [column for column in whole if is_key_name(column.name)]
    people = [c for c in named if c.words[0].lower().startswith(("subscriber", "customer", "user"))]
    first = columns[0] if whole and whole[0] is columns[0] else None
    unique = first and first.distinct == first.rows and first.datatype == xsd.STRING
    # A few blanks must not turn the ids into behaviour, and each row into a subscriber.
    holed = [c for c in single if is_key_name(c.name) and 2 * c.filled > c.rows]
    leading = [first] if unique or (first and width == 2) else []
    return next(iter([*people, *named, *leading, *holed]), None)


def _guess_offers(columns: Sequence[Survey]) -> list[Survey]:
    """By name, and failing that by form."""
    flags = [column for column in columns if column.datatype == xsd.BOOLEAN]
    texts = [c for c in columns if c.datatype == xsd.STRING and 0 < len(c.texts) <= MAX_TEXTS]

    def named(column: Survey) -> bool:
        said = [word.lower().removesuffix("s") for word in column.words]
        if column.datatype not in (xsd.BOOLEAN, xsd.STRING):  # a code, but not "service calls"
            return bool(said) and said[0] in _OFFER_WORDS and said[1:] in (["id"], ["code"], [])
        return not _OFFER_WORDS.isdisjoint(said) or any(" " in text for text in column.nothings)

    return (
        [column for column in columns if named(column) and 0 < len(column.texts) <= MAX_TEXTS]
        or [column for column in texts if column.lists]
        or flags
        or sorted(texts, key=lambda column: -len(column.texts))[:1]
        or (list(columns) if len(columns) == 1 else [])
    )


def _why_ignored(column: Survey) -> str:
    if column.values == column.blank_values:
        return "empty"
    if len(column.texts) == 1 and column.filled == column.rows:
        return "one value"
    if column.datatype == xsd.STRING and len(column.texts) > _FEW_SIZES:
        united = [text for text in column.texts if _WITH_UNIT.fullmatch(text)]
        if 2 * len(united) > len(column.texts):
            return f"take the unit off cells such as {united[0]}"
    if column.datatype == xsd.STRING and len(column.texts) > MAX_CATEGORIES:
        return f"over {MAX_CATEGORIES} different texts"
    keyed = is_key_name(column.name) or [w.lower() for w in column.words[-1:]] == ["id"]
    if column.datatype == xsd.INTEGER and keyed:
        return "an id"
    return ""
