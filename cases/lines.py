"""Text files as runs of whole records, each of which can be read alone."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ontomine.base.errors import InputError, LimitError
from ontomine.cases import chunks
from ontomine.cases.bits import Mask, kernel
from ontomine.cases.chunks import Scratch

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4", ".xz": "", ".zip": ""}
MAX_RECORD_BYTES = 16 << 20
_BLOCK_BYTES, _PARTITION_BYTES = 1 << 20, 64 << 20
_LF, _CR, _QUOTE, _SPACE = b'\n\r" '
Positions = NDArray[np.int64]


def extension(path: Path) -> str:
    """That of the content: .csv for month.CSV.gz."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[io.TextIOWrapper]:
    """The file's text, decompressed, with its line ends as they are."""
    import lzma
    import zipfile
    import zlib

    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    try:
        with io.TextIOWrapper(_open_bytes(path), codec, newline="") as text:
            yield text
    except UnicodeError:
        raise not_text(path, encoding) from None
    except (OSError, EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError(f"It cannot be unpacked ({error}). Copy it again.", path) from None


def not_text(path: object, encoding: str, line: int | None = None) -> InputError:
    remedy = 'Save it as UTF-8, or set its encoding, such as encoding = "cp1252" or "utf-16".'
    return InputError(f"The text is not {encoding.upper()}. {remedy}", path, line)


def _open_bytes(path: Path) -> Any:
    import lzma
    import zipfile

    suffix = path.suffix.lower()
    if suffix == ".xz":
        return lzma.open(path)
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(names) != 1 or archive.getinfo(names[0]).flag_bits & 1:
                raise InputError("This is not one file without a password. Unpack it.", path)
            return archive.open(names[0])
    if suffix in COMPRESSIONS:
        return pa.CompressedInputStream(path.open("rb"), COMPRESSIONS[suffix])
    return path.open("rb")


@dataclass(frozen=True)
class Records:
    """The whole records at the start of some bytes."""

    ends: Positions  # just after each
    lines: Positions  # how many lines are over at the end of each
    blank: Mask


def find_records(data: bytearray, separator: bytes) -> Records:
    """Without a separator, each line is a record. With one, quotes may hold line ends."""
    octets = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(octets == _LF)
    if b"\r" in data:
        returns = np.flatnonzero(octets[:-1] == _CR)
        ends = np.sort(np.concatenate([ends, returns[octets[returns + 1] != _LF]]))
    lines = np.arange(1, len(ends) + 1)
    if separator and b'"' in data:
        quotes = np.flatnonzero(octets == _QUOTE)
        inside = np.zeros(len(quotes) + 1, np.bool_)
        _follow_quotes(octets, quotes, separator[0], inside)
        outside = ~inside[quotes.searchsorted(ends)]
        ends, lines = ends[outside], lines[outside]
    starts = np.concatenate([[0], ends + 1])[:-1]
    filler = b' \t\r\n"' + separator
    is_filler = np.isin(np.arange(256), list(filler))
    blank = is_filler[octets[starts]] & is_filler[octets[np.minimum(starts + 1, ends)]]
    for n in np.flatnonzero(blank).tolist():
        blank[n] = not data[starts[n] : ends[n]].strip(filler)
    return Records(ends + 1, lines, blank & bool(separator))


@kernel
def _follow_quotes(
    data: NDArray[np.uint8], quotes: Positions, separator: int, inside: Mask
) -> None:
    """Whether the text after each quote is quoted. `, "a"` becomes `," a"`, which Arrow reads."""
    closed = -2
    for n in range(len(quotes)):
        at = quotes[n]
        if inside[n]:
            closed = at
        elif at == closed + 1:  # a doubled quote
            inside[n + 1] = True
        else:
            start = at
            while start > 0 and data[start - 1] == _SPACE and separator != _SPACE:
                start -= 1
            before = data[start - 1] if start > 0 else _LF
            if (before == separator) | (before == _LF) | (before == _CR):
                inside[n + 1] = True
                data[at] = _SPACE
                data[start] = _QUOTE


@dataclass(frozen=True)
class Run:
    """A range of bytes of a UTF-8 file."""

    path: Path
    scratch: Scratch | None  # holds the file, if it is a copy
    start: int
    stop: int
    line: int  # the first
    rows: int = 0  # records that are not blank
    widest: int = 0  # bytes of the longest record
    plain: bool = True  # each line is a record, and none is blank or has quotes

    def read(self) -> bytearray:
        """Its bytes, with a line end after the last."""
        data = bytearray(self.stop - self.start)
        with self.path.open("rb") as file:
            file.seek(self.start)
            size = file.readinto(data)
        if size < len(data) or data[-1] == _CR:
            data[-1] = _LF
        return data

    def text(self, place: object) -> str:
        data = self.read()
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            above = len(data[: error.start + 1].splitlines()) - 1
            raise not_text(place, "utf-8", self.line + above) from None
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def then(self, other: "Run") -> "Run":
        rows, widest = self.rows + other.rows, max(self.widest, other.widest)
        plain = self.plain and other.plain
        return replace(self, stop=other.stop, rows=rows, widest=widest, plain=plain)


def find_runs(path: Path, encoding: str, separator: bytes = b"", skip: int = 0) -> list[Run]:
    """The file after `skip` lines, in runs of a partition's size."""
    file, scratch = path, None
    if encoding != "utf-8" or path.suffix.lower() in COMPRESSIONS:
        scratch = Scratch()
        file = scratch.new_file()
        with open_text(path, encoding) as text, file.open("w", encoding="utf-8", newline="") as to:
            shutil.copyfileobj(text, to, _BLOCK_BYTES)
    with file.open(encoding="latin-1", newline="") as raw:  # a character a byte
        start = 3 if raw.read(3) == "\xef\xbb\xbf" else 0
        raw.seek(start)
        start += sum(len(raw.readline()) for _ in range(skip))
    runs = [Run(file, scratch, start, start, skip + 1)]
    for block in _blocks(runs[0], separator, path):
        both = runs[-1].then(block)
        if both.rows <= chunks.PARTITION_ROWS and both.stop - both.start <= _PARTITION_BYTES:
            runs[-1] = both
        else:
            runs.append(block)
    return [run for run in runs if run.rows]


def _blocks(origin: Run, separator: bytes, place: Path) -> Iterator[Run]:
    """Short runs of whole records, from the origin to the end of its file."""
    start, line, size = origin.start, origin.line, _BLOCK_BYTES
    with origin.path.open("rb") as file:
        while file.seek(start) >= 0 and (data := bytearray(file.read(size))):
            last = len(data) < size
            if last and data[-1] != _LF:
                data += b"\n"
            found = find_records(data, separator)
            count = min(len(found.ends), chunks.PARTITION_ROWS)
            if count == 0:
                if last or size >= MAX_RECORD_BYTES:
                    raise _endless(bool(separator) and b'"' in data, place, line)
                size *= 2
                continue
            end, lines = int(found.ends[count - 1]), int(found.lines[count - 1])
            rows = count - int(found.blank[:count].sum())
            widest = int(np.diff(found.ends, prepend=0).max())
            plain = rows == lines and b'"' not in data
            yield Run(origin.path, origin.scratch, start, start + end, line, rows, widest, plain)
            start, line = start + end, line + lines


def _endless(quoted: bool, place: Path, line: int) -> InputError:
    if quoted:
        return InputError(
            'A quote (") in this row is never closed. Close or double it.', place, line
        )
    message = f"The line is longer than the limit of {MAX_RECORD_BYTES >> 20} MB. Is it a table?"
    return LimitError(message, place, line)
