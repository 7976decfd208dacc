"""How much a fit owes to the luck of its sample: a fan of resampled fits, and bias against variance."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.analysis.generate import X_END, Recipe
from engine.analysis.refitting import Given, Number, check_count, others_than, uncounted, values_to_try
from engine.arrays import Floats, Indices
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.method import Method
from engine.methods import method_named
from engine.progress import tracked
from engine.result import Fit

FAN_SIZE = 30
SAMPLES = 50
VALUES = 20
TEST_POINTS = 200


def fan(method: str, data: Dataset, x: ArrayLike, /, count: int = FAN_SIZE, **parameters: object) -> Floats:
    """Predictions at `x`, (count, m), of fits to bootstrap samples. One that cannot be fitted is left out.

    It costs `count` + 1 fits. The samples are the same on every call.
    """
    check_count("count", count)
    chosen = method_named(method)
    with uncounted():
        fit = chosen.fit(data, parameters)
        points = len(fit.predict(x))
    given = _with_flexibility_held(chosen, parameters, fit)
    rng = np.random.default_rng(0)
    curves = []
    for _ in tracked(range(count)):
        rows = np.sort(rng.integers(len(data), size=len(data)))
        with suppress(CannotFit):
            curves.append(chosen.fit(data.subset(rows), given).predict(x))
    return np.array(curves).reshape(len(curves), points)


def _with_flexibility_held(method: Method, given: Given, fit: Fit) -> Given:
    """A resample repeats rows, which would fool an automatic bandwidth or penalty into overfitting."""
    held = dict(given)
    for parameter in method.parameters:
        if parameter.tunable and held.get(parameter.excludes or "") is None:
            held[parameter.name] = fit.parameters[parameter.name]
    return held


@dataclass(frozen=True, eq=False)
class BiasVariance:
    """Each array has one mean square for each value: NaN if some sample cannot be fitted with it."""

    parameter: str
    values: Floats | Indices
    bias_squared: Floats
    variance: Floats
    noise: float
    test_error: Floats
    """Measured on fresh noisy points, not added up from the three parts."""
    test_error_se: Floats
    """Its standard error."""

    @property
    def total(self) -> Floats:
        return self.bias_squared + self.variance + self.noise


def bias_variance(
    method: str,
    recipe: Recipe,
    parameter: str,
    /,
    values: ArrayLike | None = None,
    samples: int = SAMPLES,
    **fixed: object,
) -> BiasVariance:
    """Fits fresh samples of `recipe` with each value. Outliers are planted in training samples only."""
    check_count("samples", samples, least=2)
    chosen, given, tried = _plan(method, recipe, parameter, values, fixed)
    rng = np.random.default_rng([recipe.seed, 1])
    even = np.tile((np.arange(TEST_POINTS) + 0.5) * X_END / TEST_POINTS, (recipe.predictors, 1))
    x = rng.permuted(even, axis=1).T
    truth = recipe.truth(x)
    gaps, errors = np.empty((len(tried), TEST_POINTS)), np.empty((samples, len(tried)))
    bias, squares = np.zeros_like(gaps), np.zeros_like(gaps)
    reason = None
    for sample in tracked(range(samples)):
        data = Dataset(*recipe.draw(rng)[:2], copy=False)
        for number, value in enumerate(tracked(tried)):
            try:
                gaps[number] = chosen.fit(data, {**given, parameter: value}).predict(x) - truth
            except CannotFit as error:
                gaps[number], reason = np.nan, error
        errors[sample] = np.square(gaps - recipe.noise * rng.standard_normal(TEST_POINTS)).mean(axis=1)
        step = gaps - bias
        bias += step / (sample + 1)
        squares += step * (gaps - bias)
    if reason and np.isnan(bias).all():
        raise reason
    variance = squares.mean(axis=1) / (samples - 1)
    return BiasVariance(
        parameter=parameter,
        values=np.array(tried),
        # The mean of a finite number of fits still holds some of their variance.
        bias_squared=np.maximum(np.square(bias).mean(axis=1) - variance / samples, 0),
        variance=variance,
        noise=recipe.noise**2,
        test_error=errors.mean(axis=0),
        test_error_se=errors.std(axis=0, ddof=1) / samples**0.5,
    )


def bias_variance_refits(values: int = VALUES, samples: int = SAMPLES) -> int:
    """At most how many fits `bias_variance` would cost."""
    return values * samples


@uncounted()
def _plan(
    name: str, recipe: Recipe, varied: str, values: object, fixed: Given
) -> tuple[Method, Given, list[Number]]:
    """The default values are those worth trying on the recipe's own sample."""
    method, data = method_named(name), Dataset(*recipe.draw()[:2], copy=False)
    parameter = method.parameter(varied)
    given = others_than(parameter, fixed)
    method.check(data)
    return method, given, values_to_try(method, data, parameter, given, values, VALUES)
