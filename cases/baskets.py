"""Basket files, which have a line of names for each row, and Burmeister's .cxt."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontomine.base.digest import file_digest
from ontomine.base.errors import InputError, LimitError, as_input_errors
from ontomine.base.partitions import Partitions, in_parallel
from ontomine.base.settings import Support
from ontomine.cases import arrays, bits, chunks
from ontomine.cases.bits import Bits, Rows
from ontomine.cases.chunks import LINE, Dialect, Part, Table, Wanted
from ontomine.cases.context import Block, Context
from ontomine.cases.ids import numbered_ids
from ontomine.cases.lines import Run, extension, find_runs, not_text, open_text
from ontomine.cases.records import Naming
from ontomine.cases.settings import FormatSettings
from ontomine.cases.tokens import split_lines
from ontomine.ontology.signature import Attribute, Role

BASKET_EXTENSIONS = (".basket", ".baskets", ".dat")
ITEMS = "items"
ITEM = "urn:ontomine:item:"
MAX_CONTEXT_BYTES = 8 << 30  # of bit columns


def open_baskets(path: Path, settings: FormatSettings) -> Table:
    """As a table with one column of lists. An empty line is an empty basket, but at the end."""
    with as_input_errors(), open_text(path, settings.encoding) as text:
        head = text.read(1 << 20)
    if "\0" in head:
        raise not_text(path, settings.encoding)
    marks = (mark for mark in ("\t", ";", ",") if mark in head)
    # Spaces are part of a name, unless the file has FIMI's form.
    spaced = extension(path) == ".dat" or "".join(head.split()).isdigit()
    separator = settings.separator or max(marks, key=head.count, default=" " if spaced else ",")
    dialect = Dialect(str(path), settings).but(list_separator="")
    runs = cache(partial(find_runs, path, settings.encoding))

    def split(_: Wanted) -> list[Part]:
        return [
            Part(run.rows, partial(_read, run, separator, str(path)))
            for run in _trimmed(runs(), path)
        ]

    return Table(dialect, (ITEMS,), split)


def _trimmed(runs: list[Run], place: Path) -> list[Run]:
    """Without the empty lines at the end."""
    runs = list(runs)
    while runs and not (text := runs[-1].text(place).rstrip()):
        runs.pop()
    return [*runs[:-1], replace(runs[-1], rows=text.count("\n") + 1)] if runs else []


def _read(run: Run, separator: str, place: str) -> pa.Table:
    text = run.text(place)
    if '"' in text:
        lines = text.split("\n")[: run.rows]
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            items = pa.array(list(rows), pa.list_(pa.string()))
        except csv.Error:
            items = []
        if len(items) != len(lines):
            message = 'A quote (") here or above is never closed. Close or double it.'
            raise InputError(message, place, run.line + rows.line_num - 1)
    else:
        items = split_lines(text, separator, run.rows)
    return pa.table({ITEMS: items, LINE: pa.arange(run.line, run.line + run.rows)})


def basket_items(part: Part) -> tuple[list[str], Rows, Rows]:
    """The distinct names in some baskets, and the row and the name's number of each item."""
    values, rows = arrays.single_values(arrays.whole(part.load()[ITEMS]), "")
    texts, codes = arrays.coded(values)
    assert rows is not None
    if codes.min(initial=0) < 0:
        rows, codes = rows[codes >= 0], codes[codes >= 0]
    return texts.to_pylist(), rows, codes


def read_context(path: str | Path) -> Context:
    """A basket or .cxt file with no ontology. Each item is an offer, labelled with its name."""
    return read_frequent(path, None)[0]


def read_frequent(path: str | Path, support: Support | None) -> tuple[Context, int]:
    """The context, and how many items it lacks because they are too rare for the support."""
    path = Path(path)
    with as_input_errors():
        if extension(path) == ".cxt":
            (names, blocks), omitted = _read_cxt(path), 0
        else:
            names, blocks, omitted = _read_baskets(path, support)
        identity = file_digest(path)
    attributes = tuple(
        Attribute(ITEM + (n if n.isascii() and n.isalnum() else quote(n, safe="")), Role.OFFER, n)
        for n in names
    )
    size, naming = sum(map(len, blocks)), Naming("urn:ontomine:row:")
    return Context(attributes, Partitions.of(blocks), size, identity, naming), omitted


def _read_baskets(path: Path, support: Support | None) -> tuple[list[str], list[Block], int]:
    parts = open_baskets(path, FormatSettings()).split({})
    found, size = list(in_parallel(basket_items, parts)), sum(part.rows for part in parts)
    listed = pa.array([name for texts, _, _ in found for name in texts], pa.string())
    if not len(listed):
        raise InputError("There are no baskets. Write a line of items for each.", path)
    distinct = listed.dictionary_encode()
    mentions = np.concatenate([np.bincount(codes, None, len(texts)) for texts, _, codes in found])
    least = support.least_count(size) if support else 0
    frequent = np.bincount(distinct.indices, mentions) >= least
    names = sorted(distinct.dictionary.filter(frequent).to_pylist())
    names.sort(key=lambda name: len(name) if name.isdigit() else 1 << 30)
    if len(names) * size > 8 * MAX_CONTEXT_BYTES:
        problem = f"Rows × items is over the limit of {8 * MAX_CONTEXT_BYTES:,}."
        raise LimitError(f"{problem} Leave out the rarest items.", path)
    numbers = pc.index_in(listed, pa.array(names, pa.string())).fill_null(-1).to_numpy().copy()
    blocks, first = [], 1
    for part, (texts, rows, codes) in zip(parts, found, strict=True):
        true: Bits = np.zeros((len(names), bits.words(part.rows)), np.uint64)
        _set_bits(true, numbers[: len(texts)], rows, np.require(codes, requirements="W"))
        blocks.append(Block(numbered_ids(first, part.rows), true))
        numbers, first = numbers[len(texts) :], first + part.rows
    return names, blocks, len(frequent) - len(names)


@bits.kernel
def _set_bits(true: Bits, columns: Rows, rows: Rows, codes: Rows) -> None:
    for n in range(len(rows)):
        column = columns[codes[n]]
        if column >= 0:
            true[column, rows[n] >> 6] |= bits.ONE << np.uint64(rows[n] & 63)


def _read_cxt(path: Path) -> tuple[list[str], list[Block]]:
    """B, a name, the numbers of objects and attributes, their names, and rows of X and dots."""
    with open_text(path, "utf-8") as text:
        lines = [(n, line.strip()) for n, line in enumerate(text, 1) if line.strip()]
    sizes = _sizes([line for _, line in lines])
    if sizes is None:
        form = "B, then the numbers of objects and of attributes, their names, and a row an object"
        raise InputError(f"The lines do not add up. A .cxt file has {form}.", path)
    objects, attributes = sizes
    crosses = lines[len(lines) - objects * bool(attributes) :]
    named = lines[len(lines) - len(crosses) - attributes - objects : len(lines) - len(crosses)]
    ids, names = [name for _, name in named[:objects]], [name for _, name in named[objects:]]
    if len(set(names)) < len(names):
        repeated = next(name for name, times in Counter(names).items() if times > 1)
        raise InputError(f"Two attributes are named '{repeated}'. Rename one.", path)
    for number, row in crosses:
        if len(row) != attributes or row.strip("Xx."):
            raise InputError(
                f"The row must have {attributes} signs, each X or a dot.", path, number
            )
    signs = np.frombuffer("".join(row for _, row in crosses).encode(), np.uint8)
    true = signs.reshape(objects, attributes) != ord(".")
    runs = (slice(n, n + chunks.PARTITION_ROWS) for n in range(0, objects, chunks.PARTITION_ROWS))
    return names, [Block(pa.array(ids[run], pa.string()), bits.pack(true[run].T)) for run in runs]


def _sizes(lines: Sequence[str]) -> tuple[int, int] | None:
    for start in (1, 2) if lines and lines[0] == "B" else ():  # the context's name is optional
        counts = [int(n) for n in lines[start : start + 2] if n.isdecimal() and len(n) < 12]
        if len(counts) == 2:
            objects, attributes = counts
            if len(lines) == start + 2 + objects + attributes + objects * bool(attributes):
                return objects, attributes
    return None
