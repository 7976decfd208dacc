"""A fitted function."""

from abc import ABC, abstractmethod

import numpy as np

from engine.arrays import Floats


class Model(ABC):
    @abstractmethod
    def predict(self, x: Floats) -> Floats:
        """A new array with the prediction for each row of the finite array `x` (m, d)."""

    def curve(self, low: float, high: float, points: int) -> tuple[Floats, Floats]:
        """With one predictor: the corners of a line that draws the model from `low` to `high`."""
        x = np.linspace(low, high, points)
        return x, self.predict(x[:, None])
