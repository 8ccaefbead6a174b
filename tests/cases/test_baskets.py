import pytest

from ontomine.base.errors import InputError
from ontomine.cases import bits
from ontomine.cases.baskets import read_context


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
