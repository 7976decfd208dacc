"""Draws lines, bands and labels given in plotted units.

Everything is turned into pixels in numpy first, so Qt never sees a timestamp, and SVG loses no digits.
"""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen, QPolygonF

from engine.arrays import Floats
from gui.plot.lens import Lens
from gui.theme import Theme, faded

# Qt's rasteriser slows down, and then overflows, on coordinates far outside the widget.
FARTHEST = 20_000.0
PLAIN_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class Stage:
    painter: QPainter
    lens: Lens
    theme: Theme
    on_screen: bool
    """False in an export, which takes vector markers and leaves out whatever follows the mouse."""

    @property
    def area(self) -> QRectF:
        return QRectF(0, 0, self.lens.width, self.lens.height)

    def pixels(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """(n, 2), held within reach of the rasteriser."""
        return self._unbounded(x, y).clip(-FARTHEST, FARTHEST)

    def line(self, x: ArrayLike, y: ArrayLike, pen: QPen) -> None:
        """A polyline, broken wherever y is NaN."""
        self.painter.setPen(pen)
        pixels = self._path(x, y)
        gaps = np.flatnonzero(np.isnan(pixels[:, 1]))
        for start, stop in zip([0, *(gaps + 1)], [*gaps, len(pixels)], strict=True):
            if stop - start > 1:
                self.painter.drawPolyline(_polygon(pixels[start:stop]))

    def segments(self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, pen: QPen) -> None:
        ends = np.hstack([self.pixels(x0, y0), self.pixels(x1, y1)])
        lines = pg.Qt.internals.PrimitiveArray(pg.QtCore.QLineF, 4)
        lines.resize(len(ends))
        lines.ndarray()[:] = ends
        self.painter.setPen(pen)
        if len(ends):
            self.painter.drawLines(*lines.drawargs())

    def vertical(self, x: float, pen: QPen) -> None:
        self.line([x, x], [self.lens.view.bottom, self.lens.view.top], pen)

    def horizontal(self, y: float, pen: QPen) -> None:
        self.line([self.lens.view.left, self.lens.view.right], [y, y], pen)

    def band(
        self, x: ArrayLike, low: ArrayLike, high: ArrayLike, fill: QColor, edge: QPen | None = None
    ) -> None:
        outline = np.vstack([self._path(x, low), self._path(x, high)[::-1]])
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(fill)
        # The edges hide the jagged outline, and a smoothed fill takes several times as long.
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, not self.on_screen)
        self.painter.drawPolygon(_polygon(outline[~np.isnan(outline[:, 1])]))
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if edge:
            self.line(x, low, edge)
            self.line(x, high, edge)

    def shape(self, x: ArrayLike, y: ArrayLike, fill: QColor, edge: QPen) -> None:
        self.painter.setPen(edge)
        self.painter.setBrush(fill)
        self.painter.drawPolygon(_polygon(self.pixels(x, y)))

    def box(self, corner: QPointF, opposite: QPointF, fill: QColor, edge: QPen) -> None:
        self.painter.setPen(edge)
        self.painter.setBrush(fill)
        self.painter.drawRect(QRectF(corner, opposite).normalized())

    def at(self, x: float, y: float) -> QPointF:
        across, down = self.pixels([x], [y])[0]
        return QPointF(across, down)

    def dot(self, centre: QPointF, radius: float, fill: QColor | None, edge: QPen) -> None:
        self.painter.setPen(edge)
        self.painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
        self.painter.drawEllipse(centre, radius * self.theme.scale, radius * self.theme.scale)

    def image(self, image: QImage, lens: Lens, pixels: QRectF, smooth: bool = False) -> None:
        """An image that covered `pixels` of `lens`, in the place that those values have now."""
        corners = self._unbounded(
            [lens.x_at(pixels.left()), lens.x_at(pixels.right())],
            [lens.y_at(pixels.top()), lens.y_at(pixels.bottom())],
        )
        if np.abs(corners).max() < FARTHEST:
            self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
            self.painter.drawImage(QRectF(QPointF(*corners[0]), QPointF(*corners[1])), image)

    def label(
        self,
        text: str,
        place: QPointF,
        anchor: tuple[float, float] = (0, 0),
        colour: QColor | None = None,
        framed: bool = False,
    ) -> QRectF:
        """Plain text on a patch of paper, kept inside the plot. `anchor` (1, 1) is its bottom right."""
        font, scale = self.theme.font(0.95), self.theme.scale
        size = QFontMetricsF(font).size(0, text)
        side, top = (8 * scale, 5 * scale) if framed else (3 * scale, scale)
        width, height = size.width() + 2 * side, size.height() + 2 * top
        left = max(2, min(place.x() - anchor[0] * width, self.lens.width - width - 2))
        upper = max(2, min(place.y() - anchor[1] * height, self.lens.height - height - 2))
        patch = QRectF(left, upper, width, height)
        self.painter.setPen(self.theme.pen(self.theme.faint, 0.8) if framed else Qt.PenStyle.NoPen)
        self.painter.setBrush(faded(self.theme.paper, 0.95 if framed else 0.8))
        self.painter.drawRoundedRect(patch, 4 * scale, 4 * scale)
        self.painter.setFont(font)
        self.painter.setPen(colour or self.theme.ink)
        self.painter.drawText(patch.adjusted(side, top, side, top), Qt.AlignmentFlag.AlignLeft, text)
        return patch

    def message(self, text: str, size: float = 1.0) -> None:
        """Text in the middle of a plot that has nothing else to show."""
        self.painter.setFont(self.theme.font(size))
        self.painter.setPen(self.theme.muted)
        self.painter.drawText(self.area.adjusted(16, 0, -16, 0), PLAIN_CENTRED, text)

    def _unbounded(self, x: ArrayLike, y: ArrayLike) -> Floats:
        pixels = np.empty((np.size(x), 2))
        with np.errstate(all="ignore"):
            pixels[:, 0] = self.lens.across(np.asarray(x, dtype=float))
            pixels[:, 1] = self.lens.down(np.asarray(y, dtype=float))
        return pixels

    def _path(self, x: ArrayLike, y: ArrayLike) -> Floats:
        pixels = self._unbounded(x, y)
        if len(pixels) == 2 and FARTHEST < np.abs(pixels).max() < 1e300:
            # Holding a far end in would tilt a straight line, so it gets corners where it leaves.
            start, run = pixels[0], pixels[1] - pixels[0]
            with np.errstate(all="ignore"):
                shares = (np.array([[-FARTHEST], [FARTHEST]]) - start) / run
            shares = np.sort(np.append(shares[(shares > 0) & (shares < 1)], [0, 1]))
            pixels = start + shares[:, None] * run
        return pixels.clip(-FARTHEST, FARTHEST)


def _polygon(pixels: Floats) -> QPolygonF:
    polygon = pg.functions.create_qpolygonf(len(pixels))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = pixels
    return polygon
