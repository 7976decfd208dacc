"""Rousseeuw's least trimmed squares."""

import numpy as np

from engine.dataset import Dataset
from engine.method import Group, Method
from engine.numerics.panel import Panel
from engine.numerics.trimming import least_trimmed, nearest
from engine.parameters import DEGREE, SEED, Parameter
from engine.result import Fit


@np.errstate(all="ignore")
def compute(data: Dataset, *, keep: float | None, degree: int, seed: int) -> Fit:
    panel = Panel.of(data, degree, most_rows=5000)
    whole = panel.whole(data)
    n, p = len(data), panel.size
    h = (n + p + 1) // 2 if keep is None else max(round(keep * n), p)
    fit = least_trimmed(panel, whole, h, seed)
    return Fit(
        data=data,
        model=panel.model(fit),
        parameters={"keep": h / n} if keep is None else {},
        inliers=nearest(whole.distances(fit), h),
        notes=panel.notes,
    )


METHOD = Method(
    name="lts",
    title="Least trimmed squares",
    group=Group.ROBUST,
    rank=9,
    summary="Fits least squares to the share of the points that it can fit best, and ignores the rest.",
    formula="minimise the sum of the h smallest (y − ŷ)², with h = keep · n",
    parameters=(
        Parameter(
            "keep",
            "Share kept",
            "The share of the points that count. Just over a half resists the most outliers.",
            float,
            above_least=True,
            most=1,
            span=lambda data, settings: (0.5, 1),
        ),
        DEGREE,
        SEED,
    ),
    compute=compute,
)
