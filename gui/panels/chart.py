"""Line charts for the panels: named series, and a marker for the value in use."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontMetricsF

from engine.arrays import Floats
from engine.study.setup import View
from gui.plot.plot import Plot
from gui.plot.stage import Stage
from gui.theme import faded

NAME_ROOM = 0.24
"""The share of a chart's width that is kept, at its right, for the series' names."""


class Series(NamedTuple):
    name: str
    x: Floats
    y: Floats
    stroke: int
    """Which of the theme's colours and dashes."""
    width: float = 2.0


def frame_series(plot: Plot, x: Floats, bottom: float, top: float) -> None:
    """Shows the range of `x`, with room for the names at its right."""
    low, span = float(x.min()), float(np.ptp(x)) or 1.0
    plot.x_axis.last_tick = low + span * 1.001
    plot.show_view(View(low - 0.02 * span, low + span / (1 - NAME_ROOM), bottom, top))


def draw_series(stage: Stage, series: Sequence[Series], faint: Sequence[str] = ()) -> None:
    """Names each line at its right end, moving names apart where they would overlap."""
    theme, ends = stage.theme, []
    for each in series:
        stage.line(
            each.x, each.y, theme.series_pen(each.stroke, each.width, 0.45 if each.name in faint else 1)
        )
        if len(known := np.flatnonzero(np.isfinite(each.y))):
            last = known[each.x[known].argmax()]
            ends.append((stage.at(each.x[last], each.y[last]), each))
    metrics = QFontMetricsF(theme.font(0.95))
    line = metrics.height()
    ends = sorted(ends[: int(stage.lens.height // line)], key=lambda end: end[0].y())
    left = max((end.x() for end, _ in ends), default=0) + 16
    heights = _moved_apart([end.y() for end, _ in ends], line, stage.lens.height)
    stage.painter.setFont(theme.font(0.95))
    for (end, each), height in zip(ends, heights, strict=True):
        stage.painter.setPen(theme.pen(faded(theme.series(each.stroke), 0.45 * (left - end.x() < 40)), 0.8))
        stage.painter.drawLine(
            QPointF(end.x() + 3, min(max(end.y(), 0), stage.lens.height)), QPointF(left - 3, height)
        )
        stage.painter.setPen(theme.muted if each.name in faint else theme.series(each.stroke))
        name = metrics.elidedText(each.name[:80], Qt.TextElideMode.ElideRight, stage.lens.width - left)
        stage.painter.drawText(QPointF(left, height + metrics.capHeight() / 2), name)


def draw_marker(stage: Stage, x: float, text: str) -> None:
    stage.vertical(x, stage.theme.pen(stage.theme.ink, 1.5))
    stage.label(f"◂ {text} ▸", QPointF(stage.lens.across(x), 0), (0.5, 0), framed=True)


def _moved_apart(heights: list[float], gap: float, room: float) -> list[float]:
    """Rising heights, at least `gap` apart and inside the plot."""
    moved: list[float] = []
    for height in heights:
        moved.append(max(height, moved[-1] + gap if moved else gap / 2))
    limit = room - gap / 2
    for number in reversed(range(len(moved))):
        moved[number] = min(moved[number], limit)
        limit = moved[number] - gap
    return moved
