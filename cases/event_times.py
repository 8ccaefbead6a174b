"""When events happened: their instants, their days in a time zone, and periods of them."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ontomine.base.errors import InputError
from ontomine.cases import arrays
from ontomine.cases.bits import Mask, Rows
from ontomine.cases.event_settings import Element
from ontomine.cases.tables import Sheet

SECOND = 1_000_000
BLANK = np.iinfo(np.int64).min  # NaT

# A column of numbers counts from 1970 in the unit that puts them all between 1973 and 2286.
_EPOCH_UNITS = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
_DAY_NUMBERS = (25_569, 73_051)  # 1970 and 2100, as a spreadsheet counts days
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?(e[+-]?\d+)?")
_DATE = r"(\d{4}-\d\d(?:-\d\d)?|\d+)"
_RANGE = re.compile(rf"{_DATE}?\s*(?:\.\.|/|:|,|\bto\b)\s*{_DATE}?|{_DATE}")


@dataclass(frozen=True)
class Times:
    # Microseconds since 1970 in UTC. Plain numbers, such as visits 1, 2, 3, are held as seconds.
    instants: NDArray[np.int64]
    zone: str = "UTC"
    dated: bool = True  # False for plain numbers
    notes: tuple[str, ...] = ()

    @property
    def known(self) -> Mask:
        return np.asarray(self.instants != BLANK)

    def select(self, keep: Mask | Rows | slice) -> "Times":
        return replace(self, instants=self.instants[keep])

    def local(self) -> NDArray[np.datetime64]:
        """What clocks in the zone showed; NaT where blank."""
        if not self.dated:
            raise InputError('The times are plain numbers, not dates. Use element = "instant".')
        times = self.instants.view("datetime64[us]")
        if self.zone == "UTC":
            return times
        zoned = pa.array(times).cast(pa.timestamp("us", self.zone))
        return np.asarray(pc.local_timestamp(zoned).to_numpy(zero_copy_only=False))

    def ordinals(self, element: Element) -> NDArray[np.int64]:
        """A number for each instant, day, week from Monday, or month."""
        if element == "instant":
            return self.instants
        if element == "month":
            return self.local().astype("datetime64[M]").view(np.int64)
        days = self.local().astype("datetime64[D]").view(np.int64)
        return days if element == "day" else (days + 3) // 7

    def within(self, period: str) -> Mask:
        """The times in a range such as 2025-01-01..2025-06-30, 2025-07.. or 2025, ends included."""
        match = _RANGE.fullmatch(period.strip())
        if match is None or not any(match.groups()):
            raise _no_period(period)
        first, last = (match[3], match[3]) if match[3] else (match[1], match[2])
        times: NDArray[Any] = self.local() if self.dated else self.instants // SECOND
        if first and last and self._bound(first, period) >= self._bound(last, period) + 1:
            raise InputError(f"The range {period} ends before it begins. Swap its ends.")
        inside = self.known
        if first:
            inside &= times >= self._bound(first, period)
        if last:
            inside &= times < self._bound(last, period) + 1
        return inside

    def _bound(self, text: str, period: str) -> np.datetime64 | int:
        """Adding 1 gives the next year, month or day, whichever was written."""
        try:
            if self.dated and text.isdecimal() and len(text) != 4:
                raise ValueError
            return np.datetime64(text) if self.dated else int(text)
        except ValueError:
            raise _no_period(period) from None


def is_period(text: str) -> bool:
    return _RANGE.fullmatch(text.strip()) is not None


def _no_period(text: str) -> InputError:
    return InputError(f"'{text}' is no range of these times. Write one as 2025-01-01..2025-06-30.")


def read_times(sheet: Sheet, column: str, zone: str) -> Times:
    """Dates and times, Unix times, or plain numbers that only give an order."""
    if _holds_numbers(sheet, column):
        numbers = sheet.numbers(column)
        least, most = np.nanmin(numbers), np.nanmax(numbers)
        if not 1900_01_01 <= least <= most <= 2100_12_31:
            for name, unit in _EPOCH_UNITS.items():
                if 1e8 * unit <= least <= most < 1e10 * unit:
                    note = f"Column '{column}' is read as {name} since 1970."
                    return Times(_whole(numbers * (SECOND / unit)), zone, notes=(note,))
            if max(-least, most) >= 4e9:
                message = f"Column '{column}': the number is no time in the unit of the others."
                worst = np.nanargmax(abs(numbers - np.nanmedian(numbers)))
                raise sheet.error(f"{message} Correct it.", int(worst))
            if _DAY_NUMBERS[0] <= least <= most < _DAY_NUMBERS[1]:
                raise _day_numbers(sheet, column, numbers)
            note = f"Column '{column}' has plain numbers, which give the events' order."
            return Times(_whole(numbers * SECOND), zone, dated=False, notes=(note,))
    return Times(sheet.instants(column, zone).view(np.int64), zone)


def _day_numbers(sheet: Sheet, column: str, numbers: NDArray[np.float64]) -> InputError:
    """They may as well be an order, and spreadsheets count from either 1900 or 1904."""
    row = int(np.isfinite(numbers).argmax())
    day = np.datetime64(int(numbers[row]) - _DAY_NUMBERS[0], "D")
    return sheet.error(
        f"Column '{column}': {numbers[row]:.10g} looks like a spreadsheet's day number for {day}. "
        "Format the column as dates and save it again, or count from 1 if it is only an order.",
        row,
    )


def _holds_numbers(sheet: Sheet, column: str) -> bool:
    """Going by the first cell that is not blank."""
    for table, rows in sheet.pieces:
        texts, _ = arrays.coded(
            arrays.whole(rows[table.require(column)]), table.dialect.settings.missing
        )
        if len(texts):
            return _NUMBER.fullmatch(texts[0].as_py()) is not None
    return False


def _whole(microseconds: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.nan_to_num(microseconds.round(), nan=BLANK).astype(np.int64)
