"""The five weighted sums that settle a local line, added up row by row."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from engine.arrays import AnyArray, Floats, Indices, blocks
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
    dot = np.vecdot if u.flags.c_contiguous else partial(np.einsum, "ij,ij->i")
    levers = weights * u
    with_y = [dot(weights, load), dot(levers, load)]
    if mass is None:
        mass = np.ones((1, u.shape[1]))
    else:
        u = u * mass
    return np.array([dot(weights, mass), dot(levers, mass), dot(levers, u), *with_y])


def direct_sums(points: Points, kernel: Kernel, windows: Windows) -> Floats:
    """`line_sums` of each window. The time it takes is that of the rows in all the windows together."""
    sums = np.zeros((5, len(windows.start)))
    for which, u, weights, mass, load in weighted_rows(points, kernel, windows, 6):
        sums[:, which] = line_sums(u, weights, mass, load)
    return sums


def weighted_rows(
    points: Points, kernel: Kernel, windows: Windows, arrays: int
) -> Iterator[tuple[Indices, Floats, Floats, Floats | None, Floats]]:
    """Batches of windows: their numbers, and their rows' u, weight, mass and load, padded with no weight.

    A batch leaves room in the cache for `arrays` arrays of its size.
    """
    for group, width in _by_width(windows.stop - windows.start):
        ramp = np.arange(2 * width) < width
        for block in blocks(len(group), arrays * width):
            some = windows.pick(group[block])
            first = np.minimum(some.start, len(points.x) - width)
            u = _slices(points.x, first, width)
            u -= some.centre[:, None]
            u *= 1 / some.radius[:, None]
            weights = kernel.weights(u, some)
            padding = _slices(ramp, width + first - some.start, width)
            padding |= ~_slices(ramp, width + first - some.stop, width)
            np.copyto(weights, 0, where=padding)
            mass = None if points.mass is None else _slices(points.mass, first, width)
            yield group[block], u, weights, mass, _slices(points.load, first, width)


def powers(base: Floats, count: int) -> Floats:
    """1, base, base², ..., along a new first axis."""
    stack = np.empty((count, *base.shape))
    stack[0], stack[1] = 1, base
    for power in range(2, count):
        np.multiply(stack[power - 1], base, out=stack[power])
    return stack


def power_sums(base: Floats, amounts: Sequence[Floats | float], count: int) -> Floats:
    """Σ amount * baseᵏ along each row of `base`: (rows, amounts, count). `count` is a multiple of 3."""
    # A matrix product pairs the low powers with three high ones, which saves forming the rest.
    low = powers(base, count // 3)
    leap = low[-1] * base
    high = np.empty((len(amounts), 3, *base.shape))
    for terms, amount in zip(high, amounts, strict=True):
        terms[0] = amount
        np.multiply(terms[0], leap, out=terms[1])
        np.multiply(terms[1], leap, out=terms[2])
    sums = high.reshape(-1, *base.shape).swapaxes(0, 1) @ low.transpose(1, 2, 0)
    return sums.reshape(len(base), -1, count)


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


def _slices(values: AnyArray, first: Indices, width: int) -> AnyArray:
    """A copy of values[start : start + width] for each start. `values` is contiguous."""
    shape = (len(values) - width + 1, width)
    return cast(AnyArray, np.ndarray(shape, values.dtype, values, strides=values.strides * 2)[first])
