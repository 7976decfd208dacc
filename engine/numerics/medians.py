"""The median, and the robust scale that is built on it."""

import numpy as np

from engine.arrays import Floats

MEDIAN_OF_NORMAL_SIZE = 0.6745


def median(values: Floats) -> float:
    """Several times as quick as numpy's, which partitions about both middles and looks for NaN."""
    middle = len(values) // 2
    parted = np.partition(values, middle)
    return float(parted[middle] if len(values) % 2 else (parted[:middle].max() + parted[middle]) / 2)


def median_scale(distances: Floats) -> float:
    """The standard deviation, if these are the sizes of Gaussian residuals."""
    return median(distances) / MEDIAN_OF_NORMAL_SIZE
