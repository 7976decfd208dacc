"""The search for least trimmed squares."""

import numpy as np

from engine.arrays import Bools, Floats, dot
from engine.numerics.multistart import SCREENED_ROWS, Judge, best_after, starting_fits
from engine.numerics.panel import Panel

MOST_STEPS = 200
# Only this many rows on each side of the cut are considered for an exchange.
EXCHANGED_ROWS = 40
FINALISTS = 10
# On large data the finalists may visit this many rows at each step, though one always runs.
FINAL_CELLS = 300_000
SHAKES, SHAKEN_FITS = 2, 24


def least_trimmed(panel: Panel, whole: Panel, kept: int, seed: int) -> Floats:
    """Refitting on the nearest rows never raises their sum of squares, so do that from many starts."""
    judge = trimmed_squares(kept / len(whole), panel.size)
    screen = panel.thinned(SCREENED_ROWS)
    fits = starting_fits(screen, panel, 1500 if panel.size > 2 else 300, seed)
    fits = best_after(screen, fits, judge, steps=2, keep=50 if panel.size > 2 else 15)
    fits = best_after(panel, fits, judge, MOST_STEPS, FINALISTS)
    rng = np.random.default_rng(seed)
    for _ in range(SHAKES if len(panel) > 100 else 0):
        fits = np.vstack([fits, _shaken(panel, fits[0], judge, rng)])
        fits = best_after(panel, fits, judge, MOST_STEPS, FINALISTS)
    if whole is panel:
        fits = np.array([_exchanged(panel, fit, kept) for fit in fits[: 2 if panel.size <= 2 else None]])
    return best_after(whole, fits[: max(1, FINAL_CELLS // len(whole))], judge, MOST_STEPS, keep=1)[0]


def trimmed_squares(share: float, fewest: int) -> Judge:
    """Judges fits by the sum of squares of the nearest `share` of the rows."""

    def judge(distances: Floats) -> tuple[Floats, Bools]:
        chosen = nearest(distances, max(round(share * distances.shape[-1]), fewest))
        trimmed = distances * chosen
        return dot(trimmed, trimmed), chosen

    return judge


def nearest(distances: Floats, count: int) -> Bools:
    """Marks exactly `count` smallest entries along the last axis. Of equals, the first are taken."""
    cut = np.partition(distances, count - 1)[..., count - 1, None]
    chosen = distances <= cut
    if np.count_nonzero(chosen) == count * cut.size:
        return chosen
    closer, tied = distances < cut, distances == cut
    return closer | (tied & (tied.cumsum(axis=-1) <= count - closer.sum(axis=-1, keepdims=True)))


def _shaken(panel: Panel, fit: Floats, judge: Judge, rng: np.random.Generator) -> Floats:
    """Fits scattered around `fit`. Among many rows, a good minimum has many close rivals."""
    distances = panel.distances(fit)
    cost, chosen = judge(distances)
    variances, directions = np.linalg.eigh(panel.inverse_products(chosen))
    # Chance moves the trimmed fit by a multiple of the noise that falls as the cube root of the rows.
    reach = 3 * np.sqrt(cost * variances.clip(0)) * len(panel) ** (-1 / 3)
    return fit + rng.standard_normal((SHAKEN_FITS, panel.size)) * reach @ directions.T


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
        join = 1 + np.vecdot(entering.T @ inverse, entering.T)
        cross = leaving @ inverse @ entering
        old, new = residuals[inside, None], residuals[outside]
        change = (new**2 * stay - old**2 * join + 2 * old * new * cross) / (stay * join + cross**2)
        out, into = np.unravel_index(np.fmin(change, 0).argmin(), change.shape)
        if not change[out, into] < -1e-9 * cost:
            break
        chosen[inside[out]], chosen[outside[into]] = False, True
    return best
