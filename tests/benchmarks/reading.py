"""Reading a million rows, beside pandas. We must work out each file's habits, while pandas is told them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import engine
from tests.benchmarks import scenes
from tests.benchmarks.timing import Report, agreement, best_of, milliseconds, times, verdict

ROWS = 1_000_000
# The most that a file may take, as a multiple of pandas' time for the clean file with the same numbers.
CLEAN, MESSY = 1, 3


def run() -> None:
    columns = {"file": "<28", "MB": ">3", "ms": ">5", "pandas": ">6", "on the clean file": ">17"}
    report = Report(
        f"Reading {ROWS:,} rows of x and y. The ratio is our time over pandas' on the clean file.",
        columns | {"ratio": ">6", "at most": "<9", "gap": "<5"},
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.tsv")
        for title, text, hints, limit in files():
            path.write_bytes(text.encode())
            ours = best_of(lambda: engine.read_table(path))
            theirs = best_of(lambda hints=hints: pd.read_csv(path, sep="\t", **hints))
            if limit == CLEAN:
                clean = theirs.seconds
            ratio = ours.seconds / clean
            report.row(
                title,
                round(path.stat().st_size / 1e6),
                *map(milliseconds, (ours.seconds, theirs.seconds, clean)),
                times(ratio),
                f"{limit}x {verdict(ratio <= limit)}",
                agreement(f"reading {title}", gap_between(ours.answer, theirs.answer), 1e-14),
            )


def gap_between(table, frame) -> float:
    """Relative to the largest value. It is NaN unless the same cells are missing."""
    ours, theirs = np.column_stack([column.values for column in table.columns]), frame.to_numpy(float)
    if not np.array_equal(np.isnan(ours), np.isnan(theirs)):
        return np.nan
    return np.nanmax(np.abs(ours - theirs)) / np.nanmax(np.abs(theirs))


def files() -> Iterator[tuple[str, str, dict, int]]:
    """A title, the text, what pandas must be told, and the limit. Messy files follow their clean one."""
    x, y = scenes.line(ROWS)
    frame = pl.DataFrame({"x": x, "y": y * 1000})
    yield "clean, every digit", frame.write_csv(separator="\t"), {}, CLEAN
    clean = frame.write_csv(separator="\t", float_precision=4)
    yield "clean, 4 decimals", clean, {}, CLEAN

    lines = clean.splitlines()
    yield "title and Windows line ends", "\r\n".join(["A survey", "", *lines, ""]), {"skiprows": 2}, MESSY
    yield "footer", clean + "\nSource: made up\n", {"nrows": ROWS}, MESSY
    yield "decimal commas", clean.replace(".", ","), {"decimal": ","}, MESSY
    rows = (f"{first:.4f}\t{second:,.4f}\n" for first, second in frame.iter_rows())
    yield "thousands commas", "x\ty\n" + "".join(rows), {"thousands": ","}, MESSY
    yield "quoted cells", frame.write_csv(separator="\t", float_precision=4, quote_style="always"), {}, MESSY
    lines[50::100] = ["1.5\tn/a"] * (ROWS // 100)
    yield "1% missing", "\n".join(lines), {}, MESSY
    lines[777::100_000] = ["1\t2\t3"] * (ROWS // 100_000)
    yield "and 10 broken rows", "\n".join(lines), {"on_bad_lines": "skip"}, MESSY
