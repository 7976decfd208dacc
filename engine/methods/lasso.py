"""The lasso: least squares with a price, or a limit, on the total size of the coefficients."""

import math

import numpy as np

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.folds import Folds, Sweep
from engine.method import Group, Method
from engine.numerics.homotopy import LassoPath
from engine.numerics.penalised import Problem
from engine.numerics.penalised_path import Path, path_penalties
from engine.numerics.penalised_sweep import sweep_folds
from engine.numerics.shrinkage import noise_penalty
from engine.parameters import DEGREE, STANDARDIZE, Parameter, Settings
from engine.result import Fit


def compute(
    data: Dataset, *, penalty: float | None, budget: float | None, degree: int, standardize: bool
) -> Fit:
    problem = Problem.of(data, degree, standardize)
    knots = problem.solver(LassoPath)
    if budget is not None:
        (weights,), (matching,) = knots.at_budgets(np.array([budget]))
        if penalty is None or math.isclose(penalty, matching):
            return problem.fit(data, weights, penalty=float(matching), budget=budget)
    if penalty is None:
        penalty = float(np.clip(noise_penalty(problem), *_penalty_span(problem)))
    (weights,) = knots.at_penalties(np.array([penalty]))
    spent = float(np.abs(weights).sum())
    if budget is not None and not math.isclose(budget, spent, rel_tol=1e-6):
        raise CannotFit(f"Give penalty or budget, not both: penalty {penalty:g} means budget {spent:g}.")
    return problem.fit(data, weights, penalty=penalty, budget=spent)


def path(data: Dataset, settings: Settings) -> Path:
    problem = Problem.under(data, settings)
    knots = problem.solver(LassoPath)
    steps = path_penalties(_penalty_span(problem), settings)
    penalties = np.union1d(steps, knots.knot_penalties(steps[-1]))[::-1]
    return Path(data, problem, penalties, knots.at_penalties(penalties), norm=1)


def sweep(data: Dataset, settings: Settings, name: str, values: Floats, folds: Folds) -> Sweep | None:
    def solve(trained: Problem) -> Floats:
        knots = trained.solver(LassoPath)
        return knots.at_penalties(values) if name == "penalty" else knots.at_budgets(values)[0]

    return None if name == "degree" else sweep_folds(data, Problem.under(data, settings), folds, solve)


def _penalty_span(problem: Problem) -> tuple[float, float]:
    """Ends where every weight is zero. Many rows, or terms that are alike, need a lower start."""
    high = problem.solver(LassoPath).emptying_penalty
    if high < 1e-280:
        return 0.001, 1.0
    depth = problem.singular[-1] / problem.singular[0] * min(1e-3, 0.01 / problem.rows**0.5)
    return high * max(float(depth), 1e-12), high


def _budget_span(data: Dataset, settings: Settings) -> tuple[float, float]:
    """Ends just past least squares, or sooner if terms that are alike make its weights enormous."""
    knots = Problem.under(data, settings).solver(LassoPath)
    spent = np.abs(knots.at_penalties(np.array([knots.emptying_penalty * 1e-5]))).sum()
    return 0.0, 1.05 * float(spent) or 1.0


PENALTY = Parameter(
    "penalty",
    "Penalty",
    "The price of large coefficients: 0 is least squares, and more sets them to zero one by one.",
    float,
    span=lambda data, settings: _penalty_span(Problem.under(data, settings)),
    log=True,
    tunable=True,
    excludes="budget",
)
BUDGET = Parameter(
    "budget",
    "Budget",
    "The most that the sizes of the coefficients may add up to. It takes the place of the penalty.",
    float,
    unset="off",
    span=_budget_span,
    tunable=True,
    excludes="penalty",
)

METHOD = Method(
    name="lasso",
    title="Lasso",
    group=Group.PENALISED,
    rank=2,
    summary="Least squares that pays a price for each coefficient's size, so weak ones become exactly zero.",
    formula="minimise Σ (y − ŷ)² + penalty · Σ |w|",
    parameters=(PENALTY, BUDGET, DEGREE, STANDARDIZE),
    compute=compute,
    path=path,
    sweep=sweep,
)
