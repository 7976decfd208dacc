"""Runs a column's cells through polars' parsers, in cancellable blocks on all cores."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import polars as pl

from engine.arrays import Floats, Indices
from engine.progress import checkpoint

BLOCK_ROWS = 250_000
# Few enough to go through every reading between two checkpoints.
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


def parsed(cells: pl.Series, readings: Readings) -> Floats:
    """Each cell's value by the first reading that gives one, or NaN."""
    checkpoint()
    if len(cells) <= PARSED_ROWS:
        return _parsed_block(cells, readings)
    blocks = [cells.slice(start, PARSED_ROWS) for start in range(0, len(cells), PARSED_ROWS)]
    return np.concatenate(list(side_by_side(lambda block: _parsed_block(block, readings), blocks)))


def _parsed_block(cells: pl.Series, readings: Readings) -> Floats:
    values = np.full(len(cells), np.nan)
    rows: Indices | slice = slice(None)
    for reading in readings:
        found = reading(cells)
        values[rows] = found.to_numpy()
        unread = found.is_null() & cells.is_not_null()
        if not unread.any():
            break
        left = np.flatnonzero(unread.to_numpy())
        cells, rows = cells.filter(unread), left if isinstance(rows, slice) else rows[left]
    values[np.isinf(values)] = np.nan
    return values
