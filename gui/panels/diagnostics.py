"""Three plots of the residuals of the fit in focus, which share the canvas's selection."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF

from engine import Dataset, Fit, describe
from engine.analysis.diagnostics import Diagnostics, diagnose
from engine.arrays import Floats, Indices
from engine.study.setup import View
from engine.study.sheet import Mark, Sheet
from engine.study.split import positions_of
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.panels.panel import Panel
from gui.plot.cloud import Cloud, Placement, Styling
from gui.plot.lens import Lens, padded
from gui.plot.markers import draw_density, draw_markers
from gui.plot.plot import Gesture, Plot, Pointer
from gui.plot.selecting import rubber_band
from gui.plot.stage import Stage
from gui.widgets import plain_tip, row

COOK_LEVELS = (0.5, 1.0)
MOST_NAMED = 3
NAME_WIDTH, NAME_HEIGHT = 70, 16


class Chart(NamedTuple):
    x_title: str
    y_title: str
    points: Callable[[Diagnostics], tuple[Floats, Floats]]
    guides: Callable[[Stage, Diagnostics], None]


class Findings(NamedTuple):
    data: Dataset
    diagnostics: Diagnostics
    views: list[View]
    worst: Indices
    """The positions with the largest Cook's distances, the very largest first."""


def _draw_zero(stage: Stage, diagnostics: Diagnostics) -> None:
    stage.horizontal(0, stage.theme.pen(stage.theme.muted, 1, (4, 3)))


def _draw_diagonal(stage: Stage, diagnostics: Diagnostics) -> None:
    stage.line(stage.lens.view[:2], stage.lens.view[:2], stage.theme.pen(stage.theme.muted, 1, (4, 3)))


def _draw_cook(stage: Stage, diagnostics: Diagnostics) -> None:
    _draw_zero(stage, diagnostics)
    theme, leverage = stage.theme, np.linspace(0, min(stage.lens.view.right, 1), 80)[1:]
    for level in COOK_LEVELS:
        contour = diagnostics.cook_contour(level, leverage)
        for side in (1, -1):
            stage.line(leverage, side * contour, theme.pen(theme.warning, 1, () if level == 1 else (2, 3)))
        if contour[-1] < stage.lens.view.top:
            stage.label(f"D = {level:g}", stage.at(leverage[-1], contour[-1]), (1, level == 1), theme.warning)


CHARTS = (
    Chart("Fitted value", "Residual", lambda found: (found.fitted, found.residuals), _draw_zero),
    Chart(
        "Normal quantile",
        "Std. residual",
        lambda found: (found.quantiles, found.standardised),
        _draw_diagonal,
    ),
    Chart("Leverage", "Std. residual", lambda found: (found.leverage, found.standardised), _draw_cook),
)


class DiagnosticsPanel(Panel):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__(bench, title)
        self.findings: Findings | None = None
        self.plots = [Plot(bench.appearance, f"{chart.y_title} against {chart.x_title}") for chart in CHARTS]
        self._selection = bench.document.selection
        self._drawing = bench.tasks.new("Drawing")
        for chart, plot in zip(CHARTS, self.plots, strict=True):
            plot.x_axis.describe(chart.x_title)
            plot.y_axis.describe(chart.y_title)
            plot.start_gesture = partial(self._select, chart, plot)
            plot.lens_changed.connect(self._place_points)
        layout = row(*self.plots)
        layout.setSpacing(0)
        self.setLayout(layout)

    def say(self, message: str) -> None:
        self.findings = None
        self._drawing.stop()
        for number, plot in enumerate(self.plots):
            plot.show_message(message if number == 1 else " ")

    def follow(self, frame: Frame) -> None:
        fit = self.fit_in_focus(frame)
        if fit and self.task.is_new(fit):
            self.compute(partial(_examine, fit), self._show)
        self._place_points()

    def _show(self, findings: Findings) -> None:
        self.findings = findings
        largest = describe.number(findings.diagnostics.cooks_distance[findings.worst[0]], 2)
        self.plots[-1].x_axis.describe(f"{CHARTS[-1].x_title} (Cook's D up to {largest})")
        for plot, view in zip(self.plots, findings.views, strict=True):
            plot.show_view(view)
            plot.setToolTip(
                plain_tip(" ".join(["Click or drag to select points.", *findings.diagnostics.notes]))
            )
        self._place_points()

    def _place_points(self) -> None:
        findings, document, lenses = self.findings, self.bench.document, [plot.lens for plot in self.plots]
        if (
            findings
            and self.isVisible()
            and self._drawing.is_new((findings.diagnostics, lenses, id(document.selection)))
        ):
            # Holding the selection keeps its id from being given to another.
            self._selection = document.selection
            work = partial(_clouds, findings, lenses, self.bench.fitter.snapshot.sheet, document.selection)
            self._drawing.start(work, partial(self._draw_clouds, findings), patience=1)

    def _draw_clouds(self, findings: Findings, clouds: list[Cloud]) -> None:
        def draw(chart: Chart, cloud: Cloud, stage: Stage) -> None:
            draw_density(stage, cloud, None)
            chart.guides(stage, findings.diagnostics)
            draw_markers(stage, cloud, None, size=0.8)
            _name_worst(stage, findings, *chart.points(findings.diagnostics))

        for chart, plot, cloud in zip(CHARTS, self.plots, clouds, strict=True):
            plot.show_layers(partial(draw, chart, cloud))

    def _select(self, chart: Chart, plot: Plot, start: Pointer) -> Gesture | None:
        found = self.findings
        return found and rubber_band(
            plot, self.bench.document, start, *chart.points(found.diagnostics), found.data
        )


def _name_worst(stage: Stage, findings: Findings, x: Floats, y: Floats) -> None:
    """Numbers the rows that pull hardest, if they pass the usual bar of 4 / n."""
    taken: list[QPointF] = []
    for position in findings.worst:
        place = stage.at(x[position], y[position])
        gaps = ((place - other) / stage.theme.scale for other in taken)
        crowded = any(abs(gap.x()) < NAME_WIDTH and abs(gap.y()) < NAME_HEIGHT for gap in gaps)
        if findings.diagnostics.cooks_distance[position] > 4 / len(x) and not crowded:
            taken.append(place)
            left = place.x() > stage.lens.width / 2
            stage.label(
                f"row {findings.data.rows[position] + 1:,}",
                place + QPointF(-7 if left else 7, 0),
                (left, 0.5),
            )


def _examine(fit: Fit) -> Findings:
    diagnostics, views = diagnose(fit), []
    for chart in CHARTS:
        x, y = chart.points(diagnostics)
        # Rounding noise is not blown up to fill the plot.
        reach = 1.15 * max(float(np.abs(y).max()), 0 if diagnostics.scale else 1)
        views.append(View(*padded(x), -reach, reach))
    distances = diagnostics.cooks_distance
    worst = np.argpartition(-distances, min(MOST_NAMED, len(distances)) - 1)[:MOST_NAMED]
    return Findings(fit.data, diagnostics, views, worst[np.argsort(-distances[worst])])


def _clouds(findings: Findings, lenses: list[Lens], sheet: Sheet, selection: Indices) -> list[Cloud]:
    data = findings.data
    planted = sheet.marked(Mark.PLANTED) if data.rows[-1] < len(sheet) else None
    styling, selected = Styling(rows=data.rows, planted=planted), positions_of(selection, data)
    placements = (
        Placement.of(*chart.points(findings.diagnostics), lens)
        for chart, lens in zip(CHARTS, lenses, strict=True)
    )
    return [Cloud.of(placement, styling, selected) for placement in placements]
