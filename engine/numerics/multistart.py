"""The search for the lowest of many local minima: start from minimal samples, and improve the best."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Bools, Floats, blocks
from engine.numerics.panel import Panel
from engine.numerics.sampling import samples
from engine.numerics.simplex import least_absolute

# From the distances (fits, rows): each fit's cost, and weights under which a refit lowers it.
Judge = Callable[[Floats], tuple[Floats, Floats | Bools]]

SCREENED_ROWS = 300


def starting_fits(screen: Panel, panel: Panel, count: int, seed: int) -> Floats:
    """The fits through `count` minimal samples of the screened rows, and plain fits to the whole panel."""
    drawn = samples(len(screen), screen.size, seed, 0, count)
    fits = np.vstack([screen.through(drawn[block]) for block in blocks(len(drawn), screen.size**2)])
    starts = [panel.least_squares(), fits[np.isfinite(fits).all(axis=1)]]
    if panel.size > 4 or len(starts[1]) < len(fits) / 2:
        # Samples are seldom clean with many coefficients, and seldom of use where a predictor rarely varies.
        starts.append(least_absolute(panel))
    return np.vstack(starts)


def best_after(panel: Panel, fits: Floats, judge: Judge, steps: int, keep: int) -> Floats:
    """Refits each fit up to `steps` times, and returns the best `keep` that differ, best first."""
    fits, costs = fits.copy(), np.full(len(fits), np.inf)
    for block in blocks(len(fits), 2 * len(panel)):
        moving = np.arange(block.start, block.stop)
        for step in range(steps + 1):
            residuals = panel.residuals(fits[moving])
            cost, weights = judge(np.abs(residuals))
            falling = cost < costs[moving] * (1 - 1e-9)
            costs[moving] = cost
            if step == steps or not falling.any():
                break
            if not falling.all():
                moving, residuals, weights = moving[falling], residuals[falling], weights[falling]
            fits[moving] += panel.correction(residuals, weights)
    order = costs.argsort(kind="stable")
    differs = np.ones(len(order), dtype=bool)
    differs[1:] = costs[order[1:]] > costs[order[:-1]] * (1 + 1e-9)
    return fits[order[differs][:keep]]
