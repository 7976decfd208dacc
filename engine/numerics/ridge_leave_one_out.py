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
SMALL_SHARE = 0.01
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
    for block in tracked(list(blocks(rows, 2 * max(len(problem.target), 4)))):
        terms, y = problem.columns(data.x[block]), problem.centred(data.y[block])
        squares = np.square(terms @ problem.right.T)
        shares = np.square(terms) * (problem.standardize / (rows - 1))
        easy = squares @ problem.singular**-2 + 1 / rows <= MOST_LEVERAGE
        easy &= shares.max(axis=1) <= MOST_SHARE
        awkward.append(block.start + np.flatnonzero(~easy))
        terms, shares = terms[easy], shares[easy]
        residuals, room = y[easy] - weights @ terms.T, 1 - 1 / rows - inverses @ squares[easy].T
        if problem.standardize and problem.rank:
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
    largest = shares.max(axis=1)
    # Single precision is twice as fast, and ample for so small a correction.
    kind = np.float32 if largest.max(initial=0) < SMALL_SHARE else np.float64
    squares, size = problem.singular**2, np.abs(weights).max(axis=1)
    rotated, right = (terms @ problem.right.T).astype(kind), problem.right.astype(kind)
    shares, first, pushed = shares.astype(kind), np.empty(terms.shape, kind), np.empty(terms.shape, kind)
    for number in np.flatnonzero(penalties):
        checkpoint()
        penalty, direction = penalties[number], (weights[number] / (size[number] or 1)).astype(kind)
        # first is H⁻¹z over `gain`. With the sizes kept apart, no units can overflow single precision.
        gain = 1 / (squares[-1] + penalty)
        np.matmul(rotated, right / (gain * (squares + penalty)).astype(kind)[:, None], out=first)
        contraction = largest * (penalty * gain if problem.rank == len(problem.target) else 1)
        bound, step = largest * contraction, np.multiply(shares, first, out=pushed)
        rows: Indices | slice = slice(None)
        while True:
            residuals[number, rows] -= penalty * gain * size[number] * (step @ direction)
            room[number, rows] -= penalty * gain**2 * np.einsum("ij,ij->i", step, first[rows])
            more = bound > TOLERANCE
            if not more.any():
                break
            rows, step = np.arange(len(terms))[rows][more], step[more]
            step = shares[rows] * (step - (step @ right.T * (squares / (squares + penalty))) @ right)
            bound = bound[more] * contraction[rows]
