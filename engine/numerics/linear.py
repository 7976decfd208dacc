"""Lines, planes and polynomials, held in centred and scaled terms so that they keep their digits."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from engine.arrays import Floats, blocks, frozen, sample_rows
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.model import Model

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True, eq=False)
class Basis:
    """The columns 1 (with an intercept), then t = (x - centre) / scale or its powers, to fit y - level."""

    centre: Floats
    scale: Floats
    level: float
    degree: int = 1
    intercept: bool = True

    @classmethod
    def of(cls, data: Dataset, degree: int = 1, intercept: bool = True) -> "Basis":
        """Centres on medians, which outliers cannot drag, and scales by powers of two, which is exact."""
        if degree > 1 and data.width > 1:
            raise CannotFit(f"A degree above 1 takes one predictor, not {data.width}: set degree to 1.")
        centre, scale, level = data.cached(("basis", intercept), lambda: _origin_and_scale(data, intercept))
        return cls(centre, scale, level, degree, intercept)

    @property
    def size(self) -> int:
        """The number of columns, counting the intercept's."""
        return self.intercept + len(self.centre) * self.degree

    def design(self, x: Floats) -> Floats:
        """The columns at `x` (m, d), one to a row: (size, m)."""
        design = np.empty((self.size, len(x)))
        design[: self.intercept] = 1
        self.fill(design[self.intercept :], x)
        return design

    def fill(self, terms: Floats, x: Floats, scaled: bool = True) -> None:
        """Writes all but the intercept's column into an array that the caller reuses."""
        t = terms[: len(self.centre)]
        np.subtract(x.T, self.centre[:, None], out=t)
        if scaled:
            t *= 1 / self.scale[:, None]
        for row in range(1, self.degree):
            np.multiply(terms[row - 1], t[0], out=terms[row])

    def expansion(self, exact: bool = False) -> Floats:
        """The matrix that turns weights of the columns into the intercept and coefficients of x.

        Its entries are Fractions if `exact`.
        """
        number = Fraction if exact else np.float64
        first = int(self.intercept)
        matrix = np.zeros((1 + self.size - first, self.size), dtype=object if exact else np.float64)
        matrix[0, :first] = 1
        for predictor, (centre, scale) in enumerate(zip(self.centre, self.scale, strict=True)):
            shift, stretch = -number(centre) / number(scale), 1 / number(scale)
            for power in range(1, self.degree + 1):
                for k in range(power + 1):
                    entry = math.comb(power, k) * shift ** (power - k) * stretch**k
                    matrix[k and predictor + k, first + predictor + power - 1] = entry
        return matrix


@dataclass(frozen=True, eq=False)
class LinearModel(Model):
    basis: Basis
    weights: Floats
    """One for each column of the basis."""

    def predict(self, x: Floats) -> Floats:
        predictions = np.empty(len(x))
        for block in blocks(len(x), self.basis.size + 1):
            self.predict_into(predictions[block], x[block])
        return predictions

    @np.errstate(over="ignore", invalid="ignore")
    def predict_into(self, out: Floats, x: Floats) -> Floats:
        """`predict` for one block, into an array that the caller reuses. Far out, it may overflow."""
        basis = self.basis
        slopes = self.weights[int(basis.intercept) :]
        if len(basis.centre) > 1:
            np.matmul(x - basis.centre, slopes / basis.scale, out=out)
        elif basis.degree == 1:
            np.subtract(x[:, 0], basis.centre[0], out=out)
            out *= slopes[0] / basis.scale[0]
        else:
            t = (x[:, 0] - basis.centre[0]) * (1 / basis.scale[0])
            np.multiply(t, slopes[-1], out=out)
            for slope in slopes[-2::-1]:
                out += slope
                out *= t
        out += basis.level + (self.weights[0] if basis.intercept else 0.0)
        return out

    def curve(self, low: float, high: float, points: int) -> tuple[Floats, Floats]:
        return super().curve(low, high, 2 if self.basis.degree == 1 else points)

    @property
    def equation(self) -> Floats:
        """The intercept, then the coefficients, in the data's own units."""
        with np.errstate(all="ignore"):
            equation = self.basis.expansion() @ self.weights
        equation[0] += self.basis.level
        return frozen(equation)

    @property
    def equation_scale(self) -> Floats:
        """For each entry of `equation`, the size of the numbers whose rounding errors it carries."""
        with np.errstate(all="ignore"):
            reach = max(np.abs(self.weights).max(), abs(self.basis.level))
            return np.abs(self.basis.expansion()).sum(axis=1) * reach


def term_names(x_names: tuple[str, ...], degree: int) -> list[str]:
    """The names of the coefficients: the predictors', or x, x², ... for a polynomial."""
    return [*x_names, *(x_names[0] + str(power).translate(SUPERSCRIPTS) for power in range(2, degree + 1))]


def _origin_and_scale(data: Dataset, intercept: bool) -> tuple[Floats, Floats, float]:
    rows = sample_rows(len(data), 255)
    x, y = np.sort(data.x[rows], axis=0), np.sort(data.y[rows])
    below, above = (len(y) - 1) // 2, len(y) // 2
    centre = (x[below] + x[above]) / 2 if intercept else np.zeros(data.width)
    reach = np.maximum(x[-1] - centre, centre - x[0])
    if not reach.all():
        reach = np.abs(data.x - centre).max(axis=0)
    scale = np.ldexp(1.0, np.frexp(reach)[1].clip(-1000, None))
    return frozen(centre), frozen(scale), float(y[below] + y[above]) / 2 if intercept else 0.0
