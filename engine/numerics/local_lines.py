"""Weighted least-squares lines around queries, for one predictor."""

from typing import NamedTuple

import numpy as np

from engine.arrays import EPSILON, Floats, blocks
from engine.model import Model
from engine.numerics.gaussian_series import series_sums
from engine.numerics.interpolation import Grain, interpolated
from engine.numerics.kernels import GAUSSIAN, TRICUBE, Compact, Kernel, Windows, nearest_row
from engine.numerics.nearest_steps import nearest_means, nearest_shares
from engine.numerics.running_sums import running_sums
from engine.numerics.sorted_rows import SortedRows
from engine.numerics.summary_tree import SummaryTree
from engine.numerics.window_sums import Points, direct_sums
from engine.parts import Neighbourhood
from engine.progress import tracked

# The kernels that are smooth enough for their curves to be interpolated.
GRAINS = {GAUSSIAN: Grain(1.5, 13, 400), TRICUBE: Grain(0.06, 9, 300)}
FEW_QUERIES = 2_000
QUERIES_AT_ONCE = 262_144
# Up to these many rows, in one window or in all together, adding them one by one is the quickest way.
SHORT_WINDOW = 768
FEW_ROWS = 32_000


class Lines(NamedTuple):
    heights: Floats
    """At the queries, measured from the rows' level. NaN where too few rows have weight."""
    slopes: Floats


class Smoother:
    """Sorted rows with a weight each, and the quickest exact way to sum any of their windows."""

    def __init__(self, rows: SortedRows, weights: Floats | None = None, fewest_rows: int = 1) -> None:
        self.rows, self.weights, self.fewest_rows = rows, weights, fewest_rows
        if weights is None:
            self.points = Points(rows.x, None, rows.y)
        elif weights.all():
            self.points = Points(rows.x, weights, weights * rows.y)
        else:
            kept = np.flatnonzero(weights > 0)
            x, mass, y = (column.take(kept) for column in (rows.x, weights, rows.y))
            self.points = Points(x, mass, np.multiply(mass, y, out=y))
        self._tree: SummaryTree | None = None

    def windows(self, kernel: Kernel, queries: Floats, radii: Floats) -> Windows:
        # Radii beyond these limits give the same lines, and would overflow the sums.
        extent = self.rows.x[-1] - self.rows.x[0] or 1.0
        return kernel.windows(self.points.x, queries, radii.clip(max(extent * 1e-60, 1e-300), extent * 1e60))

    def heights(self, kernel: Kernel, queries: Floats, radii: Floats, intercept: bool = True) -> Floats:
        """At ascending queries, from the rows' level. Where there is no line, the nearest y stands in."""

        def exact(queries: Floats, radii: Floats) -> Floats:
            return self.lines(kernel, queries, radii, intercept).heights

        with np.errstate(all="ignore"):
            if kernel in GRAINS and len(queries) > FEW_QUERIES:
                heights = interpolated(exact, queries, radii, GRAINS[kernel], self.rows.y_scale)
            else:
                heights = exact(queries, radii)
        if not (found := np.isfinite(heights)).all():
            heights[~found] = nearest_means(self.rows, queries[~found], 1)
        return heights

    def lines(self, kernel: Kernel, queries: Floats, radii: Floats, intercept: bool = True) -> Lines:
        lines = Lines(np.empty(len(queries)), np.empty(len(queries)))
        for start in tracked(range(0, len(queries), QUERIES_AT_ONCE)):
            part = slice(start, start + QUERIES_AT_ONCE)
            windows = self.windows(kernel, queries[part], radii[part])
            lines.heights[part], lines.slopes[part] = self._solve(kernel, windows, intercept)
        return lines

    def _solve(self, kernel: Kernel, windows: Windows, intercept: bool) -> Lines:
        sums = self._sums(kernel, windows)
        mean_u, mean_square, mean_y, mean_product = sums[1:] / sums[0]
        variance, covariance = mean_square - mean_u**2, mean_product - mean_u * mean_y
        if intercept:
            slopes = np.where(variance > 1e-12 * mean_square, covariance / variance, 0)
            heights = mean_y + slopes * (windows.offset - mean_u)
        else:
            origin = windows.centre / windows.radius
            mean_x, level = mean_u + origin, self.rows.level
            square = variance + mean_x**2
            slopes = np.where(square > 0, (covariance + mean_x * (mean_y + level)) / square, 0)
            heights = slopes * (windows.offset + origin) - level
        heights[windows.stop - windows.start < self.fewest_rows] = np.nan
        return Lines(heights, slopes / windows.radius)

    def _sums(self, kernel: Kernel, windows: Windows) -> Floats:
        lengths = windows.stop - windows.start
        if lengths.sum() <= FEW_ROWS:
            return direct_sums(self.points, kernel, windows)
        if isinstance(kernel, Compact):
            sums, done = running_sums(self.points, kernel, windows)
        else:
            sums, done = series_sums(self.points, windows)
        long = ~done & (lengths > SHORT_WINDOW)
        if lengths[long].sum() > 8 * FEW_ROWS:
            self._tree = self._tree or SummaryTree(self.points)
            sums[:, long] = self._tree.sums(kernel, windows.pick(long))
            done |= long
        if not done.all():
            sums[:, ~done] = direct_sums(self.points, kernel, windows.pick(~done))
        return sums


class LocalLines(Model, Neighbourhood):
    """At each query, the line under a kernel that reaches a fixed `bandwidth`, or the `nearest` rows."""

    def __init__(
        self,
        smoother: Smoother,
        kernel: Kernel,
        *,
        bandwidth: float = 1.0,
        nearest: int | None = None,
        intercept: bool = True,
    ) -> None:
        self._smoother, self._rows, self._kernel = smoother, smoother.rows, kernel
        self._bandwidth, self._nearest, self._intercept = bandwidth, nearest, intercept

    def predict(self, x: Floats) -> Floats:
        predictions = self._rows.evaluate(self._heights, x)
        predictions += self._rows.level
        return predictions

    def weights_at(self, query: Floats) -> Floats:
        rows, points = self._rows, self._smoother.points
        weights = np.zeros(len(rows.x))
        with np.errstate(all="ignore"):
            window = self._smoother.windows(self._kernel, query, self._radii(query))
            first, last = int(window.start[0]), int(window.stop[0])
            if last - first < self._smoother.fewest_rows:
                return (nearest_shares(rows, float(query[0]), 1) > 0).astype(np.float64)
            inside = slice(
                rows.x.searchsorted(points.x[first]), rows.x.searchsorted(points.x[last - 1], "right")
            )
            top = self._kernel.weights(np.zeros((1, 1)), window)[0, 0] if self._nearest is None else 1.0
            for block in blocks(inside.stop - inside.start):
                part = slice(inside.start + block.start, inside.start + block.stop)
                u = (rows.x[None, part] - window.centre) / window.radius
                found = np.minimum(self._kernel.weights(u, window)[0] / top, 1)
                own = self._smoother.weights
                weights[rows.order[part]] = found if own is None else found * own[part]
        return weights

    def slope_at(self, query: float) -> float:
        queries = np.array([query], np.float64)
        with np.errstate(all="ignore"):
            line = self._smoother.lines(self._kernel, queries, self._radii(queries), self._intercept)
        return float(line.slopes[0]) if np.isfinite(line).all() else 0.0

    def bell_at(self, query: float) -> tuple[Floats, Floats]:
        steps = np.linspace(-1, 1, 129) * self._kernel.outline
        # The ends come twice, to close the outline down to 0.
        heights = np.pad(self._kernel.height(np.abs(steps)), 1)
        return query + np.pad(steps, 1, "edge") * self._radii(np.array([query], np.float64)), heights

    def supported(self, queries: Floats) -> Floats:
        return self._rows.evaluate(self._support, queries[:, None])

    def _support(self, queries: Floats) -> Floats:
        """Falls through 0.5 as the second nearest row leaves the body of the kernel."""
        radii = np.maximum(self._radii(queries), 1e-300)
        x = self._rows.x
        with np.errstate(all="ignore"):
            distance = self._rows.nearest(queries, min(2, len(x)))[1] / radii
            if self._nearest is not None:
                # This window grows until it finds rows, so it is the gap before them that tells.
                distance *= 2
            return (1.5 - distance / min(self._kernel.outline, 2.5)).clip(0, 1)

    def _heights(self, queries: Floats) -> Floats:
        return self._smoother.heights(self._kernel, queries, self._radii(queries), self._intercept)

    def _radii(self, queries: Floats) -> Floats:
        if self._nearest is None:
            return np.broadcast_to(self._bandwidth, queries.shape)
        radii = self._rows.nearest(queries, self._nearest)[1]
        if queries is self._rows.x:
            return radii
        # If all the nearest rows tie, they lie on the rim and have no weight until it moves past them.
        closest = np.abs(queries - nearest_row(self._rows.x, queries)[1])
        return np.maximum(radii, closest * (1 + 2e-9) + 2 * EPSILON * np.abs(queries))
