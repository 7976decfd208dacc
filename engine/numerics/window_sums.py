"""The five weighted sums that settle a local line, added up row by row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices, blocks
from engine.numerics.kernels import Kernel, Windows


class Points(NamedTuple):
    """Rows in ascending order of x."""

    x: Floats
    mass: Floats | None
    """Each row's own positive weight. None stands for ones."""
    load: Floats
    """mass * y"""


def line_sums(u: Floats, weights: Floats, mass: Floats | None, load: Floats) -> Floats:
    """Σw, Σwu, Σwu², Σwy and Σwuy, (5, m), from arrays (m, any)."""
    levers = weights * u
    with_y = [np.vecdot(weights, load), np.vecdot(levers, load)]
    if mass is None:
        mass = np.ones(u.shape[1])
    else:
        u = u * mass
    return np.array([np.vecdot(weights, mass), np.vecdot(levers, mass), np.vecdot(levers, u), *with_y])


def direct_sums(points: Points, kernel: Kernel, windows: Windows) -> Floats:
    """`line_sums` of each window. The time it takes is that of the rows in all the windows together."""
    sums = np.zeros((5, len(windows.start)))
    for group, width in _by_width(windows.stop - windows.start):
        columns = np.arange(width)
        for block in blocks(len(group), 6 * width):
            some = windows.pick(group[block])
            first = np.minimum(some.start, len(points.x) - width)
            u = _slices(points.x, first, width)
            u -= some.centre[:, None]
            u *= 1 / some.radius[:, None]
            weights = kernel.weights(u, some)
            weights *= columns < (some.stop - first)[:, None]
            if (first < some.start).any():
                weights *= columns >= (some.start - first)[:, None]
            mass = None if points.mass is None else _slices(points.mass, first, width)
            sums[:, group[block]] = line_sums(u, weights, mass, _slices(points.load, first, width))
    return sums


def _by_width(widths: Indices) -> Iterator[tuple[Indices, int]]:
    """Groups of windows that can be padded to one width with little waste."""
    left = np.flatnonzero(widths)
    while len(left):
        sizes = widths[left]
        widest = int(sizes.max())
        wide = 2 * sizes > widest
        if (widest - sizes[~wide]).sum() < 16_384:
            yield left, widest
            return
        yield left[wide], widest
        left = left[~wide]


def _slices(values: Floats, first: Indices, width: int) -> Floats:
    """A copy of values[start : start + width] for each start. `values` is contiguous."""
    shape = (len(values) - width + 1, width)
    return np.ndarray(shape, values.dtype, values, strides=values.strides * 2)[first]
