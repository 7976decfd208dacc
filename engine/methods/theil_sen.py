"""The Theil–Sen line."""

import numpy as np

from engine.dataset import Dataset
from engine.method import Group, Method
from engine.numerics.least_squares import FLAT_NOTE
from engine.numerics.linear import Basis, LinearModel
from engine.numerics.median_slope import median_slope
from engine.numerics.medians import median
from engine.result import Fit


@np.errstate(all="ignore")
def compute(data: Dataset) -> Fit:
    basis = Basis.of(data)
    slope = median_slope(data.x[:, 0], data.y)
    weight = (slope or 0.0) * basis.scale[0]
    height = median(data.y - basis.level - weight * basis.design(data.x)[1])
    model = LinearModel(basis, np.array([height, weight]))
    return Fit(data=data, model=model, notes=(FLAT_NOTE,) if slope is None else ())


METHOD = Method(
    name="theil-sen",
    title="Theil–Sen",
    group=Group.ROBUST,
    rank=10,
    summary="Joins every pair of points and takes the middle one of all their slopes.",
    formula="slope = median of (yⱼ − yᵢ) / (xⱼ − xᵢ), intercept = median of y − slope · x",
    compute=compute,
    several_predictors=False,
)
