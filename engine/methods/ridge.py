"""Ridge regression: least squares with a price on the squared size of the coefficients."""

import numpy as np

from engine.dataset import Dataset
from engine.method import Group, Method
from engine.numerics.penalised import Problem
from engine.numerics.shrinkage import likely_penalty, ridge_span, shrunk
from engine.parameters import DEGREE, STANDARDIZE, Parameter
from engine.result import Fit


def compute(data: Dataset, *, penalty: float | None, degree: int, standardize: bool) -> Fit:
    problem = Problem.of(data, degree, standardize)
    if penalty is None:
        penalty = likely_penalty(problem)
    return problem.fit(data, shrunk(problem, np.array([penalty]))[0], penalty=penalty)


PENALTY = Parameter(
    "penalty",
    "Penalty",
    "The price of large coefficients: 0 is least squares, and more flattens the fit.",
    float,
    span=lambda data, settings: ridge_span(Problem.under(data, settings)),
    log=True,
    tunable=True,
)

METHOD = Method(
    name="ridge",
    title="Ridge",
    group=Group.PENALISED,
    rank=1,
    summary="Least squares that pays a price for large coefficients, so all of them shrink towards zero.",
    formula="minimise Σ (y − ŷ)² + penalty · Σ w²",
    parameters=(PENALTY, DEGREE, STANDARDIZE),
    compute=compute,
)
