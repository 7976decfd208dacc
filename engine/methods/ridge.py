"""Ridge regression: least squares with a price on the squared size of the coefficients."""

import numpy as np

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.folds import Folds, Sweep
from engine.method import Group, Method
from engine.numerics import ridge_leave_one_out
from engine.numerics.penalised import Problem
from engine.numerics.penalised_path import Path, path_penalties
from engine.numerics.penalised_sweep import sweep_folds
from engine.numerics.shrinkage import likely_penalty, ridge_span, shrunk
from engine.parameters import DEGREE, STANDARDIZE, Parameter, Settings
from engine.result import Fit


def compute(data: Dataset, *, penalty: float | None, degree: int, standardize: bool) -> Fit:
    problem = Problem.of(data, degree, standardize)
    if penalty is None:
        penalty = likely_penalty(problem)
    return problem.fit(data, shrunk(problem, np.array([penalty]))[0], penalty=penalty)


def path(data: Dataset, settings: Settings) -> Path:
    problem = Problem.under(data, settings)
    penalties = path_penalties(ridge_span(problem), settings)
    return Path(data, problem, penalties, shrunk(problem, penalties), norm=2)


def sweep(data: Dataset, settings: Settings, name: str, values: Floats, folds: Folds) -> Sweep | None:
    if name != "penalty":
        return None
    problem = Problem.under(data, settings)
    if folds.leave_one_out and ridge_leave_one_out.applies(problem):
        return ridge_leave_one_out.sweep(data, problem, values)
    return sweep_folds(data, problem, folds, lambda trained: shrunk(trained, values))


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
    path=path,
    sweep=sweep,
)
