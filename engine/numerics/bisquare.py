"""Tukey's bisquare, and the S-estimate that is built on it."""

import numpy as np

from engine.arrays import Floats, blocks, dot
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

    def scale_of(distances: Floats) -> float:
        return float(_robust_scales(distances, panel))

    def weights_of(distances: Floats, scale: Floats | float) -> Floats:
        return bisquare_weights(distances, BREAKDOWN_REACH * scale)

    def judge(distances: Floats) -> tuple[Floats, Floats]:
        scales = _robust_scales(distances, panel, tolerance=0.05)
        return scales, weights_of(distances, scales[:, None])

    screen = panel.thinned(SCREENED_ROWS)
    fits = starting_fits(screen, panel, 500 if panel.size > 2 else 150, seed)
    fits = best_after(screen, fits, judge, steps=1, keep=12)
    fits = best_after(panel, fits, judge, steps=3, keep=2)
    # The scale is at a minimum, so it has twice as many correct digits as the fit.
    fits = np.array([reweighted(panel, fit, scale_of, weights_of, tolerance=1e-4)[0] for fit in fits])
    fit = fits[_robust_scales(panel.distances(fits), panel).argmin()]
    if whole is not panel:
        fit, _ = reweighted(whole, fit, scale_of, weights_of, tolerance=1e-4)
    return fit, scale_of(whole.distances(fit))


def _robust_scales(distances: Floats, panel: Panel, tolerance: float = 1e-4) -> Floats:
    """For each fit, the s at which the bisquare losses, from 0 to 1 each, add up to (n - p) / 2.

    Newton's method on log s leaves an error near `tolerance` squared. A scale of zero comes out just below
    the panel's rounding noise.
    """
    rows = distances.shape[-1]
    wanted = (rows - panel.size) / 2
    # With the rows up to this one on the fit, the others' losses cannot exceed the sum, and s is zero.
    place = rows - 1 - int(wanted)
    middle = np.partition(distances, place)[..., place, None]
    positive = middle > panel.noise
    reach = np.where(positive, 2.2 * middle, panel.noise)
    longest, last_step = np.ones_like(reach), np.zeros_like(reach)
    for _ in range(MOST_STEPS if wanted else 0):
        squares, cubes = np.zeros((2, *reach.shape))
        for block in blocks(rows):
            closeness = _closeness(distances[..., block], reach)
            squares += dot(closeness, closeness)[..., None]
            cubes += dot(closeness * closeness, closeness)[..., None]
        step = positive * (rows - cubes - wanted) / np.maximum(6 * (squares - cubes), 1e-9)
        # The sum has flat stretches, from which full steps would jump to and fro.
        longest[step * last_step < 0] /= 2
        last_step = np.minimum(np.maximum(step, -longest), longest)
        reach *= np.exp(last_step)
        if not (np.abs(last_step) > tolerance).any():
            break
    return reach[..., 0] / BREAKDOWN_REACH


def _closeness(distances: Floats, reach: Floats | float) -> Floats:
    """1 - (distance / reach)², and 0 beyond the reach."""
    shares = distances * (1 / reach)
    np.fmin(np.square(shares, out=shares), 1.0, out=shares)
    return np.subtract(1.0, shares, out=shares)
