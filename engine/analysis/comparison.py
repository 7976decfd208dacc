"""Several fits side by side, as a table of figures."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.analysis.scores import score
from engine.arrays import Bools, Floats
from engine.dataset import Dataset
from engine.describe import without_rounding_noise
from engine.methods import METHODS
from engine.numerics.linear import LinearModel, term_names
from engine.progress import tracked
from engine.result import Fit

Figure = int | float | None

SCORES = {
    "rmse": "RMSE",
    "test_rmse": "Test RMSE",
    "median_error": "Median |error|",
    "r_squared": "R²",
    "inliers": "Inliers",
    "caught": "Caught",
    "missed": "Missed",
    "false_alarms": "False alarms",
}


@dataclass(frozen=True)
class Line:
    title: str
    figures: list[Figure]
    method: str | None = None
    """None on the lines of standard errors, t and p, which follow their method's."""


@dataclass(frozen=True, eq=False)
class Comparison:
    heading: list[str]
    """The names of the figures. A score that no fit has is left out."""
    lines: list[Line]
    effects: dict[str, Floats]
    """With several predictors: each method's change in y for one standard deviation of each."""


def compare(
    fits: Mapping[str, Fit], held_out: Dataset | None = None, planted: Bools | None = None
) -> Comparison:
    """The fits are of one Dataset, and `planted` has one bool for each of its rows."""
    scores = {name: score(fits[name], held_out, planted) for name in tracked(fits)}
    shown = [key for key in SCORES if any(getattr(each, key) is not None for each in scores.values())]
    models = {name: fit.model for name, fit in fits.items() if isinstance(fit.model, LinearModel)}
    data = next(iter(fits.values())).data
    degree = max((model.basis.degree for model in models.values()), default=0)
    names = tuple(
        f"({name}, in seconds since 1970)" if name in data.time_names else name for name in data.x_names
    )
    terms = ["Intercept", *term_names(names, degree)] if models else []
    lines = []
    # A fit with lines of tests goes last, so that the methods stay next to each other.
    for name, fit in sorted(fits.items(), key=lambda item: item[1].inference is not None):
        figures: list[Figure] = [getattr(scores[name], key) for key in shown]
        if "r_squared" in shown and fit.r_squared is not None:
            figures[shown.index("r_squared")] = round(fit.r_squared, 14) + 0.0
        if name in models:
            exact = np.append(fit.intercept or 0, fit.coefficients if fit.coefficients is not None else [])
            figures += np.where(without_rounding_noise(models[name]) == 0, 0, exact).tolist()
        lines.append(Line(METHODS[name].title, figures, name))
        tests = fit.inference.t_tests() if fit.inference and scores[name].rmse else None
        if tests and fit.standard_errors is not None:
            blanks: list[Figure] = [None] * (len(figures) - len(fit.standard_errors))
            for title, values in zip(
                ("standard error", "t", "p"), (fit.standard_errors, *tests), strict=True
            ):
                lines.append(
                    Line(title, blanks + [value if np.isfinite(value) else None for value in values.tolist()])
                )
    effects = {name: model.equation[1:] * data.x_spread for name, model in models.items() if data.width > 1}
    return Comparison([SCORES[key] for key in shown] + terms, lines, effects)
