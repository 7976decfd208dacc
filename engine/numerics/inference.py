"""What classical theory adds to a least-squares fit: standard errors, bands and leverage."""

import numpy as np

from engine.arrays import Floats, blocks
from engine.dataset import Dataset
from engine.numerics.least_squares import Solution
from engine.numerics.refinement import refined_equation


class Inference:
    """Each figure is worked out when it is asked for. One that needs spare rows is None without them."""

    def __init__(self, data: Dataset, solution: Solution) -> None:
        self._data = data
        self._solution = solution
        self._basis = solution.model.basis
        self._equation: Floats | None = None
        self.degrees_of_freedom = len(data) - solution.rank

    @property
    def equation(self) -> Floats:
        """The intercept, then the coefficients, to the last digit."""
        if self._equation is None:
            self._equation = refined_equation(self._data, self._solution)
        return self._equation

    @property
    def residual_sd(self) -> float | None:
        return (self._solution.rss / self.degrees_of_freedom) ** 0.5 if self.degrees_of_freedom > 0 else None

    @property
    def standard_errors(self) -> Floats | None:
        if self.residual_sd is None:
            return None
        with np.errstate(all="ignore"):
            spread = self._basis.expansion() @ self._solution.inverse_root
            errors = self.residual_sd * np.hypot.reduce(spread, axis=1, initial=0.0)
        return errors if self._basis.intercept else errors[1:]

    def t_tests(self) -> tuple[Floats, Floats] | None:
        """t and the two-sided p beside each standard error. NaN where that error is zero."""
        from scipy.special import stdtr

        errors = self.standard_errors
        if errors is None:
            return None
        t = self.equation[-len(errors) :] / np.where(errors > 0, errors, np.nan)
        return t, 2 * stdtr(self.degrees_of_freedom, -np.abs(t))

    def leverage(self, x: Floats) -> Floats:
        """xᵀ (XᵀX)⁻¹ x for each row of `x` (m, d): at the data's own rows, the hat values."""
        leverage = np.empty(len(x))
        for block in blocks(len(x), 2 * self._basis.size):
            whitened = self._solution.inverse_root.T @ self._basis.design(x[block])
            leverage[block] = np.einsum("ij,ij->j", whitened, whitened)
        return leverage

    @property
    def rank(self) -> int:
        return self._solution.rank

    def half_widths(self, x: Floats, level: float = 0.95) -> tuple[Floats, Floats] | None:
        """Half the width of the confidence band, and of the prediction band, at each row of `x`."""
        from scipy.special import stdtrit

        if self.residual_sd is None:
            return None
        reach = self.residual_sd * stdtrit(self.degrees_of_freedom, (1 + level) / 2)
        leverage = self.leverage(x)
        return reach * np.sqrt(leverage), reach * np.sqrt(1 + leverage)
