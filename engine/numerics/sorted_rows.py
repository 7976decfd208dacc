"""The rows in the order of their one predictor, where every neighbourhood is a slice."""

from collections.abc import Callable
from dataclasses import dataclass, field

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
    _handovers: dict[int, Floats] = field(default_factory=dict)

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
        handovers = self.handovers(count)
        starts, radii = np.empty(len(queries), np.intp), np.empty(len(queries))
        for block in blocks(len(queries), 48):
            some = queries[block]
            first, last = handovers.searchsorted(some[[0, -1]])
            start = starts[block] = first + handovers[first:last].searchsorted(some)
            np.maximum(some - x.take(start), x.take(start + (count - 1)) - some, out=radii[block])
        return starts, radii

    def handovers(self, count: int) -> Floats:
        """The x at which each row gives up its place among the `count` nearest."""
        handovers = self._handovers.get(count)
        if handovers is None:
            handovers = self.x[count:] + self.x[: len(self.x) - count]
            handovers *= 0.5
            if count > 2:
                # Only the latest is kept: a slider would otherwise fill the memory.
                self._handovers.clear()
            self._handovers[count] = handovers
        return handovers

    def unsorted(self, values: Floats) -> Floats:
        """One value a sorted row, put back in the Dataset's order."""
        return _scattered(values, self.order)

    def evaluate(self, function: Callable[[Floats], Floats], queries: Floats) -> Floats:
        """Applies a function that needs ascending queries to any `queries` (m, 1)."""
        if queries is self.source:
            return self.unsorted(without_repeats(function, self.x))
        if (queries[1:] >= queries[:-1]).all():
            return without_repeats(function, queries[:, 0]) if len(queries) else np.empty(0)
        order, ascending = _ascending(queries[:, 0])
        return _scattered(without_repeats(function, ascending), order)


def without_repeats(function: Callable[..., Floats], queries: Floats, *others: Floats) -> Floats:
    """`function(queries, *others)`, worked out only once for each run of equal queries."""
    changes = queries[1:] != queries[:-1]
    if np.count_nonzero(changes) >= 0.8 * len(changes):
        return function(queries, *others)
    firsts = np.flatnonzero(np.append(True, changes))
    values = function(queries[firsts], *(other[firsts] for other in others))
    return values.repeat(np.diff(firsts, append=len(queries)))


def _ascending(values: Floats) -> tuple[Indices, Floats]:
    """`argsort` and the sorted values. Sorting keys that end in their row number is much the quicker."""
    number_bits = (1 << len(values).bit_length()) - 1
    with np.errstate(over="ignore"):
        # Floats that are not negative have the order of their bits.
        keys = (values - values.min()).view(np.int64)
    for block in blocks(len(keys)):
        keys[block] &= ~number_bits
        keys[block] |= np.arange(block.start, block.stop)
    keys.sort()
    checkpoint()
    order = keys & number_bits
    ascending = values.take(order)
    if (ascending[1:] < ascending[:-1]).any():
        # Some values differ only in the bits that the row numbers replaced.
        keys -= order
        alike = keys[1:] == keys[:-1]
        unsure = np.flatnonzero(np.append(alike, False) | np.append(False, alike))
        settled = unsure[ascending[unsure].argsort()]
        order[unsure], ascending[unsure] = order[settled], ascending[settled]
    return order, ascending


def _scattered(values: Floats, order: Indices) -> Floats:
    scattered = np.empty(len(values))
    for block in blocks(len(values)):
        scattered[order[block]] = values[block]
    return scattered
