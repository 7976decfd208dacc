"""The canvas without a mouse: arrows nudge the selection or, with none, steer a crosshair."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QKeyEvent

from engine.arrays import Indices
from engine.study.setup import View
from engine.study.split import positions_of
from gui.canvas.tools import mover
from gui.document import NO_ROWS
from gui.plot.plot import Pointer
from gui.plot.stage import Stage

if TYPE_CHECKING:
    from gui.canvas.canvas import Canvas

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
NEIGHBOURS = {
    Qt.Key.Key_PageDown: 1,
    Qt.Key.Key_BracketRight: 1,
    Qt.Key.Key_PageUp: -1,
    Qt.Key.Key_BracketLeft: -1,
}
NUDGE, STRIDE, PAN = 2, 12, 40
"""In pixels: a selected point's step, the crosshair's, and the view's."""
KEYS = (
    ("Arrows", "Nudge the selected points or, with none, move the crosshair. Shift takes long steps."),
    ("Enter", "Click at the crosshair: add a point, or use the tool"),
    ("Space", "Hold the button down, or let it go: drag, spray, erase or select"),
    ("[ and ]", "Select the previous or next point. Shift adds it."),
    ("Alt+Arrows", "Pan"),
    ("Esc", "Call off a drag, or select nothing"),
)


class Keyboard:
    def __init__(self, canvas: "Canvas") -> None:
        self._canvas = canvas
        self.crosshair: QPointF | None = None
        self._nudge: Callable[[float, float], None] | None = None
        self._nudged = np.zeros(2)
        self._last_visited: int | None = None

    def press(self, event: QKeyEvent) -> bool:
        """Whether the key means something here."""
        key, shift = Qt.Key(event.key()), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if key in ARROWS:
            panning = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
            self._step(np.array(ARROWS[key]) * (5 if shift else 1), panning, event.isAutoRepeat())
        elif key in NEIGHBOURS or key in (Qt.Key.Key_BraceLeft, Qt.Key.Key_BraceRight):
            self._visit(NEIGHBOURS.get(key, 1 if key == Qt.Key.Key_BraceRight else -1), shift)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._click(hold=key == Qt.Key.Key_Space)
        elif key == Qt.Key.Key_Escape:
            return self._escape()
        else:
            return False
        return True

    def release(self, event: QKeyEvent) -> None:
        if Qt.Key(event.key()) in ARROWS and not event.isAutoRepeat():
            self._end_nudge()

    def put_away(self) -> None:
        self._end_nudge()
        if self.crosshair is not None:
            self._canvas.steer(self._pointer())
            self.crosshair = None
            self._canvas.redraw()

    def draw(self, stage: Stage) -> None:
        if (centre := self.crosshair) is not None:
            stage.painter.setPen(stage.theme.pen(stage.theme.accent, 1.6))
            for arm in (QPointF(*step) * stage.theme.scale for step in ARROWS.values()):
                stage.painter.drawLine(QLineF(centre + arm * 5, centre + arm * 15))

    def _step(self, direction: Indices, panning: bool, repeated: bool) -> None:
        canvas, lens = self._canvas, self._canvas.lens
        shift = direction * (lens.x_step, lens.y_step)
        steering = self.crosshair is not None and not canvas.document.selection_is_chosen
        if panning:
            canvas.show_view(View(*(np.array(lens.view) + PAN * shift.repeat(2)).tolist()))
        elif canvas.gesture or steering or len(canvas.document.selection) == 0:
            here = self._pointer()
            across, down = here.across + STRIDE * direction[0], here.down - STRIDE * direction[1]
            if self.crosshair is not None or not canvas.gesture:
                self._aim(QPointF(min(max(across, 0), lens.width), min(max(down, 0), lens.height)))
        elif not canvas.fitter.cues.stand_in and canvas.allows_moving():
            # A held key is one gesture, and so one undo step.
            if not (repeated and self._nudge and canvas.document.in_gesture):
                self._end_nudge()
                self._nudge, self._nudged = mover(canvas), np.zeros(2)
            self._nudged += NUDGE * shift
            self._nudge(*self._nudged)

    def _end_nudge(self) -> None:
        if self._nudge:
            self._nudge = None
            self._canvas.document.commit()

    def _aim(self, place: QPointF) -> None:
        self.crosshair = place
        self._canvas.steer(self._pointer(held=True))
        self._canvas.hover.follow(self._pointer())
        self._canvas.redraw()

    def _pointer(self, held: bool = False) -> Pointer:
        lens = self._canvas.lens
        place = QPointF(lens.width / 2, lens.height / 2) if self.crosshair is None else self.crosshair
        return self._canvas.pointer_at(place.x(), place.y(), held)

    def _click(self, hold: bool) -> None:
        canvas = self._canvas
        if self.crosshair is None:
            if not canvas.gesture:
                canvas.document.select(NO_ROWS)
                self._aim(self._pointer().place)
        elif canvas.gesture:
            canvas.steer(self._pointer())
        else:
            canvas.press(self._pointer(held=True))
            if not hold:
                canvas.steer(self._pointer())

    def _visit(self, step: int, extending: bool) -> None:
        """Selects the next point from left to right."""
        canvas, selection = self._canvas, self._canvas.document.selection
        x, _, drawn = canvas.points()
        if len(x) == 0 or canvas.gesture or canvas.fitter.cues.stand_in:
            return
        start = (
            selection[selection == self._last_visited] if self._last_visited in selection else selection[:1]
        )
        here, places, ranks = positions_of(start, drawn), x * step, np.arange(len(x)) * step
        ahead = np.ones(len(x), dtype=bool)
        if len(here):
            ahead = (places > places[here[0]]) | ((places == places[here[0]]) & (ranks > ranks[here[0]]))
        candidates = (np.flatnonzero(ahead) if ahead.any() else np.arange(len(x)))[::step]
        position = int(candidates[places[candidates].argmin()])
        self._last_visited = int(drawn.rows[position])
        canvas.document.select(np.union1d(selection if extending else NO_ROWS, [self._last_visited]))
        if canvas.frame and canvas.frame.split.drawn is drawn:
            canvas.hover.show_card(position)
            canvas.told.emit(canvas.hover.card.replace("\n", ", "))

    def _escape(self) -> bool:
        canvas = self._canvas
        if canvas.gesture or canvas.document.in_gesture:
            self._nudge = None
            canvas.end_gesture()
            canvas.document.abandon()
        elif len(canvas.document.selection):
            canvas.document.select(NO_ROWS)
        elif self.crosshair is not None:
            self.put_away()
        else:
            return False
        return True
