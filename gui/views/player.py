"""Plays the real trials of the fit in focus, one at a time."""

import math

import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtWidgets import QSlider, QSpinBox

from engine import Fit
from engine.describe import counted
from engine.numerics.sampling import trials_needed
from engine.parts import Trace, Trial
from engine.study.setup import Overlay
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.canvas.layers import draw_corridor
from gui.plot.stage import Stage
from gui.theme import faded
from gui.views.bar import OverlayBar
from gui.widgets import Caption, button, column, configured, plain_label, row

SLOWEST_MS, FASTEST_MS, WHOLE_RUN_MS = 800, 40, 16_000


class Player(OverlayBar):
    """The slider has a place for each trial, and one more for the final fit."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench, Overlay.PLAYER)
        self._fit: Fit | None = None
        self._clock = QTimer(self)
        self._clock.timeout.connect(self._advance)
        self.play = button("Play", self._play_or_pause)
        self.back = button("Back", lambda: self._step(-1))
        self.step = button("Step", lambda: self._step(1))
        self.slider = configured(QSlider(Qt.Orientation.Horizontal), accessibleName="Trial", minimumWidth=60)
        self.slider.valueChanged.connect(self._show_trial)
        self.story = Caption(lines=2)
        self.share = configured(
            QSpinBox(suffix="%", maximum=95, singleStep=5, value=50), accessibleName="Share of outliers"
        )
        self.share.valueChanged.connect(self._show_need)
        self.need = plain_label(muted=True)
        controls = row(self.play, self.back, self.step, self.slider, self.close_button)
        self.setLayout(column(controls, self.story, row(self.share, self.need, None), margin=6))
        bench.fitter.framed.connect(self._follow)
        bench.canvas.reframed.connect(self.restart)
        bench.canvas.underlays.append(self._draw_band)
        bench.canvas.overlays.append(self._draw_trial)

    @property
    def trace(self) -> Trace | None:
        return self._fit.trace if self._fit else None

    def restart(self) -> None:
        self._fit = None
        self._pause()
        self.slider.setValue(0)
        self._show_trial()

    def _follow(self) -> None:
        frame = self.bench.fitter.frame
        fit = frame.focus if frame and self.is_on else None
        if fit is not self._fit:
            at_end = self.trace and self.slider.value() == self.slider.maximum()
            self._fit = fit
            if self.trace:
                self.slider.setMaximum(len(self.trace.trials))
                self.slider.setValue(self.slider.maximum() if at_end else self.slider.value())
            self._show_trial()

    def _play_or_pause(self) -> None:
        if self._clock.isActive():
            self._pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._clock.start(min(SLOWEST_MS, max(FASTEST_MS, WHOLE_RUN_MS // max(self.slider.maximum(), 1))))
        self.play.setText("Pause")

    def _pause(self) -> None:
        self._clock.stop()
        self.play.setText("Play")

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._pause()

    def _step(self, by: int) -> None:
        self._pause()
        self.slider.setValue(self.slider.value() + by)

    def _show_trial(self) -> None:
        trace, number = self.trace, self.slider.value()
        for control in (self.play, self.back, self.step, self.slider, self.share):
            control.setEnabled(trace is not None)
        self.bench.fitter.cue(trial=trace.trials[number] if trace and number < len(trace.trials) else None)
        if self._fit and trace:
            self.story.say(_story(self._fit, trace, number))
        else:
            self._pause()
            self.story.say("There are no trials to play. Put RANSAC in focus, with a few points.")
        self._show_need()

    def _show_need(self) -> None:
        if trace := self.trace:
            needed = trials_needed(self.share.value() / 100, trace.sample_size, trace.confidence)
            amount = (
                counted(int(needed), "trial")
                if math.isfinite(needed) and needed < 1e12
                else "trillions of trials"
            )
            self.need.setText(f"outliers would need {amount} to be {trace.confidence:.1%} sure.")

    def _on_show(self) -> tuple[Frame, Fit, Trial] | None:
        frame = self.bench.fitter.frame
        trial = frame and frame.request.cues.trial
        return (frame, self._fit, trial) if frame and trial and self._fit and self.trace else None

    def _draw_band(self, stage: Stage) -> None:
        if (shown := self._on_show()) is None or not shown[0].projection.is_whole:
            return
        (frame, fit, trial), theme = shown, stage.theme
        trials = fit.trace.trials if fit.trace else ()
        if trial.best < len(trials) and (best := trials[trial.best].model):
            stage.line(
                *frame.projection.curve(best, stage.lens), theme.pen(faded(theme.ink, 0.6), 1.5, (4, 3))
            )
        if trial.model:
            x, y = frame.projection.curve(trial.model, stage.lens)
            draw_corridor(stage, fit.method, x, y, trial.threshold)
            stage.line(x, y, theme.pen(theme.colour_of(fit.method), 2.4))

    def _draw_trial(self, stage: Stage) -> None:
        if (shown := self._on_show()) is None or (places := shown[0].places) is None:
            return
        frame, _, trial = shown
        sample = trial.sample[trial.sample < len(frame.split.data)]
        for position in sample if frame.split.fitted is None else np.flatnonzero(frame.split.fitted)[sample]:
            stage.dot(
                stage.at(places[position], frame.split.drawn.y[position]),
                10,
                None,
                stage.theme.pen(stage.theme.ink, 2.2),
            )
        key = "Ringed: the sample" + "     Dashed: the best so far" * frame.projection.is_whole
        stage.label(key, QPointF(6, 4), colour=stage.theme.muted)


def _story(fit: Fit, trace: Trace, number: int) -> str:
    count = len(trace.trials)
    if number >= count:
        inliers = 0 if fit.inliers is None else np.count_nonzero(fit.inliers)
        return f"Final fit: least squares on its {inliers:,} inliers. {trace.stop_reason}"
    trial = trace.trials[number]
    rows = f"{trace.rows_scored:,} {'sampled ' * (trace.rows_scored < len(fit.data))}points"
    found = (
        f"{trial.inlier_count:,} of {rows} are in its band" if trial.model else "this sample gives no line"
    )
    best = f"The best so far is trial {trial.best + 1:,}, with {trace.trials[trial.best].inlier_count:,}."
    verdict = "A new best!" if trial.best == number and trial.model else best
    return f"Trial {number + 1:,} of {count:,}: {found}. {verdict}"
