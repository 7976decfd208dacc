"""Tables written in random dialects come back as they were, and damaged ones never crash the reader."""

import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import engine
from engine.files.reading import decoding, grid, text
from engine.files.table import Kind

WORDS = ["Zoë", "São Paulo", "a,b", "c;d", 'the "best"', "Area 51", "=1+1", "dose<LOD"]
DATE_LAYOUTS = ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y %H:%M", "%d %b %Y"]


def random_file(rng):
    """The bytes, the values of its numeric and date columns, and the line of each row."""
    count, separator = rng.choice([4, 9, 40, 400]), rng.choice("\t,; ")
    decimal, thousands = rng.choice([(".", ""), (".", ""), (".", ","), (",", ""), (",", "."), (",", "\xa0")])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    marks = str.maketrans({".": decimal, ",": thousands, "-": rng.choice("-−") if "utf" in encoding else "-"})
    missing = rng.choice(["NA", "n/a", "?", "NaN", *[""] * (separator != " ")])
    columns, expected = [], []
    for _ in range(rng.randint(2, 4)):
        scale, digits = 10 ** rng.randint(0, 6), rng.choice([1, 2, 4])
        values = [round(rng.gauss(0, scale), digits) for _ in range(count)]
        cells = [f"{value:,.{digits}f}".translate(marks) for value in values]
        if count > 4 and rng.random() < 0.3:
            gap = rng.randrange(count) if missing else 2 * len(columns) + 1
            values[gap], cells[gap] = np.nan, missing
        columns.append(cells)
        expected.append(values)
    if rng.random() < 0.3:
        days, layout = (
            [datetime(2021, 1, 25, tzinfo=UTC) + timedelta(3 * row) for row in range(count)],
            rng.choice(DATE_LAYOUTS),
        )
        columns.insert(0, [day.strftime(layout) for day in days])
        expected.insert(0, [day.timestamp() for day in days])
    if labelled := rng.random() < 0.5:
        columns.insert(0, rng.choices(WORDS, k=count))
    quote_all, trailing = rng.random() < 0.2, separator * (rng.random() < 0.2)

    def line(cells):
        quoted = [
            '"' + c.replace('"', '""') + '"' if quote_all or separator in c or '"' in c else c for c in cells
        ]
        return separator.join(quoted) + trailing

    above = rng.choice([[], [], ["# made in 2020", "#"], ["Résultats", ""], ["", ""]])
    if rng.random() < 0.8:
        above = [*above, line([f"größe{at}" for at in range(len(columns))])]
        above += [line(["(kg)"] * len(columns))] * (rng.random() < 0.2)
    below = rng.choice(
        [[], [], ["", "Source: our own"], [line(["Total", *["12"] * (len(columns) - 1)])] * labelled]
    )
    lines = [*above, *map(line, zip(*columns, strict=True)), *below]
    end = rng.choice(["\n", "\r\n", "\r"])
    content = (end.join(lines) + end * rng.randint(0, 2)).encode(encoding)
    return content, expected, list(range(len(above) + 1, len(above) + count + 1))


@pytest.fixture(params=["whole", "in small blocks"])
def block_size(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr(decoding, "BLOCK_BYTES", 700)
        monkeypatch.setattr(grid, "SMALL_BYTES", 100)
        monkeypatch.setattr(text, "SAMPLE_LINES", 12)


def test_random_dialects_read_back(tmp_path, block_size, seeds=range(60)):
    path = tmp_path / "table.txt"
    for seed in seeds:
        content, expected, lines = random_file(random.Random(seed))
        path.write_bytes(content)
        table = engine.read_table(path)
        found = [column.values.tolist() for column in table.columns if column.kind is not Kind.TEXT]
        np.testing.assert_equal(found, expected, err_msg=f"seed {seed}")
        assert list(table.source.lines) == lines, seed


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 3, 20])):
        at = rng.randrange(len(content) + 1)
        scrap = rng.choice([b'"', b"\n", b"\r", b",", b"\t", b";", b" ", b"#", b"\0", b"", rng.randbytes(3)])
        content[at : at + rng.choice([0, 1, 1, 30, len(content)])] = scrap * rng.choice([1, 1, 5])
    return bytes(content)


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_a_table_or_one_sentence(tmp_path, block_size, seeds=range(60)):
    path, refusals = tmp_path / "table.txt", 0
    for seed in seeds:
        rng = random.Random(seed)
        path.write_bytes(damaged(random_file(rng)[0], rng))
        try:
            table = engine.read_table(path, header=rng.choice([None] * 6 + [0, 1, 2]))
        except engine.CannotRead as refusal:
            assert "\n" not in str(refusal)
            refusals += 1
        else:
            assert {len(column.values) for column in table.columns} == {len(table.source.lines)} != {0}
            assert len(set(table.names)) == len(table.columns)
    assert 0 < refusals < len(seeds) / 2
