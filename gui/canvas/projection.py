"""How rows and fits with any number of predictors are laid on two axes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine import Dataset, Fit
from engine.arrays import Floats
from engine.model import Model
from engine.study.setup import Setup
from engine.study.split import Split
from gui.plot.lens import Lens

PIXELS_PER_CORNER = 3


@dataclass(frozen=True)
class Projection:
    data: Dataset
    axis: int | None
    """The predictor along the canvas, the others being held at their means. None: the predicted value."""

    @classmethod
    def of(cls, data: Dataset, setup: Setup) -> "Projection":
        chosen = setup.columns.x
        return cls(
            data, 0 if len(chosen) == 1 else None if setup.against is None else chosen.index(setup.against)
        )

    @property
    def is_whole(self) -> bool:
        """Whether the canvas shows all there is, so that a place on it is a row."""
        return self.data.width == 1

    def places(self, split: Split, fit: Fit | None) -> Floats | None:
        """Each drawn row's place along the canvas. None if that needs a fit, and there is none."""
        if self.axis is not None:
            return split.drawn.x[:, self.axis]
        if fit is None:
            return None
        if fit.data is split.drawn:
            return fit.fitted
        if fit.data is not split.data or split.fitted is None:
            return fit.predict(split.drawn.x)
        places = np.empty(len(split.drawn))
        places[split.fitted], places[~split.fitted] = fit.fitted, fit.predict(split.drawn.x[~split.fitted])
        return places

    def rows_at(self, places: Floats) -> Floats:
        if self.is_whole:
            return places[:, None]
        rows = np.tile(self.data.x_mean, (len(places), 1))
        rows[:, self.axis] = places
        return rows

    def curve(self, model: Model, lens: Lens) -> tuple[Floats, Floats]:
        if not self.is_whole:
            return self.trace(model.predict, lens)
        with np.errstate(all="ignore"):
            return model.curve(lens.view.left, lens.view.right, corners(lens))

    def trace(self, function: Callable[[Floats], Floats], lens: Lens) -> tuple[Floats, Floats]:
        """Any function of the rows, across the view."""
        places = np.linspace(lens.view.left, lens.view.right, corners(lens))
        with np.errstate(all="ignore"):
            return places, function(self.rows_at(places))


def corners(lens: Lens) -> int:
    return max(2, round(lens.width / PIXELS_PER_CORNER))
