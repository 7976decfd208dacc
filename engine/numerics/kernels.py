"""Kernels, which turn distance into weight, and the windows of sorted rows that they reach."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import EPSILON, Bools, Floats, Indices
from engine.numerics.sorted_rows import tie_slack

# Gaussian weights below exp(-NEGLIGIBLE) of those that settle the line change no digit of it.
NEGLIGIBLE = 36.0
# A row that outweighs the rest by exp(OVERWHELMING) pins the line as firmly as any heavier one.
OVERWHELMING = 60.0


class Windows(NamedTuple):
    """For each query, the slice of sorted rows that has weight.

    Positions are u = (x - centre) / radius, from the nearest row. That row is the heaviest, so sums of u
    and u² do not cancel however unequal the weights are.
    """

    start: Indices
    middle: Indices
    """The first row that is not left of the query."""
    stop: Indices
    centre: Floats
    radius: Floats
    offset: Floats
    """The query's own u."""
    lift: Floats
    """Added to the logarithm of each Gaussian weight, so that they cannot all underflow."""

    def pick(self, which: Any) -> "Windows":
        return Windows._make(part[which] for part in self)


class Kernel(ABC):
    outline: float
    """The distance, in bandwidths, at which a drawing of it can stop."""

    @abstractmethod
    def height(self, distance: Floats) -> Floats:
        """The weight at a distance in bandwidths: 1 at 0."""

    @abstractmethod
    def relative(self, squares: Floats) -> Floats:
        """Weights, each query's largest 1, from squared distances in bandwidths (m, n), which it reuses."""

    @abstractmethod
    def windows(self, x: Floats, queries: Floats, radius: Floats) -> Windows:
        """The windows of `queries` in the ascending `x`."""

    @abstractmethod
    def weights(self, u: Floats, windows: Windows) -> Floats:
        """The weights at positions `u` (m, any) inside the m windows."""

    @abstractmethod
    def is_smooth(self, left: Floats, right: Floats, windows: Windows) -> Bools:
        """Whether a polynomial of degree 9 can stand for the weights from u = `left` to `right`."""


class Gaussian(Kernel):
    outline = 4.0

    def height(self, distance: Floats) -> Floats:
        return np.exp(-0.5 * np.square(np.minimum(distance, 37)))

    def relative(self, squares: Floats) -> Floats:
        exponents = np.subtract(squares.min(axis=1, keepdims=True), squares, out=squares)
        exponents *= 0.5
        # Results near underflow take the processor's slow path.
        return np.exp(np.maximum(exponents, -300, out=exponents), out=exponents)

    def windows(self, x: Floats, queries: Floats, radius: Floats) -> Windows:
        middle, centre = nearest_row(x, queries)
        offset = (queries - centre) / radius
        # A line needs two different x, so the weights are scaled by that of the second nearest.
        beside = np.array([x.searchsorted(centre) - 1, x.searchsorted(centre, "right")])
        u = (x.take(beside, mode="clip") - centre) / radius
        drops = np.where(u == 0, np.inf, u * (0.5 * u - offset))
        lift = drops.min(axis=0) if x[0] < x[-1] else np.zeros(len(queries))
        depth = 2 * (lift + NEGLIGIBLE) * (1 + 1e-9)
        far = offset + np.copysign(np.sqrt(offset**2 + depth), offset)
        ends = centre + radius * np.array([far, -depth / far])
        start, stop = x.searchsorted(ends.min(axis=0)), x.searchsorted(ends.max(axis=0), "right")
        return Windows(start, middle, stop, centre, radius, offset, lift)

    def weights(self, u: Floats, windows: Windows) -> Floats:
        exponents = self._exponents(u, windows.offset[:, None], windows.lift[:, None])
        return np.exp(exponents.clip(-2 * NEGLIGIBLE, OVERWHELMING, out=exponents), out=exponents)

    def is_smooth(self, left: Floats, right: Floats, windows: Windows) -> Bools:
        offset = windows.offset
        steepest = np.maximum(right - offset, offset - left)
        highest = self._exponents(offset.clip(left, right), offset, windows.lift)
        gentle = (right - left) * (steepest + 2) <= 4.5 - np.minimum(highest, 0) / 2
        return gentle & (highest < OVERWHELMING) | (left == right)

    @staticmethod
    def _exponents(u: Floats, offset: Floats, lift: Floats) -> Floats:
        exponents = u * -0.5
        exponents += offset
        exponents *= u
        exponents += lift
        return exponents


@dataclass(frozen=True)
class Compact(Kernel):
    """(1 - distance ** inner) ** outer, up to a distance of 1."""

    inner: int
    outer: int
    outline = 1.0

    def height(self, distance: Floats) -> Floats:
        if not self.outer:
            return (distance <= 1 + 1e-12).astype(np.float64)
        return _power(1 - _power(np.minimum(distance, 1), self.inner), self.outer)

    def relative(self, squares: Floats) -> Floats:
        """A query that reaches no row gets the nearest ones."""
        weights = self.height(np.sqrt(squares))
        empty = ~weights.any(axis=1)
        weights[empty] = squares[empty] <= squares[empty].min(axis=1, keepdims=True) * (1 + 1e-12)
        return weights / weights.max(axis=1, keepdims=True)

    def windows(self, x: Floats, queries: Floats, radius: Floats) -> Windows:
        middle, centre = nearest_row(x, queries)
        if self.outer:
            # Rows on the rim have no weight, and rounding must not give them a speck of it.
            reach = np.maximum(radius * (1 - 1e-9) - 0.51 * EPSILON * np.abs(queries), 0)
        else:
            reach = radius + tie_slack(radius, np.abs(queries))
        start, stop = x.searchsorted(queries - reach), x.searchsorted(queries + reach, "right")
        return Windows(start, middle, stop, centre, radius, (queries - centre) / radius, np.zeros(len(start)))

    def weights(self, u: Floats, windows: Windows) -> Floats:
        return self.height(np.abs(u - windows.offset[:, None])) if self.outer else np.ones_like(u)

    def is_smooth(self, left: Floats, right: Floats, windows: Windows) -> Bools:
        return (left >= windows.offset) | (right <= windows.offset) | (self.inner % 2 == 0)


GAUSSIAN, TRICUBE = Gaussian(), Compact(3, 3)
KERNELS = {"gaussian": GAUSSIAN, "tricube": TRICUBE, "epanechnikov": Compact(2, 1), "uniform": Compact(2, 0)}


@cache
def deviation(kernel: Kernel, predictors: int) -> float:
    """The kernel's standard deviation along one predictor, in bandwidths. Equal ones smooth alike."""
    if not isinstance(kernel, Compact):
        return 1.0
    distance = (np.arange(1000) + 0.5) / 1000
    mass = kernel.height(distance) * distance ** (predictors - 1)
    return float(np.sqrt(mass @ distance**2 / mass.sum() / predictors))


def nearest_row(x: Floats, queries: Floats) -> tuple[Indices, Floats]:
    """The first row that is not left of each query, and the x of the row nearest to it."""
    middle = x.searchsorted(queries)
    before, after = x.take(middle - 1, mode="clip"), x.take(middle, mode="clip")
    return middle, np.where(queries - before < after - queries, before, after)


def _power(base: Floats, exponent: int) -> Floats:
    """Several times as quick as `**`."""
    return base if exponent == 1 else _power(base, exponent - 1) * base
