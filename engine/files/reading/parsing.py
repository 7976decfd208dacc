"""Runs a column's cells through polars' parsers, in cancellable blocks on all cores."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import polars as pl

from engine.arrays import Floats, Indices
from engine.progress import checkpoint

BLOCK_ROWS = 250_000
# Few enough to go through the slowest reading between two checkpoints.
PARSED_ROWS = 64_000
PADDING = " \t\r\n\0\xa0\u2009\u202f\u3000\u200b\ufeff"


Item = TypeVar("Item")
Result = TypeVar("Result")
Readings = Sequence[Callable[[pl.Series], pl.Series]]


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
    """`map` on all cores, with a checkpoint for each item. polars lets go of the GIL while it works."""
    pool = ThreadPoolExecutor(pl.thread_pool_size())
    try:
        for result in pool.map(work, items):
            checkpoint()
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def rows_where(condition: pl.Series) -> Indices:
    return condition.arg_true().to_numpy().astype(np.intp)


def parsed(cells: pl.Series, readings: Readings) -> Floats:
    """Each cell's value by the first reading that gives one, or NaN."""
    values = np.full(len(cells), np.nan)
    rows: Indices | slice = slice(None)
    for reading in readings:
        found = _in_blocks(reading, cells)
        values[rows] = found.to_numpy()
        if found.null_count() == cells.null_count():
            break
        left = rows_where(found.is_null() & cells.is_not_null())
        cells, rows = cells.gather(left), left if isinstance(rows, slice) else rows[left]
    values[np.isinf(values)] = np.nan
    return values


def _in_blocks(reading: Callable[[pl.Series], pl.Series], cells: pl.Series) -> pl.Series:
    checkpoint()
    if len(cells) <= PARSED_ROWS:
        return reading(cells)
    blocks = [cells.slice(start, PARSED_ROWS) for start in range(0, len(cells), PARSED_ROWS)]
    return pl.concat(side_by_side(reading, blocks), rechunk=False)
