"""RANSAC's automatic threshold: the width of the noise around the most convincing fit.

The core of the data is the set of rows that lie closer to one fit than chance can explain (the
a-contrario criterion). The band then grows from that core until it spans three standard deviations.
"""

import math
from functools import lru_cache

import numpy as np

from engine.arrays import Floats, frozen
from engine.numerics.panel import Panel
from engine.numerics.sampling import samples, trials_needed

SEARCHED_ROWS = 200
FEWEST_TRIALS, MOST_TRIALS = 200, 2000
# A core counts if chance would be expected to give fewer than this many as tight.
FALSE_ALARMS = 0.1
DEVIATIONS = 3.0
MOST_STEPS = 30


def automatic_threshold(panel: Panel) -> float:
    fit, reach = _core(panel.thinned(SEARCHED_ROWS))
    return _grown(panel, fit, reach)


def _core(panel: Panel) -> tuple[Floats, float]:
    rows, size = len(panel), panel.size
    trials = int(min(max(2 * trials_needed(0.5, size, 0.999), FEWEST_TRIALS), MOST_TRIALS))
    fits = panel.through(samples(rows, size, 0, 0, trials))
    fits = np.vstack([fits[np.isfinite(fits).all(axis=1)], panel.correction(panel.target, np.ones(rows))])
    ranked = panel.distances(fits)
    ranked.sort()
    tightest = np.maximum(ranked.min(axis=0), max(panel.noise, 1e-300))
    count = rows
    while count > size + 1:
        alarms = _log_false_alarms(np.log(tightest[:count]), size)
        if alarms.min() > math.log(FALSE_ALARMS):
            break
        count = size + 1 + int(alarms.argmin())
    return fits[ranked[:, count - 1].argmin()], float(tightest[count - 1])


def _log_false_alarms(log_widths: Floats, size: int) -> Floats:
    rows = len(log_widths)
    spare = np.arange(1, rows - size)
    factorial = _log_factorials(rows)
    choices = factorial[rows] - factorial[size] - factorial[spare] - factorial[rows - size - spare]
    return choices + spare * (log_widths[size:-1] - log_widths[-1])


@lru_cache(maxsize=64)
def _log_factorials(last: int) -> Floats:
    return frozen(np.log(np.arange(last + 1).clip(1)).cumsum())


def _grown(panel: Panel, fit: Floats, threshold: float) -> float:
    residuals = panel.residuals(fit)
    inside = np.abs(residuals) <= threshold * (1 + 1e-9)
    for _ in range(MOST_STEPS):
        fit = fit + panel.correction(residuals, inside)
        residuals = panel.residuals(fit)
        kept = residuals[inside]
        spare = max(len(kept) - panel.size, 1)
        threshold = max(DEVIATIONS * (1 + 1.5 / spare) * math.sqrt(kept @ kept / spare), panel.noise, 1e-300)
        inside, before = np.abs(residuals) <= threshold, inside
        if (inside == before).all():
            break
    return threshold
