"""Wins back the digits that a least-squares equation loses to ill conditioning or a distant origin."""

from fractions import Fraction

import numpy as np

from engine.arrays import EPSILON, Floats, blocks, frozen
from engine.dataset import Dataset
from engine.numerics import doubled
from engine.numerics.least_squares import Solution
from engine.numerics.linear import Basis

# Up to this many cells refining costs about a millisecond, so it is always done.
CHEAP_CELLS = 10_000
# Larger problems are refined where a coefficient may be off by this share of itself.
WORST_ERROR = 1e-12
MOST_STEPS = 4


def refined_equation(data: Dataset, solution: Solution) -> Floats:
    """The intercept and coefficients, by iterative refinement with residuals in doubled precision."""
    model, basis, root = solution.model, solution.model.basis, solution.inverse_root
    rough = model.equation
    if solution.rank < basis.size or not np.isfinite(rough).all():
        return rough
    if len(data) * basis.size > CHEAP_CELLS and _is_accurate(solution, len(data)):
        return rough
    weights = [Fraction(weight) for weight in model.weights]
    last_move = np.inf
    for _ in range(MOST_STEPS):
        step = root.T @ _gradient(data, basis, weights)
        move = float(np.linalg.norm(step))
        if not move < last_move:
            break
        change = root @ step
        weights = [weight + Fraction(part) for weight, part in zip(weights, change, strict=True)]
        if (np.abs(basis.expansion() @ change) <= 1e-11 * np.abs(rough)).all():
            break
        last_move = move
    exact = basis.expansion(exact=True) @ np.array(weights, dtype=object)
    exact[0] += Fraction(basis.level)
    equation = exact.astype(np.float64)
    # What is left of a true zero lies far below anything that the data could express.
    equation[np.abs(equation) < 1e-28 * model.equation_scale] = 0
    return frozen(equation)


def _is_accurate(solution: Solution, rows: int) -> bool:
    model = solution.model
    condition = max(8.0, float(np.square(solution.inverse_root).sum(axis=1).max()) * rows / 2)
    return bool((EPSILON * condition * model.equation_scale < WORST_ERROR * np.abs(model.equation)).all())


def _gradient(data: Dataset, basis: Basis, weights: list[Fraction]) -> Floats:
    """Xᵀ (y - X weights), which is zero at the exact answer."""
    gradient = [Fraction(0)] * basis.size
    negated = [doubled.from_fraction(-weight) for weight in weights]
    for block in blocks(len(data), 12):
        columns = _exact_columns(basis, data.x[block])
        residuals = doubled.exact_sum(data.y[block], np.array(-basis.level))
        for column, weight in zip(columns, negated, strict=True):
            residuals = doubled.add(residuals, doubled.multiply(column, weight))
        for number, column in enumerate(columns):
            gradient[number] += doubled.total(doubled.multiply(column, residuals))
    return np.array(gradient, dtype=np.float64)


def _exact_columns(basis: Basis, x: Floats) -> list[doubled.Pair]:
    columns = []
    for values, centre, scale in zip(x.T, basis.centre, basis.scale, strict=True):
        high, low = doubled.exact_sum(values, -centre)
        columns.append((high / scale, low / scale))
    for _ in range(1, basis.degree):
        columns.append(doubled.multiply(columns[-1], columns[0]))
    return [(np.array(1.0), np.array(0.0))] * basis.intercept + columns
