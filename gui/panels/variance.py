"""Bias², variance and noise against a parameter, from fresh samples of generated data."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox

from engine import Fit
from engine.analysis.variability import SAMPLES, BiasVariance, bias_variance, bias_variance_refits
from engine.parameters import Parameter
from engine.study.setup import Overlay
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.panels.panel import Side
from gui.panels.sweep import SweepPanel
from gui.widgets import row

NO_TRUTH = (
    "Bias is the gap to the true curve, which is known only for generated data: see Data > Generate. "
    "The fan of fits shows the variance on any data."
)


class VariancePanel(SweepPanel):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__(bench, title)
        self.parts: BiasVariance | None = None
        self.switches = {Overlay.FAN: QCheckBox("Fan of fits"), Overlay.TRUTH: QCheckBox("True curve")}
        for overlay, box in self.switches.items():
            box.toggled.connect(partial(bench.document.show, overlay))
        self.setLayout(row(Side(self.varied, *self.switches.values(), None), self.plot))

    def follow(self, frame: Frame) -> None:
        for overlay, box in self.switches.items():
            box.setChecked(overlay in self.bench.document.setup.overlays)
        self.switches[Overlay.TRUTH].setEnabled(frame.request.snapshot.recipe is not None)
        super().follow(frame)

    def sweep(self, frame: Frame, fit: Fit, parameter: Parameter, others: dict[str, object]) -> None:
        recipe = frame.request.snapshot.recipe
        if recipe is None:
            self.explain(NO_TRUTH)
        elif self.task.is_new((fit.method, recipe, parameter.name, others)):
            work = partial(bias_variance, fit.method, recipe, parameter.name, None, SAMPLES, **others)
            self.compute(
                work,
                partial(self._show, fit.method, parameter),
                frame.cost_of(bias_variance_refits(), fit.method),
            )

    def _show(self, method: str, parameter: Parameter, parts: BiasVariance) -> None:
        self.parts = parts
        # Beside a vast variance, what is left for bias is mere sampling error.
        swamped = parts.variance > 20 * np.nanmin(parts.total)
        lines = [
            ("all three", parts.total, 0),
            ("bias²", np.where(swamped, np.nan, parts.bias_squared), 5),
            ("variance", parts.variance, 4),
            ("noise", np.full(len(parts.values), parts.noise), 11),
        ]
        self.chart(
            method, parameter, parts.values.astype(float), lines, parts.values[np.nanargmin(parts.total)]
        )
