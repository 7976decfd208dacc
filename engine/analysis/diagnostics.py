"""What the residuals of any fit say about each row."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.scores import robust_scale, rounding_noise
from engine.arrays import Floats, Indices, blocks
from engine.numerics.inference import Inference
from engine.numerics.least_squares import least_squares
from engine.numerics.linear import Basis, LinearModel
from engine.progress import checkpoint
from engine.result import Fit

FULL_LEVERAGE = 1 - 1e-10


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """Each array is finite and has one entry a row, in the Dataset's order."""

    fitted: Floats
    residuals: Floats
    standardised: Floats
    """residual / (scale · √(1 − leverage))"""
    quantiles: Floats
    """The normal quantile of each row's rank. Against `standardised`, it makes the Q-Q plot."""
    leverage: Floats
    cooks_distance: Floats
    scale: float
    rank: int
    """The number of independent coefficients, which the leverages add up to."""
    notes: tuple[str, ...]

    def cook_contour(self, distance: float, leverage: Floats) -> Floats:
        """The size of standardised residual that has this Cook's distance, at each leverage above 0."""
        return np.sqrt(distance * self.rank * (1 - leverage) / leverage)


def diagnose(fit: Fit) -> Diagnostics:
    """For least squares, R's `rstandard`, `hatvalues` and `cooks.distance`.

    Any other fit has its own residuals and their robust scale, and the leverage of least squares.
    """
    residuals, inference = fit.residuals, fit.inference or _least_squares_like(fit)
    leverage = np.minimum(inference.leverage(fit.data.x), 1)
    scale, free = _scale(fit), leverage < FULL_LEVERAGE
    room = np.where(free, 1 - leverage, np.inf)
    standardised = residuals / (scale * np.sqrt(room)) if scale else np.zeros(len(residuals))
    checkpoint()
    notes = []
    if not fit.inference:
        notes.append("Leverage is that of least squares, so Cook's distance shows a row's pull on that fit.")
    if not scale:
        notes.append("The fit passes through every point, so no residual stands out.")
    elif not free.all():
        notes.append("A row with leverage 1 settles a coefficient alone: its Cook's distance is shown as 0.")
    return Diagnostics(
        fitted=fit.fitted,
        residuals=residuals,
        standardised=standardised,
        quantiles=_normal_quantiles(np.argsort(standardised)),
        leverage=leverage,
        cooks_distance=standardised**2 * leverage / (max(inference.rank, 1) * room),
        scale=scale,
        rank=inference.rank,
        notes=tuple(notes),
    )


def _least_squares_like(fit: Fit) -> Inference:
    data, basis = fit.data, Basis.of(fit.data)
    if isinstance(fit.model, LinearModel):
        basis = Basis.of(data, fit.model.basis.degree, fit.model.basis.intercept)
    return Inference(data, least_squares(basis, data.x, data.y))


def _scale(fit: Fit) -> float:
    """0 for an exact fit. If most residuals are zero, the rest are measured against the RMSE."""
    noise = rounding_noise(fit)
    if fit.rmse <= noise:
        return 0.0
    if fit.inference:
        return fit.inference.residual_sd or 0.0
    scale = robust_scale(fit)
    return scale if scale > noise else fit.rmse


def _normal_quantiles(order: Indices) -> Floats:
    """At the plotting positions of R's `qqnorm`."""
    from scipy.special import ndtri

    count = len(order)
    offset = 3 / 8 if count <= 10 else 1 / 2
    quantiles = np.empty(count)
    for block in blocks(count):
        ranks = np.arange(block.start, block.stop) + 1
        quantiles[order[block]] = ndtri((ranks - offset) / (count + 1 - 2 * offset))
    return quantiles
