"""Runs a column's cells through polars' parsers, a cancellable block at a time."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from engine.arrays import Floats, Indices
from engine.progress import checkpoint

BLOCK_ROWS = 250_000
PADDING = " \t\r\n\0\xa0\u2009\u202f\u3000\u200b\ufeff"


def parsed(cells: pl.Series, readings: Sequence[Callable[[pl.Series], pl.Series]]) -> Floats:
    """Each cell's value by the first reading that gives one, or NaN."""
    values = np.full(len(cells), np.nan)
    for start in range(0, len(cells), BLOCK_ROWS):
        rest, block = cells.slice(start, BLOCK_ROWS), values[start : start + BLOCK_ROWS]
        rows: Indices | slice = slice(None)
        for reading in readings:
            checkpoint()
            found = reading(rest)
            block[rows] = found.to_numpy()
            unread = found.is_null() & rest.is_not_null()
            if not unread.any():
                break
            left = np.flatnonzero(unread.to_numpy())
            rest, rows = rest.filter(unread), left if isinstance(rows, slice) else rows[left]
    values[np.isinf(values)] = np.nan
    return values
