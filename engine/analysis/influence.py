"""How far one new point would move a fit, wherever it were put."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.refitting import check_count, distance_of_refit, uncounted, y_unit
from engine.arrays import Floats
from engine.dataset import LARGEST_VALUE, Dataset
from engine.errors import CannotFit
from engine.methods import method_named
from engine.numerics.inference import Inference
from engine.numerics.linear import LinearModel
from engine.progress import tracked
from engine.result import Fit

Range = tuple[float, float]
CELLS = (24, 16)


@dataclass(frozen=True, eq=False)
class InfluenceMap:
    x: Floats
    """The centre of each column of cells."""
    y: Floats
    """The centre of each row of cells."""
    distance: Floats
    """(len(y), len(x)): the RMS move of the fit in standard deviations of y. NaN where the refit fails."""


def influence_map(
    method: str,
    data: Dataset,
    x_range: Range,
    y_range: Range,
    /,
    cells: tuple[int, int] = CELLS,
    predictor: int = 0,
    **parameters: object,
) -> InfluenceMap:
    """Divides the view into `cells` (across, up), and adds one point at the centre of each in turn.

    `parameters` are the user's own: automatic ones adapt to the new point, as they would on the canvas.
    With several predictors, x runs along `predictor` and the others stay at their means.
    """
    chosen = method_named(method)
    with uncounted():
        fit = chosen.fit(data, parameters)
    x, y = _centres(x_range, cells[0]), _centres(y_range, cells[1])
    if predictor not in range(data.width):
        raise CannotFit(f"predictor must be a position from 0 to {data.width - 1}, not {predictor!r}.")
    points = np.tile(data.x_mean, (len(x), 1))
    points[:, predictor] = x
    if inference := _exact_inference(fit):
        return InfluenceMap(x, y, _closed_form(fit, inference, points, y))
    moves = np.empty((len(y), len(x)))
    for column in tracked(range(len(x))):
        more_x = np.vstack([data.x, points[column]])
        for row in tracked(range(len(y))):
            changed = data.with_points(more_x, np.append(data.y, y[row]))
            moves[row, column] = distance_of_refit(chosen, parameters, fit, changed)
    return InfluenceMap(x, y, moves)


def largest_plain_move(data: Dataset, x_range: Range, y_range: Range) -> float:
    """About the most that one point in the view could move a least-squares line: a yardstick for maps."""
    if len(data) < 2:
        return 1.0
    return float(
        np.nanmax(influence_map("ols", data, x_range, y_range, cells=(9, 6)).distance, initial=1e-300)
    )


def influence_refits(fit: Fit, cells: tuple[int, int] = CELLS) -> int:
    """How many fits the map for `fit` would cost: 1 where there is a closed form."""
    return 1 if _exact_inference(fit) else 1 + cells[0] * cells[1]


def _exact_inference(fit: Fit) -> Inference | None:
    """The closed form needs every coefficient settled, or the new point might settle another."""
    settled = (
        fit.inference and isinstance(fit.model, LinearModel) and fit.inference.rank == fit.model.basis.size
    )
    return fit.inference if settled else None


def _closed_form(fit: Fit, inference: Inference, points: Floats, y: Floats) -> Floats:
    """A point with residual e and leverage h moves the fitted values by |e|·√h / (1 + h) in all."""
    with np.errstate(all="ignore"):
        root = np.sqrt(inference.leverage(points))
        moves = np.abs(y[:, None] - fit.predict(points)) / (root + 1 / root)
    return np.where(np.isfinite(moves), moves, np.nan) / (len(fit.data) ** 0.5 * y_unit(fit.data))


def _centres(ends: Range, count: int) -> Floats:
    check_count("The number of cells", count)
    low, high = ends
    if not -LARGEST_VALUE < low <= high < LARGEST_VALUE:
        raise CannotFit("Each range of the view must run from a lower to a higher number, within ±1e140.")
    return low + (high - low) * (np.arange(count) + 0.5) / count
