"""The exact least sum of absolute residuals.

Some best fit passes through as many rows as it has coefficients, and the simplex method walks from one
such fit to a better one. On large data, only the rows near a sample's fit take part one by one.
"""

import numpy as np

from engine.arrays import Bools, Floats, Indices, blocks, sample_rows
from engine.errors import CannotFit
from engine.numerics.least_squares import TOO_FAR_APART
from engine.numerics.panel import Panel, typical_size
from engine.progress import checkpoint

DIRECT_ROWS = 3000
# Rows that tie could send the walk in circles, so it sees each moved by up to this share of its size.
JITTER = 1e-9
PIVOTS_PER_COEFFICIENT = 500


def least_absolute(panel: Panel) -> Floats:
    """The second round fits the residuals of the first, so that the jitter is small beside them."""
    rows, size = len(panel), panel.size
    sample = panel.thinned(max(DIRECT_ROWS, int(size**0.5 * rows ** (2 / 3))))
    if len(sample) > rows / 4:
        sample = panel
    fit = _walk(panel.design, panel.target) if sample is panel else least_absolute(sample)
    residuals = panel.residuals(fit)
    if sample is panel:
        return fit + _walk(panel.design, residuals)
    return fit + _walk_near(panel, residuals, sample)


def _walk(design: Floats, target: Floats) -> Floats:
    corners = _best_corners(design, _jittered(target))
    return _through(design, target, corners)


def _walk_near(panel: Panel, residuals: Floats, sample: Panel) -> Floats:
    """Rows far above the fit act as one row, their sum, as do those far below (Portnoy and Koenker).

    The answer is exact if they all stay on their side. Any that do not are taken singly next time.
    """
    design, jittered = panel.design, _jittered(residuals)
    remoteness = _remoteness(design, jittered, sample.inverse_products(np.ones(len(sample))))
    probes = np.sort(remoteness[sample_rows(len(panel), 5000)])
    share = 3 * (panel.size / len(sample)) ** 0.5
    near: Bools = np.zeros(len(panel), dtype=bool)
    above = jittered > 0
    while True:
        near |= remoteness <= probes[int(share * len(probes))] if share < 1 else True
        rows = np.flatnonzero(near)
        sums = np.zeros((panel.size + 1, 2))
        for block in blocks(len(panel), panel.size + 2):
            sides = np.array([above[block], ~above[block]]) & ~near[block]
            weights = sides.astype(np.float64).T
            sums[:-1] += design[:, block] @ weights
            sums[-1] += jittered[block] @ weights
        few = np.hstack([design[:, rows], sums[:-1]])
        target = np.concatenate([jittered[rows], sums[-1]])
        corners = _best_corners(few, target)
        crossed = ((jittered > _through(few, target, corners) @ design) != above) & ~near
        if corners.max() < len(rows) and not crossed.any():
            return _through(few, residuals[rows], corners)
        if corners.max() < len(rows) and np.count_nonzero(crossed) < len(rows):
            near |= crossed
        else:
            share *= 2


def _remoteness(design: Floats, residuals: Floats, inverse_products: Floats) -> Floats:
    """Each squared residual, over the variance of the sample's fit at its row."""
    remoteness = np.square(residuals)
    for block in blocks(len(residuals), 2 * len(design)):
        remoteness[block] /= np.einsum("ij,ij->j", inverse_products @ design[:, block], design[:, block])
    return remoteness


def _jittered(target: Floats) -> Floats:
    sizes = np.abs(target)
    sizes += typical_size(target)
    sizes *= np.random.default_rng(0).uniform(-JITTER, JITTER, len(target))
    return np.add(sizes, target, out=sizes)


def _best_corners(design: Floats, target: Floats) -> Indices:
    """The rows that the best fit passes through. -1 stands for a coefficient that stays at zero."""
    size, magnitudes = len(design), np.abs(design)
    corners, matrix, heights = np.full(size, -1), np.eye(size), np.zeros(size)
    visited = set()
    for pivot in range(PIVOTS_PER_COEFFICIENT * size):
        checkpoint()
        try:
            edges = np.linalg.inv(matrix)
        except np.linalg.LinAlgError as error:
            raise CannotFit(TOO_FAR_APART) from error
        residuals = target - edges @ heights @ design
        residuals[corners[corners >= 0]] = 0
        # Along edge j the fit leaves corner j, at a cost of 1, and keeps to the others.
        pulls = design @ np.sign(residuals) @ edges
        gains = np.abs(pulls) - (corners >= 0)
        edge = pivot if pivot < size else int(gains.argmax())
        # Only rounding can lead back to the same corners, so nothing more can be gained then.
        if pivot >= size and (gains[edge] <= 1e-9 or (corners.tobytes(), edge) in visited):
            return corners
        visited.add((corners.tobytes(), edge))
        speeds = np.copysign(1, pulls[edge]) * edges[:, edge] @ design
        # A row that only rounding moves cannot be a corner: it depends on the others.
        speeds[np.abs(speeds) <= 1e-12 * np.abs(edges[:, edge]) @ magnitudes] = 0
        row = _lowest_along(residuals, speeds, gains[edge])
        if row is not None:
            corners[edge], matrix[edge], heights[edge] = row, design[:, row], target[row]
        elif pivot >= size:
            return corners
    raise CannotFit(TOO_FAR_APART)


def _lowest_along(residuals: Floats, speeds: Floats, gain: float) -> int | None:
    """The row at whose crossing the sum stops falling: a weighted median."""
    times = residuals / speeds
    ahead = np.flatnonzero((times > 0) & (times < np.inf))
    if not len(ahead):
        return None
    order = ahead[times[ahead].argsort()]
    braking = np.abs(speeds[order]).cumsum()
    return int(order[min(braking.searchsorted(max(gain / 2, 1e-11 * braking[-1])), len(order) - 1)])


def _through(design: Floats, target: Floats, corners: Indices) -> Floats:
    real = corners >= 0
    matrix = np.where(real[:, None], design.T[corners], np.eye(len(design)))
    return np.linalg.solve(matrix, np.where(real, target[corners], 0))
