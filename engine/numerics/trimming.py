"""The search for least trimmed squares."""

import math

import numpy as np

from engine.arrays import Bools, Floats
from engine.numerics.multistart import SCREENED_ROWS, best_after, starting_fits
from engine.numerics.panel import Panel

MOST_STEPS = 200
# Only this many rows on each side of the cut are considered for an exchange.
EXCHANGED_ROWS = 40


def least_trimmed(panel: Panel, whole: Panel, kept: int, seed: int) -> Floats:
    """Refitting on the nearest rows never raises their sum of squares, so do that from many starts."""

    def kept_of(rows: int) -> int:
        return max(math.ceil(kept * rows / len(whole)), panel.size)

    def judge(distances: Floats) -> tuple[Floats, Bools]:
        chosen = nearest(distances, kept_of(distances.shape[-1]))
        trimmed = distances * chosen
        return np.vecdot(trimmed, trimmed), chosen

    screen = panel.thinned(SCREENED_ROWS)
    fits = starting_fits(screen, 1500 if panel.size > 2 else 300, seed)
    fits = best_after(screen, fits, judge, steps=2, keep=50 if panel.size > 2 else 10)
    fits = best_after(panel, fits, judge, MOST_STEPS, keep=10 if panel.size > 2 else 2)
    if whole is not panel:
        return best_after(whole, fits[:1], judge, MOST_STEPS, keep=1)[0]
    fits = np.array([_exchanged(panel, fit, kept) for fit in fits])
    return best_after(panel, fits, judge, MOST_STEPS, keep=1)[0]


def nearest(distances: Floats, count: int) -> Bools:
    """Marks exactly `count` smallest entries along the last axis. Of equals, the first are taken."""
    cut = np.partition(distances, count - 1)[..., count - 1, None]
    chosen = distances <= cut
    if np.count_nonzero(chosen) == count * cut.size:
        return chosen
    closer, tied = distances < cut, distances == cut
    return closer | (tied & (tied.cumsum(axis=-1) <= count - closer.sum(axis=-1, keepdims=True)))


def _exchanged(panel: Panel, fit: Floats, kept: int) -> Floats:
    """Swaps a kept row for a trimmed one while that lowers the sum, which refitting alone cannot see."""
    if kept == len(panel):
        return fit
    chosen = nearest(panel.distances(fit), kept)
    best, lowest = fit, np.inf
    for _ in range(MOST_STEPS):
        fit = fit + panel.correction(panel.residuals(fit), chosen)
        residuals = panel.residuals(fit)
        cost = np.square(residuals[chosen]).sum()
        if not cost < lowest:
            break
        best, lowest = fit, cost
        order = np.abs(residuals).argsort()
        inside, outside = order[chosen[order]][-EXCHANGED_ROWS:], order[~chosen[order]][:EXCHANGED_ROWS]
        inverse = panel.inverse_products(chosen)
        leaving, entering = panel.design[:, inside].T, panel.design[:, outside]
        stay = 1 - np.vecdot(leaving @ inverse, leaving)[:, None]
        join = 1 + np.vecdot(inverse @ entering, entering, axis=0)
        cross = leaving @ inverse @ entering
        old, new = residuals[inside, None], residuals[outside]
        change = (new**2 * stay - old**2 * join + 2 * old * new * cross) / (stay * join + cross**2)
        out, into = np.unravel_index(np.fmin(change, 0).argmin(), change.shape)
        if not change[out, into] < -1e-9 * cost:
            break
        chosen[inside[out]], chosen[outside[into]] = False, True
    return best
