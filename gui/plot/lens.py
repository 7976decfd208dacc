"""The one transform between plotted values and pixels."""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.arrays import Floats, Indices
from engine.study.setup import View

Coordinate = TypeVar("Coordinate", float, Floats)

BLANK_VIEW = View(0.0, 10.0, 0.0, 10.0)
# A narrower view than this share of its own position would show rounding errors, not data.
FINEST_SPAN = 1e-13
WIDEST_SPAN = 1e130


@dataclass(frozen=True)
class Lens:
    """Pixels count from the top left of the plotting area."""

    view: View = BLANK_VIEW
    width: float = 1.0
    height: float = 1.0

    @property
    def x_step(self) -> float:
        """The width of a pixel, in plotted units."""
        return (self.view.right - self.view.left) / self.width

    @property
    def y_step(self) -> float:
        return (self.view.top - self.view.bottom) / self.height

    def across(self, x: Coordinate) -> Coordinate:
        return (x - self.view.left) / self.x_step

    def down(self, y: Coordinate) -> Coordinate:
        return (self.view.top - y) / self.y_step

    def x_at(self, across: float) -> float:
        return self.view.left + across * self.x_step

    def y_at(self, down: float) -> float:
        return self.view.top - down * self.y_step

    def within(self, x: Floats, y: Floats, box: View) -> Indices:
        """The positions of the points inside `box`."""
        strip = np.flatnonzero((x >= box.left) & (x <= box.right))
        heights = y[strip]
        return strip[(heights >= box.bottom) & (heights <= box.top)]

    def near(self, x: Floats, y: Floats, across: float, down: float, reach: float) -> tuple[Indices, Floats]:
        """The positions of the points within `reach` pixels of a pixel, and how far each is."""
        box = View(
            self.x_at(across - reach),
            self.x_at(across + reach),
            self.y_at(down + reach),
            self.y_at(down - reach),
        )
        close = self.within(x, y, box)
        distances = np.hypot(self.across(x[close]) - across, self.down(y[close]) - down)
        return close[distances <= reach], distances[distances <= reach]


def padded(values: Floats, margin: float = 0.07) -> tuple[float, float]:
    """A range that holds the finite `values` with room to spare."""
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not np.isfinite([low, high]).all():
        finite = values[np.isfinite(values)]
        return padded(finite, margin) if len(finite) else (0.0, 10.0)
    room = (high - low) * margin
    if high - low <= abs(high) * FINEST_SPAN + 1 / WIDEST_SPAN:
        room = abs(high) * 0.1 + float(abs(high) < 1 / WIDEST_SPAN)
    return float(low - room), float(high + room)


def view_around(x: Floats, y: Floats) -> View:
    return View(*padded(x), *padded(y))


def zoomed(low: float, high: float, about: float, factor: float) -> tuple[float, float]:
    span = (high - low) * factor
    too_fine = factor < 1 and span < max(abs(about) * FINEST_SPAN, 1 / WIDEST_SPAN)
    if too_fine or (factor > 1 and span > WIDEST_SPAN):
        return low, high
    return about + (low - about) * factor, about + (high - about) * factor


def tidy(values: Floats | float, pixel: float) -> Floats:
    """Drops the digits that are finer than the mouse can point."""
    return np.round(np.asarray(values), -math.floor(math.log10(pixel / 2)))
