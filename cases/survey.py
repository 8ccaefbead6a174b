"""What the columns of a table hold, judged from the cells alone. Only a draft may guess so."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ontomine.base import xsd
from ontomine.base.errors import InputError
from ontomine.cases import arrays, notation
from ontomine.cases.chunks import LINE, Dialect, Table
from ontomine.cases.ids import hashes
from ontomine.cases.scaling import Tally
from ontomine.cases.spelling import fold, truth

MAX_TEXTS = 20_000  # distinct ones that are remembered for a column
_MOSTLY = 0.95  # of the cells, for a column to be of numbers or of dates
_BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".", "\\n")
_NOTHING = re.compile(r"none|nothing|no|no .* service|without")


@dataclass
class Survey:
    """Of one column."""

    name: str
    rows: int = 0
    filled: int = 0  # rows with a value
    values: int = 0
    texts: Counter[str] = field(default_factory=Counter)  # incomplete past MAX_TEXTS
    blanks: set[str] = field(default_factory=set)  # words such as NA
    blank_values: int = 0
    tally: Tally = field(default_factory=Tally)
    fractions: bool = False
    negatives: bool = False
    times_of_day: bool = False
    padded: bool = False  # digits such as 007 or +44, which are codes
    separator: str | None = None  # of its lists, if that is not the table's
    keys: list[NDArray[np.uint64]] | None = None  # hashes, if the column may be the id

    @property
    def words(self) -> list[str]:
        return words(self.name)

    @property
    def lists(self) -> bool:
        return self.values > self.filled

    @cached_property
    def distinct(self) -> int:
        if not self.keys:
            return len(self.texts)
        return int(np.count_nonzero(np.diff(np.sort(np.concatenate(self.keys))))) + 1

    @cached_property
    def nothings(self) -> list[str]:
        """Cells such as "None" and "No internet service"."""
        return sorted(text for text in self.texts if _NOTHING.fullmatch(text.lower()))

    @cached_property
    def datatype(self) -> str:
        said = {truth(text) for text in self.texts.keys() - {*self.nothings, *self.blanks}}
        if said and None not in said and not self.lists:
            return xsd.BOOLEAN
        enough = max(1, _MOSTLY * (self.values - self.blank_values))
        if self.tally.numbers.total() >= enough and not self.padded:
            return xsd.DECIMAL if self.fractions else xsd.INTEGER
        if self.tally.instants.total() >= enough:
            return xsd.DATE_TIME if self.times_of_day else xsd.DATE
        return xsd.STRING

    def add(self, column: pa.Array, lines: pa.Array, dialect: Dialect) -> None:
        usual = dialect.settings.list_separator
        if not self.values and usual and arrays.is_text(column.type):
            self.separator = None if arrays.contains(column, usual) else _list_separator(column)
        values, rows = arrays.single_values(column, self.separator or usual)
        texts, codes = arrays.coded(values)
        present = codes >= 0
        times = np.bincount(codes[present], minlength=len(texts))
        self.rows += len(column)
        self.values += int(present.sum())
        self.filled += int(present.sum()) if rows is None else len(np.unique(rows[present]))
        if self.keys is not None:
            self.keys.append(hashes(texts))
        if len(self.texts) <= MAX_TEXTS:
            for text, count in zip(
                texts[: 2 * MAX_TEXTS].to_pylist(), times.tolist(), strict=False
            ):
                self.texts.update({text: count} if count else {})
        blank = arrays.mask(pc.is_in(pc.utf8_lower(texts), pa.array(_BLANKS)))
        self.blanks.update(texts.filter(blank).to_pylist())
        self.blank_values += int(times[blank].sum())
        try:
            self._add_measures(texts, times, dialect.of(values))
        except notation.CellError as error:
            at = int(np.argmax(codes == error.position))
            message = re.sub(r'(\w+) = "(.+?)"', _as_option, error.message)
            line = lines[at if rows is None else int(rows[at])].as_py()
            raise dialect.error(f"Column '{self.name}': {message}", line) from None

    def _add_measures(self, texts: pa.Array, times: NDArray[np.int64], dialect: Dialect) -> None:
        numbers = notation.plain_numbers(texts, dialect).cast(pa.float64()).to_numpy(False)
        found = np.isfinite(numbers)
        self.tally.count_numbers(numbers, times)
        self.fractions |= bool((numbers[found] % 1).any())
        self.negatives |= bool((numbers[found] < 0).any())
        self.padded |= bool(pc.any(pc.match_substring_regex(texts, r"^(0\d+|\+\d{7,})$")).as_py())
        dated = ~found & arrays.mask(pc.match_substring_regex(texts, r"\d{4}"))
        instants = notation.instants(texts.filter(dated).to_pylist(), dialect)
        for instant, count in zip(instants, times[dated].tolist(), strict=True):
            if instant:
                self.tally.instants[instant.date().isoformat()] += count
                self.times_of_day |= bool(instant.hour or instant.minute or instant.second)


def _list_separator(column: pa.Array) -> str | None:
    """A mark that splits the cells into fewer names, some of which also stand alone."""
    for mark in (mark for mark in ";," if arrays.contains(column, mark)):
        cells = [cell.split(mark) for cell in arrays.coded(column[:MAX_TEXTS])[0].to_pylist()]
        alone = {names[0] for names in cells if len(names) == 1}
        listed = {name.strip() for names in cells if len(names) > 1 for name in names}
        numbers = mark == "," and not any(
            map(str.isalpha, "".join(listed).lower().replace("e", ""))
        )
        if alone & listed and len(alone | listed) < len(cells) and not numbers:
            return mark
    return None


def _as_option(setting: re.Match[str]) -> str:
    return f"--{setting[1].replace('_', '-')} {setting[2]}"


def words(name: str) -> list[str]:
    """Of "customerID" and "total_day_calls" alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+", spaced)


def survey(tables: Sequence[Table], id: str | None) -> list[Survey]:
    """Of the first table's columns, over all the tables."""
    surveys = [Survey(name) for name in tables[0].columns]
    for number, column in enumerate(surveys):
        if column.name == id or number == 0 or is_key_name(column.name):
            column.keys = []
    for table in tables:
        names = [table.require(column.name) for column in surveys]
        for part in table.split(dict.fromkeys(names, pa.string())):
            rows = part.load()
            for name, column in zip(names, surveys, strict=True):
                column.add(arrays.whole(rows[name]), rows[LINE], table.dialect)
    if not surveys or not surveys[0].rows:
        raise InputError("The table has no rows to draft from.", tables[0].file)
    return surveys


_OWNERS = (
    "subscriber|customer|client|user|member|account|msisdn|imsi|"
    "basket|transaction|invoice|order|session|t|"
)


def is_key_name(name: str) -> bool:
    """Whether a column of this name tells whose row it is."""
    return bool(re.fullmatch(rf"(?:{_OWNERS})(?:id|no|number|key)|{_OWNERS}", fold(name)))
