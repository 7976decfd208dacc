"""The result of a fit: the same contract for every method."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats, blocks, frozen
from engine.dataset import Dataset, as_numbers
from engine.errors import CannotFit
from engine.model import Model
from engine.numerics.linear import LinearModel
from engine.parameters import Settings
from engine.parts import Neighbourhood, Trace

if TYPE_CHECKING:
    from engine.numerics.inference import Inference

Derived = TypeVar("Derived")


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """A part that a method lacks is None. Arrays with one entry a row follow `data`'s order."""

    data: Dataset
    model: Model
    method: str = ""
    parameters: Settings = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    inliers: Bools | None = None
    threshold: float | None = None
    """The inliers are the rows within this vertical distance of the fit."""
    weights: Floats | None = None
    """Robustness weights, from 0 to 1."""
    neighbourhood: Neighbourhood | None = None
    trace: Trace | None = None
    inference: "Inference | None" = None
    penalised_terms: dict[str, float] | None = None
    """The coefficients as the penalty sees them, by the name of their term."""
    known_rss: float | None = None
    """Set by a method that has the RSS already, to save a pass over the rows."""
    _derived: dict[str, object] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for part in (self.inliers, self.weights):
            if part is not None:
                frozen(part)

    def __repr__(self) -> str:
        return f"<Fit: {self.method} of {self.data!r}>"

    def predict(self, x: ArrayLike) -> Floats:
        """Predictions for `x`, (m,) or (m, d). A row that is not finite gives NaN."""
        rows = self._as_rows(x)
        if np.isfinite(rows).all():
            return self.model.predict(rows) if len(rows) else np.empty(0)
        finite = np.isfinite(rows).all(axis=1)
        predictions = np.full(len(rows), np.nan)
        predictions[finite] = self.predict(rows[finite])
        return predictions

    @property
    def intercept(self) -> float | None:
        return None if self._equation is None else float(self._equation[0])

    @property
    def coefficients(self) -> Floats | None:
        """In the data's own units: of each predictor, or of x, x², ... for a polynomial."""
        return None if self._equation is None else self._equation[1:]

    @property
    def standard_errors(self) -> Floats | None:
        """The intercept's first, if there is one."""
        return self.inference.standard_errors if self.inference else None

    @property
    def weights_at(self) -> Callable[[ArrayLike], Floats] | None:
        """A function from one query to each row's weight in the prediction there."""
        return self._weights_at if self.neighbourhood else None

    @property
    def fitted(self) -> Floats:
        return self._once("fitted", lambda: frozen(self.model.predict(self.data.x)))

    @property
    def residuals(self) -> Floats:
        return self.data.y - self.fitted

    @property
    def rss(self) -> float:
        return self._once("rss", self._sum_squared_residuals) if self.known_rss is None else self.known_rss

    @property
    def rmse(self) -> float:
        return float(np.sqrt(self.rss / len(self.data)))

    @property
    def r_squared(self) -> float | None:
        """None for a constant y. Measured from zero, not the mean, for a line held to the origin."""
        total = self.data.y_spread**2
        if isinstance(self.model, LinearModel) and not self.model.basis.intercept:
            total += self.data.y_mean**2
        return 1 - self.rss / len(self.data) / total if total > 0 else None

    @property
    def _equation(self) -> Floats | None:
        if self.inference:
            return self.inference.equation
        return self.model.equation if isinstance(self.model, LinearModel) else None

    def _sum_squared_residuals(self) -> float:
        fitted, y = self.fitted, self.data.y
        gaps = (y[block] - fitted[block] for block in blocks(len(y)))
        return float(sum(np.einsum("i,i", gap, gap) for gap in gaps))

    def _weights_at(self, x: ArrayLike) -> Floats:
        rows = self._as_rows(x)
        if self.neighbourhood is None or len(rows) != 1 or not np.isfinite(rows).all():
            raise CannotFit("weights_at takes one query: a finite value for each predictor.")
        return self.neighbourhood.weights_at(rows[0])

    def _as_rows(self, x: ArrayLike) -> Floats:
        rows, width = np.atleast_1d(as_numbers(x, "x")), self.data.width
        if rows.ndim == 1:
            rows = rows[:, None] if width == 1 else rows[None, :]
        if rows.ndim != 2 or rows.shape[1] != width:
            raise CannotFit(
                f"Each row needs {width} value(s), one for each of: {', '.join(self.data.x_names)}."
            )
        return rows

    def _once(self, key: str, derive: Callable[[], Derived]) -> Derived:
        # Not `cached_property`: before Python 3.12 its one lock would make every thread wait for a slow fit.
        if key not in self._derived:
            self._derived[key] = derive()
        return self._derived[key]  # type: ignore[return-value]
