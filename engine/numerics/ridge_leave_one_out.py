"""Ridge's leave-one-out error without refitting, though each fit learns its own scaling.

Leaving out a row with standardised terms z turns its residual e into e / (1 − 1/n − zᵀH⁻¹z), where
H = XᵀX + penalty·I. It also changes each term's variance by the factor n/(n − 1) · (1 − z²/(n − 1)), and so
the penalty on that term. The first part is the same for all rows. The second is small: a series adds it.
"""

import numpy as np

from engine.arrays import Floats, Indices, blocks
from engine.dataset import Dataset
from engine.folds import Folds, Sweep
from engine.numerics.penalised import Problem
from engine.numerics.penalised_sweep import held_out_rss
from engine.numerics.shrinkage import shrunk
from engine.progress import checkpoint, tracked

# A row with more leverage than this, or with more of one term's variance, is really refitted.
MOST_LEVERAGE = 0.9
MOST_SHARE = 0.25
# The series stops where a bound on its next term falls below this. The terms themselves are far smaller.
TOLERANCE = 1e-7


def applies(problem: Problem) -> bool:
    """Leaving a row out moves the mean of x, which mixes the powers of z with each other."""
    return problem.basis.degree == 1 or not problem.standardize


def sweep(data: Dataset, problem: Problem, penalties: Floats) -> Sweep:
    return Sweep(
        len(penalties), lambda: (problem.rss(shrunk(problem, penalties)), _test_rss(data, problem, penalties))
    )


def _test_rss(data: Dataset, problem: Problem, penalties: Floats) -> Floats:
    rows = len(data)
    common = penalties * (rows / (rows - 1) if problem.standardize else 1)
    weights = shrunk(problem, common)
    inverses = 1 / (problem.singular**2 + common[:, None])
    total = np.zeros(len(penalties))
    awkward: list[Indices] = []
    for block in tracked(list(blocks(rows, 2 * max(len(problem.target), 16)))):
        terms, y = problem.columns(data.x[block]), problem.centred(data.y[block])
        squares = np.square(terms @ problem.right.T)
        shares = np.square(terms) * (problem.standardize / (rows - 1))
        easy = squares @ problem.singular**-2 + 1 / rows <= MOST_LEVERAGE
        easy &= shares.max(axis=1) <= MOST_SHARE
        awkward.append(block.start + np.flatnonzero(~easy))
        terms, shares = terms[easy], shares[easy]
        residuals, room = y[easy] - weights @ terms.T, 1 - 1 / rows - inverses @ squares[easy].T
        if problem.standardize:
            _rescale(problem, terms, shares, common, weights, residuals, room)
        total += np.square(residuals / room).sum(axis=1)
    refitted = np.concatenate(awkward)
    if len(refitted):
        folds = Folds(refitted, np.arange(len(refitted) + 1))
        total += held_out_rss(data, problem, folds, lambda trained: shrunk(trained, penalties))
    return total


def _rescale(
    problem: Problem,
    terms: Floats,
    shares: Floats,
    penalties: Floats,
    weights: Floats,
    residuals: Floats,
    room: Floats,
) -> None:
    """Corrects `residuals` and `room` (penalties, rows) for H becoming H − penalty · diag(a row's shares)."""
    right, squares = problem.right, problem.singular**2
    largest = shares.max(axis=1)
    weakest = squares[-1] if problem.rank == len(problem.target) else 0.0
    rotated = terms @ right.T
    first, pushed = np.empty_like(terms), np.empty_like(terms)
    for number in np.flatnonzero(penalties):
        checkpoint()
        penalty = penalties[number]
        # Both carry the factor `penalty`, so that neither can underflow: first is penalty · H⁻¹z.
        np.matmul(rotated, right * (penalty / (squares + penalty))[:, None], out=first)
        step = np.multiply(shares, first, out=pushed)
        residuals[number] -= step @ weights[number]
        room[number] -= np.einsum("ij,ij->i", step, first) / penalty
        ratio = largest * (penalty / (weakest + penalty))
        bound, rows = largest * ratio, np.arange(len(terms))
        while (more := bound > TOLERANCE).any():
            rows, step = rows[more], step[more]
            step = shares[rows] * (step - (step @ right.T * (squares / (squares + penalty))) @ right)
            residuals[number, rows] -= step @ weights[number]
            room[number, rows] -= np.einsum("ij,ij->i", step, first[rows]) / penalty
            bound = bound[more] * ratio[rows]
