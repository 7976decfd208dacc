"""RANSAC's automatic threshold: the width of the noise around the most convincing fit.

The core of the data is the set of rows that lie closer to one fit than chance can explain (the
a-contrario criterion). A band then grows from that core until it spans three standard deviations.
"""

import math
from functools import lru_cache

import numpy as np

from engine.arrays import Floats, frozen
from engine.numerics.multistart import best_after, starting_fits
from engine.numerics.panel import Panel, typical_size
from engine.numerics.sampling import trials_needed
from engine.numerics.trimming import trimmed_squares

SEARCHED_ROWS = 200
FEWEST_TRIALS, MOST_TRIALS = 200, 2000
DEVIATIONS = 3.0
MOST_STEPS = 30

# The evidence, as log odds, that is asked of a core, of a core within a core, and for each row left out.
# Less would mark clean points as outliers in small data, and more would miss real outliers there.
FIRST_DOUBT, NESTED_DOUBT, DOUBT_PER_OUTLIER = 1.5, 5.5, 0.25
# Coincidences happen, so no core gets credit for being tighter than this share of the closer half.
TIGHTEST_CREDITED = 0.02
# Where y has been rounded, the band spans at least this many steps each way.
GRID_STEPS = 1.25


def automatic_threshold(panel: Panel) -> float:
    searched = panel.thinned(SEARCHED_ROWS)
    fits, ranked = _tightest_fits(searched)
    exact = np.count_nonzero(ranked.diagonal() <= panel.exactly)
    step = 0.0
    if panel.size < exact < len(searched):
        # Rounded values and repeated rows line up exactly without meaning anything.
        step = _grid_step(searched.target, panel.exactly)
        near_misses = np.count_nonzero(ranked[exact - 1, exact:] <= GRID_STEPS * step)
        if not step and exact <= len(searched) / 2:
            fits, ranked = _tightest_fits(searched.without_repeats())
        elif exact >= 0.75 * len(searched) and near_misses < 2:
            # Rounded noise would have left more of both misses and near misses.
            step = 0.0
    count = _core_size(np.maximum(ranked, max(step, panel.exactly)), panel.size)
    return _band_around(panel, fits[count - 1], ranked[count - 1, count - 1], GRID_STEPS * step)


def _tightest_fits(panel: Panel) -> tuple[Floats, Floats]:
    """For k = 1, 2, ...: the trial with the narrowest band around k rows, and its sorted distances."""
    trials = int(min(max(2 * trials_needed(0.5, panel.size, 0.999), FEWEST_TRIALS), MOST_TRIALS))
    fits = starting_fits(panel, panel, trials, seed=0)
    fits, ranked = _winners(panel, fits)
    if panel.size > 2 and len(panel) >= 8 * panel.size:
        # A curve or plane through a minimal sample strays far between its rows, even if all are inliers.
        judges = [trimmed_squares(share, panel.size) for share in (0.5, 0.7, 0.9)]
        refitted = [best_after(panel, fits[:: len(fits) // 8], judge, steps=6, keep=1) for judge in judges]
        fits, ranked = _winners(panel, np.vstack([fits, *refitted]))
    return fits, ranked


def _winners(panel: Panel, fits: Floats) -> tuple[Floats, Floats]:
    ranked = panel.distances(fits)
    ranked.sort()
    winners = ranked.argmin(axis=0)
    return fits[winners], ranked[winners]


def _core_size(ranked: Floats, size: int) -> int:
    """Looks for a core among all the rows, then among that core's, so one far outlier hides no others."""
    rows = len(ranked)
    # Four or five points cannot give much evidence, however plain their outlier.
    doubt = FIRST_DOUBT * min((rows - size - 1) / 3, 1)
    widths, factorial = ranked.diagonal(), _log_factorials(rows)
    while rows > size + 1:
        counts = np.arange(size + 1, rows)
        # The others are spread over the band around all the rows, or further if the core's own fit says so.
        outer = ranked[counts - 1, (counts + rows - 1) // 2].clip(widths[rows - 1], 4.5 * widths[rows - 1])
        inner = np.maximum(widths[size : rows - 1], TIGHTEST_CREDITED * widths[(rows + size - 1) // 2])
        choices = factorial[rows] - factorial[size] - factorial[counts - size] - factorial[rows - counts]
        evidence = (counts - size) * np.log(outer / inner) - choices - DOUBT_PER_OUTLIER * (rows - counts)
        if not evidence.max() > doubt:
            break
        rows, doubt = int(counts[evidence.argmax()]), NESTED_DOUBT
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
    if threshold > panel.exactly:
        return threshold
    # Without noise any thin band will do, so take one that is well clear of both rounding and outliers.
    inside = panel.on_fit(residuals)
    height = np.ptp(panel.target[inside]) or typical_size(panel.target + panel.basis.level)
    return float(max(np.abs(residuals[~inside]).min(initial=height) / 1000, panel.exactly))


def _grid_step(values: Floats, tolerance: float) -> float:
    """The step to which nearly all the values have been rounded, or 0 if there is no sign of one."""
    offsets = values - np.sort(values)[len(values) // 2]
    nearest = np.unique(np.abs(offsets[np.abs(offsets) > tolerance]))[:4]
    steps = np.sort(nearest[:, None] / np.arange(1, 13), axis=None)[::-1]
    multiples = offsets / steps[:, None]
    on_grid = np.abs(multiples - multiples.round()) < 1e-6
    for number in np.flatnonzero((~on_grid).sum(axis=1) <= max(1, len(values) / 10)):
        # Any two values lie on some grid.
        if len(np.unique(multiples[number, on_grid[number]].round())) > 2:
            return float(steps[number])
    return 0.0


@lru_cache(maxsize=64)
def _log_factorials(last: int) -> Floats:
    return frozen(np.log(np.arange(last + 1).clip(1)).cumsum())
