"""Numbers and dates as people write them. What could be two things is never guessed."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.cases.arrays import mask
from ontomine.cases.chunks import Dialect


class CellError(Exception):
    """The text at `position` cannot be read. The caller knows its line and column."""

    def __init__(self, position: int, message: str) -> None:
        self.position, self.message = position, message


def _number(decimal: str, group: str) -> str:
    groups = "|".join(rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+" for mark in (group, " ", "['’]"))
    digits = rf"(?:\d+|{groups})(?:{decimal}\d*)?|{decimal}\d+"
    return rf"^[+-]?(?:{digits})(?:[eE][+-]?\d{{1,3}})?$"


def plain_numbers(texts: pa.Array, dialect: Dialect, integers: bool = False) -> pa.Array:
    """A column's texts with a decimal point and no groups of digits; null for what is no number."""
    texts = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "−", "-")
    point = mask(pc.match_substring_regex(texts, _number(r"\.", ",")))
    comma = mask(pc.match_substring_regex(texts, _number(",", r"\.")))
    decimal = dialect.settings.decimal
    if decimal:
        point, comma = point & (decimal == "."), comma & (decimal == ",")
    either = point & comma & mask(pc.match_substring_regex(texts, "[.,]"))
    if either.any():
        seen_point, seen_comma = (point & ~comma).any(), (comma & ~point).any()
        doubtful = either & (seen_point == seen_comma)
        if dialect.point_is_decimal and not seen_comma:
            doubtful &= mask(pc.match_substring(texts, ",")) & (not integers)
        if doubtful.any():
            at = int(np.argmax(doubtful))
            message = f"In '{texts[at]}', the mark may be before decimals or between thousands."
            raise CellError(at, f'{message} Set decimal = "." or decimal = ",".')
        point &= ~(either & seen_comma)
    with_point = pc.replace_substring_regex(texts, "[, '’+]", "")
    with_comma = pc.replace_substring(pc.replace_substring_regex(texts, "[. '’+]", ""), ",", ".")
    return pc.if_else(point, with_point, pc.if_else(comma, with_comma, None))


_MONTHS = "january february march april may june july august september october november december"
_MONTH = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
_CLOCK = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<part>[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)?)? ?(?P<zone>z|utc|[+-]\d\d(?::?\d\d)?)?"
)
_DATES = [
    re.compile(day + _CLOCK, re.ASCII)
    for day in (
        r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
        r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)",
        r"(?P<d>\d\d?)(?P<mark>[-/.])(?P<m>\d\d?)(?P=mark)(?P<y>\d{4})",  # or the month first
        r"(?P<d>\d\d?)[-. ]+(?P<m>[a-z]+)[-., ]+(?P<y>\d{4})",
        r"(?P<m>[a-z]+)[-. ]+(?P<d>\d\d?)[-, ]+(?P<y>\d{4})",
    )
]


def instants(texts: Sequence[str], dialect: Dialect) -> list[datetime | None]:
    """A column's texts as times, with a zone only where one is written; None for the others."""
    matches = [_match(unicodedata.normalize("NFKC", text).lower()) for text in texts]
    unsure = {n: match for n, match in enumerate(matches) if match and "mark" in match}
    order = dialect.settings.date_order or _order(unsure, texts)
    if order == "mdy":
        for match in unsure.values():
            match["d"], match["m"] = match["m"], match["d"]
    return [_instant(match) if match else None for match in matches]


def _match(text: str) -> dict[str, str] | None:
    for pattern in _DATES:
        if match := pattern.fullmatch(text):
            return match.groupdict("")
    return None


def _order(unsure: dict[int, dict[str, str]], texts: Sequence[str]) -> str:
    """Whether day or month comes first, as the dates past the 12th show."""
    pairs = {n: (int(match["d"]), int(match["m"])) for n, match in unsure.items()}
    shown = {"dmy" if a > 12 else "mdy" for a, b in pairs.values() if (a > 12) != (b > 12)}
    if len(shown) == 1:
        return shown.pop()
    if not shown and all(match["mark"] == "." for match in unsure.values()):
        return "dmy"  # nobody puts the month first between dots
    for n, (a, b) in pairs.items():
        if a != b:
            message = f"The dates, such as '{texts[n]}', do not show whether the day comes first."
            raise CellError(n, f'{message} Set date_order = "dmy" or "mdy".')
    return "dmy"


def _instant(match: dict[str, str]) -> datetime | None:
    month = int(match["m"]) if match["m"].isdigit() else _MONTH.get(match["m"], 0)
    hour = int(match["hour"] or 0)
    if match["half"] and hour <= 12:
        hour = hour % 12 + 12 * (match["half"] == "pm")
    day = f"{match['y']}-{month:02}-{int(match['d']):02}"
    clock = f"{hour:02}:{match['minute'] or '00'}:{match['second'] or '00'}{match['part']}"
    zone = "Z" if match["zone"].isalpha() else match["zone"]
    try:
        return datetime.fromisoformat(f"{day}T{clock}{zone}")
    except ValueError:
        return None
