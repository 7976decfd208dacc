"""Cross-validates every penalty at once. Each row is read once, into its fold's triangle."""

from collections.abc import Callable, Iterator

import numpy as np

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.folds import Folds, Sweep
from engine.numerics.least_squares import stacked_triangle, triangle
from engine.numerics.penalised import Problem
from engine.progress import checkpoint, tracked

Solve = Callable[[Problem], Floats]
"""Gives one row of weights for each value that is being tried."""

# Up to this many folds, each one's triangle is kept instead of being made again.
MOST_KEPT = 64


def sweep_folds(data: Dataset, problem: Problem, folds: Folds, solve: Solve) -> Sweep:
    return Sweep(
        len(folds) + 1, lambda: (problem.rss(solve(problem)), held_out_rss(data, problem, folds, solve))
    )


def held_out_rss(data: Dataset, problem: Problem, folds: Folds, solve: Solve) -> Floats:
    """The squared errors on each fold of the fit to all other rows, summed. Rows may be in no fold."""
    basis = problem.root_basis
    kept: dict[int, Floats] = {}

    def root_of(group: range) -> Floats:
        if len(folds) > MOST_KEPT:
            rows = folds.order[folds.edges[group.start] : folds.edges[group.stop]]
            return triangle(basis, data.x[rows], data.y[rows])
        for fold in group:
            if fold not in kept:
                rows = folds.rows(fold)
                kept[fold] = triangle(basis, data.x.take(rows, axis=0), data.y[rows])
        return np.vstack([kept[fold] for fold in group])

    always = np.ones(len(data), dtype=bool)
    always[folds.order] = False
    outside = triangle(basis, data.x[always], data.y[always])
    total = np.zeros(1)
    every = range(len(folds))
    for fold, training in zip(tracked(every), _all_but_each(every, outside, root_of), strict=True):
        try:
            trained = Problem(basis, training, problem.standardize)
            weights = solve(trained)
        except CannotFit:
            return total * np.nan
        with np.errstate(all="ignore"):
            total = total + trained.rss_on(root_of(every[fold : fold + 1]), weights)
    return total


def _all_but_each(group: range, outside: Floats, root_of: Callable[[range], Floats]) -> Iterator[Floats]:
    """For each fold of `group`, the triangle of all the others and `outside`.

    Halving takes k log k steps for k folds, and never subtracts, which a far outlier would ruin.
    """
    checkpoint()
    if len(group) == 1:
        yield outside
        return
    first, second = group[: len(group) // 2], group[len(group) // 2 :]
    yield from _all_but_each(first, stacked_triangle(outside, root_of(second)), root_of)
    yield from _all_but_each(second, stacked_triangle(outside, root_of(first)), root_of)
