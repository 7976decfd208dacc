"""Yohai's MM-estimate: a resistant start, then an efficient finish."""

import numpy as np

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.method import Group, Method
from engine.numerics.bisquare import bisquare_weights, s_estimate
from engine.numerics.panel import Panel
from engine.numerics.reweighting import reweighted
from engine.parameters import DEGREE, SEED
from engine.result import Fit

# With this reach, in scales, the fit is 95% as efficient as least squares on Gaussian noise.
EFFICIENT_REACH = 4.685061


@np.errstate(all="ignore")
def compute(data: Dataset, *, degree: int, seed: int) -> Fit:
    panel = Panel.of(data, degree, most_rows=5000)
    whole = panel.whole(data)
    start, scale = s_estimate(panel, whole, seed)

    def weights_of(distances: Floats, scale: float) -> Floats:
        return bisquare_weights(distances, EFFICIENT_REACH * scale)

    fit, weights = reweighted(whole, start, lambda distances: scale, weights_of)
    return Fit(data=data, model=panel.model(fit), weights=weights, notes=panel.notes)


METHOD = Method(
    name="mm",
    title="MM-estimate",
    group=Group.ROBUST,
    rank=7,
    summary="Finds the line that the closer half of the points supports, then refines it with weights "
    "that fall to zero for far points.",
    formula="weight = (1 − u²)² for |u| < 1, with u = (y − ŷ) / 4.685 s and s the least robust scale",
    parameters=(DEGREE, SEED),
    compute=compute,
)
