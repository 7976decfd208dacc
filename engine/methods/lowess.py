"""Cleveland's robust locally weighted line."""

from functools import partial

import numpy as np

from engine.arrays import EPSILON, Floats
from engine.dataset import Dataset
from engine.method import Group, Method
from engine.numerics.bisquare import bisquare_weights
from engine.numerics.kernels import TRICUBE
from engine.numerics.local_lines import LocalLines, Smoother
from engine.numerics.medians import median
from engine.numerics.sorted_rows import SortedRows, without_repeats
from engine.numerics.space import flat_notes
from engine.parameters import Parameter
from engine.progress import tracked
from engine.result import Fit


def compute(data: Dataset, *, span: float, iterations: int) -> Fit:
    rows = SortedRows.of(data)
    # The nudge keeps a product such as 0.29 * 100 from rounding down to 28.
    nearest = max(2, int(span * len(data) + 1e-10))
    weights = np.ones(len(data))
    smoother = Smoother(rows, fewest_rows=2)
    radii = rows.nearest(rows.x, nearest)[1]
    for _ in tracked(range(iterations)):
        fitted = without_repeats(partial(smoother.heights, TRICUBE), rows.x, radii)
        weights = robustness_weights(rows.y - fitted, rows)
        smoother = Smoother(rows, weights, fewest_rows=2)
    model = LocalLines(smoother, TRICUBE, nearest=nearest)
    return Fit(
        data=data, model=model, neighbourhood=model, weights=rows.unsorted(weights), notes=flat_notes(data)
    )


def robustness_weights(residuals: Floats, rows: SortedRows) -> Floats:
    """The bisquare of each residual over six times their median size."""
    sizes = np.abs(residuals)
    # Where most points are fitted exactly, their rounding errors must not pass for outliers.
    rounding = 1e-9 * rows.y_scale + 64 * EPSILON * abs(rows.level) + 1e-300
    return bisquare_weights(sizes, max(6 * median(sizes), rounding))


METHOD = Method(
    name="lowess",
    title="LOWESS",
    group=Group.LOCAL,
    rank=11,
    summary="Fits a line to the nearest points at every x, giving less weight to those far off the curve.",
    formula="at x₀, minimise Σ tricube(distance)·bisquare(residual)·(y − ŷ)²",
    parameters=(
        Parameter(
            "span",
            "Span",
            "The share of the points that each local line uses.",
            float,
            default=2 / 3,
            above_least=True,
            most=1,
            span=lambda data, settings: (min(max(4 / len(data), 0.001), 0.5), 1),
            log=True,
            tunable=True,
        ),
        Parameter(
            "iterations",
            "Iterations",
            "How many times outliers are weighted down. With 0 the curve is not robust.",
            int,
            default=3,
            most=100,
            span=lambda data, settings: (0, 10),
        ),
    ),
    compute=compute,
    several_predictors=False,
)
