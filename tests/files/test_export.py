import csv

import numpy as np
import pytest

import engine
from engine.files import export
from engine.files.export import rows_as_text, write_table
from engine.files.table import Column, Kind, Table

LABELS = ["=1+1", "@home", "-a, b", "'=quoted", 'say "é"', "+SUM(A1)", " =x"]


def cells_of(path, separator):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


@pytest.fixture
def table():
    import polars as pl

    x = np.array([0.1, 1 / 3, np.nan, 2e-300, 4, 5, 6])
    y = 2 * np.nan_to_num(x) + [0, 0, 0, 0, 90, 0, 0]
    return Table(
        (
            Column.of_text("=name", pl.Series(LABELS)),
            Column("when", Kind.TIME, 1.6e9 + 0.25 * np.arange(7)),
            Column("<b>R&D</b>", Kind.NUMBER, x),
            Column("y", Kind.NUMBER, y),
        )
    )


@pytest.mark.parametrize(("name", "separator"), [("out.CSV", ","), ("out.tsv", "\t")])
def test_fits_are_placed_on_their_rows(tmp_path, table, name, separator):
    data = table.dataset()
    write_table(tmp_path / name, table, {method: engine.fit(method, data) for method in ("ransac", "mm")})
    rows = cells_of(tmp_path / name, separator)
    assert [row["ransac inlier"] for row in rows] == ["1", "1", "", "1", "0", "1", "1"]
    assert [float(rows[4][f"mm {part}"]) for part in ("fitted", "residual", "weight")] == pytest.approx(
        [8, 90, 0]
    )
    assert rows[1]["when"] == "2020-09-13 12:26:40.250"
    assert not any(
        cell.lstrip().startswith(tuple("=+-@")) for cell in [*rows[0], *(row["'=name"] for row in rows)]
    )


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_it_reads_back_bit_for_bit(tmp_path, table, name, monkeypatch):
    monkeypatch.setattr(export, "BLOCK_CELLS", 8)
    write_table(tmp_path / name, table, {})
    back = engine.read_table(tmp_path / name)
    assert (back.names, back.notes) == (table.names, ())
    assert back.columns[0].text.to_list()[:-1] == LABELS[:-1]
    for before, after in zip(table.columns, back.columns, strict=True):
        np.testing.assert_array_equal(after.values, before.values)


def test_kept_rows_and_extra_columns(tmp_path, table):
    keep = np.arange(7) % 3 == 0
    write_table(tmp_path / "out.csv", table, {}, keep, {"y": np.arange(7), "planted": np.arange(7) == 3})
    rows = cells_of(tmp_path / "out.csv", ",")
    assert [(row["y (2)"], row["planted"]) for row in rows] == [("0", "0"), ("3", "1"), ("6", "0")]


def test_a_file_that_cannot_be_written_is_explained(tmp_path, table):
    for name in ("absent/out.csv", "out.xlsx"):
        with pytest.raises(engine.CannotWrite, match="Cannot write"):
            write_table(tmp_path / name, table, {})
    assert not list(tmp_path.iterdir())


def test_clipboard_text():
    rows = [["=1+1", "a\tb", "-2.5"], [0.1, None, float("nan")]]
    assert rows_as_text(rows) == '\'=1+1\t"a\tb"\t-2.5\n0.1\t\t\n'
