"""The search for the lowest of many local minima: start from minimal samples, and improve the best."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Bools, Floats, blocks
from engine.numerics.panel import Panel
from engine.numerics.sampling import samples

# From the distances (fits, rows): each fit's cost, and weights under which a refit lowers it.
Judge = Callable[[Floats], tuple[Floats, Floats | Bools]]

SCREENED_ROWS = 300


def starting_fits(panel: Panel, count: int, seed: int) -> Floats:
    """Least squares, then the fits through `count` minimal samples, less those that settle none."""
    fits = panel.through(samples(len(panel), panel.size, seed, 0, count))
    return np.vstack([panel.least_squares(), fits[np.isfinite(fits).all(axis=1)]])


def best_after(panel: Panel, fits: Floats, judge: Judge, steps: int, keep: int) -> Floats:
    """Refits each fit up to `steps` times, and returns the best `keep` that differ, best first."""
    fits, costs = fits.copy(), np.empty(len(fits))
    for block in blocks(len(fits), 4 * len(panel)):
        before = np.inf
        for step in range(steps + 1):
            residuals = panel.residuals(fits[block])
            cost, weights = judge(np.abs(residuals))
            if step == steps or not (cost < before * (1 - 1e-9)).any():
                break
            fits[block] += panel.correction(residuals, weights)
            before = cost
        costs[block] = cost
    order = costs.argsort(kind="stable")
    differs = np.ones(len(order), dtype=bool)
    differs[1:] = costs[order[1:]] > costs[order[:-1]] * (1 + 1e-9)
    return fits[order[differs][:keep]]
