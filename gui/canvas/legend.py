"""The legend under the plot, where it can never hide a point."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QStyleOptionGraphicsItem, QWidget

from engine import METHODS
from engine.method import Group
from gui.canvas.frame import Frame
from gui.theme import Theme

ROW_HEIGHT = 21
SWATCH = 44
GAP = 16
MOST_IN_ONE_COLUMN = 6


class Entry(NamedTuple):
    method: str
    summary: str
    scores: tuple[str, ...]
    has_fit: bool
    in_focus: bool
    brief: str = ""

    @property
    def sentence(self) -> str:
        return f"{METHODS[self.method].title}: {', '.join([self.summary, *filter(None, self.scores)])}"


def entries_of(frame: Frame) -> list[Entry]:
    # RMSE and R² always favour least squares, so beside a robust method they would tell half the story.
    robust = any(METHODS[name].group is Group.ROBUST for name in frame.setup.methods)
    keys, entries = ("inliers", "median", "rmse") if robust else ("rmse", "r_squared"), []
    for name in (name for name in METHODS if name in frame.setup.methods):
        outcome, in_focus = frame.outcomes.get(name), name == frame.setup.focus
        if frame.request.cues.concealed:
            entries.append(Entry(name, "Hidden until you press Reveal.", (), False, in_focus))
        elif outcome is None or name in frame.pending:
            caution = METHODS[name].caution(frame.split.data) if len(frame.split.data) else None
            entries.append(Entry(name, f"Fitting… {caution or ''}", (), False, in_focus))
        else:
            scores = tuple(outcome.scores.get(key, "") for key in keys)
            entries.append(Entry(name, outcome.summary, scores, bool(outcome.fit), in_focus, outcome.brief))
    return entries


class Legend(pg.GraphicsWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._theme = theme
        self.show_entries([], theme)

    def show_entries(self, entries: list[Entry], theme: Theme) -> None:
        if len(entries) > 3:
            # At a projector's scale, a long legend would squeeze the plot.
            theme = replace(theme, scale=theme.text_scale)
        if entries and entries == self.entries and theme == self._theme:
            return
        self.entries, self._theme = entries, theme
        height = (max(self._rows, 1) * ROW_HEIGHT + 8) * theme.scale
        if height != self.maximumHeight():
            self.setFixedHeight(height)
            # Left to the next event, an export could come first and cut off the new rows.
            if parent := self.parentWidget():
                parent.layout().activate()
        self.update()

    def entry_at(self, place: QPointF) -> Entry | None:
        return next((entry for n, entry in enumerate(self.entries) if self._cell(n).contains(place)), None)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        theme, scale = self._theme, self._theme.scale
        plain, bold = theme.font(), theme.font(bold=True)
        metrics, bold_metrics = QFontMetricsF(plain), QFontMetricsF(bold)
        titles = [METHODS[entry.method].title for entry in self.entries]
        title_width = max(map(bold_metrics.horizontalAdvance, titles), default=0) + GAP * scale
        free = self._cell(0).width() - SWATCH * scale - title_width
        score_widths = self._score_widths(metrics, free)
        summaries = [entry.summary for entry in self.entries if entry.has_fit]
        brief = any(
            metrics.horizontalAdvance(text[:300]) + 6 > free - sum(score_widths) for text in summaries
        )
        if brief:
            summaries = [entry.brief for entry in self.entries if entry.has_fit]
        summary_width = min(self._steady_width(metrics, summaries, 80), free - sum(score_widths))
        # An SVG would otherwise keep the plotting area's clip.
        painter.setClipRect(self.boundingRect())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for number, (entry, title) in enumerate(zip(self.entries, titles, strict=True)):
            cell = self._cell(number)
            painter.setPen(theme.pen_of(entry.method, 2.2, 1.0 if entry.has_fit else 0.4))
            painter.drawLine(
                QLineF(
                    cell.left() + 2, cell.center().y(), cell.left() + (SWATCH - 10) * scale, cell.center().y()
                )
            )
            cell.adjust(SWATCH * scale, 0, 0, 0)
            _write(painter, cell, title_width, title, bold if entry.in_focus else plain, theme.ink)
            if entry.has_fit:
                _write(
                    painter, cell, summary_width, entry.brief if brief else entry.summary, plain, theme.ink
                )
            else:
                _write(painter, cell, free, entry.summary, plain, theme.muted)
            for score, width in zip(entry.scores, score_widths, strict=False):
                _write(painter, cell, width, score, plain, theme.muted)

    @property
    def _rows(self) -> int:
        count = len(self.entries)
        return count if count <= MOST_IN_ONE_COLUMN else math.ceil(count / 2)

    def _cell(self, number: int) -> QRectF:
        rows, height = max(self._rows, 1), ROW_HEIGHT * self._theme.scale
        width = self.width() / (1 if len(self.entries) <= MOST_IN_ONE_COLUMN else 2)
        return QRectF(8 + number // rows * width, 4 + number % rows * height, width - 8, height)

    def _score_widths(self, metrics: QFontMetricsF, free: float) -> list[float]:
        """Scores give way, the last first, while they would crowd out the equations."""
        columns = zip(*(entry.scores for entry in self.entries if entry.scores), strict=True)
        widths = [self._steady_width(metrics, list(texts), 20) * any(texts) for texts in columns]
        while (
            widths
            and free - sum(widths) < (165 if self._rows == len(self.entries) else 125) * self._theme.scale
        ):
            widths.pop()
        return widths

    def _steady_width(self, metrics: QFontMetricsF, texts: list[str], step: float) -> float:
        """Rounded up to a step, so that columns do not jitter as digits change during a drag."""
        scale = self._theme.scale
        widest = max((metrics.horizontalAdvance(text[:300]) for text in texts), default=0) + GAP * scale
        return math.ceil(widest / step / scale) * step * scale


def _write(painter: QPainter, cell: QRectF, width: float, text: str, font: QFont, colour: QColor) -> None:
    """Writes at the left of `cell`, and moves that edge past the text's column."""
    painter.setFont(font)
    painter.setPen(colour)
    short = QFontMetricsF(font).elidedText(text[:300], Qt.TextElideMode.ElideRight, width - 6)
    # Half a number would be a wrong number.
    text = text if short == text else re.sub(r" ?[^ ]*…$", " …", short) if " " in short else short
    painter.drawText(cell, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
    cell.adjust(width, 0, 0, 0)
