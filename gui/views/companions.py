"""Faint curves beside the fit in focus: its ghost, its fan and the truth."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPointF

import engine
from engine import Fit
from engine.analysis.variability import FAN_SIZE, fan
from engine.arrays import Floats, Indices
from engine.numerics.linear import LinearModel
from engine.parameters import Settings
from engine.study.setup import Overlay
from engine.study.split import positions_of
from gui.bench import Bench, forecast
from gui.canvas.frame import Frame
from gui.canvas.projection import Projection
from gui.document import NO_ROWS
from gui.plot.lens import Lens
from gui.plot.stage import Stage
from gui.theme import faded

Curves = tuple[Floats, Floats]


class Companion(QObject):
    """Follows the frame with curves that are worked out in the background."""

    def __init__(self, bench: Bench, label: str) -> None:
        super().__init__(bench.canvas)
        self.curves: Curves | None = None
        self.bench = bench
        self.task = bench.tasks.new(label)
        self._method: str | None = None
        bench.fitter.framed.connect(self._follow)
        bench.canvas.reframed.connect(self._follow)
        bench.canvas.underlays.append(self._draw)

    def request(self, frame: Frame, fit: Fit) -> bool:
        """Starts the work if it is new. False if there is nothing to show."""
        raise NotImplementedError

    def draw(self, stage: Stage, method: str, x: Floats, y: Floats) -> None:
        raise NotImplementedError

    def show(self, curves: Curves | None) -> None:
        self.curves = curves
        self.bench.canvas.redraw()

    def _follow(self) -> None:
        frame = self.bench.fitter.frame
        fit = frame.focus if frame and frame.setup.focus in frame.curves else None
        if fit and fit.method != self._method:
            self.curves, self._method = None, fit.method
        if not (frame and fit and self.request(frame, fit)):
            self.task.stop()
            self.curves = None

    def _draw(self, stage: Stage) -> None:
        if self.curves and self._method:
            self.draw(stage, self._method, *self.curves)


class Ghost(Companion):
    """The fit as it would be without the selected points."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench, "Fitting without the selection")
        self._rows: Indices = NO_ROWS
        bench.canvas.overlays.append(self._draw_name)

    def request(self, frame: Frame, fit: Fit) -> bool:
        document, rows, lens = self.bench.document, frame.request.selection, frame.request.lens
        if not (len(rows) and document.selection_is_chosen) or frame.request.cues.stand_in:
            return False
        # Dragging the selected points cannot move a fit that is made without them.
        unmoved = document.in_gesture and rows is self._rows
        if not unmoved and self.task.is_new((fit, lens, id(rows))):
            self._rows = rows
            work = partial(_without, fit, frame.given(fit.method), rows, frame.projection, lens)
            self.task.start(work, self.show, lambda reason: self.show(None), patience=0.2)
        return True

    def draw(self, stage: Stage, method: str, x: Floats, y: Floats) -> None:
        colour = stage.theme.colour_of(method)
        stage.line(x, y, stage.theme.pen(faded(colour, 0.25), 5))

    def _draw_name(self, stage: Stage) -> None:
        if self.curves:
            _name_curve(
                stage,
                *self.curves,
                "without the selection",
                0.97,
            )


class Fan(Companion):
    """Fits to resampled data."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench, "Resampling")

    def request(self, frame: Frame, fit: Fit) -> bool:
        if Overlay.FAN not in frame.setup.overlays:
            return False
        if self.task.is_new((fit, frame.request.lens)):
            self.task.label = forecast("Resampling", frame.cost_of(FAN_SIZE, fit.method))
            work = partial(_fan, fit, frame.given(fit.method), frame.projection, frame.request.lens)
            self.task.start(work, self.show, lambda reason: self.show(None), patience=0.3)
        return True

    def draw(self, stage: Stage, method: str, x: Floats, y: Floats) -> None:
        # Qt draws a line of one pixel many times faster than a wider one.
        pen = stage.theme.pen(
            faded(stage.theme.colour_of(method), 0.2 * stage.theme.scale), 1 / stage.theme.scale
        )
        for curve in y:
            stage.line(x, curve, pen)


def draw_truth(bench: Bench, stage: Stage) -> None:
    frame = bench.fitter.frame
    recipe = frame and Overlay.TRUTH in frame.setup.overlays and frame.request.snapshot.recipe
    if frame and recipe and frame.projection.axis is not None:
        x, y = frame.projection.trace(recipe.truth, stage.lens)
        stage.line(x, y, stage.theme.pen(faded(stage.theme.ink, 0.65), 1.3))
        _name_curve(stage, x, y, "true curve", 0.03)


def _without(fit: Fit, given: Settings, rows: Indices, projection: Projection, lens: Lens) -> Curves | None:
    keep = np.ones(len(fit.data), dtype=bool)
    keep[positions_of(rows, fit.data)] = False
    if keep.all():
        return None
    return projection.curve(
        engine.fit(fit.method, fit.data.subset(np.flatnonzero(keep)), **given).model, lens
    )


def _fan(fit: Fit, given: Settings, projection: Projection, lens: Lens) -> Curves:
    straight = isinstance(fit.model, LinearModel) and fit.model.basis.degree == 1
    x = np.linspace(lens.view.left, lens.view.right, 2 if straight else 200)
    with np.errstate(all="ignore"):
        return x, fan(fit.method, fit.data, projection.rows_at(x), FAN_SIZE, **given)


def _name_curve(stage: Stage, x: Floats, y: Floats, name: str, along: float) -> None:
    """Writes beside the part of the curve that is in view, a share `along` from its left."""
    view = stage.lens.view
    places = np.linspace(view.left, view.right, 60)
    heights = np.interp(places, x, y)
    seen = np.flatnonzero((heights > view.bottom) & (heights < view.top))
    if len(seen) > 1:
        at = min(seen[int(along * len(seen))], len(places) - 2)
        above = (heights[at + 1] > heights[at]) == (along > 0.5)
        stage.label(
            name,
            stage.at(places[at], heights[at]) + QPointF(0, -8 if above else 8),
            (along > 0.5, above),
            stage.theme.muted,
        )
