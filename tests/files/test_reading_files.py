"""Encodings, workbooks, limits and cancelling."""

import random
import zipfile
from datetime import UTC, datetime, time

import pytest
import xlsxwriter

import engine
from engine.files.reading import decoding, sources
from engine.progress import Cancelled, watched


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)


def values(table):
    return [column.values.tolist() for column in table.columns]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(path, encoding):
    path.write_bytes("T °C\tPreço €\n1\t2\n3\t5\n".encode(encoding))
    assert engine.read_table(path).names == ["T °C", "Preço €"]


def test_another_code_page_is_noted_and_can_be_chosen(path):
    path.write_bytes("Рост;Вес\n1;2\n3;5\n".encode("cp1251"))
    assert "set the encoding" in engine.read_table(path).notes[0]
    assert engine.read_table(path, encoding="cp1251").names == ["Рост", "Вес"]
    assert "line 1" in engine.read_table(path, encoding="utf-8").notes[0]
    with pytest.raises(engine.CannotRead, match="encoding"):
        engine.read_table(path, encoding="base64")


def test_what_first_appears_deep_in_a_file_still_counts(path, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 50_000)
    rows = ["a\t1\t1,234\t01/02/2020"] * 9000
    rows[7001] = "Zoë\t2,5\t0,5\t25/02/2020"
    path.write_bytes("\n".join(rows).encode("cp1252"))
    table = engine.read_table(path)
    assert table.columns[0].text[7001] == "Zoë"
    assert [column.values[7001] for column in table.columns[1:3]] == [2.5, 0.5]
    assert [column.values[0] for column in table.columns[2:]] == [
        1.234,
        datetime(2020, 2, 1, tzinfo=UTC).timestamp(),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"\x89PNG\r\n\x1a\n" + bytes(99), "binary"), (b"PK\x03\x04" + bytes(99), "damaged")],
)
def test_a_file_that_is_no_table(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(engine.CannotRead, match=cause):
        engine.read_table(path)


def test_a_missing_file_a_folder_and_a_huge_file(path, monkeypatch):
    with pytest.raises(engine.CannotRead, match="no such file"):
        engine.read_table(path)
    with pytest.raises(engine.CannotRead, match="folder"):
        engine.read_table(path.parent)
    monkeypatch.setattr(sources, "MOST_BYTES", 5)
    path.write_text("1,2\n3,4\n")
    with pytest.raises(engine.CannotRead, match="limit"):
        engine.read_table(path)


def test_reading_reports_progress_and_can_be_cancelled(path, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 1000)
    path.write_text("1;2,5\n" * 2000)
    shares = []
    with watched(shares.append):
        engine.read_table(path)
    assert len(set(shares)) > 10
    assert 0.5 < max(shares) <= 1

    def cancel(share):
        raise Cancelled

    with watched(cancel), pytest.raises(Cancelled):
        engine.read_table(path)


def test_a_workbook_keeps_every_digit_and_its_row_numbers(path):
    rows = [[], ["Title"], ["t", "clock", "y"]]
    rows += [
        [datetime(1970, 1, 2, 0, 1), time(1, 0), 1.23456789012345e-20],
        [datetime(1970, 1, 3), time(2, 0), 1e100],
    ]
    write_workbook(path, data=rows)
    table = engine.read_table(path)
    assert values(table) == [[86460, 172800], [3600, 7200], [1.23456789012345e-20, 1e100]]
    assert list(table.source.lines) == [4, 5]


def test_typed_text_does_not_change_a_workbooks_true_numbers(path):
    write_workbook(path, data=[["a", "b", "c"], [1.234, "1.200", 1.234], ["2,5", "3.400,5", 5.678]])
    assert values(engine.read_table(path)) == [[1.234, 2.5], [1200, 3400.5], [1.234, 5.678]]


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen(path):
    write_workbook(path, empty=[], notes=[["Version", 2]], one=[[1, 2], [3, 4]], two=[[5, 6], [7, 8]])
    table = engine.read_table(path)
    assert (table.source.options.sheet, table.source.sheets) == ("one", ("empty", "notes", "one", "two"))
    assert '"two"' in table.notes[0]
    for sheet in ("TWO", 4, "4"):
        assert values(engine.read_table(path, sheet=sheet)) == [[5, 7], [6, 8]]
    with pytest.raises(engine.CannotRead, match="no sheet"):
        engine.read_table(path, sheet="three")


def test_a_sheet_with_a_cell_in_its_far_corner_is_refused_unread(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 2)
    with pytest.raises(engine.CannotRead, match="limit"):
        engine.read_table(path)


def test_a_damaged_workbook_gives_a_table_or_a_refusal(path, seeds=range(60)):
    write_workbook(path, data=[["x", "y"], *([row, row / 7] for row in range(9))])
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    outcomes = set()
    for seed in seeds:
        rng = random.Random(seed)
        spoiled = rng.choice(["xl/worksheets/sheet1.xml"] * 8 + list(parts))
        at = rng.randrange(len(parts[spoiled]))
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in parts.items():
                scrap = rng.choice([b"", b"9", b"Z", b"<", b'"'])
                archive.writestr(
                    name, content[:at] + scrap + content[at + 1 :] if name == spoiled else content
                )
        try:
            outcomes.add(len(engine.read_table(path)) > 0)
        except engine.CannotRead:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}
