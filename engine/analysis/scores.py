"""The figures by which fits are compared side by side."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.refitting import squared_error
from engine.arrays import EPSILON, Bools, sample_rows
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.numerics.linear import LinearModel
from engine.numerics.medians import median, median_scale
from engine.result import Fit

CUTOFF = 3.0
OUTLIER_RULE = (
    "A method with inliers calls every other row an outlier. For the rest, an outlier lies more than "
    f"{CUTOFF:g} robust standard deviations from the fit."
)


@dataclass(frozen=True)
class Scores:
    """A figure that does not apply is None. An error that is only rounding noise is 0."""

    rmse: float
    median_error: float
    r_squared: float | None
    inliers: int | None
    test_rmse: float | None
    caught: int | None
    """Planted outliers that the fit calls outliers."""
    missed: int | None
    false_alarms: int | None
    """Other rows that it calls outliers."""


def score(fit: Fit, held_out: Dataset | None = None, planted: Bools | None = None) -> Scores:
    """`planted` has one bool for each row of `fit.data`."""
    noise = rounding_noise(fit)
    test_rmse = caught = missed = false_alarms = None
    if held_out is not None and len(held_out):
        test_rmse = _above(noise, (squared_error(fit, held_out.x, held_out.y) / len(held_out)) ** 0.5)
    if planted is not None:
        planted = np.asarray(planted, dtype=bool)
        if planted.shape != fit.data.y.shape:
            raise CannotFit(f"planted needs one true or false for each of the {len(fit.data):,} rows.")
        flagged = outliers(fit)
        caught = int(np.count_nonzero(flagged & planted))
        missed, false_alarms = (int(np.count_nonzero(rows)) - caught for rows in (planted, flagged))
    return Scores(
        rmse=rmse_beyond_rounding(fit),
        median_error=_above(noise, median(np.abs(fit.residuals))),
        r_squared=fit.r_squared,
        inliers=None if fit.inliers is None else int(np.count_nonzero(fit.inliers)),
        test_rmse=test_rmse,
        caught=caught,
        missed=missed,
        false_alarms=false_alarms,
    )


def outliers(fit: Fit) -> Bools:
    """The rows that a fit treats as outliers, by `OUTLIER_RULE`."""
    if fit.inliers is not None:
        return ~fit.inliers
    return np.abs(fit.residuals) > max(CUTOFF * robust_scale(fit), rounding_noise(fit))


def robust_scale(fit: Fit) -> float:
    """median |residual| / 0.6745, widened for few rows, which a fit hugs more than the truth does."""
    spare = len(fit.data) - (fit.model.basis.size if isinstance(fit.model, LinearModel) else 1)
    return median_scale(np.abs(fit.residuals)) * (1 + 5 / max(spare, 1))


def rmse_beyond_rounding(fit: Fit) -> float:
    """The RMSE, or zero where it is only rounding noise."""
    tiny = fit.rmse <= 1e-9 * (abs(fit.data.y_mean) + fit.data.y_spread)
    return 0.0 if tiny and fit.rmse <= 8 * rounding_noise(fit) else fit.rmse


def rounding_noise(fit: Fit) -> float:
    """A residual up to this size may be nothing but rounding. A few wild values do not raise it."""
    fitted = fit.fitted[sample_rows(len(fit.data), 255)]
    centre = np.median(fitted)
    size = abs(centre) + 64 * np.quantile(np.abs(fitted - centre), 0.75, method="higher")
    if isinstance(fit.model, LinearModel) and fit.model.basis.degree == 1:
        # A distant origin rounds x, and the slope passes that on.
        size += np.abs(fit.model.equation[1:] * fit.model.basis.centre).sum() / 4
    return float(4 * EPSILON * size)


def _above(noise: float, error: float) -> float:
    return 0.0 if error <= noise else error
