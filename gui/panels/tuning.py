"""Training error and cross-validated error against a parameter."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QSpinBox

import engine
from engine import Fit, describe
from engine.analysis.tuning import Tuning, tuning_refits
from engine.parameters import Parameter
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.panels.panel import Side
from gui.panels.sweep import SweepPanel
from gui.widgets import button, configured, plain_label, row


class TuningPanel(SweepPanel):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__(bench, title)
        self.tuning: Tuning | None = None
        self.use_best = button(
            "Use best", self._use_best, "Take the value with the least cross-validated error"
        )
        self.folds = configured(
            QSpinBox(minimum=2, maximum=10_000_000, value=10), accessibleName="Folds", keyboardTracking=False
        )
        self.folds.setToolTip("Each fold is left out in turn. As many folds as points is leave-one-out.")
        self.folds.valueChanged.connect(self.refresh)
        self.hold_out = configured(
            QSpinBox(maximum=90, singleStep=5, suffix="%"),
            accessibleName="Share held out",
            keyboardTracking=False,
        )
        self.hold_out.setToolTip(
            "No fit sees these points. They are drawn hollow, and Results gives the error on them."
        )
        self.hold_out.valueChanged.connect(self._hold_out)
        self.folds.setMaximumWidth(90)
        self.hold_out.setMaximumWidth(90)
        settings = row(plain_label("Folds"), self.folds), row(plain_label("Hold out"), self.hold_out)
        self.setLayout(row(Side(self.varied, self.use_best, *settings, None), self.plot))

    def follow(self, frame: Frame) -> None:
        self.hold_out.blockSignals(True)
        self.hold_out.setValue(round(self.bench.document.setup.columns.hold_out * 100))
        self.hold_out.blockSignals(False)
        super().follow(frame)

    def say(self, message: str) -> None:
        super().say(message)
        self.tuning = None
        self.use_best.setText("Use best")
        self.use_best.setEnabled(False)

    def sweep(self, frame: Frame, fit: Fit, parameter: Parameter, others: dict[str, Any]) -> None:
        job = (fit.method, fit.data, parameter.name, None, min(self.folds.value(), len(fit.data)))

        def run(refits: int) -> None:
            if not self.task.busy:
                self.compute(
                    partial(engine.tune, *job, fold_seed=0, **others),
                    self._show,
                    frame.cost_of(refits, fit.method),
                )

        if self.task.is_new((job, others)):
            self.use_best.setEnabled(False)
            self.compute(partial(tuning_refits, *job, **others), run)

    def _show(self, tuning: Tuning) -> None:
        self.tuning = tuning
        parameter = engine.METHODS[tuning.method].parameter(tuning.parameter)
        lines = [("cross-validated", tuning.test_error, 0), ("training", tuning.train_error, 1)]
        self.chart(tuning.method, parameter, tuning.values.astype(float), lines, tuning.best)
        self.use_best.setText(f"Use best: {describe.setting(tuning.best)}")
        self.use_best.setEnabled(True)
        self.plot.setAccessibleDescription(
            f"The cross-validated error is least at {describe.setting(tuning.best)}."
        )

    def _use_best(self) -> None:
        if tuning := self.tuning:
            document = self.bench.document
            best = engine.METHODS[tuning.method].parameter(tuning.parameter).nearest(tuning.best)
            document.update(document.setup.with_value(tuning.method, tuning.parameter, best))

    def _hold_out(self, percent: int) -> None:
        setup = self.bench.document.setup
        self.bench.document.update(setup.with_columns(replace(setup.columns, hold_out=percent / 100)))
