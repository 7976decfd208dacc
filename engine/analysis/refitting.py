"""What the analyses that fit a method again and again have in common."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import copy_context

import numpy as np

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.method import Method
from engine.parameters import Parameter
from engine.progress import checkpoint, watched
from engine.result import Fit

Given = Mapping[str, object]
Number = int | float


@contextmanager
def uncounted() -> Iterator[None]:
    """Work before the main loop can be cancelled, but must not run the progress bar to its end."""
    outside = copy_context()
    with watched(lambda done: outside.run(checkpoint)):
        yield


def distance(fit: Fit, other: Fit) -> float:
    """The RMS gap between two fits over the first one's x, in standard deviations of its y."""
    gaps = other.predict(fit.data.x) - fit.fitted
    with np.errstate(over="ignore"):
        return float(np.sqrt(np.einsum("i,i", gaps, gaps) / len(gaps))) / y_unit(fit.data)


def distance_of_refit(method: Method, given: Given, fit: Fit, changed: Dataset) -> float:
    """How far fitting `changed` instead would move `fit`: NaN if it cannot be fitted."""
    try:
        return distance(fit, method.fit(changed, given))
    except CannotFit:
        return math.nan


def y_unit(data: Dataset) -> float:
    return data.y_spread or 1.0


def squared_error(fit: Fit, x: Floats, y: Floats) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.square(y - fit.predict(x)).sum())


def check_count(name: str, count: object, least: int = 1) -> None:
    if not isinstance(count, int | np.integer) or count < least:
        raise CannotFit(f"{name} must be a whole number, {least} or more, not {count!r}.")


def others_than(parameter: Parameter, given: Given) -> dict[str, object]:
    """The given values that stay in force while `parameter` is varied."""
    return {name: value for name, value in given.items() if name not in (parameter.name, parameter.excludes)}


def values_to_try(
    method: Method, data: Dataset, parameter: Parameter, given: Given, values: object, count: int
) -> list[Number]:
    """The given values, checked, or up to `count` spread over the parameter's range on `data`."""
    if parameter.kind not in (int, float):
        raise CannotFit(f"{parameter.name} is not a number, so it cannot be varied over a range.")
    if values is None:
        low, high = parameter.range_for(data, method.settings(given))
        if not math.isfinite(high):
            raise CannotFit(f"{parameter.name} has no natural range: give the values to try.")
        spread = np.geomspace(low, high, count) if parameter.log else np.linspace(low, high, count)
        if parameter.kind is int:
            spread = np.arange(low, high + 1) if high - low < count else spread.round()
        values = np.unique(spread[spread > parameter.least] if parameter.above_least else spread)
    listed = list(values) if isinstance(values, Iterable) else []
    if not listed or any(value is None for value in listed):
        raise CannotFit(f"values must list one or more numbers for {parameter.name}.")
    return [value for value in map(parameter.checked, listed) if isinstance(value, Number)]
