"""An axis of plain numbers, logs or dates, whose title is never taken for markup."""

import html
import math
from enum import Enum, auto
from typing import Any

import pyqtgraph as pg

from engine import describe
from gui.theme import Theme

# DateAxisItem copes with the years 1 to 9999.
EARLIEST, LATEST = -6.2e10, 2.5e11


class Scale(Enum):
    LINEAR = auto()
    WHOLE = auto()
    LOG = auto()
    """The plotted values are base-10 logs, and the ticks show what they are logs of."""
    FALLING_LOG = auto()
    """The same, negated, so that the values fall to the right."""
    TIME = auto()

    def text(self, plotted: float, step: float) -> str:
        """A plotted value as the user knows it, told apart from a neighbour `step` away."""
        if self is Scale.TIME:
            unit = next((unit for unit in (86400, 60, 1) if step >= unit), 1e-3)
            return describe.moment(round(plotted / unit) * unit)
        if self is Scale.FALLING_LOG:
            return Scale.LOG.text(-plotted, step)
        if self is Scale.LOG:
            value = 10.0 ** min(plotted, 300)
            return describe.resolved(value, value * min(step, 0.1))
        return describe.resolved(plotted, step)


class Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        self.kind = Scale.LINEAR
        self.title = ""
        self._theme = Theme()
        self._calendar = pg.DateAxisItem(utcOffset=0)
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)

    def describe(self, title: str, kind: Scale = Scale.LINEAR) -> None:
        if (title, kind) != (self.title, self.kind):
            self.title, self.kind = title, kind
            self.restyle(self._theme)

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        self._calendar.fontMetrics = pg.QtGui.QFontMetrics(theme.font(0.92))
        self.setPen(theme.faint)
        self.setTextPen(theme.muted)
        self.setStyle(tickFont=theme.font(0.92), tickTextOffset=round(4 * theme.scale), tickAlpha=255)
        self.label.setFont(theme.font())
        self.setLabel(html.escape(self.title[:120]), color=theme.ink.name(), **{"white-space": "pre"})
        if self.orientation == "bottom":
            self.setHeight(round((44 if self.title else 24) * theme.scale))

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        if self._shows_dates(low, high):
            levels = self._calendar.tickValues(low, high, pixels * 0.7)
            return [(spacing, list(ticks)) for spacing, ticks in levels]
        room = (85 if self.orientation == "bottom" else 45) * self._theme.scale
        wanted = (high - low) * room / max(pixels, room * 2)
        if self.kind is Scale.LOG and high - low > 0.8 and wanted < 0.5:
            decades = range(math.floor(low), math.ceil(high))
            ticks = [decade + math.log10(lead) for decade in decades for lead in (1, 2, 5)]
            return [(1.0, [tick for tick in ticks if low <= tick <= high])]
        if self.kind is Scale.LOG and high - low <= 0.8 and abs(high) < 300:
            step = _round_step((10**high - 10**low) * wanted / (high - low))
            return [(step / 10**high, [math.log10(tick) for tick in _multiples(step, 10**low, 10**high)])]
        step = _round_step(wanted if self.kind in (Scale.LINEAR, Scale.TIME) else max(wanted, 1))
        return [(step, _multiples(step, low, high))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> Any:
        if self._shows_dates(*self.range):
            return self._calendar.tickStrings(values, scale, spacing)
        kind = Scale.LINEAR if self.kind is Scale.TIME else self.kind
        return [kind.text(value, spacing) for value in values]

    def _shows_dates(self, low: float, high: float) -> bool:
        return self.kind is Scale.TIME and low > EARLIEST and high < LATEST and high - low > 0.01


def _round_step(least: float) -> float:
    """The least of 1, 2, 5, 10, 20, ... that reaches `least`."""
    power = 10.0 ** math.floor(math.log10(max(least, 1e-300)))
    return next((lead * power for lead in (1, 2, 5) if lead * power >= least), 10 * power)


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)][:200]
