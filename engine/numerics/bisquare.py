"""Tukey's bisquare, and the S-estimate that is built on it."""

import numpy as np

from engine.arrays import Floats, blocks
from engine.numerics.multistart import SCREENED_ROWS, best_after, starting_fits
from engine.numerics.panel import Panel
from engine.numerics.reweighting import reweighted

# With this reach, in scales, half the rows may be outliers and Gaussian noise has a scale of its own sd.
BREAKDOWN_REACH = 1.54764
MOST_STEPS = 100


def bisquare_weights(distances: Floats, reach: Floats | float) -> Floats:
    closeness = _closeness(distances, reach)
    return np.square(closeness, out=closeness)


def s_estimate(panel: Panel, whole: Panel, seed: int) -> tuple[Floats, float]:
    """The fit whose residuals have the least robust scale, and that scale. Candidates come from `panel`."""

    def judge(distances: Floats) -> tuple[Floats, Floats]:
        scales = robust_scale(distances, panel, tolerance=1e-2)
        return scales, bisquare_weights(distances, BREAKDOWN_REACH * scales[:, None])

    def weigh(distances: Floats) -> tuple[Floats, float]:
        scale = float(robust_scale(distances, panel))
        if scale <= panel.noise:
            return panel.exact_weights(distances), 0.0
        return bisquare_weights(distances, BREAKDOWN_REACH * scale), scale

    screen = panel.thinned(SCREENED_ROWS)
    fits = starting_fits(screen, 500 if panel.size > 2 else 150, seed)
    fits = best_after(screen, fits, judge, steps=1, keep=12)
    fits = best_after(panel, fits, judge, steps=3, keep=2)
    # The scale is at a minimum, so it has twice as many correct digits as the fit.
    fits = np.array([reweighted(panel, fit, weigh, tolerance=1e-5)[0] for fit in fits])
    fit = fits[robust_scale(panel.distances(fits), panel).argmin()]
    if whole is not panel:
        fit, _ = reweighted(whole, fit, weigh, tolerance=1e-4)
    return fit, float(robust_scale(whole.distances(fit), panel))


def robust_scale(distances: Floats, panel: Panel, tolerance: float = 1e-6) -> Floats:
    """For each fit, the s at which the bisquare losses, from 0 to 1 each, add up to (n - p) / 2.

    It is never below the panel's rounding noise. Newton's method leaves an error near `tolerance` squared.
    """
    rows = distances.shape[-1]
    wanted = (rows - panel.size) / 2
    # Should the rows up to this one lie on the fit, the others' losses cannot reach the sum.
    place = min(rows - 1 - int(wanted), rows - 1)
    least = BREAKDOWN_REACH * panel.noise
    reach = np.maximum(2.2 * np.partition(distances, place)[..., place, None], least)
    for _ in range(MOST_STEPS if wanted else 0):
        squares, cubes = np.zeros((2, *reach.shape))
        for block in blocks(rows):
            closeness = _closeness(distances[..., block], reach)
            squares += np.vecdot(closeness, closeness)[..., None]
            cubes += np.vecdot(closeness * closeness, closeness)[..., None]
        step = (rows - cubes - wanted) / np.maximum(6 * (squares - cubes), 1e-9)
        before, reach = reach, np.maximum(reach * np.exp(np.minimum(np.maximum(step, -0.5), 0.5)), least)
        if not (np.abs(reach - before) > tolerance * reach).any():
            break
    return reach[..., 0] / BREAKDOWN_REACH


def _closeness(distances: Floats, reach: Floats | float) -> Floats:
    """1 - (distance / reach)², and 0 beyond the reach."""
    shares = distances * (1 / reach)
    np.fmin(np.square(shares, out=shares), 1.0, out=shares)
    return np.subtract(1.0, shares, out=shares)
