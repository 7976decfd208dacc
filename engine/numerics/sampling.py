"""Minimal samples for the randomised searches: how many are needed, and which rows they hold."""

import math
from functools import lru_cache
from itertools import combinations

import numpy as np

from engine.arrays import Indices, frozen

# Where there are no more possible samples than this, none is drawn twice.
MOST_LISTED = 2000
DRAWN_AT_ONCE = 256


def trials_needed(outlier_share: float, sample_size: int, confidence: float) -> float:
    """How many samples hold one without outliers, with that confidence: a whole number, or infinity."""
    clean = (1 - outlier_share) ** sample_size
    if clean >= 1:
        return 1
    trials = math.log1p(-confidence) / math.log1p(-clean) if clean > 0 and confidence < 1 else math.inf
    return max(1, math.ceil(trials)) if trials < math.inf else trials


def samples(rows: int, size: int, seed: int, start: int, stop: int) -> Indices:
    """Samples `start` to `stop` of the seed's sequence, each of `size` different rows.

    A sequence that lists every possible sample ends there, so fewer may come back.
    """
    if math.comb(rows, size) <= MOST_LISTED:
        return _all_shuffled(rows, size, seed)[start:stop]
    first, last = start // DRAWN_AT_ONCE, (stop - 1) // DRAWN_AT_ONCE
    drawn = np.concatenate([_drawn(rows, size, seed, batch) for batch in range(first, last + 1)])
    return drawn[start - first * DRAWN_AT_ONCE :][: stop - start]


@lru_cache(maxsize=16)
def _all_shuffled(rows: int, size: int, seed: int) -> Indices:
    listed = np.array(list(combinations(range(rows), size)), dtype=np.intp)
    return frozen(np.random.default_rng(seed).permutation(listed))


@lru_cache(maxsize=64)
def _drawn(rows: int, size: int, seed: int, batch: int) -> Indices:
    """Floyd's algorithm, on a batch of samples at once."""
    rng = np.random.default_rng([seed, batch])
    drawn = np.empty((DRAWN_AT_ONCE, size), dtype=np.intp)
    for place, last in enumerate(range(rows - size, rows)):
        row = rng.integers(0, last + 1, DRAWN_AT_ONCE)
        drawn[:, place] = np.where((drawn[:, :place] == row[:, None]).any(axis=1), last, row)
    return frozen(drawn)
