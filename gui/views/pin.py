"""The pinned probe: an x that stays put, with a flag to drag it by."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from gui.bench import Bench
from gui.plot.lens import tidy
from gui.plot.plot import Gesture, Pointer
from gui.plot.stage import Stage


class Pin:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._flag = QRectF()
        bench.canvas.overlays.append(self._draw)
        bench.canvas.handles.append(self._grab)

    def set(self, pinned: bool) -> None:
        """Pins the probe under the pointer, or else in the middle."""
        canvas = self._bench.canvas
        pointer = canvas.hover.pointer or canvas.pointer_at(canvas.lens.width / 2, 0)
        self._move_to(pointer.x if pinned else None)

    def _move_to(self, x: float | None) -> None:
        probe = None if x is None else float(tidy(x, self._bench.canvas.lens.x_step))
        self._bench.document.update(replace(self._bench.document.setup, probe=probe))

    def _grab(self, start: Pointer) -> Gesture | None:
        pinned = self._bench.document.setup.probe
        return self._drag(start, pinned) if pinned is not None and self._flag.contains(start.place) else None

    def _drag(self, start: Pointer, pinned: float) -> Gesture:
        while (now := (yield)).held:
            self._move_to(pinned + now.x - start.x)

    def _draw(self, stage: Stage) -> None:
        frame, theme, view = self._bench.fitter.frame, stage.theme, stage.lens.view
        x = frame.setup.probe if frame and frame.projection.is_whole else None
        self._flag = QRectF()
        if frame is None or x is None or not view.left <= x <= view.right:
            return
        stage.vertical(x, theme.pen(theme.muted, 0.8, (2, 4)))
        for name, curve in frame.curves.items():
            if not (frame.probe and name == frame.setup.focus):
                stage.dot(
                    stage.at(x, np.interp(x, curve.x, curve.y)),
                    4.5,
                    theme.paper,
                    theme.pen(theme.colour_of(name), 2),
                )
        text = f"◂ x = {self._bench.canvas.x_axis.kind.text(x, stage.lens.x_step)} ▸"
        self._flag = stage.label(text, QPointF(stage.lens.across(x), 0), (0.5, 0), framed=True)
