"""RANSAC's last step: least squares on the best trial's inliers."""

from contextlib import suppress

import numpy as np

from engine.arrays import Bools, Floats, blocks
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.numerics.consensus import Trials
from engine.numerics.least_squares import least_squares
from engine.numerics.linear import LinearModel
from engine.numerics.panel import Panel
from engine.numerics.simplex import least_absolute

MOST_REFITS = 50
# Refits on more rows than the panel's may visit this many rows in all, though one is always made.
REFIT_BUDGET = 150_000


def refit(data: Dataset, trials: Trials) -> tuple[LinearModel, Bools]:
    """Least squares on the inliers, again until they stay the same, and the inliers of the result."""
    panel, threshold = trials.panel, trials.threshold
    fit, count = _settled(panel, trials.best_fit, threshold, threshold)
    if trials.enough is None:
        fit = _improved(panel, fit, count, threshold)
    model = panel.model(fit)
    inliers = _rows_within(data, model, threshold)
    if len(panel) == len(data) and panel.size <= 2:
        return model, inliers
    # A row far out in x costs the panel's curves their digits, so the last word goes to the full solver.
    if np.count_nonzero(inliers) < panel.size:
        inliers[trials[trials[-1].best].sample] = True
    for _ in range(min(max(1, REFIT_BUDGET // len(data)), MOST_REFITS)):
        if not inliers.any():
            break
        model = least_squares(panel.basis, data.x, data.y, inliers).model
        inliers, before = _rows_within(data, model, threshold), inliers
        if np.array_equal(inliers, before):
            break
    return model, inliers


def _improved(panel: Panel, fit: Floats, count: int, threshold: float) -> Floats:
    """Refits from other starts, and keeps the result of any that ends with more inliers.

    A row at the band's edge may stay in if it is in and out if it is out, which would make the line flicker
    with the draw. A curve through a minimal sample may even miss a whole end of the data.
    """
    curved = panel.size > 2
    if curved and count < len(panel):
        with suppress(CannotFit):
            other, other_count = _settled(panel, least_absolute(panel), threshold, threshold)
            if other_count > count:
                fit, count = other, other_count
    for widening in (16, 4, 1.5) if curved else (1.5,):
        if np.count_nonzero(panel.distances(fit) <= widening * threshold) > count:
            other, other_count = _settled(panel, fit, widening * threshold, threshold)
            if other_count > count:
                fit, count = other, other_count
    return fit


def _settled(panel: Panel, fit: Floats, first_threshold: float, threshold: float) -> tuple[Floats, int]:
    """The fit at which refitting on the panel's inliers ends, and their number."""
    residuals = panel.residuals(fit)
    inliers = np.abs(residuals) <= first_threshold
    for _ in range(MOST_REFITS):
        fit = fit + panel.correction(residuals, inliers)
        residuals = panel.residuals(fit)
        inliers, before = np.abs(residuals) <= threshold, inliers
        if (inliers == before).all():
            break
    return fit, int(np.count_nonzero(inliers))


def _rows_within(data: Dataset, model: LinearModel, threshold: float) -> Bools:
    within = np.empty(len(data), dtype=bool)
    for block in blocks(len(data), model.basis.size + 1):
        gaps = model.predict_into(np.empty(block.stop - block.start), data.x[block])
        gaps -= data.y[block]
        np.less_equal(np.abs(gaps, out=gaps), threshold, out=within[block])
    return within
