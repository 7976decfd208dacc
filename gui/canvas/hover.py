"""What follows the pointer: the card of the point under it, the probe of a local method, and the brush."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, Signal

from engine import describe
from gui.canvas.frame import Frame
from gui.canvas.legend import Entry
from gui.canvas.tools import BRUSH
from gui.plot.plot import Pointer
from gui.plot.selecting import nearest
from gui.plot.stage import Stage
from gui.widgets import plain_tip

if TYPE_CHECKING:
    from gui.canvas.canvas import Canvas

MOST_PREDICTORS_SHOWN = 8


class Hover(QObject):
    moved = Signal(str)
    """The pointer's coordinates, in words."""

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.pointer: Pointer | None = None
        self.card = ""
        self._position: int | None = None
        self._card_at = (0.0, 0.0)
        canvas.document.changed.connect(self.hide_card)

    def follow(self, pointer: Pointer | None) -> None:
        canvas, frame = self._canvas, self._canvas.frame
        self.pointer = pointer
        self.moved.emit(self._coordinates(pointer) if pointer else "")
        position = None
        if (
            pointer
            and frame
            and frame.places is not None
            and not canvas.gesture
            and not canvas.tool.has_brush
        ):
            position = nearest(canvas, pointer, frame.places, frame.split.drawn.y)
        self.show_card(position)
        focus = frame and frame.outcomes.get(frame.setup.focus or "")
        if not (frame and focus and focus.fit and focus.fit.neighbourhood):
            canvas.fitter.cue(cursor=None, hovered_row=None)
        elif canvas.is_editable:
            canvas.fitter.cue(cursor=pointer.x if pointer and frame.setup.probe is None else None)
        else:
            canvas.fitter.cue(hovered_row=None if position is None else int(frame.split.drawn.rows[position]))
        if canvas.tool.has_brush:
            canvas.redraw()

    def explain(self, entry: Entry | None) -> None:
        """A legend entry may be cut short, so its tooltip has all of it."""
        self._canvas.setToolTip(plain_tip(entry.sentence[:1000]) if entry else "")

    def hide_card(self) -> None:
        if not self._canvas.gesture:
            self.show_card(None)
        self._position, self.card = None, ""

    def show_card(self, position: int | None) -> None:
        """`position` counts among the frame's drawn rows."""
        canvas, frame = self._canvas, self._canvas.frame
        if position == self._position:
            return
        self._position, self.card = position, ""
        if position is not None and frame and frame.places is not None:
            self.card = _card(frame, position)
            self._card_at = float(frame.places[position]), float(frame.split.drawn.y[position])
        grabs = self.card and canvas.is_editable
        canvas.viewport().setCursor(Qt.CursorShape.OpenHandCursor if grabs else canvas.tool.cursor)
        canvas.redraw()

    def draw(self, stage: Stage) -> None:
        theme = stage.theme
        if self.pointer and self._canvas.tool.has_brush:
            stage.dot(self.pointer.place, BRUSH, None, theme.pen(theme.muted, 1, (3, 3)))
        if self.card:
            centre = stage.at(*self._card_at)
            stage.dot(centre, 8, None, theme.pen(theme.ink, 1.3))
            left, above = centre.x() > stage.lens.width * 0.7, centre.y() > stage.lens.height * 0.7
            offset = QPointF(-14 if left else 14, -14 if above else 14) * theme.scale
            stage.label(self.card, centre + offset, (left, above), framed=True)

    def _coordinates(self, pointer: Pointer) -> str:
        canvas = self._canvas
        x, y = (
            canvas.x_axis.kind.text(pointer.x, canvas.lens.x_step),
            canvas.y_axis.kind.text(pointer.y, canvas.lens.y_step),
        )
        return f"x = {x}    y = {y}"


def _card(frame: Frame, position: int) -> str:
    drawn, snapshot, setup = frame.split.drawn, frame.request.snapshot, frame.setup
    row = int(drawn.rows[position]) if drawn.is_renumbered else position
    columns = snapshot.sheet.table.columns
    labels = None if setup.label is None or frame.request.cues.stand_in else columns[setup.label].text
    name = labels[row] if labels is not None else None
    lines = [f"Row {row + 1:,}" + (f": {name[:60]}" if name else "")]
    for index in (*snapshot.columns.x[:MOST_PREDICTORS_SHOWN], snapshot.columns.y):
        value = float(columns[index].values[row])
        lines.append(f"{columns[index].name[:40]} = {describe.cell(value, snapshot.is_time(index), 7)}")
    if (fit := frame.focus) and not frame.request.cues.concealed:
        ready = fit.neighbourhood and fit.data is drawn
        prediction = fit.fitted[position] if ready else fit.predict(drawn.x[position : position + 1])[0]
        step = max(np.spacing(abs(prediction)) * 64, fit.rmse * 1e-3)
        lines.append(f"residual = {describe.resolved(drawn.y[position] - prediction, step)}")
    return "\n".join(lines)
