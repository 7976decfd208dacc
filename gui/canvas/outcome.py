"""One method's fit, or the reason that it has none, with its words for the legend."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

import engine
from engine import CannotFit, Dataset, Fit, describe
from engine.analysis.scores import rmse_beyond_rounding
from engine.numerics.linear import LinearModel
from engine.numerics.medians import median
from engine.parameters import Settings

# Beyond this, finding the median residual would slow a drag. The Results panel has the median at any size.
MOST_ROWS_FOR_MEDIAN = 20_000


@dataclass(frozen=True, eq=False)
class Outcome:
    method: str
    data: Dataset
    given: Settings
    fit: Fit | None
    summary: str
    """The equation or setting, or why there is no fit."""
    scores: Mapping[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    brief: str = ""
    """A shorter summary, for a narrow legend."""
    fault: Exception | None = None
    """An error that nobody foresaw. It is kept here so that the other methods are still drawn."""

    @classmethod
    def of(cls, method: str, data: Dataset, given: Settings) -> "Outcome":
        started = time.thread_time()
        try:
            fit = engine.fit(method, data, **given)
            summary, brief, scores = _summary(fit, brief=False), _summary(fit, brief=True), _scores(fit)
            return cls(method, data, given, fit, summary, scores, time.thread_time() - started, brief)
        except CannotFit as reason:
            return cls(method, data, given, None, str(reason))
        except Exception as fault:
            return cls(method, data, given, None, "This fit went wrong.", fault=fault)

    def slider_ranges(self) -> dict[str, tuple[float, float]]:
        """Some take a pass over the rows, so they too are found on the worker."""
        method = engine.METHODS[self.method]
        numeric = [each for each in method.parameters if each.kind in (int, float) and len(self.data)]
        try:
            return {each.name: each.range_for(self.data, method.settings(self.given)) for each in numeric}
        except CannotFit:
            return {each.name: (each.least, each.most) for each in numeric if each.span is None}

    def answers(self, data: Dataset, given: Settings) -> bool:
        return self.data is data and self.given == given


def _summary(fit: Fit, brief: bool) -> str:
    terms = fit.penalised_terms
    if terms and isinstance(fit.model, LinearModel) and fit.model.basis.degree > 1:
        shape = describe.sum_of_terms(np.array([0, *terms.values()]), list(terms), 3)
        return f"{sum(map(bool, terms.values()))} of {len(terms)} terms: {shape}"
    return describe.equation(fit, brief=brief) or describe.settings(fit)


def _scores(fit: Fit) -> dict[str, str]:
    error = rmse_beyond_rounding(fit)
    scores = {"rmse": f"RMSE {describe.number(error, 3)}"}
    if fit.r_squared is not None:
        scores["r_squared"] = f"R² {describe.share(fit.r_squared)}"
    if fit.inliers is not None:
        scores["inliers"] = f"{np.count_nonzero(fit.inliers):,} of {len(fit.data):,} inliers"
    if len(fit.data) <= MOST_ROWS_FOR_MEDIAN:
        gap = median(np.abs(fit.residuals))
        scores["median"] = f"median gap {describe.number(gap * (gap > 1e-10 * error > 0), 3)}"
    return scores
