"""Cross-validates every number of neighbours at once. Each query's distances are sorted only once."""

import numpy as np

from engine.arrays import Floats, Indices, blocks
from engine.dataset import Dataset
from engine.folds import Folds, Sweep
from engine.numerics.nearest_search import TIE
from engine.numerics.space import Space, squared_distances
from engine.progress import tracked

# The sorting grows as the square of the rows: it costs about one fit for every so many of them.
ROWS_PER_REFIT = 200


def sweep_counts(data: Dataset, standardize: bool, counts: Indices, folds: Folds) -> Sweep:
    def run() -> tuple[Floats, Floats]:
        train, test = np.zeros((2, len(counts)))
        # The training error takes as long as all the folds together.
        for stage in tracked(("train", "test")):
            if stage == "train":
                train += _rss(data, data, standardize, counts)
                continue
            for fold in tracked(range(len(folds))):
                test += _rss(*data.split(folds.rows(fold)), standardize, counts)
        return train, test

    return Sweep(1 + len(data) // ROWS_PER_REFIT, run)


def _rss(training: Dataset, tested: Dataset, standardize: bool, counts: Indices) -> Floats:
    space, level = Space.of(training, standardize), np.median(training.y)
    y, counts = training.y - level, counts.clip(max=len(training))
    total = np.zeros(len(counts))
    for block in tracked(list(blocks(len(tested), len(training)))):
        squares = squared_distances(space.place(tested.x[block]), space.points)
        for distances, observed in zip(squares, tested.y[block] - level, strict=True):
            total += np.square(observed - _means(distances, y, counts))
    return total


def _means(squares: Floats, y: Floats, counts: Indices) -> Floats:
    """For one query, the mean y of each count of nearest rows. Those at the last distance share a place."""
    order = squares.argsort()
    squares, totals = squares.take(order), np.zeros(len(y) + 1)
    y.take(order).cumsum(out=totals[1:])
    last = squares[counts - 1]
    within, up_to = squares.searchsorted(last * (1 - TIE)), squares.searchsorted(last * (1 + TIE), "right")
    return (totals[within] + (totals[up_to] - totals[within]) * (counts - within) / (up_to - within)) / counts
