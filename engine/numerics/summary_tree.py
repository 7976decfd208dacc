"""Sums over long windows, in a time that grows with the logarithm of their length.

A run of rows is summarised by 12 weighted stand-in points, which give the same sum as the rows for every
polynomial up to degree 11. Runs are merged into longer ones, level by level. A window takes the longest
runs over which its kernel is such a polynomial, or as good as one, and single rows only at the seams.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Indices, blocks
from engine.numerics.kernels import Compact, Kernel, Windows
from engine.numerics.window_sums import Points, direct_sums, line_sums, power_sums

STAND_INS = 12
LEAF_ROWS = 192
BRANCHES = 4
# Where the stand-ins lie in their run, from -1 to 1: the Chebyshev points.
PLACES = -np.cos((np.arange(STAND_INS) + 0.5) * np.pi / STAND_INS)
FROM_MOMENTS = np.linalg.inv(np.vander(PLACES, increasing=True))


class Level(NamedTuple):
    rows: int
    """The length of each run but the last."""
    left: Floats
    right: Floats
    amounts: Floats
    """The mass and the load of each stand-in, (2, STAND_INS, runs)."""
    even: Bools
    """False where nearly all the mass lies in one spot, whose own spread the stand-ins would blur."""


class SummaryTree:
    def __init__(self, points: Points) -> None:
        self._points = points
        self._levels = [_leaves(points)]
        while len(self._levels[-1].left) > BRANCHES:
            self._levels.append(_merged(self._levels[-1]))

    def sums(self, kernel: Kernel, windows: Windows) -> Floats:
        """As `direct_sums`."""
        parts = [self._descend(kernel, windows.pick(block)) for block in blocks(len(windows.start), 96)]
        return np.concatenate(parts, axis=1)

    def _descend(self, kernel: Kernel, windows: Windows) -> Floats:
        count = len(windows.start)
        sums = np.zeros((5, count))
        # No run that is longer than every window would be of use.
        longest = (windows.stop - windows.start).max()
        levels = [level for level in self._levels if level.rows <= max(longest // 2, LEAF_ROWS)]
        first, last = windows.start // levels[-1].rows, (windows.stop - 1) // levels[-1].rows
        query, runs = np.arange(count), first[:, None] + np.arange((last - first).max() + 1)
        for level in reversed(levels):
            first = runs * level.rows
            reached = (first < windows.stop[query, None]) & (first + level.rows > windows.start[query, None])
            query, run = query[reached.nonzero()[0]], runs[reached]
            some = windows.pick(query)
            left, right = ((end[run] - some.centre) / some.radius for end in (level.left, level.right))
            usable = level.even[run] & kernel.is_smooth(left, right, some)
            if isinstance(kernel, Compact):
                stop = np.minimum((run + 1) * level.rows, len(self._points.x))
                usable &= (run * level.rows >= some.start) & (stop <= some.stop)
            taken = np.flatnonzero(usable)
            for block in blocks(len(taken), 6 * STAND_INS):
                part = taken[block]
                u = _places(left[part], right[part])
                mass, load = level.amounts.take(run[part], axis=2)
                _add(sums, query[part], line_sums(u, kernel.weights(u, some.pick(part)), mass.T, load.T))
            query, run = query[~usable], run[~usable]
            if not len(query):
                return sums
            runs = run[:, None] * BRANCHES + np.arange(BRANCHES)
        seams = windows.pick(query)
        start, stop = np.maximum(seams.start, run * LEAF_ROWS), np.minimum(seams.stop, (run + 1) * LEAF_ROWS)
        _add(sums, query, direct_sums(self._points, kernel, seams._replace(start=start, stop=stop)))
        return sums


def _add(sums: Floats, query: Indices, parts: Floats) -> None:
    for total, part in zip(sums, parts, strict=True):
        total += np.bincount(query, part, len(total))


def _places(left: Floats, right: Floats) -> Floats:
    """The stand-ins' positions, along a new last axis. That axis is short, so it is slowest in memory."""
    return (np.multiply.outer((PLACES + 1) / 2, (right - left).T) + left.T).T


def _leaves(points: Points) -> Level:
    runs = -(-len(points.x) // LEAF_ROWS)
    left, right, moments = np.empty(runs), np.empty(runs), np.empty((runs, 2, STAND_INS))
    for block in blocks(runs, 8 * LEAF_ROWS):
        rows = slice(block.start * LEAF_ROWS, block.stop * LEAF_ROWS)
        x = _in_groups(points.x[rows], LEAF_ROWS, points.x[-1])
        # Padding repeats the last x, so it must have no mass.
        mass = np.ones(len(points.x[rows])) if points.mass is None else points.mass[rows]
        amounts = [_in_groups(part, LEAF_ROWS, 0) for part in (mass, points.load[rows])]
        left[block], right[block] = x[:, 0], x[:, -1]
        moments[block] = _moments(x - x[:, :1], x[:, -1] - x[:, 0], amounts)
    return _level(LEAF_ROWS, left, right, moments)


def _merged(level: Level) -> Level:
    lefts, rights = (_in_groups(end, BRANCHES, level.right[-1]) for end in (level.left, level.right))
    left, right = lefts[:, 0], rights[:, -1]
    amounts = [_in_groups(part.T, BRANCHES, 0).reshape(len(left), -1) for part in level.amounts]
    places = _places(lefts - left[:, None], rights - left[:, None]).reshape(len(left), -1)
    moments = [
        _moments(places[block], right[block] - left[block], [part[block] for part in amounts])
        for block in blocks(len(left), 8 * BRANCHES * STAND_INS)
    ]
    return _level(level.rows * BRANCHES, left, right, np.concatenate(moments))


def _in_groups(values: Floats, size: int, filler: float) -> Floats:
    if missing := -len(values) % size:
        values = np.concatenate([values, np.full((missing, *values.shape[1:]), filler)])
    return values.reshape(-1, size, *values.shape[1:])


def _moments(places: Floats, widths: Floats, amounts: list[Floats]) -> Floats:
    """Σ amount * tᵏ for each run, where t goes from -1 to 1 as `places` go from 0 to the run's width."""
    return power_sums(places * (2 / np.maximum(widths, 1e-300))[:, None] - 1, amounts, STAND_INS)


def _level(rows: int, left: Floats, right: Floats, moments: Floats) -> Level:
    mass, first, second = moments[:, 0, :3].T
    even = (mass * second - first**2 > 1e-2 * mass**2) | (left == right)
    return Level(rows, left, right, FROM_MOMENTS.T @ moments.transpose(1, 2, 0), even)
