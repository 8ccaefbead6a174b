"""Files as people save them give the clean file's result, or a message that names the cause."""

import csv
import io
import random
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ontomine.base.errors import InputError, LimitError
from ontomine.cases import lines
from ontomine.cases.settings import FormatSettings
from ontomine.cases.tables import read_table

CLEAN = "id,hasPlan,fee,joined\na,Basic,1234.5,2024-01-31\nb,Max,7,2023-02-01\n"
EXPECTED = {
    "a": {"hasPlan=Basic", "fee=1234.5", "joined=2024-01-31"},
    "b": {"hasPlan=Max", "fee=7.0", "joined=2023-02-01"},
}
SEMICOLONS = CLEAN.replace(",", ";")
SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "a hint for Excel": "sep=;\n" + SEMICOLONS,
    "decimal comma": SEMICOLONS.replace("1234.5", "1234,5"),
    "thousands points": SEMICOLONS.replace("1234.5", "1.234,5"),
    "thousands spaces": SEMICOLONS.replace("1234.5", "1\u00a0234,5"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "exponent": CLEAN.replace("1234.5", "1.2345E+3"),
    "title": "March report,,,\n,,,\n" + CLEAN,
    "remarks": "# Exported by: Ann, Bo\n# Source: billing\n" + CLEAN,
    "group names": "Who,,What,\n" + CLEAN,
    "empty rows": CLEAN.replace("\nb", "\n\n   \n,,,\nb") + ",,,\n\n",
    "spare separators": CLEAN.replace("\n", ",\n"),
    "spare separators below the header": CLEAN.replace("\n", ",\n").replace("d,\n", "d\n"),
    "spaces and quotes": CLEAN.replace(",", ", ").replace("1234.5", '"1,234.5"'),
    "letter case": CLEAN.replace("id,hasPlan,fee", "ID ,Has Plan,monthly_fee").replace(
        "Max", "MAX"
    ),
    "day first": CLEAN.replace("2024-01-31", "31/01/2024").replace("2023-02-01", "01/02/2023"),
    "month first": CLEAN.replace("2024-01-31", "1/31/2024").replace("2023-02-01", "2/1/2023"),
    "month names": CLEAN.replace("2024-01-31", "31 Jan 2024").replace("2023-02-01", "Feb 1 2023"),
    "midnight": CLEAN.replace("2024-01-31", "2024/01/31 00:00:00"),
}


@pytest.mark.parametrize("form", SAVED)
def test_an_ordinary_file_gives_the_clean_result(form, read):
    reading = read(SAVED[form], id="id")
    assert reading.records == EXPECTED
    assert not reading.findings


@pytest.mark.parametrize(
    ("content", "message", "remedy", "value"),
    [
        ("id;fee\na;1.234\n", "line 2: .*'1.234'.*decimal =", {"decimal": ","}, "fee=1234.0"),
        ('id,fee\na,"1,234"\n', "line 2: .*'1,234'.*decimal =", {"decimal": ","}, "fee=1.234"),
        ("id,joined\na,01/02/2024\n", "date_order", {"date_order": "mdy"}, "joined=2024-01-02"),
        (
            "id,region\na,Köln\n".encode("cp1252"),
            "not UTF-8",
            {"encoding": "cp1252"},
            "region=Köln",
        ),
        (
            "id,region\na,Köln\n".encode("utf-16"),
            "not UTF-8",
            {"encoding": "utf-16"},
            "region=Köln",
        ),
    ],
)
def test_what_is_ambiguous_is_refused_until_a_setting_decides(
    content, message, remedy, value, read
):
    with pytest.raises(InputError, match=message):
        read(content)
    assert read(content, **remedy).records == {"a": {value}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Total,,1241.5,\n", "line 4: This last row seems to hold totals"),
        (CLEAN + ",Max,3,\n", "line 4: The row has no id"),
        (CLEAN + "\nc,Max,3,5,2024-01-01\n", "line 5: The row has 5 cells, but the header has 4"),
        (CLEAN + 'c,"Max,3,\nd,Max,3,\n', r'line 4: A quote \("\) in this row is never closed'),
        ("id,fee,fee\na,1,2\n", "2 columns are named 'fee'"),
    ],
)
def test_a_broken_table_is_refused_at_its_line(content, message, read):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_bad_byte_far_down_is_refused_at_its_line(read):
    rows = "".join(f"s{n},North\n" for n in range(5000))
    with pytest.raises(InputError, match="line 5002: The text is not UTF-8"):
        read(f"id,region\n{rows}".encode() + b"z,K\xf6ln\n")


def test_an_endless_line_is_refused(read, monkeypatch):
    monkeypatch.setattr(lines, "_BLOCK_BYTES", 64)
    monkeypatch.setattr(lines, "MAX_RECORD_BYTES", 256)
    with pytest.raises(LimitError, match="line 3"):
        read("id,region\na,b\nc," + "x" * 1000)


@pytest.mark.parametrize("seed", range(12))
def test_parts_and_lines_agree_with_the_csv_module(seed, read, tiny_partitions, monkeypatch):
    monkeypatch.setattr(lines, "_BLOCK_BYTES", 48)
    chance = random.Random(seed)
    end = chance.choice(["\n", "\r\n", "\r"])
    cells = ["plain", '5" screen', '"a,b"', f'"two{end}lines"', '"say ""hi"""', f'"""{end}"""', ""]
    rows = (f"s{n},{chance.choice(cells)}{end * chance.randint(1, 2)}" for n in range(40))
    text = f"id,region{end}" + "".join(rows)
    reader, expected, starts, line = csv.reader(io.StringIO(text, newline="")), {}, [], 1
    for row in reader:
        if row and line > 1:
            expected[row[0]] = {f"region={row[1]}"} if row[1] else set()
            starts.append(line)
        line = reader.line_num + 1
    reading = read(text)
    assert (reading.records, reading.lines) == (expected, starts)


@pytest.mark.parametrize("name", ["s.csv", "s.jsonl", "s.basket"])
def test_damaged_files_are_read_or_refused(name, read):
    sample = {
        "s.csv": CLEAN,
        "s.jsonl": '{"id": "a", "fee": 1.5, "hasService": ["Tv"]}\n{"id": 2, "joined": null}\n',
        "s.basket": "Basic,Tv\nMax\n",
    }[name].encode()
    chance, outcomes = random.Random(5), set()
    for _ in range(120):
        damaged = bytearray(sample)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(damaged))
            damaged[at : at + chance.randrange(4)] = chance.choices(b'",;\n\r |.-e9[]{}\0\xff', k=2)
        try:
            outcomes.add(bool(read(bytes(damaged), name).source))
        except InputError:
            outcomes.add(False)
    assert outcomes == {True, False}


def test_a_workbook_is_read_from_the_sheet_and_row_where_the_table_is(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported on Monday"])
    sheet = book.create_sheet("Data")
    for row in (
        ["March report"],
        [None, "id", "hasPlan", "fee", "joined"],
        [None, "a", 12, 1234.5, date(2024, 1, 31)],
        [],
        [None, "b", "Max", "7,0", "1.2.2023"],
    ):
        sheet.append(row)
    book.save(tmp_path / "s.xlsx")
    for settings in ({}, {"decimal": ","}):
        reading = read(name="s.xlsx", **settings)
        assert (reading.records, reading.lines) == (EXPECTED, [3, 5])
    assert "sheet Data" in reading.source.notes[0]


def test_a_merged_cell_counts_for_each_of_its_rows(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "hasPlan"], ["a", "Max"], ["b"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "s.xlsx")
    assert read(name="s.xlsx").records == {"a": {"hasPlan=Max"}, "b": {"hasPlan=Max"}}


def test_other_tables_are_read_with_the_same_tolerance(tmp_path):
    path = tmp_path / "events.csv"
    path.write_text("Events\n\nUser;Stars;When\n007;4,5;31.01.2024 10:00\n7;NA;2024-02-01T00:00Z\n")
    sheet = read_table(path, FormatSettings(missing=("NA",)))
    assert sheet.text("user").to_pylist() == ["007", "7"]
    np.testing.assert_array_equal(sheet.numbers("stars"), [4.5, np.nan])
    times = sheet.instants("when", "Europe/Berlin").astype("datetime64[h]").astype(str)
    assert times.tolist() == ["2024-01-31T09", "2024-02-01T00"]
    with pytest.raises(InputError, match="line 5: Column 'Stars': 'NA' is no number"):
        read_table(path).numbers("stars")


def test_a_number_cell_among_typed_decimal_commas_is_not_read_as_thousands(read, tmp_path):
    frame = pd.DataFrame({"id": ["a", "b"], "fee": [1.125, "3,5"]})
    frame.to_excel(tmp_path / "s.xlsx", index=False)
    assert read(name="s.xlsx").records == {"a": {"fee=1.125"}, "b": {"fee=3.5"}}


def test_too_many_columns_are_refused(read, monkeypatch):
    monkeypatch.setattr("ontomine.cases.chunks.MAX_COLUMNS", 2)
    with pytest.raises(InputError, match="The limit is 2 columns"):
        read("id,fee,calls\na,1,2\n")


@pytest.mark.parametrize(
    ("name", "limit", "message"),
    [
        ("s.xlsx", "workbooks.MAX_WORKBOOK_BYTES", "Save it as CSV"),
        ("s.json", "json_rows.MAX_ARRAY_CHARACTERS", "Write it as JSON Lines"),
    ],
)
def test_a_file_that_is_read_whole_has_a_limit(name, limit, message, read, tmp_path, monkeypatch):
    frame = pd.DataFrame({"id": ["a"], "fee": [1]})
    frame.to_excel(tmp_path / "s.xlsx", index=False)
    frame.to_json(tmp_path / "s.json", orient="records")
    monkeypatch.setattr(f"ontomine.cases.{limit}", 10)
    with pytest.raises(InputError, match=message):
        read(name=name)
