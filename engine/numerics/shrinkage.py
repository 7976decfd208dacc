"""Ridge's answer at any penalty, from one singular value decomposition, and what the data say of it."""

import numpy as np

from engine.arrays import Floats
from engine.numerics.penalised import Problem

STEPS = np.linspace(0, 1, 96)


def shrunk(problem: Problem, penalties: Floats) -> Floats:
    """(XᵀX + penalty·I)⁻¹ Xᵀy for each penalty: (m, terms)."""
    singular = problem.singular
    return (problem.reach * (singular / (singular**2 + penalties[:, None]))) @ problem.right


def ridge_span(problem: Problem) -> tuple[float, float]:
    """From a penalty that changes next to nothing to one that leaves a thousandth of the slope."""
    if problem.rank == 0:
        return 0.01, 1000.0 * problem.rows
    strongest, weakest = problem.singular[[0, -1]] ** 2
    low = weakest * 0.01 / problem.rows
    return float(max(low, strongest * 1e-16) if problem.standardize else low), float(strongest * 1000)


def likely_penalty(problem: Problem) -> float:
    """Ridge's penalty, averaged on a log scale by how well each value is supported.

    The best value can jump when a point moves a little, and the average cannot. Support is the mean of two
    log scores: marginal likelihood tends to shrink too much, and generalised cross-validation too little.
    """
    low, high = np.log(ridge_span(problem))
    logs, spare = low + (high - low) * STEPS, problem.rows - 1
    left, squares = _share_left(problem, np.exp(logs)[:, None]), problem.reach**2
    rss, objective = problem.least_rss + left**2 @ squares, problem.least_rss + left @ squares
    if not (rss[0] > 0 and left.all() and problem.rank):
        return float(np.exp(low))
    likelihood = (np.log(left).sum(axis=1) - spare * np.log(objective / objective[-1])) / 2
    validation = spare * (np.log(spare - problem.rank + left.sum(axis=1)) - np.log(rss / rss[-1]) / 2)
    support = (likelihood + validation) / 2
    # Without the degrees of freedom, the many penalties that flatten the fit would outvote the rest.
    belief = np.exp(support - support.max()) * (1 - left).sum(axis=1)
    return float(np.exp(belief @ logs / belief.sum()))


def noise_penalty(problem: Problem) -> float:
    """The lasso penalty that zeroes a coefficient within √log(1 + terms) standard errors of zero.

    The noise and the typical standard error are those of ridge at its likely penalty, which exist even
    with more terms than rows.
    """
    if problem.rank == 0:
        return 0.0
    penalty, squares, size = likely_penalty(problem), problem.singular**2, int(problem.varies.sum())
    variance = (problem.least_rss + _share_left(problem, penalty) @ problem.reach**2) / (problem.rows - 1)
    precision = min(1 / np.mean(1 / (squares + penalty)), squares.sum() / size)
    return float(2 * np.sqrt(variance) * np.sqrt(precision * np.log1p(size)))


def _share_left(problem: Problem, penalty: Floats | float) -> Floats:
    """How much of the target along each singular direction ridge leaves in the residuals."""
    return penalty / (problem.singular**2 + penalty)
