"""The rows in the order of their one predictor, where every neighbourhood is a slice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import EPSILON, Floats, Indices, blocks
from engine.dataset import Dataset
from engine.progress import checkpoint


def tie_slack(distance: Floats | float, magnitude: Floats | float) -> Floats:
    """How far two distances may differ and still tie, as 0.2 does between 0.1 and 0.3.

    It covers the rounding of coordinates of this magnitude, but never a real share of the distance.
    """
    return np.minimum(8 * EPSILON * (magnitude + distance), 1e-9 * distance)


@dataclass(frozen=True, eq=False)
class SortedRows:
    source: Floats
    """The Dataset's own x, (n, 1)."""
    order: Indices
    x: Floats
    y: Floats
    """Measured from `level`, so that a large origin costs no digits."""
    level: float
    y_scale: float
    """A typical size of `y`, which outliers do not inflate."""
    totals: Floats
    """Running sums of `y` from 0, in one row, or in two where the second holds the first's rounding."""

    @classmethod
    def of(cls, data: Dataset) -> "SortedRows":
        return data.cached("sorted_rows", lambda: cls._sorted(data))

    @classmethod
    def _sorted(cls, data: Dataset) -> "SortedRows":
        order, x = _ascending(data.x[:, 0])
        y = data.y.take(order)
        checkpoint()
        some = np.sort(y[:: len(y) // 256 + 1])
        level = float(some[len(some) // 2])
        y -= level
        largest = max(y.max(), -y.min())
        scale = float(some[len(some) * 3 // 4] - some[len(some) // 4]) or float(largest) / len(y)
        totals = np.zeros((2 if largest > 1e3 * scale else 1, len(y) + 1))
        np.cumsum(y, out=totals[0, 1:])
        if len(totals) == 2:
            np.cumsum(y - np.diff(totals[0]), out=totals[1, 1:])
        return cls(data.x, order, x, y, level, scale, totals)

    def sum_between(self, start: Indices, stop: Indices) -> Floats:
        sums = self.totals[0].take(stop) - self.totals[0].take(start)
        for rounding in self.totals[1:]:
            sums += rounding.take(stop) - rounding.take(start)
        return sums

    def nearest(self, queries: Floats, count: int) -> tuple[Indices, Floats]:
        """For ascending queries: where the `count` nearest rows start, and the distance of the farthest."""
        x = self.x
        starts, radii = np.empty(len(queries), np.intp), np.empty(len(queries))
        for block in blocks(len(queries), 6):
            some = queries[block]
            first, last = x.searchsorted(some[[0, -1]])
            first = max(first - count, 0)
            start = starts[block] = first + self.handovers(count, first, last).searchsorted(some)
            np.maximum(some - x.take(start), x.take(start + (count - 1)) - some, out=radii[block])
        return starts, radii

    def handovers(self, count: int, first: int, last: int) -> Floats:
        """The x at which each row from `first` to `last` gives up its place among the `count` nearest."""
        last = min(last, len(self.x) - count)
        return (self.x[first:last] + self.x[first + count : last + count]) * 0.5

    def unsorted(self, values: Floats) -> Floats:
        """One value a sorted row, put back in the Dataset's order."""
        return _scattered(values, self.order)

    def evaluate(self, function: Callable[[Floats], Floats], queries: Floats) -> Floats:
        """Applies a function that needs ascending queries to any `queries` (m, 1)."""
        if queries is self.source:
            return self.unsorted(function(self.x))
        if (queries[1:] >= queries[:-1]).all():
            return function(queries[:, 0]) if len(queries) else np.empty(0)
        order, ascending = _ascending(queries[:, 0])
        return _scattered(function(ascending), order)


def _ascending(values: Floats) -> tuple[Indices, Floats]:
    order = values.argsort()
    checkpoint()
    return order, values.take(order)


def _scattered(values: Floats, order: Indices) -> Floats:
    scattered = np.empty(len(values))
    for block in blocks(len(values)):
        scattered[order[block]] = values[block]
    return scattered
