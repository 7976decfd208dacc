"""The median slope of all pairs of points, without listing them all.

Sorted by y - slope * x, two points swap places just as `slope` passes their own. So the pairs between two
slopes are the inversions between two orders, which can be counted and sampled. Samples close in on the
median until the pairs that are left are few enough to list.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import EPSILON, Floats, Indices, blocks
from engine.errors import CannotFit
from engine.numerics import doubled
from engine.numerics.inversions import count_inversions, inverted_pairs, spread_over_ranges
from engine.progress import checkpoint

STEEPEST = 1e150
FLATTEST = 1e-200
MOST_ROUNDS = 60


def median_slope(x: Floats, y: Floats) -> float | None:
    """None if no two points differ in x."""
    pairs = _Pairs(x, y)
    if not pairs.count:
        return None
    lowest, highest = _Cut(-np.inf, 0, None), _Cut(np.inf, pairs.count, None)
    slope = pairs.select((pairs.count - 1) // 2, pairs.count // 2, lowest, highest)
    if not abs(slope) < STEEPEST:
        raise CannotFit("The slopes between the points are too steep to compare: rescale x or y.")
    return slope


@dataclass(frozen=True)
class _Cut:
    slope: float
    below: int
    """The number of pairs with a smaller slope."""
    order: Indices | None


class _Pairs:
    def __init__(self, x: Floats, y: Floats) -> None:
        order = _order_by(x, y)
        checkpoint()
        self.x, self.y = x[order], y[order]
        checkpoint()
        self.next_x = self.x.searchsorted(self.x, side="right")
        self.count = int((len(x) - self.next_x).sum())
        self.rng = np.random.default_rng(0)

    def select(self, first: int, last: int, low: _Cut, high: _Cut) -> float:
        """The mean of the slopes of rank `first` and `last`, from 0, which lie between the two cuts."""
        for _ in range(MOST_ROUNDS):
            between = high.below - low.below
            listed = between <= max(8 * len(self.x), 100_000)
            slopes = self._slopes(low, high, 1.0 if listed else max(len(self.x), 20_000) / between)
            places = np.array([first, last]) - low.below
            if listed or high.slope - low.slope < 8 * _rounding(min(abs(low.slope), abs(high.slope))):
                return float(slopes[places * len(slopes) // between].mean())
            for slope in _likely_bounds(slopes, places[0] / between):
                if low.slope < slope < high.slope:
                    cut = self._cut(slope)
                    if first < cut.below <= last:
                        return (self.select(first, first, low, cut) + self.select(last, last, cut, high)) / 2
                    low, high = (cut, high) if cut.below <= first else (low, cut)
        return np.inf

    def _cut(self, slope: float) -> _Cut:
        """In doubled precision, so that rounding cannot put a pair on the wrong side."""
        keys, factor = np.empty((2, len(self.x))), (np.array(-slope), np.array(0.0))
        for block in blocks(len(self.x), 12):
            product = doubled.multiply((self.x[block], np.array(0.0)), factor)
            keys[:, block] = doubled.add(product, (self.y[block], np.array(0.0)))
        order = _order_by(*keys)
        checkpoint()
        return _Cut(slope, count_inversions(order), order)

    def _slopes(self, low: _Cut, high: _Cut, share: float) -> Floats:
        """A share of the slopes between two cuts, sorted."""
        checkpoint()
        rows = np.arange(len(self.x))
        if low.order is None and high.order is None:
            batches = [spread_over_ranges(self.next_x, np.full_like(rows, len(rows)), share, self.rng)]
        else:
            before = rows if low.order is None else low.order
            after = _order_by(-self.x, self.y) if high.order is None else high.order
            place = np.empty_like(rows)
            place[before] = rows
            batches = [(before[a], before[b]) for a, b in inverted_pairs(place[after], share, self.rng)]
        slopes = []
        for a, b in batches:
            for block in blocks(len(a)):
                one, other = a[block], b[block]
                slopes.append((self.y[other] - self.y[one]) / (self.x[other] - self.x[one]))
        joined = np.concatenate(slopes)
        checkpoint()
        joined.sort()
        return joined


def _likely_bounds(slopes: Floats, quantile: float) -> tuple[float, float]:
    """Two slopes that very probably enclose that quantile of what the sorted sample was drawn from."""
    margin = 1.5 * len(slopes) ** 0.5
    places = (quantile * len(slopes) + np.array([-margin, 0, margin])).clip(0, len(slopes) - 1)
    low, middle, high = slopes[places.astype(np.intp)].clip(-STEEPEST, STEEPEST)
    enclosed = slopes.searchsorted([low - _rounding(low), high + _rounding(high)])
    if enclosed[1] - enclosed[0] > len(slopes) / 2:
        # So many slopes tie that these bounds would rule out too few.
        low = high = middle
    return float(low - _rounding(low)), float(high + _rounding(high))


def _rounding(slope: float) -> float:
    """More than a computed slope can differ from the true one."""
    return 2 * EPSILON * abs(slope) + FLATTEST


def _order_by(major: Floats, minor: Floats) -> Indices:
    """As `np.lexsort((minor, major))`, but by numpy's quickest sort, in steps that can be cancelled."""
    order = major.argsort()
    checkpoint()
    groups = _ranks(major[order])
    if groups[-1] == len(order) - 1:
        return order
    checkpoint()
    minor = minor[order]
    by_minor = minor.argsort()
    keys = groups * len(order)
    keys[by_minor] += _ranks(minor[by_minor])
    checkpoint()
    by_both = keys.argsort()
    checkpoint()
    return np.sort(_ranks(keys[by_both]) * len(order) + order[by_both]) % len(order)


def _ranks(ordered: Floats | Indices) -> Indices:
    """0, 1, 2, ... for the distinct values of a sorted array."""
    return np.concatenate([[0], (ordered[1:] != ordered[:-1]).cumsum()])
