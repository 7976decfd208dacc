"""Training error and cross-validated error against one parameter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.analysis.refitting import (
    Given,
    Number,
    check_count,
    others_than,
    squared_error,
    uncounted,
    values_to_try,
)
from engine.arrays import Floats, Indices
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.folds import Folds, Sweep
from engine.method import Method
from engine.methods import method_named
from engine.progress import tracked
from engine.result import Fit

# How many values to try by default: more where a method's shortcut makes them almost free.
REFITTED_VALUES = 25
SWEPT_VALUES = 100
# Up to this leverage, residual / (1 − leverage) keeps enough digits to stand in for a refit.
MOST_LEVERAGE = 0.99


@dataclass(frozen=True, eq=False)
class Tuning:
    """Errors are mean squares over all rows, and NaN for a value that cannot be fitted."""

    method: str
    parameter: str
    values: Floats | Indices
    train_error: Floats
    test_error: Floats
    best: Number
    """The first value with the least test error."""
    folds: int


def tune(
    method: str,
    data: Dataset,
    parameter: str,
    values: ArrayLike | None = None,
    folds: int | ArrayLike = 10,
    *,
    fold_seed: int = 0,
    **fixed: object,
) -> Tuning:
    """Cross-validates `parameter`. Scaling and automatic values are learned anew inside each fold.

    `folds` is a count (the number of rows gives leave-one-out) or one label a row.
    """
    tried, split, sweep = _plan(method, data, parameter, values, folds, fold_seed, fixed)
    train, test = (np.where(np.isfinite(sums), sums / len(data), np.nan) for sums in sweep.run())
    test = np.where(np.isnan(train), np.nan, test)
    if np.isnan(test).all():
        chosen = method_named(method)
        chosen.fit(data, others_than(chosen.parameter(parameter), fixed) | {parameter: tried[0]})
        raise CannotFit(f"No value of {parameter} can be fitted once a fold is left out: add more points.")
    # Among exact fits, rounding noise must not choose.
    good_enough = np.nanmin(test) * (1 + 1e-12) + (1e-13 * data.y_spread) ** 2
    best = tried[int(np.argmax(test <= good_enough))]
    return Tuning(method, parameter, np.array(tried), train, test, best, len(split))


def tuning_refits(
    method: str,
    data: Dataset,
    parameter: str,
    values: ArrayLike | None = None,
    folds: int | ArrayLike = 10,
    **fixed: object,
) -> int:
    """About how many fits `tune` would cost. Finding out costs at most about one."""
    return _plan(method, data, parameter, values, folds, 0, fixed)[2].refits


@uncounted()
def _plan(
    name: str, data: Dataset, varied: str, values: object, folds: int | ArrayLike, seed: int, fixed: Given
) -> tuple[list[Number], Folds, Sweep]:
    method = method_named(name)
    parameter = method.parameter(varied)
    given = others_than(parameter, fixed)
    settings = method.settings(given)
    check_count("fold_seed", seed, least=0)
    if len(data) <= method.fewest_rows:
        raise CannotFit(f"Tuning {method.title} needs at least {method.fewest_rows + 1} points.")
    method.check(data)
    split = Folds.of(len(data), folds, seed)
    if method.sweep and len(data) - np.diff(split.edges).max() >= method.fewest_rows:
        tried = values_to_try(method, data, parameter, given, values, SWEPT_VALUES)
        if sweep := method.sweep(data, settings, varied, np.array(tried, dtype=np.float64), split):
            return tried, split, sweep
    tried = values_to_try(method, data, parameter, given, values, REFITTED_VALUES)
    trials = [given | {varied: value} for value in tried]
    if split.leave_one_out and _has_inference(method, data, trials[0]):
        return tried, split, Sweep(2 * len(trials), lambda: _by_leverage(method, data, trials))
    return (
        tried,
        split,
        Sweep(len(trials) * (len(split) + 1), lambda: _by_refits(method, data, trials, split)),
    )


def _by_refits(method: Method, data: Dataset, trials: Sequence[Given], folds: Folds) -> tuple[Floats, Floats]:
    """The values take turns on each fold, so that they share what is cached on its Dataset."""
    train, test = np.zeros(len(trials)), np.zeros(len(trials))
    for fold in tracked(range(-1, len(folds))):
        if fold < 0:
            train[:] = [_error(method, data, given) for given in tracked(trials)]
            test[np.isnan(train)] = np.nan
            continue
        training, held_out = data.split(folds.rows(fold))
        for number in tracked(np.flatnonzero(~np.isnan(test)).tolist()):
            test[number] += _error(method, training, trials[number], held_out)
    return train, test


def _by_leverage(method: Method, data: Dataset, trials: Sequence[Given]) -> tuple[Floats, Floats]:
    """Leave-one-out for least squares, in which a row left out has the error residual / (1 − leverage)."""
    train, test = np.full(len(trials), np.nan), np.full(len(trials), np.nan)
    for number, given in enumerate(tracked(trials)):
        fit = _fit_or_none(method, data, given)
        if fit and fit.inference:
            leverage = fit.inference.leverage(data.x)
            easy = leverage <= MOST_LEVERAGE
            train[number], test[number] = fit.rss, np.square(fit.residuals[easy] / (1 - leverage[easy])).sum()
            for row in np.argwhere(~easy):
                training, held_out = data.split(row)
                test[number] += _error(method, training, given, held_out)
    return train, test


def _has_inference(method: Method, data: Dataset, given: Given) -> bool:
    fit = _fit_or_none(method, data, given)
    return bool(fit and fit.inference)


def _fit_or_none(method: Method, data: Dataset, given: Given) -> Fit | None:
    try:
        return method.fit(data, given)
    except CannotFit:
        return None


def _error(method: Method, training: Dataset, given: Given, held_out: Dataset | None = None) -> float:
    """The sum of squared errors on `held_out`, or else on the training rows."""
    try:
        fit = method.fit(training, given)
        return fit.rss if held_out is None else squared_error(fit, held_out.x, held_out.y)
    except CannotFit:
        return math.nan
