"""Weighted least-squares planes around queries, for several predictors."""

import numpy as np

from engine.arrays import EPSILON, Floats, blocks
from engine.model import Model
from engine.numerics.kernels import Gaussian, Kernel
from engine.numerics.space import Space, squared_distances
from engine.parts import Neighbourhood
from engine.progress import checkpoint, tracked

WEIGHTS_AT_ONCE = 262_144
# Each batch reads the whole table of products, so on many rows it pays to let the weights outgrow the cache.
SHARING_QUERIES = 64
LARGEST_TABLE = 2**24
# The rounding of a sum of products, as a share of its size.
ROUNDING = 8 * EPSILON
TOLERANCE = 1e-7


class Planes:
    """The rows, ready to be fitted under any weights."""

    def __init__(self, space: Space, y: Floats, intercept: bool) -> None:
        self.space, self._intercept = space, intercept
        self._level = float(np.median(y)) if intercept else 0.0
        self._y = y - self._level
        self._y_scale = float(np.abs(self._y).mean())
        self._columns = np.column_stack([self._terms(space.points), self._y])
        self._pairs = np.triu_indices(self._columns.shape[1])
        self._table: Floats | None = None
        if len(y) * len(self._pairs[0]) <= LARGEST_TABLE:
            self._table = np.empty((len(y), len(self._pairs[0])))
            for rows in blocks(*self._table.shape):
                self._table[rows] = self._products(rows)

    def heights(self, queries: Floats, weights: Floats) -> Floats:
        """The height at each placed query (m, d) of the plane under its weights (m, n)."""
        terms = self._terms(queries)
        with np.errstate(all="ignore"):
            heights, errors = self._from_sums(terms, weights)
            for query in np.flatnonzero(~(errors <= TOLERANCE * self._y_scale)):
                checkpoint()
                heights[query] = self._from_rows(terms[query], weights[query])
        return heights + self._level

    def _terms(self, points: Floats) -> Floats:
        if self._intercept:
            return np.column_stack([np.ones(len(points)), points])
        return points + self.space.centre / self.space.scale

    def _products(self, rows: slice) -> Floats:
        return self._columns[rows, self._pairs[0]] * self._columns[rows, self._pairs[1]]

    def _from_sums(self, terms: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The heights from the normal equations, and how far rounding may have moved each."""
        size = terms.shape[1]
        if self._table is None:
            parts = blocks(len(self._y), len(self._pairs[0]))
            sums = sum(weights[:, rows] @ self._products(rows) for rows in parts)
        else:
            sums = weights @ self._table
        gram = np.empty((len(terms), size + 1, size + 1))
        gram[:, *self._pairs] = gram[:, *self._pairs[::-1]] = sums
        lengths = np.sqrt(gram.diagonal(axis1=1, axis2=2)[:, :size]).clip(1e-150)
        matrix = gram[:, :size, :size] / lengths[:, None] / lengths[..., None]
        sides = np.stack([gram[:, :size, size], terms], axis=2) / lengths[..., None]
        ridge = ROUNDING * size
        solved = np.linalg.solve(matrix + ridge * np.eye(size), sides)
        steepness, leverage = np.linalg.norm(solved, axis=1).T
        errors = ridge * leverage * (steepness + np.sqrt(gram[:, size, size]) + self._y_scale)
        return np.vecdot(solved[..., 0], sides[..., 1]), errors

    def _from_rows(self, terms: Floats, weights: Floats) -> float:
        """Slower, but loses half as many digits. The plane is level in any direction left unsettled."""
        rows = np.flatnonzero(weights > EPSILON**2)
        columns, weights = self._columns[rows], weights[rows]
        middle = np.zeros(columns.shape[1])
        if self._intercept:
            heaviest = columns[weights.argmax()].copy()
            columns -= heaviest
            middle = weights @ columns / weights.sum()
            columns -= middle
            middle += heaviest
        columns *= np.sqrt(weights)[:, None]
        slopes = np.linalg.lstsq(columns[:, :-1], columns[:, -1], rcond=1e-13)[0]
        return float(middle[-1] + (terms - middle[:-1]) @ slopes)


class LocalPlanes(Model, Neighbourhood):
    def __init__(self, planes: Planes, kernel: Kernel, bandwidth: float) -> None:
        self._planes, self._space = planes, planes.space
        self._kernel, self._bandwidth = kernel, bandwidth
        points = planes.space.points
        self._with_lengths = np.vstack([points.T, np.vecdot(points, points)])
        self._longest = self._with_lengths[-1].max()

    def predict(self, x: Floats) -> Floats:
        rows = len(self._space.points)
        size = max(1, WEIGHTS_AT_ONCE // rows, min(SHARING_QUERIES, 12 * WEIGHTS_AT_ONCE // rows))
        heights = np.empty(len(x))
        for start in tracked(range(0, len(x), size)):
            queries = self._space.place(x[start : start + size])
            heights[start : start + size] = self._planes.heights(queries, self._weights(queries))
        return heights

    def weights_at(self, query: Floats) -> Floats:
        return self._weights(self._space.place(query[None]))[0]

    def _weights(self, queries: Floats) -> Floats:
        factor = min(max(self._bandwidth, 1e-150), 1e150) ** -2
        lengths = np.vecdot(queries, queries)
        with np.errstate(over="ignore"):
            if isinstance(self._kernel, Gaussian) and max(lengths.max(), self._longest) * factor < 1e5:
                # A matrix product is much quicker, and its rounding is far below the bandwidth.
                terms = np.column_stack([-2 * queries, np.ones(len(queries))]) * factor
                return self._kernel.relative(terms @ self._with_lengths)
            squares = squared_distances(queries, self._space.points)
            squares *= factor
        return self._kernel.relative(np.minimum(squares, 1e300, out=squares))
