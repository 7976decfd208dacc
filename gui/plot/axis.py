"""An axis whose title is never taken for markup, and whose ticks keep their digits."""

import html
import math

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF

from gui.plot.ticks import Scale, Ticks, ticks_for
from gui.theme import Theme


class Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        self.kind = Scale.LINEAR
        self.title = ""
        self.last_tick = math.inf
        """Beyond it the plot holds only names."""
        self._theme = Theme()
        self._ticks: Ticks = {}
        self._titled: object = None
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        # The ticks at the very ends keep their labels, which reach a little into the margin.
        self.setStyle(hideOverlappingLabels=14)

    def describe(self, title: str, kind: Scale = Scale.LINEAR) -> None:
        if (title, kind) != (self.title, self.kind):
            self.title, self.kind = title, kind
            self.restyle(self._theme)

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        self.setPen(theme.faint)
        self.setTextPen(theme.muted)
        self.setStyle(tickFont=theme.font(0.92), tickTextOffset=round(4 * theme.scale), tickAlpha=255)
        self.label.setFont(theme.font())
        self._show_title()
        if self.orientation == "bottom":
            self.setHeight(round((42 if self.title else 24) * theme.scale))

    def resizeEvent(self, event: object = None) -> None:
        if event is not None and self.title:
            self._show_title()
        super().resizeEvent(event)

    def _show_title(self) -> None:
        """Cut to the axis's length, and centred on it."""
        length = self.width() if self.orientation == "bottom" else self.height()
        metrics = QFontMetricsF(self._theme.font())
        title = metrics.elidedText(self.title[:200], Qt.TextElideMode.ElideMiddle, max(length, 120) + 16)
        if self._titled != (title, self._theme):
            self._titled = (title, self._theme)
            self.setLabel(html.escape(title), color=self._theme.ink.name(), **{"white-space": "pre"})
            self.resizeEvent()

    def ticks(self, low: float, high: float, pixels: float) -> Ticks:
        room = pixels / self._theme.scale / (75 if self.orientation == "bottom" else 40)
        ticks = ticks_for(self.kind, float(low), float(high), round(room)) if low < high else {}
        return {place: text for place, text in ticks.items() if place <= self.last_tick}

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        self._ticks = self.ticks(low, high, pixels)
        return [(1.0, list(self._ticks))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._ticks[value] for value in values]
