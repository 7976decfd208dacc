"""Rows laid out so that many candidate fits can be tried on them at once, or one fit many times."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import EPSILON, Bools, Floats, Indices, blocks, sample_rows
from engine.dataset import LARGEST_VALUE, Dataset
from engine.errors import CannotFit
from engine.numerics.least_squares import TOO_FAR_APART, least_squares
from engine.numerics.linear import Basis, LinearModel
from engine.progress import checkpoint

SMALLEST_NOISE = 1e-155
LONGEST_TERMS = 1e12
# With more coefficients than this, it is quickest to sum the products for one fit at a time.
WIDE = 16


@dataclass(frozen=True, eq=False)
class Panel:
    """A fit is a vector with one entry for each row of `design`, and a stack of them is (fits, size)."""

    basis: Basis
    rows: Indices
    """Positions in the Dataset."""
    design: Floats
    """(size, rows): independent, well-conditioned combinations of the basis's columns."""
    target: Floats
    to_basis: Floats
    noise: float
    """Residuals up to this size may be nothing but rounding."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset, degree: int, most_rows: int, resistant: bool = True) -> "Panel":
        """All the rows, or an even sample of `most_rows`. Many coefficients call for more.

        A `resistant` method may ignore rows far out in x, so its digits are spent on the others.
        """
        basis = Basis.of(data, degree)
        picked = sample_rows(len(data), max(most_rows, 20 * basis.size))
        if isinstance(picked, slice):
            return cls._at(data, basis, np.arange(len(data)), resistant)
        if resistant or basis.size == 2:
            panel = cls._at(data, basis, picked, resistant)
            if panel.size == basis.size:
                return panel
        # A sample may miss the rows furthest out, or the few in which a predictor varies at all.
        extremes = [data.x.argmin(axis=0), data.x.argmax(axis=0)]
        return cls._at(data, basis, np.union1d(picked, extremes), resistant)

    @classmethod
    def _at(cls, data: Dataset, basis: Basis, rows: Indices, resistant: bool) -> "Panel":
        x, y = data.x[rows], data.y[rows]
        design, target = basis.design(x), y - basis.level
        noise = EPSILON * (16 * abs(basis.level) + 1024 * typical_size(target))
        if noise < SMALLEST_NOISE:
            raise CannotFit("The y values are too small to square: rescale their column.")
        if basis.size == 2 and (x != x[0]).any():
            return cls(basis, rows, design, target, np.eye(2), noise, ())
        weights = _leverage_limits(design) if resistant else np.ones(len(y))
        solution = least_squares(basis, x, y, weights)
        # Each combination has length 1. One whose terms are vastly longer is little but their rounding.
        terms = np.abs(solution.inverse_root.T) @ np.sqrt(np.square(design * np.sqrt(weights)).sum(axis=1))
        to_basis = solution.inverse_root[:, terms < LONGEST_TERMS]
        notes = replace(solution, rank=to_basis.shape[1]).notes
        return cls(basis, rows, to_basis.T @ design, target, to_basis, noise, notes)

    def __len__(self) -> int:
        return len(self.target)

    @property
    def size(self) -> int:
        """The number of coefficients that the rows settle, and so of rows in a minimal sample."""
        return len(self.design)

    @property
    def exactly(self) -> float:
        """A row this close to a fit lies on it, allowing for the rounding of the fit too."""
        return 64 * self.noise

    def thinned(self, most_rows: int) -> "Panel":
        """An even sample of the rows, on which a fit means the same."""
        kept = sample_rows(len(self), max(most_rows, 10 * self.size))
        return self if isinstance(kept, slice) else self._only(kept)

    def without_repeats(self) -> "Panel":
        """The rows, less those that repeat another's y."""
        firsts = np.sort(np.unique(self.target, return_index=True)[1])
        return self._only(firsts) if len(firsts) > self.size else self

    def whole(self, data: Dataset) -> "Panel":
        """Every row of the data, on which a fit means the same."""
        if len(self) == len(data):
            return self
        design = np.empty((self.size, len(data)))
        for block in blocks(len(data), self.basis.size):
            np.matmul(self.to_basis.T, self.basis.design(data.x[block]), out=design[:, block])
            if not np.abs(design[:, block]).max() < LARGEST_VALUE:
                raise CannotFit(TOO_FAR_APART)
        return replace(self, rows=np.arange(len(data)), design=design, target=data.y - self.basis.level)

    def model(self, fit: Floats) -> LinearModel:
        weights = self.to_basis @ fit
        # A flat fit through the median is all zeros, which refits only ever approach.
        if np.abs(weights).max() < self.noise / 16:
            weights[:] = 0
        return LinearModel(self.basis, weights)

    def residuals(self, fits: Floats) -> Floats:
        fitted = fits @ self.design
        return np.subtract(self.target, fitted, out=fitted)

    def distances(self, fits: Floats) -> Floats:
        residuals = self.residuals(fits)
        return np.abs(residuals, out=residuals)

    def through(self, samples: Indices) -> Floats:
        """The fit through each minimal sample, or NaN where the sample settles none."""
        matrices, targets = self.design.T[samples], self.target[samples]
        if self.size == 2:
            (a, b), (c, d) = matrices.transpose(1, 2, 0)
            first, second = targets.T
            determinants = a * d - b * c
            determinants[determinants == 0] = np.nan
            return (np.array([d * first - b * second, a * second - c * first]) / determinants).T
        singular = np.linalg.slogdet(matrices).sign == 0
        matrices[singular] = np.eye(self.size)
        fits = _solve(matrices, targets)
        # Rounding can hide a singular sample, but not the size of the terms that cancel in its fit.
        terms = np.vecdot(np.abs(matrices), np.abs(fits)[:, None, :]).max(axis=1)
        fits[singular | (terms > 1e12 * np.abs(targets).max(axis=1))] = np.nan
        return fits

    def correction(self, residuals: Floats, weights: Floats | Bools) -> Floats:
        """What to add to each fit to make it the weighted least-squares one."""
        return _solve(*self._sums(residuals, weights))

    def inverse_products(self, weights: Floats | Bools) -> Floats:
        """The inverse of XᵀWX."""
        return _solve(self._sums(self.target, weights)[0], np.eye(self.size))

    def least_squares(self) -> Floats:
        return self.correction(self.target, np.ones(len(self)))

    def on_fit(self, residuals: Floats) -> Bools:
        """The rows whose residual is only rounding, which grows with the size of y."""
        return np.abs(residuals) <= self.exactly + 1e-11 * np.abs(self.target)

    def _only(self, kept: Indices) -> "Panel":
        return replace(self, rows=self.rows[kept], design=self.design[:, kept], target=self.target[kept])

    def _sums(self, residuals: Floats, weights: Floats | Bools) -> tuple[Floats, Floats]:
        """XᵀWX and XᵀWr for each fit."""
        size, stack = self.size, weights.shape[:-1]
        products, pulls = np.zeros((*stack, size, size)), np.zeros((*stack, size))
        many = size <= WIDE and weights.size > size * len(self)
        for block in blocks(len(self), size * size if many else min(2 * size, 48)):
            design, part = self.design[:, block], weights[..., block]
            if many:
                products += (part @ (design * design[:, None]).reshape(size * size, -1).T).reshape(
                    products.shape
                )
            elif size > WIDE:
                products += _symmetric_products(design, part)
            else:
                products += (design * part[..., None, :]) @ design.T
            pulls += (part * residuals[..., block]) @ design.T
        # A touch of damping leaves a fit as it is in directions that the weighted rows do not settle.
        diagonal = np.einsum("...ii->...i", products)
        diagonal *= 1 + 1e-13
        diagonal += 1e-300
        return products, pulls


def typical_size(values: Floats) -> float:
    """About the median absolute value, yet never zero: then the least that is not, or else 1."""
    sizes = np.sort(np.abs(values[sample_rows(len(values), 1000)]))
    return float(sizes[(len(sizes) - 1) // 2] or sizes[sizes > 0].min(initial=sizes[-1] or 1.0))


def _symmetric_products(design: Floats, weights: Floats | Bools) -> Floats:
    """Each XᵀWX as the product of a matrix with itself, for which BLAS does half the work."""
    products = np.empty((*weights.shape[:-1], len(design), len(design)))
    picks = weights.dtype == bool
    rows = np.ascontiguousarray(design.T) if picks else design.T
    for fit in np.ndindex(weights.shape[:-1]):
        checkpoint()
        own = weights[fit]
        rooted = rows.take(np.flatnonzero(own), axis=0) if picks else rows * np.sqrt(own)[:, None]
        np.matmul(rooted.T, rooted, out=products[fit])
    return products


def _solve(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.linalg.solve(matrices, vectors[..., None])[..., 0], dtype=np.float64)


def _leverage_limits(design: Floats) -> Floats:
    """Weights under which no row, however far out in x, dominates a column."""
    sizes, quartile = np.abs(design), 3 * (design.shape[1] - 1) // 4
    typical = np.partition(sizes, quartile)[:, quartile]
    reach = sizes[typical > 0] / typical[typical > 0, None]
    return np.maximum(reach.max(axis=0) ** -2.0, 1e-300)
