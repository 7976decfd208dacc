"""One renderer for each part of a Frame."""

import numpy as np
from PySide6.QtCore import QPointF

from engine import describe
from engine.arrays import Floats
from engine.study.setup import Overlay
from gui.canvas.frame import Curve, Frame
from gui.plot.markers import draw_density, draw_markers
from gui.plot.stage import Stage
from gui.theme import faded

BELL_HEIGHT = 0.17
"""As a share of the plot's."""
STALE_OPACITY = 0.35


def draw_ground(stage: Stage, frame: Frame) -> None:
    """What lies under the points."""
    _draw_bands(stage, frame)
    _draw_threshold(stage, frame)
    _draw_bell(stage, frame)
    draw_density(stage, frame.cloud, frame.setup.focus)
    _draw_residuals(stage, frame)


def draw_fits_and_points(stage: Stage, frame: Frame) -> None:
    # A crowd of markers would bury the lines, but a few read best on top of them.
    crowded = frame.cloud.density is not None or len(frame.cloud.x) > 300
    if not crowded:
        _draw_curves(stage, frame)
    draw_markers(stage, frame.cloud, frame.setup.focus)
    if crowded:
        _draw_curves(stage, frame)


def draw_corridor(stage: Stage, method: str, x: Floats, y: Floats, reach: float) -> None:
    """The band in which a point counts as an inlier."""
    colour = stage.theme.colour_of(method)
    stage.band(x, y - reach, y + reach, faded(colour, 0.12), stage.theme.pen(faded(colour, 0.45), 1))


def _draw_curves(stage: Stage, frame: Frame) -> None:
    theme, focus = stage.theme, frame.setup.focus
    if frame.projection.axis is None and frame.places is not None:
        ends = frame.request.lens.view[:2]
        stage.line(ends, ends, theme.pen_of(focus or "", 2.2))
    if frame.cloud.density is not None:
        for curve in frame.curves.values():
            stage.line(curve.x, curve.y, theme.pen(faded(theme.paper, 0.85), 5.5))
    for name, curve in frame.curves.items():
        if name == focus and frame.request.cues.trial:
            continue
        dimmed = name in frame.pending or frame.request.cues.trial
        _draw_curve(stage, name, curve, 2.8 if name == focus else 2.0, STALE_OPACITY if dimmed else 1.0)


def _draw_curve(stage: Stage, method: str, curve: Curve, width: float, opacity: float) -> None:
    pen = stage.theme.pen_of(method, width, opacity)
    if curve.supported is None:
        stage.line(curve.x, curve.y, pen)
        return
    # Faint stretches reach one corner further, to meet the firm ones.
    faint = np.convolve(~curve.supported, [1, 1, 1])[1:-1] > 0
    stage.line(curve.x, np.where(faint, curve.y, np.nan), stage.theme.pen_of(method, width, opacity * 0.28))
    stage.line(curve.x, np.where(curve.supported, curve.y, np.nan), pen)


def _draw_bands(stage: Stage, frame: Frame) -> None:
    if frame.bands is None:
        return
    x, y, confidence, prediction = frame.bands[:4]
    colour = stage.theme.colour_of(frame.bands.method)
    if Overlay.PREDICTION in frame.setup.overlays:
        edge = stage.theme.pen(faded(colour, 0.55), 1, (5, 4))
        stage.band(x, y - prediction, y + prediction, faded(colour, 0.06), edge)
    if Overlay.CONFIDENCE in frame.setup.overlays:
        stage.band(
            x, y - confidence, y + confidence, faded(colour, 0.16), stage.theme.pen(faded(colour, 0.35), 1)
        )


def _draw_threshold(stage: Stage, frame: Frame) -> None:
    fit, cues = frame.focus, frame.request.cues
    if fit is None or fit.threshold is None or cues.trial or cues.concealed:
        return
    if frame.projection.axis is None:
        ends = np.array(frame.request.lens.view[:2])
        draw_corridor(stage, fit.method, ends, ends, fit.threshold)
    elif frame.projection.is_whole:
        curve = frame.curves[fit.method]
        draw_corridor(stage, fit.method, curve.x, curve.y, fit.threshold)


def _draw_residuals(stage: Stage, frame: Frame) -> None:
    if frame.predictions is not None:
        pen = stage.theme.pen(faded(stage.theme.colour_of(frame.setup.focus), 0.6), 1)
        stage.segments(frame.cloud.x, frame.cloud.y, frame.cloud.x, frame.predictions, pen)


def _draw_bell(stage: Stage, frame: Frame) -> None:
    if frame.probe is None or frame.probe.bell is None:
        return
    (x, heights), view = frame.probe.bell, stage.lens.view
    colour = stage.theme.colour_of(frame.setup.focus)
    outline = view.bottom + heights * BELL_HEIGHT * (view.top - view.bottom)
    stage.band(x, np.full(len(x), view.bottom), outline, faded(colour, 0.17))
    stage.line(x, outline, stage.theme.pen(faded(colour, 0.8), 1.5))


def draw_probe(stage: Stage, frame: Frame, labelled: bool) -> None:
    probe, theme = frame.probe, stage.theme
    if probe is None:
        return
    colour = theme.colour_of(frame.setup.focus)
    stage.line(
        [probe.x] * 2, [stage.lens.view.bottom, probe.prediction], theme.pen(faded(colour, 0.7), 1, (4, 4))
    )
    if probe.slope is not None:
        offsets = np.array([-1, 1]) * _local_reach(stage, probe.bell)
        stage.line(probe.x + offsets, probe.prediction + probe.slope * offsets, theme.pen(theme.ink, 1.7))
    centre = stage.at(probe.x, probe.prediction)
    stage.dot(centre, 6.5, theme.paper, theme.pen(theme.ink, 1.8))
    stage.dot(centre, 3, colour, theme.pen(colour))
    if labelled and stage.area.contains(centre):
        rising = (probe.slope or 0) >= 0
        text = f"ŷ = {describe.resolved(probe.prediction, stage.lens.y_step)}"
        stage.label(
            text, centre + QPointF(-12 if rising else 12, -14) * theme.scale, (rising, 1), framed=True
        )


def _local_reach(stage: Stage, bell: tuple[Floats, Floats] | None) -> float:
    """The local line spans the points that carry weight, but is always long enough to see."""
    weighty = bell[0][bell[1] > 0.05] if bell else np.empty(0)
    return max(float(np.ptp(weighty)) / 2 if len(weighty) else 0.0, 45 * stage.lens.x_step)
