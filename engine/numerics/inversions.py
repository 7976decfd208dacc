"""Counts and draws the pairs that a permutation puts out of order, in n log n time and linear memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Indices
from engine.progress import checkpoint

Values = NDArray[np.int32]


def count_inversions(permutation: Indices) -> int:
    total = 0
    for half, places, _, _ in _levels(permutation):
        # Less what the places would add up to with each group's low values first.
        count = len(places)
        total += int(places.sum()) - count * (count - 1) // 2 - count * (count - half) // 2
    return total


def inverted_pairs(
    permutation: Indices, share: float, rng: np.random.Generator
) -> Iterator[tuple[Values, Values]]:
    """Batches of (smaller value, larger value before it): an even `share` of all such pairs."""
    for half, places, lows, highs in _levels(permutation):
        numbers = np.arange(len(places))
        starts = numbers & -half
        owners, partners = spread_over_ranges(starts, places - numbers, share, rng)
        yield lows[owners], highs[partners]


def spread_over_ranges(
    starts: Indices, stops: Indices, share: float, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """An even `share` of the entries of the ranges, or all for a share of 1: (which range, which entry)."""
    ends = (stops - starts).cumsum()
    if share >= 1:
        picks = np.arange(ends[-1])
        owners = np.repeat(np.arange(len(ends)), stops - starts)
    else:
        count = int(ends[-1] * share) + 1
        picks = ((np.arange(count) + rng.random(count)) / share).astype(np.intp)
        picks = picks[picks < ends[-1]]
        checkpoint()
        owners = ends.searchsorted(picks, side="right")
    return owners, picks + (stops - ends)[owners]


def _levels(permutation: Indices) -> Iterator[tuple[int, Indices, Values, Values]]:
    """Splits the values by each bit in turn, from the highest, keeping their order.

    Values that agree in the bits above then form groups of 2 * half neighbours, and a pair is seen at the
    one bit where it first differs. Yields half, the places of the low values, the lows and the highs.
    """
    bits = (len(permutation) - 1).bit_length()
    values = np.arange(1 << bits, dtype=np.int32)
    values[: len(permutation)] = permutation
    for bit in reversed(range(bits)):
        checkpoint()
        high = (values & (1 << bit)) != 0
        places = np.flatnonzero(~high)
        lows, highs = values.take(places), values.take(np.flatnonzero(high))
        yield 1 << bit, places, lows, highs
        values = np.concatenate([lows, highs])
