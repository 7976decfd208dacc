"""A panel that plots errors against one parameter of the method in focus."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt

from engine import METHODS, Fit, describe
from engine.analysis.refitting import others_than
from engine.arrays import Floats
from engine.parameters import Parameter
from engine.study.lesson import Step
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.panels.chart import Series, draw_marker, draw_series, frame_series
from gui.panels.panel import Panel
from gui.plot.plot import Gesture, Plot, Pointer
from gui.plot.stage import Stage
from gui.plot.ticks import Scale
from gui.widgets import choice, offer


class SweepPanel(Panel):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__(bench, title)
        self.plot = Plot(bench.appearance, self.title)
        self.plot.start_gesture = self._drag_marker
        self.plot.setCursor(Qt.CursorShape.SplitHCursor)
        self.varied = choice("Parameter", self._vary)
        self.setFocusProxy(self.varied)
        self._wanted: str | None = None
        self._charted: tuple[str, Parameter, float, float] | None = None
        """The method, the parameter, and the ends of its axis."""

    def sweep(self, frame: Frame, fit: Fit, parameter: Parameter, others: dict[str, object]) -> None:
        raise NotImplementedError

    def prepare_for(self, step: Step) -> None:
        self._vary(step.tune)

    def say(self, message: str) -> None:
        self._charted = None
        self.plot.show_message(message)

    def follow(self, frame: Frame) -> None:
        if frame.setup.focus in frame.pending and self._charted and self._charted[0] == frame.setup.focus:
            return
        if (fit := self.fit_in_focus(frame)) is None:
            return
        method = METHODS[fit.method]
        numeric = [
            p for p in method.parameters if p.kind in (int, float) and not p.advanced and p.matters(fit.data)
        ]
        numeric.sort(key=lambda parameter: not parameter.tunable)
        offer(self.varied, ((parameter.label, parameter.name) for parameter in numeric), self._wanted)
        self.varied.setEnabled(bool(numeric))
        if numeric:
            parameter = method.parameter(self.varied.currentData())
            self.sweep(frame, fit, parameter, others_than(parameter, frame.given(fit.method)))
            self.plot.redraw()
        else:
            self.explain(f"{method.title} has no number to vary on these data. Put another method in focus.")

    def chart(
        self,
        method: str,
        parameter: Parameter,
        values: Floats,
        lines: Sequence[tuple[str, Floats, int]],
        best: float,
    ) -> None:
        """`lines` are (name, errors, stroke). The first one's least error, at `best`, is ringed."""
        x = np.log10(values) if parameter.log else np.asarray(values, dtype=float)
        main, best_x = lines[0][1], float(x[np.abs(values - best).argmin()])
        least, top = float(np.nanmin(main)), _ceiling(main[np.isfinite(main)])
        series = [
            Series(name, x, errors, stroke, 2.0 if number else 2.6)
            for number, (name, errors, stroke) in enumerate(lines)
        ]

        def draw(stage: Stage) -> None:
            draw_series(stage, series)
            stage.dot(
                stage.at(best_x, least),
                5.5,
                stage.theme.paper,
                stage.theme.pen(stage.theme.series(series[0].stroke), 2.2),
            )
            self._draw_marker(stage)

        self._charted = method, parameter, float(x.min()), float(x.max())
        self.plot.x_axis.describe(
            parameter.label,
            Scale.LOG if parameter.log else Scale.WHOLE if parameter.kind is int else Scale.LINEAR,
        )
        self.plot.y_axis.describe("Mean squared error")
        frame_series(self.plot, x, -0.03 * top, top)
        self.plot.show_layers(draw)

    def _vary(self, name: str | None) -> None:
        self._wanted = name
        self.refresh()

    def _draw_marker(self, stage: Stage) -> None:
        frame = self.bench.fitter.frame
        if not (frame and self._charted):
            return
        method, parameter, low, high = self._charted
        outcome = frame.outcomes.get(method)
        in_use = outcome.fit.parameters[parameter.name] if outcome and outcome.fit else None
        value = self.bench.document.setup.parameters.get(method, {}).get(parameter.name, in_use)
        if isinstance(value, int | float):
            x = math.log10(max(value, 1e-300)) if parameter.log else value
            draw_marker(stage, min(max(x, low), high), describe.setting(value))

    def _drag_marker(self, now: Pointer) -> Gesture:
        while self._charted:
            method, parameter, low, high = self._charted
            x, document = min(max(now.x, low), high), self.bench.document
            document.update(
                document.setup.with_value(
                    method, parameter.name, parameter.nearest(10**x if parameter.log else x)
                )
            )
            if not (now := (yield)).held:
                return


def _ceiling(errors: Floats) -> float:
    """An overfitted model's error can be astronomical, so the chart stops near the lower end of the U."""
    least, rim = errors.min(), min(errors[0], errors[-1])
    return (
        1.25
        * float(min(errors.max(), max(3 * least, min(rim, 8 * least), errors.max() * (least < 1e-12 * rim))))
        or 1.0
    )
