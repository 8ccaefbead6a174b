"""Sequences in SPMF's text format: numbers, with -1 after each element and -2 after a sequence."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.base.errors import InputError
from ontomine.cases.events import Coded
from ontomine.mining.sequential.data import Int64s

_ITEM_NAME = re.compile(r"@ITEM=(\d+)=(.+)")
_SEQUENCE = r"^(([0-9]{1,18}|-1)\s+)*-2$"
_COMMENT = r"^([#%@]|$)"


def is_spmf(path: Path) -> bool:
    """By its first line that is no comment, which a table would have a header in."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        first = next((line for line in file if not re.match(_COMMENT, line.strip())), "")
    return re.match(r"\s*(<\d+>\s+)?(\d+\s+)*-[12](\s|$)", first) is not None


def read_spmf(path: Path) -> tuple[Int64s, Int64s, Coded, int]:
    """The sequence, position and item of each entry, and the number of sequences."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The file is not UTF-8. Save it as UTF-8.", path) from None
    lines = pc.utf8_trim_whitespace(
        pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    )
    comment = pc.match_substring_regex(lines, _COMMENT)
    wrong = pc.index(pc.or_(comment, pc.match_substring_regex(lines, _SEQUENCE)), False).as_py()
    if wrong >= 0:
        remedy = "Write items as numbers, with -1 after each element and -2 at the end of the line."
        raise InputError(f"This is not a sequence in SPMF's format. {remedy}", path, wrong + 1)
    words = pc.ascii_split_whitespace(lines.filter(pc.invert(comment))).flatten()
    numbers = words.cast(pa.int64()).to_numpy()
    is_item, ends = numbers >= 0, numbers == -2
    if not is_item.any():
        raise InputError("There are no sequences in the file. Check the path.", path)
    matches = map(_ITEM_NAME.fullmatch, lines.filter(comment).to_pylist())
    named = {int(match[1]): match[2] for match in matches if match}
    distinct, codes = np.unique(numbers[is_item], return_inverse=True)
    names = [named.get(number, str(number)) for number in distinct.tolist()]
    item = Coded(codes.astype(np.int32), pa.array(names, pa.string()))
    return ends.cumsum()[is_item], (~is_item).cumsum()[is_item], item, int(ends.sum())
