"""Huber's M-estimate."""

import numpy as np

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.method import Group, Method
from engine.numerics.medians import median_scale
from engine.numerics.panel import Panel
from engine.numerics.reweighting import reweighted
from engine.parameters import DEGREE, Parameter
from engine.result import Fit


@np.errstate(all="ignore")
def compute(data: Dataset, *, cutoff: float, degree: int) -> Fit:
    panel = Panel.of(data, degree, most_rows=20_000, resistant=False)

    def weights_of(distances: Floats, scale: float) -> Floats:
        return np.minimum(cutoff * scale / distances, 1.0)

    fit, weights = reweighted(panel, panel.least_squares(), median_scale, weights_of)
    if len(panel) < len(data):
        fit, weights = reweighted(panel.whole(data), fit, median_scale, weights_of, tolerance=1e-7)
    return Fit(data=data, model=panel.model(fit), weights=weights, notes=panel.notes)


METHOD = Method(
    name="huber",
    title="Huber",
    group=Group.ROBUST,
    rank=6,
    summary="Squares small gaps as least squares does, but limits how hard a far point can pull.",
    formula="weight = min(1, cutoff · s / |y − ŷ|), with s = median |y − ŷ| / 0.6745",
    parameters=(
        Parameter(
            "cutoff",
            "Cutoff",
            "Points further from the line than this many typical gaps lose weight.",
            float,
            default=1.345,
            above_least=True,
            span=lambda data, settings: (0.1, 10),
            log=True,
        ),
        DEGREE,
    ),
    compute=compute,
)
