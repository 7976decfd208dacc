"""Sums over many overlapping Gaussian windows, in a constant time for each.

Moving a query by δ bandwidths multiplies the weight at u by exp(uδ), up to a common factor. So the queries
in one short stretch share a set of moments Σwuᵏ, and each needs only a power series in its own δ.
"""

import numpy as np

from engine.arrays import Bools, Floats, blocks
from engine.numerics.kernels import GAUSSIAN, Windows
from engine.numerics.window_sums import Points, power_sums, powers, weighted_rows

STRETCH = 1.75
TERMS = 18
FACTORIALS = np.append(1.0, np.arange(1.0, TERMS + 1).cumprod())
# The moment that multiplies each term of the series, for each of the five sums.
MOMENTS = np.array([0, 1, 2, TERMS + 3, TERMS + 4])[:, None] + np.arange(TERMS + 1)
# A stretch pays if it has this many queries, and no more than this many rows for each.
FEWEST_QUERIES = 4
ROWS_PER_QUERY = 200


def series_sums(points: Points, windows: Windows) -> tuple[Floats, Bools]:
    """As `direct_sums` but for a factor a window, and which windows it has summed. They share one radius."""
    count, radius = len(windows.start), windows.radius[0]
    place = (windows.centre - windows.centre[count // 2]) / radius + windows.offset
    cells = np.floor(place * (1 / STRETCH))
    edges = np.flatnonzero(np.concatenate([[True], cells[1:] != cells[:-1], [True]]))
    firsts, sizes = edges[:-1], edges[1:] - edges[:-1]
    middles = firsts + sizes // 2
    shared = windows.pick(middles)
    start, stop = np.minimum.reduceat(windows.start, firsts), np.maximum.reduceat(windows.stop, firsts)
    reach = np.maximum(points.x[stop - 1] - shared.centre, shared.centre - points.x[start]) / radius
    usable = (sizes >= FEWEST_QUERIES) & (stop - start <= ROWS_PER_QUERY * sizes) & (reach < 16)
    usable &= shared.lift < 30
    sums, done = np.empty((5, count)), np.zeros(count, bool)
    if not usable.any():
        return sums, done

    offset = shared.offset + (place[firsts] + place[edges[1:] - 1]) / 2 - place[middles]
    shared = shared._replace(start=start, stop=np.where(usable, stop, start), offset=offset)
    moments = _moments(points, shared)
    stretches = np.arange(len(firsts)).repeat(sizes)
    for block in blocks(count, 2 * TERMS):
        stretch = stretches[block]
        series = (moments[stretch[0] : stretch[-1] + 1, MOMENTS] / FACTORIALS)[stretch - stretch[0]]
        shift = (shared.centre[stretch] - windows.centre[block]) / radius
        moves = powers(windows.offset[block] - shift - offset[stretch], TERMS + 1)
        mass, first, second, total, product = np.einsum("qsk,qk->sq", series, moves.T.copy())
        scatter = second - first**2 / mass
        converged = series[:, 2, -1] * moves[-1] < 5e-8 * scatter
        done[block] = usable[stretch] & converged & (scatter > 1e-5 * (second + shift**2 * mass))
        second += shift * (2 * first + shift * mass)
        sums[:, block] = mass, first + shift * mass, second, total, product + shift * total
    return sums, done


def _moments(points: Points, windows: Windows) -> Floats:
    """For each window, Σwuᵏ and then Σwuᵏy, for k from 0 to TERMS + 2."""
    moments = np.zeros((len(windows.start), 2, TERMS + 3))
    for which, u, weights, mass, load in weighted_rows(points, GAUSSIAN, windows, 10):
        amounts = [weights if mass is None else weights * mass, weights * load]
        moments[which] = power_sums(u.clip(-16, 16), amounts, TERMS + 3)
    return moments.reshape(len(moments), -1)
