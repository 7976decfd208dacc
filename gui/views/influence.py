"""Shades the canvas by how far one new point there would move the fit in focus."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF
from PySide6.QtGui import QColor, QLinearGradient

from engine import Fit, describe
from engine.analysis.influence import InfluenceMap, influence_map, influence_refits, largest_plain_move
from engine.analysis.refitting import y_unit
from engine.parameters import Settings
from engine.study.setup import Overlay
from gui.bench import Bench, forecast
from gui.canvas.frame import Frame
from gui.plot.lens import Lens
from gui.plot.markers import indexed_image
from gui.plot.stage import Stage
from gui.theme import Theme, faded, mixed

PASSES = ((9, 6), (27, 18), (72, 48))
CLOSED_FORM = (240, 160)
# A finer pass is not begun if it would take longer than this.
LONGEST_PASS = 20.0


class Shading(NamedTuple):
    lens: Lens
    method: str
    map: InfluenceMap
    full: float
    """The move, in standard deviations of y, that gets the full colour."""
    y_unit: float


class Influence(QObject):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench.canvas)
        self.shading: Shading | None = None
        self._bench = bench
        self._task = bench.tasks.new("Influence map")
        bench.fitter.framed.connect(self._follow)
        bench.canvas.reframed.connect(self._follow)
        bench.canvas.underlays.append(self._draw)
        bench.canvas.overlays.append(self._draw_key)

    def _follow(self) -> None:
        frame = self._bench.fitter.frame
        fit = frame and frame.focus
        if not (frame and fit and Overlay.INFLUENCE in frame.setup.overlays and frame.projection.is_whole):
            self._clear()
        elif self._task.is_new((fit, frame.request.lens.view)):
            if self.shading and self.shading.method != fit.method:
                self.shading = None
            self._start(frame, fit, PASSES if influence_refits(fit) > 1 else (CLOSED_FORM,))

    def _clear(self, reason: str = "") -> None:
        if not reason:
            self._task.stop()
        self.shading = None

    def _start(self, frame: Frame, fit: Fit, passes: tuple[tuple[int, int], ...]) -> None:
        def show(shading: Shading) -> None:
            self.shading = shading
            self._bench.canvas.redraw()
            affordable = (
                passes[1:] and frame.cost_of(influence_refits(fit, passes[1]), fit.method) < LONGEST_PASS
            )
            if affordable and not self._task.busy:
                self._start(frame, fit, passes[1:])

        self._task.label = forecast(
            "Influence map", frame.cost_of(influence_refits(fit, passes[0]), fit.method)
        )
        work = partial(_shade, fit, frame.given(fit.method), frame.request.lens, passes[0])
        self._task.start(work, show, self._clear, patience=0.15)

    def _draw(self, stage: Stage) -> None:
        if shading := self.shading:
            levels = (np.nan_to_num(shading.map.distance[::-1] / shading.full).clip(0, 1) * 255).astype(
                np.uint8
            )
            image = indexed_image(levels, [_colour(stage.theme, level / 255).rgba() for level in range(256)])
            stage.image(
                image, shading.lens, QRectF(0, 0, shading.lens.width, shading.lens.height), smooth=True
            )

    def _draw_key(self, stage: Stage) -> None:
        """One slim line, to fit the margin above the points."""
        if shading := self.shading:
            theme, most = stage.theme, describe.number(shading.full * shading.y_unit, 2)
            words = stage.label("A new point moves the fit by  0", QPointF(4, 0))
            bar = QRectF(words.right() + 2, words.top() + 2, 90 * theme.scale, words.height() - 4)
            ramp = QLinearGradient(bar.topLeft(), bar.topRight())
            for share in np.linspace(0, 1, 9):
                colour = _colour(theme, share)
                ramp.setColorAt(share, mixed(theme.paper, colour, colour.alphaF()))
            stage.painter.setPen(theme.pen(theme.muted, 0.7))
            stage.painter.setBrush(ramp)
            stage.painter.drawRect(bar)
            stage.label(f"{most} or more", QPointF(bar.right() + 2, 0))


def _shade(fit: Fit, given: Settings, lens: Lens, cells: tuple[int, int]) -> Shading:
    ranges = lens.view[:2], lens.view[2:]
    found = influence_map(fit.method, fit.data, *ranges, cells=cells, predictor=0, **given)
    return Shading(lens, fit.method, found, largest_plain_move(fit.data, *ranges), y_unit(fit.data))


def _colour(theme: Theme, share: float) -> QColor:
    low, high = ("#c2410c", "#ffe08a") if theme.dark else ("#ffc83d", "#d6336c")
    return faded(mixed(QColor(low), QColor(high), share), 0.62 * share**0.75)
