"""Random sample consensus."""

import math

import numpy as np

from engine.arrays import sample_rows
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.method import Group, Method
from engine.numerics.consensus import search
from engine.numerics.consensus_refit import refit
from engine.numerics.least_squares import TOO_FAR_APART
from engine.numerics.noise_band import automatic_threshold
from engine.numerics.panel import Panel
from engine.parameters import DEGREE, SEED, Parameter, Settings
from engine.result import Fit

SCORED_ROWS = 2000


@np.errstate(all="ignore")
def compute(
    data: Dataset,
    *,
    threshold: float | None,
    min_inliers: int | None,
    degree: int,
    max_trials: int,
    seed: int,
) -> Fit:
    panel = Panel.of(data, degree, SCORED_ROWS)
    if threshold is None:
        threshold = automatic_threshold(panel)
    enough = None if min_inliers is None else math.ceil(min_inliers * len(panel) / len(data))
    trials = search(panel, threshold, enough, max_trials, seed)
    model, inliers = refit(data, trials)
    if threshold >= panel.exactly and not inliers.any():
        # Least squares always keeps some of its rows within the band, unless rounding swamps it.
        raise CannotFit(TOO_FAR_APART)
    return Fit(
        data=data,
        model=model,
        parameters={"threshold": threshold},
        notes=panel.notes + trials.notes,
        inliers=inliers,
        threshold=threshold,
        trace=trials.trace,
    )


def threshold_span(data: Dataset, settings: Settings) -> tuple[float, float]:
    """Measured by quartiles, so that one wild y cannot push the useful values off the slider."""
    low, high = np.quantile(data.y[sample_rows(len(data), 1000)], [0.25, 0.75])
    spread = float(high - low) or data.y_spread or 1.0
    return spread / 1000, 5 * spread


METHOD = Method(
    name="ransac",
    title="RANSAC",
    group=Group.ROBUST,
    rank=5,
    summary="Tries lines through a few random points, keeps the one that most points agree with, "
    "and ignores the rest.",
    formula="maximise the number of points with |y − ŷ| ≤ threshold, then refit on them",
    parameters=(
        Parameter(
            "threshold",
            "Threshold",
            "A point this close to the line, measured vertically, is an inlier.",
            float,
            above_least=True,
            span=threshold_span,
            log=True,
        ),
        Parameter(
            "min_inliers",
            "Enough inliers",
            "Stop at the first sample that gathers this many points, rather than look for the best.",
            int,
            unset="off",
            least=1,
            span=lambda data, settings: (min(2, len(data)), len(data)),
            advanced=True,
        ),
        DEGREE,
        Parameter(
            "max_trials",
            "Most trials",
            "The search gives up after this many samples.",
            int,
            default=2000,
            least=1,
            most=1_000_000,
            span=lambda data, settings: (1, 10_000),
            log=True,
            advanced=True,
        ),
        SEED,
    ),
    compute=compute,
    has_trials=True,
)
