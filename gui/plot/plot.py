"""A themed plot whose picture is drawn by layers, and whose mouse is handled by gestures."""

from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import (
    QGraphicsGridLayout,
    QGraphicsItem,
    QSizePolicy,
    QStyleOptionGraphicsItem,
    QWidget,
)

from engine.study.setup import View
from gui.plot.axis import Axis
from gui.plot.lens import BLANK_VIEW, Lens
from gui.plot.stage import Stage
from gui.theme import Appearance, Theme

# A click may wander this many pixels and still be a click.
SHAKE = 5.0


class Pointer(NamedTuple):
    across: float
    down: float
    x: float
    y: float
    held: bool = False
    extending: bool = False
    """Shift or Ctrl is down."""

    @property
    def place(self) -> QPointF:
        return QPointF(self.across, self.down)

    def has_left(self, start: "Pointer") -> bool:
        return abs(self.across - start.across) + abs(self.down - start.down) > SHAKE


Gesture = Generator[None, Pointer, None]
"""Is sent the pointer at each move, and last with `held` false."""
Layer = Callable[[Stage], None]


class Picture(QGraphicsItem):
    """Covers the plotting area, and paints it through a callback."""

    def __init__(self, parent: QGraphicsItem, draw: Callable[[QPainter, bool], None]) -> None:
        super().__init__(parent)
        self._draw = draw
        self._area = QRectF()

    def cover(self, area: QRectF) -> None:
        self.prepareGeometryChange()
        self._area = area

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        painter.setClipRect(self._area, Qt.ClipOperation.IntersectClip)
        self._draw(painter, widget is not None)


class Plot(pg.GraphicsView):
    """Lays out its own box and axes: a PlotWidget takes twice as long to build, for parts never shown."""

    lens_changed = Signal()

    def __init__(self, appearance: Appearance, name: str) -> None:
        super().__init__()
        self.x_axis, self.y_axis = Axis("bottom"), Axis("left")
        self.appearance = appearance
        self.lens = Lens()
        self.layers: list[Layer] = []
        self.message = ""
        """Shown in place of the layers."""
        self.gesture: Gesture | None = None
        self.gesture_layer: Layer | None = None
        self.start_gesture: Callable[[Pointer], Gesture | None] = lambda pointer: None
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.parts = self._laid_out()
        self.picture = Picture(self.box, self._draw)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.box.sigRangeChanged.connect(self._refocus)
        self.box.sigResized.connect(self._refocus)
        appearance.changed.connect(self._restyle)
        self.show_view(BLANK_VIEW)
        self._restyle()

    @property
    def theme(self) -> Theme:
        """A plot in a dock grows only as much as the dock does."""
        theme = self.appearance.theme
        return replace(theme, scale=theme.text_scale * 0.92) if theme.scale > 1 else theme

    def sizeHint(self) -> QSize:
        """Low enough for a panel to leave the canvas the larger share."""
        return QSize(400, 240)

    def show_view(self, view: View) -> None:
        self.box.setRange(xRange=view[:2], yRange=view[2:], padding=0)

    def redraw(self) -> None:
        self.picture.update()

    def show_layers(self, *layers: Layer) -> None:
        self.layers, self.message = list(layers), ""
        self._show_axes()

    def show_message(self, message: str) -> None:
        self.layers, self.message = [], message
        self._show_axes()

    def pointer_at(self, across: float, down: float, held: bool = False, extending: bool = False) -> Pointer:
        return Pointer(across, down, self.lens.x_at(across), self.lens.y_at(down), held, extending)

    def pointer_of(self, event: QMouseEvent | QWheelEvent, held: bool = False) -> Pointer:
        place = self.box.mapFromScene(self.viewportTransform().inverted()[0].map(event.position()))
        extending = event.modifiers() & (
            Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
        )
        return self.pointer_at(place.x(), place.y(), held, bool(extending))

    def is_inside(self, pointer: Pointer) -> bool:
        return 0 <= pointer.across <= self.lens.width and 0 <= pointer.down <= self.lens.height

    def begin(self, gesture: Gesture | None) -> None:
        self.end_gesture()
        self.gesture = gesture
        self.steer(None)

    def steer(self, pointer: Pointer | None) -> None:
        """Runs the gesture, if there is one, up to its next wait."""
        gesture, self.gesture = self.gesture, None
        if gesture:
            with suppress(StopIteration):
                next(gesture) if pointer is None else gesture.send(pointer)
                self.gesture = gesture
            if self.gesture is None:
                self.end_gesture()

    def end_gesture(self) -> None:
        self.gesture = None
        if self.gesture_layer:
            self.gesture_layer = None
            self.redraw()

    # pyqtgraph's scene never sees the mouse: it would build an object for each point, and hide exceptions.
    def mousePressEvent(self, event: QMouseEvent) -> None:
        pointer = self.pointer_of(event, held=True)
        if event.button() == Qt.MouseButton.LeftButton and self.is_inside(pointer) and not self.message:
            self.begin(self.start_gesture(pointer))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.steer(self.pointer_of(event, held=True))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.steer(self.pointer_of(event))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _laid_out(self) -> QGraphicsGridLayout:
        whole = pg.GraphicsWidget()
        parts = QGraphicsGridLayout(whole)
        parts.setContentsMargins(4, 10, 14, 2)
        parts.setSpacing(0)
        parts.addItem(self.box, 0, 1)
        parts.setRowStretchFactor(0, 100)
        parts.setColumnStretchFactor(1, 100)
        for axis, row, column in ((self.y_axis, 0, 0), (self.x_axis, 1, 1)):
            axis.linkToView(self.box)
            axis.setZValue(0.5)
            parts.addItem(axis, row, column)
        self.setCentralItem(whole)
        return parts

    def _refocus(self) -> None:
        (left, right), (bottom, top) = self.box.viewRange()
        view = View(float(left), float(right), float(bottom), float(top))
        lens = Lens(view, max(self.box.width(), 1.0), max(self.box.height(), 1.0))
        if lens != self.lens:
            self.lens = lens
            self.picture.cover(QRectF(0, 0, lens.width, lens.height))
            self.lens_changed.emit()

    def _restyle(self) -> None:
        self.setBackground(self.theme.paper)
        self.x_axis.restyle(self.theme)
        self.y_axis.restyle(self.theme)
        self.redraw()

    def _show_axes(self) -> None:
        for axis in (self.x_axis, self.y_axis):
            axis.setOpacity(0 if self.message else 1)
        self.setAccessibleDescription(self.message)
        self.redraw()

    def _draw(self, painter: QPainter, on_screen: bool) -> None:
        stage = Stage(painter, self.lens, self.theme, on_screen)
        if self.message:
            stage.message(self.message)
            return
        self._draw_grid(stage)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for layer in self.layers:
            layer(stage)
        if self.gesture_layer and on_screen:
            self.gesture_layer(stage)

    def _draw_grid(self, stage: Stage) -> None:
        lens, painter = self.lens, stage.painter
        for tick in self.x_axis.ticks(lens.view.left, lens.view.right, lens.width):
            painter.fillRect(QRectF(round(lens.across(tick)), 0, 1, lens.height), self.theme.grid)
        for tick in self.y_axis.ticks(lens.view.bottom, lens.view.top, lens.height):
            painter.fillRect(QRectF(0, round(lens.down(tick)), lens.width, 1), self.theme.grid)
