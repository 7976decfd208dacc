"""Sums over many overlapping windows of a compact kernel, in a constant time for each.

Such a kernel is a polynomial on either side of the query, so its sums follow from running sums of powers
of x. These run outwards from an anchor row inside the window, so no row outside it can cost a digit.
"""

from math import comb

import numpy as np

from engine.arrays import Bools, Floats, Indices, blocks
from engine.numerics.kernels import Compact, Windows
from engine.numerics.window_sums import Points
from engine.progress import checkpoint

SHORTEST_WINDOW = 32
LARGEST_TABLE = 2**24
# Running sums pay only if the windows share their rows: no more than this many for each query.
ROWS_PER_QUERY = 48


def running_sums(points: Points, kernel: Compact, windows: Windows) -> tuple[Floats, Bools]:
    """As `direct_sums`, and which windows it has summed. It leaves those that it is slow or inexact for."""
    lengths = windows.stop - windows.start
    sums, done = np.zeros((5, len(lengths))), np.zeros(len(lengths), bool)
    powers = kernel.inner * kernel.outer + 3
    scales = np.frexp(lengths)[1] - 1
    for scale in np.flatnonzero(np.bincount(scales[lengths >= SHORTEST_WINDOW])).tolist():
        members = np.flatnonzero(scales == scale)
        # Every window of at least 2 ** scale rows holds a multiple of that number.
        anchors = (windows.stop[members] - 1) >> scale << scale
        firsts = np.flatnonzero(np.diff(anchors, prepend=-1))
        rows = min(3 << scale, len(points.x))
        if len(firsts) * rows > ROWS_PER_QUERY * len(members) or 2 * powers * rows > LARGEST_TABLE:
            continue
        edges = np.append(firsts, len(members))
        for block in blocks(len(firsts), powers * rows // 2):
            part = slice(edges[block.start], edges[block.stop])
            which = members[part]
            sums[:, which], done[which] = _anchored(
                points, kernel, windows.pick(which), anchors[part], powers
            )
    return sums, done


def _anchored(
    points: Points, kernel: Compact, windows: Windows, anchors: Indices, powers: int
) -> tuple[Floats, Bools]:
    is_first = np.diff(anchors, prepend=-1) != 0
    group, units = is_first.cumsum() - 1, windows.radius[is_first]
    before, after = int((anchors - windows.start).max()), int((windows.stop - anchors).max())
    table = _table(points, anchors[is_first], units, before, after, powers)
    origin = group * (before + after + 1) + before - anchors
    sums, exact = np.empty((5, len(anchors))), np.empty(len(anchors), bool)
    for block in blocks(len(anchors), 4 * powers):
        some = windows.pick(block)
        start, stop = (table.take(origin[block] + end, axis=2) for end in (some.start, some.stop))
        whole = signed = stop - start
        if kernel.inner % 2:
            signed = stop + start - 2 * table.take(origin[block] + some.middle, axis=2)
        stretch = units[group[block]] / some.radius
        shift = (points.x[anchors[block]] - some.centre) / some.radius
        # Horner's rule for the kernel's polynomial in the distance from the query.
        weighted = (-1) ** kernel.outer * (signed if kernel.outer % 2 else whole)
        for term in reversed(range(kernel.outer)):
            for _ in range(kernel.inner):
                weighted = _times(weighted, stretch, shift - some.offset)
            weighted += (
                (-1) ** term * comb(kernel.outer, term) * (signed if term % 2 else whole)[: len(weighted)]
            )
        once = _times(weighted, stretch, shift)
        twice = _times(once, stretch, shift)
        sums[:, block] = weighted[0, 0], once[0, 0], twice[0, 0], weighted[0, 1], once[0, 1]
        mass, first, second = weighted[:, 0]
        exact[block] = (mass > 1e-2 * whole[0, 0]) & (second - first**2 / mass > 1e-4 * whole[2, 0])
    return sums, exact


def _times(moments: Floats, stretch: Floats, shift: Floats) -> Floats:
    """From the sums of sᵏ, those of sᵏ * (stretch * s + shift), which are one fewer."""
    product = moments[1:] * stretch
    product += moments[:-1] * shift
    return product


def _table(points: Points, anchors: Indices, units: Floats, before: int, after: int, powers: int) -> Floats:
    """Running sums of mass * sᵏ and load * sᵏ, which are 0 at each anchor: (powers, 2, positions)."""
    rows = anchors[:, None] + np.arange(-before, after)
    s = (points.x.take(rows, mode="clip") - points.x[anchors, None]) / units[:, None]
    terms = np.ones((2, *rows.shape))
    if points.mass is not None:
        terms[0] = points.mass.take(rows, mode="clip")
    terms[1] = points.load.take(rows, mode="clip")
    terms[..., :before] *= -1
    table = np.zeros((powers, 2, len(anchors), before + after + 1))
    for sums in table:
        checkpoint()
        terms[..., before:].cumsum(axis=-1, out=sums[..., before + 1 :])
        terms[..., :before][..., ::-1].cumsum(axis=-1, out=sums[..., :before][..., ::-1])
        terms *= s
    return table.reshape(powers, 2, -1)
