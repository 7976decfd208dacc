"""The one weighted least-squares solver.

Any number of rows is first reduced to a small triangle R, with RᵀR = [X y]ᵀ W [X y]. Whatever depends
only on sums of squares can then be worked out from R.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import EPSILON, Bools, Floats, blocks
from engine.errors import CannotFit
from engine.numerics.linear import Basis, LinearModel

# Sums of products lose as many digits as their condition number has. Past this, QR takes over.
WORST_GRAM_CONDITION = 1e6
# BLAS's general product beats its symmetric one up to about this many columns.
NARROW = 12
# Wide blocks still need this many rows for BLAS to reach its speed.
WIDEST_BLOCK = 48

FLAT_NOTE = "x does not vary, so the fit is flat."
TOO_FAR_APART = "The x values lie too far apart for this fit: lower the degree or use log x."


@dataclass(frozen=True, eq=False)
class Solution:
    model: LinearModel
    rank: int
    """The number of independent columns, counting the intercept's."""
    rss: float
    """Weighted, if the rows were."""
    inverse_root: Floats
    """F (size, rank), with F Fᵀ a generalised inverse of XᵀWX."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What to tell the user if the data do not settle every coefficient."""
        basis = self.model.basis
        if self.rank == basis.size:
            return ()
        if self.rank <= basis.intercept:
            return (FLAT_NOTE,)
        if basis.degree > 1:
            return (
                f"The x values settle only {self.rank} of the {basis.size} coefficients, so many curves fit "
                "equally well. This one has the smallest coefficients.",
            )
        return (
            f"The predictors are dependent: the rows settle only {self.rank} of the {basis.size} "
            "coefficients. Of the equally good fits, this one has the smallest coefficients.",
        )


def least_squares(basis: Basis, x: Floats, y: Floats, weights: Floats | Bools | None = None) -> Solution:
    """Minimises sum(weights * residuals²). Some weight must be positive."""
    return solve(basis, triangle(basis, x, y, weights), len(y))


def triangle(basis: Basis, x: Floats, y: Floats, weights: Floats | Bools | None = None) -> Floats:
    """The upper triangle R, (size + 1, size + 1). Its last column is y's."""
    size = basis.size + 1
    with np.errstate(over="ignore", invalid="ignore"):
        root = cholesky_if_safe(gram(basis, x, y, weights)) if len(y) > 100 else None
        if root is None:
            root = np.zeros((size, size))
            for block, columns in _column_blocks(basis, x, y):
                weighted = columns if weights is None else columns * np.sqrt(weights[block], dtype=float)
                root = stacked_triangle(root, weighted.T)
        if not np.isfinite(np.square(root).sum()):
            raise CannotFit(TOO_FAR_APART)
    return root


def stacked_triangle(*parts: Floats) -> Floats:
    """One triangle for all the rows of `parts`, which may be triangles themselves."""
    return np.asarray(np.linalg.qr(np.hstack([part.T for part in parts]).T, mode="r"))


def gram(basis: Basis, x: Floats, y: Floats, weights: Floats | Bools | None = None) -> Floats:
    """[X y]ᵀ W [X y], in one blocked pass."""
    size = basis.size + 1
    total = np.zeros((size, size))
    # Scales are powers of two, so they can be applied to the sums instead, unless those might underflow.
    scaled = basis.degree > 1 or basis.scale.min() < 1e-20
    for block, columns in _column_blocks(basis, x, y, scaled):
        if weights is not None:
            total += (columns * weights[block]) @ columns.T
        elif size > NARROW:
            total += columns @ columns.T
        else:
            # Leaving out one row hides the symmetry from numpy.
            total[1:] += columns[1:] @ columns.T
            total[0, 0] += columns.shape[1] if basis.intercept else np.square(columns[0]).sum()
    total[0, 1:] = total[1:, 0]
    if not scaled:
        total[basis.intercept : -1] /= basis.scale[:, None]
        total[:, basis.intercept : -1] /= basis.scale
    return total


def cholesky_if_safe(products: Floats) -> Floats | None:
    """The triangle of a Gram matrix, or None if forming that matrix has cost too many digits."""
    lengths = np.sqrt(np.diag(products))
    if not (np.isfinite(products).all() and (lengths > 1e-140).all()):
        return None
    correlations = products / lengths / lengths[:, None]
    eigenvalues = np.linalg.eigvalsh(correlations)
    if eigenvalues[0] * WORST_GRAM_CONDITION < eigenvalues[-1]:
        return None
    return np.linalg.cholesky(correlations, upper=True) * lengths


def solve(basis: Basis, root: Floats, rows: int = 1) -> Solution:
    """The least-squares fit that a triangle stands for. Dependent columns get the minimum-norm answer."""
    first = int(basis.intercept)
    # Below its first row, the triangle is that of the columns with their means taken out.
    terms, target = root[first:-1, first:-1], root[first:-1, -1]
    lengths = np.linalg.norm(root[:, first:-1], axis=0)
    varies = lengths > 0
    lengths[~varies] = 1
    left, singular, right = np.linalg.svd(terms / lengths)
    # A direction is dependent if the rounding of the data, or of summing `rows` rows, could account for it.
    noise = np.full(len(lengths), math.sqrt(rows))
    if basis.intercept and len(basis.centre) > 1:
        noise += varies * np.abs(basis.centre * root[0, 0]) / basis.scale / lengths
    kept = singular > 16 * EPSILON * (np.abs(right) @ noise)

    inverse = right[kept].T / singular[kept] / lengths[:, None]
    if not kept.all() and basis.degree == 1:
        inverse = _shortest_in_data_units(inverse, right[~kept], lengths, basis.scale)
    inverse[~varies] = 0
    reachable = left.T @ target
    weights = inverse @ reachable[kept]
    rss = float(root[-1, -1] ** 2 + np.square(reachable[~kept]).sum())

    inverse_root = np.zeros((basis.size, first + inverse.shape[1]))
    inverse_root[first:, first:] = inverse
    if basis.intercept:
        means = root[0] / root[0, 0]
        weights = np.concatenate([[means[-1] - means[1:-1] @ weights], weights])
        inverse_root[0] = np.concatenate([[1 / root[0, 0]], -means[1:-1] @ inverse])
    return Solution(LinearModel(basis, weights), inverse_root.shape[1], rss, inverse_root)


def _shortest_in_data_units(solutions: Floats, free: Floats, lengths: Floats, scale: Floats) -> Floats:
    """Moves each column of `solutions` along the `free` directions, which change no fitted value."""
    # Rounding dust on unrelated predictors would be magnified by a difference in units.
    directions = (np.where(np.abs(free) > 1e-11, free, 0) / lengths / scale).T
    directions /= np.abs(directions).max(axis=0)
    steps = np.linalg.lstsq(directions, solutions / scale[:, None])[0]
    return solutions - directions @ steps * scale[:, None]


def _column_blocks(basis: Basis, x: Floats, y: Floats, scaled: bool = True) -> Iterator[tuple[slice, Floats]]:
    """Blocks of [X y]ᵀ. Each overwrites the one before."""
    buffer = None
    for block in blocks(len(y), min(basis.size + 1, WIDEST_BLOCK)):
        if buffer is None:
            buffer = np.empty((basis.size + 1, block.stop))
            buffer[: basis.intercept] = 1
        columns = buffer[:, : block.stop - block.start]
        basis.fill(columns[basis.intercept : -1], x[block], scaled)
        np.subtract(y[block], basis.level, out=columns[-1])
        yield block, columns
