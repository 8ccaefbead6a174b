import random

import pytest

from ontomine.base.errors import InputError
from ontomine.base.settings import Support
from ontomine.cases import bits
from ontomine.cases.baskets import read_context, read_frequent
from ontomine.cases.tokens import split_lines


def rows(context):
    labels = [attribute.label for attribute in context.attributes]
    crosses = (row for block in context.blocks for row in bits.unpack(block.true, len(block)).T)
    return [[label for label, has in zip(labels, row, strict=True) if has] for row in crosses]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.dat", "10 2 2 \r\n\r\n2\r\n\r\n", [["2", "10"], [], ["2"]]),
        ("a.txt", "10  2\n2", [["2", "10"], ["2"]]),
        ("a.csv", "whole milk, tea,\ntea,,\n", [["tea", "whole milk"], ["tea"]]),
        ("a.basket", "whole milk\ntea\n", [["whole milk"], ["tea"]]),
        ("a.csv", '\ufeff"salt, fine",tea\n', [["salt, fine", "tea"]]),
        ("a.cxt", "B\n\n2\n2\n\no\np\nwet\ndry\nX.\nxX\n", [["wet"], ["wet", "dry"]]),
        ("a.cxt", "B\r\n7\r\n1\r\n1\r\n\r\no\r\nwet\r\n.", [[]]),
    ],
)
def test_a_file_is_a_context(name, text, expected, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    assert rows(read_context(tmp_path / name)) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cxt", "B\n\n3\n1\n\no\np\nwet\nX\n.\n", "do not add up"),
        ("a.cxt", "B\n\n1\n2\n\no\nwet\ndry\nX?\n", "line 9: The row must have 2 signs"),
        ("a.dat", "\n\n", "no baskets"),
        ("a.csv", 'a,b\n"c,d\ne\n', "never closed"),
    ],
)
def test_a_broken_file_is_refused(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_context(tmp_path / name)


def test_public_files_have_their_known_sizes(shared):
    retail = read_context(shared / "data/baskets/retail.dat")
    assert (retail.size, len(retail.attributes)) == (88_162, 16_470)
    items = (shared / "data/baskets/retail.dat").read_text().split()
    assert retail.counts.sum() == len(items)
    assert retail.counts[39] == items.count("39")
    mushroom = read_context(shared / "data/contexts/mushroom.cxt")
    assert (mushroom.size, len(mushroom.attributes)) == (8124, 119)


@pytest.mark.parametrize("separator", [" ", ",", "→"])
def test_lines_are_split_as_python_splits_them(separator):
    rng = random.Random(0)
    stems = ["", "a", "é", "seven77", "a much longer name, of which only the end differs"]
    names = [rng.choice(stems) + str(n) for n in range(60_000)]  # the hash table has to grow
    lines = [
        separator.join(rng.choices([*names[n : n + 9], ""], k=n % 23)) for n in range(0, 60_000, 9)
    ]
    expected = [list(filter(None, line.split(separator))) for line in lines]
    assert split_lines("\n".join(lines), separator, len(lines)).to_pylist() == expected


def test_items_too_rare_for_the_support_are_counted_and_get_no_column(tmp_path):
    (tmp_path / "a.csv").write_text("tea,jam\n tea,milk\nmilk,salt\n")
    context, omitted = read_frequent(tmp_path / "a.csv", Support(min_count=2))
    assert (rows(context), omitted) == ([["tea"], ["milk", "tea"], ["milk"]], 2)
