"""Array types, and the blocked loop that keeps long passes in the cache and cancellable."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.progress import checkpoint

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Indices = NDArray[np.intp]
AnyArray = TypeVar("AnyArray", bound=NDArray[Any])

EPSILON = float(np.finfo(np.float64).eps)
BLOCK_CELLS = 98_304
# OpenBLAS shares a dot product of over 10,000 terms among threads, and stalls if another core is busy.
LONGEST_DOT = 8192


def blocks(rows: int, width: int = 3) -> Iterator[slice]:
    """Slices that cover `rows`, each small enough for `width` columns of it to stay in the cache."""
    size = max(1, BLOCK_CELLS // max(width, 1))
    for start in range(0, rows, size):
        checkpoint()
        yield slice(start, min(start + size, rows))


def dot(first: Floats, second: Floats) -> Floats:
    """`np.vecdot` of two arrays of one shape, on this thread alone."""
    rest = first.shape[-1] % LONGEST_DOT
    if rest == first.shape[-1]:
        return np.vecdot(first, second)
    pieces = (part[..., rest:].reshape(*first.shape[:-1], -1, LONGEST_DOT) for part in (first, second))
    return np.vecdot(first[..., :rest], second[..., :rest]) + np.vecdot(*pieces).sum(axis=-1)


def frozen(array: AnyArray) -> AnyArray:
    """The same array, made read-only so that threads and results can share it."""
    array.flags.writeable = False
    return array


def sample_rows(rows: int, size: int) -> Indices | slice:
    """Picks `size` rows, the same on every call, or all rows if there are no more than that.

    One row is drawn from each of `size` equal stretches, which suits sorted and periodic data alike.
    """
    if rows <= size:
        return slice(None)
    edges = np.arange(size + 1) * rows // size
    return edges[:-1] + (np.random.default_rng(0).random(size) * np.diff(edges)).astype(np.intp)
