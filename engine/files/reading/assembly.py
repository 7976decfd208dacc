"""From a grid of cells to a table, with notes on all that was skipped or in doubt."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from engine.arrays import Indices, frozen
from engine.describe import number
from engine.errors import CannotRead
from engine.files.options import ReadOptions
from engine.files.reading.columns import Reading, read_columns
from engine.files.reading.grid import Grid, as_array
from engine.files.reading.layout import Layout
from engine.files.reading.numbers import placeholder
from engine.files.reading.parsing import PADDING
from engine.files.reading.strays import Strays
from engine.files.table import Column, Kind, Source, Table
from engine.files.wording import FORMULA_START, places, quoted, unique_names
from engine.progress import checkpoint

MOST_COLUMN_NOTES = 20
# An export puts an apostrophe before text that looks like a formula.
_GUARDED = f"^'({FORMULA_START.removeprefix('^')})"


def assemble(grid: Grid, layout: Layout, options: ReadOptions, spaced: bool = False) -> Table:
    readings = read_columns(grid.cells, layout.valued, options)
    if all(reading.kind is Kind.TEXT for reading in readings):
        mark = " with that decimal mark" if options.decimal else ""
        raise CannotRead(f"no column from line {layout.start} on is mostly numbers{mark}.")
    strays = Strays(grid, readings, spaced)
    if not strays.keep.any():
        raise CannotRead(f"it has no rows of data. {strays.notes[-1]}")
    rows = _as_slice(strays)
    given = pl.Series(layout.names, dtype=pl.String).str.replace(_GUARDED, "${1}").to_list()
    used = [at for at, reading in enumerate(readings) if given[at] or not _is_empty(reading, rows)]
    given, readings = given[used[0] : used[-1] + 1], readings[used[0] : used[-1] + 1]
    names = unique_names([name or f"column {at + 1}" for at, name in enumerate(given)])
    columns = [_column(name, reading, rows) for name, reading in zip(names, readings, strict=True)]
    if layout.row_names or (layout.header and not given[0] and _counts_rows(columns[0])):
        columns[0] = replace(columns[0], names_rows=True)
    remarks = [
        f"Column {quoted(name)} {remark}."
        for name, reading in zip(names, readings, strict=True)
        for remark in _remarks(reading, strays)
    ]
    if empty := [
        quoted(c.name) for c in columns if c.text is not None and c.text.null_count() == len(c.text)
    ]:
        remarks.insert(0, f"No values in {places(empty, 'column')}.")
    if len(remarks) > MOST_COLUMN_NOTES:
        more = len(remarks) - MOST_COLUMN_NOTES + 1
        remarks[MOST_COLUMN_NOTES - 1 :] = [f"There are {more:,} more such notes on later columns."]
    options = replace(
        options,
        header=layout.header,
        decimal=options.decimal or _shared(reading.decimal for reading in readings),
        date_order=options.date_order or _shared(reading.date_order for reading in readings),
    )
    lines = grid.lines[rows] if isinstance(rows, slice) else as_array(grid.lines)[rows]
    return Table(tuple(columns), (*layout.notes, *strays.notes, *remarks), Source(options, lines=lines))


def _as_slice(strays: Strays) -> slice | Indices:
    """The rows to keep: as a slice, which copies nothing, if only the last ones go."""
    count = int(np.count_nonzero(strays.keep))
    return slice(count) if strays.keep[:count].all() else np.flatnonzero(strays.keep)


def _is_empty(reading: Reading, rows: slice | Indices) -> bool:
    return reading.kind is Kind.TEXT and _text(reading.cells[rows]).null_count() == len(reading.cells[rows])


def _text(cells: pl.Series) -> pl.Series:
    cells = cells.cast(pl.String).str.strip_chars(PADDING)
    if cells.str.starts_with("'").any():
        cells = cells.str.replace(_GUARDED, "${1}")
    return cells.set(blank, None) if (blank := cells == "").any() else cells


def _column(name: str, reading: Reading, rows: slice | Indices) -> Column:
    checkpoint()
    if reading.kind is Kind.TEXT:
        return Column.of_text(name, _text(reading.cells[rows]).alias(name))
    values = reading.values[rows]
    if (infinite := np.isinf(values)).any():
        values = np.where(infinite, np.nan, values)
    return Column(name, reading.kind, frozen(values))


def _counts_rows(column: Column) -> bool:
    """Whole numbers that rise, from the start or from what a filter has left of it."""
    values = column.values
    rising = column.kind is Kind.NUMBER and (values[1:] > values[:-1]).all()
    return bool(rising and 0 <= values[0] < 1000 and (values == np.floor(values)).all())


def _remarks(reading: Reading, strays: Strays) -> list[str]:
    remarks = list(reading.remarks)
    if len(unread := reading.unread[strays.keep[reading.unread]]):
        wanted = "date" if reading.kind is Kind.TIME else "number"
        mark = " with a decimal comma" if reading.decimal == "," else ""
        first = quoted(reading.cells[int(unread[0])])
        which = f"{first} counts" if len(unread) == 1 else f"{first} and the rest count"
        remarks.append(f"has no {wanted}{mark} on {strays.where(unread)}, so {which} as missing")
    if reading.kind is Kind.NUMBER and (code := placeholder(reading.values)):
        where = strays.where(np.flatnonzero(reading.values == code))
        remarks.append(
            f"has {number(code, 15)} on {where}, kept as a number though it may stand for no value"
        )
    return remarks


def _shared(choices: Iterable[str | None]) -> str | None:
    distinct = set(choices) - {None}
    return distinct.pop() if len(distinct) == 1 else None
