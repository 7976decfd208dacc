"""Ordinary least squares."""

from engine.dataset import Dataset
from engine.method import Group, Method
from engine.numerics.inference import Inference
from engine.numerics.least_squares import least_squares
from engine.numerics.linear import Basis
from engine.parameters import DEGREE, INTERCEPT
from engine.result import Fit


def compute(data: Dataset, *, degree: int, intercept: bool) -> Fit:
    solution = least_squares(Basis.of(data, degree, intercept), data.x, data.y)
    return Fit(
        data=data,
        model=solution.model,
        notes=solution.notes,
        inference=Inference(data, solution),
        known_rss=solution.rss,
    )


METHOD = Method(
    name="ols",
    title="Least squares",
    group=Group.CLASSICAL,
    rank=0,
    summary="Finds the line that makes the squared vertical gaps to the points as small as possible.",
    formula="minimise Σ (y − ŷ)²",
    parameters=(DEGREE, INTERCEPT),
    compute=compute,
)
