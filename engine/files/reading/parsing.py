"""Runs a column's cells through polars' parsers, in cancellable blocks on all cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from engine.arrays import Floats, Indices
from engine.progress import checkpoint

BLOCK_ROWS = 250_000
# Few enough to go through every reading between two checkpoints.
PARSED_ROWS = 64_000
PADDING = " \t\r\n\0\xa0\u2009\u202f\u3000\u200b\ufeff"


Readings = Sequence[Callable[[pl.Series], pl.Series]]


def parsed(cells: pl.Series, readings: Readings) -> Floats:
    """Each cell's value by the first reading that gives one, or NaN."""
    checkpoint()
    if len(cells) <= PARSED_ROWS:
        return _parsed_block(cells, readings)
    values, starts = np.empty(len(cells)), range(0, len(cells), PARSED_ROWS)
    # polars parses a Series on one core, but lets go of the GIL while it does.
    pool = ThreadPoolExecutor(pl.thread_pool_size())
    try:
        blocks = pool.map(lambda start: _parsed_block(cells.slice(start, PARSED_ROWS), readings), starts)
        for start, block in zip(starts, blocks, strict=True):
            checkpoint()
            values[start : start + PARSED_ROWS] = block
    finally:
        pool.shutdown(cancel_futures=True)
    return values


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
