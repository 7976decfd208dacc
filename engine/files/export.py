"""The table with its fits, as text that a spreadsheet opens safely."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats
from engine.errors import CannotWrite
from engine.files.atomic import replacing
from engine.files.table import Column, Kind, Table
from engine.files.wording import FORMULA_START, LOG, unique_names
from engine.progress import tracked
from engine.result import Fit

if TYPE_CHECKING:
    import polars as pl

BLOCK_CELLS = 1_000_000
# A sign before a plain number is no formula, and guarding it would turn the number into text.
SIGNED_NUMBER = r"^[+-](?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def write_table(
    path: str | os.PathLike[str],
    table: Table,
    fits: Mapping[str, Fit],
    keep: Bools | None = None,
    extra: Mapping[str, NDArray[Any]] | None = None,
) -> None:
    """Writes CSV if the name ends in .csv, and TSV otherwise.

    `keep` picks the rows to write. It and each array in `extra` have an entry for every row of the table.
    """
    import polars as pl

    suffix = Path(path).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        raise CannotWrite(f"Cannot write {path}: end its name in .csv or .tsv, which any spreadsheet opens.")
    columns = [_cells(column) for column in table.columns]
    columns += [pl.Series(name, values, nan_to_null=True) for name, values in (extra or {}).items()]
    for method, fit in fits.items():
        columns += _fit_columns(method, fit, len(table))
    names = unique_names([_guarded(cells.name) for cells in columns])
    frame = pl.DataFrame([cells.alias(name) for cells, name in zip(columns, names, strict=True)])
    if keep is not None:
        frame = frame.filter(pl.Series(keep))
    text = pl.col(pl.String)
    size = max(1, BLOCK_CELLS // frame.width)
    with replacing(path) as file:
        for start in tracked(range(0, max(len(frame), 1), size)):
            block = frame.slice(start, size).with_columns(
                pl.when(text.str.contains(FORMULA_START) & ~text.str.contains(SIGNED_NUMBER))
                .then(text.str.replace("^", "'"))
                .otherwise(text),
                pl.col(pl.Boolean).cast(pl.UInt8),
            )
            buffer = io.BytesIO()
            block.write_csv(
                buffer,
                separator="," if suffix == ".csv" else "\t",
                include_header=start == 0,
                # Without the mark, Excel takes UTF-8 for the local code page.
                include_bom=start == 0 and not _all_ascii(frame),
            )
            file.write(buffer.getbuffer())


def rows_as_text(rows: Iterable[Iterable[object]]) -> str:
    """Tab-separated lines for the clipboard. None and NaN are empty cells."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    return _guarded(re.sub("\r\n?", "\n", cell)) if isinstance(cell, str) else str(cell)


def _guarded(text: str) -> str:
    """With an apostrophe before anything that a spreadsheet would run as a formula."""
    return "'" + text if re.search(FORMULA_START, text) and not re.search(SIGNED_NUMBER, text) else text


def _all_ascii(frame: "pl.DataFrame") -> bool:
    import polars as pl

    texts = (cells for cells in frame if cells.dtype == pl.String)
    return "".join(frame.columns).isascii() and not any(
        cells.str.contains(r"[^\x00-\x7f]").any() for cells in texts
    )


def _cells(column: Column) -> "pl.Series":
    import polars as pl

    if column.text is not None:
        return column.text.cast(pl.String).alias(column.name)
    if column.kind is Kind.TIME:
        return _iso_times(column.values).alias(column.name)
    cells = pl.Series(column.name, column.values, nan_to_null=True)
    whole = ((cells == cells.floor()) & (cells.abs() < 2.0**53)).all()
    return cells.cast(pl.Int64) if whole else cells


def _iso_times(seconds: Floats) -> "pl.Series":
    """With as much of the time of day as any of them has."""
    import polars as pl

    micro = (pl.Series(seconds, nan_to_null=True) * 1e6).round().cast(pl.Int64, strict=False)
    # Beyond the years 0 to 9999 there is no ISO date.
    micro = micro.set(~micro.is_between(-62_167_219_200 * 10**6, 253_402_300_799 * 10**6), None)
    layout = "%Y-%m-%d" if (micro % 86_400_000_000 == 0).all() else "%Y-%m-%d %H:%M:%S%.f"
    return micro.cast(pl.Datetime("us")).dt.to_string(layout)


def _fit_columns(method: str, fit: Fit, length: int) -> Iterator["pl.Series"]:
    """Empty in the rows that the fit did not use."""
    import polars as pl

    parts = {"fitted": fit.fitted, "residual": fit.residuals, "weight": fit.weights, "inlier": fit.inliers}
    for name, values in parts.items():
        if values is not None:
            placed = np.full(length, np.nan)
            placed[fit.data.rows] = values
            logged = name in ("fitted", "residual") and fit.data.y_name.startswith(f"{LOG}(")
            cells = pl.Series(f"{method} {name}" + f" {LOG}" * logged, placed, nan_to_null=True)
            yield cells.cast(pl.UInt8) if name == "inlier" else cells
