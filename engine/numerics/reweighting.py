"""Iteratively reweighted least squares."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats, sample_rows
from engine.numerics.panel import Panel

MOST_STEPS = 1000
# Leaps are tried only this early on, so that they cannot keep the steps from settling.
LEAPING_STEPS = 700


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
    probes = sample_rows(len(panel), 200)
    design, last_move = panel.design[:, probes], None
    for number in range(MOST_STEPS):
        residuals = panel.residuals(fit)
        distances = np.abs(residuals)
        scale = scale_of(distances)
        if scale <= panel.noise:
            return _through_majority(panel, fit)
        weights = weights_of(distances, scale)
        step = panel.correction(residuals, weights)
        move = step @ design * weights[probes]
        if np.abs(move).max() <= max(tolerance * scale, min(scale / 1000, panel.noise / 16)):
            return fit + step, weights
        leap = _leap(last_move, move) if last_move is not None and number < LEAPING_STEPS else 1.0
        # The weights change along the way, so long leaps wait until the steps have proved slow.
        leap = min(leap, 20 + 4 * number)
        fit, last_move = fit + leap * step, move if leap == 1 else None
    return fit, weights


def median(values: Floats) -> float:
    """Several times as quick as numpy's, which partitions about both middles and looks for NaN."""
    middle = len(values) // 2
    parted = np.partition(values, middle)
    return float(parted[middle] if len(values) % 2 else (parted[:middle].max() + parted[middle]) / 2)


def _through_majority(panel: Panel, fit: Floats) -> tuple[Floats, Floats]:
    residuals = panel.residuals(fit)
    fit = fit + panel.correction(residuals, panel.on_fit(residuals))
    return fit, panel.on_fit(panel.residuals(fit)).astype(np.float64)


def _leap(before: Floats, after: Floats) -> float:
    """Steps that shrink steadily along one direction add up to this many times the last (Aitken)."""
    overlap, first, second = before @ after, before @ before, after @ after
    if not 0 < overlap < first or overlap / first * overlap < 0.99 * second:
        return 1.0
    return float(first / (first - overlap))
