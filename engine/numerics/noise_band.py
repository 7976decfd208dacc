"""RANSAC's automatic threshold: the width of the noise around the most convincing fit.

The core of the data is the set of rows that lie closer to one fit than chance can explain (the
a-contrario criterion). A band then grows from that core until it spans three standard deviations.
"""

import math
from functools import lru_cache

import numpy as np

from engine.arrays import EPSILON, Floats, frozen
from engine.numerics.multistart import best_after, starting_fits
from engine.numerics.panel import Panel, typical_size
from engine.numerics.sampling import trials_needed
from engine.numerics.trimming import trimmed_squares

SEARCHED_ROWS, FEW_ROWS = 200, 50
FEWEST_TRIALS, MOST_TRIALS = 200, 2000
DEVIATIONS = 3.0
MOST_STEPS = 30

# The evidence, as log odds, that is asked of a core, and on top of that of a core within a core.
# Less would mark clean points as outliers in small data, and more would miss real outliers there.
DOUBT_PER_COEFFICIENT, NESTED_DOUBT = 1.5, 2.5
# More is asked for each row left out, and for overruling most rows where they show a trend of their own.
DOUBT_PER_OUTLIER, MINORITY_DOUBT = 0.05, 3.0
# Coincidences happen, so no core gets credit for being tighter than this share of the closer half.
TIGHTEST_CREDITED = 0.02
# Where y has been rounded, the band spans at least this many steps each way.
GRID_STEPS = 1.25


def automatic_threshold(panel: Panel) -> float:
    searched = panel.thinned(SEARCHED_ROWS)
    fits, squares = _tightest_fits(searched)
    exact = np.count_nonzero(squares <= panel.exactly**2)
    step = 0.0
    if panel.size < exact < len(searched):
        # Rounded values and repeated rows line up exactly without meaning anything.
        step = _grid_step(searched.target, panel.exactly)
        near_misses = np.count_nonzero(searched.distances(fits[exact - 1]) <= GRID_STEPS * step) - exact
        if not step and exact <= len(searched) / 2:
            searched = searched.without_repeats()
            fits, squares = _tightest_fits(searched)
        elif exact >= 0.75 * len(searched) and near_misses < 2:
            # Rounded noise would have left more of both misses and near misses.
            step = 0.0
    count = _core_size(searched, squares, max(step / 2, panel.exactly))
    reach = np.sort(searched.distances(fits[count - 1]))[count - 1]
    return _band_around(panel, fits[count - 1], reach, GRID_STEPS * step)


def _tightest_fits(panel: Panel) -> tuple[Floats, Floats]:
    """For k = 1, 2, ...: the fit with the least sum of squares over its nearest k rows, and that sum."""
    trials = int(min(max(2 * trials_needed(0.5, panel.size, 0.999), FEWEST_TRIALS), MOST_TRIALS))
    fits, squares = _winners(panel, starting_fits(panel, panel, trials, seed=0))
    if panel.size > 2 and len(panel) >= 8 * panel.size:
        # A curve or plane through a minimal sample strays far between its rows, even if all are inliers.
        judges = [trimmed_squares(share, panel.size) for share in (0.5, 0.7, 0.9)]
        refitted = [best_after(panel, fits[:: len(fits) // 8], judge, steps=6, keep=1) for judge in judges]
        fits, squares = _winners(panel, np.vstack([fits, *refitted]))
    if len(panel) <= FEW_ROWS:
        # Few rows offer few samples, so even the best is well short of least squares on its k rows.
        residuals = panel.residuals(fits)
        nearest = np.abs(residuals).argsort().argsort() <= np.arange(len(panel))[:, None]
        refits = fits + panel.correction(residuals, nearest)
        sums = np.square(panel.residuals(refits)).sum(axis=1, where=nearest)
        fits, squares = np.where((sums < squares)[:, None], refits, fits), np.fmin(sums, squares)
    return fits, squares


def _winners(panel: Panel, fits: Floats) -> tuple[Floats, Floats]:
    squares = np.square(panel.residuals(fits))
    squares.sort()
    winners = squares.cumsum(axis=1, out=squares).argmin(axis=0)
    return fits[winners], squares[winners, np.arange(len(panel))]


def _core_size(panel: Panel, squares: Floats, least_noise: float) -> int:
    """Looks for a core among all the rows, then among that core's, so one far outlier hides no others.

    The evidence is how much likelier a core's rows are under its own noise than under the noise of all,
    less the number of ways to choose them. Beforehand, a core's odds are in proportion to its freedom.
    """
    rows, size = len(panel), panel.size
    freedom = (np.arange(1, rows + 1) - size).clip(1)
    noise, factorial = np.maximum(np.sqrt(squares / freedom), least_noise), _log_factorials(rows)
    explained = 1 - min(squares[-1] / (rows * panel.target.var()), 1)
    # A handful of points cannot give much evidence, however plain their outlier.
    doubt = DOUBT_PER_COEFFICIENT * size * min((rows - size - 1) / 5, 1)
    while rows > size + 1:
        counts, cores = np.arange(size + 1, rows), slice(size, rows - 1)
        inner = np.maximum(noise[cores], TIGHTEST_CREDITED * noise[(rows + size) // 2])
        choices = factorial[rows] - factorial[counts] - factorial[rows - counts]
        prior = np.log(freedom[cores] / (rows - size)) - DOUBT_PER_OUTLIER * (rows - counts)
        prior -= MINORITY_DOUBT * explained * (2 * counts < rows)
        evidence = freedom[cores] * np.log(noise[rows - 1] / inner) - choices + prior
        if not evidence.max() > doubt:
            break
        rows, doubt = int(counts[evidence.argmax()]), DOUBT_PER_COEFFICIENT * size + NESTED_DOUBT
    return rows


def _band_around(panel: Panel, fit: Floats, reach: float, least: float) -> float:
    """Refits on the rows in the band and measures their spread, until the band holds the same rows."""
    residuals = panel.residuals(fit)
    inside = np.abs(residuals) <= max(reach * (1 + 1e-9) + panel.exactly, least)
    for _ in range(MOST_STEPS):
        fit = fit + panel.correction(residuals, inside)
        residuals = panel.residuals(fit)
        kept = residuals[inside]
        threshold = max(DEVIATIONS * math.sqrt(kept @ kept / max(len(kept) - panel.size, 1)), least)
        inside, before = np.abs(residuals) <= max(threshold, panel.exactly), inside
        if (inside == before).all():
            break
    rounding = max(panel.exactly, 8 * EPSILON * np.abs(panel.target[inside]).max(initial=0))
    if threshold > rounding:
        return threshold
    # Without noise any thin band will do, so take one that is well clear of both rounding and outliers.
    inside = panel.on_fit(residuals) | (np.abs(residuals) <= rounding)
    height = np.ptp(panel.target[inside]) or typical_size(panel.target + panel.basis.level)
    return float(max(np.abs(residuals[~inside]).min(initial=height) / 1000, rounding))


def _grid_step(values: Floats, tolerance: float) -> float:
    """The step to which most of the values have been rounded, or 0 if there is no sign of one."""
    offsets = values - np.sort(values)[len(values) // 2]
    nearest = np.unique(np.abs(offsets[np.abs(offsets) > tolerance]))[:4]
    steps = np.sort(nearest[:, None] / np.arange(1, 13), axis=None)[::-1]
    multiples = offsets / steps[:, None]
    on_grid = np.abs(multiples - multiples.round()) < 1e-6
    for number in np.flatnonzero((~on_grid).sum(axis=1) <= max(1, len(values) / 3)):
        # Any two values lie on some grid.
        if len(np.unique(multiples[number, on_grid[number]].round())) > 2:
            return float(steps[number])
    return 0.0


@lru_cache(maxsize=64)
def _log_factorials(last: int) -> Floats:
    return frozen(np.log(np.arange(last + 1).clip(1)).cumsum())
