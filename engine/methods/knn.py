"""k nearest neighbours."""

import numpy as np

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.folds import Folds, Sweep
from engine.method import Group, Method
from engine.numerics.nearest_search import NearestSearch, Sites
from engine.numerics.nearest_steps import NearestSteps
from engine.numerics.nearest_sweep import sweep_counts
from engine.numerics.smoothness import neighbour_count
from engine.numerics.sorted_rows import SortedRows
from engine.numerics.space import STANDARDIZE_DISTANCES, flat_notes
from engine.parameters import Parameter, Settings
from engine.result import Fit


def compute(data: Dataset, *, neighbours: int | None, standardize: bool) -> Fit:
    neighbours = neighbours or neighbour_count(data, standardize)
    count, notes = min(neighbours, len(data)), flat_notes(data)
    if count < neighbours:
        notes += (
            f"There are fewer points than {neighbours:,} neighbours, so the fit is the mean of them all.",
        )
    model = (
        NearestSteps(SortedRows.of(data), count)
        if data.width == 1
        else NearestSearch(Sites.of(data, standardize), count)
    )
    return Fit(
        data=data, model=model, neighbourhood=model, parameters={"neighbours": neighbours}, notes=notes
    )


def sweep(data: Dataset, settings: Settings, name: str, values: Floats, folds: Folds) -> Sweep | None:
    """Sorting all the distances pays only where a search would visit many of the rows anyway."""
    if data.width == 1 or 8 * values.sum() < len(data):
        return None
    return sweep_counts(
        data, bool(settings["standardize"]), values.clip(max=len(data)).astype(np.intp), folds
    )


def caution(data: Dataset) -> str | None:
    # A search visits about twice as many rows for each further predictor, until it visits them all.
    # Even with few predictors, keeping hundreds of neighbours in order costs as much as 2,000 visits.
    visits = min(len(data), max(2 ** (data.width + 4), 2000))
    if data.width == 1 or len(data) * visits < 1e8:
        return None
    return f"Finding the neighbours of all {len(data):,} rows among {data.width} predictors takes a while."


METHOD = Method(
    name="knn",
    title="Nearest neighbours",
    group=Group.LOCAL,
    rank=4,
    summary="Predicts the average y of the points that are nearest in x.",
    formula="ŷ(x₀) = mean y of the k points nearest to x₀",
    parameters=(
        Parameter(
            "neighbours",
            "Neighbours",
            "How many points are averaged. Few follow every wiggle; all of them give a flat line.",
            int,
            least=1,
            span=lambda data, settings: (1, len(data)),
            log=True,
            tunable=True,
        ),
        STANDARDIZE_DISTANCES,
    ),
    compute=compute,
    fewest_rows=1,
    caution=caution,
    sweep=sweep,
)
