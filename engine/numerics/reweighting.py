"""Iteratively reweighted least squares."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats, Indices, sample_rows
from engine.numerics.panel import Panel

MOST_STEPS = 2000
# A leap moves the fit by at most this many scales. A longer one could pass the point where plain steps end.
LONGEST_LEAP = 0.05
# Steps that last this long are creeping towards a scale near zero, which only long leaps reach.
PATIENCE, LATE_LEAP = 200, 100.0


def reweighted(
    panel: Panel,
    fit: Floats,
    scale_of: Callable[[Floats], float],
    weights_of: Callable[[Floats, float], Floats],
    tolerance: float = 1e-9,
) -> tuple[Floats, Floats]:
    """Weighs the rows by their distances and refits, until the fit moves by less than `tolerance` scales.

    Returns the fit and the weights. Once the scale is zero, only the rows on the fit count.
    """
    probes = _telling_rows(panel)
    design, longest = panel.design[:, probes], LONGEST_LEAP
    last_move, leap = np.zeros(design.shape[1]), 1.0
    for number in range(MOST_STEPS):
        residuals = panel.residuals(fit)
        distances = np.abs(residuals)
        scale = scale_of(distances)
        if scale <= panel.noise:
            return _through_majority(panel, fit)
        weights = weights_of(distances, scale)
        step = panel.correction(residuals, weights)
        move = step @ design * weights[probes]
        length = np.abs(move).max()
        if length <= max(tolerance * scale, min(scale / 1000, panel.noise / 16)):
            return fit + step, weights
        if number == PATIENCE:
            longest = LATE_LEAP
        if leap == 1:
            leap = max(1.0, min(_leap(last_move, move), longest * scale / length))
        else:
            if move @ last_move < 0:
                longest /= 2
            leap = 1.0
        fit, last_move = fit + leap * step, move
    return fit, weights


def _telling_rows(panel: Panel) -> Indices | slice:
    """A few rows at which any move of the fit shows, even along a predictor that rarely varies."""
    sample = sample_rows(len(panel), 200)
    if isinstance(sample, slice):
        return sample
    return np.concatenate([sample, panel.design.argmin(axis=1), panel.design.argmax(axis=1)])


def _through_majority(panel: Panel, fit: Floats) -> tuple[Floats, Floats]:
    residuals = panel.residuals(fit)
    fit = fit + panel.correction(residuals, panel.on_fit(residuals))
    return fit, panel.on_fit(panel.residuals(fit)).astype(np.float64)


def _leap(before: Floats, after: Floats) -> float:
    """Steps that shrink steadily along one direction add up to this many times the last (Aitken)."""
    overlap, first, second = before @ after, before @ before, after @ after
    if overlap <= 0 or overlap / first * overlap < 0.99 * second:
        return 1.0
    return float(first / (first - overlap)) if overlap < first else 1.0
