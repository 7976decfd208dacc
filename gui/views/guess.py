"""Guess the line: drag it by two handles, watch the squares, then see the best one."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QDoubleSpinBox

from engine import Dataset, describe
from engine.arrays import Floats
from engine.numerics.least_squares import least_squares
from engine.numerics.linear import Basis, LinearModel
from engine.study.setup import Overlay
from gui.bench import Bench
from gui.plot.plot import Gesture, Pointer
from gui.plot.stage import Stage
from gui.theme import faded
from gui.views.bar import OverlayBar
from gui.widgets import Caption, button, column, configured, plain_label, row

HANDLE = 9.0
MOST_SQUARES = 300
KEY_STEP = 3
"""In pixels, for one press of an arrow."""


class Best(NamedTuple):
    """With these, the sum of squares of any line needs no pass over the rows."""

    model: LinearModel
    rss: float
    rows: int
    x_mean: float
    x_spread: float

    def rss_of(self, handles: Floats) -> float:
        ends = np.array([self.x_mean - self.x_spread, self.x_mean + self.x_spread])
        gaps = _height(handles, ends) - self.model.predict(ends[:, None])
        return self.rss + self.rows * float(np.mean(gaps**2))


class Guess(OverlayBar):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench, Overlay.GUESS)
        self.handles: Floats | None = None
        """(2, 2): the left and the right one, as x and y."""
        self.revealed = False
        self._best: Best | None = None
        self._task = bench.tasks.new("Finding the best line")
        self.reveal = button("Reveal", self._reveal_or_retry)
        self.story = Caption(lines=2)
        self._ends = [
            configured(
                QDoubleSpinBox(), accessibleName=f"Height of the {side} handle", keyboardTracking=False
            )
            for side in ("left", "right")
        ]
        for end, box in enumerate(self._ends):
            box.valueChanged.connect(partial(self._type_height, end))
        ends = [plain_label("Left"), self._ends[0], plain_label("Right"), self._ends[1]]
        self.setLayout(column(row(self.reveal, *ends, None, self.close_button), self.story, margin=6))
        bench.fitter.framed.connect(self._follow)
        bench.canvas.reframed.connect(self.restart)
        bench.canvas.underlays.append(self._draw_squares)
        bench.canvas.overlays.append(self._draw_line)
        bench.canvas.handles.append(self._grab)

    def restart(self) -> None:
        self._forget()
        self.bench.fitter.cue(concealed=self.is_on)
        self.bench.fitter.refresh()

    def _forget(self) -> None:
        self.handles, self._best, self.revealed = None, None, False
        self._task.stop()
        self._show()

    def _follow(self) -> None:
        frame = self.bench.fitter.frame
        if not (frame and self.is_on):
            return
        data, lens = frame.split.data, frame.request.lens
        if len(data) < 2 or not frame.projection.is_whole:
            self._forget()
            return
        if self.handles is None or not all(
            lens.view.left <= x <= lens.view.right for x in self.handles[:, 0]
        ):
            x = np.array([lens.x_at(lens.width * 0.2), lens.x_at(lens.width * 0.8)])
            y = np.full(2, lens.y_at(lens.height / 2)) if self.handles is None else _height(self.handles, x)
            self.handles = np.column_stack([x, y])
        if self._task.is_new(data):
            self._task.start(partial(_best_line, data), self._keep_best, patience=1)
        self._show()

    def _keep_best(self, best: Best) -> None:
        self._best = best
        self._show()

    def _reveal_or_retry(self) -> None:
        if self.revealed:
            self.restart()
        else:
            self.revealed = True
            self._show()

    def _type_height(self, end: int, height: float) -> None:
        if self.handles is not None:
            self.handles[end, 1] = height
            self._show()

    def _grab(self, start: Pointer) -> Gesture | None:
        if self.handles is None:
            return None
        canvas = self.bench.canvas
        ends, _ = canvas.lens.near(
            self.handles[:, 0],
            self.handles[:, 1],
            start.across,
            start.down,
            3 * HANDLE * canvas.theme.scale,
        )
        return self._drag(self.handles, int(ends[0]), start) if len(ends) else None

    def _drag(self, handles: Floats, end: int, start: Pointer) -> Gesture:
        before, apart = handles[end].copy(), 20 * self.bench.canvas.lens.x_step
        while (now := (yield)).held:
            x, other = before[0] + now.x - start.x, handles[1 - end, 0]
            handles[end] = (
                max(x, other + apart) if end else min(x, other - apart),
                before[1] + now.y - start.y,
            )
            self._show()

    def _show(self) -> None:
        best, handles, step = self._best, self.handles, self.bench.canvas.lens.y_step
        self.bench.fitter.cue(concealed=self.is_on and not self.revealed and handles is not None)
        self.reveal.setText("Try again" if self.revealed else "Reveal")
        for control in (self.reveal, *self._ends):
            control.setEnabled(handles is not None)
        if best is None or handles is None:
            self.story.say("This game needs at least two points, and one predictor.")
            return
        for box, height in zip(self._ends, handles[:, 1], strict=True):
            box.blockSignals(True)
            box.setDecimals(max(0, int(np.ceil(-np.log10(step)))))
            box.setRange(height - 1000 * step, height + 1000 * step)
            box.setSingleStep(KEY_STEP * step)
            box.setValue(height)
            box.blockSignals(False)
        self.story.say(_verdict(best, handles, step, self.revealed))
        self.bench.canvas.redraw()

    def _draw_squares(self, stage: Stage) -> None:
        frame, theme = self.bench.fitter.frame, stage.theme
        if self.handles is None or frame is None or len(data := frame.split.data) > MOST_SQUARES:
            return
        points, feet = (
            stage.pixels(data.x[:, 0], data.y),
            stage.pixels(data.x[:, 0], _height(self.handles, data.x[:, 0])),
        )
        # Each square leans away from the line, so as not to cover it.
        lean = 1 if self.handles[1, 1] >= self.handles[0, 1] else -1
        stage.painter.setPen(theme.pen(faded(theme.warning, 0.5), 1 / theme.scale))
        stage.painter.setBrush(faded(theme.warning, min(0.13, 3 / len(data)) if len(data) else 0))
        sides = (points[:, 1] - feet[:, 1]).tolist()
        stage.painter.drawRects(
            [
                QRectF(foot[0], foot[1], lean * side, side).normalized()
                for foot, side in zip(feet.tolist(), sides, strict=True)
            ]
        )

    def _draw_line(self, stage: Stage) -> None:
        if self.handles is None:
            return
        theme, ends = stage.theme, np.array(stage.lens.view[:2])
        if self.revealed and self._best:
            best = self._best.model.predict(ends[:, None])
            stage.line(ends, best, theme.pen(theme.accent, 2.8))
            stage.label("best line", stage.at(ends[1], best[1]) + QPointF(0, 8), (1, 0), theme.accent)
        stage.line(ends, _height(self.handles, ends), theme.pen(theme.ink, 2.4))
        for handle in self.handles:
            stage.dot(stage.at(*handle), HANDLE, theme.paper, theme.pen(theme.ink, 2.4))
            stage.dot(stage.at(*handle), 2.5, theme.ink, theme.pen(theme.ink))


def _height(handles: Floats, x: Floats) -> Floats:
    (x0, y0), (x1, y1) = handles
    return y0 + (x - x0) * ((y1 - y0) / (x1 - x0))


def _best_line(data: Dataset) -> Best:
    solution = least_squares(Basis.of(data), data.x, data.y)
    return Best(solution.model, solution.rss, len(data), float(data.x_mean[0]), float(data.x_spread[0]))


def _verdict(best: Best, handles: Floats, pixel: float, revealed: bool) -> str:
    yours = best.rss_of(handles)
    total = f"Your squares add up to {describe.number(yours)}."
    if not revealed:
        return f"{total} Drag the two handles to make that as small as you can."
    # Nobody can place a line finer than a pixel, so that much is forgiven.
    score = min(100, int(100 * (best.rss + best.rows * pixel**2) / max(yours, 1e-300)))
    least = describe.resolved(best.rss, max(best.rss * 1e-3, pixel**2 * 1e-6))
    return f"{total} The best line's add up to {least}. Score: {score} of 100."
